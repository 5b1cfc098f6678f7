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
    from radlayer.facts import Spot
    from radlayer.hardstops.accounts import bank_accounts
    from radlayer.inbox.dates import moment
    from radlayer.language.sentences import sentences
    from radlayer.mail import authentication, headers, html, quotes
    from radlayer.search import query
    from radlayer.sources import mbox

NOW = datetime(2026, 1, 31, 17, tzinfo=UTC)


def split_mbox(text: str) -> None:
    assert b"".join(raw for _, raw in mbox.split(io.BytesIO(text.encode()))) == text.encode()


def split_quotes(text: str) -> None:
    parts = quotes.split(text)
    assert len("".join(f"{parts.new}{parts.trailer}{parts.history}".split())) <= len("".join(text.split()))
    sentences(parts.new)


def read_deadlines(text: str) -> None:
    for language in ("en", "de", "fr", "es"):
        due = deadline(text, Writer(NOW, language))
        assert due is None or (due.day >= NOW.date().isoformat() and due.phrase in text)


def read_query(text: str) -> None:
    with suppress(Problem):
        query.parse(text)
    with suppress(Problem):
        moment(text, NOW, "after")


def read_headers(text: str) -> None:
    headers.addresses(text)
    headers.moment(headers.words(text))
    authentication.proof(text, "a@b.example")
    authentication.receiver(text)


def read_accounts(text: str) -> None:
    bank_accounts([(text.encode("ascii", "ignore"), Spot.TEXT, False)], b"")


# Each parser, and the pieces that it looks for, between bars.
TARGETS = {
    split_mbox: "\n|\r\n|>|From |\nFrom a Mon May 11 10:00:00 2026\n|Subject: ",
    split_quotes: "\n|\n\n|> |From: |To:|cc:|Subject: |Sent: |-- |--|___|-----Original Message-----| wrote:"
    "|On |a@b.example|01/02/2001 10:00 AM|Thanks,|Jo Pike|Manager|555 0100"
    "|Sent from my iPhone|Forwarded message|intended recipient|：|İ",
    read_deadlines: "by |next |the |end of |mid|Friday|tomorrow|Feb |29|31st|0|in 99 |days|months|hours| pm"
    "|noon|2026-|/|:|.|bis |Uhr|le |mars|el |de |İ|ß|٣",
    read_query: 'from:|after:|is:| OR |NOT |(|)|"|-|*|9999|d|h| ago|2026-02-|T25:00|may |last ',
    read_headers: 'dkim=pass |dmarc=|header.d=|;|,|(|)|"|<|>|@|a@b.example|=?utf-8?b?|=?x?q?|?='
    "|1 Jan 2026 |10:00 |+9999",
    read_accounts: "IBAN |DE89 |3704 |routing |account |084311962| / |bank |0x|bc1|wallet |-|\n",
    html.read_html: '<|>|</|<p style="|">|<style>|{|}|color:|background:|font-size:|rgb(|hsl(|#|%|,|)|;|<a href="http://'
    "|<blockquote>|<pre>|<li>|<td>|<!--|:not(|@media ",
}


def one_input(data: bytes) -> None:
    """The first byte chooses a parser. High bytes stand for pieces, as coverage cannot see into a pattern."""
    target, listed = list(TARGETS.items())[sum(data[:1]) % len(TARGETS)]
    pieces = listed.split("|")
    target("".join(pieces[byte % len(pieces)] if byte > 127 else chr(byte) for byte in data[1:]))


if __name__ == "__main__":
    atheris.Setup(sys.argv, one_input)
    atheris.Fuzz()
