"""An HTTP client that can only GET, and only below one provider's address."""

import random
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import httpx2

from radlayer.errors import SourceFault

TRIES = 7
LONGEST_WAIT = 300

_THROTTLED = ("rateLimitExceeded", "userRateLimitExceeded")


class Refused(Exception):
    """The provider said no to this one request, and asking again would not help."""

    def __init__(self, status: int, reason: str) -> None:
        self.status, self.reason = status, reason


class ProviderApi:
    def __init__(
        self, base: str, token: Callable[[], str], again: str, sleep: Callable[[float], None] = time.sleep
    ) -> None:
        """`token` gets a new access token, and `again` is the command that signs in anew."""
        self.base, self.again, self.sleep = httpx2.URL(base), again, sleep
        self._new_token, self._token = token, ""
        self._client: httpx2.Client | None = None

    def get(
        self, url: str, parameters: dict[str, Any] | None = None, headers: dict[str, str] | None = None
    ) -> httpx2.Response:
        """`url` is relative to the base, or a paging link. Waits out throttling. Raises Refused or SourceFault."""
        target = self.base.join(url)
        if (target.scheme, target.netloc) != (self.base.scheme, self.base.netloc) or target.userinfo:
            raise SourceFault("The provider gave a link to another host. radlayer did not follow it.")
        self._client = self._client or httpx2.Client(timeout=60)
        renewed = False
        for attempt in range(TRIES):
            self._token, wait = self._token or self._new_token(), min(64, 2**attempt) + random.random()
            with suppress(httpx2.RequestError):
                response = self._client.get(
                    target, params=parameters, headers={**(headers or {}), "Authorization": f"Bearer {self._token}"}
                )
                status, reason = response.status_code, _reason(response)
                if status in (200, 204):  # Gmail answers an empty list with no content.
                    return response
                if status == 401 and renewed:
                    raise SourceFault(f"The sign-in has expired. Run `{self.again}`.")
                if status == 401:
                    self._token, renewed = "", True
                    continue
                if status < 500 and status != 429 and reason not in _THROTTLED:
                    raise Refused(status, reason)
                with suppress(KeyError, ValueError):
                    wait = max(0, float(response.headers["Retry-After"]))
                if attempt == TRIES - 1 and status >= 500:
                    raise Refused(status, reason)
            if wait > LONGEST_WAIT:
                break
            self.sleep(wait)
        raise SourceFault("The provider cannot be reached, or asks for a long pause. The next sync goes on from here.")

    def json(
        self, url: str, parameters: dict[str, Any] | None = None, headers: dict[str, str] | None = None
    ) -> dict[str, Any]:
        response = self.get(url, parameters, headers)
        try:
            return dict(response.json()) if response.content else {}
        except (ValueError, TypeError):
            raise SourceFault("The provider's answer was not JSON. Check for a proxy or a captive portal.") from None

    def close(self) -> None:
        if self._client:
            self._client.close()
            self._client = None


def _reason(response: httpx2.Response) -> str:
    """Google's `reason`, or Microsoft's `code`."""
    if response.status_code == 200:
        return ""
    try:
        error = response.json()["error"]
        reason = error["errors"][0]["reason"] if "errors" in error else error["code"]
        return "".join(filter(str.isalnum, str(reason)))[:60]
    except (ValueError, LookupError, TypeError):
        return ""
