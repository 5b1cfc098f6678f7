"""Outlook's .msg file, rewritten as ordinary mail for the one parser."""

from email.utils import formataddr

import oxmsg

from radlayer.sources.typed import File, as_mail

_RECIPIENT_TYPE, _SENDER_SMTP, _SENDER_NAME = 0x0C15, 0x5D01, 0x0C1A
_PROPERTIES = {"Message-ID": 0x1035, "In-Reply-To": 0x1042, "References": 0x1039}
_TRANSPORT_HEADERS = 0x007D


def from_msg(content: bytes) -> bytes:
    """Mail that came over the internet keeps its real headers. Sent and internal mail has only properties."""
    message = oxmsg.Message.load(content)
    text = message.properties.str_prop_value
    headers = {name: (text(number) or "").strip("\0") for name, number in _PROPERTIES.items()}
    smtp = text(_SENDER_SMTP)
    headers |= {
        "Subject": message.subject,
        "From": _mailbox(text(_SENDER_NAME), smtp) if smtp else message.sender or "",
    }
    for number, field in ((1, "To"), (2, "Cc"), (3, "Bcc")):
        readers = [r for r in message.recipients if (r.properties.int_prop_value(_RECIPIENT_TYPE) or 1) == number]
        headers[field] = ", ".join(_mailbox(reader.name, reader.email_address) for reader in readers)
    files = [
        File(a.file_name or "", a.file_bytes or b"", a.mime_type or "application/octet-stream")
        for a in message.attachments
    ]
    html = message.html_body
    return as_mail(
        headers,
        message.sent_date,
        html or message.body or "",
        "html" if html else "plain",
        files,
        text(_TRANSPORT_HEADERS) or "",
    )


def _mailbox(name: str | None, address: str | None) -> str:
    return formataddr((name or "", (address or "").encode("ascii", "ignore").decode()))
