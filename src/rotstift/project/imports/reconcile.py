"""How a later export relates to what a project holds: what is the same, what is new, and what does not belong."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from rotstift.errors import InputError
from rotstift.project.imports.contents import ProjectContents, differ
from rotstift.project.imports.erased import without_erased
from rotstift.project.imports.occasions import with_project_occasions
from rotstift.project.imports.same_items import AnotherTest, with_project_items
from rotstift.project.imports.same_learners import with_project_ids
from rotstift.project.storage.responses import ResponseKey
from rotstift.project.storage.store import Store
from rotstift.records import Response
from rotstift.tables import Sitting, lookalike_ids


@dataclass(frozen=True, slots=True)
class Reconciliation:
    """A sitting's responses, sorted into new and changed ones.

    `sitting` has the project's ids, and lacks the learners who were erased; `erased` counts those. `withdrawn` are
    stored responses of an attempt that no longer counts.
    """

    sitting: Sitting
    given: Mapping[ResponseKey, Response]
    new: Sequence[ResponseKey]
    changed: Sequence[ResponseKey]
    withdrawn: Sequence[ResponseKey]
    erased: int


def reconcile(store: Store, contents: ProjectContents, sitting: Sitting) -> Reconciliation:
    """Compare a sitting with the project's contents, and refuse one that does not belong to the project."""
    read, stored = sitting, contents.responses
    if contents.items:
        sitting = with_project_items(contents, with_project_ids(contents, with_project_occasions(contents, sitting)))
    sitting = without_erased(store, contents, sitting)
    given, erased = _by_key(sitting.responses), len(read.people) - len(sitting.people)
    if not stored:
        return Reconciliation(sitting, given, list(given), (), (), erased)
    new = [key for key in given if key not in stored]
    changed = [key for key, own in given.items() if (old := stored.get(key)) and differ(own.text, old.text)]
    # A retake may draw other random questions. A file that merely lacks an item, or a learner, withdraws nothing.
    items = {item.id for item in sitting.items}
    retook, gained = {learner for learner, _, _ in changed}, {learner for learner, _, _ in new}
    withdrawn = [
        (learner, item, repeat)
        for learner, item, repeat in stored
        if learner in gained and (learner, item, repeat) not in given and (learner in retook or item in items)
    ]
    found = Reconciliation(sitting, given, new, changed, withdrawn, erased)
    _check_rows(contents, found)
    _check_ids(*({who.student for who in side} for side in (contents.learners.values(), sitting.people)))
    return found


def _by_key(responses: Sequence[Response]) -> dict[ResponseKey, Response]:
    given: dict[ResponseKey, Response] = {}
    repeats: Counter[ResponseKey] = Counter()
    for response in responses:
        key = response.student, response.item, 0
        if key in given:
            repeats[key] += 1
            key = response.student, response.item, repeats[key]
        given[key] = response
    return given


def _check_rows(contents: ProjectContents, found: Reconciliation) -> None:
    if found.changed and found.sitting.anonymous:
        raise AnotherTest(
            "This file does not say who wrote each answer, and its rows differ from those in the project. "
            "Add a student column, or start a new project."
        )
    firsts = ((key, contents.responses.get((*key[:2], 0))) for key in found.new)
    doubled = sum(first is not None and not differ(found.given[key].text, first.text) for key, first in firsts)
    if doubled > len(contents.responses) / 2:
        raise InputError(
            "These files hold the project's answers twice. Leave out the copy, such as an export in the same folder."
        )


def _check_ids(known: set[str], given: set[str]) -> None:
    """Refuse ids that a spreadsheet seems to have altered."""
    for group in lookalike_ids(sorted(known ^ given)):
        before, after = known.intersection(group), given.intersection(group)
        if before and after:
            raise InputError(
                "The id “{before}” seems to have come back as “{after}”, perhaps from a spreadsheet. "
                "Use the export as it was downloaded.",
                before=min(before),
                after=min(after),
            )
