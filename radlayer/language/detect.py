"""Which language a message is in, from its commonest words."""

import re
from functools import cache

from radlayer.language.cues import vocabularies
from radlayer.patterns import PatternSet

UNSUPPORTED = "other"

_MAY_BE_FOREIGN = PatternSet({"letter": r"[\xce-\xe1\xe3-\xed]"})  # The first bytes of such letters in UTF-8.
_OTHER_SCRIPT = re.compile(r"[^\W\d_\x00-\u024f\u1e00-\u1eff\u2100-\u214f\uff00-\uff5e\U0001d400-\U0001d7ff]{2,}")


@cache
def _common_words() -> dict[str, frozenset[bytes]]:
    """English comes first, and so wins a tie."""
    lists = {code: [entry["common"]] if "cues" in entry else entry["common"] for code, entry in vocabularies().items()}
    return {
        f"{code}:{number}": frozenset(words.encode().split())
        for code in sorted(lists, key=lambda code: code != "en")
        for number, words in enumerate(lists[code])
    }


def language(text: str, present: set[bytes]) -> str:
    """A code from `vocabulary/`. Mail with a passage in a script that we don't judge counts as unsupported."""
    if not text.isascii() and _MAY_BE_FOREIGN(text[:20_000].encode()):
        foreign = sum(map(len, _OTHER_SCRIPT.findall(text, 0, 20_000)))
        if foreign > 30 or foreign * 3 > len(text):
            return UNSUPPORTED
    if len(present & _common_words()["en:0"]) * 4 > min(len(present), 60):
        return "en"
    counts = {name: len(common & present) for name, common in _common_words().items()}
    best = max(counts, key=counts.__getitem__)
    return best.partition(":")[0] if counts[best] > 1 else "en"
