"""Sending grades out. Each export is frozen as a snapshot, because derived grades move with later decisions."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from rotstift import tables
from rotstift.files import check_output, digest, replacing
from rotstift.messages import Message
from rotstift.project import importing, moves
from rotstift.project.gathering import Gathered
from rotstift.project.moves import Move
from rotstift.project.project import Project
from rotstift.project.store import now
from rotstift.records import Results
from rotstift.tables.summary import quoted


class Snapshot(NamedTuple):
    id: int
    time: str
    layout: str
    moved: int


@dataclass(frozen=True, slots=True)
class Receipt:
    snapshot: int
    notes: Sequence[Message]
    moves: Sequence[Move]


def results(project: Project) -> Results:
    project.prepare()
    return Gathered(project).results


def export(
    project: Project, path: str | Path, layout: str = "long", *, german_excel: bool = False, language: str = "en"
) -> Receipt:
    """Write one of `tables.EXPORTS`, keep its grades as a snapshot, and say which have moved since the last one."""
    path = Path(path)
    imported = path.is_file() and importing.is_input(project.store, digest(path))
    check_output(path, [path] if imported else [])
    if layout in tables.EXPORTS:
        tables.check_suffix(path, tables.EXPORTS[layout].suffixes)
    project.prepare()
    with project.lock:
        gathered = Gathered(project)
        moved = moves.pending(project)
        disputed, outdated = project.count("disputed"), project.outdated
    ratings = gathered.by_rater() if layout == "tidy" and gathered.rated_twice else None
    options: dict[str, Any] = {"german_excel": german_excel, "language": language, "ratings": ratings}
    # File and snapshot appear together: the transaction ends only after the file has taken its place.
    with ExitStack() as later, replacing(path) as scratch:
        notes = tables.export(gathered.results, scratch, layout, scores=gathered.scores, **options)
        later.enter_context(project.store.transaction())
        snapshot = _freeze(project, gathered, layout, len(moved))
    if layout == "moodle":
        notes.append(about_totals(project))
    if disputed:
        notes.append(Message("Answers on which raters disagree, sent with the first decision: {n}.", n=disputed))
    if outdated:
        notes.append(Message("Grades that were given under another scale or rubric: {n}", n=outdated))
    return Receipt(snapshot, notes, moved)


def about_totals(project: Project) -> Message:
    """A platform's own total may count more items, and an upload must not replace it unawares."""
    most = Message("The items graded here give at most {n} points.", n=float(round(project.most_points, 6)))
    if left_out := [sheet.item.id for sheet in project.sheets.values() if not sheet.item.included]:
        return Message(
            "{most} Totals do not count the items that are left out: {items}.", most=most, items=quoted(left_out)
        )
    return most


def _freeze(project: Project, gathered: Gathered, layout: str, moved: int) -> int:
    store, totals = project.store, gathered.results.totals()
    with store.transaction():
        snapshot = store.write("INSERT INTO snapshots (time, layout, moved) VALUES (?, ?, ?)", now(), layout, moved)
        sent = zip(chain(*(sheet.rows for sheet in gathered.sheets)), chain(*gathered.grades), strict=True)
        # Selected from the responses, since a learner may have been erased while the file was written.
        store.write_many(
            "INSERT INTO sent_grades SELECT id, ?, ?, ?, ? FROM responses WHERE id = ?",
            ((snapshot, grade.value, grade.source, grade.rater, row.id) for row, grade in sent),
        )
        reached = gathered.results.levels or {}
        store.write_many(
            "INSERT INTO sent_totals SELECT id, ?, ?, ?, 0 FROM people WHERE key = ?",
            (
                (snapshot, None if total.ungraded else total.points, reached.get(student, ""), student)
                for student, total in totals.items()
            ),
        )
    return snapshot


def snapshots(project: Project) -> list[Snapshot]:
    return list(map(Snapshot._make, project.store.rows("SELECT id, time, layout, moved FROM snapshots ORDER BY id")))
