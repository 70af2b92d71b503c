"""From the model's scores to the chance that a grade is right, learnt in part from the rater's own decisions."""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit, log_expit, softmax

from rotstift.answers.method import Decision, Floats, Mask, Task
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
_FACTORS = np.array([0, 0.25, 0.5, 0.75, 1, 1.3, 1.7])
_FACTOR_PRIOR = np.array([0.01, 0.015, 0.05, 0.18, 0.35, 0.28, 0.115])
_USELESS_AT_MOST = 0.004
# From about seven words on, answers can differ in ways that the model misses, and its estimate gets less reliable.
_LONG_FROM, _LONG_ERROR = 0.2, 5


def setting(task: Task, wording: Wording) -> list[float]:
    """What makes a margin worth less in this question: the factors of the last three `COEFFICIENTS`.

    Length is the mean log of the word count. It and the number of references count within the corpora's range.
    """
    length = float(np.log1p([len(terms) for terms in wording.terms[: len(task.keys)]]).mean())
    return [min(max(length - 1.8, -0.3), 0.5), task.levels > 2, np.log1p(min(len(task.references), 15))]


class Calibration:
    """`forecasts` holds, per decision, the model's score for each grade just before that decision."""

    def __init__(self, decisions: Sequence[Decision], forecasts: Floats, setting: Sequence[float]) -> None:
        _, levels, groups = np.array(decisions).T
        given = np.eye(forecasts.shape[1], dtype=bool)[levels]
        seen = np.logical_or.accumulate(given)
        self._setting, self._seen = setting, seen[-1:]
        foreseen = forecasts.argmax(axis=1) == levels
        # A group holds what the rater agreed with. It may show the model wrong, but is no proof that it is right.
        fair = (groups == 0) | ~foreseen

        seen_before = np.vstack([np.zeros_like(given[0]), seen[:-1]])
        odds = self._evidence(*_rivals(forecasts, seen_before)) @ list(COEFFICIENTS.values())
        fits = log_expit(np.outer(_FACTORS, np.where(foreseen, odds, -odds)[fair])).sum(axis=1)
        self._factor_chances = softmax(fits + np.log(_FACTOR_PRIOR))
        evidence = float(np.where(fair, 1, _GROUP_EVIDENCE).sum())
        self.rate_error = 0.25 + 3 / evidence + _LONG_ERROR * max(0, setting[0] - _LONG_FROM)

    @property
    def needs_spot_check(self) -> bool:
        """Doubtful answers go wrong under a good model too, so only a random one can clear it of being useless."""
        return bool(self._factor_chances[0] > _USELESS_AT_MOST)

    def evidence(self, means: Floats) -> Floats:
        """Answers × the terms of `COEFFICIENTS`."""
        return self._evidence(*_rivals(means, self._seen))

    def probabilities(self, means: Floats, ceilings: Floats | float = 1) -> Floats:
        """Answers × grades. The grade with the highest score stays the likeliest, but no likelier than its ceiling."""
        margins, rivals = _rivals(means, self._seen)
        odds = self._evidence(margins, rivals) @ list(COEFFICIENTS.values())
        learnt = expit(np.outer(odds, _FACTORS)) @ self._factor_chances
        # The rater's decisions can lower the confidence but not raise it: a lucky streak must not end the grading.
        confidence = np.minimum(np.minimum(learnt, expit(odds)), ceilings)
        rivals /= rivals.sum(axis=1, keepdims=True)
        strongest = rivals.max(axis=1)
        confidence = np.maximum(confidence, strongest / (1 + strongest) + 1e-6)
        probabilities: Floats = rivals * (1 - confidence[:, None])
        probabilities[np.arange(len(means)), means.argmax(axis=1)] = confidence
        return probabilities

    def _evidence(self, margins: Floats, rivals: Floats) -> Floats:
        further = np.log(np.maximum(rivals.sum(axis=1), 1))
        return np.column_stack([np.ones(len(margins)), further, np.outer(np.minimum(margins, 1), [1, *self._setting])])


def _rivals(means: Floats, seen: Mask) -> tuple[Floats, Floats]:
    """The best grade's lead, and the other grades' weights. Those never given share the weight of one grade."""
    others = means.astype(float)
    others[np.arange(len(means)), means.argmax(axis=1)] = -np.inf
    second = others.max(axis=1)
    shares = np.where(seen, 1, 1 / np.maximum(np.sum(~seen, axis=1, keepdims=True), 1))
    return means.max(axis=1) - second, shares * np.exp(_RIVAL_SHARPNESS * (others - second[:, None]))
