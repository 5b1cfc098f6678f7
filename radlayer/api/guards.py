"""What every HTTP request passes first, on the API and on the review page alike."""

import ipaddress
import math
import time
from collections import OrderedDict
from collections.abc import Iterable
from typing import Any
from urllib.parse import urlsplit

from fastapi import FastAPI
from fastapi.telemetry import TelemetryConfig
from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from radlayer.settings import LOOPBACK

MAX_BODY = 1 << 20
MAX_CLIENTS = 50_000


def bare_application(**options: Any) -> FastAPI:
    """With no generated pages, no redirects, and none of FastAPI's telemetry, which a variable could turn on."""
    silent: TelemetryConfig = {"tracing": False, "metrics": False, "logs": False, "auto_configure": False}
    return FastAPI(openapi_url=None, redirect_slashes=False, telemetry=silent, **options)


def refusal(status: int, text: str, headers: dict[str, str] | None = None) -> JSONResponse:
    return JSONResponse({"error": text}, status, headers)


class Guard:
    """Host and Origin checks stop a web page from reaching a server on the visitor's own machine."""

    def __init__(self, app: ASGIApp, hosts: Iterable[str] = ()) -> None:
        self.app, self.hosts = app, {*LOOPBACK, *(host.lower() for host in hosts)}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        headers = Headers(scope=scope)
        if foreign := self._foreign(headers.get("host", ""), headers.get("origin")):
            return await foreign(scope, receive, send)
        length = headers.get("content-length", "0")
        body, more = b"", True
        too_large = length.isdigit() and (len(length) > 9 or int(length) > MAX_BODY)
        while more and not too_large:
            message = await receive()
            body, more = body + message.get("body", b""), message.get("more_body", False)
            too_large = len(body) > MAX_BODY
        if too_large:
            return await refusal(413, f"The request is over the limit of {MAX_BODY:,} bytes.")(scope, receive, send)
        unread: list[Message] = [{"type": "http.request", "body": body}]

        async def replay() -> Message:
            return unread.pop() if unread else await receive()

        return await self.app(scope, replay, send)

    def _foreign(self, host: str, origin: str | None) -> JSONResponse | None:
        if _hostname(f"//{host}") not in self.hosts:
            return refusal(421, "This server does not answer to that host name. See --allow-host.")
        if origin is not None and origin.partition("://")[2].lower() != host.lower():
            return refusal(403, "Requests from other sites are refused.")
        return None


def _hostname(url: str) -> str:
    try:
        return "" if "@" in url else urlsplit(url).hostname or ""
    except ValueError:
        return ""


class RateLimit:
    """A bucket for each address, or IPv6 /64, that holds a minute's calls and fills evenly."""

    def __init__(self, per_minute: int) -> None:
        self.per_minute = per_minute
        self._full_at: OrderedDict[str, float] = OrderedDict()

    def wait(self, address: str) -> int:
        """Seconds until this address may call again. Zero lets it, and counts the call."""
        if ":" in address:
            try:
                address = str(ipaddress.ip_network(f"{address}/64", strict=False))
            except ValueError:
                address = ""
        now = time.monotonic()
        full_at = max(self._full_at.pop(address, now), now)
        excess = full_at + 60 / self.per_minute - now - 60
        self._full_at[address] = full_at if excess > 1e-6 else full_at + 60 / self.per_minute
        if len(self._full_at) > MAX_CLIENTS:
            self._full_at.popitem(last=False)
        return math.ceil(excess) if excess > 1e-6 else 0
