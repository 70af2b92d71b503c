"""What each export really held. It is kept, because derived grades move with later decisions.

Each layout is a destination of its own: what went to Moodle is still there after the feedback sheets were printed.
"""

from itertools import chain
from typing import NamedTuple

import numpy as np

from rotstift.project.levels import place_learners
from rotstift.project.project import Project
from rotstift.project.provisional import open_checks
from rotstift.tables import EXPORTS
from rotstift.tables.writing import moodle

# A condition on `sent_totals JOIN snapshots`. Earlier formats also listed people whom the Moodle file had left out.
IN_THE_FILE = """(per_destination OR layout != 'moodle'
    OR points IS NOT NULL AND person IN (SELECT id FROM people WHERE details != '{}'))"""


class Snapshot(NamedTuple):
    """`moved` counts the moves that it sent. It is None where an earlier format counted them in another way."""

    id: int
    time: str
    layout: str
    moved: int | None


class Outcome(NamedTuple):
    """A learner's total, which is None while incomplete, and their level, which may be empty."""

    points: float | None = None
    level: str = ""
    provisional: bool = False


def snapshots(project: Project) -> list[Snapshot]:
    query = """SELECT id, time, layout, CASE WHEN per_destination THEN moved
                   WHEN id = (SELECT min(id) FROM snapshots WHERE layout = this.layout) THEN 0 END
               FROM snapshots AS this ORDER BY id"""
    return list(map(Snapshot._make, project.store.rows(query)))


def outcomes(project: Project) -> dict[int, Outcome]:
    """Of each learner who has a response that counts, by their number."""
    levels, names = place_learners(project), project.settings.levels or ("",)
    provisional = open_checks(project).provisional
    columns = (levels.placed, levels.points, levels.placement.levels)
    return {
        person: Outcome(points, names[level], person in provisional) if placed else Outcome()
        for person, placed, points, level in zip(levels.people, *(column.tolist() for column in columns), strict=True)
    }


def outgoing(project: Project, layout: str) -> dict[int, Outcome]:
    """The outcomes of those whom an export in this layout would hold now."""
    found, people = outcomes(project), project.people
    if not EXPORTS[layout].totals:
        return dict.fromkeys(found, Outcome())
    if layout != "moodle":
        return found
    twice = (np.flatnonzero(np.bincount(sheet.merged.row_people) > 1).tolist() for sheet in project.included)
    complete = {people[person].id for person, outcome in found.items() if outcome.points is not None}
    sent = moodle.recipients(people.values(), complete, {people[person].id for person in chain(*twice)})
    return {person: outcome for person, outcome in found.items() if people[person].id in sent}


def latest_sent(project: Project, layout: str, before: int | None = None) -> dict[int, tuple[int, Outcome]]:
    """For each learner, the last snapshot of this layout that held them, and what it said."""
    # Beside max(), SQLite takes the other columns from the same row.
    query = f"""SELECT person, max(snapshot), points, level, provisional
                FROM sent_totals JOIN snapshots ON snapshots.id = snapshot
                WHERE layout = ?1 AND (?2 IS NULL OR snapshot < ?2) AND {IN_THE_FILE} GROUP BY person"""
    return {
        person: (snapshot, Outcome(points, level, bool(provisional)))
        for person, snapshot, points, level, provisional in project.store.rows(query, layout, before)
    }
