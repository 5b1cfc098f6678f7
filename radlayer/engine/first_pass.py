"""Everything that can be learned from one message alone. Pure, and run in batches a step at a time, for speed."""

import re
from datetime import datetime, timedelta, timezone
from functools import partial

from msgspec import Struct, structs

from radlayer.commitments.acts import acts, stems
from radlayer.commitments.deadlines import Writer, deadline
from radlayer.facts import Act, Due, Facts, Finding, Kind, Spot
from radlayer.hardstops import wording
from radlayer.hardstops.accounts import bank_accounts
from radlayer.hardstops.disguises import decoded
from radlayer.hardstops.injection import injection
from radlayer.hardstops.places import Place, asides, place, places
from radlayer.hardstops.screen import screen
from radlayer.hardstops.tells import tells
from radlayer.hardstops.wording import Scored
from radlayer.language import model
from radlayer.language.cues import Cues
from radlayer.language.detect import UNSUPPORTED, language
from radlayer.language.fold import fold
from radlayer.language.model import Scores
from radlayer.language.passage import Sentence
from radlayer.language.reading import Reading, Setting, read_all
from radlayer.mail import authentication
from radlayer.mail.domains import domain_of, organisation
from radlayer.mail.message import Gap, Message
from radlayer.mail.origin import Origin
from radlayer.owner import Owner
from radlayer.patterns import Names
from radlayer.ranking import content, importance
from radlayer.threads import key

KEPT_REFERENCES = 4
"""The thread's root, and the nearest ancestors."""

_WANTS = frozenset({"request", "decision", "money", "emergency"})
_NO_SUBJECT = Sentence("", [], frozenset())
_PLAIN_SETTING = Setting(to_owner=1, only_recipient=1, crowd=1 / 6)


class _Survey(Struct, gc=False):
    message: Message
    reading: Reading
    places: list[Place]
    screened: Names
    asides: list[tuple[Spot, Sentence]]


def examine(messages: list[Message], owner: Owner, secret: bytes) -> list[tuple[Facts, Reading]]:
    readings = read_all(messages, owner)
    found = list(map(places, messages, readings))
    screened = list(map(_screened, found))
    aside = list(map(asides, found, messages, readings))
    surveys = list(map(_Survey, messages, readings, found, screened, aside))
    scores = model.shipped().score(readings + [_asides_as_reading(survey) for survey in surveys if survey.asides])
    aside_scores = iter(scores[len(surveys) :])
    scored = [_scored(s, own, next(aside_scores) if s.asides else own) for s, own in zip(surveys, scores, strict=False)]
    writers = list(map(_writer, surveys))
    kinds = [
        content.kind(s.reading, own, invitation=s.message.event is not None)
        for s, own in zip(surveys, scores, strict=False)
    ]
    deeds = list(map(_acts, readings, scores, writers, kinds))
    facts = map(partial(_facts, secret), surveys, scores, scored, writers, kinds, deeds)
    return list(zip(facts, readings, strict=True))


def _screened(found: list[Place]) -> Names:
    """Also adds, as a place of its own, what any encoded text spells."""
    letters = b"\n".join([place.letters for place in found])
    screened = screen(letters)
    if "encoded" in screened and (spelled := decoded(letters)):
        found.append(place(Spot.HIDDEN, "\n\n".join(spelled)))
        screened |= screen(found[-1].letters)
    return screened


def _writer(survey: _Survey) -> Writer:
    message = survey.message
    opening = set[bytes]().union(*[sentence.words for sentence in survey.reading.sentences[:12]])
    written = datetime.fromtimestamp(_written(message), timezone(timedelta(seconds=message.offset)))
    return Writer(written, language(survey.places[0].text, opening), domain_of(message.sender.address))


def _acts(reading: Reading, scores: Scores, writer: Writer, kind: Kind) -> list[Act]:
    return [] if kind == "newsletter" else acts(reading, scores, writer, personal=not reading.setting.bulk)


def _asides_as_reading(survey: _Survey) -> Reading:
    sentences = [_NO_SUBJECT, *(sentence for _, sentence in survey.asides)]
    return structs.replace(survey.reading, sentences=sentences, addressees=[0] * len(sentences), setting=_PLAIN_SETTING)


def _scored(survey: _Survey, scores: Scores, aside_scores: Scores) -> list[Scored]:
    reading = survey.reading
    own = [
        Scored(sentence, scores.acts.get(position, {}), Spot.TEXT, False, reading.addressees[position] < 0)
        for position, sentence in enumerate(reading.sentences)
        if position in scores.acts or not wording.RELEVANT.isdisjoint(sentence.cues)
    ]
    return own + [
        Scored(s, aside_scores.acts.get(n, {}), spot, True, False) for n, (spot, s) in enumerate(survey.asides, 1)
    ]


def _facts(
    secret: bytes,
    survey: _Survey,
    scores: Scores,
    sentences: list[Scored],
    writer: Writer,
    kind: Kind,
    found: list[Act],
) -> Facts:
    message, reading = survey.message, survey.reading
    cues: Cues = frozenset().union(*[sentence.cues for sentence in reading.sentences])
    best, advert = content.best_chances(reading, scores), kind == "newsletter"
    verdict = message.headers.get("authentication-results", "")
    references = message.references + [message.returned] * (bool(message.returned) and reading.origin is Origin.BOUNCE)
    references = (
        references if len(references) <= KEPT_REFERENCES else references[:1] + references[1 - KEPT_REFERENCES :]
    )
    steering = injection(survey.places, survey.screened, sentences)
    numbered = [(p.letters, p.spot, n > 0 and p.spot is Spot.TEXT) for n, p in enumerate(survey.places)]
    findings: list[Finding] = [*wording.findings(sentences, cues, advert=advert), *filter(None, [steering])]
    return Facts(
        id=message.id,
        time=message.time,
        sender=message.sender,
        to=message.to,
        copied=message.cc + [person for person in message.bcc if person not in message.cc],
        reply_to=next((address for address, _ in message.reply_to if address != message.sender.address), ""),
        subject=message.subject[:300],
        own_key=key(message.rfc_id) if message.rfc_id else 0,
        reference_keys=[key(reference) for reference in references],
        topic_key=key(reading.topic.text.lower()),
        is_reply=reading.topic.is_reply or reading.origin >= Origin.AUTO_REPLY,
        origin=reading.origin,
        kind=kind,
        language=writer.language,
        receiver=authentication.receiver(verdict) if verdict else "",
        proof=authentication.proof(verdict, message.sender.address),
        gist=_gist(reading, scores),
        acts=found,
        stems=stems(reading.sentences[0].words) if found else [],
        attached=[stem for file in message.attachments[:10] for stem in (0, *stems(fold(_stem_of(file.name)).split()))],
        findings=findings,
        accounts=bank_accounts(numbered, secret) if "account" in survey.screened else [],
        tells=tells(message, reading, sentences, cues),
        masked_link=next((link for link in message.masked_links if _is_masked(*link, message)), None),
        gaps=message.gaps + [Gap.LANGUAGE] * (writer.language == UNSUPPORTED),
        signals=content.content_signals(reading, scores.traits, best, cues),
        pressing=round(
            content.chance(importance.pressing_odds(content.pressing_signals(scores.traits, best, cues))), 2
        ),
        due=_due(message, found, writer, relaxed="relaxed" in cues),
        hidden_characters=len(message.hidden),
        selector=authentication.selector(verdict),
    )


def _written(message: Message) -> int:
    """The Date header, unless the time of arrival shows that the writer's clock was wrong."""
    return message.written if abs(message.written - message.time) < 5 * 86400 else message.time


def _stem_of(filename: str) -> str:
    return re.sub(r"\.\w{2,4}$", "", filename)


def _is_masked(shown: str, real: str, message: Message) -> bool:
    """Links through the sender's own click counter are no disguise."""
    return organisation(real) != organisation(shown) != organisation(domain_of(message.sender.address))


def _gist(reading: Reading, scores: Scores) -> str:
    wants = [(chance, -n) for n, acts in scores.acts.items() for act, chance in acts.items() if n and act in _WANTS]
    if wants and max(wants)[0] >= 0.25:
        return reading.sentences[-max(wants)[1]].text
    return next((sentence.text for sentence in reading.sentences[1:6] if len(sentence.words) > 4), "")[:200]


def _due(message: Message, found: list[Act], writer: Writer, *, relaxed: bool) -> Due | None:
    """When the message itself says that the reader is needed: a meeting, or the first deadline put to them."""
    if (event := message.event) and event.start and event.method not in ("CANCEL", "REPLY"):
        start = datetime.fromisoformat(event.start)
        timed = start.replace(tzinfo=start.tzinfo or writer.now.tzinfo).timestamp() if "T" in event.start else 0
        return Due(start.date().isoformat(), "", int(timed))

    def asks(act: Act) -> bool:
        return max(act.chance("request"), act.chance("money"), act.chance("move")) >= 0.3

    def lapsed(act: Act) -> bool:
        today = act.due is not None and act.due.day == writer.now.date().isoformat()
        return (relaxed and today) or act.chance("cancel") > 0.3 or act.chance("promise") >= 0.5

    dated = [act for act in found if act.due and act.addressee >= 0 and not lapsed(act)]
    asked = [act.due for act in dated if act.due and asks(act)]
    firm = [act.due for act in dated if act.due and act.due.firm and "negation" not in act.cues]
    candidates = [due for due in asked if due.firm] or firm or asked
    if not candidates and any(map(asks, found)):
        candidates = [act.due for act in dated if act.due and act.due.at] or [deadline(message.subject, writer)]  # type: ignore[list-item]
    return min(filter(None, candidates), key=lambda due: (due.day, not due.at), default=None)
