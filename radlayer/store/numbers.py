"""A message's number grows with its time, so that the search index yields the newest matches first."""

from radlayer.store.backlog import Backlog
from radlayer.store.database import Database

PER_MINUTE = 64
"""A busier minute spills into the next."""


def first_number(time: int) -> int:
    return time // 60 * PER_MINUTE


def greatest_drift(db: Database) -> int:
    """Seconds between a message's time and its number's, which it keeps when an earlier copy of it is found."""
    return int(Backlog(db).basis("drift") or 0)


def note_drift(db: Database, number: int, time: int) -> None:
    drift = abs(number // PER_MINUTE * 60 - time)
    Backlog(db).set_basis("drift", str(max(drift, greatest_drift(db))))


class Numbers:
    def __init__(self, database: Database) -> None:
        self.db = database
        self._next: dict[int, int] = {}
        """By a minute's first number, the one to try."""

    def assign(self, times: dict[str, int]) -> dict[str, int]:
        """A free number for each message's id."""
        if len(self._next) > 20_000:
            self._next = {start: number for start, number in self._next.items() if number - start > PER_MINUTE}
        taken: dict[int, str] = {}
        while times:
            proposed = [self._propose(id, time, taken) for id, time in times.items()]
            clashes = self.db.among("SELECT number FROM messages WHERE number IN (?*)", proposed)
            times = {id: times[id] for id in (taken.pop(number) for (number,) in clashes)}
            for start in map(first_number, times.values()):  # Jump a crowded stretch in growing strides.
                self._next[start] += (self._next[start] - start) // (4 * len(times))
        return {id: number for number, id in taken.items()}

    def _propose(self, id: str, time: int, taken: dict[int, str]) -> int:
        start = first_number(time)
        number = self._next.get(start, start)
        while number in taken:
            number += 1
        self._next[start], taken[number] = number + 1, id
        return number
