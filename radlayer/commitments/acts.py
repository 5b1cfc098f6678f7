"""The sentences of one message that may open, move or close a commitment."""

import zlib
from collections.abc import Iterable
from functools import cache, lru_cache

from radlayer.commitments.calendar import Writer
from radlayer.commitments.deadlines import deadline
from radlayer.facts import Act
from radlayer.language.cues import merged
from radlayer.language.model import Scores
from radlayer.language.passage import Sentence
from radlayer.language.reading import Reading

MAX_ACTS = 16
PLEDGED = 0.4
SHORT = 9
"""Sentences."""

_ACTS = frozenset([
    "request", "promise", "deliver", "confirm", "cancel", "move", "stall", "chase", "resolved", "money", "decision",
])  # fmt: skip
_CUES = frozenset([
    "request", "order", "promise", "accept", "offer", "negation", "conditional", "deliver", "stall", "partial",
    "cancel", "move", "chase", "thanks", "received", "asap", "relaxed", "resolved", "delayed", "whereabouts",
    "everything", "inquiry", "refers", "unreal", "attending", "meeting", "availability", "verdict", "looks_back",
])  # fmt: skip
_HEDGES = frozenset({"negation", "conditional", "whereabouts", "unreal", "offer"})
_NONE: dict[str, float] = {}
_DATED = frozenset({"when", "sameday"})


def acts(reading: Reading, scores: Scores, writer: Writer, *, personal: bool) -> list[Act]:
    """In a short personal message every sentence counts, since a reply of a few plain words can deliver."""
    found: list[Act] = []
    for position, sentence in enumerate(reading.sentences):
        dated, pressed = not _DATED.isdisjoint(sentence.cues), _is_pressed_home(reading, scores, position)
        near = position < SHORT or (bool(found) and position == found[-1].position + 1 and bool(found[-1].chances))
        answers = reading.setting.reply and position < SHORT
        telling = pressed or (personal and (answers or (dated and (near or "promise" in sentence.cues))))
        if position not in scores.acts and not telling:
            continue
        chances = {act: chance for act, chance in scores.acts.get(position, {}).items() if act in _ACTS}
        if position == 0 and (reading.topic.is_reply or len(reading.sentences) > 3 or not chances):
            continue
        if max(chances.values(), default=0) < 0.2 and not telling:
            continue
        if pressed:
            chances["request"] = max(chances.get("request", 0), scores.acts[position + 1]["request"])
        cues = sorted(sentence.cues & _CUES | {"question"} if b"?" in sentence.words else sentence.cues & _CUES)
        due = deadline(sentence.text, writer) if dated else None
        if due and due.firm and _is_pledge(sentence, chances):
            chances["promise"] = max(chances.get("promise", 0), PLEDGED)
        found.append(
            Act(position, sentence.text, chances, cues, stems(sentence.words), reading.addressees[position], due)
        )
    _share_lead_ins(found)
    if len(found) > MAX_ACTS:
        strongest = sorted(found, key=lambda act: -max(act.chances.values(), default=0))[:MAX_ACTS]
        found = sorted(strongest, key=lambda act: act.position)
    return found


def _is_pressed_home(reading: Reading, scores: Scores, position: int) -> bool:
    """A bare `Let me know` after a question makes that question the request."""
    if not position or scores.acts.get(position + 1, _NONE).get("request", 0) < 0.3:
        return False
    question, following = reading.sentences[position : position + 2]
    return b"?" in question.words and len(following.words) <= 6 and not stems(following.words)


def _is_pledge(sentence: Sentence, chances: dict[str, float]) -> bool:
    """`I'll` with a deadline is a promise, though the model loses it in a long sentence. `We will be` is a forecast."""
    plain = "promise" in sentence.cues and _HEDGES.isdisjoint(sentence.cues) and b"be" not in sentence.words
    return plain and chances.get("request", 0) < PLEDGED


def _share_lead_ins(found: list[Act]) -> None:
    """After "Please send:", list items with dates of their own are each a commitment."""
    for index, lead in enumerate(found):
        if lead.text.endswith(":") and not lead.due:
            listed = [
                act
                for step, act in enumerate(found[index + 1 :], 1)
                if act.due and act.position == lead.position + step
            ]
            if len(listed) > 1:
                for act in listed:
                    act.chances = act.chances | lead.chances
                lead.chances = {}


def stems(words: Iterable[bytes]) -> list[int]:
    """Hashes of the words that say what a sentence is about."""
    return sorted(set(filter(None, map(_stem, words))))


@lru_cache(maxsize=20_000)
def _stem(word: bytes) -> int:
    if len(word) < 3 or word in _fillers() or not word.isalpha():
        return 0
    for ending in (b"ing", b"ed", b"es", b"s", b"e"):
        if word.endswith(ending) and len(word) > len(ending) + 2:
            word = word.removesuffix(ending)
            break
    return zlib.crc32(word[:6]) & 0xFFFFFF or 1


@cache
def _fillers() -> frozenset[bytes]:
    return frozenset(" ".join(merged("words")["fillers"]).encode().split())
