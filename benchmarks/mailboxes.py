"""Maildirs to time against: the Enron mail, and generated modern mail of about 36 KB a message."""

import base64
import gzip
import json
import quopri
import random
import re
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from html import escape
from itertools import islice
from pathlib import Path

OWNER = "dana@larkfield.example"
END = datetime(2026, 5, 13, 12, tzinfo=UTC)
PER_DAY = 150
ENRON = 18_341
PEOPLE, SENDERS = 600, 150


def enron_messages(data: Path) -> list[bytes]:
    boxes = (gzip.decompress(path.read_bytes()) for path in sorted((data / "enron").glob("*.mbox.gz")))
    return [part for box in boxes for part in re.split(rb"(?m)^From MAILER-DAEMON.*\n", box)[1:]]


def enron_owners(data: Path) -> list[str]:
    return [
        address for addresses in json.loads((data / "enron/owners.json").read_text()).values() for address in addresses
    ]


def enron(data: Path, count: int) -> Iterator[bytes]:
    """Past the size of the corpus it repeats, with new ids and subjects, evenly spread over the days before END."""
    messages = enron_messages(data)
    if count <= len(messages):
        yield from messages[:count]
        return
    for number in range(count):
        lap, raw = divmod(number, len(messages))[0], messages[number % len(messages)]
        raw = re.sub(rb"(?m)^Date: .*", f"Date: {format_datetime(_time(number, count))}".encode(), raw, count=1)
        raw = re.sub(rb"(?m)^Subject:.*", lambda line, lap=lap: b"%s %d" % (line[0], lap), raw, count=1)
        yield raw.replace(b"Message-ID: <", b"Message-ID: <%d." % lap, 1)


def _time(number: int, count: int) -> datetime:
    return END - timedelta(days=(count - number) / PER_DAY)


def modern(data: Path, count: int) -> Iterator[bytes]:
    """Half newsletters and notices in table HTML, and half conversation, a quarter of it with a PDF or an image."""
    chance = random.Random(1)
    text = gzip.decompress((data / "ham.mbox.gz").read_bytes()).decode("latin-1") + "".join(
        raw.partition(b"\n\n")[2].decode("latin-1") for raw in enron_messages(data)[::4]
    )
    prose = re.findall(r"(?<=[.?!] )[A-Z][a-z']* [A-Za-z0-9,'$ ]{20,140}[.?]", " ".join(text.split()))
    names = [(first, last) for first in _words(chance, 40) for last in _words(chance, PEOPLE // 40)]
    firms = _words(chance, 200)
    people = [
        f"{first} {last} <{first}.{last}@{chance.choice(firms)}.example>".lower().title() for first, last in names
    ]
    brands = [f"{name} <news@mail.{name.lower()}.example>" for name in _words(chance, SENDERS)]
    threads: list[tuple[str, str, list[str], str]] = []
    for number in range(count):
        own_id, when = f"<{number}@bench.example>", format_datetime(_time(number, count))
        if chance.random() < 0.5:
            sender, reader, subject, extra = (
                chance.choice(brands),
                OWNER,
                chance.choice(prose)[:60],
                "List-Unsubscribe: <https://u.example/1>\n",
            )
            plain, html, files = *_newsletter(chance, prose), []
        else:
            fresh = not threads or chance.random() < 0.45
            person, subject, chain, quoted = (
                (people[int(chance.random() ** 3 * len(people))], chance.choice(prose)[:40], [], "")
                if fresh
                else threads.pop(chance.randrange(len(threads)))
            )
            sender, reader = (f"Dana Whitlock <{OWNER}>", person) if chance.random() < 0.35 else (person, OWNER)
            plain, html = _letter(chance, prose, quoted, person, when)
            extra = f"In-Reply-To: {chain[-1]}\nReferences: {' '.join(chain)}\n" if chain else ""
            threads = [*threads[-40:], (person, subject, [*chain, own_id], plain[:4000])]
            subject, files = (
                f"Re: {subject}" if chain else subject,
                [_attachment(chance, prose)] if chance.random() < 0.25 else [],
            )
        head = "" if OWNER in sender else _delivery(chance, sender, when)
        head += (
            f"Message-ID: {own_id}\nDate: {when}\nFrom: {sender}\nTo: {reader}\nSubject:"
            f" {subject}\n{extra}MIME-Version: 1.0\n"
        )
        yield head.encode() + _body(plain, html, files)


def _words(chance: random.Random, count: int) -> list[str]:
    return [
        "".join(chance.choice("bdfgklmnprstv") + chance.choice("aeiou") for _ in range(4)).title() for _ in range(count)
    ]


def _delivery(chance: random.Random, sender: str, when: str) -> str:
    domain, noise = sender.rpartition("@")[2].rstrip(">").lower(), base64.b64encode(chance.randbytes(256)).decode()
    return (
        f"Received: from out.{domain} by mx.larkfield.example with ESMTPS; {when}\n"
        * 3
        + f"Authentication-Results: mx.larkfield.example; dkim=pass header.d={domain} header.s=s1; dmarc=pass"
        f" header.from={domain}\n"
        + "".join(
            f"{name}: v=1; a=rsa-sha256; d={domain};\n b={noise}\n"
            for name in ("DKIM-Signature", "ARC-Seal", "ARC-Message-Signature")
        )
    )


def _newsletter(chance: random.Random, prose: list[str]) -> tuple[str, str]:
    font = "font-family:Helvetica,Arial,sans-serif;line-height:1.5;mso-line-height-rule:exactly"
    plain, rows = [], []
    for _ in range(chance.randint(10, 34)):
        title, story, link = (
            chance.choice(prose),
            " ".join(chance.sample(prose, 2)),
            f"https://click.example/{chance.randbytes(40).hex()}",
        )
        plain.append(f"{title}\n{story}\n{link}")
        rows.append(
            '<tr><td class="block" align="center" style="padding:16px 24px;background-color:#ffffff">'
            '<table role="presentation" width="100%" border="0" cellpadding="0" cellspacing="0">'
            f'<tr><td><img src="{link}.png" width="552" alt="Picture" style="display:block;border:0'
            ';max-width:100%"></td></tr>'
            f'<tr><td style="{font};font-size:20px;color:#222222"><h2 style="margin:0">{escape(title)}</h2></td></tr>'
            f'<tr><td style="{font};font-size:15px;color:#555555"><p style="margin:8px 0">{escape(story)}</p></td></tr>'
            f'<tr><td style="background-color:#1a56db;border-radius:4px"><a href="{link}" style="{font}'
            ';color:#ffffff;padding:8px">Read more →</a></td></tr></table></td></tr>\n'
        )
    html = (
        "<!DOCTYPE html><html><head><style>body{margin:0} a{color:#1a56db} .mobile{display:none} @media"
        " (max-width:600px){.block{padding:8px}}</style></head>"
        '<body><div style="display:none;max-height:0'
        f';overflow:hidden">{escape(chance.choice(prose))}{"&nbsp;&zwnj;" * 60}</div>'
        f'<table width="600">{"".join(rows)}</table><p style="font-size:11px"><a href="https://u.example/1">Unsubscribe</a></p></body></html>'
    )
    return "\n\n".join(plain), html


def _letter(chance: random.Random, prose: list[str], quoted: str, person: str, when: str) -> tuple[str, str]:
    paragraphs = [
        "Hi,",
        *(" ".join(chance.sample(prose, chance.randint(1, 3))) for _ in range(chance.randint(1, 3))),
        "Best regards,\nSam",
    ]
    plain, html = (
        "\n\n".join(paragraphs),
        "".join(f'<div dir="ltr">{escape(text)}</div><div><br></div>' for text in paragraphs),
    )
    if quoted:
        plain += f"\n\nOn {when}, {person} wrote:\n" + "".join(f"> {line}\n" for line in quoted.splitlines())
        html += (
            f'<div class="gmail_quote"><div>On {when}, {escape(person)} wrote:</div>'
            f'<blockquote style="margin:0 0 0 .8ex">{escape(quoted).replace(chr(10), "<br>")}</blockquote></div>'
        )
    return plain, html


def _attachment(chance: random.Random, prose: list[str]) -> tuple[str, str, bytes]:
    filler = chance.randbytes(chance.randint(20_000, 130_000))
    if chance.random() < 0.5:
        return "photo.jpg", "image/jpeg", b"\xff\xd8\xff\xe0" + filler
    return "report.pdf", "application/pdf", pdf(chance.sample(prose, 20), filler)


def pdf(lines: list[str], filler: bytes = b"") -> bytes:
    """One page of text, and an unused stream that stands for fonts and pictures."""
    drawing = f"BT /F 9 Tf 12 TL 40 780 Td {' '.join(f'({line}) Tj T*' for line in lines)} ET".encode()
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        b"<</Type/Pages/Kids[3 0 R]/Count 1>>",
        b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 842]/Contents 4 0 R/Resources<</Font<</F<"
        b"</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>>",
        *(b"<</Length %d>>stream\n%s\nendstream" % (len(stream), stream) for stream in (drawing, filler)),
    ]
    content, table = b"%PDF-1.4\n", b""
    for number, body in enumerate(objects, 1):
        table += b"%010d 00000 n \n" % len(content)
        content += b"%d 0 obj\n%s\nendobj\n" % (number, body)
    return content + b"xref\n0 6\n0000000000 65535 f \n%strailer<</Size 6/Root 1 0 R>>\nstartxref\n%d\n%%%%EOF" % (
        table,
        len(content),
    )


def _body(plain: str, html: str, files: list[tuple[str, str, bytes]]) -> bytes:
    def text(kind: bytes, content: str) -> bytes:
        return b"--alt\nContent-Type: text/%s; charset=utf-8\nContent-Transfer-Encoding: quoted-printable\n\n%s\n" % (
            kind,
            quopri.encodestring(content.encode()),
        )

    both = (
        b"Content-Type: multipart/alternative; boundary=alt\n\n"
        + text(b"plain", plain)
        + text(b"html", html)
        + b"--alt--\n"
    )
    if not files:
        return both
    attached = b"".join(
        f"--mix\nContent-Type: {kind}\nContent-Disposition:"
        f' attachment; filename="{name}"\nContent-Transfer-Encoding: base64\n\n'.encode()
        + base64.encodebytes(content)
        for name, kind, content in files
    )
    return b"Content-Type: multipart/mixed; boundary=mix\n\n--mix\n" + both + attached + b"--mix--\n"


def maildir(work: Path, data: Path, kind: str, count: int) -> Path:
    """Written once under `work`, and kept for later runs."""
    path = work / f"{kind}-{count}"
    if not (path / "tmp").exists():
        (path / "cur").mkdir(parents=True, exist_ok=True)
        for number, raw in enumerate(islice({"enron": enron, "modern": modern}[kind](data, count), count)):
            (path / "cur" / f"{1_000_000_000 + number}.bench:2,S").write_bytes(raw)
        (path / "new").mkdir(exist_ok=True)
        (path / "tmp").mkdir()
    return path


def owners(data: Path, kind: str) -> list[str]:
    return enron_owners(data) if kind == "enron" else [OWNER]


def now(kind: str, count: int) -> str:
    """A busy morning in that mail."""
    return "2001-10-24T08:30:00-05:00" if kind == "enron" and count <= ENRON else END.isoformat()
