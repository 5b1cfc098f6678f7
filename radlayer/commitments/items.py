"""A commitment while its thread is being followed."""

from enum import Enum, auto
from typing import Literal

from radlayer.facts import Act, Due
from radlayer.owner import Owner
from radlayer.verdict import Commitment, Entry


class Role(Enum):
    DEBTOR = auto()
    CREDITOR = auto()
    STAND_IN = auto()
    """A colleague of the owner, who can deliver what the owner owes."""


class Item:
    def __init__(self, commitment: Commitment, opener: Entry, act: Act, parties: frozenset[str]) -> None:
        self.commitment = commitment
        self.opener = opener
        self.parties = parties
        """Those on the other side, as `Owner.party` names them."""
        self.position = act.position
        self.stems = set(act.stems)
        self.is_question = commitment.kind == "request" and "question" in act.cues and "request" not in act.cues
        """It asks for an answer rather than for a deed."""
        self.seeks_a_time = self.is_question and "availability" in act.cues
        """Naming a time answers it, rather than putting it off."""
        self.seeks_a_verdict = commitment.kind == "request" and act.chance("decision") > 0.5
        self.is_payment = act.chance("money") > 0.3
        self.wants_facts = commitment.kind == "request" and "inquiry" in act.cues
        """A plain statement may be all that it takes: "Let me know the total"."""

    def role_of(self, entry: Entry, owner: Owner) -> Role | None:
        """A third party has no say, whatever thread its message claims."""
        facts, ours = entry.facts, self.commitment.owed_by_us
        if entry.sent or facts.sender.address in owner.delegates:
            readers = {owner.party(address) for address, _ in facts.to + facts.copied}
            return (Role.DEBTOR if ours else Role.CREDITOR) if readers & self.parties or not self.parties else None
        if owner.party(facts.sender.address) in self.parties:
            return Role.CREDITOR if ours else Role.DEBTOR
        if owner.is_colleague(facts.sender.address):
            return Role.STAND_IN if ours or owner.is_colleague(self.commitment.party) else None
        return None

    def absorb(self, act: Act) -> None:
        self.stems.update(act.stems)
        self.position = act.position
        self.commitment.due = self.commitment.due or act.due
        self.commitment.asap |= "asap" in act.cues

    def touch(self, entry: Entry, due: Due | None = None) -> None:
        self.commitment.touched = entry.facts.time
        self.commitment.due = due or self.commitment.due

    def reopen(self) -> None:
        self.commitment.state, self.commitment.closed_by, self.commitment.closed = "open", "", 0

    def close(self, entry: Entry, state: Literal["done", "cancelled"]) -> None:
        self.commitment.state = state
        self.commitment.closed_by, self.commitment.closed = entry.facts.id, entry.facts.time
