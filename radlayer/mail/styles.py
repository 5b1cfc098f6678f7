"""What a run of CSS declarations does to the visibility of text."""

import re
from functools import lru_cache
from typing import NamedTuple

Colour = tuple[int, int, int]
WHITE: Colour = (255, 255, 255)
BLACK: Colour = (0, 0, 0)

_NAMED = {
    **dict.fromkeys(["white", "snow", "ivory", "ghostwhite", "floralwhite", "whitesmoke", "mintcream", "azure"], WHITE),
    "black": BLACK,
}
_PIXELS = {"em": 16, "rem": 16, "%": 0.16, "pt": 1.33, "in": 96, "cm": 38, "mm": 3.8, "vw": 10, "vh": 8}
_LENGTH = re.compile(r"(-?\d*\.?\d+)\s*([a-z%]*)")
_COLOUR = re.compile(r"#([0-9a-f]{6}|[0-9a-f]{3})|(rgb|hsl)a?\(([^)]*)\)|([a-z]+)")
_COMMENT = re.compile(r"/\*[^*]*(?:\*(?!/)[^*]*)*(?:\*/|$)")
_COLLAPSED = re.compile(r"scale[xy]?\(0(\.0+)?[,)]|rect\(\s*[01](px)?[ ,]+[01]|inset\((50|100)%|circle\(0")


class Style(NamedTuple):
    gone: bool = False
    """Nothing inside shows. The other fields are inherited, and an inner element may override them."""
    tiny: bool | None = None
    invisible: bool | None = None
    colour: Colour | None = None
    background: Colour | None = None
    pictured: bool = False
    """The background is an image or a colour that we cannot compare."""


def alike(one: Colour, other: Colour) -> bool:
    return abs(one[0] - other[0]) + abs(one[1] - other[1]) + abs(one[2] - other[2]) < 40


@lru_cache(maxsize=8192)
def style(declarations: str) -> Style:
    pairs = [part.partition(":") for part in _COMMENT.sub("", declarations.lower()).split(";")]
    pairs.sort(key=lambda pair: "!important" in pair[2])
    css = {name.strip(): value.replace("!important", "").strip() for name, _, value in pairs}

    def below(limit: float, *names: str) -> bool:
        lengths = (_LENGTH.match(css[name]) for name in names if name in css)
        return any(length and float(length[1]) * _PIXELS.get(length[2], 1) < limit for length in lengths)

    gone = (
        css.get("display") == "none"
        or below(0.06, "opacity")
        or below(-400, "left", "top", "right", "text-indent", "margin-left", "margin-top")
        or ("hidden" in css.get("overflow", "") and below(2, "height", "max-height", "width", "max-width"))
        or any(_COLLAPSED.search(css.get(name, "")) for name in ("transform", "clip", "clip-path"))
    )
    ink, paper = css.get("color", ""), css.get("background-color") or css.get("background", "")
    visibility = css.get("visibility", "")
    return Style(
        gone,
        below(3, "font-size", "font") if "font-size" in css or "font" in css else None,
        visibility in ("hidden", "collapse") or _clear(ink) if visibility or ink else None,
        _colour(ink),
        None if _clear(paper) else _colour(paper),
        "background-image" in css or (paper not in ("", "none", "inherit") and not (_clear(paper) or _colour(paper))),
    )


def _clear(value: str) -> bool:
    return bool(
        re.match(r"transparent|#[0-9a-f]{6}00$|#[0-9a-f]{3}0$|(rgb|hsl)a?\(([^,/]*,){3}\s*0(\.0\d*)?\s*\)", value)
    )


def _colour(value: str) -> Colour | None:
    match = _COLOUR.match(value)
    if not match:
        return None
    if digits := match[1]:
        red, green, blue = bytes.fromhex(digits if len(digits) == 6 else "".join(digit * 2 for digit in digits))
        return red, green, blue
    if match[4]:
        return _NAMED.get(match[4])
    numbers = [float(number) * (2.55 if unit == "%" else 1) for number, unit in _LENGTH.findall(match[3][:60])]
    if len(numbers) < 3:
        return None
    if match[2] == "hsl":
        return WHITE if numbers[2] > 245 else None
    return int(numbers[0]), int(numbers[1]), int(numbers[2])
