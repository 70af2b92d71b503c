"""Gaussian-process regression on one-hot grades."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.linalg import solve_triangular
from scipy.special import softmax

from rotstift.answers.method import Beliefs, Decision, Floats, Indices, Task
from rotstift.answers.ngrams import Cosines, character_ngrams
from rotstift.answers.wording import Wording
from rotstift.language.text import answer_key
from rotstift.models import Encoder, sentence_encoder


def embed(task: Task, encoder: Encoder | None, progress: Callable[[int, int], None] | None) -> Floats:
    return (encoder or sentence_encoder()).encode([*task.texts, *task.references], progress)


class AdaptiveMethod:
    def __init__(self, task: Task, wording: Wording, vectors: Floats | None) -> None:
        self._count, self._levels = len(task.keys), len(task.grades)
        self._cosines = Cosines(character_ngrams([*task.keys, *map(answer_key, task.references)], (2, 3, 4, 5)))
        if vectors is not None:
            vectors = vectors - vectors.mean(axis=0) / 2
            vectors = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
        self._vectors = vectors
        self._references = [Decision(self._count + i, self._levels - 1, False) for i in range(len(task.references))]

    def _similarity(self, rows: Indices) -> Floats:
        lexical = self._cosines.rows(rows)
        return lexical if self._vectors is None else 0.6 * lexical + 0.4 * self._vectors[rows] @ self._vectors.T

    def learn(self, decisions: Sequence[Decision]) -> Beliefs:
        self._decisions = decisions
        self._doubt = np.ones(self._count)
        if not decisions:
            even = np.full((self._count, self._levels), 1 / self._levels)
            return Beliefs(even, np.full(self._count, -1), np.zeros(self._count, dtype=bool), 1)
        rows, levels, _ = np.array([*self._references, *decisions]).T
        kernel = np.exp(self._similarity(rows) - 1) + 0.2
        factor = np.linalg.cholesky(kernel[:, rows] + 0.08 * np.eye(len(rows)))
        whitened = solve_triangular(factor, kernel[:, : self._count], lower=True)
        mean = whitened.T @ solve_triangular(factor, np.eye(self._levels)[levels], lower=True)
        spread = np.sqrt(1.28 - (whitened**2).sum(axis=0))
        probabilities = softmax(2 * mean / spread[:, None], axis=1)
        self._doubt = 1 - probabilities.max(axis=1)
        return Beliefs(probabilities, mean.argmax(axis=1), np.zeros(self._count, dtype=bool), 0.3)

    def choose(self, among: Indices) -> int:
        return int(among[self._doubt[among].argmax()])

    def followers(self, answer: int, among: Indices) -> Indices:
        similarity = self._similarity(np.array([answer]))[0, among]
        return among[np.argsort(-similarity)[: np.sum(similarity > 0.7)]]

    def basis(self, answer: int) -> list[int]:
        similarity = self._similarity(np.array([answer]))[0]
        return sorted((decision.answer for decision in self._decisions), key=lambda other: -similarity[other])[:3]
