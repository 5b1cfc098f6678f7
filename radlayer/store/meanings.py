"""The vectors of search by meaning."""

from collections.abc import Iterator

from radlayer.store.database import Database, Row


def unembedded(db: Database, limit: int) -> list[Row]:
    """Numbers and bodies, the newest first."""
    missing = "SELECT number FROM bodies b WHERE NOT EXISTS (SELECT 1 FROM meanings e WHERE e.number = b.number)"
    return db.rows(
        f"SELECT number, message FROM bodies WHERE number IN ({missing} ORDER BY number DESC LIMIT ?)", limit
    )


def save(db: Database, vectors: list[tuple[int, bytes]]) -> None:
    sql = "INSERT INTO meanings SELECT number, ? FROM bodies WHERE number = ? ON CONFLICT DO NOTHING"
    db.run_each(sql, [(vector, number) for number, vector in vectors])


def pages(db: Database) -> Iterator[list[Row]]:
    last = -1
    while rows := db.rows("SELECT number, vector FROM meanings WHERE number > ? ORDER BY number LIMIT 10000", last):
        yield rows
        last = rows[-1][0]


def clear(db: Database) -> None:
    db.run("DELETE FROM meanings")
