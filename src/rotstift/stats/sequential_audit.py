"""An audit that may stop after any answer: a betting test for draws without replacement.

Each draw multiplies a stake by a factor whose mean is 1 if exactly `supposed` responses are wrong. By Ville's
inequality the stake then ever reaches 1 / risk with a chance of at most `risk`. The machine's doubts steer the draws
and the bets, and so the audit's length, but never that chance. docs/validity.md has the argument.
"""

from bisect import bisect_left
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from rotstift.errors import InputError
from rotstift.stats.arrays import Floats, Indices
from rotstift.stats.audit import tolerated_errors

RISK = 0.05  # of a false claim, for all of a project's audits together
_FIRST_SHARE, _LATER_SHARE = 0.7, 0.5

# A bet of b is best where 1 − b of the tolerated errors exist. The stake is split among these, in these shares.
_BETS = np.array([[0.2], [0.45], [0.65], [0.85]])
_SHARES = np.array([[0.05], [0.25], [0.5], [0.2]])
_LEAST_DOUBT, _MOST_DOUBT = 0.001, 0.5

# Success is out of reach if it would take this many times the draws of a flawless audit, even with an error rate so
# low that the errors found had only this chance.
_LONGEST, _LUCK = 15, 0.02
_FEWEST_ERRORS_TO_END = 3
# An audit fails only after a whole round of draws. Failing at once would tell a blind rater which grade to take back.
ROUND = 10
# In a forecast, the machine's doubts weigh as much as this many errors found.
_TRUST = 2
_REVIEW_STEP, _NEAR = 5, 2000


def risk_of_next(spent: Sequence[float]) -> float:
    """Return the chance of a false claim that an audit may take, after earlier ones have taken `spent`."""
    return (RISK - sum(spent)) * (_LATER_SHARE if spent else _FIRST_SHARE)


def drawing_order(counts: ArrayLike, doubts: ArrayLike, random: np.random.Generator) -> Indices:
    """Shuffle answers so that each comes next with a chance in proportion to its responses and its emphasis."""
    sizes = np.asarray(counts, dtype=float)
    return np.argsort(random.exponential(size=len(sizes)) / (sizes * _emphasis(sizes, _clipped(doubts))))


def _clipped(doubts: ArrayLike) -> Floats:
    return np.asarray(doubts, dtype=np.float64).clip(_LEAST_DOUBT, _MOST_DOUBT)


def _emphasis(counts: Floats, doubts: Floats) -> Floats:
    """Return how much likelier than average each answer's responses are drawn. It is never below 0.7.

    A stored audit was drawn with these weights, and is valid only with them: changing them needs a new format.
    """
    if not len(counts):
        return counts
    emphasis = np.sqrt(1 + doubts / np.average(doubts, weights=counts))
    return np.asarray(emphasis / np.average(emphasis, weights=counts))


def _from_here_on(values: Floats) -> Floats:
    return np.cumsum(values[..., ::-1], axis=-1)[..., ::-1]


class SequentialAudit:
    """A test that at least `target` of `total` responses have the right grade.

    `counts` and `doubts` give each unchecked answer's responses and its chance of a wrong grade, in `drawing_order`.
    The methods take `wrong`, which says of each answer drawn so far whether its grade was wrong.
    """

    def __init__(self, total: int, counts: ArrayLike, doubts: ArrayLike, target: float, risk: float) -> None:
        self._counts, self._doubts = np.asarray(counts, dtype=float), _clipped(doubts)
        if self._counts.shape != self._doubts.shape or (self._counts < 1).any() or self._counts.sum() > total:
            raise InputError("An audit needs a count and a doubt for each answer, and no more responses than exist.")
        if not 0 < risk < 1:
            raise InputError("An audit's risk lies between 0 and 1.")
        self._total, self._target, self._risk, self._goal = total, target, risk, -np.log(risk)
        self.tolerated = tolerated_errors(total, target)
        emphasis = _emphasis(self._counts, self._doubts)
        weights, loss = self._counts * emphasis, _BETS / emphasis
        # The payoff with the fastest growth if the doubts are true: an error that was foreseen costs less.
        self._if_right = (1 + loss + np.sqrt((1 - loss) ** 2 + 4 * loss * self._doubts)) / 2
        self._if_wrong = self._if_right - loss
        self._weight_left = _from_here_on(weights)
        self._payoff_left = _from_here_on(weights * self._if_right)
        self._responses_left = np.append(_from_here_on(self._counts), 0)
        self._hopeless: dict[bytes, bool] = {}

    def end(self, wrong: ArrayLike, *, patient: bool = False, earliest: int = 0) -> int | None:
        """Return the number of draws, from `earliest` on, after which the audit ends; None if it needs more.

        It ends as soon as the target is proved, and with the round in which it is disproved or gets out of reach.
        A `patient` audit ignores the last.
        """
        errors = np.asarray(wrong, dtype=float)
        found, proving = self._found(errors), np.flatnonzero(self._proves(errors)[earliest:])
        passed = int(proving[0]) + earliest if len(proving) else None
        rounds_with_errors = np.unique(np.flatnonzero(errors[:passed]) // ROUND)
        ends = np.maximum(np.minimum(ROUND * (rounds_with_errors + 1), len(self._counts)), earliest)
        for end in ends[ends <= (len(errors) if passed is None else passed - 1)].tolist():
            if found[end] > self.tolerated or (not patient and end > earliest and self._out_of_reach(errors[:end])):
                return int(end)
        return passed

    def bound(self, wrong: ArrayLike) -> float:
        """Return a lower bound on the share of all responses that had the right grade. It holds after any draw."""
        errors = np.asarray(wrong, dtype=float)
        found = int(self._found(errors)[-1])
        more = range(found + 1, found + int(self._responses_left[len(errors)]) + 1)
        plausible = bisect_left(more, True, key=lambda supposed: self._evidence(errors, supposed)[-1] >= self._goal)
        return (self._total - found - plausible) / self._total if self._total else 1.0

    def expected_length(self, wrong: ArrayLike = ()) -> int | None:
        """Return the number of draws in all that is likely to prove the target; None if it is likely to be missed."""
        errors = np.asarray(wrong, dtype=float)
        factor = (_TRUST + errors.sum()) / (_TRUST + self._doubts[: len(errors)].sum())
        return self._length(errors, factor, len(self._counts))

    def best_reviews(self) -> tuple[int, int]:
        """Return how many of the most doubtful answers to grade beforehand for the least work, and the draws then."""
        ranks = np.argsort(np.argsort(-self._doubts, kind="stable"))
        best, reviews = (len(ranks), 0), 0
        while reviews < sum(best):
            rest = ranks >= reviews
            after = SequentialAudit(self._total, self._counts[rest], self._doubts[rest], self._target, self._risk)
            if (length := after.expected_length()) is not None and reviews + length < sum(best):
                best = reviews, length
            reviews += max(_REVIEW_STEP, reviews // 2)
        return best

    @cached_property
    def longest(self) -> int:
        """The number of draws beyond which an audit counts as out of reach."""
        return _LONGEST * (self._length(np.zeros(0), 0, len(self._counts)) or 0)

    def _out_of_reach(self, errors: Floats) -> bool:
        from scipy.special import gammaincinv

        if errors.sum() < _FEWEST_ERRORS_TO_END:
            return False
        if (key := errors.tobytes()) not in self._hopeless:
            lowest = gammaincinv(errors.sum(), _LUCK) / self._doubts[: len(errors)].sum()
            self._hopeless[key] = self._length(errors, lowest, self.longest) is None
        return self._hopeless[key]

    def _length(self, errors: Floats, factor: float, most: int) -> int | None:
        """Return when the target is proved, within `most` draws, if errors come at `factor` times the doubts."""
        # Most audits are short, and a rater is waiting, so the near future is tried first.
        for horizon in sorted({min(len(errors) + _NEAR, most), most}):
            coming = np.minimum(factor * self._doubts[len(errors) : horizon], 1)
            if len(proving := np.flatnonzero(self._proves(np.append(errors, coming))[len(errors) :])):
                return len(errors) + int(proving[0])
        return None

    def _found(self, errors: Floats) -> Floats:
        """Return the wrong responses found after 0, 1, 2, … draws."""
        return np.append(0, np.cumsum(errors * self._counts[: len(errors)]))

    def _proves(self, errors: Floats) -> Floats:
        """Return whether the target is proved after 0, 1, 2, … draws."""
        found = self._found(errors)
        certain = found + self._responses_left[: len(found)] <= self.tolerated
        likely = self._evidence(errors, self.tolerated + 1) >= self._goal
        return np.asarray((certain | likely) & (found <= self.tolerated))

    def _evidence(self, errors: Floats, supposed: int) -> Floats:
        """Return the log of the stake against `supposed` wrong responses after 0, 1, 2, … draws.

        It rises with `supposed`. An error between 0 and 1 stands for the chance of one.
        """
        drawn = slice(len(errors))
        hidden = supposed - self._found(errors)[:-1]
        # Where so many errors cannot be hidden any more, the mean would not be positive, and any stake is justified.
        mean = np.maximum((self._payoff_left[:, drawn] - _BETS * hidden) / self._weight_left[drawn], 1e-12)
        payoff = errors * np.log(self._if_wrong[:, drawn]) + (1 - errors) * np.log(self._if_right[:, drawn])
        stakes = np.log(_SHARES) + np.cumsum(payoff - np.log(mean), axis=1)
        return np.append(0, np.logaddexp.reduce(stakes))
