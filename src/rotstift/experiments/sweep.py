"""The design of Horbach et al. (2014) on one question: cluster it in every condition, order and threshold."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from rotstift.answers.paper import Clusterer, Clustering, features
from rotstift.experiments.corpus import Advance, Question
from rotstift.experiments.curves import Curve
from rotstift.stats.arrays import Floats

THRESHOLDS = tuple(step / 10 for step in range(11))


class Condition(NamedTuple):
    """One of the paper's conditions. KEY+ adds the keyword feature; QM+ leaves out the question's words."""

    key: bool
    without_question: bool

    def __str__(self) -> str:
        return f"KEY{'+' if self.key else '-'} QM{'+' if self.without_question else '-'}"


CONDITIONS = (Condition(False, False), Condition(True, False), Condition(False, True), Condition(True, True))


def sweep(
    question: Question, orders: int, seed: int, advance: Advance
) -> Iterator[tuple[tuple[int, int, int], Clustering]]:
    """Yield each clustering with its indices (condition, order, threshold). The conditions share their orders."""
    item = question.item
    for place, condition in enumerate(CONDITIONS):
        vectors = features(
            question.answers,
            item.question,
            item.references,
            question.language,
            keywords=item.keywords,
            key=condition.key,
            question_material=not condition.without_question,
        )
        clusterer = Clusterer(vectors)
        for order in range(orders):
            for step, threshold in enumerate(THRESHOLDS):
                yield (place, order, step), clusterer.cluster(threshold, seed * orders + order)
            advance(len(question.answers) / (len(CONDITIONS) * orders))


def centroid_grades(question: Question, clustering: Clustering) -> Floats:
    """Return each answer's grade when the rater grades only the member nearest each centroid."""
    return question.grades[clustering.central_members()][clustering.labels]


def random_grades(question: Question, clustering: Clustering, random: np.random.Generator) -> Floats:
    """Return each answer's grade when the rater grades one member of each cluster at random."""
    shuffled = random.permutation(len(question.grades))
    _, firsts = np.unique(clustering.labels[shuffled], return_index=True)
    return question.grades[shuffled[firsts]][clustering.labels]


def threshold_curves(effort: Floats, accuracy: Floats) -> list[list[Curve]]:
    """Return per condition and question the curve through the thresholds' means over the orders.

    Both arguments have the axes question, condition, order, threshold.
    """
    points = np.stack([effort.mean(axis=2), accuracy.mean(axis=2)], axis=-1).swapaxes(0, 1)
    return [[Curve.through(map(tuple, question)) for question in condition] for condition in points]
