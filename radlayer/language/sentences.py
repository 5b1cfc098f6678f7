"""Cuts mail into sentences. Mail is often wrapped at a fixed width, and often unpunctuated."""

import re

MAX_LENGTH = 450

_LINK_TARGET = re.compile(r"<(?:https?|mailto):[^ \n<>]*>")
_OPEN_ENDS = tuple(
    f" {word}"
    for word in ["a", "an", "and", "at", "by", "for", "from", "in", "of", "on", "or", "the", "to", "until", "with"]
)
_BULLET = re.compile(r"(?:[-*•·–]|\(?\d{1,2}[.)]|\(?[a-h]\))\s+")
_END = re.compile(
    r"""[.?!](?=["')”»]?\ )
    (?:(?<![ (.]\w\.)|(?<=[ap]\.m\.)(?=\ [A-Z][a-z]*\b(?<!day)))
    (?<!\b[MDSJ]r\.)(?<!\b[MV]s\.)(?<!Mrs\.)(?<!Sra\.)(?<!\bN[or]\.)(?<!\bSt\.)(?<!\bca\.)(?<!\bvs\.)(?<!bzw\.)(?<!Prof\.)
    ["')”»]?\ (?!(?<=\d\.\ )(?:Januar|Februar|März|April|Mai|Ju[nl]i|August|Septem|Oktober|Novem|Dezem|des\ ))
    (?!(?<=(?:Jan|Feb|Mar|Apr|Jun|Jul|Aug|Sep|ept|Oct|Nov|Dec|rox|ext|Ext)\.\ )\d)
""",
    re.VERBOSE,
)


def without_links(text: str) -> str:
    return "".join([piece.removesuffix(" ") for piece in _LINK_TARGET.split(text)]) if "<" in text else text


def sentences(text: str) -> list[str]:
    paragraphs = _unwrapped(without_links(text))
    found = _END.sub(_broken, paragraphs).split("\n") if paragraphs else []
    if found and max(map(len, found)) > MAX_LENGTH:
        return [part for sentence in found for part in _shortened(sentence)]
    return found


def _broken(end: re.Match[str]) -> str:
    return end[0][:-1] + "\n"


def _unwrapped(text: str) -> str:
    """One paragraph or list item a line."""
    pieces: list[str] = []
    before = ""
    for raw in text.split("\n"):
        line = " ".join(raw.split()) if "  " in raw or not raw.isprintable() else raw.strip()
        if line:
            bullet = not line[:2].isalpha() and _BULLET.match(line)
            if (
                not bullet
                and before
                and before[-1] != ":"
                and (55 < len(before) < 82 or line[0].islower() or before.endswith(_OPEN_ENDS))
            ):
                pieces += (" ", line)
            else:
                pieces += ("\n", line[bullet.end() :] if bullet else line)
        before = line
    return "".join(pieces[1:])


def _shortened(sentence: str) -> list[str]:
    parts, start = [], 0
    while len(sentence) - start > MAX_LENGTH:
        space = sentence.rfind(" ", start + MAX_LENGTH // 2, start + MAX_LENGTH)
        end = space + 1 if space > 0 else start + MAX_LENGTH
        parts.append(sentence[start:end].rstrip())
        start = end
    return [*parts, sentence[start:]]
