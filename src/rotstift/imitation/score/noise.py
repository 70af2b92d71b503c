"""How often a rater gives a neighbouring grade although the rubric's questions are answered as we answer them."""

import math
from collections.abc import Collection, Mapping, Sequence

from rotstift.imitation.classify.change_types import ChangeType
from rotstift.imitation.results import Category
from rotstift.imitation.score.features import ResponseFeatures

# Every score stays this uncertain, even an exact repetition.
LEAST_UNCERTAINTY = 0.002
# Below a half, so that a grade stays likelier than its neighbours.
_MOST_NOISE = 0.42


def noise_of(response: ResponseFeatures, rates: Mapping[str, float]) -> float:
    """Return the probability of a neighbouring grade. It grows with every deviation, by the table [noise]."""
    # Where we take several changes for one, a rater may well count two.
    linked = sum(change.type is ChangeType.FORM_LINKED for change in response.changes)
    count = len(response.certain) + len(response.changes) + linked
    if not count:
        return LEAST_UNCERTAINTY
    typos = response.certain.count(Category.TYPO)
    spellings = response.certain.count(Category.SPELLING)
    total = rates["unmeasured"] + rates["first"] + rates["further"] * (count - 1)
    # Whether a slip is a typo or a misspelling matters only if nothing worse is there.
    if typos + spellings == count:
        total += rates["typo"] * typos + rates["spelling"] * spellings
    return -_MOST_NOISE * math.expm1(-total / _MOST_NOISE)


def blurred(probabilities: Sequence[float], noise: float, barred: Collection[int]) -> list[float]:
    """Share out the part `noise` of each grade's probability among its neighbours that are not barred."""
    moved = list(probabilities)
    for index, probability in enumerate(probabilities):
        neighbours = [other for other in (index - 1, index + 1) if 0 <= other < len(moved) and other not in barred]
        for neighbour in neighbours if probability else ():
            moved[neighbour] += probability * noise / len(neighbours)
            moved[index] -= probability * noise / len(neighbours)
    return moved
