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
from rotstift.project.project import Project
from rotstift.project.sheet import Row, Sheet
from rotstift.project.store import now
from rotstift.records import Response, Results, Source
from rotstift.stats.placement import levels


class Snapshot(NamedTuple):
    id: int
    time: str
    layout: str
    moved: int


class Move(NamedTuple):
    """A grade that differs from the one that an earlier export sent."""

    student: str
    name: str
    item: str
    response: str
    before: float | None
    after: float | None
    source: Source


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
    imported = path.is_file() and project.store.value("SELECT 1 FROM inputs WHERE digest = ?", digest(path))
    check_output(path, [path] if imported else [])
    project.prepare()
    with project.lock:
        gathered = gather(project)
        moves = pending_moves(project)
        disputed = sum(len(sheet.having("disputed")) for sheet in project.included)
    if layout in tables.EXPORTS:
        tables.check_suffix(path, tables.EXPORTS[layout].suffixes)
    # File and snapshot appear together: the transaction ends only after the file has taken its place.
    with ExitStack() as later, replacing(path) as scratch:
        notes = tables.export(
            gathered.results, scratch, layout, german_excel=german_excel, language=language, scores=gathered.scores
        )
        later.enter_context(project.store.transaction())
        snapshot = _freeze(project, gathered, layout, len(moves))
    if disputed:
        notes.append(Message("Answers on which raters disagree, sent with the first decision: {n}.", n=disputed))
    return Receipt(snapshot, notes, moves)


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


# By person, item and repeat rather than by response, so that an answer replaced by a later import is compared too.
_Sent = Mapping[tuple[int, int, int], tuple[int, float | None, str]]


def _sent(project: Project, snapshot: int | None) -> _Sent:
    rows = project.store.rows(
        """SELECT person, item, repeat, responses.text, grade, source FROM sent_grades
           JOIN responses ON responses.id = response JOIN texts ON texts.id = responses.text WHERE snapshot = ?""",
        snapshot,
    )
    return {row[:3]: row[3:] for row in rows}


def pending_moves(project: Project) -> list[Move]:
    """The grades that have moved since the latest export."""
    before, names = _sent(project, project.store.value("SELECT max(id) FROM snapshots")), project.raters.names()
    current = {
        (row.person, sheet.number, row.repeat): (row.text, grade.value, grade.source)
        for sheet in (project.included if before else ())
        for row, grade in zip(sheet.rows, sheet.row_grades(sheet.rows, names), strict=True)
    }
    return _moves(project, before, current)


def moves_in(project: Project, snapshot: int) -> list[Move]:
    """The grades that an export sent differently from the one before it."""
    previous = project.store.value("SELECT max(id) FROM snapshots WHERE id < ?", snapshot)
    return _moves(project, _sent(project, previous), _sent(project, snapshot))


def _moves(project: Project, before: _Sent, after: _Sent) -> list[Move]:
    moves = []
    for place in sorted(place for place in after if place in before and before[place][1] != after[place][1]):
        person, sheet, (text, grade, source) = project.people[place[0]], project.sheets[place[1]], after[place]
        written = sheet.texts[text].text
        moves.append(Move(person.id, person.name, sheet.item.id, written, before[place][1], grade, Source(source)))
    return moves


def write_moves(moves: Sequence[Move], path: Path, *, german_excel: bool = False) -> None:
    tables.write_table(path, Move._fields, moves, german_excel=german_excel)
