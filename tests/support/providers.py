"""Stand-ins for the Gmail API and Microsoft Graph, written from their documentation."""

import base64
import json
from urllib.parse import parse_qsl, urlsplit

from tests.support.mail import ME


def ok(body):
    return 200, {}, json.dumps(body).encode()


def error(status, reason="", **headers):
    return status, headers, json.dumps({"error": {"code": reason, "errors": [{"reason": reason}]}}).encode()


class Provider:
    """`faults` maps the end of a path to the answers that it gives first."""

    def __init__(self):
        self.mail, self.log, self.faults, self.requests, self.url = {}, [], {}, [], ""

    def put(self, id, message, *where):
        self.mail[id] = message, where
        self.log.append(id)

    def delete(self, id):
        del self.mail[id]
        self.log.append(id)

    def __call__(self, request):
        url = urlsplit(request.path)
        self.requests.append(request)
        for ending, answers in self.faults.items():
            if url.path.endswith(ending) and answers:
                return answers.pop(0)
        return self.answer(url.path.strip("/").split("/"), dict(parse_qsl(url.query)))


def page(items, number):
    """One item on every second page, with an empty page between. Also gives the next page's number, or zero."""
    return items[number // 2 :][: 1 - number % 2], (number + 1) * (number + 1 < 2 * len(items))


class Gmail(Provider):
    forwarding = ""
    address = ME

    def answer(self, path, query):
        match path:
            case ["profile"]:
                return ok({"emailAddress": self.address, "historyId": str(len(self.log))})
            case ["labels"]:
                return ok({"labels": [{"id": id, "name": id} for id in ("INBOX", "SENT", "UNREAD", "STARRED")]})
            case ["settings", "autoForwarding"]:
                return ok({"enabled": bool(self.forwarding), "emailAddress": self.forwarding})
            case ["settings", "filters"]:
                return 204, {}, b""
            case ["messages"]:
                ids = [id for id, (_, labels) in self.mail.items() if query.get("labelIds", labels[0]) in labels]
                return self.paged("messages", [{"id": id} for id in reversed(ids)], query)
            case ["history"]:
                changed = self.log[int(query["startHistoryId"]) :]
                return self.paged("history", [{"labelsAdded": [{"message": {"id": id}}]} for id in changed], query)
            case ["messages", id] if id in self.mail:
                raw = base64.urlsafe_b64encode(bytes(self.mail[id][0])).decode().rstrip("=")
                return ok({"id": id, "labelIds": self.mail[id][1]} | ({"raw": raw} if query["format"] == "raw" else {}))
        return error(404, "notFound")

    def paged(self, name, items, query):
        items, following = page(items, int(query.get("pageToken", 0)))
        return ok({key: value for key, value in ((name, items), ("nextPageToken", following)) if value})


class Graph(Provider):
    def answer(self, path, query):
        match path[2:] if path[0] == "users" else path[1:]:
            case ["mailFolders"]:
                folders = [{"id": id, "displayName": id.title()} for id in ("inbox", "sentitems", "deleteditems")]
                return ok(
                    {"value": [folder | {"childFolderCount": int(folder["id"] == "inbox")} for folder in folders]}
                )
            case ["mailFolders", "inbox", "childFolders"]:
                return ok({"value": [{"id": "jobs", "displayName": "Jobs"}]})
            case ["mailFolders", "inbox" | "sentitems" | "deleteditems" as id]:
                return ok({"id": id})
            case ["mailFolders", folder, "messages", "delta"]:
                since = int(query.get("since", 0))
                items = [self.item(id, folder) for id in dict.fromkeys(self.log[since:])]
                items, following = page([i for i in items if since or "@removed" not in i], int(query.get("page", 0)))
                link = f"{self.url}/{'/'.join(path)}?since={since if following else len(self.log)}&page={following}"
                return ok({"value": items, "@odata.nextLink" if following else "@odata.deltaLink": link})
            case ["messages", id] if id in self.mail:
                return ok(self.item(id, self.mail[id][1][0]))
            case ["messages", id, "$value"] if id in self.mail:
                return 200, {}, bytes(self.mail[id][0])
        return error(404, "ErrorItemNotFound")

    def item(self, id, folder):
        where = self.mail.get(id, (None, [None]))[1]
        if where[0] != folder:
            return {"id": id, "@removed": {"reason": "deleted"}}
        return {"id": id, "parentFolderId": folder, "isRead": "unread" not in where}
