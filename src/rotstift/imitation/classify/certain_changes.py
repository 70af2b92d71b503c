"""Changes whose category needs no judgement: typos, misspellings, capitals, and several words left out."""

from collections.abc import Sequence
from enum import StrEnum, auto
from typing import NamedTuple

from rotstift.imitation.align.alignment import IN_RESPONSE, Action, Step
from rotstift.imitation.align.word_match import Relation
from rotstift.imitation.classify.changes import Places
from rotstift.imitation.classify.edits import Edit
from rotstift.imitation.results import Category
from rotstift.imitation.rubric.model import Rubric
from rotstift.imitation.text.stimulus import Stimulus
from rotstift.imitation.text.tokens import Word
from rotstift.language import WordClass

_SLIP_CATEGORIES = {Relation.TYPO: Category.TYPO, Relation.SPELLING: Category.SPELLING}
# A capital is compared only in a word that is at least this likely to be the stimulus's.
_LIKELY_THE_WORD = 0.9


class Detail(StrEnum):
    """What an explanation can say of a certain change beyond its category."""

    NONE = ""
    MISSING_SPACE = auto()
    WRITTEN_APART = auto()
    CUT_SHORT = auto()
    WORDS_LEFT_OUT = auto()


class CertainChange(NamedTuple):
    """A change whose category is certain. It counts once, and is shown once for each of its `parts`."""

    category: Category
    parts: tuple[Places, ...]
    detail: Detail = Detail.NONE


TOO_MANY_TYPOS = CertainChange(Category.SPELLING, ())


def find_omissions(edits: Sequence[Edit], stimulus: Stimulus) -> CertainChange | None:
    """Return the omitted words as one change, if they are several."""
    rules = stimulus.rubric.loss
    places = [edit.place for edit in edits if edit.found is None and not edit.absorbed]
    much = stimulus.syllables <= rules.short_syllables and len(places) >= rules.much_omitted_short
    if not much and len(places) < rules.several_omitted:
        return None
    parts: list[Places] = []
    for place in places:
        if parts and parts[-1][-1] == place - 1:
            parts[-1] += (place,)
        else:
            parts.append((place,))
    return CertainChange(Category.MUCH_LOST if much else Category.SEVERAL_OMITTED, tuple(parts), Detail.WORDS_LEFT_OUT)


def find_slips(stimulus: Stimulus, words: Sequence[Word], steps: Sequence[Step]) -> list[CertainChange]:
    """Return the typos, misspellings, missing spaces and wrong capitals."""
    slips = []
    capitals: list[Places] = []
    for place, step in enumerate(steps):
        if step.action not in IN_RESPONSE:
            continue
        word = words[step.response_index]
        if not word.before and step.response_index:
            previous = max(earlier for earlier in range(place) if steps[earlier].action in IN_RESPONSE)
            if word.note:
                # The second half of a fused word, as in `geht's` for `geht es`.
                slips.append(CertainChange(Category.GRAMMATICAL_CHANGE, ((previous, place),)))
                continue
            slips.append(CertainChange(Category.TYPO, ((previous, place),), Detail.MISSING_SPACE))
        if step.action is Action.ADDED or word.text == stimulus.words[step.stimulus_index].text:
            continue
        if slip := _word_slip(word, step, place):
            slips.append(slip)
        if _has_wrong_capital(word, step, stimulus):
            capitals.append((place,))
    if capitals:
        groups = [tuple(capitals)] if stimulus.rubric.counting.capitals_once else [(part,) for part in capitals]
        slips += [CertainChange(Category.CAPITALS, parts) for parts in groups]
    return [*slips, TOO_MANY_TYPOS] if _has_too_many_typos(slips, stimulus.rubric) else slips


def _has_too_many_typos(slips: Sequence[CertainChange], rubric: Rubric) -> bool:
    if rubric.method != "levels" or len(slips) <= rubric.typos.tolerated:
        return False
    return sum(slip.category is Category.TYPO for slip in slips) > rubric.typos.tolerated


def _word_slip(word: Word, step: Step, place: int) -> CertainChange | None:
    if word.note == "fused":
        return CertainChange(Category.GRAMMATICAL_CHANGE, ((place,),))
    if " " in word.text or "\u00a0" in word.text:
        return CertainChange(Category.SPELLING, ((place,),), Detail.WRITTEN_APART)
    if word.note == "cut":
        return CertainChange(Category.SPELLING, ((place,),), Detail.CUT_SHORT)
    category = _SLIP_CATEGORIES.get(step.match.relation)
    return CertainChange(category, ((place,),)) if category else None


def _has_wrong_capital(word: Word, step: Step, stimulus: Stimulus) -> bool:
    expected = stimulus.words[step.stimulus_index]
    same_initial = word.text[0].isupper() == expected.text[0].isupper()
    if same_initial and (word.text.isupper() == expected.text.isupper() or len(word.text) == 1):
        return False
    if (
        step.response_index == 0
        or word.key[0].isdigit()
        or expected.key in stimulus.signs
        or expected.key in stimulus.language.either_capital
        or step.match.repeated < _LIKELY_THE_WORD
    ):
        return False
    another_form = step.match.relation is Relation.FORM
    is_noun = stimulus.classes[step.stimulus_index] is WordClass.NOUN
    if not is_noun and (another_form or stimulus.opens_sentence(step.stimulus_index)):
        return False
    # Phones put a capital after every full stop.
    return same_initial or not (word.text[0].isupper() and any(sign in word.before for sign in ".!?"))
