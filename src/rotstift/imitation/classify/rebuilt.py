"""Sentences that were rebuilt: changes that are wrong one by one may be right together, as in `hat Hunger`."""

from collections.abc import Collection, Sequence

from rotstift.imitation.align.alignment import Action
from rotstift.imitation.align.word_match import Relation
from rotstift.imitation.classify.analysis import Analysis
from rotstift.imitation.classify.change_types import BEYOND_MENDING, CLASHES, ChangeType
from rotstift.imitation.classify.changes import Change

# Changes in different clauses may depend on each other if they are at most this many steps apart.
_NEAR = 2
# More changes than these, with every word still in its place, are a series of errors.
_MOST_WITHOUT_REORDERING = 2
_MISSPELLINGS = (ChangeType.REPLACED_LOOKALIKE, ChangeType.REPLACED_SMALL_LOOKALIKE, ChangeType.REPLACED_RARE_LOOKALIKE)


def may_be_rebuilt(analysis: Analysis, wrong: Collection[int]) -> bool:
    """Tell whether the rest of the response may mend each of the changes, given by index, that are wrong alone."""
    types = {change.type for change in analysis.changes}
    reordered = any(change_type.is_reordering for change_type in types)
    if not wrong or not BEYOND_MENDING.isdisjoint(types) or not (reordered or CLASHES.isdisjoint(types)):
        return False
    if any(analysis.changes[index].type in _MISSPELLINGS for index in wrong):
        return False
    if not reordered and len(analysis.changes) > _MOST_WITHOUT_REORDERING:
        return False
    # A new order may be right because of the words that were left out.
    shortened = any(step.action is Action.OMITTED for step in analysis.steps)
    return all(
        (shortened and analysis.changes[index].type.is_reordering) or _menders(analysis, index, wrong)
        for index in wrong
    )


def _menders(analysis: Analysis, index: int, wrong: Collection[int]) -> list[int]:
    """Return the changes that may mend this one. One that is right alone can only mend its direct neighbour."""
    change = analysis.changes[index]
    return [
        number
        for number, other in enumerate(analysis.changes)
        if number != index
        and (
            _distance(change, other) <= (_NEAR if number in wrong else 1)
            or (number in wrong and _clause(analysis, change) == _clause(analysis, other))
        )
    ]


def _distance(first: Change, second: Change) -> int:
    return max(first.places[0] - second.places[-1], second.places[0] - first.places[-1])


def _clause(analysis: Analysis, change: Change) -> int:
    clauses = analysis.stimulus.clauses
    return clauses[min(analysis.steps[change.places[0]].stimulus_index, len(clauses) - 1)]


def regrouped(analysis: Analysis, wrong: Collection[int]) -> tuple[list[int], list[Change]]:
    """Regroup the changes of a response that is right as a whole. Return those that stay, by index, and the new ones.

    What is right only together is one change. A new order and a new word are still two.
    """
    joined = set(wrong)
    if len(joined) == 1:
        joined.update(_menders(analysis, min(wrong), wrong)[:1])
    changes = [analysis.changes[index] for index in sorted(joined)]
    moves = [change for change in changes if change.type.is_reordering]
    edits = [change for change in changes if not change.type.is_reordering]
    if not edits or (moves and any(_has_other_word(analysis, change) for change in edits)):
        groups = [(ChangeType.REPLACED_REBUILT, edits), (ChangeType.ORDER_REBUILT, moves)]
    else:
        groups = [(ChangeType.FORM_LINKED, changes)]
    kept = [index for index in range(len(analysis.changes)) if index not in joined]
    return kept, [_as_one(change_type, group) for change_type, group in groups if group]


def _has_other_word(analysis: Analysis, change: Change) -> bool:
    return any(analysis.steps[place].match.relation is not Relation.FORM for place in change.places)


def _as_one(change_type: ChangeType, changes: Sequence[Change]) -> Change:
    return Change(change_type, tuple(sorted({place for change in changes for place in change.places})))
