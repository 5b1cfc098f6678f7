"""When an open commitment leaves the default view."""

from radlayer.days import DAY, day_start
from radlayer.verdict import Commitment

UNDATED_LIFE = 21 * DAY
OVERDUE_LIFE = 30 * DAY
DOUBTFUL, DOUBTFUL_LIFE = 0.5, 7 * DAY


def stale_after(touched: int, due: str) -> int:
    """`touched` is when anybody last mentioned it, and `due` an ISO day or empty."""
    overdue = day_start(due) + OVERDUE_LIFE if due else 0
    return max(touched + UNDATED_LIFE, overdue)


def stale_time(commitment: Commitment) -> int:
    """A meeting is over once its time has passed. A deadline stays owed, and a doubtful item goes early."""
    due, touched = commitment.due, commitment.touched
    if due and not due.firm and commitment.meeting:
        return max(due.at or day_start(due.day) + DAY, touched) + DAY
    if commitment.confidence < DOUBTFUL and not (commitment.accepted or commitment.chases):
        return max(touched, day_start(due.day) if due else 0) + DOUBTFUL_LIFE
    return stale_after(touched, due.day if due else "")
