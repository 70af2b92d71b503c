"""The end of the day: the audit, the validity report and the exports."""

from pathlib import Path

from starlette.responses import Response

from rotstift.errors import InputError
from rotstift.messages import Message
from rotstift.project import audits, exports, moves, privacy, queues, validity
from rotstift.project.queues import Queue
from rotstift.project.sheet import Sheet
from rotstift.project.store import SUFFIX
from rotstift.tables import EXPORTS
from rotstift.web.routing import Access, Routes, Visit, download, go

routes = Routes()


def _scope(visit: Visit) -> list[Sheet]:
    return [visit.sheet()] if visit.text("item") else visit.project.included


@routes.get("/finish", Access.OWNER)
def finish(visit: Visit) -> Response:
    project = visit.graded
    snapshots = exports.snapshots(project)
    return visit.render(
        "finish.html",
        ungraded=sum(sheet.ungraded for sheet in project.included),
        unfinished=sum(not sheet.status.done for sheet in project.included),
        disputed=project.count("disputed"),
        outdated=project.count("outdated"),
        own_outdated=sorted({row.person for sheet in project.included for row in sheet.outdated_splits}),
        near_a_cut=bool(queues.waiting(project, Queue.PLACEMENT, visit.rater)),
        layouts=EXPORTS,
        totals_note=exports.about_totals(project),
        snapshots=snapshots,
        moves=visit.page(moves.pending(project), 20),
        claims=audits.claims(project),
    )


@routes.get("/audit", Access.OWNER)
def audit(visit: Visit) -> Response:
    project = visit.graded
    running = audits.running(project)
    return visit.render(
        "audit.html",
        running=running,
        pending=len(audits.pending(project)),
        proposal=None if running else audits.propose(project, _scope(visit)),
        unfinished=sum(not sheet.status.done for sheet in _scope(visit)),
        claims=audits.claims(project),
    )


@routes.post("/audit", Access.OWNER)
def start_audit(visit: Visit) -> Response:
    audits.start(visit.project, _scope(visit))
    return go("/grade", queue=Queue.AUDIT) if audits.running(visit.project) else go("/audit")


@routes.post("/audit/give-up", Access.OWNER)
def give_up(visit: Visit) -> Response:
    audits.give_up(visit.project)
    return go("/audit")


@routes.post("/export", Access.OWNER, slow=True)
def export(visit: Visit) -> Response:
    project, layout, form = visit.project, visit.text("layout", "long"), visit.text("format", "csv")
    if layout not in EXPORTS:
        raise InputError("Choose one of the exports on this page.")
    suffixes = EXPORTS[layout].suffixes
    suffix = ".xlsx" if form == "xlsx" and ".xlsx" in suffixes else suffixes[0]

    def write(path: Path) -> None:
        receipt = exports.export(project, path, layout, german_excel=form == "german", language=visit.language)
        visit.tell(*receipt.notes)
        if receipt.moves:
            visit.tell(
                Message(
                    "Grades that moved since the last export: {n}. The list is under Earlier exports.",
                    n=len(receipt.moves),
                )
            )

    return download(f"{project.settings.title}-{layout}{suffix}", write)


@routes.post("/export/moves", Access.OWNER)
def moved_grades(visit: Visit) -> Response:
    moved = moves.sent_in(visit.project, visit.whole("snapshot"))
    return download(f"{visit.project.settings.title}-moved.xlsx", lambda path: moves.write(moved, path))


@routes.post("/export/pseudonyms", Access.OWNER, slow=True)
def pseudonyms(visit: Visit) -> Response:
    project = visit.project
    return download(f"{project.settings.title}-pseudonyms{SUFFIX}", lambda path: privacy.pseudonymise(project, path))


@routes.post("/report", Access.OWNER, slow=True)
def report(visit: Visit) -> Response:
    from rotstift.report.validity import evaluate, render_validity

    page = render_validity(evaluate(validity.ratings(visit.project)), visit.language)
    return download(
        f"{visit.project.settings.title}-validity.html", lambda path: path.write_text(page, encoding="utf-8")
    )
