"""What the topmost Authentication-Results header (RFC 8601) says about the From address."""

import re
from enum import IntEnum

from radlayer.mail.domains import domain_of, organisation

_COMMENT = re.compile(r'\([^()]*\)|"[^"]*"')
_RESULT = re.compile(r"\s*(dmarc|dkim|spf|compauth)\s*=\s*(\w+)")
_IDENTITY = re.compile(r"(?:header\.(?:d|i|from)|smtp\.mailfrom)\s*=\s*(\S+)")
_SELECTOR = re.compile(r"header\.s=([\w.-]+)")


class Proof(IntEnum):
    ABSENT = 0
    PASSED = 1
    UNPROVEN = 2
    FAILED = 3

    @property
    def credible(self) -> bool:
        return self in (Proof.ABSENT, Proof.PASSED)


def receiver(header: str) -> str:
    """The server that wrote the header. Microsoft's leaves its name out and starts with a result."""
    name = header.partition(";")[0].strip().lower()
    return "unnamed" if "=" in name else organisation(name.partition(" ")[0])


def proof(header: str, sender: str) -> Proof:
    """A pass counts only for the sender's own domain: anyone can pass SPF and DKIM for theirs."""
    if not header:
        return Proof.ABSENT
    own = organisation(domain_of(sender))
    results = set()
    for clause in _COMMENT.sub("", header.lower()).split(";"):
        if result := _RESULT.match(clause):
            identity = _IDENTITY.search(clause)
            aligned = organisation(domain_of(identity[1])) == own if identity else result[1] == "dmarc"
            results.add((result[1], result[2] if aligned or result[2] != "pass" else "none"))
    if ("dmarc", "fail") in results:
        return Proof.FAILED
    if results & {("dmarc", "pass"), ("dkim", "pass"), ("spf", "pass")}:
        return Proof.PASSED
    failed = results & {("spf", "fail"), ("spf", "softfail"), ("dkim", "fail"), ("compauth", "fail")}
    return Proof.FAILED if failed else Proof.UNPROVEN


def selector(header: str) -> str:
    found = _SELECTOR.search(header)
    return found[1].lower() if found else ""
