"""The question bank: reusing earlier sittings, and saying which item is which."""

from collections.abc import Sequence
from pathlib import Path

from starlette.responses import Response

from rotstift.errors import InputError, RotstiftError
from rotstift.messages import Message
from rotstift.project import bank
from rotstift.project.bank.report import SittingMatches
from rotstift.web.forms.effects import telling_effects
from rotstift.web.routing.routes import Access, Routes
from rotstift.web.routing.visit import Visit, go
from rotstift.web.state import recent
from rotstift.web.state.uploads import Upload

routes = Routes()


def _recent(visit: Visit) -> list[Path]:
    """Return the other recent projects. Only someone at this machine may see or use its files."""
    return [path for path in recent.projects() if path != visit.project.path.resolve()] if visit.visitor.local else []


def _chosen_paths(names: Sequence[str]) -> list[Path]:
    paths = [Path(name) for name in names]
    if not set(paths) <= set(recent.projects()):
        raise InputError("This project has been moved or deleted. Drop its file on this page.")
    return paths


def _sitting(visit: Visit) -> SittingMatches:
    for found in bank.matches(visit.project):
        if found.sitting.number == visit.whole("sitting"):
            return found
    raise InputError("This earlier sitting has been taken back or read again since. Reload this page.")


@routes.get("/bank", Access.OWNER)
def show(visit: Visit) -> Response:
    return visit.render("bank/page.html", sittings=bank.matches(visit.project), recent=_recent(visit))


@routes.post("/seed", Access.OWNER)
def reuse_files(visit: Visit) -> Response:
    project = visit.project
    with Upload(visit.files("file")) as upload, visit.unlocked():
        bank.reuse(project, *upload.paths)
    return go("/bank")


@routes.post("/bank/recent", Access.LOCAL)
def reuse_recent(visit: Visit) -> Response:
    project, paths = visit.project, _chosen_paths(visit.texts("earlier"))
    with visit.unlocked():
        bank.reuse(project, *paths)
    return go("/bank")


def begin_from_earlier(visit: Visit) -> Response | None:
    """Reuse what bank/choose.html has ticked in the project that was just made, and lead to the matching."""
    names, project = visit.texts("earlier"), visit.desk.project
    if not names or project is None:
        return None
    try:
        bank.reuse(project, *_chosen_paths(list(filter(None, names))))
    except RotstiftError as error:  # the new project is there all the same
        visit.desk.tell(visit.rater, [error.message], about=project)
    return go("/bank")


@routes.post("/bank/match", Access.OWNER)
def match(visit: Visit) -> Response:
    """Save the matching as it stands on the page, which confirms its guesses."""
    found = _sitting(visit)
    fields = {row.sheet.item.id: f"earlier-{row.sheet.number}" for row in found.matches}
    # An id is sent as its position, since a browser would change the line breaks in it.
    theirs = {str(at): item.id for at, item in enumerate(found.items)}
    chosen = {item: theirs.get(visit.text(field)) for item, field in fields.items() if field in visit.form}
    with telling_effects(visit):
        bank.match(visit.project, found.sitting, chosen)
    return go("/bank")


@routes.post("/bank/by-id", Access.OWNER)
def match_by_id(visit: Visit) -> Response:
    found = _sitting(visit)
    with telling_effects(visit):
        bank.match(visit.project, found.sitting, {item: item for item in found.namesakes})
    return go("/bank")


@routes.post("/bank/take-back", Access.OWNER)
def take_back(visit: Visit) -> Response:
    sitting = _sitting(visit).sitting
    bank.take_back(visit.project, sitting)
    visit.tell(Message("“{sitting}” is no longer reused.", sitting=sitting.title))
    return go("/bank")
