"""Whether the examples still hold: a sequential test of the rater's decisions against what the examples foretold."""

import math
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cache

import numpy as np

from rotstift.answers.method import NO_GRADE, Beliefs, Floats, GivenGrade, Indices, Mask, Task
from rotstift.answers.stopping import frequent

# The chance that a grade moves under another standard, for the most and the least borderline answer, and under another
# question.
_BORDERLINE_SHIFT, _CLEAR_SHIFT, _QUESTION_SHIFT = 0.7, 0, 0.9
# The share of the answers by which a carried one moves up among the spot checks.
_CARRIED_LEAD = 0.3
_MOST_COMPARED = 1000
# After a carried grade has moved, this many like it must hold.
_FOLLOW_UPS = 2
# The least chance that a grade moves although nothing has changed: a carried one, and an inferred one.
_CARRIED_SLIP, _INFERRED_SLIP = 0.06, 0.15
# Likelihood ratios of a change against none. From the first the examples are refuted, and from the second the spot
# checks come before all else.
_REFUTED_FROM, _ALARMED_FROM = 30, 1.5
# The examples are confirmed below these, for grades that fall and for grades that rise: two borderline grades
# must hold, and one.
_CONFIRMED_BELOW = (0.12, 1)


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
    """Tests for falling grades and for rising ones, each under another standard and under another question.

    `beliefs` are what a method makes of the examples alone, and `carried` holds the grade index of the answers that
    were graded before, or else NO_GRADE. `merits` are the method's. Any decision is evidence, so few answers need
    asking for the test's sake.
    """

    def __init__(self, beliefs: Beliefs, carried: Indices, merits: Floats, task: Task) -> None:
        self._words = cache(lambda answer: frozenset(task.language.words(task.keys[answer])))
        self._is_carried = is_carried = carried != NO_GRADE
        self._foretold = foretold = np.where(is_carried, carried, beliefs.grade_indices)
        steps = np.arange(beliefs.probabilities.shape[1]) - foretold[:, None]
        sides = np.stack([steps < 0, steps > 0])
        chances = np.sum(sides * beliefs.probabilities, axis=2)
        self._slips = np.where(is_carried, _CARRIED_SLIP, _INFERRED_SLIP + (1 - _INFERRED_SLIP) * chances)
        # The chance that a change moves a grade, as sides × causes × answers.
        self._shifts = np.zeros((2, 2, len(carried)))
        self._candidates = []
        for side, may_move in enumerate(sides.any(axis=2) & (foretold != NO_GRADE)):
            # A stricter rater first marks down the poorest answers with credit, and a milder one raises the best.
            order = np.flatnonzero(may_move)
            order = order[np.argsort(-merits[order] if side else merits[order], kind="stable")]
            # A carried grade is the better test: if it moves, no wrong inference is to blame.
            places = np.linspace(0, 1, len(order)) - _CARRIED_LEAD * is_carried[order]
            ranked = self._unlike_second(order[np.argsort(places, kind="stable")].tolist())
            self._shifts[side, 0, ranked] = np.linspace(_BORDERLINE_SHIFT, _CLEAR_SHIFT, len(ranked))
            self._shifts[side, 1, ranked] = _QUESTION_SHIFT
            self._candidates.append(ranked)
        # The credit that most learners would carry over is always checked.
        credited = np.flatnonzero((carried > 0) & frequent(task.counts))
        self._commonest: list[int] = credited[np.argsort(-task.counts[credited], kind="stable")[:1]].tolist()

    def after(self, decisions: Sequence[GivenGrade], taken: Collection[int]) -> Checks:
        """Weigh the decisions in their order. The answers in `taken` cannot serve as spot checks any more."""
        answers, grade_indices, groups = np.array(decisions, dtype=np.intp).reshape(-1, 3).T
        foretold = self._foretold[answers]
        moved = np.stack([grade_indices < foretold, grade_indices > foretold])[:, None]
        slips, shifts = self._slips[:, None, answers], self._shifts[:, :, answers]
        # A group holds what the rater agreed with at a glance, which is no proof that nothing has changed.
        ratios = np.where(moved, 1 + shifts * (1 - slips) / slips, np.where(groups, 1, 1 - shifts))
        evidence = np.cumsum(np.pad(np.log(ratios), ((0, 0), (0, 0), (1, 0))), axis=2)
        course = np.logaddexp(evidence[:, 0], evidence[:, 1]) - math.log(2)
        if course.max() >= math.log(_REFUTED_FROM):
            return Checks(Trust.REFUTED)
        follow_up = self._follow_up(answers, grade_indices != foretold, groups == 1, taken)
        commonest = [answer for answer in self._commonest if answer not in taken]
        due = [*follow_up, *commonest] + [
            answer
            for side in np.argsort(-course[:, -1], kind="stable")
            for answer in self._still_needed(side, np.exp(evidence[side, :, -1]), taken)
        ]
        urgent = bool(follow_up or commonest or course[:, -1].max() >= math.log(_ALARMED_FROM))
        return Checks(Trust.CHECKING if due else Trust.CONFIRMED, list(dict.fromkeys(due)), urgent)

    def _follow_up(self, answers: Indices, moved: Mask, grouped: Mask, taken: Collection[int]) -> list[int]:
        """Return the carried answer most like one whose carried grade has just moved: the reason may apply to both."""
        tests = np.flatnonzero(self._is_carried[answers] & (moved | ~grouped))[-_FOLLOW_UPS:]
        if not moved[tests].any():
            return []
        last = answers[tests[moved[tests]][-1]]
        alike = self._foretold == self._foretold[last]
        own = self._words(last)
        suspect = own.difference(*map(self._words, answers[~moved & alike[answers]]))

        def likeness(answer: int) -> tuple[int, int]:
            return len(self._words(answer) & suspect), -len(self._words(answer) ^ own)

        waiting = [answer for answer in np.flatnonzero(self._is_carried & alike).tolist() if answer not in taken]
        return [max(waiting, key=likeness)] if waiting else []

    def _unlike_second(self, answers: list[int]) -> list[int]:
        """Move to second place the answer with the most widely used word that the first lacks."""
        some = answers[:: len(answers) // _MOST_COMPARED + 1]
        use = Counter(word for answer in some for word in self._words(answer) - self._words(answers[0]))
        unlike = sorted(some[1:], key=lambda answer: -max((use[word] for word in self._words(answer)), default=0))
        return list(dict.fromkeys([*answers[:1], *unlike[:1], *answers]))

    def _still_needed(self, side: int, ratios: Floats, taken: Collection[int]) -> Iterator[int]:
        """Yield the answers that would confirm the examples on one side by keeping their grades."""
        for answer in self._candidates[side]:
            if ratios.mean() < _CONFIRMED_BELOW[side]:
                return
            if answer not in taken:
                ratios = ratios * (1 - self._shifts[side, :, answer])
                yield answer
