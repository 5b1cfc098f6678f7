"""Writes what sources report and what the first pass finds."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from radlayer.mail.quotes import split
from radlayer.sources.changes import Checkpoint, Filing, Flag, Notice, Refiled
from radlayer.store import blobs
from radlayer.store.database import Database
from radlayer.store.history import History
from radlayer.store.words import Document, Words, document
from radlayer.verdict import Place

NUMBERS_PER_MINUTE = 64


class Prepared(NamedTuple):
    """A message after the first pass, already encoded, so that the one writer has little to do."""

    id: str
    time: int
    from_owner: int
    receiver: str
    proof: int
    gap: str
    facts: bytes
    body: bytes
    document: Document


class Arrival(NamedTuple):
    folder: str
    key: str
    filing: Filing
    link: str
    message: Prepared


class Intake:
    """Call the methods that write inside `database.writing()`."""

    def __init__(self, database: Database, words: Words, account: str) -> None:
        self.db, self.words, self.account = database, words, account
        self._next_number: dict[int, int] = {}

    def cursors(self) -> dict[str, str]:
        return dict(self.db.rows("SELECT name, cursor FROM folders WHERE account = ?", self.account))

    def filings(self, folder: str) -> dict[str, Filing]:
        shared: dict[tuple[int, int, str], Filing] = {}
        filings: dict[str, Filing] = {}
        sql = (
            "SELECT key, place, flags, labels FROM copies WHERE account = ? AND folder = ? AND key > ?"
            " ORDER BY key LIMIT 50000"
        )
        while rows := self.db.rows(sql, self.account, folder, next(reversed(filings), "")):
            for key, *filed in rows:
                filing = tuple(filed)
                filings[key] = shared.get(filing) or shared.setdefault(filing, Filing(Place(filed[0]), *filed[1:]))
        return filings

    def add(self, arrivals: list[Arrival]) -> None:
        ids = {arrival.message.id for arrival in arrivals}
        stored = {row[0]: row[1:] for row in self.db.among(_STORED, ids)}
        fresh: dict[str, Arrival] = {}
        for arrival in arrivals:
            if arrival.message.id not in stored:
                fresh.setdefault(arrival.message.id, arrival)
        numbers = self._number([arrival.message for arrival in fresh.values()])
        self._insert([(numbers[id], arrival) for id, arrival in fresh.items()])
        stored |= {id: (numbers[id], 0, *_precedence(arrival.message)) for id, arrival in fresh.items()}
        for arrival in arrivals:
            if fresh.get(arrival.message.id) is not arrival:
                stored[arrival.message.id] = self._merge(arrival.message, *stored[arrival.message.id])
        folders = {arrival.folder for arrival in arrivals}
        self.db.run_each(
            "INSERT INTO folders VALUES (?, ?, '') ON CONFLICT DO NOTHING",
            [(self.account, folder) for folder in folders],
        )
        self.db.run_each(
            "INSERT INTO copies VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING",
            [(self.account, a.folder, a.key, stored[a.message.id][0], *_filed(a.filing), a.link) for a in arrivals],
        )
        if any(arrival.filing.place.proves_sent for arrival in arrivals):
            self._note_sent_folder()

    def refile(self, changes: list[Refiled]) -> None:
        for folder, key, filing in changes:
            self._move("UPDATE copies SET place = ?, flags = ?, labels = ?", _filed(filing), folder, [key])
        if any(change.filing.place.proves_sent for change in changes):
            self._note_sent_folder()

    def checkpoint(self, checkpoint: Checkpoint) -> None:
        folder, place, cursor, removed = checkpoint
        self._move("DELETE FROM copies", (), folder, removed)
        self.db.run("DELETE FROM folders WHERE account = ? AND name = ?", self.account, folder)
        if cursor is not None:
            self.db.run("INSERT INTO folders VALUES (?, ?, ?)", self.account, folder, cursor)
        if place is Place.SENT:
            self._note_sent_folder()

    def report(self, *, finished: int = 0, fault: str = "", remaining: int = 0, seconds: int = 0) -> None:
        """Record how the account's sync stands. A zero `finished` keeps the time of the last complete one."""
        self.db.run(
            "INSERT INTO syncs VALUES (?, ?, ?, ?, ?) ON CONFLICT (account) DO UPDATE SET fault = excluded.fault,"
            " remaining = excluded.remaining, seconds = excluded.seconds,"
            " finished = CASE WHEN excluded.finished > 0 THEN excluded.finished ELSE syncs.finished END",
            *(self.account, finished, fault, remaining, seconds),
        )

    def set_notices(self, notices: list[Notice]) -> None:
        self.db.run("DELETE FROM notices WHERE account = ?", self.account)
        self.db.run_each("INSERT INTO notices VALUES (?, ?, ?)", [(self.account, *notice) for notice in notices[:20]])

    def _note_sent_folder(self) -> None:
        if self.db.run("INSERT INTO sent_folders VALUES (?) ON CONFLICT DO NOTHING", self.account):
            self.db.run("DELETE FROM basis WHERE name = 'marks'")  # So that the second pass looks at its basis again.

    def _move(self, statement: str, values: tuple[object, ...], folder: str, keys: Iterable[str]) -> None:
        rows = [(self.account, folder, key) for key in keys]
        where = " WHERE account = ? AND folder = ? AND key = ?"
        self.db.run_each(f"INSERT INTO moved SELECT number FROM copies {where} ON CONFLICT DO NOTHING", rows)
        self.db.run_each(statement + where, [(*values, *row) for row in rows])

    def _number(self, messages: list[Prepared]) -> dict[str, int]:
        numbers: dict[str, int] = {}
        if len(self._next_number) > 20_000:
            self._next_number = {start: n for start, n in self._next_number.items() if n - start > NUMBERS_PER_MINUTE}
        while messages:
            taken, proposed = set(numbers.values()), {}
            for message in messages:
                start = message.time // 60 * NUMBERS_PER_MINUTE
                number = self._next_number.get(start, start)
                while number in taken:
                    number += 1
                self._next_number[start] = number + 1
                taken.add(number)
                proposed[number] = message
            clashes = {row[0] for row in self.db.among("SELECT number FROM messages WHERE number IN (?*)", proposed)}
            numbers |= {message.id: number for number, message in proposed.items() if number not in clashes}
            messages = [proposed[number] for number in clashes]
            for message in messages:  # Jump a crowded stretch in growing strides.
                start = message.time // 60 * NUMBERS_PER_MINUTE
                self._next_number[start] += (self._next_number[start] - start) // (4 * len(messages))
        return numbers

    def _insert(self, numbered: list[tuple[int, Arrival]]) -> None:
        numbered.sort()
        self.db.run_each(
            "INSERT INTO messages VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            [
                (
                    number,
                    m.id,
                    m.time,
                    self.account,
                    int(filing.place),
                    0,
                    int(filing.flags),
                    int(filing.place.proves_sent),
                    *m[2:7],
                )
                for number, (_, _, filing, _, m) in numbered
            ],
        )
        self.db.run_each("INSERT INTO bodies VALUES (?, ?)", [(number, a.message.body) for number, a in numbered])
        self.db.run_each("INSERT INTO pending VALUES (?)", [(number,) for number, _ in numbered])
        self.words.add([(number, arrival.message.document) for number, arrival in numbered])

    def _merge(self, message: Prepared, number: int, gone: int, *precedence: object) -> tuple[object, ...]:
        """Another copy of a stored message. Whichever arrived first speaks for both, in whatever order we read them."""
        self.db.run("INSERT INTO moved VALUES (?) ON CONFLICT DO NOTHING", number)
        if not gone and _precedence(message) >= precedence:
            return number, gone, *precedence
        if not gone:
            forget_words(self.db, self.words, [number])
        replace(self.db, self.words, [(number, message)])
        drift = abs(number // NUMBERS_PER_MINUTE * 60 - message.time)
        if drift > greatest_drift(self.db):
            History(self.db).set_basis("drift", str(drift))
        return number, 0, *_precedence(message)


_STORED = "SELECT id, number, gone, time, -proof, receiver FROM messages WHERE id IN (?*)"


def greatest_drift(db: Database) -> int:
    """Seconds between a message's time and its number's, which it keeps when an earlier copy of it is found."""
    return int(History(db).basis("drift") or 0)


def _precedence(message: Prepared) -> tuple[int, int, str]:
    return message.time, -message.proof, message.receiver


def _filed(filing: Filing) -> tuple[int, int, str]:
    return int(filing.place), int(filing.flags), filing.labels


def replace(db: Database, words: Words, numbered: list[tuple[int, Prepared]]) -> None:
    """Store a new reading of messages that have no entry in the search index."""
    db.run_each(
        "UPDATE messages SET gone = 0, time = ?, from_owner = ?, receiver = ?, proof = ?, gap = ?, facts = ?"
        " WHERE number = ?",
        [(*message[1:7], number) for number, message in numbered],
    )
    db.run_each(
        "INSERT INTO bodies VALUES (?, ?) ON CONFLICT (number) DO UPDATE SET message = excluded.message",
        [(number, message.body) for number, message in numbered],
    )
    words.add([(number, message.document) for number, message in numbered])
    rejudge_threads(db, [number for number, _ in numbered])


def forget_words(db: Database, words: Words, numbers: list[int]) -> None:
    sql = "SELECT number, message FROM bodies WHERE number IN (?*) AND number NOT IN (SELECT number FROM outdated)"
    messages = [(number, blobs.message(body)) for number, body in db.among(sql, numbers)]
    words.remove([(number, document(message, split(message.text))) for number, message in messages])
    db.among("DELETE FROM outdated WHERE number IN (?*)", numbers)


def rejudge_threads(db: Database, numbers: list[int]) -> None:
    db.run_each("INSERT INTO pending VALUES (?) ON CONFLICT DO NOTHING", [(number,) for number in numbers])
    db.among(
        "INSERT INTO pending SELECT number FROM verdicts"
        " WHERE thread IN (SELECT thread FROM verdicts WHERE number IN (?*)) ON CONFLICT DO NOTHING",
        numbers,
    )


def place_moved(db: Database, words: Words, limit: int = 2_000) -> bool:
    """Work out where some moved messages now lie. One with no copy left becomes `gone`. False when none is left."""
    numbers = db.column("SELECT number FROM moved LIMIT ?", limit)
    copies = defaultdict(list)
    for number, *copy in db.among("SELECT number, account, place, flags FROM copies WHERE number IN (?*)", numbers):
        copies[number].append(copy)
    changed, lost = [], []
    for number, *before, facts in db.among(
        "SELECT number, account, place, gone, facts FROM messages WHERE number IN (?*)", numbers
    ):
        if number in copies:
            accounts, places, all_flags = zip(*copies[number], strict=True)
            flags = sum(flag for flag in Flag if (all if flag is Flag.UNREAD else any)(flag & f for f in all_flags))
            db.run(
                "UPDATE messages SET account = ?, place = ?, flags = ?, filed_as_sent = filed_as_sent | ?"
                " WHERE number = ?",
                *(
                    min(accounts),
                    max(places),
                    int(flags),
                    int(any(Place(place).proves_sent for place in places)),
                    number,
                ),
            )
            changed += [number] * (before != [min(accounts), max(places), 0] or len(places) > 1)
        elif not before[2]:
            lost.append(number)
            db.run(
                "UPDATE messages SET gone = 1, facts = ? WHERE number = ?",
                blobs.encode(blobs.facts(facts).without_words()),
                number,
            )
    forget_words(db, words, lost)
    for table in ("bodies", "meanings"):
        db.among(f"DELETE FROM {table} WHERE number IN (?*)", lost)
    rejudge_threads(db, changed + lost)
    db.among("DELETE FROM moved WHERE number IN (?*)", numbers)
    return bool(numbers)
