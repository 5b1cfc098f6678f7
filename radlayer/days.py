"""Lengths of time in seconds, and working days: Monday to Friday, since public holidays are not known."""

from datetime import date, datetime, timedelta

HOUR = 3600
DAY = 24 * HOUR


def day_start(day: str) -> int:
    """Of an ISO day, in UTC."""
    return int(datetime.fromisoformat(f"{day}T00:00Z").timestamp())


def add_working_days(day: date, count: int) -> date:
    step = 1 if count > 0 else -1
    while count:
        day += timedelta(days=step)
        count -= step * (day.weekday() < 5)
    return day


def working_days(start: date, end: date) -> int:
    """How many lie after `start`, up to and including `end`."""
    weeks, rest = divmod(max(0, (end - start).days), 7)
    return weeks * 5 + sum((start.weekday() + step) % 7 < 5 for step in range(1, rest + 1))
