"""The event in a calendar part."""

import re

from radlayer.mail.invisible import visible
from radlayer.mail.message import Event

# The library is slow over each line, and most are about attendees and alarms.
_NEEDED = re.compile(
    r"(?im)^\ufeff?(?:BEGIN|END|METHOD|SUMMARY|LOCATION|ORGANIZER|DESCRIPTION|DTSTART|TZ\w+|RRULE|RDATE)[:;]"
    r".*(?:\n[ \t].*)*\n?"
)


def read_event(text: str) -> Event | None:
    """The first event. Raises ValueError if the part is no calendar."""
    import icalendar  # Slow to import, and most syncs meet no invitation.

    calendar = icalendar.Calendar.from_ical("".join(_NEEDED.findall(text)))
    for event in calendar.walk("VEVENT"):
        title, place, organiser, description = (
            visible(str(event.get(name, ""))) for name in ("summary", "location", "organizer", "description")
        )
        start = event.decoded("dtstart").isoformat() if "dtstart" in event else ""
        start = start if "1971" < start < "2200" else ""
        method = str(calendar.get("method", "")).upper()
        return Event(method, title, start, place, organiser.lower().removeprefix("mailto:"), description)
    return None
