"""What the second pass decides about a message, given the mail before it."""

from dataclasses import dataclass, field
from enum import IntEnum
from typing import Literal

from msgspec import Struct

from radlayer.facts import Due, Facts, Finding

Fraud = Literal["none", "caution", "alarm"]


class Place(IntEnum):
    """Where a message lies. Of several copies, the highest counts."""

    SPAM = 0
    DRAFTS = 1
    TRASH = 2
    SENT_TRASH = 3
    MAIL = 4
    SENT = 5

    @property
    def trashed(self) -> "Place":
        return Place.SENT_TRASH if self.proves_sent else min(self, Place.TRASH)

    @property
    def proves_sent(self) -> bool:
        return self in (Place.SENT, Place.SENT_TRASH)


class Sign(Struct, array_like=True, gc=False):
    """One mark of fraud: what this message shows, beside what history led us to expect."""

    reason: str
    """A key of `hardstops.reasons.SIGNS`."""
    seen: str = ""
    expected: str = ""


class Standing(Struct, array_like=True, gc=False):
    """All that urgency needs besides the time."""

    since: int
    """When the wait for the owner began."""
    asks: float
    pressing: float
    due: Due | None = None
    chases: int = 0
    settled: int = 0
    """When it stopped needing the owner, and why."""
    settled_by: Literal["", "answer", "colleague", "sender", "later"] = ""
    bounced: bool = False
    """It reports that the owner's own message did not arrive."""


class Verdict(Struct, array_like=True, gc=False):
    stops: list[Finding] = []
    fraud: Fraud = "none"
    signs: list[Sign] = []
    genuine: bool = True
    """Nothing suggests that the From address is forged."""
    newcomer: bool = False
    signals: bytes = b""
    """Packed, in the order of `ranking.signals.NAMES`."""
    standing: Standing | None = None


class Commitment(Struct, array_like=True, gc=False):
    id: str
    owed_by_us: bool
    kind: Literal["promise", "request"]
    party: str
    party_name: str
    evidence: str
    confidence: float
    opened_by: str
    opened: int
    touched: int
    """When it was last accepted, chased or moved."""
    due: Due | None = None
    asap: bool = False
    state: Literal["open", "done", "cancelled"] = "open"
    closed_by: str = ""
    closed: int = 0
    chases: int = 0
    accepted: bool = False
    bounced: bool = False
    meeting: bool = False


@dataclass(slots=True)
class Entry:
    """A message as the second pass and the inbox handle it."""

    number: int
    facts: Facts
    place: Place
    gone: bool
    """Deleted from every source. It still counts as history."""
    account: str
    flags: int
    filed_as_sent: bool
    """It lies, or once lay, in a Sent folder."""
    sent: bool = False
    thread: str = ""
    answered: int = 0
    """When the owner first replied to it."""
    verdict: Verdict = field(default_factory=Verdict)
    parent: "Entry | None" = None

    @property
    def counts(self) -> bool:
        """Whether it is part of the conversation. Drafts and spam are not."""
        return self.place not in (Place.SPAM, Place.DRAFTS)

    @property
    def live(self) -> bool:
        """Whether it may open anything in the triage or the ledger."""
        return self.place >= Place.MAIL and not self.gone
