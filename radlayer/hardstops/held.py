"""How a message figures in the list of held mail."""

from enum import IntEnum

from radlayer.facts import Stop
from radlayer.mail.message import Gap
from radlayer.verdict import Entry


class Held(IntEnum):
    NO = 0
    COUNTED = 1
    """Bulk mail that is merely from a stranger. Listing it would bury the rest."""
    STRANGER = 2
    CONTENT = 3
    CAUTION = 4
    ALARM = 5


def held(entry: Entry) -> Held:
    facts, verdict = entry.facts, entry.verdict
    if entry.sent or not entry.live:
        return Held.NO
    if verdict.fraud != "none":
        return Held.ALARM if verdict.fraud == "alarm" else Held.CAUTION
    unread = any(gap not in (Gap.LANGUAGE, Gap.ATTACHMENT) for gap in facts.gaps)
    if unread or any(finding.stop is not Stop.FIRST_CONTACT for finding in verdict.stops):
        return Held.CONTENT
    if not verdict.stops:
        return Held.NO
    return Held.COUNTED if facts.origin or facts.kind not in ("person", "invoice", "calendar") else Held.STRANGER
