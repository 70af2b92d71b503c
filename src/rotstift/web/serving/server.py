"""The application, the listeners that serve it, and running them until the program ends."""

import asyncio
import mimetypes
import sys
import threading
import webbrowser
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from http import HTTPStatus
from pathlib import Path

import uvicorn
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles
from threadpoolctl import threadpool_limits

from rotstift.errors import InputError
from rotstift.messages import Message
from rotstift.web import pages
from rotstift.web.pages import sharing
from rotstift.web.rendering.html import link, refusal
from rotstift.web.routing.guard import Guard
from rotstift.web.serving import certificates, ports
from rotstift.web.serving.sockets import LOOPBACK, listen
from rotstift.web.state.desk import Desk, Sharing

LOCAL_HOSTS = (LOOPBACK, "localhost")
# How long a listener that is stopped waits for the requests under way.
SHUTDOWN_SECONDS = 3
# A reply gives up the interpreter's lock often, and each time waits this long for an item that is being prepared.
SWITCH_SECONDS = 0.0002

# On Windows these come from the registry, where other programs leave types under which no browser runs a script.
for _suffix, _type in ((".js", "text/javascript"), (".css", "text/css"), (".svg", "image/svg+xml")):
    mimetypes.add_type(_type, _suffix)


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


class Listener:
    """A server in a thread of its own: on loopback, or with a `host` and its `certificate` and key, on the network."""

    def __init__(self, desk: Desk, port: int = 0, host: str = "", certificate: tuple[Path, Path] | None = None) -> None:
        _favour_quick_replies()
        self._socket = listen(host if certificate else LOOPBACK, port)
        self.port = port = self._socket.getsockname()[1]
        app = create_app(desk, port, [host], network=True) if certificate else create_app(desk, port)
        self.address = f"https://{host}:{port}" if certificate else f"http://{LOOPBACK}:{port}"
        config = uvicorn.Config(
            app,
            lifespan="off",
            ws="none",
            # An access log would hold links' secrets and what was searched for.
            access_log=False,
            log_level="error",
            proxy_headers=False,
            server_header=False,
            timeout_graceful_shutdown=SHUTDOWN_SECONDS,
            ssl_certfile=certificate[0] if certificate else None,
            ssl_keyfile=certificate[1] if certificate else None,
        )
        config.load()
        self._server = uvicorn.Server(config)
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()
        self._addresses = {self.address} if certificate else {f"http://{name}:{port}" for name in LOCAL_HOSTS}
        self._desk = desk
        desk.addresses |= self._addresses

    def _run(self) -> None:
        # Windows' usual loop closes the listening socket for good when a client drops while it is being accepted.
        with asyncio.Runner(loop_factory=asyncio.SelectorEventLoop) as runner:
            runner.run(self._server.serve([self._socket]))

    def link(self, secret: str) -> str:
        """Return the link that admits whoever has this secret."""
        return link(f"{self.address}/", key=secret)

    def wait(self) -> None:
        """Return when the server has stopped."""
        # In short steps, since Windows delivers Ctrl-C only between them.
        while self._thread.is_alive():
            self._thread.join(0.2)

    def stop(self, *, wait: bool = True) -> None:
        self._desk.addresses -= self._addresses
        self._server.should_exit = True
        if wait:
            self.wait()
            self._socket.close()


def _favour_quick_replies() -> None:
    """Set the two things for the whole process without which a key press takes over 100 ms at 5,000 learners."""
    # A decision's matrices are small. More threads only spin, and double its CPU time on cores that the browser needs.
    threadpool_limits(1, "blas")
    sys.setswitchinterval(SWITCH_SECONDS)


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
    """Yield the owner's listener. Further ones take the raters' links of each project that is opened meanwhile."""
    listeners = [Listener(desk, port) if port else _on_a_preferred_port(desk)]

    def admit_raters() -> None:
        for linked in ports.of_links(desk.project) if desk.project else ():
            if all(listener.port != linked for listener in listeners):
                with suppress(InputError):  # The Raters page says that these links do not work.
                    listeners.append(Listener(desk, linked))

    try:
        desk.after_open = admit_raters
        admit_raters()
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
