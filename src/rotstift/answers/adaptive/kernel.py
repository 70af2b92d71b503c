"""The Gaussian process's prior: which answers tend to share a grade, and which tend to be right."""

from copy import copy
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from rotstift.answers.method import Floats, Indices, Task
from rotstift.answers.ngrams import Cosines, Emphasis, character_ngrams, unit_rows, weighted, word_ngrams
from rotstift.answers.wording import Wording

# These weights and those of the traits were chosen on the Powergrading, SAILS, SAF micro-job, Beetle and ScAA corpora.
# How much each kind of difference between two answers adds to their distance.
WEIGHTS = {
    "letters": 0.8,
    "ngrams": 0.45,
    "word_pairs": 0.2,
    "meaning": 1.1,
    "numbers": 0.4,
    "negation": 0.3,
    "telling": 0.8,
}
# Without embeddings, the n-grams take this share of their weight.
LEXICAL_SHARE = 0.6
# How far a weak answer is expected at the very bottom of the scale, rather than anywhere below the top.
ORDER = 0.7


@dataclass(frozen=True, slots=True)
class Trait:
    """How a property of single answers counts.

    `lean` is the expected pull towards the top grade, `slope` the variance of that pull from question to question,
    and `distance` the weight of the squared difference between two answers.
    """

    lean: float = 0
    slope: float = 0
    distance: float = 0


TRAITS = {
    "constant": Trait(lean=-0.09, slope=0.02),
    "typical meaning": Trait(lean=0.14, slope=0.008, distance=0.01),
    "shared content": Trait(lean=0.1, slope=0.009, distance=0.025),
    "common wording": Trait(lean=0.06),
    "echoes question": Trait(lean=-0.07),
    "length": Trait(slope=0.004),
    "misspelt": Trait(distance=0.05),
    "covers reference": Trait(lean=0.06, slope=0.06, distance=0.017),
    "covers more than others": Trait(slope=0.04, distance=0.02),
    "worded as reference": Trait(slope=0.04, distance=0.025),
    "means as reference": Trait(slope=0.012, distance=0.015),
    "negates reference": Trait(distance=0.06),
    "number not in reference": Trait(slope=0.04),
}

# The lengths of the character n-grams behind "ngrams" and "letters", and the gaps within a pair of words.
_NGRAM_LENGTHS, _LETTER_LENGTHS = (2, 3, 4, 5), (1, 2)
_WORD_PAIRS = [[(0, gap) for gap in range(1, 6)]]
# How much less an n-gram of the question counts in an answer, and in a reference.
_ASKED_IN_ANSWER, _ASKED_IN_REFERENCE = 0.7, 0.8
# A standardised trait has at least this spread to divide by, and lies within this many deviations.
_LEAST_SPREAD, _MOST_DEVIATIONS = 0.03, 6
# Brings the share of a reference that is covered to about the range of a standardised trait.
_COVERAGE_SCALE = 3
_REMEMBERED_ROWS = 64
# A matrix product rounds a row differently by its position in the batch. Rows are therefore computed in batches of this
# size, each always at the same position, so that a remembered row equals a fresh one to the last bit.
_BATCH = 8


class Kernel:
    """The covariance of grades among the answers, the earlier texts and, after them, the references."""

    def __init__(self, task: Task, wording: Wording, vectors: Floats | None) -> None:
        self._wording, answers = wording, len(task.keys) + len(task.earlier_keys)
        ngrams = character_ngrams([*wording.repaired, task.key(task.question)], _NGRAM_LENGTHS)
        asked, ngrams = ngrams[[-1]].toarray()[0], ngrams[:-1]
        self._ngrams = Cosines(weighted(ngrams, _importance(ngrams, asked, answers)))
        self._letters = Cosines(character_ngrams(wording.keys, _LETTER_LENGTHS))
        self._word_pairs = Cosines(word_ngrams([["", *terms, " "] for terms in wording.terms], _WORD_PAIRS))
        self._vectors = None if vectors is None else _half_centred(vectors, answers)

        traits = _traits(wording, ngrams, asked, self._vectors, answers)
        values = np.stack(list(traits.values()), axis=1).astype(np.float32)
        self._sloped = values * np.sqrt([TRAITS[name].slope for name in traits], dtype=np.float32)
        self._placed = values * np.sqrt([TRAITS[name].distance for name in traits], dtype=np.float32)
        self._placed_squares = np.sum(self._placed**2, axis=1)
        self.variance: Floats = 1 + np.sum(self._sloped**2, axis=1)
        ramp = np.linspace(-1, 1, task.grade_count)
        top = np.eye(task.grade_count)[-1] - 1 / task.grade_count
        pull = (ORDER * ramp / (ramp @ ramp) + (1 - ORDER) * top) / 2
        self.mean: Floats = np.outer(values @ [TRAITS[name].lean for name in traits], pull)
        self._remembered_for: Emphasis | None = None
        self._remembered: dict[int, Floats] = {}  # the most recently used last
        self._last_block: tuple[list[int], Emphasis | None, tuple[Floats, Floats]] | None = None

    def sibling(self) -> "Kernel":
        """Return the same kernel with a memory of its own."""
        other = copy(self)
        other._remembered_for, other._remembered = None, {}
        return other

    def emphasis(self, rows: Indices, grade_indices: Indices) -> Emphasis:
        """Return weights for the n-grams that told these answers' grades apart."""
        return self._ngrams.telling(rows, grade_indices)

    def remembered_rows(self, rows: Indices, emphasis: Emphasis | None) -> tuple[Floats, Floats]:
        """Return what `rows` does, partly from memory: one decision's candidates are nearly those of the last."""
        if emphasis is not self._remembered_for:
            self._remembered_for, self._remembered = emphasis, {}
        wanted, known = rows.tolist(), self._remembered
        while batch := {row % _BATCH: row for row in wanted if row not in known}:
            covariance, likeness = self.rows(np.array([batch.get(place, 0) for place in range(_BATCH)]), emphasis)
            known |= {row: np.stack([covariance[place], likeness[place]]) for place, row in batch.items()}
        for row in wanted:
            known[row] = known.pop(row)
        found = np.stack([known[row] for row in wanted], axis=1)
        for row in list(known)[:-_REMEMBERED_ROWS]:
            del known[row]
        return found[0], found[1]

    def block_rows(self, rows: Indices, emphasis: Emphasis | None) -> tuple[Floats, Floats]:
        """Return what `rows` does, and keep it: trying another grade for an answer asks for the same block again."""
        last = self._last_block
        if last is None or last[0] != rows.tolist() or last[1] is not emphasis:
            last = self._last_block = rows.tolist(), emphasis, self.rows(rows, emphasis)
        return last[2]

    def rows(self, rows: Indices, emphasis: Emphasis | None) -> tuple[Floats, Floats]:
        """Return these texts' covariance with every text, and their plain likeness to it, from 0 to 1."""
        ngrams, pairs = self._ngrams.rows(rows), self._word_pairs.rows(rows)
        distance = WEIGHTS["letters"] * (1 - self._letters.rows(rows))
        distance += WEIGHTS["ngrams"] * (1 - ngrams) + WEIGHTS["word_pairs"] * (1 - pairs)
        full = WEIGHTS["letters"] + WEIGHTS["ngrams"] + WEIGHTS["word_pairs"]
        if self._vectors is None:
            distance += LEXICAL_SHARE * WEIGHTS["meaning"] * (1 - ngrams)
            likeness = 1 - distance / (full + LEXICAL_SHARE * WEIGHTS["meaning"])
        else:
            distance += WEIGHTS["meaning"] * (1 - (self._vectors @ self._vectors[rows].T).T)
            likeness = 1 - distance / (full + WEIGHTS["meaning"])
        if emphasis:
            distance += WEIGHTS["telling"] * (1 - self._ngrams.rows(rows, emphasis))
        for name, labels in (("numbers", self._wording.number_labels), ("negation", self._wording.negated)):
            distance += np.float32(WEIGHTS[name]) * (labels[rows, None] != labels)
        distance += self._placed_squares[rows, None] + self._placed_squares - 2 * self._placed[rows] @ self._placed.T
        return np.exp(-distance) + self._sloped[rows] @ self._sloped.T, likeness


def _importance(ngrams: sparse.csr_array, asked: Floats, answers: int) -> Floats:
    """Weigh each n-gram: most if half the answers have it, double from a reference, and half from the question."""
    share = ngrams.sum(axis=0) / ngrams.shape[0]
    in_reference = ngrams[answers:].sum(axis=0) > 0
    weights: Floats = (share * (1 - share) + 1e-4) ** 0.25 * (1 - asked / 2) * (1 + in_reference)
    return weights


def _half_centred(vectors: Floats, answers: int) -> Floats:
    """Take half the mean out of the embeddings: the topic that all answers share hides their differences."""
    centred: Floats = (vectors - vectors[:answers].mean(axis=0) / 2).astype(np.float32, copy=False)
    centred /= np.maximum(np.linalg.norm(centred, axis=1, keepdims=True), 1e-9)
    return centred


def _traits(
    wording: Wording, ngrams: sparse.csr_array, asked: Floats, vectors: Floats | None, answers: int
) -> dict[str, Floats]:
    """Return each text's value for the `TRAITS` that apply. `asked` marks the n-grams of the question."""

    def standard(values: Floats) -> Floats:
        scores: Floats = (values - values[:answers].mean()) / (values[:answers].std() + _LEAST_SPREAD)
        return scores.clip(-_MOST_DEVIATIONS, _MOST_DEVIATIONS)

    texts = ngrams.shape[0]
    frequency, sizes = ngrams.sum(axis=0), ngrams.sum(axis=1)
    own = unit_rows(weighted(ngrams, 1 - _ASKED_IN_ANSWER * asked))
    meaning = own if vectors is None else vectors
    traits = {
        "constant": np.ones(texts),
        "typical meaning": standard((meaning @ meaning[:answers].sum(axis=0) - (np.arange(texts) < answers)) / answers),
        "shared content": standard(np.sqrt(ngrams @ (np.maximum(frequency - 1, 0) * (1 - asked)) / texts)),
        "common wording": standard(ngrams @ np.log(np.maximum(frequency, 1)) / sizes),
        "echoes question": standard(ngrams @ asked / sizes),
        "length": standard(np.log1p([len(text) for text in wording.repaired])),
        "misspelt": np.array([key != text for key, text in zip(wording.keys, wording.repaired, strict=True)]),
    }
    if texts == answers:
        return traits
    wanted = weighted(ngrams[answers:], 1 - _ASKED_IN_REFERENCE * asked)
    coverage = ((ngrams @ wanted.T).toarray() / wanted.sum(axis=1)).max(axis=1)
    closeness = (own @ own[answers:].T).toarray()
    expected = frozenset[str]().union(*wording.numbers[answers:])
    traits |= {
        "covers reference": _COVERAGE_SCALE * (coverage - 0.5),
        "covers more than others": standard(coverage),
        "worded as reference": standard(closeness.max(axis=1)),
        "negates reference": wording.negated != wording.negated[answers + closeness.argmax(axis=1)],
        "number not in reference": np.array([not numbers <= expected for numbers in wording.numbers]),
    }
    if vectors is not None:
        traits["means as reference"] = standard((vectors @ vectors[answers:].T).max(axis=1))
    return traits
