"""Structs to and from their columns."""

import zstandard
from msgspec import msgpack

from radlayer.facts import Facts
from radlayer.mail.message import Message
from radlayer.ranking.importance import Personal
from radlayer.verdict import Commitment, Verdict

encode = msgpack.encode
facts = msgpack.Decoder(Facts).decode
verdict = msgpack.Decoder(Verdict).decode
commitment = msgpack.Decoder(Commitment).decode
personal = msgpack.Decoder(Personal).decode
_message = msgpack.Decoder(Message).decode


def bodies(messages: list[Message]) -> list[bytes]:
    compress = zstandard.ZstdCompressor(1).compress
    return [compress(encode(message)) for message in messages]


def message(body: bytes) -> Message:
    return _message(zstandard.decompress(body))
