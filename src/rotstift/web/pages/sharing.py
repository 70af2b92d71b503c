"""Putting the project on the network, and taking it off again."""

from collections.abc import Callable
from pathlib import Path

from starlette.responses import Response

from rotstift.web.routing.routes import Access, Routes
from rotstift.web.routing.visit import Visit, go
from rotstift.web.state.desk import Desk, Sharing
from rotstift.web.state.uploads import Upload


def routes_for(share: Callable[[Desk, str, int, Path | None, Path | None], Sharing]) -> Routes:
    """Return the routes. The server hands in `share`, because that starts a server which needs these routes."""
    routes = Routes()

    @routes.post("/share", Access.OWNER)
    def start_sharing(visit: Visit) -> Response:
        host, port = visit.text("host"), visit.whole("port")
        if files := [*visit.files("certificate"), *visit.files("key")]:
            with Upload(files[:2]) as upload:  # one file may hold both
                share(visit.desk, host, port, upload.paths[0], upload.paths[-1])
        else:
            share(visit.desk, host, port, None, None)
        return go("/raters")

    @routes.post("/share/stop", Access.OWNER)
    def stop_sharing(visit: Visit) -> Response:
        visit.desk.stop_sharing()
        return go("/raters")

    return routes
