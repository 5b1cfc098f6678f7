"""A mailbox behind Microsoft Graph. Folders and copies go by their immutable ids, and a cursor is a delta link."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from typing import Any, NamedTuple
from urllib.parse import quote

from radlayer.errors import SourceFault
from radlayer.sources.changes import Change, Checkpoint, Copy, Estimate, Filing, Flag, Known, Notice, Refiled, vanished
from radlayer.sources.provider_api import ProviderApi, Refused
from radlayer.verdict import Place

BASE = "https://graph.microsoft.com/v1.0/"

_HEADERS = {"Prefer": 'IdType="ImmutableId", odata.maxpagesize=500'}
_FIELDS = "isRead,isDraft,flag,receivedDateTime,parentFolderId"
_WELL_KNOWN = {
    "sentitems": Place.SENT,
    "inbox": Place.MAIL,
    "drafts": Place.DRAFTS,
    "outbox": Place.DRAFTS,
    "deleteditems": Place.TRASH,
    "junkemail": Place.SPAM,
}


class _Folder(NamedTuple):
    id: str
    path: str
    place: Place


class Graph:
    """One request at a time, well within the four that Microsoft allows for a mailbox."""

    remote = True

    def __init__(self, api: ProviderApi, shared: str = "") -> None:
        self.api, self.root = api, f"users/{quote(shared, safe='@')}" if shared else "me"

    def changes(self, known: Known) -> Iterator[Change]:
        try:
            yield from self._changes(known)
        except Refused as refusal:
            raise SourceFault(
                f"Microsoft refused a request ({refusal.status} {refusal.reason})."
                f" Check that you may read this mailbox, then run `{self.api.again}`."
            ) from None
        finally:
            self.api.close()

    def _changes(self, known: Known) -> Iterator[Change]:
        places = {}
        for name, place in _WELL_KNOWN.items():
            with suppress(Refused):
                places[self._json(f"{self.root}/mailFolders/{name}")["id"]] = place
        folders = list(self._folders(f"{self.root}/mailFolders", "", Place.MAIL, places))
        cursors, fresh, checkpoints = known.cursors(), list[tuple[_Folder, dict[str, Any]]](), {}
        for folder in folders:
            filings = known.filings(folder.id)
            items, link, complete = self._delta(folder, cursors.get(folder.id, ""))
            removed = filings.keys() - items.keys() if complete else set()
            for id, item in items.items():
                if "@removed" in item or (id in filings and "isRead" not in item):
                    item = self._look_up(id)
                if not item or item.get("parentFolderId", folder.id) != folder.id:
                    removed.add(id)
                elif id not in filings:
                    fresh.append((folder, item))
                elif (filing := _filing(folder, item)) != filings[id]:
                    yield Refiled(folder.id, id, filing)
            checkpoints[folder.id] = Checkpoint(folder.id, folder.place, link, tuple(removed))
        yield Estimate(len(fresh))
        fresh.sort(key=lambda pair: (pair[0].place >= Place.MAIL, pair[1].get("receivedDateTime", "")), reverse=True)
        for folder, item in fresh:
            try:
                yield self._copy(folder, item)
            except Refused as refusal:
                if refusal.status != 404:  # Keep the old cursor, so that the message is reported again.
                    checkpoints[folder.id] = checkpoints[folder.id]._replace(cursor=cursors.get(folder.id, ""))
                    yield Notice(
                        "Microsoft would not hand over some messages. Each sync asks for them again.", folder.path
                    )
        yield from checkpoints.values()
        yield from vanished(known, set(checkpoints))

    def _json(self, url: str, parameters: dict[str, Any] | None = None) -> dict[str, Any]:
        return self.api.json(url, parameters, _HEADERS)

    def _pages(self, url: str, parameters: dict[str, Any] | None) -> Iterator[dict[str, Any]]:
        page = self._json(url, parameters)
        yield page
        while link := page.get("@odata.nextLink"):
            page = self._json(link)
            yield page

    def _folders(self, url: str, above: str, place: Place, places: dict[str, Place]) -> Iterator[_Folder]:
        for item in [item for page in self._pages(url, {"$top": 100}) for item in page.get("value", [])]:
            if not item.get("@odata.type", "").endswith("SearchFolder"):
                folder = _Folder(item["id"], f"{above}{item['displayName']}", places.get(item["id"], place))
                yield folder
                if item.get("childFolderCount"):
                    children = f"{self.root}/mailFolders/{quote(folder.id, safe='')}/childFolders"
                    yield from self._folders(children, f"{folder.path}/", folder.place, places)

    def _delta(self, folder: _Folder, cursor: str) -> tuple[dict[str, dict[str, Any]], str, bool]:
        """The last word on each changed message, the next cursor, and whether this listed the whole folder."""
        start = f"{self.root}/mailFolders/{quote(folder.id, safe='')}/messages/delta"
        items, link = dict[str, dict[str, Any]](), ""
        try:
            for page in self._pages(cursor or start, None if cursor else {"$select": _FIELDS}):
                items |= {item["id"]: item for item in page.get("value", [])}
                link = page.get("@odata.deltaLink", link)
        except Refused as refusal:
            if cursor and (refusal.status == 410 or refusal.reason.lower() in ("syncstatenotfound", "resyncrequired")):
                return self._delta(folder, "")
            raise
        return items, link, not cursor

    def _look_up(self, id: str) -> dict[str, Any]:
        """A message that moved out and back is reported only as removed."""
        try:
            return self._json(f"{self.root}/messages/{quote(id, safe='')}", {"$select": _FIELDS})
        except Refused as refusal:
            if refusal.status != 404:
                raise
            return {}

    def _copy(self, folder: _Folder, item: dict[str, Any]) -> Copy:
        id = quote(item["id"], safe="")
        if not (raw := self.api.get(f"{self.root}/messages/{id}/$value", None, _HEADERS).content):
            raise Refused(204, "")
        received = (
            int(datetime.fromisoformat(item["receivedDateTime"]).timestamp()) if "receivedDateTime" in item else 0
        )
        return Copy(
            folder.id,
            item["id"],
            _filing(folder, item),
            raw,
            max(0, received),
            f"https://outlook.office.com/mail/deeplink/read/{id}",
        )


def _filing(folder: _Folder, item: dict[str, Any]) -> Filing:
    starred = item.get("flag", {}).get("flagStatus") == "flagged"
    flags = Flag.UNREAD.value * (not item.get("isRead", True)) + Flag.STARRED.value * starred
    return Filing(Place.DRAFTS if item.get("isDraft") else folder.place, flags, folder.path)
