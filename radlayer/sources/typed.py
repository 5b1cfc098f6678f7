"""Messages given as fields rather than as files: the demo's, and those that a caller passes to a tool."""

import base64
from collections.abc import Sequence
from datetime import datetime
from email.utils import format_datetime


def as_mail(
    headers: dict[str, str], when: datetime, body: str, subtype: str = "plain", files: Sequence[tuple[str, str]] = ()
) -> bytes:
    """Bytes for the same parser that reads real mail. No value can add a header, or leave its part."""
    lines = [f"{name}: {' '.join(value.split())}" for name, value in headers.items() if value]
    lines += [f"Date: {format_datetime(when)}", "Content-Type: multipart/mixed; boundary=-_-"]
    parts = [(f"Content-Type: text/{subtype}; charset=utf-8", body)]
    parts += [
        (f'Content-Type: text/plain; charset=utf-8\nContent-Disposition: attachment; filename="{name}"', text)
        for name, text in files
    ]
    encoded = (
        f"\n---_-\n{head}\nContent-Transfer-Encoding: base64\n\n{base64.encodebytes(text.encode(errors='replace')).decode()}"
        for head, text in parts
    )
    return "\n".join([*lines, *encoded, "---_---\n"]).encode(errors="replace")
