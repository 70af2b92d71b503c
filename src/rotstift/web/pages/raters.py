"""Several raters: their links, their items, the sample rated twice, and packages for those who work offline."""

import logging
import socket
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import urlsplit

from starlette.responses import Response

from rotstift.errors import RotstiftError
from rotstift.messages import Localised, Message
from rotstift.project import SUFFIX, double_rating, transfer
from rotstift.project.grading.sheet import Sheet
from rotstift.project.raters import Rater, Role
from rotstift.web.forms import clashes
from rotstift.web.forms.fields import Field
from rotstift.web.rendering.html import link
from rotstift.web.routing.routes import Access, Routes
from rotstift.web.routing.visit import Visit, go
from rotstift.web.state.uploads import Upload

USUAL_SHARING_PORT = 8443

routes = Routes()


@routes.get("/raters", Access.OWNER)
def raters(visit: Visit) -> Response:
    return _page(visit)


def _page(visit: Visit, invited: str = "") -> Response:
    """Render the page, with a new link for an `invited` rater. That is shown once, since only its hash is kept."""
    project, sharing = visit.project, visit.desk.sharing
    own_address = str(visit.request.base_url).rstrip("/")
    address = sharing.listener.address if sharing else own_address
    invitation = link(f"{address}/", key=project.raters.new_link(invited, address)) if invited else ""
    listed, sheets = _listed(visit), visit.page(project.included)
    assignments = _assignments(visit, sheets.rows)
    # Sharing again under the same name and port brings the links for the network back.
    shared = [rater.link_address for rater in listed if rater.link_address.startswith("https:")]
    earlier = urlsplit(shared[-1] if shared else "")
    return visit.render(
        "raters.html",
        raters=listed,
        addresses={own_address, address, *visit.desk.addresses},
        invited=invited,
        invitation=invitation,
        sheets=sheets,
        assignments=assignments,
        shown=clashes.shown(assignments),
        agreement=double_rating.agreement(project),
        host=earlier.hostname or socket.gethostname(),
        port=earlier.port or USUAL_SHARING_PORT,
    )


def _listed(visit: Visit) -> list[Rater]:
    """Return the raters who are people, and not the score columns of files."""
    return [rater for rater in visit.project.raters.all().values() if rater.role is not Role.FILE]


def _assignments(visit: Visit, sheets: Iterable[Sheet]) -> dict[str, Field]:
    """Return for each item the list that gives it to a rater."""
    choices: dict[str, Localised | str] = {"": Message("anyone")}
    choices |= {rater.id: rater.name_in(visit.language) for rater in _listed(visit) if not rater.removed}
    return {
        f"rater-{sheet.number}": Field(Message("Item {item}", item=sheet.item.id), sheet.assignee or "", choices)
        for sheet in sheets
    }


@routes.post("/raters", Access.OWNER)
def invite(visit: Visit) -> Response:
    return _page(visit, visit.text("rater") or visit.project.raters.add(visit.text("name")))


@routes.post("/raters/rename", Access.OWNER)
def rename(visit: Visit) -> Response:
    visit.project.raters.rename(visit.text("rater"), visit.text("new_name"))
    visit.tell(Message("Saved. The new name stands beside earlier decisions too."))
    return go("/raters")


@routes.post("/raters/revoke", Access.OWNER)
def revoke(visit: Visit) -> Response:
    rater = visit.project.raters.get(visit.text("rater"))
    freed = visit.project.raters.revoke(rater.id)
    visit.tell(Message("The link of {name} no longer works. Their decisions stay.", name=rater.name))
    return _shut_out(visit, rater, freed)


@routes.post("/raters/remove", Access.OWNER)
def remove(visit: Visit) -> Response:
    rater = visit.project.raters.get(visit.text("rater"))
    freed = visit.project.raters.remove(rater.id)
    visit.tell(Message("{name} was removed. Their decisions stay, under their name.", name=rater.name))
    return _shut_out(visit, rater, freed)


def _shut_out(visit: Visit, rater: Rater, freed: int) -> Response:
    """Finish shutting out a rater, of whose items `freed` are now open to anyone."""
    visit.desk.leave(rater.id)
    if freed:
        visit.tell(Message("Items that were theirs and are now open to anyone: {n}.", n=freed))
    return go("/raters")


@routes.post("/raters/bring-back", Access.OWNER)
def bring_back(visit: Visit) -> Response:
    visit.project.raters.bring_back(visit.text("rater"))
    return go("/raters")


@routes.post("/raters/assign", Access.OWNER)
@clashes.asks_about_clashes
def assign(visit: Visit) -> Response:
    sheets, turn = visit.project.sheets.values(), visit.whole("turn", 0)
    changed = clashes.changes(visit.form, _assignments(visit, sheets))
    if changed or not turn:
        items = {f"rater-{sheet.number}": sheet.item.id for sheet in sheets}
        visit.project.define([], {items[name]: rater or None for name, rater in changed.items()})
        visit.tell(Message("Saved."))
    return go("/raters", page=turn or visit.text("page"))


@routes.post("/raters/sample", Access.OWNER)
def draw_sample(visit: Visit) -> Response:
    double_rating.draw(visit.project, visit.whole("size"))
    return go("/raters")


@routes.post("/raters/package", Access.OWNER)
def package(visit: Visit) -> Response:
    project = visit.project
    rater = project.raters.get(visit.text("rater"))
    name, with_audio = f"{project.settings.title} - {rater.name}{SUFFIX}", bool(visit.text("audio"))
    return visit.download(name, lambda path: transfer.pack(project, rater.id, path, with_audio=with_audio))


@routes.post("/raters/merge", Access.OWNER)
def merge(visit: Visit) -> Response:
    with Upload(visit.files("files")) as upload:
        visit.tell(*(_merged(visit, upload, path) for path in upload.paths))
    return go("/raters")


def _merged(visit: Visit, upload: Upload, path: Path) -> Message:
    """Merge one package and say how it went. Its failure takes nothing from the others."""
    try:
        return Message(
            "{file} was merged. {result}", file=path.name, result=transfer.merge(visit.project, path).summary()
        )
    except RotstiftError as error:
        problem = upload.explain(error)
    except Exception:
        logging.getLogger(__name__).exception("A package could not be merged")
        problem = Message("Rotstift met a fault of its own. The terminal shows the cause.")
    return Message("{file} was not merged. {problem}", file=path.name, problem=problem)
