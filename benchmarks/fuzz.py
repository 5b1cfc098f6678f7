"""Fuzzes our own parsers with atheris. Pass libFuzzer's options, such as -max_total_time=60."""

import io
import sys
from contextlib import suppress
from datetime import UTC, datetime

import atheris

with atheris.instrument_imports(include=["radlayer"]):
    from radlayer.commitments.calendar import Writer
    from radlayer.commitments.deadlines import deadline
    from radlayer.errors import Problem
    from radlayer.mail import authentication, headers, html, quotes
    from radlayer.search import query
    from radlayer.sources import mbox

PIECES = [
    *("\n", "\n\n", " ", "> ", "From: ", "To:", "cc:", "Subject: ", "-- ", "-----Original Message-----", " wrote:"),
    *("a@b.example", "\nFrom a Mon May 11 10:00:00 2026\n", "01/02/2001 10:00 AM", "Thanks,", "by ", "next ", "the "),
    *("Friday", "Feb ", "29", "31st", "in 99 ", "days", " pm", "2026-", "/", ":", "from:", " OR ", "(", ")", '"', "-"),
    *("dkim=pass ", "header.d=", ";", "=?utf-8?b?", "?=", "<", ">", '<p style="', "color:", "rgb(", "#", "<style>"),
]


def one_input(data: bytes) -> None:
    """High bytes stand for whole pieces, since coverage cannot see into regular expressions."""
    text = "".join(PIECES[byte % len(PIECES)] if byte > 127 else chr(byte) for byte in data)
    assert b"".join(raw for _, raw in mbox.split(io.BytesIO(text.encode()))) == text.encode()
    quotes.split(text)
    html.read_html(text)
    headers.addresses(text)
    headers.moment(headers.words(text))
    authentication.proof(text, "a@b.example")
    authentication.receiver(text)
    for language in ("en", "de", "fr", "es"):
        deadline(text, Writer(datetime(2026, 1, 31, 17, tzinfo=UTC), language))
    with suppress(Problem):
        query.parse(text)


if __name__ == "__main__":
    atheris.Setup(sys.argv, one_input)
    atheris.Fuzz()
