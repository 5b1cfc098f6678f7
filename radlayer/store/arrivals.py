"""What the first pass hands to the store, already encoded, so that the one writer has little to do."""

from msgspec import Struct

from radlayer.sources.changes import Filing
from radlayer.store.words import Document


class Prepared(Struct, gc=False):
    id: str
    time: int
    from_owner: int
    receiver: str
    proof: int
    gap: str
    facts: bytes
    body: bytes
    document: Document

    @property
    def row(self) -> tuple[int, int, str, int, str, bytes]:
        """The last columns of `messages`."""
        return self.time, self.from_owner, self.receiver, self.proof, self.gap, self.facts

    @property
    def precedence(self) -> tuple[int, int, str]:
        """Of two copies of a message, the lesser is kept."""
        return self.time, -self.proof, self.receiver


class Arrival(Struct, gc=False):
    folder: str
    key: str
    filing: Filing
    link: str
    message: Prepared
