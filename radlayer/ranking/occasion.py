"""When a message says that its reader is needed: a meeting, or the first deadline put to them."""

from datetime import datetime

from radlayer.commitments.calendar import Writer
from radlayer.commitments.deadlines import deadline
from radlayer.facts import Act, Due
from radlayer.mail.message import Message


def occasion(message: Message, found: list[Act], writer: Writer, *, relaxed: bool) -> Due | None:
    if (event := message.event) and event.start and event.method not in ("CANCEL", "REPLY"):
        start = datetime.fromisoformat(event.start)
        timed = start.replace(tzinfo=start.tzinfo or writer.now.tzinfo).timestamp() if "T" in event.start else 0
        return Due(start.date().isoformat(), "", int(timed))

    def asks(act: Act) -> bool:
        return max(act.chance("request"), act.chance("money"), act.chance("move")) >= 0.3

    def lapsed(act: Act) -> bool:
        today = act.due is not None and act.due.day == writer.now.date().isoformat()
        return (relaxed and today) or act.chance("cancel") > 0.3 or act.chance("promise") >= 0.5

    dated = [act for act in found if act.due and act.addressee >= 0 and not lapsed(act)]
    asked = [act.due for act in dated if act.due and asks(act)]
    firm = [act.due for act in dated if act.due and act.due.firm and not (relaxed and "negation" in act.cues)]
    candidates = [due for due in asked if due.firm] or firm or asked
    if not candidates and any(map(asks, found)):
        candidates = [act.due for act in dated if act.due and act.due.at]
        if not candidates and not relaxed:
            return deadline(message.subject, writer)
    ahead = [due for due in candidates if not _is_over(due, writer)]
    return min(ahead or candidates, key=lambda due: (due.day, not due.at), default=None)


def _is_over(due: Due, writer: Writer) -> bool:
    """Written in the evening, "by the end of the day" is about another day."""
    return due.day == writer.now.date().isoformat() and not due.at and writer.now.hour >= 18
