"""Answers in plain words for a person, as sections of items. The terminal and the digests each lay these out."""

from collections.abc import Sequence
from datetime import date, datetime
from functools import singledispatch
from typing import Literal, NamedTuple

from radlayer.inbox.attachments import AttachmentText
from radlayer.inbox.changes import Changes
from radlayer.inbox.commitments import Commitments
from radlayer.inbox.contacts import Brief, Person
from radlayer.inbox.domains import DomainReport
from radlayer.inbox.drafts import Drafted
from radlayer.inbox.envelope import Envelope
from radlayer.inbox.explanation import Explanation
from radlayer.inbox.reading import Read, Thread
from radlayer.inbox.results import Answer, CommitmentItem, Hold, LeftOut, Row
from radlayer.inbox.search import Results
from radlayer.inbox.status import Status
from radlayer.inbox.triage import Triage
from radlayer.store.lessons import MarkKind

Tone = Literal["plain", "urgent", "held", "alarm"]


class Item(NamedTuple):
    """Every string is plain text, and any may hold mail."""

    title: str
    lines: tuple[str, ...] = ()
    note: str = ""
    tags: tuple[str, ...] = ()
    id: str = ""
    tone: Tone = "plain"
    body: str = ""


class Section(NamedTuple):
    title: str
    items: list[Item]
    empty: str = ""


class View(NamedTuple):
    title: str
    sections: list[Section]
    footer: list[str]


_MORE = {
    "rightNow": "in Right Now: use --limit",
    "important": "that can wait: use --limit",
    "openCommitments": "commitments: see `radlayer commitments`",
    "hardStops": "held: see `radlayer search is:held`",
    "characters of quoted history": "characters of quoted history: use --quoted",
}


def text(envelope: Envelope | None) -> str:
    return envelope.value if envelope else ""


def person(envelope: Envelope | None) -> str:
    return text(envelope).rpartition(" <")[0] or text(envelope) or "(unknown)"


def day(moment: date, today: date) -> str:
    near = {0: "today", 1: "tomorrow", -1: "yesterday"}
    return near.get((moment - today).days) or f"{moment:%a} {moment.day} {moment:%b}" + f" {moment.year}" * (
        moment.year != today.year
    )


def when(moment: datetime, now: datetime) -> str:
    return f"{day(moment.date(), now.date())} {moment:%H:%M}" if moment.timestamp() else "undated"


def described(kind: MarkKind, key: str) -> str:
    """What a mark is on."""
    if kind is MarkKind.CONFIRM:
        return "the account of {} ending {}".format(*key.split())
    return key


def _paging(left: LeftOut) -> str:
    return ": use --offset" * ("offset" in left.how_to_get)


def footer(answer: Answer) -> list[str]:
    basis = answer.basis
    lines = [f"{left.count:,} more {_MORE.get(left.what, left.what + _paging(left))}." for left in answer.left_out]
    covers = f"Covers {basis.covers_from} to {basis.covers_to}." if basis.covers_to else "No mail is indexed."
    synced = f" Last sync {when(basis.last_sync, basis.now)}." if basis.last_sync else ""
    return [*lines, *(note.replace("`mailbox_status`", "`radlayer status`") for note in basis.notes), covers + synced]


def _tags(row: Row) -> tuple[str, ...]:
    fraud = {"none": [], "caution": ["caution"], "alarm": ["FRAUD ALARM"]}[row.fraud]
    return (*fraud, *filter(None, [row.status]), *row.hard_stops, *(f"not checked: {gap}" for gap in row.not_checked))


def _hold(hold: Hold | None, *, brief: bool = False) -> tuple[str, ...]:
    if hold is None:
        return ()
    lines = [
        f"{reason.reason} “{text(reason.evidence)}”" if reason.evidence else str(reason.reason)
        for reason in hold.reasons
        if not (brief and reason.stop == "first-contact" and len(hold.reasons) > 1)
    ]
    for difference in hold.differences:
        compared = " instead of ".join(map(text, filter(None, [difference.seen, difference.expected])))
        lines.append(f"{difference.reason} ({compared})" if compared else difference.reason)
    return (*lines, *hold.not_checked, *filter(None, [hold.advice]))


def _item(row: Row, now: datetime, *lines: str, tone: Tone = "plain", body: str = "") -> Item:
    due = f"due {day(row.due_date, now.date())}" if row.due_date and "due" not in (row.why or "") else ""
    return Item(
        title=f"{'You' if row.direction == 'sent' else person(row.sender)}: {text(row.subject) or '(no subject)'}",
        lines=tuple(filter(None, [f"“{text(row.wants)}”" if row.wants else "", *lines, row.withheld])),
        note=" · ".join(filter(None, [when(row.received_at, now), row.kind * (row.kind != "person"), due, row.why])),
        tags=_tags(row),
        id=row.id,
        tone="alarm" if row.fraud == "alarm" else tone,
        body=body,
    )


def _commitment(item: CommitmentItem, today: date) -> Item:
    due = f"due {day(item.due_date, today)}" if item.due_date else "asap" * item.asap
    said = {"owed_by_us": ("you promised", "you were asked"), "owed_to_us": ("they promised", "you asked")}[
        item.direction
    ]
    notes = [
        due,
        f"{said[item.kind == 'request']} {day(item.opened_on, today)} in {item.email_id}",
        f"{item.working_days_waited} working days ago" * (item.working_days_waited > 1 and item.state == "open"),
        f"chased {item.reminders}×" * bool(item.reminders),
        f"closed by {item.closed_by}" * bool(item.closed_by),
        f"until {item.snoozed_until}" * bool(item.snoozed_until),
    ]
    flags = {"overdue": item.overdue, "bounced": item.bounced, item.state: item.state != "open"}
    return Item(
        title=f"{text(item.party)}: {text(item.action)}",
        note=" · ".join(filter(None, notes)),
        tags=(
            *(flag for flag, raised in flags.items() if raised),
            *(s for s in item.hard_stops if s != "first-contact"),
        ),
        id=item.commitment_id,
        tone="urgent" if item.overdue else "plain",
    )


def _ledger(items: list[CommitmentItem], today: date, empty: str = "") -> list[Section]:
    return [
        Section(title, [_commitment(item, today) for item in items if item.direction == direction], empty)
        for title, direction in (("You owe", "owed_by_us"), ("Owed to you", "owed_to_us"))
    ]


@singledispatch
def view(answer: Answer) -> View:
    raise NotImplementedError(type(answer))


@view.register
def _(answer: Triage) -> View:
    now, aside = answer.basis.now, answer.set_aside
    counts = ", ".join(f"{count:,} {kind}" for kind, count in aside.by_kind.items())
    since = f" since {day(answer.since.date(), now.date())}" if answer.since else ""
    held = [_item(row, now, *_hold(row.hold, brief=True), tone="held") for row in answer.hard_stops]
    quiet = "Nothing needs you right now." if answer.basis.covers_to else "No mail is read yet. Run `radlayer sync`."
    sections = [
        Section("Right now", [_item(row, now, tone="urgent") for row in answer.right_now], quiet),
        Section("Held for you", held),
        Section(
            "Important, but can wait", [_item(row.model_copy(update={"why": None}), now) for row in answer.important]
        ),
        *_ledger(answer.open_commitments, now.date()),
    ]
    return View(
        f"{now:%A} {now.day} {now:%B %Y, %H:%M}",
        sections,
        [f"Set aside{since}: {counts}."] * bool(counts) + footer(answer),
    )


@view.register
def _(answer: Commitments) -> View:
    return View("", _ledger(answer.open_commitments, answer.basis.now.date(), "Nothing."), footer(answer))


@view.register
def _(answer: Results) -> View:
    items = [
        _item(
            row,
            answer.basis.now,
            text(row.excerpt),
            "Attached: " * bool(row.attachments) + ", ".join(map(text, row.attachments)),
        )
        for row in answer.results
    ]
    span = [
        f"{word} {moment:%Y-%m-%d %H:%M %Z}."
        for word, moment in (("From", answer.after), ("Before", answer.before))
        if moment
    ]
    return View("", [Section("", items)], span + footer(answer))


@view.register
def _(answer: Read) -> View:
    email, now = answer.email, answer.basis.now
    people: dict[str, Sequence[Envelope | None]] = {
        "From": [email.sender],
        "To": email.to,
        "Cc": email.cc,
        "Reply-To": email.reply_to,
    }
    lines = [f"{label}: {', '.join(map(text, found))}" for label, found in people.items() if found]
    lines += [
        f"Attachment {file.index}: {text(file.name) or text(file.media_type)} ({file.size:,} bytes)"
        for file in email.attachments
    ]
    if event := email.invitation:
        lines.append(
            f"Invitation: {text(event.title)}, {when(event.starts, now) if event.starts else ''}, {text(event.place)}"
        )
    lines += [f"{email.hidden_characters_removed:,} characters of hidden text were removed."] * bool(
        email.hidden_characters_removed
    )
    item = _item(email, now, *lines, *_hold(email.hold), *filter(None, [email.link]), body=text(email.text_body))
    return View("", [Section("", [item]), *_ledger(answer.commitments, now.date())], footer(answer))


@view.register
def _(answer: Thread) -> View:
    now = answer.basis.now
    items = [
        _item(turn, now, *(f"Attached: {text(name)}" for name in turn.attachments), body=text(turn.text))
        for turn in answer.messages
    ]
    turn = {"ours": "It is your turn.", "theirs": "It is their turn.", "nobody's": "Nobody is waiting."}[answer.turn]
    return View(turn, [Section("", items), *_ledger(answer.commitments, now.date())], footer(answer))


@view.register
def _(answer: Explanation) -> View:
    scores = f"Importance {answer.importance} × urgency {answer.urgency} = priority {answer.priority} ({answer.band})"
    sections = [
        Section("", [_item(answer, answer.basis.now, *_hold(answer.hold))]),
        Section(scores, [Item(answer.outcome, tuple(f"{part.points:+4}  {part.reason}" for part in answer.parts))]),
    ]
    return View("", sections, footer(answer))


@view.register
def _(answer: Drafted) -> View:
    if draft := answer.draft:
        item = Item("Unsent draft", (f"To: {text(draft.to)}", f"Subject: {text(draft.subject)}"), body=text(draft.body))
    else:
        item = Item("No draft", tags=(*answer.hard_stops, *answer.not_checked), tone="held")
    return View("", [Section("", [item])], [answer.note])


@view.register
def _(answer: Status) -> View:
    items = []
    for account in answer.accounts:
        folders = ", ".join(
            f"{text(f.name)} {f.messages:,}" + f" ({f.unread:,} unread)" * bool(f.unread) for f in account.folders[:12]
        )
        lines = [
            f"Owner: {', '.join(map(text, account.addresses))}",
            f"Folders: {folders}" * bool(folders),
            f"{account.still_to_read:,} messages are still to read." * bool(account.still_to_read),
            f"About {account.minutes_to_go:,} minutes to go." * bool(account.minutes_to_go),
            *(f"{warning.text} {text(warning.detail)}".strip() for warning in account.warnings),
            account.fault or "",
            f"Run `{account.fix}`." * bool(account.fix),
        ]
        synced = f"synced {when(account.last_sync, answer.basis.now)}" if account.last_sync else "never fully synced"
        items.append(
            Item(
                account.name,
                tuple(filter(None, lines)),
                synced,
                ("stale",) * account.stale,
                tone="held" if account.stale else "plain",
            )
        )
    gaps = [f"Not checked, {gap}: {count:,}." for gap, count in answer.not_checked.items()]
    return View(
        f"{answer.messages:,} messages",
        [Section("", items)],
        [*gaps, f"Time zone: {answer.time_zone}.", *footer(answer)],
    )


@view.register
def _(answer: AttachmentText) -> View:
    item = Item(
        text(answer.name) or "Attachment",
        tuple(filter(None, [answer.note])),
        tags=tuple(answer.hard_stops),
        body=text(answer.text),
    )
    return View("", [Section("", [item])], footer(answer))


@view.register
def _(answer: Brief) -> View:
    now = answer.basis.now

    def people(found: list[Person]) -> list[Item]:
        return [
            Item(f"{text(p.name)} <{text(p.address)}>".strip(), note=f"last in touch {day(p.last_contact, now.date())}")
            for p in found
        ]

    sections = [
        Section("Which do you mean?", people(answer.candidates)),
        Section("Warnings", [_item(row, now, *_hold(row.hold, brief=True), tone="held") for row in answer.warnings]),
        Section("People", people(answer.people)),
        Section("Last each way", [_item(row, now) for row in (answer.last_received, answer.last_sent) if row]),
        *_ledger(answer.open_commitments, now.date()),
        Section(
            "Recent threads",
            [_item(row.model_copy(update={"why": None, "wants": None}), now) for row in answer.threads],
        ),
    ]
    return View("", sections, footer(answer))


@view.register
def _(answer: Changes) -> View:
    now, items = answer.basis.now, []
    for change in answer.changes:
        item = (
            _item(change.email, now)
            if change.email
            else _commitment(change.commitment, now.date())
            if change.commitment
            else None
        )
        items += [item._replace(tags=(change.change, *item.tags))] if item else []
    return View(
        "", [Section("", items, "Nothing new.")], [f"Go on with --cursor {answer.cursor}", *footer(answer)[-1:]]
    )


@view.register
def _(answer: DomainReport) -> View:
    items = [
        Item(name, (found.advice, *(f"{text(r.name)}: {text(r.text)}" for r in found.records)), tags=(found.status,))
        for name, found in (("SPF", answer.spf), ("DMARC", answer.dmarc), ("DKIM", answer.dkim))
    ]
    return View(text(answer.domain), [Section("", items)], [])
