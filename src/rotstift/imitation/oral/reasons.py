"""Why an attempt has its level."""

from rotstift.imitation.oral.evidence import Attempt, Difference, Kind
from rotstift.imitation.results import Category, Deviation
from rotstift.imitation.score.explanations import (
    NOTHING_REPEATED,
    REPEATED_EXACTLY,
    TOLERATED,
    at_level,
    describe_difference,
    general_deviation,
    locate,
    words_repeated,
)
from rotstift.messages import Message

_NAMES = {
    Kind.MISPRONOUNCED: (Category.SPELLING, Message("pronounced or written differently")),
    Kind.FORM: (Category.WRONG_FORM, Message("another form")),
    Kind.ORDER: (Category.CHANGED_ORDER, Message("another word order")),
    Kind.SMALL_OMITTED: (Category.OMITTED_WORD, Message("a function word")),
    Kind.SMALL_REPLACED: (Category.REPLACED_WORD, Message("another function word")),
    Kind.SMALL_ADDED: (Category.ADDED_WORD, Message("a function word")),
    Kind.CONTENT_OMITTED: (Category.OMITTED_WORD, Message("a content word")),
    Kind.CONTENT_REPLACED: (Category.REPLACED_WORD, Message("another content word")),
    Kind.CONTENT_ADDED: (Category.ADDED_WORD, Message("a content word")),
}
_CARRIES_MEANING = (Kind.CONTENT_OMITTED, Kind.CONTENT_REPLACED)
_RULES = (
    Message("Next to nothing is repeated."),
    Message("About half of the sentence is repeated, or less: much of its meaning is missing."),
    Message("Most of the sentence is repeated, but the changes affect its meaning."),
    Message("The meaning is kept, with changes of wording or form."),
    TOLERATED,
)
_MEANING_KEPT, _MEANING_AFFECTED = 3, 2


def deciding_rule(attempt: Attempt, level: int) -> Message:
    if not attempt.analysis.words:
        return NOTHING_REPEATED
    return _RULES[level] if attempt.differences else REPEATED_EXACTLY


def deviations(attempt: Attempt, level: int) -> tuple[Deviation, ...]:
    """The lowest level among them is the attempt's."""
    analysis = attempt.analysis
    grades = analysis.stimulus.rubric.scale.grades
    differences = attempt.differences if analysis.words else ()
    levels = [_level(difference, level) for difference in differences]
    found = [_located(attempt, d, grades[own]) for d, own in zip(differences, levels, strict=True)]
    if level < min(levels, default=level + bool(attempt.differences)):
        category = Category.MUCH_LOST if level else Category.TOO_LITTLE
        fault = (
            Message("Together, the changes affect the meaning")
            if level == _MEANING_AFFECTED
            else words_repeated(analysis.repeated, analysis.stimulus)
        )
        found.append(general_deviation(category, fault, grades[level]))
    return tuple(found)


def _level(difference: Difference, level: int) -> int:
    weighty = difference.reverses or difference.kind in _CARRIES_MEANING
    return max(level, _MEANING_AFFECTED if weighty else _MEANING_KEPT)


def _located(attempt: Attempt, difference: Difference, grade: float) -> Deviation:
    upper, lower, expected, found = locate(attempt.analysis, difference.places)
    category, fault = _NAMES[difference.kind]
    if difference.reverses:
        fault = Message("this changes the meaning")
    return Deviation(
        category, grade, upper, lower, expected, found, at_level(describe_difference(expected, found, fault), grade)
    )
