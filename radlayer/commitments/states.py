"""When an open commitment leaves the default view."""

from datetime import datetime

from radlayer.verdict import Commitment

DAY = 86400
MOMENT_LIFE = 3 * DAY
UNDATED_LIFE = 21 * DAY
OVERDUE_LIFE = 30 * DAY


def stale_after(touched: int, due: str) -> int:
    """`touched` is when anybody last mentioned it, and `due` an ISO day or empty."""
    overdue = int(datetime.fromisoformat(f"{due}T00:00Z").timestamp()) + OVERDUE_LIFE if due else 0
    return max(touched + UNDATED_LIFE, overdue)


def stale_time(commitment: Commitment) -> int:
    """A meeting or a call is over once its hour has passed. Only a deadline stays owed."""
    due = commitment.due
    if due and due.at and not due.firm:
        return max(due.at, commitment.touched) + MOMENT_LIFE
    return stale_after(commitment.touched, due.day if due else "")
