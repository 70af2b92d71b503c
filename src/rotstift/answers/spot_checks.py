"""Whether the examples still hold: a sequential test of the rater's decisions against what the examples foretold."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np
from scipy.special import logsumexp

from rotstift.answers.method import NO_GRADE, Beliefs, GivenGrade, Indices, Mask

# The share of the grades that move under another rater, and under another question.
_SHIFTS = np.array([0.35, 0.9])
# The least chance that a grade moves although nothing has changed: a carried one, and an inferred one.
_CARRIED_SLIP, _INFERRED_SLIP = 0.06, 0.15
# Likelihood ratios of a change against none. From the first the examples are refuted, and from the second the spot
# checks come before all else.
_REFUTED_FROM, _ALARMED_FROM = 30, 2
# The examples are confirmed below these, for grades that fall and for grades that rise: three and one that hold.
_CONFIRMED_BELOW = (0.15, 0.4)


class Trust(StrEnum):
    """What the rater's decisions say about the examples."""

    NO_EXAMPLES = "no examples"
    CHECKING = "checking"
    CONFIRMED = "confirmed"
    REFUTED = "refuted"


@dataclass(frozen=True, slots=True)
class Checks:
    """The state of the test. `due` are the answers to ask, in order; `urgent` if they come before all others."""

    trust: Trust
    due: Sequence[int] = ()
    urgent: bool = False


class SpotChecks:
    """Tests for falling grades and for rising ones, which are the two rows of its arrays.

    `beliefs` are what a method makes of the examples alone, and `carried` holds the grade index of the answers that
    were graded before, or else NO_GRADE. Any decision is evidence, so few answers need asking for the test's sake.
    """

    def __init__(self, beliefs: Beliefs, carried: Indices, counts: Indices) -> None:
        is_carried = carried != NO_GRADE
        self._foretold = foretold = np.where(is_carried, carried, beliefs.grade_indices)
        steps = np.arange(beliefs.probabilities.shape[1]) - foretold[:, None]
        sides = np.stack([steps < 0, steps > 0])
        chances = np.sum(sides * beliefs.probabilities, axis=2)
        self._may_move: Mask = sides.any(axis=2) & (foretold != NO_GRADE)
        self._slips = np.where(is_carried, _CARRIED_SLIP, np.maximum(chances, _INFERRED_SLIP))
        self._candidates = []
        for may_move, chance in zip(self._may_move, chances, strict=True):
            # A changed question shows in the commonest answer, and a changed standard in the borderline ones.
            order = np.lexsort((np.where(is_carried, -chance, chance), ~is_carried))
            order = order[may_move[order]]
            commonest = order[np.argsort(-counts[order], kind="stable")[:1]]
            self._candidates.append(list(dict.fromkeys([*commonest.tolist(), *order.tolist()])))

    def after(self, decisions: Sequence[GivenGrade], taken: Collection[int]) -> Checks:
        """Weigh the decisions in their order. The answers in `taken` cannot serve as spot checks any more."""
        answers, grade_indices, groups = np.array(decisions, dtype=np.intp).reshape(-1, 3).T
        moved = np.stack([grade_indices < self._foretold[answers], grade_indices > self._foretold[answers]])
        slips, shifts = self._slips[:, answers], _SHIFTS[:, None, None]
        ratios = np.where(moved, 1 + shifts * (1 - slips) / slips, 1 - shifts)
        # A group holds what the rater agreed with at a glance, which is no proof that nothing has changed.
        counted = self._may_move[:, answers] & (moved | (groups == 0))
        evidence = np.cumsum(np.pad(np.log(ratios) * counted, ((0, 0), (0, 0), (1, 0))), axis=2)
        course = logsumexp(evidence, axis=0) - math.log(len(_SHIFTS))
        if course.max() >= math.log(_REFUTED_FROM):
            return Checks(Trust.REFUTED)
        due: list[int] = []
        for side in np.argsort(-course[:, -1], kind="stable"):
            waiting, so_far = (
                (answer for answer in self._candidates[side] if answer not in taken),
                evidence[:, side, -1],
            )
            while np.exp(so_far).mean() >= _CONFIRMED_BELOW[side] and (answer := next(waiting, None)) is not None:
                due.append(answer)
                so_far = so_far + np.log(1 - _SHIFTS)
        urgent = not counted.any() or course[:, -1].max() >= math.log(_ALARMED_FROM)
        return Checks(Trust.CHECKING if due else Trust.CONFIRMED, list(dict.fromkeys(due)), bool(urgent))
