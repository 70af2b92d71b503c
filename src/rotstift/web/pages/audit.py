"""The blind audit: what one takes, starting it, and the results of all."""

from starlette.responses import Response

from rotstift.errors import InputError
from rotstift.project import audits
from rotstift.project.grading.sheet import Sheet
from rotstift.project.queues import Queue
from rotstift.web.routing.routes import Access, Routes
from rotstift.web.routing.visit import Visit, go

routes = Routes()


def _scope(visit: Visit) -> list[Sheet]:
    """Return the items to audit: the chosen one, or all."""
    return [visit.sheet()] if visit.text("item") else visit.project.included


@routes.get("/audit", Access.OWNER)
def audit(visit: Visit) -> Response:
    project = visit.graded
    running, scope = audits.running(project), _scope(visit)
    return visit.render(
        "audit.html",
        running=running,
        pending=len(audits.pending(project)),
        proposal=None if running else audits.propose(project, scope),
        scope=scope,
        claims=audits.claims(project),
    )


@routes.post("/audit", Access.OWNER)
def start_audit(visit: Visit) -> Response:
    if visit.text("show"):
        return go("/audit", item=visit.text("item"))
    audits.start(visit.project, _scope(visit))
    return go("/grade", queue=Queue.AUDIT) if audits.running(visit.project) else go("/audit")


@routes.post("/audit/give-up", Access.OWNER)
def give_up(visit: Visit) -> Response:
    running = audits.running(visit.project)
    if running and visit.whole("audit", running.id) != running.id:
        raise InputError("Another audit has begun since this page was opened. Reload it.")
    audits.give_up(visit.project)
    return go("/audit")
