"""A seeded generator of a present-day business mailbox."""

import base64
import html
import io
import quopri
import random
import struct
import textwrap
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from email.header import Header
from email.utils import format_datetime, parseaddr

OWNER = "dana@larkfield.example"
DANA = f"Dana Whitlock <{OWNER}>"
END = datetime(2026, 5, 13, 12, tzinfo=UTC)
GAP = timedelta(days=1) / 150
FIRST = ["Amir", "Beth", "Carlos", "Elena", "Femi", "Grace", "Hiro", "Ines", "Jon", "Mei", "Noah", "Priya", "Tom"]
LAST = ["Adler", "Brooks", "Chen", "Diaz", "Evans", "Haddad", "Ito", "Khan", "Lund", "Novak", "Okafor", "Rossi"]
FIRMS = [a + b for a in ("ash", "blue", "elm", "iron", "north", "oak") for b in ("bank", "gate", "line", "peak", "way")]
NOTICES = ["Your receipt", "Invoice available", "Order shipped", "Expense approved", "Payment failed", "Plan renewed"]
FONT = "font-family:Helvetica,Arial,sans-serif;font-size:15px;line-height:22px;color:#333333;"
TABLE = '<table role="presentation" width="100%" cellpadding="0" cellspacing="0" style="border-collapse:collapse">'
OOXML = "http://schemas.openxmlformats.org"
WORD = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"


def pdf(text: str) -> bytes:
    lines = textwrap.wrap(text.translate(str.maketrans("", "", "()\\")), 95)[:50]
    stream = "BT /F1 10 Tf 14 TL 60 760 Td\n" + "".join(f"({line}) '\n" for line in lines) + "ET"
    font = "<</Font<</F1<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
    objects = ["<</Type/Catalog/Pages 2 0 R>>", "<</Type/Pages/Kids[3 0 R]/Count 1>>"]
    objects.append(f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents 4 0 R/Resources{font}>>")
    objects.append(f"<</Length {len(stream)}>>\nstream\n{stream}\nendstream")
    out, xref = "%PDF-1.4\n", "xref\n0 5\n0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        xref += f"{len(out):010} 00000 n \n"
        out += f"{number} 0 obj\n{body}\nendobj\n"
    return f"{out}{xref}trailer\n<</Size 5/Root 1 0 R>>\nstartxref\n{len(out)}\n%%EOF\n".encode("ascii", "replace")


def docx(text: str) -> bytes:
    body = "".join(f"<p><r><t>{html.escape(line)}</t></r></p>" for line in text.split("\n\n"))
    files = {
        "[Content_Types].xml": f'<Types xmlns="{OOXML}/package/2006/content-types">'
        '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
        f'<Override PartName="/word/document.xml" ContentType="{WORD}.main+xml"/></Types>',
        "_rels/.rels": f'<Relationships xmlns="{OOXML}/package/2006/relationships"><Relationship Id="rId1" '
        f'Type="{OOXML}/officeDocument/2006/relationships/officeDocument" Target="word/document.xml"/></Relationships>',
        "word/document.xml": f'<document xmlns="{OOXML}/wordprocessingml/2006/main"><body>{body}</body></document>',
    }
    with zipfile.ZipFile(out := io.BytesIO(), "w") as archive:
        for name, xml in files.items():
            archive.writestr(zipfile.ZipInfo(name), xml, zipfile.ZIP_DEFLATED)
    return out.getvalue()


def png(rows: list[bytes]) -> bytes:
    header = struct.pack(">2I5B", len(rows[0]), len(rows), 8, 0, 0, 0, 0)
    chunks = [b"IHDR" + header, b"IDAT" + zlib.compress(b"\0" + b"\0".join(rows), 0), b"IEND"]
    return b"\x89PNG\r\n\x1a\n" + b"".join((len(c) - 4).to_bytes(4) + c + zlib.crc32(c).to_bytes(4) for c in chunks)


def text_part(subtype: str, text: str, encoding: str = "quoted-printable") -> str:
    body = (base64.encodebytes if encoding == "base64" else quopri.encodestring)(text.encode()).decode()
    return f"Content-Type: text/{subtype}; charset=UTF-8\nContent-Transfer-Encoding: {encoding}\n\n{body}"


@dataclass
class Thread:
    subject: str
    people: list[str]  # The latest writer comes first.
    ids: list[str] = field(default_factory=list)
    text: str = ""
    markup: str = ""
    date: datetime = END

    def quoted(self, client: str) -> tuple[str, str]:
        sent = f"{self.date:%a, %b %d, %Y at %I:%M %p}"
        if client == "outlook":
            head = f"From: {self.people[0]}\nSent: {sent}\nTo: {self.people[1]}\nSubject: {self.subject}\n"
            block = '<hr><div id="divRplyFwdMsg">' + html.escape(head).replace("\n", "<br>") + "</div>"
            return f"\n\n{'_' * 32}\n{head}\n{self.text}", block + self.markup
        head = f"On {sent} {self.people[0]} wrote:"
        block = f'{html.escape(head)}<blockquote type="cite" style="padding-left:1ex">{self.markup}</blockquote>'
        text = f"\n\n{head}\n> " + self.text.replace("\n", "\n> ")
        return text, f'<div class="gmail_quote">{block}</div>' if client == "gmail" else block


class Mailbox:
    def __init__(self, prose: list[str]) -> None:
        self.prose, self.rng, self.now = prose, random.Random(2026), END
        self.threads: list[Thread] = []
        self.clients = {DANA: "gmail"}
        for _ in range(300):
            first, last, firm = map(self.rng.choice, (FIRST, LAST, FIRMS + ["larkfield"] * 12))
            person = f"{first} {last} <{first.lower()}.{last.lower()}@{firm}.example>"
            self.clients[person] = self.rng.choice(["gmail", "gmail", "outlook", "outlook", "phone"])
        self.people = list(self.clients)[1:]

    def skewed(self, items: list[str]) -> str:
        return items[int(len(items) * self.rng.random() ** 3)]

    def token(self, size: int) -> str:
        return base64.urlsafe_b64encode(self.rng.randbytes(size)).decode().rstrip("=")

    def paragraphs(self, count: int) -> str:
        return "\n\n".join(" ".join(self.rng.choices(self.prose, k=self.rng.randint(1, 4))) for _ in range(count))

    def title(self) -> str:
        words = self.rng.choice(self.prose).split()[: self.rng.randint(3, 8)]
        return " ".join(words).rstrip(".,") + self.rng.choices(["", " – update", " 🎉"], [88, 8, 4])[0]

    def multipart(self, subtype: str, *parts: str) -> str:
        boundary = f"=_{self.token(18)}"
        body = "".join(f"--{boundary}\n{part}\n" for part in parts)
        return f'Content-Type: multipart/{subtype}; boundary="{boundary}"\n\n{body}--{boundary}--\n'

    def attached(self, body: str, suffix: str) -> str:
        if suffix == "png":
            kind, data = "image/png", png([self.rng.randbytes(480) for _ in range(self.rng.randint(100, 600))])
        elif suffix == "csv":
            rows = (f"{row},{self.skewed(FIRMS)},{self.rng.uniform(5, 9000):.2f}\n" for row in range(200))
            kind, data = "text/csv", ("order,account,amount\n" + "".join(rows)).encode()
        else:
            kind, build = ("application/pdf", pdf) if suffix == "pdf" else (WORD, docx)
            data = build(self.paragraphs(self.rng.randint(4, 20)))
        name = f"{self.skewed(FIRMS)}-{self.now:%Y%m%d}.{suffix}"
        head = f"Content-Type: {kind}\nContent-Transfer-Encoding: base64\nContent-Disposition: attachment;\n"
        return self.multipart("mixed", body, f'{head} filename="{name}"\n\n{base64.encodebytes(data).decode()}')

    def transit(self, address: str) -> str:
        domain, ip, date = address.split("@")[1], f"198.51.100.{self.rng.randint(1, 254)}", format_datetime(self.now)
        return (
            f"Delivered-To: {OWNER}\nReturn-Path: <{address}>\nAuthentication-Results: mx.larkfield.example;\n"
            f" dkim=pass header.d={domain};\n spf=pass smtp.mailfrom={address};\n dmarc=pass header.from={domain}\n"
            f"Received-SPF: pass client-ip={ip};\nReceived: from out.{domain} (out.{domain} [{ip}])\n"
            f" by mx.larkfield.example with ESMTPS id {self.token(12)}\n for <{OWNER}>; {date}\n"
            f"DKIM-Signature: v=1; a=rsa-sha256; d={domain}; s=s1; h=from:to:subject:date;\n bh={self.blob(32)};\n"
            f" b={self.blob(256)}\nX-Microsoft-Antispam-Message-Info: {self.blob(1500)}\n"
            f"Received: from app.{domain} by out.{domain} with ESMTPSA; {date}\n"
        )

    def blob(self, size: int) -> str:
        return base64.encodebytes(self.rng.randbytes(size)).decode().strip().replace("\n", "\n ")

    def headers(self, sender: str, to: str, subject: str, ids: list[str]) -> str:
        """Build the header block of a reply to `ids`, and append the new Message-ID to them."""
        address = parseaddr(sender)[1]
        head = "" if sender == DANA else self.transit(address)
        if ids:
            head += f"In-Reply-To: {ids[-1]}\nReferences: " + "\n ".join(ids) + "\n"
        ids.append(f"<{self.token(18)}@{address.split('@')[1]}>")
        head += f"Message-ID: {ids[-1]}\nDate: {format_datetime(self.now)}\nFrom: {sender}\nTo: {to}\n"
        return f"{head}Subject: {Header(subject, header_name='Subject').encode()}\nMIME-Version: 1.0\n"

    def next_thread(self) -> Thread:
        self.threads = [thread for thread in self.threads[-30:] if len(thread.ids) < 12]
        if self.threads and self.rng.random() < 0.68:
            return self.rng.choice(self.threads)
        people = dict.fromkeys(self.skewed(self.people) for _ in range(self.rng.randint(1, 4)))
        self.threads.append(Thread(self.title(), [DANA, *people]))
        return self.threads[-1]

    def conversation(self) -> str:
        thread = self.next_thread()
        sender = self.rng.choice(thread.people[1:] if thread.ids else thread.people)
        client, others = self.clients[sender], [person for person in thread.people if person != sender]
        closing = "Sent from my iPhone" if client == "phone" else "Thanks,\n" + sender.split(" <")[0]
        text = f"Hi {others[0].split()[0]},\n\n{self.paragraphs(self.rng.randint(1, 3))}\n\n{closing}"
        tag = f'<div class="MsoNormal" style="{FONT}">' if client == "outlook" else '<div dir="ltr">'
        markup = "".join(f"{tag}{html.escape(line) or '<br>'}</div>\n" for line in text.split("\n"))
        old_text, old_markup = thread.quoted(client) if thread.ids else ("", "")
        prefix = ("RE: " if client == "outlook" else "Re: ") if thread.ids else ""
        head = self.headers(sender, others[0], prefix + thread.subject, thread.ids)
        head += "Cc: " + ",\n ".join(others[1:]) + "\n" if others[1:] else ""
        thread.text, thread.markup = text + old_text, markup + old_markup
        thread.people, thread.date = [sender, *others], self.now
        encoding = "base64" if client == "outlook" else "quoted-printable"
        body = text_part("plain", thread.text, encoding)
        if client != "phone":
            body = self.multipart("alternative", body, text_part("html", thread.markup, encoding))
        suffix = self.rng.choices(["", "pdf", "png", "docx", "csv"], [80, 6, 8, 4, 2])[0]
        return head + (self.attached(body, suffix) if suffix else body)

    def templated(self, domain: str, text: str) -> str:
        cards = "".join(
            f'<tr><td align="center" style="padding:12px 24px;background-color:#ffffff">{TABLE}<tr><td width="160">\n'
            f'<img src="https://cdn.{domain}/{self.token(24)}.png" alt="" style="display:block;border:0"></td>\n'
            f'<td style="{FONT}padding:0 16px"><p style="{FONT}margin:0 0 12px">{html.escape(paragraph)}</p>\n'
            f'<a href="https://click.{domain}/ls/click?upn={self.token(240)}&amp;utm_medium=email" style="{FONT}'
            'padding:10px 18px;border-radius:4px;background:#dbe8ff">View online</a></td></tr></table></td></tr>\n'
            for paragraph in text.split("\n\n")
        )
        footer = f'<a href="https://{domain}/u">Unsubscribe</a><img src="https://{domain}/o/{self.token(60)}" width=1>'
        page = f'<!DOCTYPE html><html><body style="margin:0">{TABLE}{cards}</table>{footer}</body></html>'
        return self.multipart("alternative", text_part("plain", text), text_part("html", page))

    def newsletter(self) -> str:
        domain = f"news.{self.skewed(FIRMS[::-1])}.example"
        head = self.headers(f"{domain.split('.')[1].title()} Weekly <hello@{domain}>", OWNER, self.title(), [])
        head += f"List-Id: <weekly.{domain}>\nList-Unsubscribe: <https://{domain}/u/{self.token(30)}>\n"
        head += "List-Unsubscribe-Post: List-Unsubscribe=One-Click\nPrecedence: bulk\n"
        return head + self.templated(domain, self.paragraphs(self.rng.randint(16, 50)))

    def notification(self) -> str:
        firm, notice, number = self.skewed(FIRMS), self.rng.choice(NOTICES), self.rng.randrange(10**5, 10**6)
        head = self.headers(f"{firm.title()} <no-reply@{firm}.example>", OWNER, f"{notice} #{number}", [])
        text = f"{notice}: #{number}, ${self.rng.uniform(5, 900):.2f}\n\n{self.paragraphs(self.rng.randint(3, 12))}"
        body = self.templated(f"{firm}.example", text)
        return f"{head}Auto-Submitted: auto-generated\n{self.attached(body, 'pdf') if notice == NOTICES[0] else body}"

    def invitation(self) -> str:
        sender, title = self.skewed(self.people), f"{self.skewed(FIRMS).title()} review"
        start = f"{self.now + timedelta(days=self.rng.randint(1, 14)):%Y%m%d}T{self.rng.randint(9, 17):02}0000Z"
        event = (
            f"BEGIN:VCALENDAR\nVERSION:2.0\nPRODID:-//Calendar//EN\nMETHOD:REQUEST\nBEGIN:VEVENT\nUID:{self.token(18)}\n"
            f"DTSTAMP:{self.now:%Y%m%dT%H%M%SZ}\nDTSTART:{start}\nDURATION:PT30M\nSUMMARY:{title}\n"
            f"ORGANIZER:mailto:{parseaddr(sender)[1]}\nATTENDEE;RSVP=TRUE:mailto:{OWNER}\nEND:VEVENT\nEND:VCALENDAR\n"
        )
        calendar = text_part("calendar; method=REQUEST", event.replace("\n", "\r\n"), "base64")
        body = self.multipart("alternative", text_part("plain", self.paragraphs(2)), calendar)
        return self.headers(sender, DANA, f"Invitation: {title}", []) + body


def messages(prose: list[str], count: int) -> Iterator[bytes]:
    """Yield `count` raw messages, oldest first, with body text drawn from `prose`."""
    box = Mailbox(prose)
    kinds = [box.conversation, box.newsletter, box.notification, box.invitation]
    for remaining in reversed(range(count)):
        box.now = END - remaining * GAP
        yield box.rng.choices(kinds, [52, 26, 20, 2])[0]().encode()
