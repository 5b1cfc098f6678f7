"""Copies one owner's store into another, whole."""

from radlayer.errors import Problem
from radlayer.store import schema
from radlayer.store.database import Database
from radlayer.store.directory import Directory
from radlayer.store.store import Store
from radlayer.store.words import documents

PAGE = 2_000


def copy_store(source: Store, target: Store) -> None:
    """In one transaction, so that a copy that fails leaves nothing behind. The search index is built anew."""
    with source.index.reading(), target.index.writing():
        if target.lessons.accounts():
            raise Problem(
                f"The database already has mail of the owner {target.owner}. Delete that owner, or choose another."
            )
        _copy_tables(source.lessons.db, target.lessons.db, schema.OWNER)
        _copy_tables(source.index, target.index, schema.index(""))
        last, sql = -1, "SELECT * FROM bodies WHERE number > ? AND number NOT IN (SELECT number FROM outdated)"
        while rows := source.index.rows(f"{sql} ORDER BY 1 LIMIT ?", last, PAGE):
            target.words.add(documents(rows))
            last = rows[-1][0]


def copy_directory(source: Directory, owner: str, target: Directory, new_name: str) -> None:
    for table, column in (("keys", 1), ("audit", 0)):
        rows = source.db.rows(f"SELECT * FROM {table} WHERE owner = ?", owner)
        target.db.insert(table, [(*row[:column], new_name, *row[column + 1 :]) for row in rows])


def _copy_tables(source: Database, target: Database, migrations: list[str]) -> None:
    for table in schema.tables(migrations):
        target.run(f"DELETE FROM {table}")
        offset = 0
        while rows := source.rows(f"SELECT * FROM {table} LIMIT ? OFFSET ?", 10 * PAGE, offset):
            target.insert(table, rows)
            offset += len(rows)
