"""What the judge gets to see of a change: the edited words, their neighbours, and the words that it disturbs most."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Prefix

from rotstift.imitation.judge.pairing import LinkRole, link_words
from rotstift.models.masked import MAX_WORDS
from rotstift.models.network import Vectors

Words = tuple[str, ...]
NO_WORD = -1
MOST_ROWS = 10
# Always as many, so that the length of a sentence tells the judge nothing.
_DISTURBED_WORDS = 3
_WORDS_BEFORE = 20


class Rows(NamedTuple):
    """The words that the judge sees: their positions in both sentences, their roles, how far their vectors moved."""

    positions: NDArray[np.intp]
    roles: NDArray[np.intp]
    shifts: Vectors


def as_sentences(stimulus: Sequence[str], changed: Sequence[str]) -> tuple[Words, Words]:
    """Return both with a capital and a final stop, cut to the surroundings of the change if they are too long."""
    start = 0
    if max(len(stimulus), len(changed)) >= MAX_WORDS:
        start = max(0, Prefix.similarity(stimulus, changed) - _WORDS_BEFORE)
    stop = stimulus[-1] if stimulus and stimulus[-1] in (".", "?", "!") else "."
    return _sentence(stimulus[start:], stop), _sentence(changed[start:], stop)


def _sentence(words: Sequence[str], stop: str) -> Words:
    if words and words[-1] in ".?!,;:":
        words = words[:-1]
    first, *rest = (*words[: MAX_WORDS - 1], stop)
    return (first[:1].upper() + first[1:], *rest)


def read_change(stimulus: Words, changed: Words, stimulus_states: Vectors, changed_states: Vectors) -> Rows:
    """Choose the rows that the judge sees: edited words first, then their neighbours, then the most disturbed."""
    links = link_words(stimulus, changed)
    positions = np.array([[NO_WORD if at is None else at for at in (link.stimulus, link.changed)] for link in links])
    roles = np.array([link.role for link in links], np.intp)
    moved = changed_states[positions[:, 1]] - stimulus_states[positions[:, 0]]
    shifts = np.sqrt(np.square(moved).mean(axis=1)) * (positions != NO_WORD).all(axis=1)
    count = min(MOST_ROWS, int(np.count_nonzero(roles != LinkRole.KEPT)) + _DISTURBED_WORDS)
    chosen = np.lexsort((-shifts, -groups(roles)))[:count]
    return Rows(positions[chosen], roles[chosen], shifts[chosen])


def groups(roles: NDArray[np.intp]) -> NDArray[np.intp]:
    """Return each role's group: 0 for a distant word, 1 for a neighbour of the edit, 2 for an edited word."""
    return (roles > LinkRole.KEPT).astype(np.intp) + (roles > LinkRole.AFTER)
