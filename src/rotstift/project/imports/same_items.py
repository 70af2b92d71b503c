"""Which of a file's items the project has already.

A platform's question id decides over the wording. Without one, so do the same people's same answers.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from math import inf

from rapidfuzz import fuzz

from rotstift.errors import InputError
from rotstift.language.text import normalise
from rotstift.project.imports.contents import AnswerOverlap, ProjectContents, best_pairs
from rotstift.project.imports.later_marks import is_grades_report, with_stored_answers
from rotstift.records import Item, Kind, Response
from rotstift.tables import Sitting

# Below this likeness, in percent, a question is another question rather than one with a typo mended.
SAME_PROMPT = 90
# More different texts than a question with options has: so many do not agree by chance.
_TELLING_TEXTS = 6
_LEARNERS_COMPARED = 200
_QUOTED_CHARACTERS = 80


class AnotherTest(InputError):
    """A file cannot be added to a project, but would make a project of its own."""


def with_project_items(contents: ProjectContents, sitting: Sitting) -> Sitting:
    """Give reworded and renumbered items their ids in the project, and refuse another question under a known id."""
    if is_grades_report(sitting):
        sitting = with_stored_answers(contents, sitting)
    _check_counted_once(contents, sitting)
    known, sitting = contents.items, _with_other_form(contents, sitting)
    doubtful = [
        item
        for item in sitting.items
        if item.id not in known or not (_share_id(known[item.id], item) or alike(known[item.id], item))
    ]
    if not doubtful:
        return sitting
    free = known.keys() - ({item.id for item in sitting.items} - {item.id for item in doubtful})
    answers = _first_answers(contents, sitting.responses)
    scores = {}
    for item in doubtful:
        for old in free:
            overlap = contents.overlap((learner, old, text) for learner, text in answers[item.id])
            if _share_id(known[old], item):
                scores[item.id, old] = inf
            elif _is_same(known[old], item, overlap, others_match=len(doubtful) < len(sitting.items)):
                scores[item.id, old] = overlap.same + fuzz.ratio(_prompt(known[old]), _prompt(item)) / 101
    ids = best_pairs(scores)
    if clash := next((item for item in doubtful if item.id in known and item.id not in ids), None):
        raise AnotherTest(
            "Item {item} is “{given}” in this file, but was “{known}”. Start a new project for another test.",
            item=clash.id,
            given=_prompt(clash)[:_QUOTED_CHARACTERS],
            known=_prompt(known[clash.id])[:_QUOTED_CHARACTERS],
        )
    return _renamed(sitting, {new: old for new, old in ids.items() if new != old})


def _check_counted_once(contents: ProjectContents, sitting: Sitting) -> None:
    """Refuse the gaps or the answers of a question that the project counts as a whole, or by its points alone."""
    given = {item.id for item in sitting.items}
    absent = [item for item in contents.items.values() if item.id not in given]
    texts = {item.passage for item in sitting.items if item.kind is Kind.GAP}
    if whole := next(
        (item for item in absent if item.kind is not Kind.GAP and texts & {item.id, item.question} - {""}), None
    ):
        raise AnotherTest(
            "The project has “{item}” as one item, and this file divides it into gaps. "
            "Give its column the role “response”, or start a new project.",
            item=whole.id[:_QUOTED_CHARACTERS],
        )
    places = {place for item in sitting.items for place in item.place.split()}
    if places and places == {item.place for item in absent if item.id == f"Q{item.place}"}:
        raise AnotherTest(
            "This project has only the points of Moodle's Grades report. Start a new one with both reports."
        )


def _with_other_form(contents: ProjectContents, sitting: Sitting) -> Sitting:
    """Give an id such as `3 [post]` to a question that a further occasion asks under the id of another."""
    occasion, *others = {learner.occasion for learner in sitting.people} or [""]
    if others or not occasion:
        return sitting
    known, ids = contents.items, {}
    further = all(learner.occasion != occasion for learner in contents.learners.values())
    moved = [item for item in sitting.items if item.id in known and not alike(known[item.id], item)]
    staying = {item.id for item in sitting.items} - {item.id for item in moved}
    by_prompt = {_prompt(item): item.id for item in known.values() if item.id not in staying}
    for item in moved:
        if _share_id(known[item.id], item):
            continue
        if _prompt(item) in by_prompt:  # the same question in another place
            ids[item.id] = by_prompt.pop(_prompt(item))
        elif further or f"{item.id} [{occasion}]" in known:
            ids[item.id] = f"{item.id} [{occasion}]"
    return _renamed(sitting, ids)


def alike(known: Item, given: Item) -> bool:
    """Whether two items ask the same, as far as their wording tells."""
    return not (_prompt(known) and _prompt(given)) or fuzz.ratio(_prompt(known), _prompt(given)) >= SAME_PROMPT


def _prompt(item: Item) -> str:
    return normalise(item.stimulus or item.question)


def _share_id(known: Item, given: Item) -> bool:
    """Whether a platform knows both by one id. Earlier formats have that only as the item's own id."""
    return bool(given.platform_id) and given.platform_id == (known.platform_id or known.id)


def _is_same(known: Item, given: Item, overlap: AnswerOverlap, *, others_match: bool) -> bool:
    if known.platform_id and given.platform_id:
        return False
    if not overlap.compared:
        # A latecomer's file can only name an item by the wording that an earlier file brought.
        return normalise(given.id) == _prompt(given) == _prompt(known)
    if not overlap.agrees:
        return False
    unchanged = overlap.same == overlap.compared and overlap.distinct > 1
    in_its_place = others_match or known.id == given.id
    return alike(known, given) or overlap.distinct >= _TELLING_TEXTS or (unchanged and in_its_place)


def _first_answers(contents: ProjectContents, responses: Sequence[Response]) -> dict[str, list[tuple[str, str]]]:
    """Return, by item, some of the project's learners with what they wrote in this file."""
    answers: dict[str, list[tuple[str, str]]] = defaultdict(list)
    for response in responses:
        if len(answers[response.item]) < _LEARNERS_COMPARED and response.student in contents.learners:
            answers[response.item].append((response.student, response.text))
    return answers


def _renamed(sitting: Sitting, ids: Mapping[str, str]) -> Sitting:
    if not ids:
        return sitting
    return replace(
        sitting,
        items=[replace(item, id=ids.get(item.id, item.id)) for item in sitting.items],
        responses=[replace(given, item=ids[given.item]) if given.item in ids else given for given in sitting.responses],
        confirmed_in_groups={(ids.get(item, item), text) for item, text in sitting.confirmed_in_groups},
    )
