"""Missing rows: the items that a learner has no response to, though learners with the same items otherwise do."""

import numpy as np
from numpy.typing import NDArray

from rotstift.messages import Message
from rotstift.project.derived import derived_from
from rotstift.project.grading.sheet import Sheet
from rotstift.project.project import Project
from rotstift.project.storage import giving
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
    found: dict[int, list[int]] = {}
    # A post-test need not ask what the pre-test did.
    occasions = np.array([project.people[learner].occasion for learner in learners.tolist()])
    for peers in (learners[occasions == occasion] for occasion in dict.fromkeys(occasions.tolist())):
        found |= _by_comparison(peers.tolist(), answered[peers])
    # In a test that the project gave, it is known what everyone was to get.
    given = {sentence.id for sentence in giving.listed_sentences(project.store) if not sentence.practice}
    places = [at for at, sheet in enumerate(sheets) if sheet.item.id in given]
    for learner in set(giving.takers(project.store)).intersection(learners.tolist()):
        found[learner] = sorted({*found.get(learner, ()), *(at for at in places if not answered[learner, at])})
    counts = [sheet.item.included and sheet.weight > 0 for sheet in sheets]
    counting = {learner: [sheets[at] for at in own if counts[at]] for learner, own in found.items()}
    return {learner: own for learner, own in counting.items() if own}


def _by_comparison(learners: list[int], answered: NDArray[np.bool_]) -> dict[int, list[int]]:
    """Return the places of the items that learners lack, as far as the others' responses show that."""
    if len(set(answered.sum(axis=1).tolist())) < 2:
        return {}
    # Few learners differ in their items, so each distinct set is made once.
    patterns = list(map(bytes, answered))
    item_sets = {
        pattern: frozenset(np.flatnonzero(np.frombuffer(pattern, dtype=bool)).tolist()) for pattern in set(patterns)
    }
    return find_missing({learner: item_sets[pattern] for learner, pattern in zip(learners, patterns, strict=True)})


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
