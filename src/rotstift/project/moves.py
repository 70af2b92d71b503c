"""What an export says differently from what its destination last got about each learner."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from rotstift.project.derived import derived_from
from rotstift.project.grading.grades import grade_or_none
from rotstift.project.project import Project
from rotstift.project.sending import snapshots
from rotstift.project.sending.snapshots import Outcome
from rotstift.stats.arrays import Floats, Indices
from rotstift.tables import EXPORTS, write_table
from rotstift.tables.writing.layouts import layout_named, mark

# A row for each grade with all its responses, which is several times quicker to read than a row for each response.
_SENT = "SELECT grade, suggested, group_concat(response) FROM sent_grades WHERE snapshot = ? GROUP BY 1, 2"
# Each response that took the place of one in the snapshot, with the grade that was sent for that one.
_SUCCESSORS = """
    SELECT grade, suggested, group_concat(new.id) FROM responses AS old
    CROSS JOIN sent_grades ON response = old.id AND snapshot = ?
    CROSS JOIN responses AS new ON new.person = old.person AND new.repeat = old.repeat AND new.id != old.id
    WHERE old.replaced AND (SELECT item FROM texts WHERE id = old.text) = (SELECT item FROM texts WHERE id = new.text)
    GROUP BY 1, 2
"""
_DESCRIBED = """
    SELECT wanted.key, person, items.key, texts.text FROM json_each(?) AS wanted
    JOIN responses ON responses.id = wanted.value JOIN texts ON texts.id = responses.text JOIN items ON items.id = item
    ORDER BY item, responses.id
"""


class Move(NamedTuple):
    """`what` is "grade", "total", "level", or "new" for a learner whom the destination has not had, with their total.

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


class _State(NamedTuple):
    """Responses as parallel columns, with NaN where no grade counts, and the outcome of each learner in the file."""

    responses: Indices
    people: Indices
    grades: Floats
    outcomes: Mapping[int, Outcome]


def pending(project: Project, layout: str | None = None) -> list[Move]:
    """What the next export in this layout, or else in that of the latest, would move. The first moves nothing."""
    with project.lock:
        layout = layout or project.store.value("SELECT layout FROM snapshots ORDER BY id DESC") or "long"
        layout_named(layout)
        latest = project.store.value("SELECT max(id) FROM snapshots WHERE layout = ?", layout)
        if latest is None:
            return []
        return list(_pending_since(project, layout, latest))


@derived_from(lambda project: project.revision)
def _pending_since(project: Project, layout: str, latest: int) -> list[Move]:
    """Return the moves since the layout's snapshot `latest`, which is named so that a new export renews them."""
    return _moves(project, layout, _now(project, layout))


def by_destination(project: Project) -> dict[str, list[Move]]:
    """The pending moves of each layout that has been exported, the latest first."""
    layouts = project.store.rows("SELECT layout FROM snapshots GROUP BY layout ORDER BY max(id) DESC")
    return {layout: pending(project, layout) for (layout,) in layouts}


def sent_in(project: Project, snapshot: int) -> list[Move]:
    """What an export sent differently from the earlier ones in its layout."""
    layout = project.store.value("SELECT layout FROM snapshots WHERE id = ?", snapshot)
    if not project.store.value("SELECT 1 FROM snapshots WHERE layout = ? AND id < ?", layout, snapshot):
        return []
    query = """SELECT response, person, CASE WHEN NOT suggested THEN grade END
               FROM sent_grades JOIN responses ON responses.id = response WHERE snapshot = ?"""
    responses, people, grades = np.array(project.store.rows(query, snapshot), dtype=float).reshape(-1, 3).T
    sent = snapshots.latest_sent(project, layout, snapshot + 1).items()
    outcomes = {person: outcome for person, (last, outcome) in sent if last == snapshot}
    return _moves(
        project, layout, _State(responses.astype(np.intp), people.astype(np.intp), grades, outcomes), snapshot
    )


def write(moves: Sequence[Move], path: Path, *, german_excel: bool = False) -> None:
    rows = ((*move[:-2], mark(move.provisional), mark(move.was_provisional)) for move in moves)
    write_table(path, Move._fields, rows, german_excel=german_excel)


def _now(project: Project, layout: str) -> _State:
    sheets, nothing = project.included, np.empty(0, dtype=np.intp)
    return _State(
        np.concatenate([nothing, *(sheet.merged.row_ids for sheet in sheets)]),
        np.concatenate([nothing, *(sheet.merged.row_people for sheet in sheets)]),
        np.concatenate([np.empty(0), *(sheet.grades.row_points() for sheet in sheets)]),
        snapshots.outgoing(project, layout),
    )


def _moves(project: Project, layout: str, after: _State, snapshot: int | None = None) -> list[Move]:
    """Compare with the exports before this snapshot, or with all."""
    sent = snapshots.latest_sent(project, layout, snapshot)
    by_baseline = defaultdict(list)
    for person in after.outcomes.keys() & sent.keys():
        by_baseline[sent[person][0]].append(person)
    moved: dict[int, list[tuple[Any, ...]]] = defaultdict(list)
    for baseline, learners in by_baseline.items():
        theirs = np.isin(after.people, learners)
        for person, move in _moved_grades(project, baseline, after.responses[theirs], after.grades[theirs]):
            moved[person].append(move)
    for person, outcome in after.outcomes.items():
        if (before := sent[person][1] if person in sent else None) != outcome:
            moved[person] += _moved_outcome(layout, before, outcome)
    people = project.people
    return [Move(people[person].id, people[person].name, *move) for person in sorted(moved) for move in moved[person]]


def _moved_grades(
    project: Project, baseline: int, responses: Indices, grades: Floats
) -> Iterator[tuple[int, tuple[Any, ...]]]:
    """A suggestion that was in the file has moved once another grade counts in its place."""
    before, suggested = np.full(len(responses), np.nan), np.zeros(len(responses), dtype=bool)
    for grade, marked, listed in (*project.store.rows(_SENT, baseline), *project.store.rows(_SUCCESSORS, baseline)):
        found = np.isin(responses, np.fromstring(listed, dtype=np.intp, sep=","))
        before[found], suggested[found] = np.nan if grade is None else grade, marked
    differ = (before != grades) & ~(np.isnan(grades) & (np.isnan(before) | suggested))
    pairs = list(zip(before[differ].tolist(), grades[differ].tolist(), strict=True))
    for at, person, item, text in project.store.rows(_DESCRIBED, json.dumps(responses[differ].tolist())):
        yield person, ("grade", item, text, *map(grade_or_none, pairs[at]))


def _moved_outcome(layout: str, before: Outcome | None, after: Outcome) -> Iterator[tuple[Any, ...]]:
    """Where the file has no levels, a level is listed only with the total that moved it."""
    holds = EXPORTS[layout]
    if before is None:
        yield "new", "", "", None, after.points if holds.totals else None
    if not holds.totals:
        return
    if before and before.points != after.points:
        yield "total", "", "", before.points, after.points
    before = before or Outcome()
    if before.level != after.level and (holds.levels or before.points != after.points):
        yield "level", "", "", before.level or None, after.level or None, after.provisional, before.provisional
