"""The tables of snapshots, which keep what each export held, because derived grades move with later decisions.

Each layout is a destination of its own: what went to Moodle is still there after the feedback sheets were printed.
"""

import json
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from rotstift.project.storage.items import Row
from rotstift.project.storage.store import Store, now
from rotstift.records import Grade, Source
from rotstift.stats.arrays import Floats, Indices

# A condition on `sent_totals JOIN snapshots`. Earlier formats also listed learners whom the Moodle file had left out.
_IN_THE_FILE = """(per_destination OR layout != 'moodle'
    OR points IS NOT NULL AND person IN (SELECT id FROM people WHERE details != '{}'))"""

# What a snapshot keeps of a grade: its value, its source, its raters' names, and whether it was only suggested.
GradeFields = tuple[float | None, Source, str, bool]


class Snapshot(NamedTuple):
    """One export. `moved` counts the moves that it sent, and is None where an earlier format counted in another way."""

    id: int
    time: str
    layout: str
    moved: int | None


class LearnerOutcome(NamedTuple):
    """A learner's total, which is None while incomplete, and the name of their course level, which may be empty."""

    points: float | None = None
    level: str = ""
    provisional: bool = False


class SentOutcome(NamedTuple):
    """A learner's outcome in one export."""

    snapshot: int
    time: str
    layout: str
    outcome: LearnerOutcome


class SentGrade(NamedTuple):
    """A response's grade in one export."""

    time: str
    grade: Grade
    layout: str


class SentAlike(NamedTuple):
    """The ids of responses that one export sent with the same grade."""

    grade: float | None
    suggested: bool
    responses: Indices


class GradeColumns(NamedTuple):
    """Responses' ids, their learners' numbers and their grades, as parallel arrays. NaN: no grade counts."""

    responses: Indices
    learners: Indices
    grades: Floats


def write(
    store: Store,
    layout: str,
    moved: int,
    responses: Mapping[GradeFields, Sequence[int]],
    outcomes: Mapping[int, LearnerOutcome],
) -> int:
    """Record an export, and return the snapshot's id.

    `responses` has the ids of those with each grade: one statement per grade is several times quicker than one each.
    """
    with store.transaction():
        statement = "INSERT INTO snapshots (time, layout, moved, per_destination) VALUES (?, ?, ?, 1)"
        snapshot = store.write(statement, now(), layout, moved)
        # Selected from the responses and people, since a learner may have been erased while the file was written.
        store.write_many(
            """INSERT INTO sent_grades (response, snapshot, grade, source, rater, suggested)
               SELECT id, ?, ?, ?, ?, ? FROM responses WHERE id IN (SELECT value FROM json_each(?))""",
            ((snapshot, *grade, json.dumps(ids)) for grade, ids in responses.items()),
        )
        store.write_many(
            """INSERT INTO sent_totals (person, snapshot, points, level, provisional)
               SELECT id, ?, ?, ?, ? FROM people WHERE id = ?""",
            ((snapshot, *outcome, learner) for learner, outcome in outcomes.items()),
        )
    return snapshot


def read(store: Store) -> list[Snapshot]:
    """Return all snapshots, the oldest first."""
    query = """SELECT id, time, layout, CASE WHEN per_destination THEN moved
                   WHEN id = (SELECT min(id) FROM snapshots WHERE layout = this.layout) THEN 0 END
               FROM snapshots AS this ORDER BY id"""
    return list(map(Snapshot._make, store.rows(query)))


def latest_by_learner(store: Store, layout: str, before: int | None = None) -> dict[int, SentOutcome]:
    """Return what each learner's last export in this layout said, of all exports or of those before a snapshot."""
    return dict(_latest(store, "layout = ?1 AND (?2 IS NULL OR snapshot < ?2)", "person", layout, before))


def latest_by_layout(store: Store, learner: int) -> list[SentOutcome]:
    """Return what the last export in each layout said about a learner, the latest first."""
    found = [sent for _, sent in _latest(store, "person = ?", "layout", learner)]
    return sorted(found, key=lambda sent: -sent.snapshot)


def _latest(store: Store, condition: str, per: str, *parameters: object) -> list[tuple[int, SentOutcome]]:
    # Beside max(), SQLite takes the other columns from the same row.
    query = f"""SELECT person, max(snapshot), time, layout, points, level, provisional
                FROM sent_totals JOIN snapshots ON snapshots.id = snapshot
                WHERE {condition} AND {_IN_THE_FILE} AND person IN (SELECT id FROM people WHERE present)
                GROUP BY {per}"""
    return [
        (learner, SentOutcome(snapshot, time, layout, LearnerOutcome(points, band, bool(provisional))))
        for learner, snapshot, time, layout, points, band, provisional in store.rows(query, *parameters)
    ]


def grades_of_response(store: Store, row: Row) -> list[SentGrade]:
    """Return the grade that each export gave a response, the oldest first."""
    query = f"""SELECT time, grade, source, rater, suggested, layout FROM sent_grades
                JOIN sent_totals USING (snapshot) JOIN snapshots ON snapshots.id = snapshot
                WHERE response = ? AND person = ? AND {_IN_THE_FILE} ORDER BY snapshot"""
    return [
        SentGrade(time, Grade(value, Source(source), rater=rater, suggested=bool(suggested)), layout)
        for time, value, source, rater, suggested, layout in store.rows(query, row.id, row.person)
    ]


def counted_grades(store: Store, snapshot: int) -> GradeColumns:
    """Return the grades that an export sent. A suggestion counts as no grade."""
    query = """SELECT response, person, CASE WHEN NOT suggested THEN grade END
               FROM sent_grades JOIN responses ON responses.id = response WHERE snapshot = ?"""
    responses, learners, grades = np.array(store.rows(query, snapshot), dtype=float).reshape(-1, 3).T
    return GradeColumns(responses.astype(np.intp), learners.astype(np.intp), grades)


def responses_by_grade(store: Store, snapshot: int) -> list[SentAlike]:
    """Return an export's responses grouped by grade, which is several times quicker to read than a row for each.

    A response that took the place of one in the export is listed with the grade that was sent for that one.
    """
    sent = "SELECT grade, suggested, group_concat(response) FROM sent_grades WHERE snapshot = ? GROUP BY 1, 2"
    successors = """
        SELECT grade, suggested, group_concat(new.id) FROM responses AS old
        CROSS JOIN sent_grades ON response = old.id AND snapshot = ?
        CROSS JOIN responses AS new ON new.person = old.person AND new.repeat = old.repeat AND new.id != old.id
        WHERE old.replaced
            AND (SELECT item FROM texts WHERE id = old.text) = (SELECT item FROM texts WHERE id = new.text)
        GROUP BY 1, 2"""
    return [
        SentAlike(grade, bool(suggested), np.fromstring(ids, dtype=np.intp, sep=","))
        for grade, suggested, ids in store.rows(sent, snapshot) + store.rows(successors, snapshot)
    ]
