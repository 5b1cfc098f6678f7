"""The numbers that importance is weighed from, and the part of the explanation that each belongs to."""

import struct

CONTENT = {
    "wording": "wording",
    "personal": "wording",
    "answerable": "wording",
    "length": "wording",
    "links": "wording",
    "asks": "ask",
    "question": "ask",
    "decision": "ask",
    "money": "ask",
    "emergency": "trouble",
    "notice": "trouble",
    "resolved": "closure",
    "pitch": "kind",
    "newsletter": "kind",
    "bulk": "kind",
    "automatic": "kind",
    "to_owner": "addressing",
    "only_recipient": "addressing",
    "share": "addressing",
    "copied": "addressing",
    "crowd": "addressing",
    "greeted": "addressing",
    "for_another": "addressing",
    "reply": "thread",
    "forward": "thread",
}
HISTORY = {
    "known": "relationship",
    "written": "relationship",
    "recent": "relationship",
    "colleague": "relationship",
    "cold_pitch": "kind",
    "answer_rate": "habit",
    "answered": "habit",
    "ignored": "habit",
    "answers_fast": "habit",
    "joined": "thread",
    "answers_owner": "thread",
}
PARTS = CONTENT | HISTORY
NAMES = tuple(PARTS)

_PACKED = struct.Struct(f"<{len(NAMES)}e")


def pack(values: list[float]) -> bytes:
    return _PACKED.pack(*values)


def unpack(packed: bytes) -> tuple[float, ...]:
    return _PACKED.unpack(packed)
