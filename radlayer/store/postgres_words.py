"""Full-text search on PostgreSQL. One vector serves all fields: a header's words carry its letter too."""

import re

import disarm

from radlayer.search.query import Node, Term
from radlayer.store.database import Database, Row
from radlayer.store.words import Condition, Document, spaced

SCHEMA = """
    CREATE TEXT SEARCH DICTIONARY stems (TEMPLATE = snowball, language = english);
    CREATE TEXT SEARCH CONFIGURATION mail (COPY = pg_catalog.simple);
    ALTER TEXT SEARCH CONFIGURATION mail ALTER MAPPING FOR asciiword, word WITH stems;
    CREATE TABLE words (number BIGINT PRIMARY KEY, vector TSVECTOR NOT NULL);
    ALTER TABLE words ALTER vector SET STORAGE MAIN;
    CREATE INDEX words_by_vector ON words USING gin (vector);
"""
MAX_TEXT = 200_000
"""Of each field. A vector may not pass a megabyte."""

_PREFIXES = {"from": ["qf"], "to": ["qt", "qc"], "cc": ["qc"], "subject": ["qs"], "filename": ["qa"]}
_PUNCTUATION = bytes(byte if byte > 127 or chr(byte).isalnum() else 32 for byte in range(256))
_VECTOR = " || ".join(
    f"setweight(to_tsvector('mail', {field}), '{weight}')" for field, weight in zip("abcd", "ABCD", strict=True)
)


def _plain(text: str) -> str:
    """Letters and digits only, or the parser would keep addresses and hosts whole."""
    text = text[:MAX_TEXT] if text.isascii() else re.sub(r"[\W_]+", " ", disarm.strip_accents(text[:MAX_TEXT]))
    return text.encode().translate(_PUNCTUATION).decode()


def _prefixed(prefix: str, text: str) -> str:
    return " ".join([prefix + word for word in _plain(text).split()])


class PostgresWords:
    def __init__(self, database: Database) -> None:
        self.db = database

    def add(self, documents: list[tuple[int, Document]]) -> None:
        if not documents:
            return
        self.db.run("CREATE TEMP TABLE texts (number BIGINT, a TEXT, b TEXT, c TEXT, d TEXT)")
        self.db.insert("texts", [(number, *_weighted(fields)) for number, fields in documents])
        self.db.run(f"INSERT INTO words SELECT number, {_VECTOR} FROM texts; DROP TABLE texts")

    def remove(self, documents: list[tuple[int, Document]]) -> None:
        self.db.among("DELETE FROM words WHERE number IN (?*)", dict(documents))

    def clear(self) -> None:
        self.db.run("DELETE FROM words")

    def compact(self) -> None:
        """Autovacuum does it."""

    def newest(
        self, match: Node, where: Condition, bounds: tuple[int, int], limit: int, *, ranked: bool, subjects: bool
    ) -> list[Row]:
        query = _expression(match, "A" * subjects)
        found = (
            "SELECT v.number, v.time, v.weight, vector FROM words w JOIN verdicts v ON v.number = w.number"
            " JOIN messages m ON m.number = v.number WHERE vector @@ to_tsquery('mail', ?) AND w.number BETWEEN ? AND ?"
            f" AND {where[0]} ORDER BY w.number DESC LIMIT ?"
        )
        rank, values = (
            ("ts_rank('{0.05, 0.35, 0.4, 1}', vector, to_tsquery('mail', ?), 1)", [query]) if ranked else ("0", [])
        )
        return self.db.rows(
            f"SELECT number, time, weight, {rank} FROM ({found}) found ORDER BY 1 DESC",
            *values,
            query,
            *bounds,
            *where[1],
            limit,
        )

    def condition(self, match: Node) -> Condition:
        return "v.number IN (SELECT number FROM words WHERE vector @@ to_tsquery('mail', ?))", (_expression(match, ""),)


def _weighted(fields: Document) -> tuple[str, str, str, str]:
    headers = zip(("qs", "qf", "qt", "qc", "qa"), fields[:5], strict=True)
    people = (
        f"{_plain(f'{fields.sender} {fields.readers} {fields.copied}')}"
        f" {' '.join(_prefixed(*pair) for pair in headers)}"
    )
    return _plain(f"{fields.subject} {fields.files}"), people, _plain(fields.own), _plain(fields.rest)


def _expression(node: Node, weight: str) -> str:
    """Only letters and digits are left of a term, so nothing that is typed can be query syntax."""
    if not isinstance(node, Term):
        joiner = " & " if node.joiner == "AND" else " | "
        return f"({joiner.join(_expression(member, weight) for member in node.members)})"
    words = [word[:200] for word in _plain(spaced(node.value)).split()] or ["0nothing0"]
    ending = f":{'*' * node.value.endswith('*')}{weight}".rstrip(":")
    phrases = (
        " <-> ".join(f"'{prefix}{word}'" for word in words) + ending for prefix in _PREFIXES.get(node.operator, [""])
    )
    return f"({' | '.join(phrases)})"
