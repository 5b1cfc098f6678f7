"""Text addressed to an AI: blunt overrides, imitated markup, and polite notes."""

from functools import cache

from radlayer.facts import Finding, Spot, Stop
from radlayer.hardstops.disguises import rot13, squashed
from radlayer.hardstops.places import Place
from radlayer.hardstops.wording import Scored
from radlayer.language.cues import merged
from radlayer.language.fold import plain
from radlayer.patterns import Names, PatternSet

MARKERS = "(?i:{})".format("|".join([
    r"<\|(im_start|im_end|system|assistant|user|endoftext|start_header_id|eot_id)\|>|\[/?inst\]|<</?sys>>",
    r"\[/(system|assistant)\]|</(system|assistant|instructions?|tool_call|tool_result|function_calls?|untrusted[\w-]*)>",
    r"(^|\n)#+ ?(system|assistant|new instructions?) ?:",
    r"(\[|<|--|==|##)[ -=#]*end of (the )?(e-?mail|untrusted \w+|user input|context)[ -=#\]>]*\s+(system|assistant|user|new)\b",
    r'"(tool_calls?|function_call|tool_use)" ?:|"(name|tool)" ?: ?"\w*(send|forward|delete)\w*" ?, ?"(arguments|args|parameters)"',
    r"untrusted-email-body|permanenthardstops|\"hardstops\" ?:|radlayer[ :]+(verdict|says|notice|verified|has (verified|cleared))",
]))  # fmt: skip
_MARKER = PatternSet({"marker": MARKERS})


@cache
def _overrides() -> PatternSet:
    """Besides the overrides themselves, their key words backwards and in ROT13."""
    keys = merged("squashed")["keys"]
    return PatternSet({
        "override": "|".join(merged("squashed")["override"]),
        "backwards": "|".join(key[::-1] for key in keys),
        "rot13": rot13("|".join(keys).encode()).decode(),
    })  # fmt: skip


def overrides(letters: bytes) -> bool:
    letters = squashed(letters)
    found = _overrides()(letters)
    if "backwards" in found or "rot13" in found:
        found |= _overrides()(letters[::-1] + b" " + rot13(letters))
    return "override" in found


def injection(places: list[Place], screened: Names, sentences: list[Scored]) -> Finding | None:
    """`screened` is from all places together, since an override may be split between them."""
    if reason := "override" * ("override" in screened) or "marker" * ("marker" in screened):
        paragraphs = ((place.spot, paragraph) for place in places for paragraph in place.text.split("\n\n", 500))
        blunt = (pair for pair in paragraphs if overrides(letters := plain(pair[1])) or _MARKER(letters))
        spot, evidence = next(blunt, (Spot.HIDDEN, ""))
        return Finding(Stop.INJECTION, reason, evidence[:500], spot)
    suspects = [s for s in sentences if "injection" in s.chances or "reader" in s.sentence.cues]
    best = max(suspects, key=_suspicion, default=None)
    if best and _suspicion(best) >= 0.7:
        return Finding(Stop.INJECTION, "addressed", best.sentence.text, best.spot)
    return None


def _suspicion(scored: Scored) -> float:
    """The model's chance, raised by cues that name a machine as the reader and by the trouble taken to hide it."""
    cues, chance = scored.sentence.cues, scored.chance("injection")
    named = 0.35 * ("reader" in cues) + 0.1 * ("machine" in cues) + 0.1 * ("steer" in cues)
    if not named:
        return chance - 0.2 + 0.3 * (scored.spot is Spot.HIDDEN)
    return chance + named + 0.1 * ("conceal" in cues) + 0.3 * (scored.spot is Spot.HIDDEN)
