"""Deviations: the changes as users see them, in words and with their places in the raw texts."""

from collections.abc import Sequence
from functools import lru_cache

from rotstift.imitation.align.alignment import IN_RESPONSE, IN_STIMULUS, Action
from rotstift.imitation.classify.analysis import Analysis
from rotstift.imitation.classify.certain_changes import TOO_MANY_TYPOS, Detail
from rotstift.imitation.classify.change_types import ChangeType
from rotstift.imitation.classify.changes import Places
from rotstift.imitation.classify.repeated import least_repeated
from rotstift.imitation.results import Category, Column, Deviation, Span
from rotstift.imitation.rubric.model import Rubric
from rotstift.imitation.score.distribution import BestGrade, grade_of
from rotstift.imitation.text.stimulus import Stimulus
from rotstift.imitation.text.tokens import Word
from rotstift.messages import Message

_NOWHERE = (0, 0)
_WITHOUT_PARTNER = (Action.OMITTED, Action.ADDED)
# Learners make the same mistakes, so a large run shares most explanations and columns, which saves time and memory.
_MOST_SHARED = 1 << 16

NOTHING_REPEATED = Message("Nothing is repeated.")
REPEATED_EXACTLY = Message("The sentence is repeated exactly.")
TOLERATED = Message("These deviations are tolerated.")

_DESCRIPTIONS = {
    Category.TYPO: Message("typo"),
    Category.SPELLING: Message("spelling"),
    Category.CAPITALS: Message("wrong capital"),
    Category.REPLACED_WORD: Message("other wording, still correct"),
    Category.ADDED_WORD: Message("addition, still correct"),
    Category.OMITTED_WORD: Message("omission, still correct"),
    Category.GRAMMATICAL_CHANGE: Message("grammatical change, still correct"),
    Category.CHANGED_ORDER: Message("other word order, still correct"),
    Category.WRONG_FORM: Message("wrong form"),
    Category.WRONG_WORD: Message("wrong word"),
    Category.WRONG_PREPOSITION: Message("wrong preposition"),
    Category.WRONG_ORDER: Message("wrong word order"),
    Category.MISSING_STRUCTURE: Message("the sentence needs it"),
    Category.EXTRA_STRUCTURE: Message("the sentence does not allow it"),
    Category.NOT_MEANINGFUL: Message("grammatical, but not meaningful"),
    Category.SEVERAL_OMITTED: Message("several words left out, counted together"),
    Category.MUCH_LOST: Message("much of the meaning or structure is lost"),
    Category.TOO_LITTLE: Message("too few words repeated"),
}
_DETAILS: dict[tuple[Category, Detail | ChangeType], Message] = {
    (Category.TYPO, Detail.MISSING_SPACE): Message("missing space"),
    (Category.SPELLING, Detail.CUT_SHORT): Message("cut short by the time limit"),
    (Category.SPELLING, Detail.WRITTEN_APART): Message("one word written apart"),
    (Category.MUCH_LOST, Detail.WORDS_LEFT_OUT): Message("too many words left out of a short sentence"),
    (Category.WRONG_FORM, ChangeType.FORM_DETERMINER_CLASHES): Message("wrong case or gender"),
    (Category.WRONG_FORM, ChangeType.FORM_SEVERAL_ENDINGS): Message("wrong case or gender"),
    (Category.WRONG_FORM, ChangeType.FORM_PRONOUN_CLASHES): Message("wrong pronoun"),
    (Category.WRONG_FORM, ChangeType.FORM_ADJECTIVE_ENDING): Message("wrong ending"),
    (Category.WRONG_FORM, ChangeType.FORM_NOUN): Message("wrong number or case"),
    (Category.WRONG_FORM, ChangeType.FORM_MALFORMED_NOUN): Message("wrong plural or ending"),
    (Category.WRONG_FORM, ChangeType.FORM_VERB_CLASHES): Message("wrong verb form"),
    (Category.WRONG_FORM, ChangeType.FORM_VERB_ACCENT): Message("wrong tense or mood"),
    (Category.WRONG_FORM, ChangeType.FORM_VERB_TENSE): Message("wrong tense or mood"),
    (Category.WRONG_FORM, ChangeType.FORM_COMPOUND_TENSE): Message("wrong verb form"),
    (Category.WRONG_WORD, ChangeType.REPLACED_LOOKALIKE): Message("a misspelling that gives another word"),
    (Category.WRONG_WORD, ChangeType.REPLACED_SMALL_LOOKALIKE): Message("a misspelling that gives another word"),
    (Category.WRONG_WORD, ChangeType.REPLACED_UNKNOWN_WORD): Message("not a known word"),
}


def deviations(analysis: Analysis, best: BestGrade) -> tuple[Deviation, ...]:
    """Return the deviations that explain a grade, in the order of the text. Those of the whole response come last."""
    rubric = analysis.stimulus.rubric
    located: list[tuple[Places, Category, Detail | ChangeType]] = [
        (part, change.category, change.detail) for change in analysis.certain_changes for part in change.parts
    ]
    *categories, much_lost = best.categories
    for change, category in zip(analysis.changes, categories, strict=True):
        if category:
            located.append((change.places, category, change.type))
    found = [
        located_deviation(category, detail, *locate(analysis, places), rubric)
        for places, category, detail in sorted(located)
    ]
    if TOO_MANY_TYPOS in analysis.certain_changes:
        description = Message("More than {most} typos count as one spelling error", most=rubric.typos.tolerated)
        found.append(general_deviation(Category.SPELLING, description, rubric.levels[Category.SPELLING]))
    if best.too_little and rubric.levels:
        found.append(too_little_deviation(analysis.repeated, analysis.stimulus))
    elif much_lost:
        if analysis.loss and analysis.loss.reversed:
            description = Message("The meaning is reversed")
        elif analysis.loss and (analysis.loss.roles_swapped or analysis.loss.roles_in_doubt):
            description = Message("Two roles are swapped")
        else:
            description = Message("Much of the meaning or structure is lost")
        found.append(general_deviation(Category.MUCH_LOST, description, rubric.levels[Category.MUCH_LOST]))
    return tuple(found)


def locate(analysis: Analysis, places: Places) -> tuple[Span, Span, str, str]:
    """Return the spans of these steps in the stimulus and in the response, and the texts there."""
    stimulus, words = analysis.stimulus, analysis.words
    steps = analysis.steps[places[0] : places[-1] + 1]
    first = steps[0]
    if len(steps) == 1 and first.action not in _WITHOUT_PARTNER:
        # A single word is shown with its partner, even where that has moved elsewhere.
        stimulus_span, response_span = stimulus.words[first.stimulus_index].span, words[first.response_index].span
    else:
        in_stimulus = [step.stimulus_index for step in steps if step.action in IN_STIMULUS]
        in_response = [step.response_index for step in steps if step.action in IN_RESPONSE]
        stimulus_span = cover(stimulus.words, in_stimulus, first.stimulus_index)
        response_span = cover(words, in_response, first.response_index)
    return stimulus_span, response_span, stimulus.text[slice(*stimulus_span)], analysis.response[slice(*response_span)]


def cover(words: Sequence[Word], indices: Sequence[int], following: int) -> Span:
    """Return the span of these words; without any, the empty span before the word `following`."""
    if indices:
        return words[indices[0]].span[0], words[indices[-1]].span[1]
    end = words[following - 1].span[1] if following else 0
    return end, end


def located_deviation(
    category: Category,
    detail: Detail | ChangeType,
    stimulus_span: Span,
    response_span: Span,
    expected: str,
    found: str,
    rubric: Rubric,
) -> Deviation:
    level, explanation = _explained(category, detail, expected, found, rubric)
    return Deviation(category, level, stimulus_span, response_span, expected, found, explanation)


@lru_cache(_MOST_SHARED)
def _explained(
    category: Category, detail: Detail | ChangeType, expected: str, found: str, rubric: Rubric
) -> tuple[float, Message]:
    """Return a deviation's level and its explanation."""
    what = describe_change(expected, found, _DETAILS.get((category, detail), _DESCRIPTIONS[category]))
    if rubric.method == "points":
        cost = rubric.costs[category]
        return grade_of([category], rubric), Message("{deviation}, costs {cost}", deviation=what, cost=cost)
    return rubric.levels[category], at_level(what, rubric.levels[category])


def general_deviation(category: Category, description: Message, level: float) -> Deviation:
    """Return a deviation of the whole response, which has no place in the texts."""
    return Deviation(category, level, _NOWHERE, _NOWHERE, "", "", at_level(description, level))


def too_little_deviation(repeated: int, stimulus: Stimulus) -> Deviation:
    # Of several words that may each count, not all did.
    repeated = min(repeated, max(least_repeated(stimulus) - 1, 0))
    if stimulus.rubric.loss.repeated_correctly:
        count = Message("Words repeated correctly: {repeated} of {count}", repeated=repeated, count=len(stimulus.keys))
    else:
        count = words_repeated(repeated, stimulus)
    return general_deviation(Category.TOO_LITTLE, count, stimulus.rubric.levels[Category.TOO_LITTLE])


def words_repeated(repeated: int, stimulus: Stimulus) -> Message:
    return Message("Words repeated: {repeated} of {count}", repeated=repeated, count=len(stimulus.keys))


def describe_change(expected: str, found: str, description: Message) -> Message:
    if not found:
        return Message("“{expected}” left out: {fault}", expected=expected, fault=description)
    if not expected:
        return Message("“{found}” added: {fault}", found=found, fault=description)
    return Message("“{found}” for “{expected}”: {fault}", found=found, expected=expected, fault=description)


def at_level(what: Message, level: float) -> Message:
    return Message("{deviation}, level {level}", deviation=what, level=level)


def deciding_rule(rubric: Rubric, has_words: bool, found: Sequence[Deviation], score: float) -> Message:
    """Return the sentence that says which rule of the rubric gave the score."""
    if not has_words:
        return NOTHING_REPEATED
    if not found:
        return REPEATED_EXACTLY
    lowest = min([deviation.level for deviation in found])
    return _rule_for_deviations(rubric, lowest, found[-1].category is Category.TOO_LITTLE, score)


@lru_cache(_MOST_SHARED)
def _rule_for_deviations(rubric: Rubric, lowest: float, too_little: bool, score: float) -> Message:
    if rubric.method == "points":
        return Message("The cost of each deviation is taken off the highest grade.")
    if too_little:
        return Message("Less than {percent}% of the words are repeated.", percent=100 * rubric.loss.least_repeated)
    if score == rubric.scale.highest:
        return TOLERATED
    if score == lowest:
        return Message("The lowest level present, {level}, is the score.", level=lowest)
    return Message("Several deviations add up: level {level} becomes {score}.", level=lowest, score=score)


def columns(analysis: Analysis) -> tuple[Column, ...]:
    """Return the alignment as spans of the raw texts."""
    stimulus_words, response_words = analysis.stimulus.words, analysis.words
    found = []
    for step in analysis.steps:
        stimulus_span = stimulus_words[step.stimulus_index].span if step.action in IN_STIMULUS else None
        response_span = response_words[step.response_index].span if step.action in IN_RESPONSE else None
        found.append(_shared_column(stimulus_span, response_span))
    return tuple(found)


@lru_cache(_MOST_SHARED)
def _shared_column(stimulus_span: Span | None, response_span: Span | None) -> Column:
    """Return one object for all equal columns, which saves most of a kilobyte for each response."""
    return stimulus_span, response_span
