"""The reasons for a spoken attempt's level: its deviations, and the rule that decided."""

from rotstift.imitation.oral.evidence import (
    MEANING_AFFECTED,
    MEANING_KEPT,
    SpokenAttempt,
    SpokenChange,
    SpokenChangeType,
)
from rotstift.imitation.results import Category, Deviation
from rotstift.imitation.score.explanations import (
    NOTHING_REPEATED,
    REPEATED_EXACTLY,
    TOLERATED,
    at_level,
    describe_change,
    general_deviation,
    locate,
    words_repeated,
)
from rotstift.messages import Message

_DESCRIPTIONS = {
    SpokenChangeType.MISPRONOUNCED: (Category.SPELLING, Message("pronounced or written differently")),
    SpokenChangeType.FORM: (Category.WRONG_FORM, Message("another form")),
    SpokenChangeType.ORDER: (Category.CHANGED_ORDER, Message("another word order")),
    SpokenChangeType.SMALL_OMITTED: (Category.OMITTED_WORD, Message("a function word")),
    SpokenChangeType.SMALL_REPLACED: (Category.REPLACED_WORD, Message("another function word")),
    SpokenChangeType.SMALL_ADDED: (Category.ADDED_WORD, Message("a function word")),
    SpokenChangeType.CONTENT_OMITTED: (Category.OMITTED_WORD, Message("a content word")),
    SpokenChangeType.CONTENT_REPLACED: (Category.REPLACED_WORD, Message("another content word")),
    SpokenChangeType.CONTENT_ADDED: (Category.ADDED_WORD, Message("a content word")),
}
_CARRIES_MEANING = (SpokenChangeType.CONTENT_OMITTED, SpokenChangeType.CONTENT_REPLACED)
_RULES = (
    Message("Next to nothing is repeated."),
    Message("About half of the sentence is repeated, or less: much of its meaning is missing."),
    Message("Most of the sentence is repeated, but the changes affect its meaning."),
    Message("The meaning is kept, with changes of wording or form."),
    TOLERATED,
)


def deciding_rule(attempt: SpokenAttempt, level: int) -> Message:
    if not attempt.analysis.words:
        return NOTHING_REPEATED
    return _RULES[level] if attempt.changes else REPEATED_EXACTLY


def deviations(attempt: SpokenAttempt, level: int) -> tuple[Deviation, ...]:
    """Return the attempt's deviations. The lowest level among them is the attempt's."""
    analysis = attempt.analysis
    grades = analysis.stimulus.rubric.scale.grades
    changes = attempt.changes if analysis.words else ()
    levels = [_level(change, level) for change in changes]
    found = [_located(attempt, change, grades[own]) for change, own in zip(changes, levels, strict=True)]
    # Where no single change accounts for the level, a deviation of the whole attempt does.
    if attempt.changes and level not in levels:
        category = Category.MUCH_LOST if level else Category.TOO_LITTLE
        description = (
            Message("Together, the changes affect the meaning")
            if level == MEANING_AFFECTED
            else words_repeated(analysis.repeated, analysis.stimulus)
        )
        found.append(general_deviation(category, description, grades[level]))
    return tuple(found)


def _level(change: SpokenChange, level: int) -> int:
    weighty = change.reverses or change.type in _CARRIES_MEANING
    return max(level, MEANING_AFFECTED if weighty else MEANING_KEPT)


def _located(attempt: SpokenAttempt, change: SpokenChange, grade: float) -> Deviation:
    stimulus_span, response_span, expected, found = locate(attempt.analysis, change.places)
    category, description = _DESCRIPTIONS[change.type]
    if change.reverses:
        description = Message("this changes the meaning")
    explanation = at_level(describe_change(expected, found, description), grade)
    return Deviation(category, grade, stimulus_span, response_span, expected, found, explanation)
