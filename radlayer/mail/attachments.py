"""The text of an attached file, each kind through its library. The libraries are imported when first needed."""

import io
import zipfile
from contextlib import closing
from typing import Literal, NamedTuple

from msgspec import structs

from radlayer.mail.html import TooDeep, read_html
from radlayer.mail.message import AttachmentState
from radlayer.mail.mime import Part

MAX_FILE = 50_000_000
MAX_EXPANDED = 100_000_000
MAX_PAGES = 500

Office = Literal["docx", "xlsx", "pptx"]
_OFFICE: dict[str, Office] = {"wordprocessingml": "docx", "spreadsheetml": "xlsx", "presentationml": "pptx"}
_TEXT = (".txt", ".csv", ".tsv", ".md", ".log", ".ics", ".json")
OLE = b"\xd0\xcf\x11\xe0"
"""How Microsoft's older container starts, which holds .msg files and encrypted documents."""


class Extracted(NamedTuple):
    text: str
    state: AttachmentState
    hidden: str = ""


def extract(part: Part, room: int) -> Extracted:
    """At most `room` characters. Senders label files carelessly, so the name and the content count too."""
    name, content = part.filename.lower(), part.content
    office = next(
        (form for word, form in _OFFICE.items() if word in part.media_type or name.endswith(f".{form}")), None
    )
    if len(content) > MAX_FILE:
        return Extracted("", "too-large")
    if b"%PDF-" in content[:1024]:
        found = _pdf(content, room)
    elif office and content.startswith((b"PK", OLE)):
        found = _office(content, office)
    elif part.media_type == "text/html" or name.endswith((".html", ".htm")):
        found = _html(structs.replace(part, content=content[: 2 * max(room, 0)]))
    elif part.media_type.startswith(("text/", "message/")) or name.endswith(_TEXT):
        found = Extracted(part.text, "read")
    else:
        return Extracted("", "unsupported")
    return found if len(found.text) <= room else found._replace(text=found.text[: max(room, 0)], state="shortened")


def _pdf(content: bytes, room: int) -> Extracted:
    import pypdfium2

    pages: list[str] = []
    try:
        with closing(pypdfium2.PdfDocument(content)) as document:
            count = len(document)
            while len(pages) < min(count, MAX_PAGES) and room >= 0:
                with closing(document[len(pages)]) as page:
                    pages.append(page.get_textpage().get_text_bounded().replace("\r", ""))
                room -= len(pages[-1])
    except pypdfium2.PdfiumError as error:
        return Extracted("", "encrypted" if "password" in str(error).lower() else "damaged")
    text = "\n\n".join(pages).strip()
    return Extracted(text, "scan" if not text else "shortened" if len(pages) < count else "read")


def _office(content: bytes, form: Office) -> Extracted:
    import office_oxide

    if content.startswith(OLE):  # Office wraps an encrypted document in its older container.
        return Extracted("", "encrypted")
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_EXPANDED:
                return Extracted("", "too-large")
        return Extracted(office_oxide.Document.from_bytes(content, form).plain_text(), "read")
    except (zipfile.BadZipFile, office_oxide.OfficeOxideError):
        return Extracted("", "damaged")


def _html(part: Part) -> Extracted:
    try:
        page = read_html(part.text)
    except TooDeep:
        return Extracted("", "too-large")
    return Extracted(page.text, "read", page.hidden)
