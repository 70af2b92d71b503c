"""The textbook baseline of active learning: logistic regression on character n-grams, with margin sampling."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.special import log_softmax, softmax

from rotstift.answers.ngrams import character_ngrams, unit_rows
from rotstift.language.text import answer_key
from rotstift.stats.arrays import Floats, Indices

# Rows have unit length and the examples are few, so the customary strength of 1 would flatten every prediction.
_INVERSE_REGULARISATION = 10.0


class UncertaintySampler:
    """A grader that asks at random until it has seen two grades, and then where the two likeliest are closest."""

    def __init__(self, answers: Sequence[str], seed: int = 0) -> None:
        keys = [answer_key(answer) for answer in answers]
        self._answer_of = np.unique(keys, return_inverse=True)[1]
        self._vectors = unit_rows(character_ngrams(keys, (2, 3, 4, 5)))
        self._margins = np.random.default_rng(seed).random(len(answers))
        self._grades = np.full(len(answers), np.nan)
        self._decided = np.zeros(len(answers), dtype=bool)

    def next(self) -> int | None:
        return None if self._decided.all() else int(np.where(self._decided, np.inf, self._margins).argmin())

    def record(self, index: int, grade: float) -> None:
        same = self._answer_of == self._answer_of[index]
        self._decided[same], self._grades[same] = True, grade
        seen, grade_indices = np.unique(self._grades[self._decided], return_inverse=True)
        if len(seen) == 1:
            self._grades[:] = grade
            return
        # Only n-grams of graded answers can get a weight.
        vectors = self._vectors[:, np.unique(self._vectors[self._decided].indices)]
        probabilities = logistic_regression(vectors[self._decided], grade_indices, vectors)
        self._grades = np.where(self._decided, self._grades, seen[probabilities.argmax(axis=1)])
        self._margins = np.diff(np.sort(probabilities)[:, -2:])[:, 0]

    def grades(self) -> list[float | None]:
        return [None if np.isnan(grade) else grade for grade in self._grades.tolist()]


def logistic_regression(examples: csr_array, classes: Indices, vectors: csr_array) -> Floats:
    """Fit to the examples, and return each class's probability for each of `vectors`, as scikit-learn would."""
    targets = np.eye(classes.max() + 1)[classes]
    shape, columns = (examples.shape[1] + 1, targets.shape[1]), examples.T.tocsr()
    # Two classes have one weight per feature by custom. Here each of them carries half of it.
    penalty = (2 if targets.shape[1] == 2 else 1) / _INVERSE_REGULARISATION

    def loss(parameters: Floats) -> tuple[float, Floats]:
        weights, intercepts = np.split(parameters.reshape(shape), [-1])
        logs = log_softmax(examples @ weights + intercepts, axis=1)
        errors = np.exp(logs) - targets
        gradient = np.vstack([columns @ errors + penalty * weights, errors.sum(axis=0)])
        total = penalty * (weights**2).sum() / 2 - (targets * logs).sum()
        return total / len(classes), gradient.ravel() / len(classes)

    found = minimize(loss, np.zeros(shape).ravel(), jac=True, method="L-BFGS-B", options={"gtol": 1e-4})
    fitted = found.x.reshape(shape)
    return np.asarray(softmax(vectors @ fitted[:-1] + fitted[-1], axis=1))
