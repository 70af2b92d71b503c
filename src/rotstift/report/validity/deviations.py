"""The most frequent deviations from the stimulus, per item and per learner."""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from rotstift.report.validity.sample import Labels, Sample

if TYPE_CHECKING:
    from rotstift.imitation import Category, Deviation

MOST_FREQUENT = 3


@dataclass(frozen=True, slots=True)
class Frequency:
    """In how many responses a kind of deviation occurs; `expected` and `found` are its commonest case."""

    category: "Category"
    expected: str
    found: str
    responses: int


@dataclass(frozen=True, slots=True)
class Profile:
    """An item or a learner."""

    name: str
    responses: int
    most_frequent: tuple[Frequency, ...]


@dataclass(frozen=True, slots=True)
class Deviations:
    """An item's deviations are counted word by word, a learner's by category, since their sentences all differ."""

    items: tuple[Profile, ...]
    learners: tuple[Profile, ...]

    @classmethod
    def of(cls, sample: Sample) -> "Deviations | None":
        found = sample.ratings.deviations
        if found is None or not any(found):
            return None
        # A sitting may mix imitation with short answers, which cannot deviate.
        imitated = np.isin(sample.items.codes, sample.items.codes[list(map(bool, found))])
        rows = np.flatnonzero(imitated)

        def profiles(labels: Labels, kind: Callable[["Deviation"], Hashable]) -> tuple[Profile, ...]:
            every = (
                _profile(name, [found[row] for row in own.tolist()], kind)
                for name, own in zip(labels.names, labels.split(rows), strict=True)
            )
            return tuple(profile for profile in every if profile.most_frequent)

        learners = () if sample.ratings.students is None else profiles(sample.people, lambda one: one.category)
        return cls(profiles(sample.items, _case), learners)


def _case(deviation: "Deviation") -> tuple["Category", str, str]:
    return deviation.category, deviation.expected, deviation.found


def _profile(name: str, responses: Sequence[Sequence["Deviation"]], kind: Callable[["Deviation"], Hashable]) -> Profile:
    counts = Counter(one for response in responses for one in dict.fromkeys(map(kind, response)))
    frequencies = []
    for frequent, count in counts.most_common(MOST_FREQUENT):
        cases = Counter(_case(one) for response in responses for one in response if kind(one) == frequent)
        frequencies.append(Frequency(*cases.most_common(1)[0][0], count))
    return Profile(name, len(responses), tuple(frequencies))
