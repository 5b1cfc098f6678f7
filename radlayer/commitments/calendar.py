"""The day that a match of the grammar names, for the person who wrote it."""

import re
from collections.abc import Callable
from datetime import date, datetime, timedelta
from functools import lru_cache

from msgspec import Struct

from radlayer.commitments.grammar import Grammar
from radlayer.days import add_working_days

FRIDAY, SUNDAY = 4, 6
HORIZON = timedelta(days=270)
"""A date with no year that would lie further off than this is taken to be in the past."""


class Writer(Struct, gc=False):
    now: datetime
    language: str = "en"
    domain: str = ""

    @property
    def day_first(self) -> bool | None:
        """How they would read 3/4. None where nothing tells, as when a server stamps the mail in UTC."""
        hours = (self.now.utcoffset() or timedelta()).total_seconds() / 3600
        country = self.domain.rpartition(".")[2]
        if self.language != "en" or (len(country) == 2 and country not in ("us", "ca", "io", "co", "ai", "me")):
            return True
        return None if hours == 0 else hours > -3.5


def _weekday_of(today: date, weekday: int, weeks: int = 0) -> date:
    return today + timedelta(days=weekday - today.weekday(), weeks=weeks)


def _month_end(today: date, months: int = 0) -> date:
    year, month = divmod(today.year * 12 + today.month + months, 12)
    return date(year, month + 1, 1) - timedelta(days=1)


_FROM_TODAY: dict[str, Callable[[date], date]] = {
    "after_tomorrow": lambda today: today + timedelta(days=2),
    "after_next_week": lambda today: _weekday_of(today, FRIDAY, 2),
    "next_week_end": lambda today: _weekday_of(today, FRIDAY, 1),
    "next_week_start": lambda today: _weekday_of(today, 1, 1),
    "next_week": lambda today: _weekday_of(today, FRIDAY, 1),
    "week_end": lambda today: _weekday_of(today, FRIDAY, today.weekday() > FRIDAY),
    "weekend": lambda today: _weekday_of(today, SUNDAY),
    "next_month_start": lambda today: _month_end(today) + timedelta(days=1),
    "next_month_end": lambda today: _month_end(today, 1),
    "month_end": _month_end,
    "quarter_end": lambda today: _month_end(today, -today.month % 3),
    "year_end": lambda today: date(today.year, 12, 31),
    "today": lambda today: today,
    "tomorrow": lambda today: today + timedelta(days=1),
    "day_end": lambda today: today,
    "morning": lambda today: today + timedelta(days=1),
}


def count_of(match: re.Match[str], grammar: Grammar) -> int:
    return int(match["count"]) if match["count"].isdigit() else grammar.index("numbers", match["count"]) + 1


def day_of(match: re.Match[str], grammar: Grammar, writer: Writer) -> date:
    """Raises ValueError for a date that does not exist."""
    today = writer.now.date()
    match match.lastgroup:
        case "dated":
            return _full_date(match[0], grammar.language)
        case "spelled":
            month = grammar.index("months", match["m1"] or match["m2"]) + 1
            number = grammar.index("ordinals", match["worded"]) + 1 if match["worded"] else match["d1"] or match["d2"]
            return _coming(today, month, int(number), match["y1"])
        case "numeric":
            first, second = int(match["n1"]), int(match["n2"] or match["n3"])
            day_first = True if match["n3"] or first > 12 else False if second > 12 else writer.day_first
            orders = {True: [(second, first)], False: [(first, second)], None: [(second, first), (first, second)]}
            days = [_coming(today, *order, match["y2"] or match["y3"]) for order in orders[day_first]]
            return min(days, key=lambda day: (day < today, day))
        case "counted":
            return _counted(match, grammar, today)
        case "part":
            middle = _coming(today.replace(day=1), grammar.index("months", match["m3"]) + 1, 15)
            return middle if match["middle"] else _month_end(middle)
        case "span":
            return shifted(today, match, grammar)
        case "weekday":
            weekday = grammar.index("weekdays", match["name"])
            if match["next"] or match["after"]:
                return _weekday_of(today, weekday, 1)
            ahead = (weekday - today.weekday()) % 7 or (0 if match["this"] else 7)
            return today + timedelta(days=ahead, weeks=bool(match["week"] or match["further"]))
        case "nth":
            number = int(match["d3"])
            return (today if number >= today.day and not match["ahead"] else _month_end(today, 1)).replace(day=number)
        case name:
            return _FROM_TODAY[name or ""](today)


def shifted(start: date, span: re.Match[str], grammar: Grammar) -> date:
    """By a span such as `three weeks`, or back by one such as `two days before`."""
    count = -count_of(span, grammar) if span.groupdict().get("back") else count_of(span, grammar)
    if span["working"]:
        return add_working_days(start, count)
    if span["long"]:
        last = _month_end(start, count)
        return last.replace(day=min(start.day, last.day))
    return start + timedelta(days=count * (1 if span["days"] else 7 if span["weeks"] else 14))


def _counted(match: re.Match[str], grammar: Grammar, today: date) -> date:
    """Such as the second Tuesday in June, or the last."""
    first = _coming(today.replace(day=1), grammar.index("months", match["m4"]) + 1, 1)
    month = (first + timedelta(days=offset) for offset in range(_month_end(first).day))
    days = [day for day in month if day.weekday() == grammar.index("weekdays", match["kind"])]
    return days[min(grammar.index("ordinals", match["which"]), len(days) - 1) if match["which"] else -1]


def _coming(today: date, month: int, day: int, year: str | None = None) -> date:
    if year:
        return date(2000 + int(year[-2:]), month, day)
    this_year = date(today.year, month, day)
    if this_year >= today:
        return this_year if this_year - today < HORIZON + timedelta(days=60) else this_year.replace(year=today.year - 1)
    next_year = date(today.year + 1, month, day)
    return next_year if next_year - today < HORIZON else this_year


@lru_cache(maxsize=4096)
def _full_date(span: str, language: str) -> date:
    """Such as 2026-03-16 or 16-Mar-26."""
    import dateparser  # Slow to import, and most deadlines are spelled as people speak.

    order = "YMD" if span[:4].isdigit() else "DMY"
    parsed = dateparser.parse(span, languages=[language], settings={"DATE_ORDER": order, "PARSERS": ["absolute-time"]})
    if parsed is None:
        raise ValueError(span)
    return parsed.date()
