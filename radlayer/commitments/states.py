"""When an open commitment leaves the default view."""

from datetime import datetime

DAY = 86400
UNDATED_LIFE = 21 * DAY
OVERDUE_LIFE = 30 * DAY


def stale_after(touched: int, due: str) -> int:
    """`touched` is when anybody last mentioned it, and `due` an ISO day or empty."""
    overdue = int(datetime.fromisoformat(f"{due}T00:00Z").timestamp()) + OVERDUE_LIFE if due else 0
    return max(touched + UNDATED_LIFE, overdue)
