"""Admitting or refusing each request, before any route sees it and before its body is read."""

import secrets
from collections.abc import Collection
from dataclasses import dataclass
from http import HTTPStatus

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.types import Message as Event

from rotstift.messages import Message
from rotstift.project import Project
from rotstift.project.raters import OWNER
from rotstift.tables import MAX_FILE_BYTES
from rotstift.web.rendering.html import refusal
from rotstift.web.state.desk import Desk

HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "media-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
}
# What the page of a refusal needs. They are the same for everyone, and say nothing about a project.
PUBLIC_FILES = ("/static/base.css", "/static/icon.svg")
MEGABYTE = 2**20
# Room for a form's other fields around a file of the largest size.
MAX_BODY_BYTES = MAX_FILE_BYTES + MEGABYTE


@dataclass(frozen=True, slots=True)
class Visitor:
    """Someone whom the guard has admitted."""

    rater: str
    local: bool  # came by the printed link: the owner, or in a package its rater
    project: Project | None  # the only one they are admitted to, though another may be opened before their turn

    @property
    def is_owner(self) -> bool:
        return self.rater == OWNER


class Guard:
    """The outermost application, which checks a request's host, origin, secret and size."""

    def __init__(self, app: ASGIApp, desk: Desk, hosts: Collection[str], port: int, *, network: bool) -> None:
        """On the `network`, only raters' links count: the owner's pages are for this machine alone."""
        self._app, self._desk, self._network = app, desk, network
        self._scheme, usual_port = ("https", 443) if network else ("http", 80)
        self._hosts = {host if port == usual_port else f"{host}:{port}" for host in hosts}
        # Browsers share cookies between ports, and two projects may be open side by side.
        self._cookie = f"rotstift-{port}"

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(event: Event) -> None:
            if event["type"] == "http.response.start":
                headers = MutableHeaders(scope=event)
                headers.update(HEADERS)
                headers["Cache-Control"] = "private, no-cache" if scope["path"].startswith("/static/") else "no-store"
            await send(event)

        response = await self._refuse_or_admit(Request(scope))
        await (response or self._app)(scope, receive, send_guarded)

    async def _refuse_or_admit(self, request: Request) -> Response | None:
        """Return a refusal or a redirect, or else note the visitor in the request's scope and return None."""
        host, writes = request.headers.get("host", "").lower(), request.method not in ("GET", "HEAD")
        if host not in self._hosts:
            return refusal(
                request, HTTPStatus.BAD_REQUEST, Message("Rotstift does not answer under this address. Use your link.")
            )
        if self._foreign(request, f"{self._scheme}://{host}", writes):
            return refusal(
                request, HTTPStatus.FORBIDDEN, Message("This request came from another site and was refused.")
            )
        if not writes and request.scope["path"] in PUBLIC_FILES:
            return None
        link = None if writes else request.query_params.get("key")
        secret = link or request.cookies.get(self._cookie, "")
        visitor = self._local(secret) or await run_in_threadpool(self._invited, secret)
        if visitor is None:
            return refusal(
                request,
                HTTPStatus.FORBIDDEN,
                Message("Open the link that Rotstift printed or that you were given, or ask for a new one."),
            )
        if link and not visitor.local and self._local(request.cookies.get(self._cookie, "")):
            return refusal(
                request,
                HTTPStatus.CONFLICT,
                Message("This browser is the owner's. Open a rater's link in a private window."),
            )
        if link:
            response = RedirectResponse("/", HTTPStatus.SEE_OTHER)
            response.set_cookie(self._cookie, link, httponly=True, secure=self._network, samesite="lax")
            return response
        length = request.headers.get("content-length", "" if "transfer-encoding" in request.headers else "0")
        if not length.isdecimal() or int(length) > MAX_BODY_BYTES:
            too_large = Message("An upload may have {most} MB. Split the file.", most=MAX_FILE_BYTES // MEGABYTE)
            return refusal(request, HTTPStatus.REQUEST_ENTITY_TOO_LARGE, too_large)
        request.scope["visitor"] = visitor
        return None

    @staticmethod
    def _foreign(request: Request, own: str, writes: bool) -> bool:
        """Return whether another site made this request."""
        origin, site = request.headers.get("origin"), request.headers.get("sec-fetch-site")
        if origin is not None:
            return origin.lower() != own
        # Following a link from a mail is harmless; being embedded or posted to is not.
        followed = not writes and request.headers.get("sec-fetch-mode") == "navigate"
        return site not in (None, "same-origin", "none") and not followed

    def _local(self, secret: str) -> Visitor | None:
        """Return the visitor who has the secret of the printed link."""
        if self._network or not secrets.compare_digest(secret.encode(errors="replace"), self._desk.secret.encode()):
            return None
        project = self._desk.project
        package_for = project.settings.package_for if project else ""
        return Visitor(package_for or OWNER, local=True, project=project)

    def _invited(self, secret: str) -> Visitor | None:
        """Return the visitor who has the secret of a rater's link."""
        with self._desk.lock:
            project = self._desk.project
            rater = project.raters.by_link(secret) if project and secret.isascii() else None
        return Visitor(rater.id, local=False, project=project) if rater else None
