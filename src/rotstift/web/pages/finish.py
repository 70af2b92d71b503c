"""The end of the day: what is still open, the validity report and the exports."""

from collections.abc import Sequence
from pathlib import Path

from starlette.responses import Response

from rotstift.errors import InputError, OutputError
from rotstift.messages import Message
from rotstift.project import SUFFIX, appeals, audits, moves, privacy, validity, variants
from rotstift.project.provisional import open_checks
from rotstift.project.sending import exports, missing
from rotstift.tables import EXPORTS
from rotstift.tables.writing.gradebook import UploadStep
from rotstift.tables.writing.occasions import occasions_of
from rotstift.web.routing.routes import Access, Routes
from rotstift.web.routing.visit import Visit, go

MOVES_PER_PAGE = 20

routes = Routes()


@routes.get("/finish", Access.OWNER)
def finish(visit: Visit) -> Response:
    project = visit.graded
    concealed = {project.people[learner].id for learner in appeals.under_audit(project)}
    pending = moves.by_destination(project)
    destinations = {
        layout: [move for move in moved if move.student not in concealed] for layout, moved in pending.items()
    }
    with_moves = [layout for layout, moved in destinations.items() if moved]
    chosen = visit.text("destination") if visit.text("destination") in with_moves else next(iter(with_moves), "")
    held_back = exports.held_back(project)
    occasions = occasions_of(project.people.values())
    occasion = visit.text("occasion") if visit.text("occasion") in occasions else next(reversed(occasions), "")
    return visit.render(
        "finish.html",
        ungraded=sum(sheet.grades.ungraded for sheet in project.included),
        held_back=held_back,
        without_points=variants.without_points(project),
        unfinished=sum(not (sheet.status.done or sheet.acceptance or sheet in held_back) for sheet in project.included),
        accepted=[sheet for sheet in project.included if sheet.acceptance and not sheet.status.done],
        disputed=project.disputed,
        outdated=sum(len(sheet.outdated) for sheet in project.included),
        own_outdated=sorted({row.person for sheet in project.included for row in sheet.outdated_splits}),
        open_checks=open_checks(project),
        lacking=missing.lacking(project),
        layouts=EXPORTS,
        uploads={name: _steps(visit, name, occasion) for name, layout in EXPORTS.items() if layout.gradebook},
        occasions=occasions,
        occasion=occasion,
        own_headers=privacy.own_headers(project),
        totals_note=exports.about_totals(project),
        snapshots=exports.history(project),
        destinations=destinations,
        destination=chosen,
        moves_concealed=any(len(destinations[layout]) < len(moved) for layout, moved in pending.items()),
        moves=visit.page(destinations.get(chosen, []), MOVES_PER_PAGE),
        numbers={learner.id: number for number, learner in project.people.items()},
        claims=audits.claims(project),
        not_checked=audits.not_checked(project),
    )


def _steps(visit: Visit, layout: str, occasion: str) -> Sequence[UploadStep] | Message:
    """Return the steps of an upload to a gradebook, or why there is no file for it yet."""
    try:
        return exports.steps(visit.project, layout, language=visit.language, occasion=occasion)
    except OutputError as error:
        return error.message


@routes.post("/missing", Access.OWNER)
def say_what_missing_means(visit: Visit) -> Response:
    visit.project.configure(missing=visit.text("missing"))
    visit.tell(Message("Saved."))
    return go("/finish")


@routes.post("/export", Access.OWNER)
def export(visit: Visit) -> Response:
    project, layout, form = visit.project, visit.text("layout", "long"), visit.text("format", "csv")
    if layout not in EXPORTS:
        raise InputError("Choose one of the exports on this page.")
    suffixes = EXPORTS[layout].suffixes
    suffix = ".xlsx" if form == "xlsx" and ".xlsx" in suffixes else suffixes[0]

    german, occasion = form == "german", visit.text("occasion")

    def write(path: Path) -> None:
        receipt = exports.export(project, path, layout, german_excel=german, language=visit.language, occasion=occasion)
        visit.tell(*receipt.notes)
        if receipt.moves:
            visit.tell(
                Message(
                    "Learners who are new or have moved since the last export in this layout: {n}. "
                    "The list is under Earlier exports.",
                    n=len({move.student for move in receipt.moves}),
                )
            )

    return visit.download("-".join(filter(None, (project.settings.title, occasion, layout))) + suffix, write)


@routes.post("/export/moves", Access.OWNER)
def moved_grades(visit: Visit) -> Response:
    moved = moves.sent_in(visit.project, visit.whole("snapshot"))
    return visit.download(f"{visit.project.settings.title}-moved.xlsx", lambda path: moves.write(moved, path))


@routes.post("/export/pseudonyms", Access.OWNER)
def pseudonyms(visit: Visit) -> Response:
    project, keep = visit.project, visit.texts("keep")
    return visit.download(
        f"{project.settings.title}-pseudonyms{SUFFIX}", lambda path: privacy.pseudonymise(project, path, keep=keep)
    )


@routes.post("/report", Access.OWNER)
def report(visit: Visit) -> Response:
    from rotstift.report.validity import evaluate, render_validity  # loads matplotlib

    project = visit.project

    def write(path: Path) -> None:
        page = render_validity(evaluate(validity.ratings(project)), visit.language)
        path.write_text(page, encoding="utf-8")

    return visit.download(f"{project.settings.title}-validity.html", write)
