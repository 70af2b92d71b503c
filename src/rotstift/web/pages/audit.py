"""The blind audit: what one takes, starting it, and the results of all."""

from starlette.responses import Response

from rotstift.errors import InputError
from rotstift.messages import Message
from rotstift.project import audits, double_rating, queues
from rotstift.project.grading.sheet import Sheet
from rotstift.project.queues import Queue
from rotstift.report.page import Number
from rotstift.web.routing.routes import Access, Routes
from rotstift.web.routing.visit import Visit, decimal_number, go

routes = Routes()


def _scope(visit: Visit) -> list[Sheet]:
    """Return the items to audit: the chosen one, those that are scored automatically, or all."""
    if visit.text("item") == "scored":
        return _scored(visit) or visit.project.included
    return [visit.sheet()] if visit.text("item") else visit.project.included


def _scored(visit: Visit) -> list[Sheet]:
    return [sheet for sheet in visit.project.included if sheet.kind.has_rubric]


@routes.get("/audit", Access.OWNER)
def audit(visit: Visit) -> Response:
    project = visit.graded
    audits.conclude(project)  # an import may have taken away the answers that it waited for
    running, scope, claims = audits.running(project), _scope(visit), audits.claims(project)
    numbers = {sheet.number for sheet in scope}
    return visit.render(
        "audit.html",
        running=running,
        progress=audits.progress(project),
        proposal=None if running else audits.propose(project, scope),
        scope=scope,
        some_scored=0 < len(_scored(visit)) < len(project.included),
        not_checked=audits.not_checked(project),
        doubtful=any(answer.item in numbers for answer in queues.waiting(project, Queue.DOUBTFUL, visit.rater)),
        claims=claims,
        can_go_on=audits.can_go_on(project),
        agreement=double_rating.agreement(project),
    )


def _to_the_audit(visit: Visit) -> Response:
    return go("/grade", queue=Queue.AUDIT) if audits.running(visit.project) else go("/audit")


@routes.post("/audit", Access.OWNER)
def start_audit(visit: Visit) -> Response:
    if visit.text("show"):
        return go("/audit", item=visit.text("item"))
    audits.start(visit.project, _scope(visit))
    return _to_the_audit(visit)


@routes.post("/audit/go-on", Access.OWNER)
def go_on(visit: Visit) -> Response:
    if not audits.running(visit.project):  # as after a double click
        audits.go_on(visit.project)
    return _to_the_audit(visit)


@routes.post("/audit/target", Access.OWNER)
def adopt_target(visit: Visit) -> Response:
    """Make the raters' agreement, as the page showed it, the target."""
    project = visit.project
    project.configure(target=decimal_number(visit.text("target")))
    audits.follow_target(project)
    visit.tell(Message("The target is now {share}.", share=Number.exact_percent(project.settings.target)))
    return go("/raters" if visit.text("back") == "/raters" else "/audit")


@routes.post("/audit/give-up", Access.OWNER)
def give_up(visit: Visit) -> Response:
    running = audits.running(visit.project)
    if running and visit.whole("audit", running.id) != running.id:
        raise InputError("Another audit has begun since this page was opened. Reload it.")
    audits.give_up(visit.project)
    return go("/audit")
