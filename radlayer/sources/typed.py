"""Messages given as fields rather than as MIME: the demo's, Outlook's files, and those passed to a tool."""

import base64
import re
from collections.abc import Sequence
from datetime import datetime
from email.utils import format_datetime
from typing import NamedTuple
from urllib.parse import quote

_FIELD = re.compile(r"(?m)^([\w-]+):.*(?:\n[ \t].*)*")


class File(NamedTuple):
    name: str
    content: bytes
    media_type: str = "text/plain; charset=utf-8"


def as_mail(
    headers: dict[str, str],
    when: datetime | None,
    body: str,
    subtype: str = "plain",
    files: Sequence[File] = (),
    original: str = "",
) -> bytes:
    """Bytes for the same parser that reads real mail. No value can add a header, or leave its part.

    The fields of an `original` header come first, and replace those of the same name.
    """
    kept = [
        field for field in _FIELD.finditer(original.replace("\r", "")) if not field[1].lower().startswith("content-")
    ]
    headers = headers | {"Date": format_datetime(when) if when else ""}
    replaced = {field[1].lower() for field in kept}
    lines = [field[0] for field in kept]
    lines += [
        f"{name}: {' '.join(value.split())}"
        for name, value in headers.items()
        if value and name.lower() not in replaced
    ]
    lines.append("Content-Type: multipart/mixed; boundary=-_-")
    parts = [(f"Content-Type: text/{subtype}; charset=utf-8", body.encode(errors="replace"))]
    parts += [
        (
            f"Content-Type: {' '.join(media_type.split())}\nContent-Disposition:"
            f" attachment; filename*=utf-8''{quote(name)}",
            content,
        )
        for name, content, media_type in files
    ]
    lines += [
        f"\n---_-\n{head}\nContent-Transfer-Encoding: base64\n\n{base64.encodebytes(content).decode()}"
        for head, content in parts
    ]
    return "\n".join([*lines, "---_---\n"]).encode(errors="replace")
