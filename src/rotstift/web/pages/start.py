"""From a file to an open project: dropping it, checking what was read, and reopening."""

from contextlib import ExitStack
from pathlib import Path

from starlette.responses import Response

from rotstift.errors import InputError
from rotstift.files import is_database, projects_folder
from rotstift.imitation import RUBRIC_NAMES
from rotstift.language.codes import language_choices
from rotstift.language.items import stored_languages
from rotstift.messages import Message
from rotstift.project import Project
from rotstift.project.kinds import KINDS
from rotstift.project.raters import UNNAMED_OWNER
from rotstift.project.settings import Settings
from rotstift.tables import SUFFIXES
from rotstift.web.forms.import_languages import language_groups, with_chosen
from rotstift.web.forms.settings_fields import shipped_rubric
from rotstift.web.pages.bank import begin_from_earlier
from rotstift.web.rendering import labels
from rotstift.web.routing.routes import Access, Routes
from rotstift.web.routing.visit import Visit, go
from rotstift.web.state import recent
from rotstift.web.state.dropped import open_dropped
from rotstift.web.state.uploads import Upload

routes = Routes()


@routes.get("/start", Access.LOCAL)
def start(visit: Visit) -> Response:
    if visit.opened:
        return go("/")
    return visit.render("start.html", recent=recent.projects(), folder=projects_folder(), suffixes=SUFFIXES)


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
    path = Path(visit.text("path"))
    if path not in recent.projects():
        raise InputError("This project has been moved or deleted. Drop its file on this page.")
    visit.desk.open(Project(path))
    return go("/")


@routes.post("/close", Access.LOCAL)
def close(visit: Visit) -> Response:
    visit.desk.close()
    return go("/start")


@routes.post("/upload", Access.OWNER)
def upload(visit: Visit) -> Response:
    """Take dropped files: open them if they are a project, or else read them as a sitting and show the result."""
    opened = visit.opened
    options = opened.last_reading() if opened else {}
    with ExitStack() as unless_kept:
        with visit.unlocked():
            received = Upload(visit.files("files"), next(iter(visit.files("items")), None))
            unless_kept.enter_context(received)
            is_project = opened is None and is_database(received.paths[0])
            if not is_project:
                received.reading = received.read(**options)
        desk = visit.desk
        if is_project:
            project, note = open_dropped(received.paths[0])
            desk.open(project)
            desk.tell(project.settings.package_for or visit.rater, [note], about=project)
            return go("/")
        desk.set_upload(received)
        unless_kept.pop_all()
    return go("/import")


@routes.get("/import", Access.LOCAL)
def check(visit: Visit) -> Response:
    """Show what was read, and what it would change in the open project."""
    received = visit.desk.upload
    if received is None:
        return go("/")
    sitting, error, changes = received.reading.sitting, received.reading.error, None
    if sitting and visit.opened:
        try:
            changes = visit.project.preview(sitting)
        except InputError as refused:
            sitting, error = None, refused
    languages = []
    if sitting and not visit.opened:
        languages = language_groups(sitting, Settings().changed(**visit.desk.settings))
    return visit.render(
        "import.html",
        reading=received.reading,
        sitting=sitting,
        error=error.message if error else None,
        changes=changes,
        changed=visit.page(changes.changed if changes else ()),
        languages=languages,
        language_choices=language_choices(visit.language),
        earlier_projects=recent.projects(),
        has_scores=any(response.score is not None for response in sitting.responses) if sitting else False,
        rubrics=RUBRIC_NAMES if sitting and any(KINDS[item.kind].has_rubric for item in sitting.items) else (),
    )


def _pending(visit: Visit) -> Upload:
    if visit.desk.upload is None:
        raise InputError("Choose a file first.")
    return visit.desk.upload


@routes.post("/import/options", Access.OWNER)
def read_again(visit: Visit) -> Response:
    """Read the waiting files with the options that the user has chosen."""
    picked = {role: [name for name in visit.texts(role) if name] for role in ("response", *labels.COLUMNS)}
    columns = {role: names for role, names in picked.items() if names}
    received = _pending(visit)
    with visit.unlocked():
        reading = received.read(
            attempts=visit.text("attempts", "last"), columns=columns, scale=visit.text("scale") or None
        )
    received.reading = reading
    return go("/import")


@routes.post("/import/cancel", Access.OWNER)
def cancel(visit: Visit) -> Response:
    visit.desk.set_upload(None)
    return go("/")


@routes.post("/import", Access.OWNER)
def confirm(visit: Visit) -> Response:
    """Add the sitting that was read to the open project, or else make a project of it."""
    received, desk = _pending(visit), visit.desk
    sitting = received.reading.sitting
    if sitting is None:
        raise InputError("Choose a file first.")
    # One of several files may be named after a learner.
    name = Message("Several files").text(visit.language) if len(received.paths) > 1 else received.paths[0].name
    scores_from = name if visit.text("scores") else ""
    if visit.opened:
        changes = visit.project.add(sitting, scores_from=scores_from, redefine=received.items is not None)
        desk.set_upload(None)
        items = [sheet.item for sheet in visit.project.included] if changes.items else []
        visit.tell(changes.summary(), *stored_languages(items, visit.project.settings.language).notes())
        return go("/")
    sitting, language = with_chosen(sitting, Settings().changed(**desk.settings), visit.texts("language"))
    rubric = {"rubric": shipped_rubric(visit.text("rubric"))} if visit.text("rubric") else {}
    project = Project.create(
        desk.new_project or recent.free_path(Path(name).stem),
        sitting,
        scores_from=scores_from,
        owner=visit.text("owner").strip() or UNNAMED_OWNER.text(),
        **desk.settings | rubric | {"language": language},
    )
    desk.new_project = None
    desk.open(project)
    visit.tell(Message("The project is saved as {file}.", file=project.path))
    return begin_from_earlier(visit) or go("/items")
