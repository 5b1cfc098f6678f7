"""A commitment's state at this moment: what the mail says, then what the owner says, then the passing of time."""

from datetime import date

from radlayer.commitments.states import stale_after
from radlayer.inbox.inbox import Inbox
from radlayer.inbox.results import State
from radlayer.store.lessons import MarkKind
from radlayer.store.queries import Listed


def due_day(inbox: Inbox, listed: Listed) -> str:
    mark = inbox.marks[MarkKind.DUE].get(listed.id)
    return mark.value if mark else listed.due


def snoozed_until(inbox: Inbox, listed: Listed) -> date | None:
    mark = inbox.marks[MarkKind.SNOOZE].get(listed.id)
    return day if mark and (day := date.fromisoformat(mark.value)) > inbox.now.date() else None


def state(inbox: Inbox, listed: Listed) -> State:
    marks = inbox.marks
    if listed.state == "open" and listed.id not in inbox.marked:
        return "stale" if inbox.timestamp > listed.stale else "open"
    if listed.id in marks[MarkKind.DISMISS]:
        return "dismissed"
    if listed.id in marks[MarkKind.DONE]:
        return "done"
    if listed.state != "open" and (listed.closed <= inbox.timestamp or listed.opened > inbox.timestamp):
        return "done" if listed.state == "done" else "cancelled"
    if snoozed_until(inbox, listed):
        return "snoozed"
    dated = (marks[kind].get(listed.id) for kind in (MarkKind.SNOOZE, MarkKind.DUE))
    stale = max([listed.stale, *(stale_after(mark.time, mark.value) for mark in dated if mark)])
    return "stale" if inbox.timestamp > stale else "open"
