"""One owner's two databases."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Self

from radlayer.store import schema
from radlayer.store.database import Database
from radlayer.store.fulltext import Words
from radlayer.store.lessons import Lessons


class Store:
    def __init__(self, home: Path | None) -> None:
        """With no home, everything lives in memory."""
        self.home = home
        if home:
            home.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.lessons = Lessons(Database(home and home / "owner.db", schema.OWNER))
        self.index = Database(home and home / "index.db", schema.INDEX)
        self.words = Words(self.index)

    @staticmethod
    def exists(home: Path) -> bool:
        return (home / "owner.db").exists()

    @contextmanager
    def claim(self, account: str, *, wait: bool) -> Iterator[bool]:
        """The sole right to sync an account. The lock ends with the process that holds it."""
        from filelock import FileLock, Timeout  # Slow to import, and only a sync needs it.

        assert self.home
        lock = FileLock(self.home / f"sync-{zlib.crc32(account.encode()):08x}.lock", timeout=-1 if wait else 0)
        try:
            lock.acquire()
        except Timeout:
            yield False
            return
        try:
            yield True
        finally:
            lock.release()

    def compact(self) -> None:
        """Rewrite the index, so that nothing deleted lingers in its free pages."""
        self.index.run("INSERT INTO words (words) VALUES ('optimize')")
        self.index.run("VACUUM")
        self.index.rows("PRAGMA wal_checkpoint(TRUNCATE)")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.index.close()
        self.lessons.db.close()
