"""Full-text search on SQLite's FTS5. The index keeps no copy of the text."""

import re
from typing import NamedTuple

from radlayer.mail.message import Message
from radlayer.mail.quotes import Parts
from radlayer.patterns import PatternSet
from radlayer.search.query import Node, Term
from radlayer.store.database import Database, Row

ANY_FILE = "0attached0"

_COLUMNS = {"from": "sender", "to": "{readers copied}", "cc": "copied", "subject": "subject", "filename": "files"}
_WEIGHTS = "6, 3, 1, 0.5, 4, 2, 0.3"
"""For each column of `Document`: a message's own words count above what it quotes."""
_LINK = re.compile(r"https?://([\w.-]*)[^ \n>]*", re.ASCII)
_MAY_BE_UNSPACED = PatternSet({"letter": r"[\xe0\xe3-\xed]"})  # The first bytes of such letters in UTF-8.
_UNSPACED = re.compile("[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]+")


class Document(NamedTuple):
    subject: str
    sender: str
    readers: str
    copied: str
    files: str
    own: str
    rest: str


def document(message: Message, parts: Parts) -> Document:
    """Hidden text is left out, and of a link only its host."""
    attached = [attachment.text for attachment in message.attachments]
    if message.event:
        attached += [message.event.title, message.event.place, message.event.description]
    fields = (
        message.subject,
        " ".join(message.sender),
        " ".join(map(" ".join, message.to)),
        " ".join(map(" ".join, message.cc + message.bcc)),
        " ".join(f"{attachment.name} {ANY_FILE}" for attachment in message.attachments),
        "".join(_LINK.split(parts.new)),
        "".join(_LINK.split("\n".join([parts.trailer, parts.history, *attached]))),
    )
    return Document(*map(spaced, fields))


def spaced(text: str) -> str:
    """Scripts without spaces are indexed letter by letter, and searched as phrases."""
    if text.isascii() or not _MAY_BE_UNSPACED(text.encode(errors="replace")):
        return text
    return _UNSPACED.sub(lambda run: f" {' '.join(run[0])} ", text)


class Words:
    def __init__(self, database: Database) -> None:
        self.db = database

    def add(self, documents: list[tuple[int, Document]]) -> None:
        """In order of number: FTS5 writes a new segment whenever a row id goes down."""
        self.db.run_each(
            f"INSERT INTO words (rowid, {', '.join(Document._fields)}) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            [(number, *fields) for number, fields in sorted(documents)],
        )

    def remove(self, documents: list[tuple[int, Document]]) -> None:
        self.db.run_each(
            f"INSERT INTO words (words, rowid, {', '.join(Document._fields)}) VALUES ('delete', ?, ?, ?, ?, ?, ?, ?, ?)",
            [(number, *fields) for number, fields in sorted(documents)],
        )

    def clear(self) -> None:
        self.db.run("INSERT INTO words (words) VALUES ('delete-all')")

    def newest(
        self,
        match: Node,
        where: str,
        values: tuple[object, ...],
        bounds: tuple[int, int],
        limit: int,
        *,
        ranked: bool,
        subjects: bool,
    ) -> list[Row]:
        """Number, time, weight and relevance of the newest matches, or of those that match in their subject."""
        expression = f"{{subject files}} : ({_expression(match)})" if subjects else _expression(match)
        return self.db.rows(
            f"SELECT v.number, v.time, v.weight, {f'-bm25(words, {_WEIGHTS})' if ranked else 0} FROM words"
            " CROSS JOIN verdicts v ON v.number = words.rowid"
            f" {'CROSS JOIN messages m ON m.number = v.number' * ('m.' in where)}"
            f" WHERE words MATCH ? AND words.rowid BETWEEN ? AND ? AND {where} ORDER BY words.rowid DESC LIMIT ?",
            *(expression, *bounds, *values, limit),
        )

    def condition(self, match: Node) -> tuple[str, tuple[object, ...]]:
        return "v.number IN (SELECT rowid FROM words WHERE words MATCH ?)", (_expression(match),)


def _expression(node: Node) -> str:
    """Every term is one quoted phrase, so nothing that is typed can be FTS5 syntax."""
    if not isinstance(node, Term):
        return f"({f' {node.joiner} '.join(map(_expression, node.members))})"
    phrase = '"{}"{}'.format(spaced(node.value).replace('"', " "), " *" * node.value.endswith("*"))
    return f"{_COLUMNS[node.operator]} : {phrase}" if node.operator else phrase
