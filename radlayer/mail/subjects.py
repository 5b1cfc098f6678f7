"""Reply and forward prefixes."""

import re

from msgspec import Struct

_REPLY = r"re|aw|sv|vs|antw|odp|rif|res|ynt|r|отв|回复|答复|回覆|返信"
_FORWARD = r"fwd?|wg|tr|rv|enc|vb|vl|pd|i|doorst|转发|轉寄|転送"
_PREFIX = re.compile(
    rf"\s*(?:(?:({_REPLY})|({_FORWARD})|(automatic reply|out of office|accepted|declined|undeliverable))"
    r"\s*(?:\[\d+\])?\s*[:：]|\[(?:ext|external)\]:?)",
    re.IGNORECASE,
)


class Topic(Struct, gc=False):
    text: str
    is_reply: bool
    is_forward: bool


def topic(subject: str) -> Topic:
    """The subject without its prefixes. The outermost prefix says whether this is a reply or a forward."""
    position, kind = 0, None
    while prefix := _PREFIX.match(subject, position):
        position, kind = prefix.end(), kind or prefix.lastindex
    return Topic(subject[position:].strip(), kind in (1, 3), kind == 2)
