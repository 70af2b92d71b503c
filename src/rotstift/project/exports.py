"""Sending grades out. Each export is frozen as a snapshot, because derived grades move with later decisions."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from rotstift import tables
from rotstift.files import check_output, digest, replacing
from rotstift.imitation import ImitationScore
from rotstift.messages import Message
from rotstift.project import importing, moves
from rotstift.project.moves import Move
from rotstift.project.project import Project
from rotstift.project.sheet import Row, Sheet
from rotstift.project.store import now
from rotstift.records import Response, Results
from rotstift.stats.placement import levels


class Snapshot(NamedTuple):
    id: int
    time: str
    layout: str
    moved: int


@dataclass(frozen=True, slots=True)
class Gathered:
    """The results, with where each response is in the project. `scores` goes by the index of the response."""

    results: Results
    places: Sequence[tuple[Sheet, Row]]
    scores: Mapping[int, ImitationScore]


@dataclass(frozen=True, slots=True)
class Receipt:
    snapshot: int
    notes: Sequence[Message]
    moves: Sequence[Move]


def gather(project: Project) -> Gathered:
    """Every response to an included item with its grade, person by person. The project must be prepared."""
    with project.lock:
        names, people, sheets = project.raters.names(), project.people, project.included
        graded = [
            (sheet, row, grade)
            for sheet in sheets
            for row, grade in zip(sheet.rows, sheet.row_grades(sheet.rows, names), strict=True)
        ]
        graded.sort(key=lambda entry: entry[1].person)
        responses = [
            Response(
                people[row.person].id, s.item.id, s.texts[row.text].text, s.item.question, s.item.stimulus, row.gold
            )
            for s, row, _ in graded
        ]
        scores = {at: score for at, (s, row, _) in enumerate(graded) if (score := s.inference.scores.get(row.text))}
        items = [replace(sheet.item, scale=sheet.scale, language=sheet.language) for sheet in sheets]
        results = Results(list(people.values()), items, responses, [grade for _, _, grade in graded])
        return Gathered(_with_levels(project, results), [(sheet, row) for sheet, row, _ in graded], scores)


def _with_levels(project: Project, results: Results) -> Results:
    settings = project.settings
    if not settings.cuts:
        return results
    complete = {student: total.points for student, total in results.totals().items() if not total.ungraded}
    reached = levels(list(complete.values()), settings.cuts)
    return replace(
        results, levels={student: settings.levels[at] for student, at in zip(complete, reached, strict=True)}
    )


def results(project: Project) -> Results:
    project.prepare()
    return gather(project).results


def export(
    project: Project, path: str | Path, layout: str = "long", *, german_excel: bool = False, language: str = "en"
) -> Receipt:
    """Write one of `tables.EXPORTS`, keep its grades as a snapshot, and say which have moved since the last one."""
    path = Path(path)
    imported = path.is_file() and importing.is_input(project.store, digest(path))
    check_output(path, [path] if imported else [])
    project.prepare()
    with project.lock:
        gathered = gather(project)
        moved = moves.pending(project)
        disputed, outdated = project.count("disputed"), project.outdated
    if layout in tables.EXPORTS:
        tables.check_suffix(path, tables.EXPORTS[layout].suffixes)
    # File and snapshot appear together: the transaction ends only after the file has taken its place.
    with ExitStack() as later, replacing(path) as scratch:
        notes = tables.export(
            gathered.results, scratch, layout, german_excel=german_excel, language=language, scores=gathered.scores
        )
        later.enter_context(project.store.transaction())
        snapshot = _freeze(project, gathered, layout, len(moved))
    if disputed:
        notes.append(Message("Answers on which raters disagree, sent with the first decision: {n}.", n=disputed))
    if outdated:
        notes.append(Message("Grades that were given under another scale or rubric: {n}", n=outdated))
    return Receipt(snapshot, notes, moved)


def _freeze(project: Project, gathered: Gathered, layout: str, moved: int) -> int:
    store = project.store
    with store.transaction():
        snapshot = store.write("INSERT INTO snapshots (time, layout, moved) VALUES (?, ?, ?)", now(), layout, moved)
        sent = zip(gathered.places, gathered.results.grades, strict=True)
        # Selected from the responses, since a learner may have been erased while the file was written.
        store.write_many(
            "INSERT INTO sent_grades SELECT id, ?, ?, ?, ? FROM responses WHERE id = ?",
            ((snapshot, grade.value, grade.source, grade.rater, row.id) for (_, row), grade in sent),
        )
        reached = gathered.results.levels or {}
        store.write_many(
            "INSERT INTO sent_totals SELECT id, ?, ?, ? FROM people WHERE key = ?",
            (
                (snapshot, None if total.ungraded else total.points, reached.get(student, ""), student)
                for student, total in gathered.results.totals().items()
            ),
        )
    return snapshot


def snapshots(project: Project) -> list[Snapshot]:
    return list(map(Snapshot._make, project.store.rows("SELECT id, time, layout, moved FROM snapshots ORDER BY id")))
