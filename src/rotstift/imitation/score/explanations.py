"""The reasons for a score, in words and with their places in the raw texts."""

from collections.abc import Sequence
from functools import lru_cache

from rotstift.imitation.align.alignment import IN_RESPONSE, IN_STIMULUS, Action
from rotstift.imitation.classify.analysis import TOO_MANY_TYPOS, Analysis, Places
from rotstift.imitation.results import Category, Column, Deviation, Span
from rotstift.imitation.rubric.model import Rubric
from rotstift.imitation.score.distribution import grade_of
from rotstift.imitation.text.stimulus import Stimulus
from rotstift.imitation.text.tokens import Word
from rotstift.messages import Message

_NOWHERE = (0, 0)

NOTHING_REPEATED = Message("Nothing is repeated.")
REPEATED_EXACTLY = Message("The sentence is repeated exactly.")
TOLERATED = Message("These deviations are tolerated.")

_FAULTS = {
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
_DETAILS = {
    (Category.TYPO, "space"): Message("missing space"),
    (Category.SPELLING, "cut"): Message("cut short by the time limit"),
    (Category.SPELLING, "split"): Message("one word written apart"),
    (Category.MUCH_LOST, "omitted"): Message("too many words left out of a short sentence"),
    (Category.WRONG_FORM, "form determiner_clashes"): Message("wrong case or gender"),
    (Category.WRONG_FORM, "form several_endings"): Message("wrong case or gender"),
    (Category.WRONG_FORM, "form pronoun_clashes"): Message("wrong pronoun"),
    (Category.WRONG_FORM, "form adjective_ending"): Message("wrong ending"),
    (Category.WRONG_FORM, "form noun"): Message("wrong number or case"),
    (Category.WRONG_FORM, "form malformed_noun"): Message("wrong plural or ending"),
    (Category.WRONG_FORM, "form verb_clashes"): Message("wrong verb form"),
    (Category.WRONG_FORM, "form verb_accent"): Message("wrong tense or mood"),
    (Category.WRONG_FORM, "form verb_tense"): Message("wrong tense or mood"),
    (Category.WRONG_FORM, "form compound_tense"): Message("wrong verb form"),
    (Category.WRONG_WORD, "replaced lookalike"): Message("a misspelling that gives another word"),
    (Category.WRONG_WORD, "replaced unknown_word"): Message("not a known word"),
}


def deviations(analysis: Analysis, reading: Sequence[Category | None], too_little: bool) -> tuple[Deviation, ...]:
    """`reading` is that of a `Verdict`. Remarks on the whole response come last."""
    rubric, findings = analysis.stimulus.rubric, analysis.findings
    located = [(part, category, detail) for category, parts, detail in findings for part in parts]
    for (kind, places), chosen in zip(analysis.changes, reading, strict=False):
        if chosen:
            located.append((places, chosen, kind))
    found = [
        located_deviation(category, detail, *locate(analysis, places), rubric)
        for places, category, detail in sorted(located)
    ]
    if TOO_MANY_TYPOS in findings:
        fault = Message("More than {most} typos count as one spelling error", most=rubric.typos.tolerated)
        found.append(general_deviation(Category.SPELLING, fault, rubric.levels[Category.SPELLING]))
    if too_little and rubric.levels:
        found.append(too_little_deviation(analysis.repeated, analysis.stimulus))
    elif reading[-1]:
        reversed_meaning = analysis.loss and analysis.loss.reversed
        fault = (
            Message("The meaning is reversed")
            if reversed_meaning
            else Message("Much of the meaning or structure is lost")
        )
        found.append(general_deviation(Category.MUCH_LOST, fault, rubric.levels[Category.MUCH_LOST]))
    return tuple(found)


def locate(analysis: Analysis, places: Places) -> tuple[Span, Span, str, str]:
    """The spans of these steps in the stimulus and in the response, and the texts there."""
    stimulus, words = analysis.stimulus, analysis.words
    first, last = analysis.steps[places[0]], analysis.steps[places[-1]]
    if first is last and first.action is not Action.OMITTED and first.action is not Action.ADDED:
        upper, lower = stimulus.words[first.stimulus_index].span, words[first.response_index].span
    else:
        steps = analysis.steps[places[0] : places[-1] + 1]
        upper = cover(
            stimulus.words, [step.stimulus_index for step in steps if step.action in IN_STIMULUS], first.stimulus_index
        )
        lower = cover(
            words, [step.response_index for step in steps if step.action in IN_RESPONSE], first.response_index
        )
    return upper, lower, stimulus.text[upper[0] : upper[1]], analysis.response[lower[0] : lower[1]]


def cover(words: Sequence[Word], indices: Sequence[int], following: int) -> Span:
    """The span of these words; without any, the empty span where they would stand."""
    if indices:
        return words[indices[0]].span[0], words[indices[-1]].span[1]
    end = words[following - 1].span[1] if following else 0
    return end, end


# Learners make the same mistakes, so large runs share most of these objects.
@lru_cache(maxsize=1 << 16)
def located_deviation(
    category: Category, detail: str, upper: Span, lower: Span, expected: str, found: str, rubric: Rubric
) -> Deviation:
    level, explanation = _explained(category, detail, expected, found, rubric)
    return Deviation(category, level, upper, lower, expected, found, explanation)


@lru_cache(maxsize=1 << 16)
def _explained(category: Category, detail: str, expected: str, found: str, rubric: Rubric) -> tuple[float, Message]:
    what = describe_difference(expected, found, _DETAILS.get((category, detail), _FAULTS[category]))
    if rubric.method == "points":
        cost = rubric.costs[category]
        return grade_of([category], rubric), Message("{deviation}, costs {cost}", deviation=what, cost=cost)
    return rubric.levels[category], at_level(what, rubric.levels[category])


def general_deviation(category: Category, fault: Message, level: float) -> Deviation:
    """A remark on the whole response."""
    return Deviation(category, level, _NOWHERE, _NOWHERE, "", "", at_level(fault, level))


@lru_cache(maxsize=1 << 10)
def too_little_deviation(repeated: int, stimulus: Stimulus) -> Deviation:
    level = stimulus.rubric.levels[Category.TOO_LITTLE]
    return general_deviation(Category.TOO_LITTLE, words_repeated(repeated, stimulus), level)


def words_repeated(repeated: int, stimulus: Stimulus) -> Message:
    return Message("Words repeated: {repeated} of {count}", repeated=repeated, count=len(stimulus.keys))


def describe_difference(expected: str, found: str, fault: Message) -> Message:
    if not found:
        return Message("“{expected}” left out: {fault}", expected=expected, fault=fault)
    if not expected:
        return Message("“{found}” added: {fault}", found=found, fault=fault)
    return Message("“{found}” for “{expected}”: {fault}", found=found, expected=expected, fault=fault)


def at_level(what: Message, level: float) -> Message:
    return Message("{deviation}, level {level}", deviation=what, level=level)


def deciding_rule(rubric: Rubric, has_words: bool, found: Sequence[Deviation], score: float) -> Message:
    lowest = min([deviation.level for deviation in found]) if found else None
    return _rule(rubric, has_words, lowest, bool(found) and found[-1].category is Category.TOO_LITTLE, score)


@lru_cache(maxsize=1 << 10)
def _rule(rubric: Rubric, has_words: bool, lowest: float | None, too_little: bool, score: float) -> Message:
    if not has_words:
        return NOTHING_REPEATED
    if lowest is None:
        return REPEATED_EXACTLY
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
    above, below = analysis.stimulus.words, analysis.words
    return tuple(
        [
            _column(
                above[step.stimulus_index].span if step.action in IN_STIMULUS else None,
                below[step.response_index].span if step.action in IN_RESPONSE else None,
            )
            for step in analysis.steps
        ]
    )


@lru_cache(maxsize=1 << 16)
def _column(upper: Span | None, lower: Span | None) -> Column:
    """Sharing equal columns saves a large run most of a kilobyte for each response."""
    return upper, lower
