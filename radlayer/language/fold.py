"""Text as lower-case ASCII words, so that accents, case and look-alike letters change nothing."""

import codecs
import re
import string
from functools import lru_cache

import disarm

_KEPT = string.ascii_letters + string.digits + "\n?,:$"
_TABLE = bytes(
    ord("0" if letter.isdigit() else letter.lower()) if letter in _KEPT else ord(" ") for letter in map(chr, range(256))
)
_SIGNS = str.maketrans("€£¥₹₿\u2028\u2029", "$$$$$  ", "¿¡")
_URL = re.compile(rb"https?://\S+")


def plain(text: str) -> bytes:
    """ASCII, with the lines where they were."""
    return text.encode("ascii", "radlayer.spell")


@lru_cache(maxsize=20_000)
def _spelled(run: str) -> str:
    letters = disarm.normalize_confusables(run.translate(_SIGNS))
    return disarm.transliterate(letters, errors="ignore").encode("ascii", "ignore").decode()


def _spell(error: UnicodeError) -> tuple[str, int]:
    """The encoder skips over ASCII at full speed, and hands us each run of other characters."""
    assert isinstance(error, UnicodeEncodeError)
    run = error.object[error.start : error.end]
    return (_spelled if len(run) < 20 else _spelled.__wrapped__)(run), error.end


codecs.register_error("radlayer.spell", _spell)


def lowered(letters: bytes) -> bytes:
    """Lower case, with every digit 0, and a space for all punctuation but `? , : $`."""
    return letters.translate(_TABLE)


def fold(text: str) -> bytes:
    """Also makes each link the word `url`, and words of the punctuation that stays."""
    letters = plain(text)
    folded = lowered(_URL.sub(b" url ", letters) if b"://" in letters else letters)
    return folded.replace(b"?", b" ? ").replace(b",", b" , ").replace(b":", b" : ").replace(b"$", b" $ ")
