"""Moves: the grades, totals and course levels that differ from what an export's destination last got."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from rotstift.project.derived import derived_from
from rotstift.project.grading.grades import grade_or_none
from rotstift.project.project import Project
from rotstift.project.sending.outcomes import outcomes_to_send
from rotstift.project.storage import responses, snapshots
from rotstift.project.storage.snapshots import GradeColumns, LearnerOutcome
from rotstift.records import Person
from rotstift.stats.arrays import Floats, Indices
from rotstift.tables import EXPORTS, layout_named, mark, write_table


class Move(NamedTuple):
    """One difference from what a destination last got about a learner.

    `what` is "grade", "total", "level", or "new" for a learner whom the destination has not had, with their total.
    `provisional` and `was_provisional` say so of a level `after` and `before`.
    """

    student: str
    name: str
    what: str
    item: str
    response: str
    before: float | str | None
    after: float | str | None
    provisional: bool = False
    was_provisional: bool = False


def pending(project: Project, layout: str | None = None) -> list[Move]:
    """Return what the next export in this layout, or else in that of the latest, would move. A first moves nothing."""
    with project.lock:
        exported = snapshots.read(project.store)
        layout = layout or (exported[-1].layout if exported else "long")
        layout_named(layout)  # refuses an unknown one
        earlier = [snapshot.id for snapshot in exported if snapshot.layout == layout]
        return list(_pending_since(project, layout, earlier[-1])) if earlier else []


@derived_from(lambda project: project.revision)
def _pending_since(project: Project, layout: str, latest: int) -> list[Move]:
    """Return the moves since the layout's snapshot `latest`, which is named so that a new export renews them."""
    sheets, no_ids = project.included, np.empty(0, dtype=np.intp)
    grades = GradeColumns(
        np.concatenate([no_ids, *(sheet.merged.row_ids for sheet in sheets)]),
        np.concatenate([no_ids, *(sheet.merged.row_people for sheet in sheets)]),
        np.concatenate([np.empty(0), *(sheet.grades.row_points() for sheet in sheets)]),
    )
    return _compare(project, layout, grades, outcomes_to_send(project, layout))


def by_destination(project: Project) -> dict[str, list[Move]]:
    """Return the pending moves of each layout that has been exported, the latest first."""
    layouts = dict.fromkeys(snapshot.layout for snapshot in reversed(snapshots.read(project.store)))
    return {layout: pending(project, layout) for layout in layouts}


def sent_in(project: Project, snapshot: int) -> list[Move]:
    """Return what an export sent differently from the earlier ones in its layout."""
    layouts = {exported.id: exported.layout for exported in snapshots.read(project.store) if exported.id <= snapshot}
    layout = layouts.pop(snapshot, None)
    if layout is None or layout not in layouts.values():
        return []
    latest = snapshots.latest_by_learner(project.store, layout, before=snapshot + 1)
    outcomes = {learner: sent.outcome for learner, sent in latest.items() if sent.snapshot == snapshot}
    return _compare(project, layout, snapshots.counted_grades(project.store, snapshot), outcomes, before=snapshot)


def write(moves: Sequence[Move], path: Path, *, german_excel: bool = False) -> None:
    """Write the moves as a table."""
    rows = ((*fields, mark(provisional), mark(was_provisional)) for *fields, provisional, was_provisional in moves)
    write_table(path, Move._fields, rows, german_excel=german_excel)


def _compare(
    project: Project,
    layout: str,
    grades: GradeColumns,
    outcomes: Mapping[int, LearnerOutcome],
    before: int | None = None,
) -> list[Move]:
    """Compare grades and outcomes with each learner's last export, of all or of those `before` a snapshot."""
    sent = snapshots.latest_by_learner(project.store, layout, before)
    by_snapshot = defaultdict(list)
    for learner in outcomes.keys() & sent.keys():
        by_snapshot[sent[learner].snapshot].append(learner)
    moves: dict[int, list[Move]] = defaultdict(list)
    for snapshot, learners in by_snapshot.items():
        theirs = np.isin(grades.learners, learners)
        for learner, move in _moved_grades(project, snapshot, grades.responses[theirs], grades.grades[theirs]):
            moves[learner].append(move)
    for learner, outcome in outcomes.items():
        earlier = sent[learner].outcome if learner in sent else None
        if earlier != outcome:
            moves[learner] += _moved_outcome(project.people[learner], layout, earlier, outcome)
    return [move for learner in sorted(moves) for move in moves[learner]]


def _moved_grades(project: Project, snapshot: int, ids: Indices, grades: Floats) -> Iterator[tuple[int, Move]]:
    """Yield a move, with its learner's number, for each of these responses whose grade is not the snapshot's.

    A suggestion that was in the file has moved once another grade counts in its place.
    """
    sent, suggested = np.full(len(ids), np.nan), np.zeros(len(ids), dtype=bool)
    for group in snapshots.responses_by_grade(project.store, snapshot):
        members = np.isin(ids, group.responses)
        sent[members] = np.nan if group.grade is None else group.grade
        suggested[members] = group.suggested
    still_ungraded = np.isnan(grades) & (np.isnan(sent) | suggested)
    moved = (sent != grades) & ~still_ungraded
    before, after = sent[moved].tolist(), grades[moved].tolist()
    for at, learner, item, text in responses.describe(project.store, ids[moved].tolist()):
        who = project.people[learner]
        yield learner, Move(who.id, who.name, "grade", item, text, grade_or_none(before[at]), grade_or_none(after[at]))


def _moved_outcome(who: Person, layout: str, before: LearnerOutcome | None, after: LearnerOutcome) -> Iterator[Move]:
    """Yield the moves of a learner's total and band. In a file without bands, one moves only with its total."""
    holds = EXPORTS[layout]
    if before is None:
        yield Move(who.id, who.name, "new", "", "", None, after.points if holds.totals else None)
    if not holds.totals:
        return
    if before and before.points != after.points:
        yield Move(who.id, who.name, "total", "", "", before.points, after.points)
    before = before or LearnerOutcome()
    if before.level != after.level and (holds.levels or before.points != after.points):
        bands = before.level or None, after.level or None
        yield Move(who.id, who.name, "level", "", "", *bands, after.provisional, before.provisional)
