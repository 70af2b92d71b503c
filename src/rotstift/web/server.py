"""The application, and the sockets that it listens on."""

import asyncio
import gc
import ipaddress
import mimetypes
import os
import socket
import sys
import threading
import webbrowser
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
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
from rotstift.web import certificates, pages, ports
from rotstift.web.desk import Desk, Sharing
from rotstift.web.guard import Guard
from rotstift.web.rendering import link, refusal

LOOPBACK = "127.0.0.1"
LOCAL_HOSTS = (LOOPBACK, "localhost")

# On Windows these come from the registry, where other programs leave types under which no browser runs a script.
for _suffix, _type in ((".js", "text/javascript"), (".css", "text/css"), (".svg", "image/svg+xml")):
    mimetypes.add_type(_type, _suffix)


def create_app(desk: Desk, port: int, hosts: Collection[str] = LOCAL_HOSTS, *, network: bool = False) -> Guard:
    app = Starlette(
        routes=[*pages.ROUTES, Mount("/static", StaticFiles(packages=[("rotstift.web", "static")]))],
        exception_handlers={HTTPException: _no_such_page, Exception: _fault},
    )
    app.state.desk = desk
    app.state.share = share
    return Guard(app, desk, hosts, port, network=network)


def _no_such_page(request: Request, error: Exception) -> Response:
    status = error.status_code if isinstance(error, HTTPException) else 400
    return refusal(request, status, Message("There is no such page. Go back to the overview."))


def _fault(request: Request, error: Exception) -> Response:
    return refusal(request, 500, Message("Rotstift met a fault of its own. The terminal shows the cause."))


class Listener:
    """The pages on one socket: on loopback, or with a `host` and its `certificate` and key, on the network."""

    def __init__(self, desk: Desk, port: int = 0, host: str = "", certificate: tuple[Path, Path] | None = None) -> None:
        _favour_quick_replies()
        self._socket = _listen(_interface(host) if certificate else LOOPBACK, port)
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
            timeout_graceful_shutdown=3,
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
        return link(f"{self.address}/", key=secret)

    def wait(self) -> None:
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
    # A decision's matrices are small, and their threads would spin on the core that the browser needs.
    threadpool_limits(1, "blas")
    # A full collection walks through every response of the sitting, which takes longer than a key press may.
    gc.set_threshold(100_000, 20, 100)
    # A reply gives up the interpreter's lock often, and each time waits this long for an item that is being prepared.
    sys.setswitchinterval(0.0002)


def _interface(host: str) -> str:
    """An address is listened on alone. A name may stand for any of the machine's addresses."""
    with suppress(ValueError):
        return str(ipaddress.IPv4Address(host))
    return LOOPBACK if host == "localhost" else ""


def _listen(interface: str, port: int) -> socket.socket:
    try:
        bound = socket.create_server((interface, port))
    except (OSError, OverflowError) as error:
        cause = os.strerror(error.errno) if isinstance(error, OSError) and error.errno else error
        raise InputError("Port {port} cannot be used ({cause}). Choose another.", port=port, cause=cause) from error
    # Connections inherit this. Without it, a small reply can wait 40 ms for the browser's acknowledgement.
    bound.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return bound


def share(desk: Desk, host: str, port: int, certificate: Path | None = None, key: Path | None = None) -> Sharing:
    """Let raters in from the network, over TLS: with the given certificate, or else with one of our own making."""
    if desk.sharing:
        raise InputError("The project is on the network already. Stop that first.")
    host = certificates.checked_host(host)
    files = (certificate, key or certificate) if certificate else certificates.self_signed(host)
    fingerprint = certificates.fingerprint(*files)
    desk.sharing = Sharing(Listener(desk, port, host, files), fingerprint)
    return desk.sharing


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
