"""Missing rows: the items that a learner has no response to, though learners with the same items otherwise do."""

import numpy as np

from rotstift.messages import Message
from rotstift.project.derived import derived_from
from rotstift.project.grading.sheet import Sheet
from rotstift.project.project import Project
from rotstift.records import Missing
from rotstift.tables.writing.missing_rows import find_missing, who_lacks


def lacking(project: Project) -> dict[int, list[Sheet]]:
    """Return the items that each learner lacks and that would count in their total, by the learner's number."""
    with project.lock:
        return _find(project)


@derived_from(lambda project: list(project.sheets.values()))
def _find(project: Project) -> dict[int, list[Sheet]]:
    # Items that are left out belong to the design too: a random draw may have fallen on one.
    sheets = list(project.sheets.values())
    answered = np.zeros((max(project.people, default=0) + 1, len(sheets)), dtype=bool)
    for at, sheet in enumerate(sheets):
        answered[sheet.merged.row_people, at] = True
    learners = np.flatnonzero(answered[:, [sheet.item.included for sheet in sheets]].any(axis=1))
    answered = answered[learners]
    if len(set(answered.sum(axis=1).tolist())) < 2:
        return {}
    # Few learners differ in their items, so each distinct set is made once.
    patterns = list(map(bytes, answered))
    item_sets = {
        pattern: frozenset(np.flatnonzero(np.frombuffer(pattern, dtype=bool)).tolist()) for pattern in set(patterns)
    }
    found = find_missing(
        {learner: item_sets[pattern] for learner, pattern in zip(learners.tolist(), patterns, strict=True)}
    )
    counts = [sheet.item.included and sheet.weight > 0 for sheet in sheets]
    counting = {learner: [sheets[at] for at in own if counts[at]] for learner, own in found.items()}
    return {learner: own for learner, own in counting.items() if own}


def by_ids(project: Project) -> dict[str, list[str]]:
    """Return what `lacking` does, with the ids of learners and items."""
    return {project.people[learner].id: [sheet.item.id for sheet in own] for learner, own in lacking(project).items()}


def note(project: Project) -> Message | None:
    """Say what an export made of the missing rows, or how the owner can settle them."""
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
