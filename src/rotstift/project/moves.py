"""What has moved between one export and the next: grades, and also totals and levels, which weights and cuts move."""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from rotstift.project.levels import place_learners
from rotstift.project.project import Project
from rotstift.project.sheet import grade_or_none
from rotstift.stats.arrays import Floats
from rotstift.tables import write_table

# Each response that took the place of one in the snapshot, with the grade that was sent for that one.
_SUCCESSORS = """
    SELECT new.id, grade FROM responses AS old
    CROSS JOIN sent_grades ON response = old.id AND snapshot = ?
    CROSS JOIN responses AS new ON new.person = old.person AND new.repeat = old.repeat AND new.id != old.id
    WHERE old.replaced AND (SELECT item FROM texts WHERE id = old.text) = (SELECT item FROM texts WHERE id = new.text)
"""
_DESCRIBED = """
    SELECT wanted.key, person, items.key, texts.text FROM json_each(?) AS wanted
    JOIN responses ON responses.id = wanted.value JOIN texts ON texts.id = responses.text JOIN items ON items.id = item
    ORDER BY item, responses.id
"""


class Move(NamedTuple):
    """`what` is "grade", "total" or "level". A total is listed only where none of the person's grades explains it."""

    student: str
    name: str
    what: str
    item: str
    response: str
    before: float | str | None
    after: float | str | None


class _State(NamedTuple):
    grades: Floats  # a row per response: its id, and its grade or NaN
    totals: Mapping[int, tuple[float | None, str]]


def pending(project: Project) -> list[Move]:
    """Since the latest export."""
    latest = project.store.value("SELECT max(id) FROM snapshots")
    return _between(project, latest, _now(project)) if latest else []


def sent_in(project: Project, snapshot: int) -> list[Move]:
    """What an export sent differently from the one before it."""
    previous = project.store.value("SELECT max(id) FROM snapshots WHERE id < ?", snapshot)
    return _between(project, previous, _sent(project, snapshot))


def write(moves: Sequence[Move], path: Path, *, german_excel: bool = False) -> None:
    write_table(path, Move._fields, moves, german_excel=german_excel)


def _sent(project: Project, snapshot: int | None, successors: Sequence[object] = ()) -> _State:
    grades = project.store.rows("SELECT response, grade FROM sent_grades WHERE snapshot = ?", snapshot)
    totals = project.store.rows("SELECT person, points, level FROM sent_totals WHERE snapshot = ?", snapshot)
    return _State(np.array([*grades, *successors], dtype=float).reshape(-1, 2), {row[0]: row[1:] for row in totals})


def _now(project: Project) -> _State:
    levels = project.settings.levels or ("",)
    grades = [np.column_stack([sheet.given.row_ids, sheet.row_points()]) for sheet in project.included]
    standings = place_learners(project).standings(project.people).items()
    return _State(
        np.vstack([np.empty((0, 2)), *grades]),
        {p: (None, "") if s.ungraded else (round(s.points, 6), levels[s.level]) for p, s in standings},
    )


def _between(project: Project, snapshot: int | None, after: _State) -> list[Move]:
    before = _sent(project, snapshot, project.store.rows(_SUCCESSORS, snapshot))
    responses, in_before, in_after = np.intersect1d(before.grades[:, 0], after.grades[:, 0], return_indices=True)
    pairs = np.column_stack([before.grades[in_before, 1], after.grades[in_after, 1]])
    differ = (pairs[:, 0] != pairs[:, 1]) & ~np.isnan(pairs).all(axis=1)
    changes = [tuple(map(grade_or_none, pair)) for pair in pairs[differ].tolist()]
    moved: dict[int, list[tuple[Any, ...]]] = defaultdict(list)
    for at, person, item, text in project.store.rows(_DESCRIBED, json.dumps(responses[differ].astype(int).tolist())):
        moved[person].append(("grade", item, text, *changes[at]))
    for person, (points, level) in after.totals.items():
        sent_points, sent_level = before.totals.get(person, (points, level))
        if sent_points != points and person not in moved:
            moved[person] = [("total", "", "", sent_points, points)]
        if sent_level and sent_level != level:
            moved[person].append(("level", "", "", sent_level, level))
    people = project.people
    return [Move(people[person].id, people[person].name, *move) for person in sorted(moved) for move in moved[person]]
