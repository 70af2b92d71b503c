"""How much of the stimulus is gone: the evidence that much of its meaning or structure is lost."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from rotstift.imitation.align.word_match import Relation
from rotstift.imitation.classify.edits import Edit, may_be
from rotstift.imitation.classify.roles import Roles
from rotstift.imitation.text.stimulus import Stimulus
from rotstift.imitation.text.tokens import Word
from rotstift.language import Familiarity, Language, WordClass
from rotstift.language.entries import CONTENT, STRUCTURAL, VERBS


class Loss(NamedTuple):
    """Signs that much of the meaning or structure is lost. Each has a weight of its name."""

    reversed: bool
    roles_swapped: bool
    roles_in_doubt: bool
    share_omitted: float
    share_of_content_omitted: float
    share_of_content_replaced: float
    nouns_omitted: int
    verbs_omitted: int
    small_words_omitted: int
    omitted_beyond_two: int
    further_gaps: int
    garbled: int
    breaks_off: bool
    last_word_cut: bool
    clause_lost: bool


def find_loss(edits: Sequence[Edit], words: Sequence[Word], roles: Roles, stimulus: Stimulus) -> Loss | None:
    """Return the signs of loss, or None where too little has changed for the question to arise."""
    omitted = [edit for edit in edits if edit.found is None and not edit.absorbed]
    changed = [edit for edit in edits if edit.expected and (edit.absorbed or edit.replaced)]
    reversed_meaning = _is_reversed(edits, stimulus)
    if len(omitted) + len(changed) < 2 and not reversed_meaning and not roles:
        return None
    classes, content = [edit.word_class for edit in omitted], max(1, stimulus.content_words)
    return Loss(
        reversed=reversed_meaning,
        roles_swapped=roles is Roles.SWAPPED,
        roles_in_doubt=roles is Roles.IN_DOUBT,
        share_omitted=len(omitted) / len(stimulus.keys),
        share_of_content_omitted=sum(map(classes.count, CONTENT)) / content,
        share_of_content_replaced=sum([edit.word_class in CONTENT for edit in changed]) / content,
        nouns_omitted=classes.count(WordClass.NOUN),
        verbs_omitted=sum(map(classes.count, VERBS)),
        small_words_omitted=sum(word_class in STRUCTURAL - VERBS for word_class in classes),
        omitted_beyond_two=max(0, len(classes) - classes.count(WordClass.ADVERB) - 2),
        further_gaps=sum(later.place > edit.place + 1 for edit, later in pairwise(omitted)),
        garbled=sum(_is_garbled(edit, stimulus.language) for edit in changed),
        breaks_off=len(omitted) > 1 and omitted[-1].step.stimulus_index == len(stimulus.keys) - 1,
        last_word_cut=bool(words) and words[-1].note == "cut",
        clause_lost=_is_clause_lost(omitted, stimulus),
    )


def _is_garbled(edit: Edit, language: Language) -> bool:
    found = edit.found
    return found is not None and (
        found.familiarity is Familiarity.UNKNOWN or not may_be(found, edit.word_class, language)
    )


def _is_reversed(edits: Sequence[Edit], stimulus: Stimulus) -> bool:
    """Tell whether a word has become its opposite, or a negation is lost or gained."""
    language, negations = stimulus.language, 0
    for edit in edits:
        expected, found = edit.expected, edit.found
        if expected and found and edit.replaced and language.are_opposites(expected, found):
            return True
        lost = expected is not None and expected.key in language.negations
        gained = found is not None and found.key in language.negations
        if lost != gained and edit.step.match.relation is not Relation.RARE and not _is_tag(edit, stimulus):
            negations += lost - gained
    if language.negative_concord:  # `No viene nunca` is as negative as `No viene`.
        before = sum(key in language.negations for key in stimulus.keys)
        return bool(before) != bool(before - negations)
    return bool(negations)


def _is_tag(edit: Edit, stimulus: Stimulus) -> bool:
    """Tell whether an edit is in the one word that turns a statement into a question: `…, ¿no?`"""
    return edit.step.stimulus_index == len(stimulus.keys) - 1 and stimulus.punctuation[-2:] == [",", "?"]


def _is_clause_lost(omitted: Sequence[Edit], stimulus: Stimulus) -> bool:
    """Tell whether most of a clause is left out, its verb included."""
    for clause in {edit.clause for edit in omitted if edit.word_class in VERBS}:
        lost = [edit.clause for edit in omitted].count(clause)
        if lost > 1 and 2 * lost > stimulus.clauses.count(clause):
            return True
    return False
