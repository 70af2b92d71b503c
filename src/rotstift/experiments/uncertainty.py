"""The textbook baseline of active learning: logistic regression on character n-grams, with margin sampling."""

from collections.abc import Sequence

import numpy as np

from rotstift.answers.ngrams import character_ngrams, unit_rows
from rotstift.language.text import answer_key

# Rows have unit length and the examples are few, so the customary strength of 1 would flatten every prediction.
_INVERSE_REGULARISATION = 10.0


class UncertaintySampler:
    """Asks at random until it has seen two grades, and then where the two likeliest grades are closest."""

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
        from sklearn.linear_model import LogisticRegression

        same = self._answer_of == self._answer_of[index]
        self._decided[same], self._grades[same] = True, grade
        seen, levels = np.unique(self._grades[self._decided], return_inverse=True)
        if len(seen) == 1:
            self._grades[:] = grade
            return
        # Only n-grams of graded answers can get a weight.
        vectors = self._vectors[:, np.unique(self._vectors[self._decided].indices)]
        model = LogisticRegression(C=_INVERSE_REGULARISATION).fit(vectors[self._decided], levels)
        probabilities = model.predict_proba(vectors)
        self._grades = np.where(self._decided, self._grades, seen[probabilities.argmax(axis=1)])
        self._margins = np.diff(np.sort(probabilities)[:, -2:])[:, 0]

    def grades(self) -> list[float | None]:
        return [None if np.isnan(grade) else grade for grade in self._grades.tolist()]
