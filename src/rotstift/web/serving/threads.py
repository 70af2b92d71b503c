"""Serving an application from a thread of its own."""

import asyncio
import mimetypes
import socket
import sys
import threading
from pathlib import Path

import uvicorn
from starlette.types import ASGIApp
from threadpoolctl import threadpool_limits

from rotstift.web.serving.capacity import roomy_loop

# How long a server that is stopped waits for the requests under way.
SHUTDOWN_SECONDS = 3
# A reply gives up the interpreter's lock often, and each time waits this long for an item that is being prepared.
SWITCH_SECONDS = 0.0002

# On Windows these come from the registry, where other programs leave types under which no browser runs a script.
for _suffix, _type in ((".js", "text/javascript"), (".css", "text/css"), (".svg", "image/svg+xml")):
    mimetypes.add_type(_type, _suffix)


class ServerThread:
    """A running server on a listening socket, over TLS if it has a `certificate` and its key."""

    def __init__(self, app: ASGIApp, listening: socket.socket, certificate: tuple[Path, Path] | None) -> None:
        _favour_quick_replies()
        self._socket = listening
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

    def _run(self) -> None:
        with asyncio.Runner(loop_factory=roomy_loop) as runner:
            runner.run(self._server.serve([self._socket]))

    def wait(self) -> None:
        """Return when the server has stopped."""
        # In short steps, since Windows delivers Ctrl-C only between them.
        while self._thread.is_alive():
            self._thread.join(0.2)

    def stop(self, *, wait: bool = True) -> None:
        self._server.should_exit = True
        if wait:
            self.wait()
            self._socket.close()


def _favour_quick_replies() -> None:
    """Set the two things for the whole process without which a key press takes over 100 ms at 5,000 learners."""
    # A decision's matrices are small. More threads only spin, and double its CPU time on cores that the browser needs.
    threadpool_limits(1, "blas")
    sys.setswitchinterval(SWITCH_SECONDS)
