"""What a grading method is given, and what it returns. Methods know distinct answers only, by their position."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from rotstift.language import Language
from rotstift.language.text import answer_key

Floats = NDArray[np.floating]
Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]

# The grade index of an answer that gets no grade.
NO_GRADE = -1
# The share of wrong grades that a rater is assumed to miss when confirming a whole screen with one key.
GROUP_OVERSIGHT = 0.3
# This many examples are half of what earlier sittings can tell about a question.
_HALF_EXPERIENCE = 3


def experience(examples: int) -> float:
    """Return how well a question is known from this many examples, from 0 to 1."""
    return examples / (examples + _HALF_EXPERIENCE)


@dataclass(frozen=True, slots=True)
class Task:
    """One question: its distinct answers as keys, how many learners gave each, and how many grades the scale has.

    `earlier_keys` are the texts of examples that nobody gave this time. They are numbered after the answers.
    """

    keys: Sequence[str]
    counts: Indices
    earlier_keys: Sequence[str]
    grade_count: int
    question: str
    references: Sequence[str]
    keywords: Sequence[str]
    language: Language
    seed: int
    fold_sharp_s: bool

    def key(self, text: str) -> str:
        return answer_key(text, fold_sharp_s=self.fold_sharp_s)


class GivenGrade(NamedTuple):
    """The rater's decision on an answer: the grade's position on the scale, and whether it came with a group."""

    answer: int
    grade_index: int
    group: bool


@dataclass(frozen=True, slots=True)
class Beliefs:
    """What a method makes of each answer: the probability of each grade, and the index of the one that it gets.

    `rate_error` says how far the method's own error estimate may be off, as a share of that estimate.
    `required` marks the answers that a person must see before the end: unusual ones and spot checks.
    `oversight` is the chance that a grade confirmed with a group is wrong, and 0 for all other answers.
    """

    probabilities: Floats
    grade_indices: Indices
    required: Mask
    oversight: Floats
    rate_error: float


class Method(Protocol):
    """A way to infer grades from decisions. Each query is answered for the decisions of the latest `learn` alone."""

    learns: bool
    """Whether further decisions improve the grades that are already inferred."""
    merits: Floats
    """How good each answer looks before any decision. Only their order counts."""

    def sibling(self) -> "Method":
        """Return the same method, sharing with this one only what neither will change."""

    def learn(self, examples: Sequence[GivenGrade], decisions: Sequence[GivenGrade]) -> Beliefs: ...

    def choose(self, among: Indices) -> int:
        """Return the answer most worth grading."""

    def followers(self, answer: int, among: Indices) -> Indices:
        """Return those that will most likely get the same grade as `answer`, likeliest first."""

    def basis(self, answer: int) -> list[int]:
        """Return the decided answers and examples that its grade mainly rests on."""
