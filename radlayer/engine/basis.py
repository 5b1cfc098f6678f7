"""What judgements rest on besides the mail. When any of it changes, the mail that it touches is judged again."""

import hashlib
import json
from collections import Counter
from dataclasses import dataclass

from radlayer.mail.authentication import Proof
from radlayer.owner import Owner
from radlayer.store.history import History
from radlayer.store.lessons import Lessons, MarkKind
from radlayer.verdict import Entry, Place

USUAL_SHARE = 0.05


@dataclass(frozen=True)
class Basis:
    owner: Owner
    receivers: frozenset[str]
    """The servers whose verdicts this mailbox usually sees."""
    sorted_accounts: frozenset[str]
    """Those that have a Sent folder."""
    trusted: frozenset[str]
    confirmed: frozenset[str]
    fraudulent: frozenset[str]

    def is_sent(self, entry: Entry) -> bool:
        """Sent mail is proven, not claimed."""
        facts = entry.facts
        if facts.sender.address not in self.owner or "several-senders" in facts.tells:
            return False
        if entry.filed_as_sent or entry.place is Place.DRAFTS:
            return True
        if facts.proof is Proof.PASSED:
            return facts.receiver in self.receivers
        return (
            facts.proof is Proof.ABSENT and entry.account not in self.sorted_accounts and entry.place is not Place.SPAM
        )


def establish(history: History, lessons: Lessons) -> Basis:
    """Read the present basis, and queue the mail that was judged on another."""
    marks, others, own = lessons.marks(), Counter[str](), set()
    for receiver, from_owner, count in history.receivers():
        if from_owner:
            own.add(receiver)
        else:
            others[receiver] += count
    usual = frozenset(name for name in own if name and others[name] >= max(2, USUAL_SHARE * others.total()))
    basis = Basis(
        lessons.owner(),
        usual,
        frozenset(history.accounts_with_sent_folder()),
        *(frozenset(marks[kind]) for kind in (MarkKind.TRUST, MarkKind.CONFIRM, MarkKind.FRAUD)),
    )
    proof_of_sending = [sorted(basis.receivers), sorted(basis.sorted_accounts), sorted(basis.owner.delegates)]
    if history.set_basis("sending", json.dumps(proof_of_sending)):
        history.start_over()
    history.queue_contacts(_changed(history, "trusted", basis.trusted))
    history.queue_payees(key.partition(" ")[0] for key in _changed(history, "confirmed", basis.confirmed))
    history.queue_messages(_changed(history, "fraudulent", basis.fraudulent))
    return basis


def marks_digest(lessons: Lessons) -> str:
    """Changes whenever a mark that the second pass reads does."""
    marks = lessons.marks()
    kinds = (MarkKind.TRUST, MarkKind.CONFIRM, MarkKind.FRAUD, MarkKind.DELEGATE)
    return hashlib.sha256(json.dumps([sorted(marks[kind]) for kind in kinds]).encode()).hexdigest()


def _changed(history: History, name: str, keys: frozenset[str]) -> frozenset[str]:
    before = frozenset(json.loads(history.basis(name) or "[]"))
    history.set_basis(name, json.dumps(sorted(keys)))
    return before ^ keys
