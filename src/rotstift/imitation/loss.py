"""How much of the stimulus is gone: the evidence for the rubric's two judgements of the whole response."""

from collections.abc import Sequence
from math import ceil

from rotstift.imitation.alignment import Action, Step
from rotstift.imitation.changes import Edit
from rotstift.imitation.matching import Relation
from rotstift.imitation.stimulus import Stimulus
from rotstift.imitation.vocabulary import CONTENT, VERBS, Standing
from rotstift.language.profile import WordClass

_CORRECT = (Relation.SAME, Relation.TYPO)


def repeated_words(steps: Sequence[Step], stimulus: Stimulus) -> list[float]:
    """For each word that may count as repeated, the chance that it does."""
    matches = [step.match for step in steps if step.match.repeated and step.action is not Action.MOVED_TO]
    if stimulus.rubric.loss.repeated_correctly:
        return [1.0 for match in matches if match.relation in _CORRECT]
    return [match.repeated for match in matches]


def chance_of_too_little(repeated: Sequence[float], stimulus: Stimulus) -> float:
    doubtful = [chance for chance in repeated if chance < 1]
    needed = ceil(stimulus.rubric.loss.least_repeated * len(stimulus.keys) - 1e-9) - (len(repeated) - len(doubtful))
    if needed <= 0 or needed > len(doubtful):
        return float(needed > 0)
    exactly = [1.0] + [0.0] * (needed - 1)
    for chance in doubtful:
        exactly = [same * (1 - chance) + fewer * chance for same, fewer in zip(exactly, (0, *exactly), strict=False)]
    return sum(exactly)


def loss_features(edits: Sequence[Edit], stimulus: Stimulus) -> dict[str, float]:
    """Signs that much of the meaning or structure is lost. Empty where the question does not arise."""
    omitted = [edit for edit in edits if edit.found is None and not edit.absorbed]
    changed = [edit for edit in edits if edit.expected and (edit.absorbed or edit.replaced)]
    garbled = [
        edit
        for edit in changed
        if edit.found and (edit.found.standing is Standing.UNKNOWN or edit.word_class not in edit.found.classes)
    ]
    reversed_meaning = _is_reversed(edits, stimulus)
    if len(omitted) + len(changed) < 2 and not reversed_meaning:
        return {}
    content = max(1, sum(word_class in CONTENT for word_class in stimulus.classes))
    return {
        "bias": 1,
        "reversed": reversed_meaning,
        "share_omitted": len(omitted) / len(stimulus.keys),
        "share_of_content_omitted": sum(edit.word_class in CONTENT for edit in omitted) / content,
        "share_of_content_replaced": sum(edit.word_class in CONTENT for edit in changed) / content,
        "nouns_omitted": sum(edit.word_class is WordClass.NOUN for edit in omitted),
        "verbs_omitted": sum(edit.word_class in VERBS for edit in omitted),
        "omitted_beyond_two": max(0, sum(edit.word_class is not WordClass.ADVERB for edit in omitted) - 2),
        "garbled": len(garbled),
        "breaks_off": len(omitted) > 1 and omitted[-1].step.above == len(stimulus.keys) - 1,
        "clause_lost": _is_clause_lost(omitted, stimulus),
    }


def _is_reversed(edits: Sequence[Edit], stimulus: Stimulus) -> bool:
    profile = stimulus.profile
    negations = sum(
        sign
        for edit in edits
        for entry, sign in ((edit.expected, 1), (edit.found, -1))
        if entry and entry.key in profile.negations and edit.step.match.relation is not Relation.RARE
    )
    return bool(negations) or any(
        frozenset((first, second)) in profile.opposites
        for edit in edits
        if edit.expected and edit.found and edit.replaced
        for first in (edit.expected.key, *edit.expected.families)
        for second in (edit.found.key, *edit.found.families)
    )


def _is_clause_lost(omitted: Sequence[Edit], stimulus: Stimulus) -> bool:
    """Most of a clause is left out, its verb included."""
    for clause in {edit.clause for edit in omitted if edit.word_class in VERBS}:
        lost = sum(edit.clause == clause for edit in omitted)
        if lost > 1 and 2 * lost > stimulus.clauses.count(clause):
            return True
    return False
