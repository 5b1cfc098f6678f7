"""A mailbox behind the Gmail API. There is one folder, a copy's key is Gmail's id, and the cursor is a history id."""

import base64
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any

from radlayer.errors import SourceFault
from radlayer.sources.changes import Change, Checkpoint, Copy, Estimate, Filing, Flag, Known, Notice, Refiled
from radlayer.sources.provider_api import ProviderApi, Refused
from radlayer.verdict import Place

BASE = "https://gmail.googleapis.com/gmail/v1/users/me/"
QUOTA = 6_000
"""Units a minute for one user of a project made since May 2026."""

_FOLDER = "."
_PLACES = {"SPAM": Place.SPAM, "DRAFT": Place.DRAFTS, "SENT": Place.SENT}
_FLAGS = {
    "UNREAD": Flag.UNREAD,
    "STARRED": Flag.STARRED,
    "IMPORTANT": Flag.IMPORTANT,
    "CATEGORY_PROMOTIONS": Flag.PROMOTION,
    "CATEGORY_SOCIAL": Flag.PROMOTION,
}


class Gmail:
    remote = True

    def __init__(
        self, api: ProviderApi, mailbox: str, quota: int = QUOTA, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self.api, self.mailbox, self.quota, self.clock = api, mailbox, quota, clock
        self._free_at = clock()
        self._missed = False

    def changes(self, known: Known) -> Iterator[Change]:
        try:
            yield from self._changes(known)
        except Refused as refusal:
            raise SourceFault(
                f"Gmail refused a request ({refusal.status} {refusal.reason}). Check that the Gmail API is enabled for"
                " your project, that its daily quota is not spent, and that your administrator allows it."
            ) from None
        finally:
            self.api.close()

    def _changes(self, known: Known) -> Iterator[Change]:
        profile = self._get("profile", 1)
        if profile["emailAddress"].lower() != self.mailbox:
            raise SourceFault(f"The sign-in belongs to another mailbox. Run `{self.api.again}`.")
        self.labels = {label["id"]: label["name"] for label in self._get("labels", 1).get("labels", [])}
        yield from self._forwarding()
        filings, cursor, self._missed = known.filings(_FOLDER), known.cursors().get(_FOLDER, ""), False
        try:
            touched = self._history(cursor) if cursor else None
        except Refused as refusal:
            if refusal.status != 404:
                raise
            touched = None  # The history has expired.
        ids = self._listing() if touched is None else touched
        removed = filings.keys() - set(ids) if touched is None else set()
        fresh = [id for id in ids if id not in filings]
        yield Estimate(len(fresh))
        for id in fresh:
            yield from self._message(id, None, removed)
        if touched is None:
            yield from self._relabelled(filings, removed)
        for id in filings.keys() & set(touched or ()):
            yield from self._message(id, filings[id], removed)
        if self._missed:
            yield Notice("Gmail would not hand over some messages. Each sync asks for them again.", "")
        # The id was taken before the listing, so the next sync replays whatever changed meanwhile.
        yield Checkpoint(_FOLDER, Place.SENT, cursor if self._missed else str(profile["historyId"]), tuple(removed))

    def _get(self, path: str, units: int, **parameters: object) -> dict[str, Any]:
        """Paced to nine tenths of the quota, with a burst of five seconds' worth."""
        now = self.clock()
        self._free_at = max(self._free_at, now) + units * 60 / (0.9 * self.quota)
        if self._free_at - now > 5:
            self.api.sleep(self._free_at - now - 5)
        return self.api.json(path, parameters or None)

    def _pages(self, path: str, units: int, **parameters: object) -> Iterator[dict[str, Any]]:
        page = self._get(path, units, maxResults=500, **parameters)
        yield page
        while token := page.get("nextPageToken"):
            page = self._get(path, units, maxResults=500, pageToken=token, **parameters)
            yield page

    def _listing(self, **parameters: object) -> list[str]:
        pages = self._pages("messages", 5, includeSpamTrash="true", **parameters)
        return list(dict.fromkeys(message["id"] for page in pages for message in page.get("messages", [])))

    def _history(self, cursor: str) -> list[str]:
        """The messages that anything happened to, the latest first."""
        records = [
            record for page in self._pages("history", 2, startHistoryId=cursor) for record in page.get("history", [])
        ]
        kinds = ("messagesAdded", "messagesDeleted", "labelsAdded", "labelsRemoved")
        return list(
            dict.fromkeys(
                event["message"]["id"]
                for record in reversed(records)
                for kind in kinds
                for event in record.get(kind, [])
            )
        )

    def _message(self, id: str, before: Filing | None, removed: set[str]) -> Iterator[Change]:
        """Content is downloaded once. Only labels change afterwards."""
        try:
            message = self._get(f"messages/{id}", 20 if before else 60, format="minimal" if before else "raw")
        except Refused as refusal:
            if refusal.status == 403:
                raise
            if refusal.status == 404:
                removed.add(id)
            else:
                self._missed = True
            return
        filing = self._filing(message.get("labelIds", []))
        if before is None and not message.get("raw"):
            self._missed = True
        elif before is None:
            raw, link = base64.urlsafe_b64decode(message["raw"] + "=="), f"https://mail.google.com/mail/#all/{id}"
            yield Copy(
                _FOLDER, id, filing, raw, int(message.get("internalDate", 0)) // 1000, link if id.isalnum() else ""
            )
        elif filing != before:
            yield Refiled(_FOLDER, id, filing)

    def _relabelled(self, filings: dict[str, Filing], removed: set[str]) -> Iterator[Change]:
        """Listing each label costs far less than asking about each message."""
        labels = defaultdict(list)
        for label in self.labels if filings else ():
            for id in self._listing(labelIds=label):
                labels[id].append(label)
        for id in filings.keys() - removed:
            if (filing := self._filing(labels[id])) != filings[id]:
                yield Refiled(_FOLDER, id, filing)

    def _filing(self, labels: list[str]) -> Filing:
        place = next((place for label, place in _PLACES.items() if label in labels), Place.MAIL)
        flags = sum({_FLAGS[label].value for label in labels if label in _FLAGS})
        names = sorted(self.labels.get(label, label) for label in labels if label != "UNREAD")
        return Filing(place.trashed if "TRASH" in labels else place, flags, "\n".join(names))

    def _forwarding(self) -> Iterator[Notice]:
        automatic = self._get("settings/autoForwarding", 1)
        targets = [automatic.get("emailAddress", "")] if automatic.get("enabled") else []
        targets += [
            rule.get("action", {}).get("forward", "") for rule in self._get("settings/filters", 1).get("filter", [])
        ]
        domain = self.mailbox.partition("@")[2]
        for target in dict.fromkeys(filter(None, targets)):
            if domain == "gmail.com" or not target.lower().endswith(f"@{domain}"):
                yield Notice(
                    "Mail is being forwarded to an outside address. If you did not set that up,"
                    " the account may be compromised.",
                    target,
                )
