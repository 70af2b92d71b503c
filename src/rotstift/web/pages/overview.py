"""Where the work stands, and the way to the next piece of it."""

from starlette.responses import Response

from rotstift.language.items import stored_languages
from rotstift.messages import Message
from rotstift.project import SUFFIX, acceptance, audits, queues, transfer, variants
from rotstift.project.grading.sheet import Sheet
from rotstift.project.queues import Queue
from rotstift.tables.summary import quoted
from rotstift.web.routing.routes import Access, Routes
from rotstift.web.routing.visit import Visit, go, whole_number

routes = Routes()


def _most_useful(visit: Visit) -> Sheet | Queue | None:
    """Return the item or queue that the visitor should work on next."""
    occupied = {answer.item for answer in visit.desk.presence(but=visit.rater).values()}
    return queues.most_useful(visit.project, visit.rater, occupied)


@routes.get("/", Access.RATER)
def overview(visit: Visit) -> Response:
    project = visit.project
    if visit.visitor.is_owner and project.gives_test and not any(sheet.rows for sheet in project.sheets.values()):
        return go("/give" if project.people or visit.desk.open_test else "/give/prepare")
    project.save_caches()
    sheets = project.open_to(visit.rater)
    has_work = _most_useful(visit) is not None
    not_checked = audits.not_checked(project)
    return visit.render(
        "overview.html",
        sheets=visit.page(sheets),
        done=sum(bool(sheet.ready and sheet.status.done and sheet not in not_checked) for sheet in sheets),
        not_checked=not_checked,
        responses=sum(len(sheet.rows) for sheet in sheets),
        backlog=queues.backlog(project, visit.rater),
        contradictions=sum(len(sheet.contradictions) for sheet in sheets if sheet.ready),
        has_work=has_work,
        without_points=variants.without_points(project),
        languages=stored_languages((sheet.item for sheet in sheets), project.settings.language),
        unclear_marks=[sheet for sheet in sheets if sheet.scale.direction_unclear],
        mixed=[sheet for sheet in sheets if sheet.ready and len(sheet.scorer_versions) > 1],
        presence=visit.desk.presence(but=visit.rater),
    )


@routes.get("/next", Access.RATER)
def next_work(visit: Visit) -> Response:
    work = _most_useful(visit)
    if isinstance(work, Sheet):
        return go("/grade", item=work.number)
    if work:
        return go("/grade", queue=work)
    return go("/finish" if visit.visitor.is_owner else "/")


@routes.post("/accept", Access.OWNER)
def accept(visit: Visit) -> Response:
    sheets = [visit.sheet(whole_number(number)) for number in visit.texts("item")]
    for sheet in sheets:
        acceptance.accept(visit.project, sheet)
    if accepted := [sheet.item.id for sheet in sheets if sheet.acceptance]:
        visit.tell(
            Message("Accepted as they stand, so that their inferred grades count: {items}.", items=quoted(accepted))
        )
    return go(visit.text("back") if visit.text("back") in ("/finish", "/placement") else "/")


@routes.post("/accept/withdraw", Access.OWNER)
def withdraw(visit: Visit) -> Response:
    acceptance.withdraw(visit.project, visit.sheet())
    return go("/", page=visit.text("page"))


@routes.post("/rescore", Access.OWNER)
def rescore(visit: Visit) -> Response:
    for number in visit.texts("item"):
        visit.project.rescore(visit.sheet(whole_number(number)))
    return go("/")


@routes.post("/prepare", Access.LOCAL)
def prepare_again(visit: Visit) -> Response:
    visit.desk.preparation.retry()
    return go("/")


@routes.post("/without-models", Access.LOCAL)
def without_models(visit: Visit) -> Response:
    """Do without pretrained models, for those kinds of item that could not be prepared."""
    unprepared = {*visit.project.unprepared, *visit.desk.preparation.failed()}
    for kind in {sheet.kind for sheet in unprepared}:
        visit.project.configure(**kind.without_models)
    return go("/")


@routes.post("/send-back", Access.LOCAL)
def send_back(visit: Visit) -> Response:
    """Send a copy of the open project: for a rater, the package with their decisions."""
    project = visit.project
    name = Message("{project} - graded", project=project.path.stem).text(visit.language)
    return visit.download(name + SUFFIX, lambda path: transfer.send_back(project, path))
