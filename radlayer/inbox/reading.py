"""Reading one message, or a whole conversation."""

from datetime import datetime
from typing import Literal

from pydantic import Field

from radlayer.inbox import commitments
from radlayer.inbox.arguments import Arguments, Id, Offset
from radlayer.inbox.envelope import Envelope, Own, Result, unless_empty, wrap
from radlayer.inbox.explanation import ById
from radlayer.inbox.inbox import Inbox
from radlayer.inbox.ranks import Ranks
from radlayer.inbox.results import Answer, CommitmentItem, Row, fitted, rest
from radlayer.inbox.rows import hold, row
from radlayer.mail.message import Address, Event, Message
from radlayer.mail.quotes import split
from radlayer.mail.subjects import topic
from radlayer.verdict import Entry

PAGE = 20_000
MAX_PEOPLE = MAX_FILES = 20


class Passage(ById):
    offset: Offset = Field(0, description="Characters to skip")
    include_quoted: bool = False


class Conversation(Arguments):
    id: Id = Field(description="A thread's id, or any of its messages'")
    offset: Offset = Field(0, description="Newest messages to skip")


class File(Result):
    index: int
    name: Envelope
    media_type: Envelope
    size: int


class Invitation(Result):
    title: Envelope
    starts: datetime | None
    all_day: bool
    place: Envelope
    organiser: Envelope
    cancelled: bool


class Email(Row):
    to: list[Envelope] = []
    cc: list[Envelope] = unless_empty([])
    reply_to: list[Envelope] = unless_empty([])
    rfc_message_id: Envelope | None = unless_empty()
    list_unsubscribe: Envelope | None = unless_empty()
    folders: list[Envelope] = unless_empty([])
    text_body: Envelope | None = None
    attachments: list[File] = unless_empty([])
    invitation: Invitation | None = unless_empty()
    hidden_characters_removed: int = 0


class Read(Answer):
    email: Email
    commitments: list[CommitmentItem]


class Turn(Row):
    to: list[Envelope] = []
    text: Envelope | None = None
    attachments: list[Envelope] = unless_empty([])


class Thread(Answer):
    thread_id: Own
    turn: Literal["ours", "theirs", "nobody's"]
    message_count: int
    messages: list[Turn]
    commitments: list[CommitmentItem]


def read_email(inbox: Inbox, passage: Passage) -> Read:
    entry, basis = inbox.entry(passage.id), inbox.basis()
    email = row(
        inbox,
        Ranks(inbox).of(entry),
        Email,
        hold=hold(inbox, entry),
        hidden_characters_removed=entry.facts.hidden_characters,
    )
    if inbox.withholds(entry):
        return Read(basis=basis, email=email, commitments=[])
    message = inbox.queries.body(entry.number)
    text = message.text if passage.include_quoted else _own_text(message, folding=entry.thread != f"t{message.id}")
    folded, text = len(message.text) - len(text), text[passage.offset :]
    owed = commitments.opened_by(inbox, [entry.number])

    def build(size: int) -> Read:
        few = max(1, size * MAX_PEOPLE // PAGE)
        people, files = len(message.to[few:]) + len(message.cc[few:]), len(message.attachments[few:])
        return Read(
            basis=basis,
            email=email.model_copy(
                update=_details(inbox, entry, message, few) | {"text_body": wrap(text[:size], None)}
            ),
            commitments=owed[: min(few, 5)],
            left_out=[
                *rest("characters", len(text) - size, f"Call again with offset={passage.offset + size}."),
                *rest(
                    "characters of quoted history", folded, "Call again with includeQuoted=true, or call read_thread."
                ),
                *rest("recipients", people, "Search with to:ADDRESS to check for one."),
                *rest("attachments", files, "read_attachment takes any index."),
                *rest("commitments", len(owed[min(few, 5) :]), "Call list_commitments with the party."),
            ],
        )

    return fitted(build, PAGE) if not inbox.grant.is_owner else build(max(len(text), 50 * PAGE))


def _own_text(message: Message, *, folding: bool) -> str:
    """A forward's history is its content, and so is that of a reply whose earlier messages we lack."""
    parts = split(message.text)
    if not folding or not parts.history or topic(message.subject).is_forward:
        return message.text
    return "\n\n".join(filter(None, [parts.new, parts.trailer]))


def _people(people: list[Address], limit: int) -> list[Envelope]:
    return [wrap(str(person), 160) for person in people[:limit]]


def _details(inbox: Inbox, entry: Entry, message: Message, few: int) -> dict[str, object]:
    places = inbox.queries.locations(entry.number)
    folders = dict.fromkeys(
        name for place in places for name in (place.labels or place.folder).split("\n") if name != "."
    )
    unsubscribe = message.headers.get("list-unsubscribe")
    return {
        "to": _people(message.to, few),
        "cc": _people(message.cc, few),
        "reply_to": _people(message.reply_to, 3),
        "rfc_message_id": wrap(message.rfc_id) if message.rfc_id else None,
        "list_unsubscribe": wrap(unsubscribe, 600) if unsubscribe else None,
        "folders": [wrap(name, 60) for name in list(folders)[:few]],
        "attachments": [
            File(index=index, name=wrap(file.name, 120), media_type=wrap(file.media_type, 80), size=file.size)
            for index, file in enumerate(message.attachments[:few])
        ],
        "invitation": _invitation(inbox, message.event) if message.event else None,
    }


def _invitation(inbox: Inbox, event: Event) -> Invitation:
    starts = datetime.fromisoformat(event.start) if event.start else None
    if starts:
        starts = starts.astimezone(inbox.now.tzinfo) if starts.tzinfo else starts.replace(tzinfo=inbox.now.tzinfo)
    return Invitation(
        title=wrap(event.title),
        starts=starts,
        all_day="T" not in event.start,
        place=wrap(event.place),
        organiser=wrap(event.organiser),
        cancelled=event.method == "CANCEL",
    )


def read_thread(inbox: Inbox, conversation: Conversation) -> Thread:
    """The budget goes to the newest messages first. The message that was asked for is always among them."""
    asked, ranks, basis = inbox.entry(conversation.id), Ranks(inbox), inbox.basis()
    thread = inbox.queries.thread(asked.thread)[::-1]
    owed = commitments.opened_by(inbox, [entry.number for entry in thread[:200]])[::-1]
    page = thread[conversation.offset : conversation.offset + 40]
    extra = [asked] * (not conversation.offset)
    bodies = inbox.queries.bodies(entry.number for entry in page + extra)
    texts = {
        entry.number: ""
        if inbox.withholds(entry)
        else _turn_text(bodies[entry.number], oldest=entry.number == thread[-1].number)
        for entry in page + extra
    }

    def build(size: int) -> Thread:
        chosen, spent = list[Entry](), 0
        for entry in page:
            spent += min(len(texts[entry.number]), size // 3) + 700
            if chosen and spent > size:
                break
            chosen.append(entry)
        end = conversation.offset + len(chosen)
        chosen += [entry for entry in extra if all(entry.number != other.number for other in chosen)]
        cut = sum(len(texts[entry.number]) > size // 3 for entry in chosen)
        return Thread(
            basis=basis,
            thread_id=Own(asked.thread),
            turn=_whose_turn(thread, owed),
            message_count=len(thread),
            messages=[
                _turn(inbox, ranks, entry, bodies[entry.number], texts[entry.number], size // 3) for entry in chosen
            ],
            commitments=owed[: 1 + size // 3_000],
            left_out=[
                *rest("older messages", len(thread) - end, f"Call again with offset={end}."),
                *rest("ends of long messages", cut, "Call read_email on those that end in an ellipsis."),
                *rest("commitments", len(owed[1 + size // 3_000 :]), "Call list_commitments with the party."),
            ],
        )

    return build(600_000) if inbox.grant.is_owner else fitted(build, 24_000)


def _turn_text(message: Message, *, oldest: bool) -> str:
    parts = split(message.text)
    return message.text if parts.history and (oldest or topic(message.subject).is_forward) else parts.new


def _turn(inbox: Inbox, ranks: Ranks, entry: Entry, message: Message, text: str, limit: int) -> Turn:
    if inbox.withholds(entry):
        return row(inbox, ranks.of(entry), Turn)
    names = [wrap(file.name, 100) for file in message.attachments[:5] if file.name]
    return row(
        inbox, ranks.of(entry), Turn, to=_people(message.to, 3), text=wrap(text, max(limit, 2)), attachments=names
    )


def _whose_turn(thread: list[Entry], owed: list[CommitmentItem]) -> Literal["ours", "theirs", "nobody's"]:
    directions = [item.direction for item in owed if item.state in ("open", "stale", "snoozed")]
    if directions:
        return "ours" if directions[0] == "owed_by_us" else "theirs"
    last = next((entry for entry in thread if entry.counts), None)
    standing = last.verdict.standing if last and not last.sent else None
    return "ours" if standing and standing.asks > 0.25 and not standing.settled else "nobody's"
