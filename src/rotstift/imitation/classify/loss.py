"""How much of the stimulus is gone: the evidence for the rubric's two judgements of the whole response."""

from collections.abc import Sequence
from math import ceil
from typing import NamedTuple

from rotstift.imitation.align.alignment import Action, Step
from rotstift.imitation.align.word_match import Relation
from rotstift.imitation.classify.edits import Edit
from rotstift.imitation.text.stimulus import Stimulus
from rotstift.language import Familiarity, Language, WordClass
from rotstift.language.entries import CONTENT, VERBS

_CORRECT = (Relation.SAME, Relation.TYPO)
# Keeps a product such as 0.28 × 25 from being rounded up beyond 7.
_ROUNDING = 1e-9


def repeated_words(steps: Sequence[Step], stimulus: Stimulus) -> list[float]:
    """Return, for each word that may count as repeated, the probability that it does."""
    moved_to = Action.MOVED_TO  # A moved word has two steps, and counts once.
    matches = [step.match for step in steps if step.action is not moved_to]
    if stimulus.rubric.loss.repeated_correctly:
        return [1.0 for match in matches if match.relation in _CORRECT]
    return [match.repeated for match in matches if match.repeated]


def probability_of_too_little(repeated: Sequence[float], stimulus: Stimulus) -> float:
    """Return the probability that fewer words count as repeated than the rubric asks for."""
    least = ceil(stimulus.rubric.loss.least_repeated * len(stimulus.keys) - _ROUNDING)
    needed = least - repeated.count(1)
    if needed <= 0:
        return 0.0
    if least > len(repeated):
        return 1.0
    # exactly[n] is the probability that n of the uncertain words so far count.
    exactly = [1.0] + [0.0] * (needed - 1)
    for counts in repeated:
        if counts < 1:
            one_fewer = [0.0, *exactly[:-1]]
            exactly = [same * (1 - counts) + fewer * counts for same, fewer in zip(exactly, one_fewer, strict=True)]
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
    """Return the signs of loss, or None where too little has changed for the question to arise."""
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
    found = edit.found
    return found is not None and (found.familiarity is Familiarity.UNKNOWN or edit.word_class not in found.classes)


def _is_reversed(edits: Sequence[Edit], language: Language) -> bool:
    """Tell whether a word has become its opposite, or a negation is lost or gained."""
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
    """Tell whether most of a clause is left out, its verb included."""
    for clause in {edit.clause for edit in omitted if edit.word_class in VERBS}:
        lost = [edit.clause for edit in omitted].count(clause)
        if lost > 1 and 2 * lost > stimulus.clauses.count(clause):
            return True
    return False
