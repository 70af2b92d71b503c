"""Calibration: turning the model's scores into the chance that a grade is right."""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit, log_expit, softmax

from rotstift.answers.method import Floats, GivenGrade, Mask, Task
from rotstift.answers.wording import Wording

# A logistic model of a right grade, fitted by scripts/fit_answer_confidence.py on the Powergrading, SAILS,
# SAF micro-job, Beetle and ScAA corpora. The margin is the best grade's lead over the second.
COEFFICIENTS = {
    "constant": -0.28,
    "further rivals": -0.42,
    "margin": 7.22,
    "margin × answer length": -2.35,
    "margin × partial credit": -1.46,
    "margin × references": -0.92,
}

# What a group confirmation weighs beside a single decision, when judging how much is known about the question.
_GROUP_EVIDENCE = 0.1
_RIVAL_SHARPNESS = 5
# By which factor the log odds may be off for one question, and how likely each is beforehand. At 0 the grades
# follow nothing that the model can see.
_SCALINGS = np.array([0, 0.25, 0.5, 0.75, 1, 1.3, 1.7])
_SCALING_PRIOR = np.array([0.01, 0.015, 0.05, 0.18, 0.35, 0.28, 0.115])
_USELESS_AT_MOST = 0.004
# From about seven words on, answers can differ in ways that the model misses, and its estimate gets less reliable.
_LONG_FROM, _LONG_ERROR = 0.2, 5
# The estimated error rate may be off by this share of itself, and by more while there are few decisions.
_LEAST_RATE_ERROR, _RATE_ERROR_OF_ONE_DECISION = 0.25, 3
# What the corpora cover: the usual length, the range around it, and the number of references.
_USUAL_LENGTH, _SHORTEST, _LONGEST = 1.8, -0.3, 0.5
_MOST_REFERENCES = 15
# The share of the length's effect that is gone when a question is well known from examples.
_LENGTH_OVERCOME = 0.5


def question_factors(task: Task, wording: Wording) -> list[float]:
    """Return what makes a margin worth less in this question: the factors of the last three `COEFFICIENTS`.

    Length is the mean log of the word count. It and the number of references count within the corpora's range.
    """
    length = float(np.log1p([len(terms) for terms in wording.terms[: len(task.keys)]]).mean())
    partial_credit = task.grade_count > 2
    references = np.log1p(min(len(task.references), _MOST_REFERENCES))
    return [min(max(length - _USUAL_LENGTH, _SHORTEST), _LONGEST), partial_credit, references]


class Calibration:
    """The fitted model of a right grade, adjusted to how well this rater's decisions were foreseen.

    `forecasts` holds, per decision, the model's score for each grade just before that decision. `experience` says
    how well the question is known from examples.
    """

    def __init__(
        self, decisions: Sequence[GivenGrade], forecasts: Floats, factors: Sequence[float], experience: float
    ) -> None:
        _, grade_indices, groups = np.array(decisions).T
        given = np.eye(forecasts.shape[1], dtype=bool)[grade_indices]
        seen = np.logical_or.accumulate(given)
        factors = [factors[0] * (1 - _LENGTH_OVERCOME * experience), *factors[1:]]
        self._factors, self._seen = factors, seen[-1:]
        foreseen = forecasts.argmax(axis=1) == grade_indices
        # A group holds what the rater agreed with. It may show the model wrong, but is no proof that it is right.
        fair = (groups == 0) | ~foreseen

        seen_before = np.vstack([np.zeros_like(given[0]), seen[:-1]])
        log_odds = self._evidence(*_rivals(forecasts, seen_before)) @ list(COEFFICIENTS.values())
        fits = log_expit(np.outer(_SCALINGS, np.where(foreseen, log_odds, -log_odds)[fair])).sum(axis=1)
        self._scaling_chances = softmax(fits + np.log(_SCALING_PRIOR))
        evidence = float(np.where(fair, 1, _GROUP_EVIDENCE).sum())
        error_from_length = _LONG_ERROR * max(0, factors[0] - _LONG_FROM)
        self.rate_error = _LEAST_RATE_ERROR + _RATE_ERROR_OF_ONE_DECISION / evidence + error_from_length

    @property
    def needs_spot_check(self) -> bool:
        """Whether the model may still be useless. Only a random answer tells: doubtful ones fail a good model too."""
        return bool(self._scaling_chances[0] > _USELESS_AT_MOST)

    def evidence(self, means: Floats) -> Floats:
        """Return the terms of `COEFFICIENTS` for each answer."""
        return self._evidence(*_rivals(means, self._seen))

    def probabilities(self, means: Floats, ceilings: Floats | float = 1) -> Floats:
        """Return answers × grades. The best-scoring grade stays the likeliest, but no likelier than its ceiling."""
        margins, rivals = _rivals(means, self._seen)
        log_odds = self._evidence(margins, rivals) @ list(COEFFICIENTS.values())
        learnt = expit(np.outer(log_odds, _SCALINGS)) @ self._scaling_chances
        # The rater's decisions can lower the confidence but not raise it: a lucky streak must not end the grading.
        confidence = np.minimum(np.minimum(learnt, expit(log_odds)), ceilings)
        rivals /= rivals.sum(axis=1, keepdims=True)
        strongest = rivals.max(axis=1)
        confidence = np.maximum(confidence, strongest / (1 + strongest) + 1e-6)
        probabilities: Floats = rivals * (1 - confidence[:, None])
        probabilities[np.arange(len(means)), means.argmax(axis=1)] = confidence
        return probabilities

    def _evidence(self, margins: Floats, rivals: Floats) -> Floats:
        further = np.log(np.maximum(rivals.sum(axis=1), 1))
        return np.column_stack([np.ones(len(margins)), further, np.outer(np.minimum(margins, 1), [1, *self._factors])])


def _rivals(means: Floats, seen: Mask) -> tuple[Floats, Floats]:
    """Return the best grade's lead, and the other grades' weights. Those never given share the weight of one grade."""
    others = means.astype(float)
    others[np.arange(len(means)), means.argmax(axis=1)] = -np.inf
    second = others.max(axis=1)
    shares = np.where(seen, 1, 1 / np.maximum(np.sum(~seen, axis=1, keepdims=True), 1))
    return means.max(axis=1) - second, shares * np.exp(_RIVAL_SHARPNESS * (others - second[:, None]))
