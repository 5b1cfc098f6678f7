"""The stretch of a text that shows why it matched."""

import re
from itertools import islice

import disarm

LENGTH = 200
SCANNED = 50_000


def pattern(values: list[str]) -> re.Pattern[str] | None:
    """Finds the words in lower-case text without accents, whatever their endings."""
    words = {word for value in values for word in re.findall(r"[^\W_]+", unaccented(value))}
    stems = (re.sub(r"(?<=\w{4})(?:ing|ed|es|s|e|ly|al)$", "", word) for word in sorted(words))
    return re.compile("|".join(rf"\b{stem}" if stem.isascii() else stem for stem in stems)) if words else None


def unaccented(text: str) -> str:
    return (text if text.isascii() else disarm.strip_accents(text)).lower()


def excerpt(text: str, words: re.Pattern[str] | None) -> tuple[str, int]:
    """Around the place where the most different words come together, and how many do."""
    text = re.sub(r" ?<https?://[^\s<>]*>", "", text[:SCANNED])
    hits = [(hit.start(), hit[0]) for hit in islice(words.finditer(unaccented(text)), 30)] if words else []
    count, first = max(
        ((len({w for at, w in hits if 0 <= at - start < LENGTH - 60}), -start) for start, _ in hits), default=(0, 0)
    )
    start = text.rfind(" ", max(0, -first - 80), max(0, -first - 40)) + 1 or max(0, -first - 40)
    shown = " ".join(text[start : start + 3 * LENGTH].split())
    return f"{'…' if start else ''}{shown[:LENGTH]}{'…' if len(shown) > LENGTH else ''}", count
