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

# The share of wrong grades that a rater is assumed to miss when confirming a whole screen with one key.
GROUP_OVERSIGHT = 0.3


@dataclass(frozen=True, slots=True)
class Task:
    """One question: its distinct answers as keys, how many learners gave each, and how many grades the scale has."""

    keys: Sequence[str]
    counts: Indices
    levels: int
    question: str
    references: Sequence[str]
    keywords: Sequence[str]
    language: Language
    seed: int
    fold_sharp_s: bool

    def key(self, text: str) -> str:
        return answer_key(text, fold_sharp_s=self.fold_sharp_s)


class Decision(NamedTuple):
    """A person's grade for an answer. `level` is the grade's position on the scale."""

    answer: int
    level: int
    group: bool


@dataclass(frozen=True, slots=True)
class Beliefs:
    """Per answer: the chance of each grade, and the level of the grade that it gets (-1 while it gets none).

    `rate_error` says how far the method's own error estimate may be off, as a share of that estimate.
    `required` marks the answers that a person must see before the end: unusual ones and spot checks.
    `oversight` is the chance that a grade confirmed with a group is wrong, and 0 for all other answers.
    """

    probabilities: Floats
    levels: Indices
    required: Mask
    oversight: Floats
    rate_error: float


class Method(Protocol):
    """After `learn`, every query is answered for those decisions, whatever was learnt or asked before."""

    learns: bool
    """Whether further decisions improve the grades that are already inferred."""

    def learn(self, decisions: Sequence[Decision]) -> Beliefs: ...

    def choose(self, among: Indices) -> int:
        """The answer most worth grading."""

    def followers(self, answer: int, among: Indices) -> Indices:
        """Those that will most likely get the same grade as `answer`, likeliest first."""

    def basis(self, answer: int) -> list[int]:
        """The decided answers that its grade mainly rests on."""
