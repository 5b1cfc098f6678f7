"""Characters that show nothing, and the text that runs of them can spell."""

import re

import disarm

from radlayer.patterns import PatternSet

_FLAG = "\U0001f3f4[\U000e0061-\U000e007a]{4,6}\U000e007f"
_INVISIBLE = re.compile(
    f"(?=[^ -~\n])(?:({_FLAG})"
    "|[\x00-\x08\x0b-\x1f\x7f-\x9f\xad\u034f\u115f\u1160\u180e\u200b\u202a-\u202e\u2060-\u2069\u3164\ufeff\uffa0"
    "\U000e0000-\U000e01ef]+"
    # Joiners belong in emoji, Persian and Indic words, but not beside a space or a Latin letter.
    "|(?<![^\x00-\u024f])[\u200c-\u200f\ufe00-\ufe0d]+|[\u200c-\u200f\ufe00-\ufe0f]{3,})"
)
_MAY_HOLD_ONE = PatternSet({  # The same characters, and a few more, in UTF-8.
    "invisible": r"[\x00-\x08\x0b-\x1f\x7f]|\xc2[\x80-\x9f\xad]|\xcd\x8f|\xe1[\x85\xa0]|\xe2\x80[\x8b-\x8f\xaa-\xae]"
    r"|\xe2\x81[\xa0-\xa9]|\xe3\x85\xa4|\xef[\xb8\xbb\xbe]|\xf3\xa0"
})  # fmt: skip


def reveal(text: str) -> tuple[str, list[str]]:
    """The text without them, and what tag characters, variation selectors and zero-width binary spelled in it."""
    if (len(text) < 200 and text.isascii() and text.isprintable()) or not _MAY_HOLD_ONE(text.encode(errors="replace")):
        return text, []
    spelled = [run.text for run in disarm.decode_smuggled(text) if run.text and run.scheme != "percent_escape"]
    return "".join(filter(None, _INVISIBLE.split(text))), spelled


def visible(text: str) -> str:
    return reveal(text)[0]
