"""Each month's personal model, and the mail that it is learned from."""

from collections.abc import Iterable

from radlayer.ranking.importance import Personal
from radlayer.store import blobs
from radlayer.store.database import Database, Row


def queue(db: Database, months: Iterable[int]) -> None:
    db.insert("unlearned", list(zip(months)), skip_conflicts=True)


def unlearned(db: Database) -> list[int]:
    return db.column("SELECT month FROM unlearned ORDER BY month")


def has_mail(db: Database, start: int, end: int) -> bool:
    return bool(db.rows("SELECT 1 FROM verdicts WHERE time >= ? AND time < ? LIMIT 1", start, end))


def lessons(db: Database, start: int, end: int, limit: int) -> list[Row]:
    """The newest received messages of a period: when each came, when it was answered, and its signals."""
    sql = "SELECT time, answered, signals FROM verdicts WHERE time >= ? AND time < ? AND weight >= 0"
    return db.rows(f"{sql} ORDER BY time DESC, signals, answered LIMIT ?", start, end, limit)


def save(db: Database, month: int, personal: Personal | None) -> None:
    db.run("DELETE FROM unlearned WHERE month = ?", month)
    db.run("DELETE FROM models WHERE month = ?", month)
    if personal:
        db.insert("models", [(month, blobs.encode(personal))])
