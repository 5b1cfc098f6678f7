"""Where a message's signature and footers begin."""

import re
from functools import lru_cache

from radlayer.mail.quoting import WORDS, worded
from radlayer.patterns import Pattern

_DEVICE = worded(r"<device>\.?\s*(<http\S*>|\( ?http\S* ?\))?")
_SIGNOFF = worded(r"<signoff>[,.!]?")
_FOOTER = Pattern(f"(?m){WORDS['footer']}".replace(" ", r"\s+").encode().decode("latin-1"))
_GLUED_DEVICE = re.compile(r"(?<=[.?!])(?=Sent from my [\w ]{1,40}$)")
_MAY_BE_DEVICE = re.compile(
    r"(?i:sent|get|downl|obt|télé|scar|von m|ges|env|inv|ver|send|skick|läh|wys|отпр|发自)|.*送信"
)
_CONTACT = re.compile(r"@\w|www\.|https?://|\d{3}[ .)-]+\d{3,4}")
_JOB = re.compile(
    r"\b(Manager|Director|Lead|Officer|Engineer|President|Coordinator|Specialist|Founder|C[EFOT]O|Head of|Consultant"
    r"|Assistant|Analyst|Accountant|Partner|Owner|Administrator|Services|Department)\b"
)
_NAME = re.compile(r"[A-Z][\w'’.-]*(?: [A-Z][\w'’.-]*){0,3}(?:, [A-Z][\w.]*)?")
_RULE = re.compile(r"[-_=*—~━─ ]{2,}|—")
_SHORT_LINK = re.compile(r"(?![Pp]\.? ?[Ss]\b)[^?<]{0,45}<http[^ >]*>")
_SENTENCE = re.compile(r"\?|^p\.? ?s\b|(?: [a-z']+){4}|[a-z] [a-z]+[.!]$", re.ASCII)


def unglued(line: str) -> list[str]:
    """Samsung's mail program leaves out the line break before its signature."""
    return _GLUED_DEVICE.split(line) if "Sent from my" in line else [line]


def trailer_start(lines: list[str]) -> int:
    end = len(lines)
    first = next((index for index, line in enumerate(lines) if line.strip()), end)
    tail = max(first + 1, end - 40)
    closing = "\n".join(lines[tail:]).encode().lower()
    for start, _ in _FOOTER.spans(closing) if len(closing) > 20 else ():
        end = _footer_start(lines, tail, tail + closing.count(b"\n", 0, start))
        break
    for index in range(max(first, end - 16), end):
        line = lines[index].strip()
        if index < end and 0 < len(line) < 80 and (role := _closing_role(line)):
            if role == "device" or (role == "dashes" and index > first and _signs_off(lines, index, end)):
                end = index
            elif index > first and _is_card(lines[index + 1 : end]):
                end = _card_start(lines, index, end, role)
            if end <= index + 2:
                break
    while end and (not lines[end - 1].strip() or _closing_role(lines[end - 1].strip()[:80]) == "rule"):
        end -= 1
    return end


@lru_cache(maxsize=4096)
def _closing_role(line: str) -> str:
    if line == "--":
        return "dashes"
    if _MAY_BE_DEVICE.match(line) and _DEVICE.fullmatch(line):
        return "device"
    if len(line) < 36 and _SIGNOFF.fullmatch(line):
        return "signoff"
    if " | " in line and _NAME.fullmatch(line.partition(" | ")[0]) and _JOB.search(line):
        return "card"
    return "rule" if _RULE.fullmatch(line) else "name" if len(line) < 40 and _NAME.fullmatch(line) else ""


def _signs_off(lines: list[str], index: int, end: int) -> bool:
    """Bare dashes also underline and separate. Only `-- ` with its space is sure to start a signature."""
    if lines[index] == "-- ":
        return True
    underlines = lines[index - 1].strip() and any(line.strip() == "--" for line in lines[index + 1 : end])
    return not underlines and not lines[end - 1].rstrip().endswith("?")


def _card_start(lines: list[str], index: int, end: int, role: str) -> int:
    """A sign-off and the name under it stay with the message. Titles and numbers go."""
    if role == "signoff":
        return next((name + 1 for name in range(index + 1, end) if lines[name].strip()), end)
    if role == "card":
        return end if lines[index - 1].strip() else index
    titled = role == "name" and _JOB.search("".join(lines[index + 1 : index + 2]))
    if not titled and not any(map(_CONTACT.search, lines[index + 1 : end])):
        return end
    introduced = "".join(lines[max(0, index - 3) : index]).rstrip().endswith(":")
    return index if role == "rule" else end if introduced or lines[index - 1].strip() else index + 1


def _footer_start(lines: list[str], earliest: int, found: int) -> int:
    """The top of the paragraph that holds a footer's phrase, unless the message goes on after it."""
    start = found
    while start > earliest and lines[start - 1].strip() and len(lines[start - 1]) > 45:
        start -= 1
    after = next((index for index in range(found, len(lines)) if not lines[index].strip()), len(lines))
    return len(lines) if any(line.rstrip().endswith("?") for line in lines[after:]) else start


def _is_card(lines: list[str]) -> bool:
    """Whether these are a name, a title and numbers rather than more of the message."""
    card = [line.strip() for line in lines if line.strip() and not _SHORT_LINK.fullmatch(line.strip())]
    return len(card) <= 12 and not any(len(line) > 100 or _SENTENCE.search(line) or line[:3] == "P.S" for line in card)
