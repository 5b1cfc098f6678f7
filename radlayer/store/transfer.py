"""Copies one owner's store into another, whole."""

from radlayer.errors import Problem
from radlayer.mail.quotes import split
from radlayer.store import blobs, schema
from radlayer.store.database import Database, Row
from radlayer.store.directory import Directory
from radlayer.store.store import Store
from radlayer.store.words import document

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
        last, sql = (
            -1,
            "SELECT * FROM bodies WHERE number > ? AND number NOT IN (SELECT number FROM outdated) ORDER BY 1 LIMIT ?",
        )
        while rows := source.index.rows(sql, last, PAGE):
            messages = [(number, blobs.message(body)) for number, body in rows]
            target.words.add([(number, document(message, split(message.text))) for number, message in messages])
            last = rows[-1][0]


def copy_directory(source: Directory, owner: str, target: Directory, new_name: str) -> None:
    for table, column in (("keys", 1), ("audit", 0)):
        rows = source.db.rows(f"SELECT * FROM {table} WHERE owner = ?", owner)
        _insert(target.db, table, [(*row[:column], new_name, *row[column + 1 :]) for row in rows])


def _copy_tables(source: Database, target: Database, migrations: list[str]) -> None:
    for table in schema.tables(migrations):
        target.run(f"DELETE FROM {table}")
        offset = 0
        while rows := source.rows(f"SELECT * FROM {table} LIMIT ? OFFSET ?", 10 * PAGE, offset):
            _insert(target, table, rows)
            offset += len(rows)


def _insert(target: Database, table: str, rows: list[Row]) -> None:
    if rows:
        target.run_each(f"INSERT INTO {table} VALUES ({', '.join('?' * len(rows[0]))})", rows)
