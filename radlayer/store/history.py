"""What the second pass reads and writes."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from radlayer.hardstops.held import Held
from radlayer.hardstops.payees import Sighting
from radlayer.ranking.contacts import Exchange
from radlayer.ranking.importance import Personal
from radlayer.store import blobs
from radlayer.store.database import Database, Row
from radlayer.threads import WINDOW
from radlayer.verdict import Entry, Place

ENTRY = "m.number, m.facts, m.place, m.gone, m.account, m.flags, m.filed_as_sent"
JUDGED = f"{ENTRY}, v.sent, v.thread, v.answered, v.verdict"
_PLACES = list(Place)
_QUEUE = "INSERT INTO pending SELECT {} ON CONFLICT DO NOTHING"


def entry(row: Row) -> Entry:
    """From the columns of `ENTRY` or `JUDGED`."""
    found = Entry(row[0], blobs.facts(row[1]), _PLACES[row[2]], bool(row[3]), row[4], row[5], bool(row[6]))
    if len(row) > 7:
        found.sent, found.thread, found.answered, found.verdict = bool(row[7]), row[8], row[9], blobs.verdict(row[10])
    return found


class VerdictRow(NamedTuple):
    number: int
    time: int
    thread: str
    sender: str
    sent: int
    live: int
    kind: str
    held: int
    newcomer: int
    answered: int
    until: int
    weight: int
    signals: bytes
    verdict: bytes


class CommitmentRow(NamedTuple):
    id: str
    message: int
    party: str
    contact: str
    owed_by_us: int
    state: str
    opened: int
    closed: int
    stale: int
    due: str
    commitment: bytes


class History:
    """Use inside `database.writing()`."""

    def __init__(self, database: Database) -> None:
        self.db = database

    def basis(self, name: str) -> str:
        return str(self.db.value("SELECT value FROM basis WHERE name = ?", name) or "")

    def set_basis(self, name: str, value: str) -> bool:
        """Record something that stored judgements rest on. True if it changed."""
        changed = self.basis(name) != value
        if changed:
            self.db.run(
                "INSERT INTO basis VALUES (?, ?) ON CONFLICT (name) DO UPDATE SET value = excluded.value", name, value
            )
        return changed

    def receivers(self) -> list[Row]:
        """Each server that wrote a topmost verdict, whether the mail was from the owner's address, and how often."""
        sql = "SELECT receiver, from_owner, count(*) FROM messages GROUP BY account, gone, gap, receiver, from_owner"
        return self.db.rows(sql)

    def accounts_with_sent_folder(self) -> list[str]:
        return self.db.column("SELECT account FROM sent_folders ORDER BY account")

    def start_over(self) -> None:
        """Judge everything again. The old verdicts answer questions until each is replaced."""
        self.db.run("DELETE FROM acquaintances")
        self.db.run(_QUEUE.format("number FROM messages WHERE TRUE"))

    def is_behind(self, marks: str) -> bool:
        """Whether the second pass has anything to do, given a digest of the owner's marks."""
        queued = any(self.db.rows(f"SELECT 1 FROM {table} LIMIT 1") for table in ("pending", "moved", "unlearned"))
        return queued or self.basis("marks") != marks

    def waiting(self) -> int:
        return int(self.db.value("SELECT count(*) FROM pending"))

    def working_set(self, limit: int) -> list[Entry]:
        """The oldest pending messages, and all of every thread that they belong to, may join or may start."""
        numbers = self.db.column("SELECT number FROM pending ORDER BY number LIMIT ?", limit)
        batch = [entry(row) for row in self.db.among(f"SELECT {ENTRY} FROM messages m WHERE number IN (?*)", numbers)]
        if not batch:
            return []
        facts = [member.facts for member in batch]
        span = min(f.time for f in facts) - WINDOW, max(f.time for f in facts) + WINDOW
        ids = {key for f in facts for key in (f.own_key, *f.reference_keys) if key}
        sought = {f.topic_key for f in facts if f.is_reply}
        offered = {f.topic_key for f in facts} - sought
        linked = "SELECT DISTINCT thread FROM links JOIN verdicts USING (number) WHERE key IN (?*)"
        rows = (
            self.db.among("SELECT DISTINCT thread FROM verdicts WHERE number IN (?*)", numbers)
            + self.db.among(linked, ids)
            + self.db.among(f"{linked} AND links.time BETWEEN ? AND ?", sought, *span)
            + self.db.among(f"{linked} AND links.time BETWEEN ? AND ? AND seeks = 1", offered, *span)
        )
        members = self.db.among("SELECT number FROM verdicts WHERE thread IN (?*)", {row[0] for row in rows})
        others = {row[0] for row in members}.difference(numbers)
        self.db.run_each(
            "INSERT INTO links VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING",
            sorted(
                (key, f.time, member.number, int(f.is_reply))
                for member, f in zip(batch, facts, strict=True)
                for key in (f.own_key, f.topic_key, *f.reference_keys)
                if key
            ),
        )
        return batch + [
            entry(row) for row in self.db.among(f"SELECT {ENTRY} FROM messages m WHERE number IN (?*)", others)
        ]

    def acquaintances(self) -> list[tuple[str, str, int]]:
        return self.db.rows("SELECT address, name, since FROM acquaintances")

    def save_acquaintances(self, learned: dict[tuple[str, str], int]) -> None:
        """Whoever wrote as a newcomer after that must be compared with the new acquaintances."""
        self.db.run_each(
            "INSERT INTO acquaintances VALUES (?, ?, ?) ON CONFLICT (address,"
            " name) DO UPDATE SET since = excluded.since",
            [(*who, since) for who, since in learned.items()],
        )
        if learned:
            self.db.run(_QUEUE.format("number FROM verdicts WHERE time >= ? AND newcomer = 1"), min(learned.values()))

    def replace_exchanges(self, numbers: list[int], exchanges: list[Exchange]) -> None:
        """Queue whatever rests on those that changed: the contact's later mail, and commitments that may now close."""
        dropped, added = self._replace("exchanges", "message = ? AND contact = ?", (0, 1), numbers, exchanges)
        changes = list(map(Exchange._make, dropped + added))
        latest = self.db.value("SELECT max(time) FROM verdicts")
        if not changes or latest is None:
            return
        since = _earliest((change.contact, change.time) for change in changes if change.time <= latest)
        self.db.run_each(_QUEUE.format("message FROM exchanges WHERE contact = ? AND time > ? AND sent = 0"), since)
        closing = _earliest((change.party, change.time - WINDOW) for change in changes if change.may_close)
        self.db.run_each(_QUEUE.format("message FROM commitments WHERE party = ? AND opened > ?"), closing)
        if sent := [change.time for change in changes if change.sent]:
            until = self.db.value("SELECT min(time) FROM exchanges WHERE sent = 1 AND time > ?", max(sent))
            self.db.run(
                _QUEUE.format("number FROM verdicts WHERE time BETWEEN ? AND ? AND sent = 0"),
                min(sent),
                until or latest,
            )

    def sent_times(self, start: int, end: int) -> list[int]:
        """From the last one before `start`."""
        first = self.db.value("SELECT max(time) FROM exchanges WHERE sent = 1 AND time < ?", start) or start
        sql = "SELECT DISTINCT time FROM exchanges WHERE sent = 1 AND time BETWEEN ? AND ? ORDER BY time"
        return self.db.column(sql, first, end)

    def exchanges(self, contacts: set[str], start: int, end: int) -> list[Row]:
        sql = (
            "SELECT contact, time, sent, answered, authenticated FROM exchanges WHERE contact IN (?*)"
            " AND time BETWEEN ? AND ?"
        )
        return self.db.among(sql, contacts, start, end)

    def closers(self, parties: set[str], start: int, end: int) -> dict[str, list[int]]:
        """By party, the messages that might close a commitment, in order of time."""
        sql = (
            "SELECT party, message FROM exchanges WHERE party IN (?*) AND may_close = 1 AND time BETWEEN ? AND ?"
            " ORDER BY time"
        )
        found = defaultdict(list)
        for party, number in self.db.among(sql, parties, start, end):
            found[party].append(number)
        return found

    def entries(self, numbers: Iterable[int]) -> list[Entry]:
        sql = f"SELECT {JUDGED} FROM messages m JOIN verdicts v USING (number) WHERE number IN (?*)"
        return [entry(row) for row in self.db.among(sql, numbers)]

    def sightings(self, party: str) -> list[Sighting]:
        sql = "SELECT * FROM sightings WHERE party = ? AND credible = 1 ORDER BY time"
        return [Sighting(*row) for row in self.db.rows(sql, party)]

    def replace_sightings(self, numbers: list[int], sightings: list[Sighting]) -> None:
        dropped, added = self._replace("sightings", "message = ? AND fingerprint = ?", (2, 3), numbers, sightings)
        since = _earliest((row[0], row[1]) for row in dropped + added)
        self.db.run_each(_QUEUE.format("message FROM sightings WHERE party = ? AND time > ?"), since)

    def replace_commitments(self, numbers: list[int], rows: list[CommitmentRow]) -> None:
        dropped, added = self._replace("commitments", "id = ?", (0,), numbers, rows)
        before = {row[0]: row[5] for row in dropped}
        news = [("opened", row[0], row[1], row[6]) for row in added if row[0] not in before]
        self.announce(
            news
            + [("closed", row[0], row[1], row[7]) for row in added if before.get(row[0], "open") == "open" != row[5]]
        )

    def replace_verdicts(self, numbers: list[int], rows: list[VerdictRow]) -> list[Row]:
        """Returns the rows that changed. These messages are no longer pending."""
        dropped, added = self._replace("verdicts", "number = ?", (0,), numbers, rows, by="number")
        self.db.among("DELETE FROM pending WHERE number IN (?*)", numbers)
        before, news = {row[0]: VerdictRow(*row) for row in dropped}, []
        for row in map(VerdictRow._make, added):
            earlier = before.get(row.number)
            if row.live and not (earlier and earlier.live):
                news.append(("mail", "", row.number, row.time))
            elif earlier and row.held > max(earlier.held, Held.COUNTED):
                news.append(("stop", "", row.number, row.time))
        self.announce(news)
        return dropped + added

    def announce(self, news: list[tuple[str, str, int, int]]) -> None:
        """Each is a kind of change, the commitment if it concerns one, the message, and when it happened."""
        last = self.db.value("SELECT max(sequence) FROM changes") or 0 if news else 0
        self.db.run_each(
            "INSERT INTO changes VALUES (?, ?, ?, ?, ?)", [(last + n, *change) for n, change in enumerate(news, 1)]
        )

    def queue_contacts(self, addresses: Iterable[str]) -> None:
        self.db.run_each(_QUEUE.format("message FROM exchanges WHERE contact = ?"), [(a,) for a in addresses])

    def queue_payees(self, parties: Iterable[str]) -> None:
        self.db.run_each(_QUEUE.format("message FROM sightings WHERE party = ?"), [(party,) for party in parties])

    def queue_messages(self, ids: Iterable[str]) -> None:
        self.db.run_each(_QUEUE.format("number FROM messages WHERE id = ?"), [(id,) for id in ids])

    def queue_months(self, months: Iterable[int]) -> None:
        self.db.run_each("INSERT INTO unlearned VALUES (?) ON CONFLICT DO NOTHING", [(month,) for month in months])

    def unlearned_months(self) -> list[int]:
        return self.db.column("SELECT month FROM unlearned ORDER BY month")

    def has_mail(self, start: int, end: int) -> bool:
        return bool(self.db.rows("SELECT 1 FROM verdicts WHERE time >= ? AND time < ? LIMIT 1", start, end))

    def lessons(self, start: int, end: int, limit: int) -> list[Row]:
        """The newest received messages of a period: when each came, when it was answered, and its signals."""
        return self.db.rows(
            "SELECT time, answered, signals FROM verdicts WHERE time >= ? AND time < ? AND weight >= 0"
            " ORDER BY time DESC, signals, answered LIMIT ?",
            *(start, end, limit),
        )

    def save_model(self, month: int, personal: Personal | None) -> None:
        self.db.run("DELETE FROM unlearned WHERE month = ?", month)
        self.db.run("DELETE FROM models WHERE month = ?", month)
        if personal:
            self.db.run("INSERT INTO models VALUES (?, ?)", month, blobs.encode(personal))

    def _replace(
        self, table: str, where: str, key: tuple[int, ...], numbers: list[int], rows: Iterable[Row], by: str = "message"
    ) -> tuple[list[Row], list[Row]]:
        """Make these the table's rows for these messages. Returns those dropped, and those added."""
        old, new = set(self.db.among(f"SELECT * FROM {table} WHERE {by} IN (?*)", numbers)), dict.fromkeys(rows)
        dropped, added = [row for row in old if row not in new], [row for row in new if row not in old]
        self.db.run_each(f"DELETE FROM {table} WHERE {where}", [[row[column] for column in key] for row in dropped])
        if added:
            self.db.run_each(f"INSERT INTO {table} VALUES ({', '.join('?' * len(added[0]))})", added)
        return dropped, added


def _earliest(pairs: Iterable[tuple[str, int]]) -> list[tuple[str, int]]:
    earliest: dict[str, int] = {}
    for name, time in pairs:
        earliest[name] = min(time, earliest.get(name, time))
    return list(earliest.items())
