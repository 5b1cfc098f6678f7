"""When an open commitment leaves the default view."""

import re
from datetime import datetime

from radlayer.verdict import Commitment

DAY = 86400
UNDATED_LIFE = 21 * DAY
OVERDUE_LIFE = 30 * DAY
DOUBTFUL, DOUBTFUL_LIFE = 0.5, 7 * DAY
_MEETING = re.compile(
    r"(?i)\b(attend|meet\b|a meeting|sit (down|in)|talk (to|with) you|see (me|you)|catch up|(your|my) calend)"
)


def stale_after(touched: int, due: str) -> int:
    """`touched` is when anybody last mentioned it, and `due` an ISO day or empty."""
    overdue = _start(due) + OVERDUE_LIFE if due else 0
    return max(touched + UNDATED_LIFE, overdue)


def stale_time(commitment: Commitment) -> int:
    """A meeting is over once its time has passed. A deadline stays owed, and a doubtful item goes early."""
    due, touched = commitment.due, commitment.touched
    if due and not due.firm and _MEETING.search(commitment.evidence):
        return max(due.at or _start(due.day) + DAY, touched) + DAY
    if commitment.confidence < DOUBTFUL and not (commitment.accepted or commitment.chases):
        return max(touched, _start(due.day) if due else 0) + DOUBTFUL_LIFE
    return stale_after(touched, due.day if due else "")


def _start(day: str) -> int:
    return int(datetime.fromisoformat(f"{day}T00:00Z").timestamp())
