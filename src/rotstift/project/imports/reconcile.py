"""How a later export relates to what a project holds: what is the same, what is new, and what does not belong."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product

from rapidfuzz import fuzz

from rotstift.errors import InputError
from rotstift.language.text import normalise
from rotstift.project.storage.responses import ResponseKey, StoredResponse
from rotstift.records import Item, Person, Response
from rotstift.tables import Sitting, lookalike_ids

# Below this likeness, in percent, a question is another question rather than one with a typo mended.
SAME_PROMPT = 90
# An item under a new id is an old one if this share of the learners gave the same answer to both.
SAME_ANSWERS = 0.8

# Of two namesakes with equally many matching answers, the one with the same id is preferred.
_SAME_ID_BONUS = 0.5
_QUOTED_CHARACTERS = 80


@dataclass(frozen=True, slots=True)
class ProjectContents:
    """What the project has before an import, by id. `items` are as they were imported, without the user's edits."""

    learners: Mapping[str, Person]
    items: Mapping[str, Item]
    responses: Mapping[ResponseKey, StoredResponse]


@dataclass(frozen=True, slots=True)
class Reconciliation:
    """A sitting's responses, sorted into new and changed ones.

    `sitting` has the project's ids. `withdrawn` are stored responses of an attempt that no longer counts.
    """

    sitting: Sitting
    given: Mapping[ResponseKey, Response]
    new: Sequence[ResponseKey]
    changed: Sequence[ResponseKey]
    withdrawn: Sequence[ResponseKey]


def reconcile(contents: ProjectContents, sitting: Sitting) -> Reconciliation:
    """Compare a sitting with the project's contents, and refuse one that does not belong to the project."""
    if contents.responses:
        sitting = _with_learner_ids(contents, _with_item_ids(contents, sitting))
    given = _by_key(sitting.responses)
    new = [key for key in given if key not in contents.responses]
    changed = [key for key in given if key in contents.responses and _differ(given[key], contents.responses[key])]
    # A retake may draw other random questions. A file that merely lacks an item, or a learner, withdraws nothing.
    items = {item.id for item in sitting.items}
    retook, gained = {learner for learner, _, _ in changed}, {learner for learner, _, _ in new}
    withdrawn = [
        (learner, item, repeat)
        for learner, item, repeat in contents.responses
        if learner in gained and (learner, item, repeat) not in given and (learner in retook or item in items)
    ]
    found = Reconciliation(sitting, given, new, changed, withdrawn)
    _check_same_test(contents, found)
    _check_ids(set(contents.learners), {learner.id for learner in sitting.people})
    return found


def _by_key(responses: Sequence[Response]) -> dict[ResponseKey, Response]:
    seen: Counter[tuple[str, str]] = Counter()
    given = {}
    for response in responses:
        given[response.student, response.item, seen[response.student, response.item]] = response
        seen[response.student, response.item] += 1
    return given


def _differ(response: Response, stored: StoredResponse) -> bool:
    return response.text != stored.text and normalise(response.text) != normalise(stored.text)


def _prompt(item: Item) -> str:
    return normalise(item.stimulus or item.question)


def _alike(known: Item, given: Item) -> bool:
    return not (_prompt(known) and _prompt(given)) or fuzz.ratio(_prompt(known), _prompt(given)) >= SAME_PROMPT


def _with_item_ids(contents: ProjectContents, sitting: Sitting) -> Sitting:
    """Give renamed items their ids in the project. Some platforms name an item by its question, typos and all."""
    vanished = contents.items.keys() - {item.id for item in sitting.items}
    fresh = {item.id: item for item in sitting.items if item.id not in contents.items}
    candidates = {new: [old for old in vanished if _alike(contents.items[old], item)] for new, item in fresh.items()}
    compared: Counter[tuple[str, str]] = Counter()
    same: Counter[tuple[str, str]] = Counter()
    for response in sitting.responses:
        for old in candidates.get(response.item, ()):
            stored = contents.responses.get((response.student, old, 0))
            if stored and (stored.text or response.text):
                compared[response.item, old] += 1
                same[response.item, old] += stored.text == response.text
    ids = _best_pairs({pair: count for pair, count in same.items() if count >= SAME_ANSWERS * compared[pair]})
    if not ids:
        return sitting
    return replace(
        sitting,
        items=[replace(item, id=ids.get(item.id, item.id)) for item in sitting.items],
        responses=[replace(given, item=ids[given.item]) if given.item in ids else given for given in sitting.responses],
        confirmed_in_groups={(ids.get(item, item), text) for item, text in sitting.confirmed_in_groups},
    )


def _with_learner_ids(contents: ProjectContents, sitting: Sitting) -> Sitting:
    """Give namesakes their ids in the project. Without an account they are only numbered, so their answers decide."""
    namesakes = defaultdict(list)
    for learner in sitting.people:
        if learner.name and learner.id.startswith(learner.name):
            namesakes[learner.name].append(learner.id)
    groups = [group for group in namesakes.values() if len(group) > 1]
    group_of = {learner: group for group in groups for learner in group}
    same: Counter[tuple[str, str]] = Counter()
    for response in sitting.responses:
        for other in group_of.get(response.student, ()):
            stored = contents.responses.get((other, response.item, 0))
            if stored and response.text and stored.text == response.text:
                same[response.student, other] += 1
    ids: dict[str, str] = {}
    for group in groups:
        bonus = {(learner, learner): _SAME_ID_BONUS for learner in group}
        ids |= _best_pairs({pair: same[pair] + bonus.get(pair, 0) for pair in product(group, group)})
    if all(new == old for new, old in ids.items()):
        return sitting
    return replace(
        sitting,
        people=[replace(learner, id=ids.get(learner.id, learner.id)) for learner in sitting.people],
        responses=[
            replace(given, student=ids[given.student]) if given.student in ids else given for given in sitting.responses
        ],
    )


def _best_pairs(scores: Mapping[tuple[str, str], float]) -> dict[str, str]:
    """Pair new ids with old ones, the highest score first, and each id at most once."""
    pairs: dict[str, str] = {}
    for new, old in sorted(scores, key=lambda pair: (-scores[pair], pair)):
        if new not in pairs and old not in pairs.values():
            pairs[new] = old
    return pairs


def _check_same_test(contents: ProjectContents, found: Reconciliation) -> None:
    for item in found.sitting.items:
        if item.id in contents.items and not _alike(contents.items[item.id], item):
            raise InputError(
                "Item {item} is “{given}” in this file, but was “{known}”. Start a new project for another test.",
                item=item.id,
                given=_prompt(item)[:_QUOTED_CHARACTERS],
                known=_prompt(contents.items[item.id])[:_QUOTED_CHARACTERS],
            )
    if found.changed and found.sitting.anonymous:
        raise InputError(
            "This file does not say who wrote each answer, and its rows differ from those in the project. "
            "Add a student column, or start a new project."
        )
    firsts = ((key, contents.responses.get((*key[:2], 0))) for key in found.new)
    doubled = sum(first is not None and not _differ(found.given[key], first) for key, first in firsts)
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
