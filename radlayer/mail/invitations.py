"""The event in a calendar part."""

from radlayer.mail.invisible import visible
from radlayer.mail.message import Event


def read_event(text: str) -> Event | None:
    """The first event. Raises ValueError if the part is no calendar."""
    import icalendar  # Slow to import, and most syncs meet no invitation.

    calendar = icalendar.Calendar.from_ical(text)
    for event in calendar.walk("VEVENT"):
        title, place, organiser, description = (
            visible(str(event.get(name, ""))) for name in ("summary", "location", "organizer", "description")
        )
        start = event.decoded("dtstart").isoformat() if "dtstart" in event else ""
        start = start if "1971" < start < "2200" else ""
        method = str(calendar.get("method", "")).upper()
        return Event(method, title, start, place, organiser.lower().removeprefix("mailto:"), description)
    return None
