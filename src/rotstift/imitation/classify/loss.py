"""How much of the stimulus is gone: the evidence for the rubric's two judgements of the whole response."""

from collections.abc import Sequence
from math import ceil
from typing import NamedTuple

from rotstift.imitation.align.alignment import Action, Step
from rotstift.imitation.align.word_match import Relation
from rotstift.imitation.classify.edits import Edit
from rotstift.imitation.text.stimulus import Stimulus
from rotstift.language import Language, WordClass
from rotstift.language.entries import CONTENT, VERBS

_CORRECT = (Relation.SAME, Relation.TYPO)


def repeated_words(steps: Sequence[Step], stimulus: Stimulus) -> list[float]:
    """For each word that may count as repeated, the chance that it does."""
    if stimulus.rubric.loss.repeated_correctly:
        return [1.0 for step in steps if step.match.relation in _CORRECT and step.action is not Action.MOVED_TO]
    return [chance for step in steps if (chance := step.match.repeated) and step.action is not Action.MOVED_TO]


def chance_of_too_little(repeated: Sequence[float], stimulus: Stimulus) -> float:
    least = ceil(stimulus.rubric.loss.least_repeated * len(stimulus.keys) - 1e-9)
    needed = least - repeated.count(1)
    if needed <= 0 or least > len(repeated):
        return float(needed > 0)
    doubtful = [chance for chance in repeated if chance < 1]
    exactly = [1.0] + [0.0] * (needed - 1)
    for chance in doubtful:
        exactly = [same * (1 - chance) + fewer * chance for same, fewer in zip(exactly, (0, *exactly), strict=False)]
    return sum(exactly)


class Loss(NamedTuple):
    """Signs that much of the meaning or structure is lost. Each has a weight of its name."""

    reversed: bool
    share_omitted: float
    share_of_content_omitted: float
    share_of_content_replaced: float
    nouns_omitted: int
    verbs_omitted: int
    omitted_beyond_two: int
    garbled: int
    breaks_off: bool
    clause_lost: bool


def find_loss(edits: Sequence[Edit], stimulus: Stimulus) -> Loss | None:
    """None where the question does not arise."""
    omitted = [edit for edit in edits if edit.found is None and not edit.absorbed]
    changed = [edit for edit in edits if edit.expected and (edit.absorbed or edit.replaced)]
    reversed_meaning = _is_reversed(edits, stimulus.language)
    if len(omitted) + len(changed) < 2 and not reversed_meaning:
        return None
    classes, content = [edit.word_class for edit in omitted], max(1, stimulus.content_words)
    return Loss(
        reversed=reversed_meaning,
        share_omitted=len(omitted) / len(stimulus.keys),
        share_of_content_omitted=sum(map(classes.count, CONTENT)) / content,
        share_of_content_replaced=sum([edit.word_class in CONTENT for edit in changed]) / content,
        nouns_omitted=classes.count(WordClass.NOUN),
        verbs_omitted=sum(map(classes.count, VERBS)),
        omitted_beyond_two=max(0, len(classes) - classes.count(WordClass.ADVERB) - 2),
        garbled=sum(map(_is_garbled, changed)),
        breaks_off=len(omitted) > 1 and omitted[-1].step.stimulus_index == len(stimulus.keys) - 1,
        clause_lost=_is_clause_lost(omitted, stimulus),
    )


def _is_garbled(edit: Edit) -> bool:
    return edit.found is not None and (not edit.found.familiarity or edit.word_class not in edit.found.classes)


def _is_reversed(edits: Sequence[Edit], language: Language) -> bool:
    negations = 0
    for edit in edits:
        expected, found = edit.expected, edit.found
        if expected and found and edit.replaced and language.are_opposites(expected, found):
            return True
        lost = expected is not None and expected.key in language.negations
        gained = found is not None and found.key in language.negations
        if lost != gained and edit.step.match.relation is not Relation.RARE:
            negations += lost - gained
    return bool(negations)


def _is_clause_lost(omitted: Sequence[Edit], stimulus: Stimulus) -> bool:
    """Most of a clause is left out, its verb included."""
    for clause in {edit.clause for edit in omitted if edit.word_class in VERBS}:
        lost = [edit.clause for edit in omitted].count(clause)
        if lost > 1 and 2 * lost > stimulus.clauses.count(clause):
            return True
    return False
