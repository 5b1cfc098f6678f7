"""The owner's marks. Only the command line and the review page come here: no tool may, as mail can steer agents."""

import json
import re
import time
from datetime import date
from typing import Annotated, Literal

from msgspec import Meta, Struct, ValidationError, convert, to_builtins

from radlayer.engine.sync import judge, sync
from radlayer.errors import NotFound, Problem
from radlayer.hardstops.history import payee
from radlayer.hardstops.payees import confirmation
from radlayer.inbox.arguments import day
from radlayer.inbox.inbox import Inbox
from radlayer.mail.headers import addresses
from radlayer.store.history import History
from radlayer.store.lessons import Mark, MarkKind
from radlayer.store.store import Store

_REJUDGING = (MarkKind.TRUST, MarkKind.CONFIRM, MarkKind.FRAUD, MarkKind.DELEGATE)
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
        return [
            f"t{[entry for entry in thread if entry.facts.time <= inbox.timestamp or entry is thread[0]][-1].facts.id}"
        ]
    facts = inbox.entry(target).facts
    if kind is not MarkKind.CONFIRM:
        return [facts.id]
    if not facts.accounts:
        raise Problem("That message gives no account number to confirm.")
    return [confirmation(payee(facts, inbox.owner), account) for account in facts.accounts]


def teach(inbox: Inbox, kind: MarkKind, target: str, when: str = "") -> list[Mark]:
    """`when` is the day for a snooze or a due date. The mark takes effect before this returns."""
    value = (
        day(when, inbox.now.date(), "day", ahead=True).isoformat() if kind in (MarkKind.SNOOZE, MarkKind.DUE) else ""
    )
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
    if displaced.intersection(_REJUDGING):
        judge(inbox.store)
    return marks


def undo(inbox: Inbox, kind: MarkKind, target: str) -> None:
    stored = inbox.marks[kind]
    found = [target] if target in stored else keys(inbox, kind, target)
    if found[0].startswith("t") and kind in (MarkKind.DONE, MarkKind.SNOOZE) and target not in stored:
        found = [f"t{entry.facts.id}" for entry in inbox.queries.thread(inbox.entry(target).thread)]
    if not sum(inbox.store.lessons.unmark(kind, key) for key in found):
        raise NotFound(f"That has no {kind.value} mark. `radlayer marks` lists them.")
    if kind in _REJUDGING:
        judge(inbox.store)


class _Export(Struct):
    version: Literal[1]
    secret: Annotated[str, Meta(pattern="^[0-9a-f]{64}$")]
    threshold: Annotated[str, Meta(pattern=r"^\d{0,3}$")]
    marks: list[Mark]


def exported(store: Store) -> object:
    lessons = store.lessons
    marks = [mark for kind in lessons.marks().values() for mark in kind.values()]
    return to_builtins(_Export(1, lessons.secret().hex(), lessons.setting("threshold"), marks))


def import_marks(store: Store, content: bytes) -> int:
    """Confirmed accounts are fingerprints under the file's key, so that key is taken over with them."""
    lessons = store.lessons
    try:
        given = convert(json.loads(content), _Export)
        for mark in given.marks:
            if mark.kind in (MarkKind.SNOOZE, MarkKind.DUE):
                date.fromisoformat(mark.value)
            if not mark.key or (mark.kind is MarkKind.CONFIRM and len(mark.key.split()) != 3):
                raise ValueError(mark.kind)
    except (ValueError, ValidationError):
        raise Problem(
            "That file is not from `radlayer export-marks`, or has been changed. Nothing was imported."
        ) from None
    rekeyed = given.secret != lessons.secret().hex() and any(mark.kind is MarkKind.CONFIRM for mark in given.marks)
    if rekeyed and lessons.marks()[MarkKind.CONFIRM]:
        raise Problem(
            "Both this store and the file hold confirmed accounts, under different keys. Undo this store's first."
        )
    with lessons.db.writing():
        for mark in given.marks:
            lessons.mark(mark)
        lessons.set("threshold", given.threshold or lessons.setting("threshold"))
        if rekeyed:
            lessons.set("secret", given.secret)
    sync(store, [])
    return len(given.marks)


def _sender(inbox: Inbox, target: str, *, domains: bool) -> str:
    if "@" in target.lstrip("@") and (found := addresses(target)):
        return found[0].address
    if domains and re.fullmatch(r"@?[\w-]+(\.[\w-]+)+", target):
        return target.lower().removeprefix("@")
    try:
        return inbox.entry(target).facts.sender.address
    except NotFound:
        raise NotFound(f"Give an email address{', a domain' * domains} or a message's id.") from None
