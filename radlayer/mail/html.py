"""HTML as the text that a reader would see, with what was hidden from them set apart."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache

from msgspec import Struct
from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode, SelectolaxError

from radlayer.mail.styles import BLACK, WHITE, Colour, Style, alike, style

MAX_DEPTH = 2_000
MAX_RULES = 200

# A form feed is white space to the HTML parser, so it marks a line break without changing the tree.
_BREAK, _QUOTE, _UNQUOTE = "\f", "\x02", "\x03"
_BLOCKS = "br|div|p[ >]|tr|li[ >]|h[1-6r]|pre|section|d[dt]|/(?:div|p>|h[1-6]|table|ul|ol|pre)"
_BLOCK = re.compile(f"<(?={_BLOCKS}|{_BLOCKS.upper()})".encode())
_TAG = re.compile(r"<(/?)([a-zA-Z]\w*)")
_NEVER_NESTED = frozenset([
    "br", "hr", "img", "meta", "link", "input", "p", "li", "td", "th", "tr", "option", "dd", "dt", "col", "area", "wbr",
])  # fmt: skip
_RULE = re.compile(r"([^{}]*)\{([^{}]*)\}|[^{}]+")
_AT_RULE = re.compile(r"@media[^{}]{0,200}(?:max-|prefers-|print)[^{}]{0,200}\{(?:[^{}]*\{[^{}]*\})*")
_COMMENT = re.compile(r"<!--(?!\[if|<!)(.{20,}?)(?:-->|$)", re.DOTALL)
_HOST = re.compile(r"(?:https?://(?:[^/@\s]*@)?)?((?:[\w-]+\.)+[a-z]{2,})(?:[/?#:]|$)", re.IGNORECASE)


class TooDeep(Exception):
    """The parser's time grows with the square of the nesting."""


class Page(Struct, gc=False):
    text: str
    hidden: str
    labels: str
    masked_links: list[tuple[str, str]]


def read_html(html: str) -> Page:
    content = html.replace(_QUOTE, "").replace(_UNQUOTE, "").encode(errors="replace")
    if content.count(b"<") > MAX_DEPTH and _depth(html) > MAX_DEPTH:
        raise TooDeep
    tree = LexborHTMLParser(_BLOCK.sub(f"{_BREAK}<".encode(), content), options=LexborDocumentOptions.WO_EVENTS)
    body = tree.body
    if body is None:
        return Page("", "", "", [])
    labels = [comment for comment in _COMMENT.findall(html) if " " in comment.strip()]
    labels += [node.attrs["alt"] or "" for node in body.css('[alt]:not([alt=""])')]
    labels += [
        node.attrs.get(name) or "" for node in body.css("[title], [aria-label]") for name in ("title", "aria-label")
    ]
    sheets = [node.text() for node in tree.css("style")]
    tree.strip_tags(["style", "script", "template", "title", "xml"])
    hidden = _remove_hidden(body, _styles(body, "\n".join(sheets)))
    masked = list(_spell_out_links(body))
    for node in body.css("td + td, th + th, th + td, li, pre, blockquote"):
        _mark(node)
    return Page(_lines(body.text()), _lines(_BREAK.join(hidden)), "\n".join(dict.fromkeys(labels)), masked)


def _depth(html: str) -> int:
    open_tags: Counter[str] = Counter()
    depth = deepest = 0
    for closing, name in _TAG.findall(html.lower()):
        if name not in _NEVER_NESTED and (open_tags[name] or not closing):
            step = -1 if closing else 1
            open_tags[name] += step
            depth += step
            deepest = max(deepest, depth)
    return deepest


def _styles(body: LexborNode, sheet: str) -> dict[LexborNode, str]:
    """Each styled element's declarations: from old attributes, then the style sheet, then its style attribute."""
    declared: dict[LexborNode, str] = {}
    for node in body.css("[bgcolor], [background], font[color], [hidden]"):
        has = node.attributes
        declared[node] = (
            f"background:{has.get('bgcolor') or ('url' if 'background' in has else '')};color:{has.get('color') or ''};"
            + "display:none;" * ("hidden" in has)
        )
    for selector, css in _rules(sheet):
        with suppress(SelectolaxError):
            for node in body.css(selector):
                declared[node] = f"{declared.get(node, '')}{css};"
    inline = {node: node.attrs.get("style") or "" for node in body.css("[style]")}
    return inline | {node: css + inline.get(node, "") for node, css in declared.items()}


@lru_cache(maxsize=64)
def _rules(sheet: str) -> list[tuple[str, str]]:
    """Those that bear on visibility on a wide, light screen. Rules that hide come first, should there be too many."""
    found = _RULE.findall(_AT_RULE.sub("", sheet.replace("<!--", "").replace("-->", "")))
    rules = [(selector.rpartition("*/")[2].strip(), css) for selector, css in found if css and style(css) != Style()]
    kept = set(sorted(rules, key=lambda rule: not _may_hide(style(rule[1]), [WHITE]))[:MAX_RULES])
    return [rule for rule in dict.fromkeys(rules) if rule in kept and rule[0]]


def _may_hide(own: Style, backgrounds: list[Colour]) -> bool:
    ink = own.colour
    return bool(
        own.gone
        or own.tiny
        or own.invisible
        or (ink and any(alike(ink, paper) for paper in backgrounds))
        or (own.background and alike(own.background, BLACK))
    )


def _remove_hidden(body: LexborNode, declared: dict[LexborNode, str]) -> list[str]:
    styles = {css: style(css) for css in dict.fromkeys(declared.values())}
    backgrounds = [WHITE, *{own.background: None for own in styles.values() if own.background}][:50]
    suspect = {css for css, own in styles.items() if _may_hide(own, backgrounds)}
    effective: dict[LexborNode, Style] = {}

    def in_force(node: LexborNode | None) -> Style:
        path = []
        while node is not None and node not in effective:
            path.append(node)
            node = node.parent
        result = Style(colour=BLACK, background=WHITE) if node is None else effective[node]
        for node in reversed(path):
            effective[node] = result = _inherit(result, styles[declared[node]]) if node in declared else result
        return result

    def is_button(node: LexborNode, own: Style) -> bool:
        """Light text directly on a dark cell: common, and quickly seen to be visible."""
        if own.gone or own.tiny or own.invisible or not own.colour or node.first_child != node.last_child:
            return False
        paper = own.background or style(declared.get(node.parent or node, "")).background
        return bool(paper and not alike(own.colour, paper) and node.first_child and node.first_child.is_text_node)

    hidden: dict[LexborNode, str] = {}
    for node in [node for node, css in declared.items() if css in suspect]:
        if not (node in effective and effective[node].gone) and not is_button(node, styles[declared[node]]):
            for inner in node.traverse(include_text=True, skip_empty=True):
                if inner.is_text_node and _unseen(in_force(inner.parent)):
                    hidden[inner] = inner.text_content or ""
    for node in hidden:
        node.decompose()
    return list(hidden.values())


def _inherit(outer: Style, own: Style) -> Style:
    return Style(
        outer.gone or own.gone,
        outer.tiny if own.tiny is None else own.tiny,
        outer.invisible if own.invisible is None else own.invisible,
        own.colour or outer.colour,
        own.background or outer.background,
        own.pictured or (outer.pictured and not own.background),
    )


def _unseen(force: Style) -> bool:
    blends = force.colour and force.background and not force.pictured and alike(force.colour, force.background)
    return bool(force.gone or force.tiny or force.invisible or blends)


def _spell_out_links(body: LexborNode) -> Iterator[tuple[str, str]]:
    """Put each link's target after its text, and yield the hosts of those whose text names another one."""
    for node in body.css('a[href^="http" i]'):
        target, shown = (node.attrs.get("href") or "").strip(), node.text().strip()
        if not shown or shown.rstrip("/") == target.rstrip("/"):
            continue
        node.insert_after(f" <{target}>")
        if (
            "." in shown
            and (named := _HOST.match(shown))
            and (real := _HOST.match(target))
            and named[1].lower() != real[1].lower()
        ):
            yield named[1].lower(), real[1].lower()


def _mark(node: LexborNode) -> None:
    match node.tag:
        case "li":
            node.insert_before("- ")
        case "pre":
            for inner in [inner for inner in node.traverse(include_text=True) if inner.is_text_node]:
                inner.replace_with((inner.text_content or "").replace("\n", _BREAK))
        case "blockquote":
            if "border:none" not in (node.attrs.get("style") or "").replace(" ", ""):  # Gmail's plain indent.
                node.insert_before(_BREAK + _QUOTE + _BREAK)
                node.insert_after(_BREAK + _UNQUOTE + _BREAK)
        case _:
            node.insert_before(" ")


def _lines(text: str) -> str:
    lines: list[str] = []
    depth, blank = 0, False
    for line in map(str.strip, text.split(_BREAK)):
        if not line:
            blank = True
            continue
        if "  " in line or not line.isprintable():
            line = " ".join(line.split())
        if line in (_QUOTE, _UNQUOTE):
            depth += 1 if line == _QUOTE else -1
        else:
            if blank and lines:
                lines.append("")
            lines.append(f"{'>' * min(depth, 9)} {line}" if depth > 0 else line)
        blank = False
    return "\n".join(lines)
