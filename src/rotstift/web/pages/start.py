"""From a file to an open project: dropping it, checking what was read, and reopening."""

import shutil
from contextlib import suppress
from pathlib import Path

from starlette.responses import Response

from rotstift.errors import InputError, ProjectError
from rotstift.files import digest, is_database, projects_folder, replacing
from rotstift.imitation import RUBRIC_NAMES
from rotstift.messages import Message
from rotstift.project import Project, importing
from rotstift.project.store import Store
from rotstift.records import Kind
from rotstift.tables import SUFFIXES
from rotstift.web import labels, recent
from rotstift.web.routing import Access, Routes, Visit, go
from rotstift.web.uploads import Upload

routes = Routes()


@routes.get("/start", Access.LOCAL)
def start(visit: Visit) -> Response:
    if visit.opened:
        return go("/")
    return visit.render("start.html", recent=recent.projects(), folder=projects_folder(), suffixes=SUFFIXES)


@routes.post("/open", Access.LOCAL)
def reopen(visit: Visit) -> Response:
    path = Path(visit.text("path"))
    if path not in recent.projects():
        raise InputError("This project has been moved or deleted. Drop its file on this page.")
    visit.desk.open(Project(path))
    return go("/")


@routes.post("/close", Access.LOCAL)
def close(visit: Visit) -> Response:
    visit.desk.close()
    return go("/start")


@routes.post("/upload", Access.OWNER, slow=True)
def upload(visit: Visit) -> Response:
    received = Upload(visit.files("files"), next(iter(visit.files("items")), None))
    if visit.opened is None and is_database(received.paths[0]):
        with received:
            return _open_copy(visit, received.paths[0])
    received.read(**importing.last_reading(visit.opened.store) if visit.opened else {})
    visit.desk.set_upload(received)
    return go("/import")


def _open_copy(visit: Visit, file: Path) -> Response:
    """Dropping the same file again continues the copy that was made of it."""
    Project(file, shared=True, upgrade=False).close()
    dropped = digest(file)
    path = next((path for path in recent.projects() if _made_from(path, dropped)), None)
    if path is None:
        path = recent.free_path(file.stem)
        with replacing(path) as scratch:
            shutil.copyfile(file, scratch)
    project = Project(path)
    importing.remember_inputs(project.store, [dropped])
    visit.desk.open(project)
    note = Message("You are working on a copy, {file}. Next time, choose it from the recent projects.", file=path)
    visit.desk.notices[project.settings.package_for or visit.rater].append(note)
    return go("/")


def _made_from(project: Path, dropped: str) -> bool:
    with suppress(ProjectError), Store(project) as store:
        return importing.is_input(store, dropped)
    return False


@routes.get("/import", Access.LOCAL)
def check(visit: Visit) -> Response:
    received = visit.desk.upload
    if received is None:
        return go("/")
    sitting, error, changes = received.sitting, received.error, None
    if sitting and visit.opened:
        try:
            changes = importing.preview(visit.project.store, sitting)
        except InputError as refused:
            sitting, error = None, refused
    return visit.render(
        "import.html",
        upload=received,
        sitting=sitting,
        error=error and error.message,
        changes=changes,
        changed=visit.page(changes.changed if changes else ()),
        has_scores=any(r.score is not None for r in sitting.responses) if sitting else False,
        rubrics=RUBRIC_NAMES if sitting and any(item.kind is Kind.IMITATION for item in sitting.items) else (),
    )


def _pending(visit: Visit) -> Upload:
    if visit.desk.upload is None:
        raise InputError("Choose a file first.")
    return visit.desk.upload


@routes.post("/import/options", Access.OWNER, slow=True)
def read_again(visit: Visit) -> Response:
    picked = {role: [name for name in visit.texts(role) if name] for role in ("response", *labels.COLUMNS)}
    columns = {role: names for role, names in picked.items() if names}
    _pending(visit).read(attempts=visit.text("attempts", "last"), columns=columns, scale=visit.text("scale") or None)
    return go("/import")


@routes.post("/import/cancel", Access.OWNER)
def cancel(visit: Visit) -> Response:
    visit.desk.set_upload(None)
    return go("/")


@routes.post("/import", Access.OWNER)
def confirm(visit: Visit) -> Response:
    received, desk = _pending(visit), visit.desk
    if received.sitting is None:
        raise InputError("Choose a file first.")
    # One of several files may be named after a learner.
    name = Message("Several files").text(visit.language) if received.paths[1:] else received.paths[0].name
    scores_from = name if visit.text("scores") else ""
    if visit.opened:
        changes = visit.project.add(received.sitting, scores_from=scores_from, redefine=received.items is not None)
        desk.set_upload(None)
        visit.tell(changes.summary())
        return go("/")
    chosen = {name: value for name in ("language", "rubric") if (value := visit.text(name))}
    shipped_rubric(chosen.get("rubric", RUBRIC_NAMES[0]))
    project = Project.create(
        desk.new_project or recent.free_path(Path(name).stem),
        received.sitting,
        scores_from=scores_from,
        owner=visit.text("owner").strip() or Message("Owner").text(visit.language),
        **desk.settings | chosen,
    )
    desk.new_project = None
    desk.open(project)
    visit.tell(Message("The project is saved as {file}.", file=project.path))
    return go("/items")


def shipped_rubric(name: str) -> str:
    """A name from the page must never be read as a path."""
    if name not in RUBRIC_NAMES:
        raise InputError("There is no rubric “{name}”. Choose one from the list.", name=name[:40])
    return name
