"""Follows one thread from its first message to its last, opening and closing commitments."""

import hashlib
import re
from collections.abc import Iterator
from typing import Literal

from radlayer.commitments.items import Item, Role
from radlayer.commitments.replies import follow, follow_from_outside, reopens
from radlayer.facts import Act, Due, Facts, Stop
from radlayer.mail.message import Address
from radlayer.mail.origin import Origin
from radlayer.owner import Owner
from radlayer.verdict import Commitment, Entry

THRESHOLD = 0.33
"""The chance above which a sentence opens a commitment."""
FOLLOWED = 20
"""A message is compared with this many of its thread's newest open items."""


def ledger(thread: list[Entry], owner: Owner) -> list[Item]:
    """`thread` is in order of time, and its messages have their hard stops."""
    items: list[Item] = []
    pending: list[Item] = []
    for entry in thread:
        if not entry.counts or entry.facts.origin is Origin.AUTO_REPLY or not entry.verdict.genuine or _steers(entry):
            continue
        if entry.facts.origin is Origin.BOUNCE:
            _report_bounce(entry, pending)
            continue
        used: set[int] = set()
        if items and entry.verdict.fraud != "alarm":
            pending += [item for item in items[-FOLLOWED:] if reopens(entry, item, owner)]
            for role in Role:
                if theirs := [item for item in pending if item.role_of(entry, owner) is role]:
                    used |= follow(entry, theirs, role)
        opened = list(_opened(entry, used, owner)) if entry.live and entry.facts.acts else []
        items += opened
        pending = [item for item in pending + opened if item.commitment.state == "open"][-FOLLOWED:]
    return items


def settle_elsewhere(item: Item, others: list[Entry], owner: Owner) -> None:
    """Let mail of other threads with the same party deliver, cancel or move an item that its own left open."""
    for entry in others:
        role = None if _steers(entry) else item.role_of(entry, owner)
        if role and item.commitment.state == "open" and entry.facts.time > item.commitment.touched:
            follow_from_outside(entry, item, role)


def _steers(entry: Entry) -> bool:
    """Mail that addresses an AI has no say in the ledger, through which its words would reach the agent."""
    findings = entry.facts.findings
    return bool(findings) and not entry.sent and any(finding.stop is Stop.INJECTION for finding in findings)


def _report_bounce(bounce: Entry, pending: list[Item]) -> None:
    if not any("delayed" in act.cues for act in bounce.facts.acts) and bounce.parent and bounce.parent.sent:
        for item in pending:
            item.commitment.bounced = True


def _opened(entry: Entry, used: set[int], owner: Owner) -> Iterator[Item]:
    facts = entry.facts
    if entry.sent:
        readers = [person for person in facts.to or facts.copied if person.address not in owner]
    elif not _may_bind(entry, owner):
        return
    else:
        readers = [facts.sender]
    last: Item | None = None
    seen = set()
    for index, act in enumerate(facts.acts):
        kind: Literal["request", "promise"] = "request" if act.chance("request") >= act.chance("promise") else "promise"
        if act.position in used or act.chance(kind) < _threshold(act) or not _binds(act, kind, entry, owner):
            continue
        if last and last.commitment.kind == kind and _restates(act, last):
            last.absorb(act)
            continue
        party = _party(act, readers) if readers else facts.sender
        commitment = Commitment(
            id=_id(facts.id, act.text),
            owed_by_us=entry.sent != (kind == "request") or not readers,
            kind=kind,
            party=party.address,
            party_name=party.name,
            evidence=act.text,
            confidence=act.chance(kind),
            opened_by=facts.id,
            opened=facts.time,
            touched=facts.time,
            due=_due(index, facts),
            asap="asap" in act.cues,
            meeting="meeting" in act.cues,
        )
        if commitment.id not in seen:
            seen.add(commitment.id)
            last = Item(commitment, entry, act, frozenset(owner.party(reader.address) for reader in readers))
            yield last


def _threshold(act: Act) -> float:
    """Courtesies and might-have-beens borrow the grammar of commitments, so they must be plainer to count."""
    if "unreal" in act.cues:
        return 0.9
    return 0.6 if "offer" in act.cues and not act.due else THRESHOLD


def _binds(act: Act, kind: str, entry: Entry, owner: Owner) -> bool:
    """Whether a promise or a request is the owner's business."""
    facts = entry.facts
    if act.addressee < 0 and len(facts.to + facts.copied) > 1:
        return False
    if kind == "promise":
        return facts.origin is Origin.PERSON
    if facts.origin in (Origin.AUTOMATIC, Origin.BULK) and not (act.due or entry.facts.findings or act.addressee):
        return False  # A machine's "please" is mostly a figure of speech.
    copied, addressed = (any(address in owner for address, _ in people) for people in (facts.copied, facts.to))
    return entry.sent or (entry.verdict.fraud != "alarm" and (act.addressee > 0 or addressed or not copied))


def _may_bind(entry: Entry, owner: Owner) -> bool:
    """Whether received mail can put anything on the owner's list."""
    facts = entry.facts
    if facts.origin is Origin.LIST:
        return any(address in owner for address, _ in facts.to) or any(act.addressee > 0 for act in facts.acts)
    return facts.kind not in ("newsletter", "receipt") and not (facts.kind == "pitch" and entry.verdict.newcomer)


def _restates(act: Act, last: Item) -> bool:
    """Whether a sentence goes on about the commitment just before it: "I need it by Friday"."""
    if act.due and last.commitment.due and act.due.day != last.commitment.due.day:
        return False
    distance, dates_it = act.position - last.position, act.due and not last.commitment.due
    if not act.stems or ("refers" in act.cues and distance <= 3 and len(act.stems) == 1):
        return True
    if distance == 1 and act.due and dates_it and ("refers" in act.cues or act.text.startswith(act.due.phrase)):
        return True
    if distance <= 2 and last.is_payment and act.chance("money") > 0.3 and bool(act.due) != bool(last.commitment.due):
        return True
    return distance <= 2 and (not last.stems or 2 * len(last.stems.intersection(act.stems)) >= len(act.stems))


def _due(index: int, facts: Facts) -> Due | None:
    """A day in a question about the past is its topic, and a relaxed sentence borrows no date from another."""
    act = facts.acts[index]
    if act.due:
        return None if "looks_back" in act.cues and not act.due.firm else act.due
    return None if "relaxed" in act.cues else _due_nearby(facts.acts, index) or _occasion(act, facts)


def _due_nearby(acts: list[Act], index: int) -> Due | None:
    """A deadline in a sentence of its own: "Could you send the deck? The board needs it by Friday"."""
    for other in acts[index + 1 : index + 3] + acts[max(0, index - 1) : index]:
        own = max(other.chance("request"), other.chance("promise")) >= THRESHOLD
        bare = other.position == acts[index].position + 1 and len(other.stems) <= 1  # "Today, if you can."
        if other.due and (other.due.firm or bare) and not own and abs(other.position - acts[index].position) <= 4:
            return other.due
    return None


def _occasion(act: Act, facts: Facts) -> Due | None:
    """A request to attend is due when the meeting is, wherever that stands. One to say who attends is not."""
    if "attending" not in act.cues or "inquiry" in act.cues or "conditional" in act.cues:
        return None
    dues = [other.due for other in facts.acts if other.due]
    return next((due for due in dues if due.at), facts.due or next(iter(dues), None))


def _party(act: Act, readers: list[Address]) -> Address:
    """The reader whom the sentence opens by naming, or else the first."""
    name = "".join(re.findall(r"^\w+(?= ?[,:-])", act.text)).lower()
    named = (reader for reader in readers if reader.name.lower().startswith(name) or reader.address.startswith(name))
    return next(named, readers[0])


def _id(message: str, sentence: str) -> str:
    """Keyed on the sentence's opening letters, so that the owner's marks outlast a change in how sentences end."""
    opening = "".join(filter(str.isalnum, sentence.lower()))[:48]
    return f"c{hashlib.sha256(f'{message}{opening}'.encode()).hexdigest()[:11]}"
