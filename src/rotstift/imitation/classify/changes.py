"""Changes: the edits and moves that belong together, and count as one however many words they touch."""

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

from rotstift.imitation.align.alignment import Action, Step
from rotstift.imitation.align.word_match import Relation
from rotstift.imitation.classify.change_types import ChangeType
from rotstift.imitation.classify.edits import Edit, is_nominative
from rotstift.imitation.classify.type_rules import change_type, order_type
from rotstift.imitation.text.stimulus import Stimulus
from rotstift.language import LexicalEntry, WordClass
from rotstift.language.entries import FRAME, STRUCTURAL, VERBS

# Indices of steps in the alignment.
Places = tuple[int, ...]
# A response with more edits is beyond repair, and pairing them all would take long.
_MOST_GROUPED = 30
_MOVES = (Action.MOVED_FROM, Action.MOVED_TO)
_OF_CONJUNCTION = (ChangeType.ADDED_CONJUNCTION, ChangeType.OMITTED_CONJUNCTION, ChangeType.REPLACED_CONJUNCTION)
# Where a verb's move may begin, in steps after a changed conjunction, to follow from it.
_NEAR_CONJUNCTION = range(-1, 4)


class Change(NamedTuple):
    """A change whose category in the rubric depends on whether the sentence is still correct."""

    type: ChangeType
    places: Places
    has_rare_word: bool = False


def find_changes(edits: Sequence[Edit], steps: Sequence[Step], stimulus: Stimulus) -> list[Change]:
    """Return the changes that the edits make up, and after them the changes of order."""
    changes = [
        Change(
            change_type(group, stimulus),
            tuple(edit.place for edit in group),
            any(_has_rare_word(edit, stimulus) for edit in group),
        )
        for group in _group_edits(edits, stimulus)
    ]
    for places in reorderings(steps):
        reordering = Change(order_type(steps, places, stimulus), tuple(places))
        for index, change in enumerate(changes):
            if joined := _join_move(change, reordering):
                changes[index] = joined
                break
        else:
            changes.append(reordering)
    return changes


def _has_rare_word(edit: Edit, stimulus: Stimulus) -> bool:
    """Tell whether a word rarer than one in a million takes the place of an unrelated one."""
    is_rare = edit.found is not None and not any(map(stimulus.language.zipf, edit.found.names))
    return is_rare and edit.replaced and edit.step.match.relation is Relation.OTHER


def _join_move(change: Change, reordering: Change) -> Change | None:
    """Return both as one change, if a verb has moved because of its new tense or its clause's new conjunction."""
    if len(reordering.places) != 2:
        return None
    places = tuple(sorted({*change.places, *reordering.places}))
    if change.type is ChangeType.FORM_COMPOUND_TENSE and not set(change.places).isdisjoint(reordering.places):
        return Change(change.type, places)
    near = reordering.places[0] - change.places[0] in _NEAR_CONJUNCTION
    if near and change.type in _OF_CONJUNCTION and reordering.type is ChangeType.ORDER_VERB:
        return Change(ChangeType.FORM_CLAUSE_TYPE, places)
    return None


def _group_edits(edits: Sequence[Edit], stimulus: Stimulus) -> list[list[Edit]]:
    groups = [[edit] for edit in edits]
    if not 2 <= len(edits) <= _MOST_GROUPED:
        return groups
    by_phrase = stimulus.rubric.counting.once_per_phrase
    for first, second in combinations(edits, 2):
        if _one_wording(first, second) or (
            by_phrase and (_one_phrase(first, second) or _one_predicate(first, second, stimulus))
        ):
            joined = [edit for group in groups if first in group or second in group for edit in group]
            joined.sort(key=lambda edit: edit.place)
            groups = [joined if joined[0] in group else group for group in groups if group[0] not in joined[1:]]
    return groups


def _one_wording(first: Edit, second: Edit) -> bool:
    """Tell whether two edits put several words for one, or one for several: `kürzlich` for `vor Kurzem`."""
    if second.place != first.place + 1:
        return False
    if first.absorbed or second.absorbed:
        return first.block == second.block or (
            second.absorbed and first.inflected and first.word_class is WordClass.PREPOSITION
        )
    added = [edit for edit in (first, second) if edit.expected is None]
    if first.block is None or first.block != second.block or not added:
        return False
    return len(added) == 1 or first.word_class in STRUCTURAL or second.word_class in STRUCTURAL


def _one_phrase(first: Edit, second: Edit) -> bool:
    """Tell whether two edits depend on each other, as the small words and endings of a noun phrase do."""
    if first.phrase is None or first.phrase != second.phrase:
        return False
    dependent = [edit.inflected or edit.word_class in FRAME for edit in (first, second)]
    return all(dependent) or (dependent[0] and second.replaced and second.word_class is WordClass.NOUN)


def _one_predicate(first: Edit, second: Edit, stimulus: Stimulus) -> bool:
    """Tell whether two edits are parts of one verb, or a verb and its changed subject."""
    return first.clause == second.clause and (_serves(second, first, stimulus) or _serves(first, second, stimulus))


def _serves(other: Edit, verb: Edit, stimulus: Stimulus) -> bool:
    """Tell whether another edit goes with a verb's: as its auxiliary, its particle or its subject."""
    if not (verb.word_class in VERBS and verb.expected and verb.found):
        return False
    if other.word_class in (WordClass.AUXILIARY, WordClass.MODAL):
        return verb.inflected and other.step.action is not Action.PAIRED
    if other.word_class is WordClass.VERB and other.expected is None:
        return verb.word_class is not WordClass.VERB
    if other.word_class is WordClass.PREPOSITION and other.phrase is None and other.step.action is not Action.PAIRED:
        return verb.word_class is WordClass.VERB and (
            verb.step.match.relation is Relation.PART or abs(other.place - verb.place) == 1
        )
    if other.word_class is WordClass.PRONOUN and other.step.action is not Action.PAIRED:
        # A command gains or loses its pronoun: `Warten Sie` for `Warte`.
        return verb.inflected and stimulus.opens_sentence(verb.step.stimulus_index) and other.place == verb.place + 1
    return _is_new_subject(other, stimulus) and verb.step.match.relation is Relation.FORM


def _is_new_subject(edit: Edit, stimulus: Stimulus) -> bool:
    if edit.word_class is WordClass.NOUN:
        governed = edit.phrase is not None and stimulus.classes[edit.phrase] is WordClass.PREPOSITION
        return edit.step.match.relation is Relation.FORM and not governed
    return edit.word_class is WordClass.PRONOUN and _may_be_subject(edit.expected) and _may_be_subject(edit.found)


def _may_be_subject(entry: LexicalEntry | None) -> bool:
    return entry is not None and any(is_nominative(cell) for reading in entry.listed for cell in reading.cells)


def reorderings(steps: Sequence[Step]) -> list[list[int]]:
    """Return the places of each change of order. Moves that cross or touch are one change."""
    ends: dict[int, list[int]] = {}
    for place, step in enumerate(steps):
        if step.action in _MOVES:
            ends.setdefault(step.stimulus_index, []).append(place)
    groups: list[list[int]] = []
    for first, last in ends.values():
        if groups and first <= groups[-1][-1]:
            groups[-1] = sorted((*groups[-1], first, last))
        else:
            groups.append([first, last])
    return groups
