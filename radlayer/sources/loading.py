"""The bytes of a copy that a source gave as a path."""

import gzip
import plistlib
import re
from contextlib import suppress
from xml.parsers.expat import ExpatError

from radlayer.mail.attachments import OLE
from radlayer.mail.message import Gap
from radlayer.mail.parse import MAX_MESSAGE
from radlayer.sources.changes import Copy, Flag, Notice
from radlayer.sources.mbox import GZIP
from radlayer.verdict import Place

UNREADABLE = "Some of its files cannot be read. The status of the account names them."
_EMLX_LENGTH = re.compile(rb"(\d{1,10}) *\r?\n")
_UNSENT = re.compile(rb"X-Unsent: *1")


def unreadable(path: object, error: BaseException) -> Notice:
    """A saved message is often named after its subject, so the name is mail, and stays out of our own words."""
    if isinstance(error, OSError) and error.strerror:
        return Notice(f"A file cannot be read: {error.strerror.lower()}.", str(path))
    return Notice("A gzip file is damaged or unfinished. Copy or download it again.", str(path))


def loaded(copy: Copy) -> tuple[Copy, bytes]:
    """Raises OSError if the file has gone or cannot be read."""
    if isinstance(copy.content, bytes):
        return copy, copy.content
    with open(copy.content, "rb", buffering=0) as file:  # noqa: PTH123 (hot path)
        raw = file.read(1 << 17)
        while len(raw) >= 1 << 17 and len(raw) <= MAX_MESSAGE and (more := file.read(MAX_MESSAGE + 1 - len(raw))):
            raw += more
    if raw.startswith(GZIP):
        with suppress(EOFError, OSError), gzip.open(copy.content) as zipped:
            raw = zipped.read(MAX_MESSAGE + 1)
    if raw.startswith(OLE):
        from radlayer.sources.outlook_file import from_msg

        try:
            return copy, from_msg(raw)
        except Exception:  # The library raises whatever the damage leads to.
            return copy._replace(gap=Gap.UNREADABLE), raw
    if length := _EMLX_LENGTH.match(raw):
        end = length.end() + int(length[1])
        return _with_apple_flags(copy, raw[end:]), raw[length.end() : end]
    if _UNSENT.match(raw):
        copy = copy._replace(filing=copy.filing._replace(place=Place.DRAFTS))
    return copy, raw


def _with_apple_flags(copy: Copy, trailer: bytes) -> Copy:
    """An .emlx file is a length, the message, and a property list."""
    try:
        properties = plistlib.loads(trailer.strip())
        bits, received = int(properties.get("flags", 1)), int(properties.get("date-received", 0))
    except (ValueError, TypeError, AttributeError, ExpatError):
        return copy
    place = Place.TRASH if bits & 2 else Place.DRAFTS if bits & 64 else copy.filing.place
    flags = Flag.UNREAD * (not bits & 1) + Flag.STARRED * bool(bits & 16)
    return copy._replace(filing=copy.filing._replace(place=place, flags=flags), received=received)
