"""Follows a page's styles down its tree, to find the text that a reader cannot see."""

import re
from contextlib import suppress
from functools import lru_cache

from selectolax.lexbor import LexborNode, SelectolaxError

from radlayer.mail.styles import BLACK, WHITE, Colour, Style, alike, style

MAX_RULES = 200

_RULE = re.compile(r"([^{}]*)\{([^{}]*)\}|[^{}]+")
_AT_RULE = re.compile(r"@media[^{}]{0,200}(?:max-|prefers-|print)[^{}]{0,200}\{(?:[^{}]*\{[^{}]*\})*")


def remove_hidden(body: LexborNode, sheet: str) -> list[str]:
    """Returns the text that was removed."""
    declared = _styles(body, sheet)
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


def _styles(body: LexborNode, sheet: str) -> dict[LexborNode, str]:
    """Each styled element's declarations: from old attributes, then the style sheet, then its style attribute."""
    declared: dict[LexborNode, str] = {}
    for node in body.css("[bgcolor], [background], font[color], [hidden]"):
        has = node.attributes
        paper = has.get("bgcolor") or ("url" if "background" in has else "")
        declared[node] = (
            f"background:{paper};color:{has.get('color') or ''};{'display:none;' if 'hidden' in has else ''}"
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
