"""The start page: the projects that there are, opening one, and taking a dropped file."""

from contextlib import ExitStack
from pathlib import Path

from starlette.responses import PlainTextResponse, Response

from rotstift.errors import InputError
from rotstift.files import is_database, projects_folder
from rotstift.project import Project
from rotstift.tables import SUFFIXES, Plan
from rotstift.web.routing.routes import Access, Routes
from rotstift.web.routing.visit import Visit, go
from rotstift.web.state import recent
from rotstift.web.state.dropped import open_dropped
from rotstift.web.state.uploads import Upload
from rotstift.web.state.waiting import WaitingImport

routes = Routes()


@routes.get("/start", Access.LOCAL)
def start(visit: Visit) -> Response:
    if visit.opened:
        return go("/")
    page = visit.page(recent.known_projects(), recent.MOST_RECENT)
    projects = recent.listed(page.rows)
    return visit.render("start.html", page=page, projects=projects, folder=projects_folder(), suffixes=SUFFIXES)


def open_known(visit: Visit) -> Project:
    """Open the project that the field `path` names, which must be one that the start page lists."""
    path = Path(visit.text("path"))
    if path not in recent.known_projects():
        raise InputError("This project has been moved or deleted. Drop its file on this page.")
    if visit.opened and visit.opened.path.resolve() == path:
        return visit.opened
    project = Project(path)
    visit.desk.open(project)
    return project


@routes.post("/open", Access.LOCAL)
def reopen(visit: Visit) -> Response:
    open_known(visit)
    return go("/")


@routes.post("/close", Access.LOCAL)
def close(visit: Visit) -> Response:
    visit.desk.close()
    return go("/start")


def _begun(visit: Visit) -> WaitingImport | None:
    """Return the upload that these files continue. It leaves the desk until they are saved."""
    token = visit.text("upload")
    if token and (waiting := visit.desk.waiting.take(token)):
        return waiting
    if token:
        raise InputError("This upload was broken off. Drop the files again.")
    return None


def _receive(visit: Visit, begun: WaitingImport | None, into: Path | None, *, folders: bool = False) -> WaitingImport:
    files, items = visit.files("files"), next(iter(visit.files("items")), None)
    if begun is None:
        return WaitingImport(Upload(files, items, folders=folders), into)
    begun.upload.add(files, items, folders=folders)
    return begun


@routes.post("/upload/part", Access.OWNER)
def upload_part(visit: Visit) -> Response:
    """Take some of many recordings, and reply with the token by which the rest follow."""
    begun, opened = _begun(visit), visit.opened
    with visit.unlocked():
        waiting = _receive(visit, begun, opened.path if opened else None, folders=True)
    visit.desk.waiting.add(waiting)
    return PlainTextResponse(waiting.token)


@routes.post("/upload", Access.OWNER)
def upload(visit: Visit) -> Response:
    """Take dropped files: open them if they are a project, or else read them as a sitting and show the result."""
    begun, opened = _begun(visit), visit.opened
    plan = Plan.from_json(opened.last_reading()) if opened else Plan()
    with ExitStack() as unless_kept:
        with visit.unlocked():
            waiting = _receive(visit, begun, opened.path if opened else None)
            received = unless_kept.enter_context(waiting.upload)
            is_project = opened is None and is_database(received.paths[0])
            if not is_project:
                waiting.reading = waiting.read(plan)
        desk = visit.desk
        if is_project:
            project, note = open_dropped(received.paths[0])
            desk.open(project)
            desk.tell(project.settings.package_for or visit.rater, [note], about=project)
            return go("/")
        desk.waiting.add(waiting)
        unless_kept.pop_all()
    return go("/import", upload=waiting.token)
