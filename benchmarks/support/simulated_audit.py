"""Auditing simulated items until an audit passes, sequentially or with samples of a fixed size."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from rotstift.project.audits import MORE_DECISIONS, MORE_DECISIONS_SHARE
from rotstift.stats.audit import audit_bound, plan_audit
from rotstift.stats.sequential_audit import SequentialAudit, drawing_order, risk_of_next

from support.simulated_sitting import SimulatedItem

TARGET = 0.95

plan, bound = cache(plan_audit), cache(audit_bound)


class History:
    """An item after each decision in its grader's order. A state is (wrong, unchecked, doubt) per answer."""

    def __init__(self, item: SimulatedItem) -> None:
        self.item, self.counts, self._states = item, np.bincount(item.answers), []
        self._keep()
        while not item.grader.done(TARGET) and item.decide():
            self._keep()
        self.stop = item.decisions

    def after(self, decisions: int) -> np.ndarray:
        while decisions >= len(self._states) and self.item.decide():
            self._keep()
        return self._states[min(decisions, len(self._states) - 1)]

    def _keep(self) -> None:
        item = self.item
        wrong = (item.grades() != item.gold)[item.firsts] & ~item.decided
        doubts = 1 - item.grader.confidences()[item.firsts]
        self._states.append(np.array([wrong, ~item.decided, doubts], dtype=np.float32))


class Pool(NamedTuple):
    """The unchecked answers of a sitting with `total` responses."""

    total: int
    counts: np.ndarray
    doubts: np.ndarray
    wrong: np.ndarray


# Takes the pool and the attempt's number, and returns the answers that were graded and the bound.
Design = Callable[[Pool, int, np.random.Generator], tuple[np.ndarray, float]]


def sequential(
    pool: Pool, attempt: int, random: np.random.Generator, patient: bool = False
) -> tuple[np.ndarray, float]:
    risks: list[float] = []
    for _ in range(attempt):
        risks.append(risk_of_next(risks))
    order = drawing_order(pool.counts, pool.doubts, random)
    test = SequentialAudit(pool.total, pool.counts[order], pool.doubts[order], TARGET, risks[-1])
    drawn = order[: test.end(pool.wrong[order], patient=patient)]
    return drawn, test.bound(pool.wrong[drawn])


def fixed_size(pool: Pool, attempt: int, random: np.random.Generator) -> tuple[np.ndarray, float]:
    responses = np.repeat(np.arange(len(pool.counts)), pool.counts)
    size = plan(pool.total, len(responses), TARGET, attempt, expected_errors=np.ceil(pool.counts @ pool.doubts)).size
    sample = random.choice(responses, size, replace=False)
    return np.unique(sample), bound(pool.total, len(responses), size, int(pool.wrong[sample].sum()), attempt)


@dataclass(frozen=True)
class Run:
    """Audits until one passed. `answers` counts those of each."""

    accuracy: float  # before the first
    answers: list[int]
    decided: np.ndarray  # whether a person graded each answer, in an audit or outside
    held: bool

    @property
    def graded(self) -> int:
        """The number of answers that were graded outside the audits."""
        return int(self.decided.sum()) - sum(self.answers)


def audit(histories: Sequence[History], decisions: np.ndarray, design: Design, random: np.random.Generator) -> Run:
    """Audit the items after these numbers of decisions, until an audit passes.

    After a failure, the drawn answers stay corrected, and each item with an error among them gets more decisions.
    """
    counts = np.concatenate([one.counts for one in histories])
    items = np.repeat(np.arange(len(histories)), [len(one.counts) for one in histories])
    written = np.concatenate([one.after(0)[1] for one in histories]) > 0
    audited, decisions, total = np.zeros(len(items), dtype=bool), decisions.copy(), int(counts.sum())
    accuracies, answers, held = [], [], True
    while True:
        states = np.hstack([one.after(made) for one, made in zip(histories, decisions, strict=True)])
        wrong, unchecked, doubts = states * ~audited
        left = np.flatnonzero(unchecked)
        drawn, claim = design(Pool(total, counts[left], doubts[left], wrong[left]), len(answers) + 1, random)
        drawn = left[drawn]
        accuracies.append((total - int(counts @ wrong)) / total)
        answers.append(len(drawn))
        held = held and claim <= accuracies[-1]
        audited[drawn] = True
        if claim >= TARGET:
            return Run(accuracies[0], answers, written & (audited | (unchecked == 0)), held)
        faulty = np.unique(items[drawn[wrong[drawn] > 0]])
        decisions[faulty] += np.maximum(MORE_DECISIONS, (decisions[faulty] * MORE_DECISIONS_SHARE).astype(int))
