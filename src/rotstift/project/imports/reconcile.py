"""How a later export relates to what a project holds: what is the same, what is new, and what does not belong."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import NamedTuple

from rapidfuzz import fuzz

from rotstift.errors import InputError
from rotstift.language.text import normalise
from rotstift.records import Item, Person, Response
from rotstift.tables import Sitting, lookalike_ids

# Below this likeness, in percent, a question is another question rather than one with a typo mended.
SAME_PROMPT = 90
# An item under a new id is an old one if this share of the people gave the same answer to both.
SAME_ANSWERS = 0.8

Place = tuple[str, str, int]  # student, item, and how often they had answered it before


class Stored(NamedTuple):
    id: int
    text: str
    gold: float | None


@dataclass(frozen=True, slots=True)
class Held:
    """What the project has, by id. `items` are as they were imported, without the user's edits."""

    people: Mapping[str, Person]
    items: Mapping[str, Item]
    responses: Mapping[Place, Stored]


@dataclass(frozen=True, slots=True)
class Match:
    """`sitting` has the project's ids. `withdrawn` are stored answers of an attempt that no longer counts."""

    sitting: Sitting
    given: Mapping[Place, Response]
    new: Sequence[Place]
    changed: Sequence[Place]
    withdrawn: Sequence[Place]


def match(held: Held, sitting: Sitting) -> Match:
    """Refuses a file that does not belong to the project."""
    if held.responses:
        sitting = _with_peoples_ids(held, _with_item_ids(held, sitting))
    given = _by_place(sitting.responses)
    new = [place for place in given if place not in held.responses]
    changed = [p for p, response in given.items() if p in held.responses and _differ(response, held.responses[p])]
    # A retake may draw other random questions. A file that merely lacks an item, or a person, withdraws nothing.
    items, retook = {item.id for item in sitting.items}, {place[0] for place in changed}
    gained = {place[0] for place in new}
    withdrawn = [
        place
        for place in held.responses
        if place[0] in gained and place not in given and (place[0] in retook or place[1] in items)
    ]
    found = Match(sitting, given, new, changed, withdrawn)
    _check_same_test(held, found)
    _check_ids(set(held.people), {person.id for person in sitting.people})
    return found


def _by_place(responses: Sequence[Response]) -> dict[Place, Response]:
    seen: Counter[tuple[str, str]] = Counter()
    given = {}
    for response in responses:
        given[response.student, response.item, seen[response.student, response.item]] = response
        seen[response.student, response.item] += 1
    return given


def _differ(response: Response, stored: Stored) -> bool:
    return response.text != stored.text and normalise(response.text) != normalise(stored.text)


def _prompt(item: Item) -> str:
    return normalise(item.stimulus or item.question)


def _alike(known: Item, given: Item) -> bool:
    return not (_prompt(known) and _prompt(given)) or fuzz.ratio(_prompt(known), _prompt(given)) >= SAME_PROMPT


def _with_item_ids(held: Held, sitting: Sitting) -> Sitting:
    """Some platforms name an item by its question, so mending a typo there gives it a new id."""
    vanished = held.items.keys() - {item.id for item in sitting.items}
    fresh = {item.id: item for item in sitting.items if item.id not in held.items}
    candidates = {new: [old for old in vanished if _alike(held.items[old], item)] for new, item in fresh.items()}
    compared: Counter[tuple[str, str]] = Counter()
    same: Counter[tuple[str, str]] = Counter()
    for response in sitting.responses:
        for old in candidates.get(response.item, ()):
            if (stored := held.responses.get((response.student, old, 0))) and (stored.text or response.text):
                compared[response.item, old] += 1
                same[response.item, old] += stored.text == response.text
    ids = _best_pairs({pair: count for pair, count in same.items() if count >= SAME_ANSWERS * compared[pair]})
    if not ids:
        return sitting
    return replace(
        sitting,
        items=[replace(item, id=ids.get(item.id, item.id)) for item in sitting.items],
        responses=[replace(r, item=ids[r.item]) if r.item in ids else r for r in sitting.responses],
        confirmed_in_groups={(ids.get(item, item), text) for item, text in sitting.confirmed_in_groups},
    )


def _with_peoples_ids(held: Held, sitting: Sitting) -> Sitting:
    """Namesakes without an account are only numbered, so their answers must tell who is who."""
    namesakes = defaultdict(list)
    for person in sitting.people:
        if person.name and person.id.startswith(person.name):
            namesakes[person.name].append(person.id)
    group_of = {student: group for group in namesakes.values() if len(group) > 1 for student in group}
    same: Counter[tuple[str, str]] = Counter()
    for response in sitting.responses:
        for other in group_of.get(response.student, ()) if response.text else ():
            stored = held.responses.get((other, response.item, 0))
            same[response.student, other] += bool(stored and stored.text == response.text)
    ids: dict[str, str] = {}
    for group in (group for group in namesakes.values() if len(group) > 1):
        # Where the answers say nothing, everyone keeps their id.
        ids |= _best_pairs({(new, old): same[new, old] + 0.5 * (new == old) for new, old in product(group, group)})
    if all(new == old for new, old in ids.items()):
        return sitting
    return replace(
        sitting,
        people=[replace(person, id=ids.get(person.id, person.id)) for person in sitting.people],
        responses=[replace(r, student=ids[r.student]) if r.student in ids else r for r in sitting.responses],
    )


def _best_pairs(scores: Mapping[tuple[str, str], float]) -> dict[str, str]:
    pairs: dict[str, str] = {}
    for new, old in sorted(scores, key=lambda pair: (-scores[pair], pair)):
        if new not in pairs and old not in pairs.values():
            pairs[new] = old
    return pairs


def _check_same_test(held: Held, found: Match) -> None:
    for item in found.sitting.items:
        if item.id in held.items and not _alike(held.items[item.id], item):
            raise InputError(
                "Item {item} is “{given}” in this file, but was “{known}”. Start a new project for another test.",
                item=item.id,
                given=_prompt(item)[:80],
                known=_prompt(held.items[item.id])[:80],
            )
    if found.changed and found.sitting.anonymous:
        raise InputError(
            "This file does not say who wrote each answer, and its rows differ from those in the project. "
            "Add a student column, or start a new project."
        )
    firsts = ((place, held.responses.get((*place[:2], 0))) for place in found.new)
    doubled = sum(first is not None and not _differ(found.given[place], first) for place, first in firsts)
    if doubled > len(held.responses) / 2:
        raise InputError(
            "These files hold the project's answers twice. Leave out the copy, such as an export in the same folder."
        )


def _check_ids(known: set[str], given: set[str]) -> None:
    for group in lookalike_ids(sorted(known ^ given)):
        before, after = known.intersection(group), given.intersection(group)
        if before and after:
            raise InputError(
                "The id “{before}” seems to have come back as “{after}”, perhaps from a spreadsheet. "
                "Use the export as it was downloaded.",
                before=min(before),
                after=min(after),
            )
