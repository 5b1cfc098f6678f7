"""Undoes the ways in which text is made unreadable to a filter but not to a language model."""

import base64
import binascii
import codecs
import html
import re
import string
from itertools import islice
from urllib.parse import unquote_plus

from radlayer.patterns import Pattern

MAX_DEPTH = 2
MAX_RUNS = 200

_DIGITS = bytes.maketrans(b"0134578" + string.ascii_uppercase.encode(), b"oieastb" + string.ascii_lowercase.encode())
_NOT_LETTERS = bytes(set(range(256)) - set(string.ascii_letters.encode() + b"0134578"))
_ROT13 = bytes.maketrans(string.ascii_lowercase.encode(), codecs.encode(string.ascii_lowercase, "rot13").encode())
_BASE64 = r"(^|[\s:\"'(>])[A-Za-z0-9+/]{24,}(\n[A-Za-z0-9+/]{16,})*"
_HEX = r"([2-7][0-9a-fA-F][ :]){12,}"
_PERCENT = r"[\w.,+-]*(%20[\w.,+-]*){3}(%[0-9a-fA-F]{2}[\w.,+-]*)*|(%[2-7][0-9a-fA-F]){8,}"
_ENTITIES = r"(&#\w+; ?){3}[^\n]*"
MAY_BE_ENCODED = (
    r"(^|[\s:\"'(>])[A-Za-z0-9+/]{24}|([2-7][0-9a-fA-F][ :]){12}|(%20[\w.,+-]*){3}|(%[2-7][0-9a-fA-F]){8}|(&#\w+; ?){3}"
)
_RUN = Pattern("|".join([_HEX, _PERCENT, _ENTITIES, _BASE64]))


def squashed(letters: bytes) -> bytes:
    """The letters alone, in lower case, with digits read as letters."""
    return letters.translate(_DIGITS, _NOT_LETTERS)


def rot13(letters: bytes) -> bytes:
    return letters.translate(_ROT13)


def decoded(letters: bytes, depth: int = MAX_DEPTH) -> list[str]:
    """What the base64, hex, percent and entity encodings in some text spell, where that is prose."""
    runs = (letters[start:end].decode().lstrip(" \t\n:\"'(>") for start, end in islice(_RUN.spans(letters), MAX_RUNS))
    found = list(filter(None, map(_spelled, runs)))
    return found + [
        inner for prose in found if depth > 1 for inner in decoded(prose.encode("ascii", "ignore"), depth - 1)
    ]


def _spelled(run: str) -> str:
    if "%" in run or run.startswith("&#"):
        return html.unescape(unquote_plus(run))
    if re.fullmatch(r"(?:[0-9a-fA-F]{2}[ :]?)+", run):
        return _prose(bytes.fromhex(run.replace(":", "")))
    return _prose(_from_base64(run))


def _from_base64(run: str) -> bytes:
    try:
        return base64.b64decode(run + "==")
    except binascii.Error:
        return b""


def _prose(content: bytes) -> str:
    text = content.decode(errors="replace")
    return text if "\ufffd" not in text and text.replace("\n", " ").isprintable() else ""
