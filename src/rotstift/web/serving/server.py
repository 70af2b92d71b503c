"""The application, the listeners that serve it, and running them until the program ends."""

import threading
import webbrowser
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from http import HTTPStatus
from pathlib import Path

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles

from rotstift.errors import InputError
from rotstift.messages import Message
from rotstift.web import pages
from rotstift.web.pages import sharing
from rotstift.web.rendering.html import link, refusal
from rotstift.web.routing.guard import Guard
from rotstift.web.serving import certificates, ports
from rotstift.web.serving.open_test import OpenTest
from rotstift.web.serving.sockets import LOCAL_HOSTS, LOOPBACK, listen
from rotstift.web.serving.threads import ServerThread
from rotstift.web.state.desk import Desk, Sharing


def create_app(desk: Desk, port: int, hosts: Collection[str] = LOCAL_HOSTS, *, network: bool = False) -> Guard:
    """Return the application, behind a guard that admits only requests to these hosts and this port."""
    app = Starlette(
        routes=[*ROUTES, Mount("/static", StaticFiles(packages=[("rotstift.web", "static")]))],
        exception_handlers={HTTPException: _no_such_page, Exception: _fault},
    )
    app.state.desk = desk
    return Guard(app, desk, hosts, port, network=network)


def _no_such_page(request: Request, error: Exception) -> Response:
    status = error.status_code if isinstance(error, HTTPException) else HTTPStatus.BAD_REQUEST
    return refusal(request, status, Message("There is no such page. Go back to the overview."))


def _fault(request: Request, error: Exception) -> Response:
    message = Message("Rotstift met a fault of its own. The terminal shows the cause.")
    return refusal(request, HTTPStatus.INTERNAL_SERVER_ERROR, message)


class Listener(ServerThread):
    """Serves the project's pages: on loopback, or with a `host` and its `certificate` and key, on the network."""

    def __init__(self, desk: Desk, port: int = 0, host: str = "", certificate: tuple[Path, Path] | None = None) -> None:
        listening = listen(host if certificate else LOOPBACK, port)
        self.port = port = listening.getsockname()[1]
        app = create_app(desk, port, [host], network=True) if certificate else create_app(desk, port)
        self.address = f"https://{host}:{port}" if certificate else f"http://{LOOPBACK}:{port}"
        super().__init__(app, listening, certificate)
        self._addresses = {self.address} if certificate else {f"http://{name}:{port}" for name in LOCAL_HOSTS}
        self._desk = desk
        desk.addresses |= self._addresses

    def link(self, secret: str) -> str:
        """Return the link that admits whoever has this secret."""
        return link(f"{self.address}/", key=secret)

    def stop(self, *, wait: bool = True) -> None:
        self._desk.addresses -= self._addresses
        super().stop(wait=wait)


def share(desk: Desk, host: str, port: int, certificate: Path | None = None, key: Path | None = None) -> Sharing:
    """Let raters in from the network, over TLS: with the given certificate, or else with one of our own making."""
    if desk.sharing:
        raise InputError("The project is on the network already. Stop that first.")
    host = certificates.checked_host(host)
    files = (certificate, key or certificate) if certificate else certificates.self_signed(host)
    fingerprint = certificates.fingerprint(*files)
    desk.sharing = Sharing(Listener(desk, port, host, files), fingerprint)
    return desk.sharing


ROUTES = [*pages.ROUTES, *sharing.routes_for(share)]


def serve(desk: Desk, port: int, announce: Callable[[str], None], *, browser: bool) -> None:
    """Run until Ctrl-C, or until the system asks the program to end. Port 0 stands for the project's own."""
    with listening(desk, port) as listener:
        announce(listener.link(desk.secret))
        if browser:
            threading.Thread(target=webbrowser.open, args=[listener.link(desk.secret)], daemon=True).start()
        with suppress(KeyboardInterrupt):
            listener.wait()


@contextmanager
def listening(desk: Desk, port: int = 0) -> Iterator[Listener]:
    """Yield the owner's listener. Further ones take the raters and learners of each project that is opened."""
    listeners = [Listener(desk, port) if port else _on_a_preferred_port(desk)]

    def admit_others() -> None:
        if desk.project and not desk.open_test:
            desk.open_test = OpenTest.resumed(desk.project, desk.hearing.resume)
        for linked in ports.of_links(desk.project) if desk.project else ():
            if all(listener.port != linked for listener in listeners):
                with suppress(InputError):  # The Raters page says that these links do not work.
                    listeners.append(Listener(desk, linked))

    try:
        desk.after_open = admit_others
        admit_others()
        yield listeners[0]
    finally:
        desk.after_open = lambda: None
        for listener in listeners:
            listener.stop()


def _on_a_preferred_port(desk: Desk) -> Listener:
    for port in ports.preferred(desk.project):
        with suppress(InputError):
            return Listener(desk, port)
    return Listener(desk)
