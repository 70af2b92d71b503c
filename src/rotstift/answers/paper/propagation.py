"""Grading by clusters: the central member's grade goes to the rest, and spot checks measure how often that is right."""

from collections.abc import Sequence
from copy import copy

import numpy as np

from rotstift.answers.method import GROUP_OVERSIGHT, NO_GRADE, Beliefs, Floats, GivenGrade, Indices, Task
from rotstift.answers.paper.clustering import Clustering

# Until spot checks say otherwise, one inherited grade in three counts as wrong; that guess weighs as six checks.
_PRIOR_ERRORS, _PRIOR_CHECKS = 2, 6


class ClusterMethod:
    """Asks for each cluster's central member, largest cluster first, and then for the other answers at random."""

    learns = False

    def __init__(self, task: Task, clustering: Clustering) -> None:
        self._labels, self._centrality = clustering.labels, clustering.centrality
        self._grade_count = task.grade_count
        self._learners = np.bincount(self._labels, task.counts)
        self.merits: Floats = self._learners[self._labels] + self._centrality
        self._check_order = np.random.default_rng([task.seed, 1]).permutation(len(task.keys))
        # Per cluster, the most central decided answer, whose grade the others inherit; -1 while there is none.
        self._sources = np.full(clustering.size, -1)

    def sibling(self) -> "ClusterMethod":
        other = copy(self)
        other._sources = self._sources.copy()
        return other

    def learn(self, examples: Sequence[GivenGrade], decisions: Sequence[GivenGrade]) -> Beliefs:
        # Only this sitting's answers are in a cluster.
        standing = {given.answer: given for given in (*examples, *decisions) if given.answer < len(self._labels)}
        decisions = list(standing.values())
        self._sources.fill(-1)
        grade_indices = np.zeros(len(self._sources), dtype=np.intp)
        for decision in sorted(decisions, key=lambda decision: (self._centrality[decision.answer], -decision.answer)):
            cluster = self._labels[decision.answer]
            self._sources[cluster], grade_indices[cluster] = decision.answer, decision.grade_index
        errors, checks = _PRIOR_ERRORS, _PRIOR_CHECKS
        for answer, grade_index, group in decisions:
            # A group is the part of a cluster that the rater agreed with, so it is no fair sample.
            if not group and self._sources[self._labels[answer]] != answer:
                errors += grade_index != grade_indices[self._labels[answer]]
                checks += 1
        rate = errors / checks
        known = self._sources[self._labels] >= 0
        probabilities = np.full((len(known), self._grade_count), rate / (self._grade_count - 1))
        probabilities[np.arange(len(known)), grade_indices[self._labels]] = 1 - rate
        probabilities[~known] = 1 / self._grade_count
        oversight = np.zeros(len(known))
        oversight[[decision.answer for decision in decisions if decision.group]] = GROUP_OVERSIGHT * rate
        inherited = np.where(known, grade_indices[self._labels], NO_GRADE)
        two_standard_errors = 2 * ((1 - rate) / errors) ** 0.5
        return Beliefs(probabilities, inherited, np.zeros_like(known), oversight, two_standard_errors)

    def choose(self, among: Indices) -> int:
        waiting = among[self._sources[self._labels[among]] < 0]
        if len(waiting) == 0:
            return int(among[self._check_order[among].argmin()])
        clusters = self._labels[waiting]
        return int(waiting[np.lexsort((-self._centrality[waiting], clusters, -self._learners[clusters]))[0]])

    def followers(self, answer: int, among: Indices) -> Indices:
        members: Indices = among[self._labels[among] == self._labels[answer]]
        return members[np.argsort(-self._centrality[members], kind="stable")]

    def basis(self, answer: int) -> list[int]:
        return [int(self._sources[self._labels[answer]])]
