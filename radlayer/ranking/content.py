"""The signals that a message gives alone."""

import math
from operator import itemgetter

from radlayer.facts import Kind
from radlayer.language.cues import Cues
from radlayer.language.features import ACTS
from radlayer.language.model import Scores
from radlayer.language.reading import Reading
from radlayer.mail.origin import Origin
from radlayer.ranking.signals import CONTENT

_PRESSING_CUES = ("asap", "sameday", "relaxed", "emergency", "when", "distant")
_WANTS = frozenset({"request", "decision", "money", "emergency"})
_IN_ORDER = itemgetter(*CONTENT)


def chance(odds: float) -> float:
    return 1 / (1 + math.exp(-max(-30, odds)))


def kind(reading: Reading, scores: Scores, *, invitation: bool) -> Kind:
    """The headers decide where they can, and the wording decides the rest."""
    subject, traits = reading.sentences[0].cues, scores.traits
    if reading.origin is Origin.BOUNCE:
        return "bounce"
    if reading.origin is Origin.AUTO_REPLY:
        return "auto-reply"
    if invitation or (traits["calendar"] > 1 and "when" in subject):
        return "calendar"
    if reading.origin is Origin.LIST:
        return "person"
    machine = reading.setting.bulk or reading.setting.automatic
    leanings: list[tuple[float, Kind]] = [
        (traits["person"] + (-9 if machine else 1.5 + 2 * reading.setting.from_owner + traits["personal"]), "person"),
        (traits["newsletter"] + 2 * reading.setting.bulk - min(0, traits["personal"]) / 2, "newsletter"),
        (traits["notification"] + 2 * reading.setting.automatic - min(0, traits["personal"]) / 4, "notification"),
        (traits["pitch"] + (-2 if machine else 2 * reading.setting.only_recipient), "pitch"),
        (traits["invoice"], "invoice"),
        (traits["receipt"], "receipt"),
    ]
    return max(leanings)[1]


def own_cues(reading: Reading) -> Cues:
    return frozenset().union(*[sentence.cues for sentence in reading.sentences[reading.topic.is_reply :]])


def is_advert(kind: Kind, cues: Cues) -> bool:
    """Its pleas and deadlines are for everyone, and so bind nobody."""
    return kind == "newsletter" and "notice" not in cues


def best_chances(reading: Reading, scores: Scores, *, advert: bool) -> dict[str, float]:
    """Each act's best chance in the writer's own sentences that are not put to somebody else."""
    best = dict.fromkeys(ACTS, 0.0)
    for position, acts in scores.acts.items() if not advert else ():
        if position or not reading.topic.is_reply:
            for act, value in acts.items():
                if value > best[act] and (reading.addressees[position] >= 0 or act == "resolved"):
                    best[act] = value
    return best


def content_signals(reading: Reading, traits: dict[str, float], best: dict[str, float], cues: Cues) -> list[float]:
    setting, greeted = reading.setting, 1 in reading.addressees
    values = {
        "wording": traits["attention"] / 2,
        "personal": traits["personal"] / 2,
        "answerable": traits["answered"] / 2,
        "length": math.log(len(reading.sentences)) / 2,
        "asks": best["request"],
        "question": not setting.bulk and "?" in reading.parts.new[:600],
        "decision": best["decision"],
        "money": best["money"],
        "emergency": best["emergency"],
        "notice": "notice" in cues and bool(setting.automatic or setting.bulk),
        "resolved": max(best["resolved"], best["cancel"]),
        "pitch": chance(traits["pitch"] + 1.5 + ("pitch" in cues)),
        "newsletter": chance(traits["newsletter"] + 1),
        "bulk": setting.bulk,
        "automatic": setting.automatic,
        "to_owner": setting.to_owner,
        "only_recipient": setting.only_recipient,
        "share": setting.to_owner / max(1, reading.readers),
        "links": "://" in reading.parts.new,
        "copied": setting.copied,
        "crowd": setting.crowd,
        "greeted": greeted,
        "for_another": not greeted and -1 in reading.addressees,
        "reply": setting.reply,
        "forward": setting.forward,
    }
    return list(map(float, _IN_ORDER(values)))


def pressing_signals(traits: dict[str, float], best: dict[str, float], cues: Cues) -> list[float]:
    """What suggests that a message needs its reader on the day it arrives."""
    acts = best["emergency"], best["chase"], best["request"], max(best["resolved"], best["cancel"])
    return [traits["pressing"], *acts, *map(cues.__contains__, _PRESSING_CUES)]


def gist(reading: Reading, scores: Scores) -> str:
    wants = [(chance, -n) for n, acts in scores.acts.items() for act, chance in acts.items() if n and act in _WANTS]
    if wants and max(wants)[0] >= 0.25:
        return reading.sentences[-max(wants)[1]].text
    return next((sentence.text for sentence in reading.sentences[1:6] if len(sentence.words) > 4), "")[:200]
