"""Making and taking back a mark."""

import re
import time

from radlayer.engine.premises import REJUDGING
from radlayer.engine.sync import judge
from radlayer.errors import NotFound, Problem
from radlayer.hardstops.history import payee
from radlayer.hardstops.payees import confirmation
from radlayer.inbox.dates import day
from radlayer.inbox.inbox import Inbox
from radlayer.mail.headers import addresses
from radlayer.store.history import History
from radlayer.store.lessons import Mark, MarkKind

_OPPOSITES = [
    {MarkKind.VIP, MarkKind.MUTE},
    {MarkKind.UP, MarkKind.DOWN},
    {MarkKind.DONE, MarkKind.SNOOZE, MarkKind.DISMISS},
    {MarkKind.RELEASE, MarkKind.FRAUD},
]


def keys(inbox: Inbox, kind: MarkKind, target: str) -> list[str]:
    """What a mark of this kind on this address, domain or id is stored under."""
    target = target.strip()
    if kind in (MarkKind.VIP, MarkKind.MUTE, MarkKind.TRUST, MarkKind.DELEGATE):
        return [_sender(inbox, target, domains=kind in (MarkKind.VIP, MarkKind.MUTE))]
    if kind in (MarkKind.DONE, MarkKind.SNOOZE, MarkKind.DISMISS, MarkKind.DUE):
        if inbox.queries.listed_among("id", [target]):
            return [target]
        if kind in (MarkKind.DISMISS, MarkKind.DUE):
            raise NotFound("No commitment has that id. `radlayer commitments` lists them.")
        thread = inbox.queries.thread(inbox.entry(target).thread)
        arrived = [entry for entry in thread if entry.facts.time <= inbox.timestamp] or thread[:1]
        return [f"t{arrived[-1].facts.id}"]
    facts = inbox.entry(target).facts
    if kind is not MarkKind.CONFIRM:
        return [facts.id]
    if not facts.accounts:
        raise Problem("That message gives no account number to confirm.")
    return [confirmation(payee(facts, inbox.owner), account) for account in facts.accounts]


def teach(inbox: Inbox, kind: MarkKind, target: str, when: str = "") -> list[Mark]:
    """`when` is the day for a snooze or a due date. The mark takes effect before this returns."""
    dated = kind in (MarkKind.SNOOZE, MarkKind.DUE)
    value = day(when, inbox.now.date(), "day", ahead=True).isoformat() if dated else ""
    if kind is MarkKind.SNOOZE and value <= inbox.now.date().isoformat():
        raise Problem("A snooze must end after today. Give a later day, such as tomorrow or 3d.")
    marks = [Mark(kind, key, value, min(inbox.timestamp, int(time.time()))) for key in keys(inbox, kind, target)]
    lessons, displaced = inbox.store.lessons, {kind}
    with lessons.db.writing():
        for mark in marks:
            displaced |= {
                other for group in _OPPOSITES if kind in group for other in group if lessons.unmark(other, mark.key)
            }
            lessons.mark(mark)
    if kind in (MarkKind.DONE, MarkKind.DISMISS):
        with inbox.store.index.writing():
            closed = inbox.queries.listed_among("id", [marks[0].key])
            History(inbox.store.index).announce(
                [("closed", listed.id, listed.message, inbox.timestamp) for listed in closed]
            )
    if displaced.intersection(REJUDGING):
        judge(inbox.store)
    return marks


def undo(inbox: Inbox, kind: MarkKind, target: str) -> None:
    stored = inbox.marks[kind]
    found = [target] if target in stored else keys(inbox, kind, target)
    if found[0].startswith("t") and kind in (MarkKind.DONE, MarkKind.SNOOZE) and target not in stored:
        found = [f"t{entry.facts.id}" for entry in inbox.queries.thread(inbox.entry(target).thread)]
    if not sum(inbox.store.lessons.unmark(kind, key) for key in found):
        raise NotFound(f"That has no {kind.value} mark. `radlayer marks` lists them.")
    if kind in REJUDGING:
        judge(inbox.store)


def _sender(inbox: Inbox, target: str, *, domains: bool) -> str:
    if "@" in target.lstrip("@") and (found := addresses(target)):
        return found[0].address
    if domains and re.fullmatch(r"@?[\w-]+(\.[\w-]+)+", target):
        return target.lower().removeprefix("@")
    try:
        return inbox.entry(target).facts.sender.address
    except NotFound:
        raise NotFound(f"Give an email address{', a domain' if domains else ''} or a message's id.") from None
