"""The import page: what was read and what it would change, correcting the plan, and importing."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from starlette.responses import Response

from rotstift.errors import InputError
from rotstift.imitation import RUBRIC_NAMES, fitting_rubric
from rotstift.language.items import stored_languages
from rotstift.messages import Message
from rotstift.project import Project
from rotstift.project.imports.dropped_files import holding
from rotstift.project.imports.same_items import AnotherTest
from rotstift.project.kinds import KINDS
from rotstift.project.raters import UNNAMED_OWNER
from rotstift.project.settings import Settings
from rotstift.tables import ATTEMPT_NAMES, ENCODINGS, ITEM_ORIGINS, PEOPLE_ORIGINS, ROLE_NAMES, Plan, Sitting
from rotstift.tables.writing.occasions import occasions_of
from rotstift.web.forms.import_languages import language_groups, with_chosen
from rotstift.web.forms.reading_fields import corrected_plan, shown_parts
from rotstift.web.forms.settings_fields import shipped_rubric
from rotstift.web.pages.bank import begin_from_earlier
from rotstift.web.pages.start import open_known
from rotstift.web.routing.routes import Access, Routes
from rotstift.web.routing.visit import Visit, go
from rotstift.web.state import recent
from rotstift.web.state.uploads import safe_name
from rotstift.web.state.waiting import WaitingImport

routes = Routes()

MAX_TITLE_CHARACTERS = 100
_LEARNERS_OFFERED = 30
_PROJECTS_SEARCHED = 50
_GONE = Message("This file is no longer waiting to be imported. If it is not in a project yet, drop it again.")
_MENUS = {
    "roles": ROLE_NAMES,
    "people": PEOPLE_ORIGINS,
    "items": ITEM_ORIGINS,
    "attempts": ATTEMPT_NAMES,
    "encodings": ENCODINGS,
}


def _waiting(visit: Visit) -> WaitingImport:
    if waiting := visit.desk.waiting.find(visit.text("upload")):
        return waiting
    raise InputError(_GONE.template)


def _target(visit: Visit, waiting: WaitingImport) -> Project | None:
    """Return the open project, if the upload is meant for it. Otherwise the upload makes a new one."""
    return visit.opened if visit.opened and visit.opened.path == waiting.into else None


def _file_name(visit: Visit, waiting: WaitingImport) -> str:
    paths = waiting.upload.paths
    # One of several files may be named after a learner.
    return Message("Several files").text(visit.language) if len(paths) > 1 else paths[0].name


def _redefines(waiting: WaitingImport) -> bool:
    return waiting.upload.items is not None or bool(waiting.reading.scale)


@routes.get("/import", Access.LOCAL)
def check(visit: Visit) -> Response:
    """Show how the files were read, and what they would change in the project or make of a new one."""
    waiting = visit.desk.waiting.find(visit.text("upload"))
    if waiting is None:
        visit.tell(_GONE)
        return go("/")
    sitting, target, parts = waiting.reading.sitting, _target(visit, waiting), list(shown_parts(waiting))
    context: dict[str, Any] = {}
    if sitting:
        context = _one_learner(sitting, waiting.learner)
        context |= _in_project(visit, target, waiting, sitting) if target else _as_new_project(visit, sitting)
        context["has_scores"] = any(response.score is not None for response in sitting.responses)
    return visit.render(
        "import.html",
        waiting=waiting,
        target=target,
        file=_file_name(visit, waiting),
        title=Path(_file_name(visit, waiting)).stem,
        menus=_MENUS,
        occasions=occasions_of(target.people.values()) if target else [],
        shown_parts=parts,
        part=parts[min(waiting.part, len(parts) - 1)] if parts else None,
        **context,
    )


def _one_learner(sitting: Sitting, wanted: str) -> dict[str, Any]:
    """Return some learners to choose from, and the answers of the wanted one, or else of one who wrote something."""
    offered = {learner.id: learner for learner in sitting.people[:_LEARNERS_OFFERED]}
    theirs = [response for response in sitting.responses if response.student in offered]
    if wanted not in offered:
        wanted = next((response.student for response in theirs if response.text), next(iter(offered)))
    items = {item.id: item for item in sitting.items}
    answers = [(items[response.item], response) for response in theirs if response.student == wanted]
    return {"learners": offered, "learner": offered[wanted], "answers": answers}


def _in_project(visit: Visit, project: Project, waiting: WaitingImport, sitting: Sitting) -> dict[str, Any]:
    """Return what the sitting would change in the project, or why it cannot be added."""
    try:
        changes = project.preview(sitting, redefine=_redefines(waiting), again=True)
    except InputError as error:
        return {"refusal": waiting.upload.explain(error), "another_test": isinstance(error, AnotherTest)}
    return {
        "changes": changes,
        "changed": visit.page(changes.changed, 20),
        "another_test": changes.another_test and not changes.older,
    }


def _as_new_project(visit: Visit, sitting: Sitting) -> dict[str, Any]:
    """Return what a new project has to be told, and the projects that hold these answers already."""
    groups = language_groups(sitting, Settings().changed(**visit.desk.settings))
    imitations = {item.id for item in sitting.items if KINDS[item.kind].has_rubric}
    codes = {group.code for group in groups if imitations.intersection(group.items)}
    spoken = any(response.audio for response in sitting.responses)
    asks_rubric = imitations and "rubric" not in visit.desk.settings
    return {
        "languages": groups,
        "rubrics": RUBRIC_NAMES if asks_rubric else (),
        "rubric": fitting_rubric(sitting.items, codes, spoken=spoken) if asks_rubric else "",
        "earlier_projects": recent.projects(),
        "holders": recent.listed(holding(recent.known_projects()[:_PROJECTS_SEARCHED], sitting)),
    }


def _read(visit: Visit, waiting: WaitingImport, plan: Plan, scale: str) -> None:
    # A choice may be the very plan that raised the question.
    if visit.text("choice") or (plan, scale) != (waiting.reading.plan, waiting.reading.scale):
        with visit.unlocked():
            reading = waiting.read(plan, scale)
        waiting.reading, waiting.last_role = reading, None


@routes.post("/import/options", Access.OWNER)
def read_again(visit: Visit) -> Response:
    """Read the waiting files with what the user has changed."""
    waiting = _waiting(visit)
    waiting.part, waiting.learner = visit.whole("part", waiting.part), visit.text("learner", waiting.learner)
    if visit.text("afresh"):
        _read(visit, waiting, Plan(), "")
        waiting.corrected = False
    else:
        plan, role = corrected_plan(visit, waiting)
        waiting.corrected |= plan != waiting.reading.plan or bool(visit.text("choice"))
        _read(visit, waiting, plan, visit.text("scale", waiting.reading.scale).strip())
        waiting.last_role = role or waiting.last_role
    return go("/import", upload=waiting.token)


@routes.post("/import/occasion", Access.OWNER)
def name_occasion(visit: Visit) -> Response:
    """Take the waiting files for an occasion of their own, such as a post-test."""
    waiting = _waiting(visit)
    waiting.occasion = visit.text("occasion").strip()
    with visit.unlocked():
        reading = waiting.read(waiting.reading.plan, waiting.reading.scale)
    waiting.reading = reading
    return go("/import", upload=waiting.token)


@routes.post("/import/apart", Access.OWNER)
def keep_apart(visit: Visit) -> Response:
    """Mean the upload for a new project, and no longer read it by the open one's plan."""
    waiting = _waiting(visit)
    waiting.into = None
    if not waiting.corrected:
        _read(visit, waiting, Plan(), waiting.reading.scale)
    return go("/import", upload=waiting.token)


@routes.post("/import/into", Access.OWNER)
def take_to_project(visit: Visit) -> Response:
    """Open the project that the upload belongs to, and show what the upload would add, if anything."""
    desk, waiting = visit.desk, _waiting(visit)
    project = open_known(visit)
    waiting.into = project.path
    with project.lock:
        if not waiting.corrected:
            waiting.reading = waiting.read(Plan.from_json(project.last_reading()), waiting.reading.scale)
        sitting = waiting.reading.sitting
        with suppress(InputError):  # the import page explains it
            if sitting and not _redefines(waiting) and (changes := project.preview(sitting)).repeated:
                desk.waiting.discard(waiting.token)
                desk.tell(visit.rater, [changes.summary()], about=project)
                return go("/")
    return go("/import", upload=waiting.token)


@routes.post("/import/cancel", Access.OWNER)
def cancel(visit: Visit) -> Response:
    if waiting := visit.desk.waiting.find(visit.text("upload")):
        visit.desk.waiting.discard(waiting.token)
    return go("/")


@routes.post("/import", Access.OWNER)
def confirm(visit: Visit) -> Response:
    """Add the sitting that was shown to the open project, or else make a project of it."""
    waiting, desk = _waiting(visit), visit.desk
    reading, name = waiting.reading, _file_name(visit, waiting)
    if reading.sitting is None or visit.text("mark", reading.mark) != reading.mark:
        raise InputError("The file has been read again since. Reload this page.")
    scores_from = name if visit.text("scores") else ""
    if project := _target(visit, waiting):
        redefine = _redefines(waiting)
        changes = project.add(reading.sitting, name=name, scores_from=scores_from, redefine=redefine, again=True)
        desk.waiting.discard(waiting.token)
        items = [sheet.item for sheet in project.included] if changes.items else []
        visit.tell(changes.summary(), *stored_languages(items, project.settings.language).notes())
        if not changes.repeated:
            visit.tell(Message("The page Imports can undo this."))
        return go("/")
    project = _create(visit, reading.sitting, name, scores_from)
    desk.waiting.discard(waiting.token)
    desk.new_project = None
    desk.open(project)
    desk.tell(visit.rater, [Message("The project is saved as {file}.", file=project.path)], about=project)
    return begin_from_earlier(visit) or go("/items")


def _create(visit: Visit, sitting: Sitting, name: str, scores_from: str) -> Project:
    desk = visit.desk
    sitting, language = with_chosen(sitting, Settings().changed(**desk.settings), visit.texts("language"))
    chosen = {"language": language}
    if title := visit.text("title").strip()[:MAX_TITLE_CHARACTERS]:
        chosen["title"] = title
    if visit.text("rubric"):
        chosen["rubric"] = shipped_rubric(visit.text("rubric"))
    return Project.create(
        desk.new_project or recent.free_path(safe_name(title or Path(name).stem)),
        sitting,
        name=name,
        scores_from=scores_from,
        owner=visit.text("owner").strip() or UNNAMED_OWNER.text(),
        **desk.settings | chosen,
    )
