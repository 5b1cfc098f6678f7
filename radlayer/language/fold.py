"""Text as lower-case ASCII words, so that accents, case and look-alike letters change nothing."""

import re
import string

import disarm

_KEPT = string.ascii_letters + string.digits + "\n?,:$"
_TABLE = bytes(
    ord("0" if letter.isdigit() else letter.lower()) if letter in _KEPT else ord(" ") for letter in map(chr, range(256))
)
_URL = re.compile(rb"https?://\S+")


def plain(text: str) -> bytes:
    """ASCII, with the lines where they were."""
    if not text.isascii():
        for sign in "€£¥₹₿":
            text = text.replace(sign, "$")
        letters = disarm.normalize_confusables(text.replace("¿", "").replace("¡", ""))
        text = disarm.transliterate(letters.replace("\u2028", " ").replace("\u2029", " "), errors="ignore")
    return text.encode("ascii", "ignore")


def lowered(letters: bytes) -> bytes:
    """Lower case, with every digit 0, and a space for all punctuation but `? , : $`."""
    return letters.translate(_TABLE)


def fold(text: str) -> bytes:
    """Also makes each link the word `url`, and words of the punctuation that stays."""
    letters = plain(text)
    folded = lowered(_URL.sub(b" url ", letters) if b"://" in letters else letters)
    return folded.replace(b"?", b" ? ").replace(b",", b" , ").replace(b":", b" : ").replace(b"$", b" $ ")
