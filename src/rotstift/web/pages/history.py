"""The list of a project's imports and merges, where the owner adds a later export, merges, and undoes either."""

from starlette.responses import Response

from rotstift.errors import InputError
from rotstift.messages import Message
from rotstift.project import audits, history, privacy
from rotstift.tables import SUFFIXES, quoted
from rotstift.web.routing.routes import Access, Routes
from rotstift.web.routing.visit import Visit, go

routes = Routes()


@routes.get("/imports", Access.OWNER)
def imports(visit: Visit) -> Response:
    project = visit.project
    return visit.render(
        "imports.html",
        entries=visit.page(history.entries(project)[::-1]),
        learners=sorted(map(history.label, project.people.values()), key=str.casefold),
        hidden_learners=len(privacy.undone_learners(project)),
        auditing=audits.running(project) is not None,
        suffixes=SUFFIXES,
    )


@routes.post("/imports/undo", Access.OWNER)
def undo_entry(visit: Visit) -> Response:
    entry = history.undo(visit.project, visit.whole("entry"))
    visit.tell(Message("Undone: {what}. Every decision is kept.", what=entry.what))
    return go("/imports")


@routes.post("/imports/restore", Access.OWNER)
def restore_entry(visit: Visit) -> Response:
    entry = history.restore(visit.project, visit.whole("entry"))
    visit.tell(Message("Restored: {what}.", what=entry.what))
    return go("/imports")


@routes.post("/imports/merge-learners", Access.OWNER)
def merge_learners(visit: Visit) -> Response:
    keep, other = (_learner_id(visit, visit.text(name).strip()) for name in ("keep", "other"))
    visit.tell(history.merge_learners(visit.project, keep, other).what)
    return go("/imports")


def _learner_id(visit: Visit, typed: str) -> str:
    """Return the id of the one learner whom a text names: as the list offers them, by their id, or by their name."""
    learners = visit.project.people.values()
    found = [own.id for own in learners if typed in (history.label(own), own.id)]
    found = found or [own.id for own in learners if typed.casefold() in (own.name.casefold(), own.id.casefold())]
    if len(found) != 1:
        raise InputError("{name} names no single learner. Choose one from the list.", name=quoted([typed]))
    return found[0]


@routes.post("/imports/merge-items", Access.OWNER)
def merge_items(visit: Visit) -> Response:
    visit.tell(history.merge_items(visit.project, visit.text("keep"), visit.text("other")).what)
    return go("/imports")


@routes.post("/imports/erase", Access.OWNER)
def erase_undone(visit: Visit) -> Response:
    if not visit.text("sure"):
        raise InputError("Tick the box to confirm. An erasure cannot be undone.")
    privacy.erase_undone(visit.project)
    visit.tell(Message("The learners of the undone imports were erased."))
    return go("/imports")
