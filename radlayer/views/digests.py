"""A view as a document. Mail text stays text in each form."""

import re
from collections.abc import Iterator
from html import escape
from typing import Literal

from radlayer.mail.invisible import visible
from radlayer.views.layout import Item, View

_STYLE = (
    "body{font:16px/1.5 system-ui;max-width:46rem;margin:2rem auto;padding:0 1rem}li{margin:.6rem 0}small{color:#666}"
)


def written(view: View, form: Literal["text", "markdown", "html"]) -> str:
    return visible("\n".join({"text": _text, "markdown": _markdown, "html": _html}[form](view)))


def _head(item: Item) -> str:
    return " ".join([item.title, *(f"[{tag}]" for tag in item.tags)])


def _text(view: View) -> Iterator[str]:
    yield view.title
    for section in view.sections:
        if section.items or section.empty:
            yield f"\n{section.title.upper()}"
            yield from ("\n  ".join([f"- {_head(item)}", *item.lines, item.note]) for item in section.items)
            if not section.items:
                yield section.empty
    yield from ["", *view.footer]


def _markdown(view: View) -> Iterator[str]:
    def literal(text: str) -> str:
        """Colons, dots and at signs too, or a renderer would make links of addresses."""
        return re.sub(r"[\\`*_\[\]<>()#!|~&@$]|:(?=/)|\.(?=\w)", r"\\\g<0>", text)

    yield f"# {view.title}"
    for section in view.sections:
        if section.items or section.empty:
            yield f"\n## {section.title}\n"
            for item in section.items:
                yield "  \n  ".join(
                    [f"- **{literal(_head(item))}**", *map(literal, item.lines), f"_{literal(item.note)}_"]
                )
            if not section.items:
                yield section.empty
    yield from (f"\n{line}" for line in view.footer)


def _html(view: View) -> Iterator[str]:
    yield '<!doctype html><html lang="en"><meta charset="utf-8">'
    yield "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">"
    yield f"<title>{escape(view.title)}</title><style>{_STYLE}</style><h1>{escape(view.title)}</h1>"
    for section in view.sections:
        if section.items or section.empty:
            yield f"<h2>{escape(section.title)}</h2><ul>"
            for item in section.items:
                lines = "".join(f"{escape(line)}<br>" for line in item.lines)
                yield f"<li><b>{escape(_head(item))}</b><br>{lines}<small>{escape(item.note)}</small></li>"
            yield f"</ul><p>{escape(section.empty)}</p>" if not section.items else "</ul>"
    yield from (f"<p><small>{escape(line)}</small></p>" for line in view.footer)
