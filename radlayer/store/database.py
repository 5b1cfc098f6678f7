"""What the queries need of a database, and SQLite's way of giving it."""

import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from radlayer.errors import Problem

Row = tuple[Any, ...]
CHUNK = 900


class Database:
    def __init__(self, path: Path | None, migrations: list[str]) -> None:
        """With no path, the database lives in memory."""
        self.path = path
        if path and not path.exists():
            path.touch(0o600)
        self.connection = sqlite3.connect(
            path or ":memory:", timeout=120, isolation_level=None, check_same_thread=False
        )
        if self.value("PRAGMA user_version") != len(migrations):
            self._migrate(migrations)
        self.connection.executescript(
            "PRAGMA synchronous = NORMAL; PRAGMA wal_autocheckpoint = 4000; PRAGMA cache_size = -16000"
        )

    def _migrate(self, migrations: list[str]) -> None:
        if self.value("PRAGMA user_version") > len(migrations):
            raise Problem(f"{self.path} was written by a newer radlayer. Upgrade radlayer to open it.")
        self.run("PRAGMA page_size = 16384")
        self.rows("PRAGMA journal_mode = WAL")
        with self.writing():
            for script in migrations[self.value("PRAGMA user_version") :]:
                for statement in script.split(";"):
                    self.run(statement)
            self.run(f"PRAGMA user_version = {len(migrations)}")

    def run(self, sql: str, *values: object) -> int:
        """Returns how many rows changed."""
        return self.connection.execute(sql, values).rowcount

    def run_each(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        self.connection.executemany(sql, rows)

    def rows(self, sql: str, *values: object) -> list[Row]:
        return self.connection.execute(sql, values).fetchall()

    def value(self, sql: str, *values: object) -> Any:
        rows = self.rows(sql, *values)
        return rows[0][0] if rows else None

    def column(self, sql: str, *values: object) -> list[Any]:
        return [row[0] for row in self.rows(sql, *values)]

    def among(self, sql: str, members: Iterable[object], *values: object) -> list[Row]:
        """Run a statement whose `(?*)` stands for a list of any length, ahead of its other values."""
        members, found = list(members), []
        for start in range(0, len(members), CHUNK):
            chunk = members[start : start + CHUNK]
            found += self.rows(sql.replace("?*", ",".join("?" * len(chunk))), *chunk, *values)
        return found

    @contextmanager
    def writing(self) -> Iterator[None]:
        """A transaction that excludes every other writer. Readers go on."""
        yield from self._transaction("BEGIN IMMEDIATE")

    @contextmanager
    def reading(self) -> Iterator[None]:
        """One consistent view, though a sync commits meanwhile."""
        yield from self._transaction("BEGIN")

    def _transaction(self, begin: str) -> Iterator[None]:
        if self.connection.in_transaction:
            yield
            return
        self.run(begin)
        with self.connection:
            yield

    def close(self) -> None:
        self.connection.close()
