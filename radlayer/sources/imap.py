"""A mailbox on an IMAP server. A copy's key is its folder's UIDVALIDITY and its UID, which only say where it lies."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date, timedelta
from typing import Any

from imapclient import IMAPClient, imap_utf7

from radlayer.errors import SourceFault
from radlayer.mail.message import Gap
from radlayer.mail.parse import MAX_MESSAGE
from radlayer.sources.changes import Change, Checkpoint, Copy, Estimate, Filing, Flag, Known, Notice, Refiled, vanished
from radlayer.sources.folders import filing_of, place_of
from radlayer.sources.imap_connection import DROPPED, hang_up
from radlayer.verdict import Place

BATCH, BATCH_BYTES = 150, 8_000_000
WINDOW = 50_000
"""Messages searched at a time, since imaplib refuses a line of over a million bytes."""
RECENT = timedelta(days=14)
RECONNECTIONS = 3

_ROLES = {b"\\sent": Place.SENT, b"\\drafts": Place.DRAFTS, b"\\junk": Place.SPAM, b"\\trash": Place.TRASH}
_VIEWS = {b"\\all", b"\\flagged", b"\\important"}
_UNOPENABLE = {b"\\noselect", b"\\nonexistent"}
_SEARCHED = {"UNSEEN": b"", "FLAGGED": b"\\Flagged", "DELETED": b"\\Deleted", "DRAFT": b"\\Draft"}


@dataclass
class _Folder:
    raw: Any
    name: str
    place: Place
    validity: int = 0
    cursor: str = ""
    fresh: list[int] = field(default_factory=list)
    """The UIDs still to fetch, oldest first."""
    removed: tuple[str, ...] = ()
    complete: bool = True


class Imap:
    remote = True

    def __init__(self, connect: Callable[[], IMAPClient]) -> None:
        self._connect = connect
        self._drops = 0
        self._open: _Folder | None = None

    def changes(self, known: Known) -> Iterator[Change]:
        self.client, self._drops, self._open = self._connect(), 0, None
        self.gmail = self.client.has_capability("X-GM-EXT-1")
        try:
            yield from self._changes(known)
        except (*DROPPED, IMAPClient.Error) as error:
            what = "dropped the connection" if isinstance(error, DROPPED) else "refused a command"
            raise SourceFault(f"The server {what}. The next sync goes on from here.") from None
        finally:
            hang_up(self.client)

    def _changes(self, known: Known) -> Iterator[Change]:
        folders, cursors, changed = self._folders(), known.cursors(), []
        if self.client.has_capability("CONDSTORE"):  # Asking for it once makes the server report it (RFC 7162 3.1).
            with suppress(IMAPClient.Error):
                self.client.folder_status("INBOX", ["HIGHESTMODSEQ"])
        for folder in folders:
            try:
                state = self._examine(folder)
            except DROPPED:
                raise
            except IMAPClient.Error:
                yield Notice(
                    "The server would not open a folder, so its mail may be missing or out of date.", folder.name
                )
                continue
            if b"HIGHESTMODSEQ" not in state or cursors.get(folder.name) != folder.cursor:
                changed.append(folder)
                yield from self._compare(folder, state[b"EXISTS"], known, cursors.get(folder.name, ""))
        yield Estimate(sum(len(folder.fresh) for folder in changed))
        for folder in changed:  # The last days first, so that the triage is soon of use.
            if len(folder.fresh) > BATCH and (
                folder.place is Place.SENT or folder.name.upper() == "INBOX" or self.gmail
            ):
                recent = set(self._ask(folder, "search", ["SINCE", date.today() - RECENT])[-2_000:])
                yield from self._download(folder, [uid for uid in folder.fresh if uid in recent])
                folder.fresh = [uid for uid in folder.fresh if uid not in recent]
        for folder in changed:
            yield from self._download(folder, folder.fresh)
            yield Checkpoint(folder.name, folder.place, folder.cursor if folder.complete else "", folder.removed)
        yield from vanished(known, {folder.name for folder in folders})

    def _folders(self) -> list[_Folder]:
        """Sent comes first, since it says who is known. On Gmail, All Mail holds every folder but Spam and Trash."""
        listed = [
            ({flag.lower() for flag in flags}, delimiter, raw) for flags, delimiter, raw in self.client.list_folders()
        ]
        self.gmail = self.gmail and any(b"\\all" in flags for flags, _, _ in listed)
        folders = []
        for flags, delimiter, raw in listed:
            raw = str(raw).encode() if isinstance(raw, int) else raw
            name = raw.decode(errors="replace")
            with suppress(ValueError):
                name = imap_utf7.decode(raw) if raw.isascii() else name
            levels = name.split(delimiter.decode()) if delimiter else [name]
            place = next((place for flag, place in _ROLES.items() if flag in flags), None)
            wanted = flags & {b"\\all", b"\\junk", b"\\trash"} if self.gmail else not flags & _VIEWS
            if wanted and not flags & _UNOPENABLE:
                folders.append(_Folder(raw, "/".join(levels), place_of(levels) if place is None else place))
        return sorted(folders, key=lambda folder: (-folder.place, folder.name.upper() != "INBOX"))

    def _examine(self, folder: _Folder) -> dict[bytes, Any]:
        self._open = None
        state: dict[bytes, Any] = self.client.select_folder(folder.raw, readonly=True)
        if folder.validity not in (0, state[b"UIDVALIDITY"]):
            raise SourceFault(
                "A folder was rebuilt on the server while it was being read. The next sync reads it anew."
            )
        folder.validity, self._open = state[b"UIDVALIDITY"], folder
        folder.cursor = folder.cursor or " ".join(
            str(state.get(key, 0)) for key in (b"UIDVALIDITY", b"UIDNEXT", b"EXISTS", b"HIGHESTMODSEQ")
        )
        return state

    def _ask(self, folder: _Folder, method: str, *arguments: object) -> Any:
        """Run a command in a folder, on a new connection if the old one drops."""
        while True:
            try:
                if self._open is not folder:
                    self._examine(folder)
                return getattr(self.client, method)(*arguments)
            except DROPPED:
                self._drops += 1
                if self._drops > RECONNECTIONS:
                    raise
                hang_up(self.client)
                self.client, self._open = self._connect(), None

    def _search(self, folder: _Folder, count: int, *criteria: object) -> set[int]:
        windows = (f"{start + 1}:{min(count, start + WINDOW)}" for start in range(0, count, WINDOW))
        return {uid for window in windows for uid in self._ask(folder, "search", [window, *criteria])}

    def _compare(self, folder: _Folder, count: int, known: Known, cursor: str) -> Iterator[Change]:
        filings, uids = known.filings(folder.name), self._search(folder, count, "ALL")
        kept = {uid for uid in uids if f"{folder.validity}:{uid}" in filings}
        folder.fresh = sorted(uids - kept)
        for uid, filing in self._filings(folder, kept, count, cursor):
            if filing != filings[key := f"{folder.validity}:{uid}"]:
                yield Refiled(folder.name, key, filing)
        total = self._ask(folder, "folder_status", folder.raw, ["MESSAGES"])[b"MESSAGES"] if count >= 1_000 else count
        if total > count + 100:
            yield Notice(
                "The server shows only the newest part of a folder. Add an export of it for the rest.", folder.name
            )
        if len(uids) == count and total <= count + 100:
            folder.removed = tuple(filings.keys() - {f"{folder.validity}:{uid}" for uid in kept})
        else:  # What is not listed may still be there.
            folder.complete = False

    def _filings(self, folder: _Folder, uids: set[int], count: int, cursor: str) -> Iterator[tuple[int, Filing]]:
        if self.gmail and uids:
            since = int(cursor.rpartition(" ")[2] or 0)
            touched = sorted(uids & self._search(folder, count, "MODSEQ", since) if since else uids)
            for start in range(0, len(touched), BATCH):
                answer = self._ask(folder, "fetch", touched[start : start + BATCH], ["FLAGS", "X-GM-LABELS"])
                yield from (
                    (uid, _filing(folder, data[b"FLAGS"], data.get(b"X-GM-LABELS"))) for uid, data in answer.items()
                )
        elif uids:
            found = {flag or b"\\Seen": self._search(folder, count, word) for word, flag in _SEARCHED.items()}
            found[b"\\Seen"] = uids - found[b"\\Seen"]
            yield from ((uid, _filing(folder, [flag for flag in found if uid in found[flag]], None)) for uid in uids)

    def _download(self, folder: _Folder, uids: list[int]) -> Iterator[Change]:
        """The newest first. Sizes are looked at before bodies, so that no answer is huge."""
        for end in range(len(uids), 0, -BATCH):
            chunk = uids[max(0, end - BATCH) : end]
            sizes = {
                uid: data.get(b"RFC822.SIZE", 0) for uid, data in self._fetch(folder, chunk, ["RFC822.SIZE"]).items()
            }
            batches: list[list[int]] = [[]]
            for uid in reversed(chunk):
                if sizes.get(uid, 0) > MAX_MESSAGE:
                    yield from self._copies(folder, [uid], Gap.OVER_LIMIT)
                    continue
                if batches[-1] and sum(sizes.get(other, 0) for other in batches[-1]) + sizes.get(uid, 0) > BATCH_BYTES:
                    batches.append([])
                batches[-1].append(uid)
            for batch in batches:
                yield from self._copies(folder, batch, None)

    def _copies(self, folder: _Folder, uids: list[int], gap: Gap | None) -> Iterator[Change]:
        items = ["FLAGS", "INTERNALDATE", "BODY.PEEK[]<0.50000>" if gap else "BODY.PEEK[]"]
        answer = self._fetch(folder, uids, [*items, "X-GM-LABELS", "X-GM-MSGID"] if self.gmail else items)
        for uid in uids:
            data = answer.get(uid, {})
            if not (raw := data.get(b"BODY[]<0>" if gap else b"BODY[]")):
                folder.complete = False
                yield Notice(
                    "The server would not hand over some messages. Each sync asks for them again.", folder.name
                )
                continue
            self._drops = 0
            received = int(data[b"INTERNALDATE"].timestamp()) if data.get(b"INTERNALDATE") else 0
            link = f"https://mail.google.com/mail/#all/{int(data[b'X-GM-MSGID']):x}" if b"X-GM-MSGID" in data else ""
            filing = _filing(folder, data.get(b"FLAGS", ()), data.get(b"X-GM-LABELS"))
            yield Copy(folder.name, f"{folder.validity}:{uid}", filing, raw, max(0, received), link, gap)

    def _fetch(self, folder: _Folder, uids: list[int], items: list[str]) -> dict[int, Any]:
        """A batch that fails is halved, until only the message at fault is left out."""
        try:
            return dict(self._ask(folder, "fetch", uids, items))
        except (*DROPPED, IMAPClient.Error, ValueError):
            if self._drops > RECONNECTIONS:
                hang_up(self.client)
                self.client, self._open, self._drops = self._connect(), None, RECONNECTIONS
            if len(uids) <= 1:
                return {}
        return self._fetch(folder, uids[: len(uids) // 2], items) | self._fetch(folder, uids[len(uids) // 2 :], items)


def _filing(folder: _Folder, flags: Any, labels: Any) -> Filing:
    bits = Flag.UNREAD.value * (b"\\Seen" not in flags) + Flag.STARRED.value * (b"\\Flagged" in flags)
    filing = Filing(folder.place, bits)
    if labels is not None:
        names = [
            imap_utf7.decode(label if isinstance(label, bytes) else str(label).encode()).lstrip("\\")
            for label in labels
        ]
        labelled = filing_of(sorted(names) + {Place.SPAM: ["Spam"], Place.TRASH: ["Trash"]}.get(folder.place, []))
        filing = labelled._replace(flags=labelled.flags | bits)
    if b"\\Deleted" in flags:
        return filing._replace(place=filing.place.trashed)
    return filing._replace(place=Place.DRAFTS) if b"\\Draft" in flags else filing
