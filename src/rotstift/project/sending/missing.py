"""Who has no row for items that others like them have."""

import numpy as np

from rotstift.messages import Message
from rotstift.project.derived import derived_from
from rotstift.project.grading.sheet import Sheet
from rotstift.project.project import Project
from rotstift.records import Missing
from rotstift.tables.writing.missing_rows import find_missing, who_lacks


def lacking(project: Project) -> dict[int, list[Sheet]]:
    """By a learner's number, the items that they lack and that would count in their total."""
    with project.lock:
        return _find(project)


@derived_from(lambda project: list(project.sheets.values()))
def _find(project: Project) -> dict[int, list[Sheet]]:
    # Items that are left out belong to the design too: a random draw may have fallen on one.
    sheets = list(project.sheets.values())
    answered = np.zeros((max(project.people, default=0) + 1, len(sheets)), dtype=bool)
    for at, sheet in enumerate(sheets):
        answered[sheet.merged.row_people, at] = True
    people = np.flatnonzero(answered[:, [sheet.item.included for sheet in sheets]].any(axis=1))
    answered = answered[people]
    if len(set(answered.sum(axis=1).tolist())) < 2:
        return {}
    rows = list(map(bytes, answered))
    sets = {row: frozenset(np.flatnonzero(np.frombuffer(row, dtype=bool)).tolist()) for row in set(rows)}
    found = find_missing(dict(zip(people.tolist(), map(sets.__getitem__, rows), strict=True)))
    counts = [sheet.item.included and sheet.item.weight > 0 for sheet in sheets]
    counting = {person: [sheets[at] for at in own if counts[at]] for person, own in found.items()}
    return {person: own for person, own in counting.items() if own}


def by_ids(project: Project) -> dict[str, list[str]]:
    return {project.people[person].id: [s.item.id for s in own] for person, own in lacking(project).items()}


def note(project: Project) -> Message | None:
    """What an export made of the rows that are missing, or what the owner can say about them."""
    if not (found := by_ids(project)):
        return None
    if project.settings.missing == Missing.BLANK:
        return Message("Items that these people have no row for count as blank: {names}.", names=who_lacks(found))
    if project.settings.missing == Missing.UNASKED:
        return Message(
            "These people's totals leave out items that they were not asked: {names}.", names=who_lacks(found)
        )
    return Message(
        "To count missing rows as blank or as not asked, say so on Finish, or with “rotstift export --missing”."
    )
