"""What scoring a response gives: the score, how sure it is, and the deviations that explain it."""

import json
from enum import StrEnum
from typing import Any, NamedTuple

from rotstift.messages import Message

Pair = tuple[str, str]  # a stimulus and a response
Span = tuple[int, int]
# A stimulus word and the response word that stands for it. Spans count characters of the raw texts.
Column = tuple[Span | None, Span | None]
DECIMALS = 4  # of probabilities and rates


class Category(StrEnum):
    """The categories of deviation. Each value is also the key that gives it a level in a rubric file."""

    TYPO = "typo"
    SPELLING = "spelling"
    CAPITALS = "capitals"
    REPLACED_WORD = "replaced_word"
    ADDED_WORD = "added_word"
    OMITTED_WORD = "omitted_word"
    GRAMMATICAL_CHANGE = "grammatical_change"
    CHANGED_ORDER = "changed_order"
    WRONG_FORM = "wrong_form"
    WRONG_WORD = "wrong_word"
    WRONG_PREPOSITION = "wrong_preposition"
    WRONG_ORDER = "wrong_order"
    MISSING_STRUCTURE = "missing_structure"
    EXTRA_STRUCTURE = "extra_structure"
    NOT_MEANINGFUL = "not_meaningful"
    SEVERAL_OMITTED = "several_omitted"
    MUCH_LOST = "much_lost"
    TOO_LITTLE = "too_little"

    @property
    def label(self) -> Message:
        return _LABELS[self]


_LABELS = {
    Category.TYPO: Message("Typo"),
    Category.SPELLING: Message("Spelling"),
    Category.CAPITALS: Message("Capitals"),
    Category.REPLACED_WORD: Message("Word replaced"),
    Category.ADDED_WORD: Message("Word added"),
    Category.OMITTED_WORD: Message("Word left out"),
    Category.GRAMMATICAL_CHANGE: Message("Correct grammatical change"),
    Category.CHANGED_ORDER: Message("Correct change of order"),
    Category.WRONG_FORM: Message("Wrong form"),
    Category.WRONG_WORD: Message("Wrong word"),
    Category.WRONG_PREPOSITION: Message("Wrong preposition"),
    Category.WRONG_ORDER: Message("Wrong word order"),
    Category.MISSING_STRUCTURE: Message("Needed word missing"),
    Category.EXTRA_STRUCTURE: Message("Word that does not fit"),
    Category.NOT_MEANINGFUL: Message("Not meaningful"),
    Category.SEVERAL_OMITTED: Message("Several words left out"),
    Category.MUCH_LOST: Message("Much lost"),
    Category.TOO_LITTLE: Message("Too little repeated"),
}


class Deviation(NamedTuple):
    """A change as the rubric judges it, with its place in both texts and its explanation.

    An omission has an empty response span, and an addition an empty stimulus span.
    """

    category: Category
    level: float
    stimulus_span: Span
    response_span: Span
    expected: str
    found: str
    explanation: Message


class Measures(NamedTuple):
    """Figures that need no rubric. The edit distance counts characters; percentages run from 0 to 100."""

    word_error_rate: float
    edit_distance: int
    percent_words: float
    percent_lemmas: float
    character_error_rate: float | None = None  # a score that an earlier version stored has none


class ImitationScore(NamedTuple):
    """The score of one response, with its confidence and its reasons.

    `probabilities` follows the rubric's scale. `score` and `measures` are None for a response too long to judge.
    `caveat` says where accuracy is unmeasured. Only the rubric `structure` gives an `outcome`.
    """

    score: float | None
    confidence: float
    probabilities: tuple[float, ...]
    deviations: tuple[Deviation, ...]
    rule: Message
    measures: Measures | None
    columns: tuple[Column, ...] = ()
    caveat: Message | None = None
    outcome: str = ""

    def reasons(self, language: str = "en") -> str:
        """Return the deviations and the rule that decided, as one line."""
        texts = [deviation.explanation.text(language) for deviation in self.deviations]
        return " | ".join([*texts, self.rule.text(language)])

    def to_json(self) -> str:
        """Write the fields as a list. Projects store it, so their order is fixed, as in `Deviation` and `Measures`."""
        return json.dumps(self, default=_write_message, ensure_ascii=False, separators=(",", ":"))

    @classmethod
    def from_json(cls, text: str) -> "ImitationScore":
        score, confidence, probabilities, deviations, rule, measures, columns, *later = _read_json(text)
        found = [
            Deviation(Category(category), level, tuple(stimulus_span), tuple(response_span), *words)
            for category, level, stimulus_span, response_span, *words in deviations
        ]
        spans = [(_read_span(stimulus_span), _read_span(response_span)) for stimulus_span, response_span in columns]
        figures = Measures(*measures) if measures else None
        return cls(score, confidence, tuple(probabilities), tuple(found), rule, figures, tuple(spans), *later)


def _read_span(span: list[int] | None) -> Span | None:
    return (span[0], span[1]) if span else None


def _write_message(message: Message) -> dict[str, object]:
    return {"": message.template, **message.values}


def _read_message(fields: dict[str, Any]) -> Message:
    return Message(fields.pop(""), **fields)


_read_json = json.JSONDecoder(object_hook=_read_message).decode
