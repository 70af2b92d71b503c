"""The most frequent deviations from the stimulus, per item and per learner."""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from rotstift.report.validity.figures.sample import Sample
from rotstift.stats.arrays import Labels

if TYPE_CHECKING:
    from rotstift.imitation import Category, Deviation

MOST_FREQUENT = 3


@dataclass(frozen=True, slots=True)
class Frequency:
    """How many responses have a deviation. `expected` and `found` are its commonest case."""

    category: "Category"
    expected: str
    found: str
    responses: int


@dataclass(frozen=True, slots=True)
class FrequentDeviations:
    """The most frequent deviations of one item or one learner."""

    name: str
    responses: int
    most_frequent: tuple[Frequency, ...]


@dataclass(frozen=True, slots=True)
class Deviations:
    """The most frequent deviations of all items and learners.

    An item's are counted word by word, and a learner's by category, since their sentences all differ.
    """

    items: tuple[FrequentDeviations, ...]
    learners: tuple[FrequentDeviations, ...]

    @classmethod
    def of(cls, sample: Sample) -> "Deviations | None":
        found = sample.ratings.deviations
        if found is None or not any(found):
            return None
        # A sitting may mix imitation with short answers, which cannot deviate.
        imitated = np.isin(sample.items.codes, sample.items.codes[list(map(bool, found))])
        rows = np.flatnonzero(imitated)

        def by_label(labels: Labels, key: Callable[["Deviation"], Hashable]) -> tuple[FrequentDeviations, ...]:
            every = (
                _most_frequent(name, [found[row] for row in own.tolist()], key)
                for name, own in zip(labels.names, labels.split(rows), strict=True)
            )
            return tuple(counted for counted in every if counted.most_frequent)

        learners = () if sample.ratings.students is None else by_label(sample.learners, lambda one: one.category)
        return cls(by_label(sample.items, _case), learners)


def _case(deviation: "Deviation") -> tuple["Category", str, str]:
    return deviation.category, deviation.expected, deviation.found


def _most_frequent(
    name: str, responses: Sequence[Sequence["Deviation"]], key: Callable[["Deviation"], Hashable]
) -> FrequentDeviations:
    """Count in how many responses each deviation occurs. Those with the same `key` count as one."""
    counts = Counter(one for response in responses for one in dict.fromkeys(map(key, response)))
    frequencies = []
    for frequent, count in counts.most_common(MOST_FREQUENT):
        cases = Counter(_case(one) for response in responses for one in response if key(one) == frequent)
        frequencies.append(Frequency(*cases.most_common(1)[0][0], count))
    return FrequentDeviations(name, len(responses), tuple(frequencies))
