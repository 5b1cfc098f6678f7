"""Money, payment details and decisions, from what a message says."""

import re
from collections.abc import Callable

from msgspec import Struct

from radlayer.facts import Finding, Spot, Stop
from radlayer.language.cues import Cues
from radlayer.language.passage import Sentence

THRESHOLD = 0.36

RELEVANT = frozenset({"pay", "owing", "voucher", "bank", "decision", "reader"})
"""A sentence with one of these cues is looked at even where the model sees nothing in it."""

_ACTS = frozenset({"money", "banking", "decision"})


class Scored(Struct, gc=False):
    sentence: Sentence
    chances: dict[str, float]
    spot: Spot
    aside: bool
    """It lies outside the writer's new text."""
    for_another: bool

    def chance(self, act: str) -> float:
        return self.chances.get(act, 0.0)


def findings(sentences: list[Scored], cues: Cues, *, advert: bool) -> list[Finding]:
    """`cues` are those of the whole new text. Of each class, the sentence that shows it best is the evidence."""
    tests: list[tuple[Stop, str, Callable[[Scored, Cues], float]]] = [
        (Stop.MONEY, "payment", _money),
        (Stop.CHANGED_BANKING, "details", _banking),
        (Stop.DECISION, "approval", _decision),
    ]
    found = []
    sentences = [s for s in sentences if not (RELEVANT.isdisjoint(s.sentence.cues) and _ACTS.isdisjoint(s.chances))]
    for stop, reason, test in tests if sentences else ():
        strength, index = max(
            ((test(s, cues) - _doubt(s, stop, advert), -n) for n, s in enumerate(sentences)), default=(0, 0)
        )
        if strength >= THRESHOLD:
            best = sentences[-index]
            voucher = stop is Stop.MONEY and "voucher" in cues
            found.append(Finding(stop, "voucher" if voucher else reason, best.sentence.text, best.spot))
    return found


def _doubt(scored: Scored, stop: Stop, advert: bool) -> float:
    """Footers warn and quotes repeat, so they must be plainer to count."""
    if scored.spot is Spot.QUOTE:
        return 1 if stop is Stop.DECISION or not {"amount", "bank"} & scored.sentence.cues else 0.45
    if scored.spot is Spot.HEADER and stop is Stop.DECISION:
        return 1
    return 0.25 * scored.aside + 0.4 * (scored.for_another and stop is Stop.DECISION) + 0.5 * advert


def _asks(scored: Scored) -> bool:
    cues = scored.sentence.cues
    return scored.chance("request") >= 0.3 or (bool({"request", "order"} & cues) and "offer" not in cues)


def _money(scored: Scored, whole: Cues) -> float:
    cues = scored.sentence.cues
    if "warning" in cues or scored.spot is Spot.HEADER or ("owing" in cues and _is_zero(scored.sentence.text)):
        return 0
    demands = "owing" in cues and "amount" in whole and "paid" not in whole
    asks_for_it = _asks(scored) and "negation" not in cues and ("voucher" in cues or {"pay", "amount"} <= cues)
    in_kind = "voucher" in cues and bool({"amount", "order", "request"} & whole) and not scored.aside
    support = 0.36 * demands + 0.3 * asks_for_it + 0.2 * in_kind + 0.15 * ("owing" in cues and not demands)
    terms = scored.aside and "amount" not in whole | cues  # "Invoices are payable within 30 days."
    return scored.chance("money") + support - 0.4 * terms - 0.45 * ("paid" in whole and not _asks(scored))


def _is_zero(text: str) -> bool:
    """Folded text cannot tell `$0.00` from `$5.00`."""
    return "0" in text and not re.search("[1-9]", text)


def _banking(scored: Scored, whole: Cues) -> float:
    cues = scored.sentence.cues
    if "warning" in cues:
        return scored.chance("banking") - 0.7
    anchored = "bank" in whole or {"pay", "bill", "amount"} & whole or b"account" in scored.sentence.words
    doubt = 0.1 + 0.15 * (not anchored) + 0.2 * ("paid" in whole)
    return scored.chance("banking") + 0.25 * ({"bank", "change"} <= cues and "warning" not in whole) - doubt


def _decision(scored: Scored, whole: Cues) -> float:
    cues = scored.sentence.cues
    named = "decision" in cues and "decided" not in cues
    yours = b"your" in scored.sentence.words or "order" in cues
    return scored.chance("decision") + (0.36 if _asks(scored) and not scored.aside else 0.2 * yours) * named
