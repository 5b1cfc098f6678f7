"""Full-text search on SQLite's FTS5. The index keeps no copy of the text."""

from radlayer.search.query import Node, Term
from radlayer.store.database import Database, Row
from radlayer.store.words import Condition, Document, spaced

SCHEMA = f"""
    CREATE VIRTUAL TABLE words USING fts5 (
        {", ".join(Document._fields)}, content = '', tokenize = 'porter unicode61 remove_diacritics 2'
    );
    INSERT INTO words (words, rank) VALUES ('automerge', 16), ('crisismerge', 64), ('hashsize', 10000000);
"""

_FIELDS = f"rowid, {', '.join(Document._fields)}"
_COLUMNS = {"from": "sender", "to": "{readers copied}", "cc": "copied", "subject": "subject", "filename": "files"}
_WEIGHTS = "6, 3, 1, 0.5, 4, 2, 0.3"
"""For each column: a message's own words count above what it quotes."""


class SQLiteWords:
    def __init__(self, database: Database) -> None:
        self.db = database

    def add(self, documents: list[tuple[int, Document]]) -> None:
        """In order of number: FTS5 writes a new segment whenever a row id goes down."""
        rows = [(number, *fields) for number, fields in sorted(documents)]
        self.db.run_each(f"INSERT INTO words ({_FIELDS}) VALUES (?, ?, ?, ?, ?, ?, ?, ?)", rows)

    def remove(self, documents: list[tuple[int, Document]]) -> None:
        rows = [(number, *fields) for number, fields in sorted(documents)]
        self.db.run_each(f"INSERT INTO words (words, {_FIELDS}) VALUES ('delete', ?, ?, ?, ?, ?, ?, ?, ?)", rows)

    def clear(self) -> None:
        self.db.run("INSERT INTO words (words) VALUES ('delete-all')")

    def compact(self) -> None:
        self.db.run("INSERT INTO words (words) VALUES ('optimize')")

    def newest(
        self, match: Node, where: Condition, bounds: tuple[int, int], limit: int, *, ranked: bool, subjects: bool
    ) -> list[Row]:
        expression = f"{{subject files}} : ({_expression(match)})" if subjects else _expression(match)
        relevance = f"-bm25(words, {_WEIGHTS})" if ranked else "0"
        messages = "CROSS JOIN messages m ON m.number = v.number" if "m." in where[0] else ""
        sql = (
            f"SELECT v.number, v.time, v.weight, {relevance} FROM words"
            f" CROSS JOIN verdicts v ON v.number = words.rowid {messages}"
            f" WHERE words MATCH ? AND words.rowid BETWEEN ? AND ? AND {where[0]} ORDER BY words.rowid DESC LIMIT ?"
        )
        return self.db.rows(sql, expression, *bounds, *where[1], limit)

    def condition(self, match: Node) -> Condition:
        return "+v.number IN (SELECT rowid FROM words WHERE words MATCH ?)", (_expression(match),)


def _expression(node: Node) -> str:
    """Every term is one quoted phrase, so nothing that is typed can be FTS5 syntax."""
    if not isinstance(node, Term):
        return f"({f' {node.joiner} '.join(map(_expression, node.members))})"
    words = spaced(node.value).replace('"', " ").replace("\0", " ")
    phrase = f'"{words}" *' if node.value.endswith("*") else f'"{words}"'
    return f"{_COLUMNS[node.operator]} : {phrase}" if node.operator else phrase
