"""Refusing learners' requests that are foreign, too large or too frequent, before any body is read."""

import time
from collections.abc import Collection, Hashable
from http import HTTPStatus

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.types import Message as Event

from rotstift.messages import Message
from rotstift.project.giving.turns import MAX_RECORDING_BYTES
from rotstift.web.rendering.html import language_of
from rotstift.web.routing.guard import HEADERS

# Room for the longest answer, with every character escaped.
MAX_REQUEST_BYTES = 8192
RECORDING_PATH = "/recording"
TOO_FREQUENT = Message("Too many tries. Wait a minute, then try again.")
_REMEMBERED = 20_000


class RateLimit:
    """Lets each key do something `burst` times at once, and then `per_second` times a second."""

    def __init__(self, burst: int, per_second: float) -> None:
        self._interval, self._leeway = 1 / per_second, (burst - 1) / per_second
        self._busy_until: dict[Hashable, float] = {}

    def exceeded(self, key: Hashable) -> bool:
        return self._busy_until.get(key, 0) - time.monotonic() > self._leeway

    def count(self, key: Hashable) -> None:
        now = time.monotonic()
        self._busy_until[key] = max(now, self._busy_until.pop(key, 0)) + self._interval
        if len(self._busy_until) > _REMEMBERED:
            del self._busy_until[next(iter(self._busy_until))]  # the one that was counted longest ago

    def allows(self, key: Hashable) -> bool:
        """Count one more time, unless that is too many."""
        if self.exceeded(key):
            return False
        self.count(key)
        return True


def address_of(request: Request) -> str:
    return request.client.host if request.client else ""


def refuse(request: Request, status: HTTPStatus, message: Message) -> Response:
    return PlainTextResponse(message.text(language_of(request)), status)


class Gate:
    """The outermost application of the learners' port."""

    def __init__(self, app: ASGIApp, hosts: Collection[str]) -> None:
        self._app, self._hosts = app, hosts
        self._by_connection = RateLimit(60, 20)
        # A whole room may share one address.
        self._by_address = RateLimit(10_000, 1000)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(event: Event) -> None:
            if event["type"] == "http.response.start":
                MutableHeaders(scope=event).update(HEADERS | {"Cache-Control": "no-store"})
            await send(event)

        if refusal := self._refusal(Request(scope)):
            refusal.headers["Connection"] = "close"  # or the rest of its body would still be read
        await (refusal or self._app)(scope, receive, send_guarded)

    def _refusal(self, request: Request) -> Response | None:
        headers = request.headers
        if not (self._by_connection.allows(request.client) and self._by_address.allows(address_of(request))):
            return refuse(request, HTTPStatus.TOO_MANY_REQUESTS, TOO_FREQUENT)
        host = headers.get("host", "").lower()
        if host.partition(":")[0] not in self._hosts:
            message = Message("Rotstift does not answer under this address. Use your link.")
            return refuse(request, HTTPStatus.BAD_REQUEST, message)
        if headers.get("origin", f"//{host}").lower().partition("//")[2] != host:
            message = Message("This request came from another site and was refused.")
            return refuse(request, HTTPStatus.FORBIDDEN, message)
        length = "" if "transfer-encoding" in headers else headers.get("content-length", "0")
        most = MAX_RECORDING_BYTES if request.scope["path"] == RECORDING_PATH else MAX_REQUEST_BYTES
        if not length.isdecimal() or int(length) > most:
            return refuse(request, HTTPStatus.REQUEST_ENTITY_TOO_LARGE, Message("This request is too large."))
        return None
