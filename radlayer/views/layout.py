"""The shape of a view."""

from typing import Literal, NamedTuple

Tone = Literal["plain", "urgent", "held", "alarm"]


class Item(NamedTuple):
    """Every string is plain text, and any may hold mail."""

    title: str
    lines: tuple[str, ...] = ()
    note: str = ""
    tags: tuple[str, ...] = ()
    id: str = ""
    tone: Tone = "plain"
    body: str = ""


class Section(NamedTuple):
    title: str
    items: list[Item]
    empty: str = ""


class View(NamedTuple):
    title: str
    sections: list[Section]
    footer: list[str]
