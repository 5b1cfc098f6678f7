"""How soon a message needs the owner, at a given moment."""

from datetime import date, datetime
from typing import NamedTuple

from radlayer.days import DAY, HOUR, day_start, working_days
from radlayer.verdict import Standing

IDLE = 5.0
PRESSING = 60.0
"""The least urgency of anything in Right Now."""
RECENT = 14 * DAY
"""After this long, waiting no longer adds to a message's urgency."""

_SETTLED = {
    "answer": "you have answered",
    "colleague": "a colleague has taken it up",
    "sender": "the sender has withdrawn it or says that it is over",
    "later": "a later message in the thread replaces it",
}


class Urgency(NamedTuple):
    score: float
    reason: str


def urgency(standing: Standing | None, arrived: int, now: datetime, habit: int) -> Urgency:
    """The strongest of the reasons that apply. `now` is in the owner's zone, and `habit` their usual time to answer."""
    if standing is None:
        return Urgency(0, "it waits for nothing from you")
    if 0 < standing.settled <= now.timestamp():
        return Urgency(IDLE, _SETTLED[standing.settled_by])
    age = _working_hours(arrived, now)
    reasons = [Urgency(IDLE, "nothing in it says that it is pressing")]
    pressing = standing.pressing
    if standing.due:
        ahead = (date.fromisoformat(standing.due.day) - now.date()).days
        passed = ahead < 0 or 0 < standing.due.at < now.timestamp()
        reasons.append(_passed(ahead, standing) if passed else _approaching(ahead, standing, now))
        if passed or ahead > 1:
            pressing *= 0.5 if standing.due.firm or passed else 0.8
    fade = 1 if age <= 24 else 0.5 ** ((age - 24) / 24)
    reasons.append(
        Urgency(IDLE + 92 * pressing**0.5 * fade, "it reads as pressing" if fade == 1 else "it read as pressing")
    )
    if standing.chases:
        strength = (50, 72, 80)[min(standing.chases, 3) - 1] + 20 * standing.pressing
        reasons.append(Urgency(strength * fade**0.5, f"they have asked {standing.chases + 1} times"))
    waited = _working_hours(standing.since, now)
    if standing.asks > 0.3 and waited * HOUR > habit and now.timestamp() - arrived < RECENT:
        late = min(1.0, waited * HOUR / (4 * max(habit, DAY / 2)))
        reasons.append(Urgency(15 + 25 * late, "they have waited longer than you usually take"))
    return max(reasons)


def last_moment(standing: Standing | None, arrived: int) -> int:
    """A time after which urgency stays below `PRESSING`, so that the store can find the few candidates."""
    if standing is None:
        return 0
    last = arrived + 5 * DAY if standing.pressing > 0.3 or standing.chases else 0
    if standing.due:
        last = max(last, day_start(standing.due.day) + 2 * DAY)
    return min(last, standing.settled or last)


def _working_hours(start: int, now: datetime) -> float:
    """Hours since `start`, less whole weekend days, so that Friday evening's mail is still fresh on Monday."""
    first = datetime.fromtimestamp(start, now.tzinfo).date()
    weekend = (now.date() - first).days - working_days(first, now.date()) - (now.weekday() > 4 and first < now.date())
    return max(0.0, (now.timestamp() - start) / HOUR - 24 * max(0, weekend))


def _approaching(ahead: int, standing: Standing, now: datetime) -> Urgency:
    assert standing.due
    days = working_days(now.date(), date.fromisoformat(standing.due.day)) if ahead else 0
    lift = 8 * standing.pressing
    if ahead == 0:
        return Urgency((88 if standing.due.firm or standing.due.at else 76) + lift, "it is due today")
    if days <= 1:
        soon = 0 < standing.due.at - now.timestamp() < 20 * HOUR
        return Urgency(
            (70 if soon else 50) + lift, "it is due tomorrow" if ahead == 1 else f"it is due in {ahead} days"
        )
    return Urgency(max(10, 44 - 4 * days) + lift, f"it is due in {ahead} days")


def _passed(ahead: int, standing: Standing) -> Urgency:
    """A missed hour is usually a moment gone. A missed day is a debt, and shows among the overdue commitments."""
    assert standing.due
    if ahead == 0:
        return Urgency(62 if standing.due.firm else 30, "its time passed earlier today")
    if standing.due.at or not standing.due.firm:
        return Urgency(15, "its moment has passed")
    return Urgency(max(IDLE, 56 + 6 * ahead), "it is overdue")
