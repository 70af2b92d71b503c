"""Several raters: their links, their items, the sample rated twice, and packages for those who work offline."""

import socket

from starlette.responses import Response

from rotstift.messages import Message
from rotstift.project import double_rating, transfer
from rotstift.project.raters import Role
from rotstift.project.store import SUFFIX
from rotstift.web.rendering import link
from rotstift.web.routing import Access, Routes, Visit, download, go
from rotstift.web.uploads import Upload

routes = Routes()


@routes.get("/raters", Access.OWNER)
def raters(visit: Visit) -> Response:
    return _page(visit)


def _page(visit: Visit, rater: str = "") -> Response:
    """With a rater, their new link. It is shown once, since only its hash is kept."""
    project, sharing = visit.project, visit.desk.sharing
    address = sharing.listener.address if sharing else str(visit.request.base_url).rstrip("/")
    invitation = rater and link(f"{address}/", key=project.raters.new_link(rater))
    return visit.render(
        "raters.html",
        raters=[found for found in project.raters.all().values() if found.role is not Role.FILE],
        invited=rater,
        invitation=invitation,
        sheets=visit.page(project.included),
        agreement=double_rating.agreement(project),
        host=socket.gethostname(),
    )


@routes.post("/raters", Access.OWNER)
def invite(visit: Visit) -> Response:
    return _page(visit, visit.text("rater") or visit.project.raters.add(visit.text("name")))


@routes.post("/raters/revoke", Access.OWNER)
def revoke(visit: Visit) -> Response:
    rater = visit.project.raters.get(visit.text("rater"))
    visit.project.raters.revoke(rater.id)
    visit.tell(Message("The link of {name} no longer works. Their decisions stay.", name=rater.name))
    return go("/raters")


@routes.post("/raters/assign", Access.OWNER)
def assign(visit: Visit) -> Response:
    listed = (sheet for sheet in visit.project.included if f"rater-{sheet.number}" in visit.form)
    visit.project.define([], {sheet.item.id: visit.text(f"rater-{sheet.number}") or None for sheet in listed})
    visit.tell(Message("Saved."))
    return go("/raters", page=visit.text("page"))


@routes.post("/raters/sample", Access.OWNER)
def draw_sample(visit: Visit) -> Response:
    double_rating.draw(visit.project, visit.whole("size"))
    return go("/raters")


@routes.post("/raters/package", Access.OWNER, slow=True)
def package(visit: Visit) -> Response:
    project = visit.project
    rater = project.raters.get(visit.text("rater"))
    name = f"{project.settings.title} - {rater.name}{SUFFIX}"
    return download(name, lambda path: transfer.pack(project, rater.id, path))


@routes.post("/raters/merge", Access.OWNER)
def merge(visit: Visit) -> Response:
    with Upload(visit.files("files")) as upload:
        for path in upload.paths:
            visit.tell(transfer.merge(visit.project, path).summary())
    return go("/raters")


@routes.post("/share", Access.OWNER)
def share(visit: Visit) -> Response:
    start, host, port = visit.request.app.state.share, visit.text("host"), visit.whole("port")
    if files := [*visit.files("certificate"), *visit.files("key")]:
        with Upload(files[:2]) as upload:
            start(visit.desk, host, port, *upload.paths)
    else:
        start(visit.desk, host, port)
    return go("/raters")


@routes.post("/share/stop", Access.OWNER)
def stop_sharing(visit: Visit) -> Response:
    visit.desk.stop_sharing()
    return go("/raters")
