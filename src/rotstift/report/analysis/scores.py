"""A test's scores as a matrix, with what else is known of its learners and items."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rotstift.messages import Message
from rotstift.records import Item
from rotstift.stats.arrays import Floats


class Unit(NamedTuple):
    """What the statistics count as one item: an item, or all the gaps of one passage.

    `worst` and `best` are in points of the total.
    """

    name: str
    items: Sequence[Item]
    worst: float
    best: float

    @property
    def part(self) -> str:
        return self.items[0].part


@dataclass(frozen=True)
class Scores:
    """`grades` is learners × items, with NaN where there is none. `totals` has NaN where a total is incomplete.

    Every item has a scale. With `occasions`, a learner has a row for each. `columns` are the user's own, with a cell
    per row.
    """

    title: str
    learners: Sequence[str]
    items: Sequence[Item]
    grades: Floats
    totals: Floats
    levels: Sequence[str] = ()
    cuts: Sequence[float] = ()
    occasions: Sequence[str] = ()
    columns: Mapping[str, Sequence[str]] = field(default_factory=dict)
    notes: Sequence[Message] = ()

    @cached_property
    def _positions(self) -> list[list[int]]:
        """The items of each unit. One without a weight is no part of the test."""
        units = defaultdict(list)
        for at, item in enumerate(self.items):
            if item.weight:
                units[item.passage or at].append(at)
        return list(units.values())

    @cached_property
    def units(self) -> list[Unit]:
        units = []
        for positions in self._positions:
            items = [self.items[at] for at in positions]
            worst, best = np.sum([_ends(item) for item in items], axis=0).tolist()
            units.append(Unit(items[0].passage or items[0].id, items, worst, best))
        return units

    @cached_property
    def points(self) -> Floats:
        """Learners × units: what each adds to the total. A passage has NaN while any of its gaps has."""
        points, weights = np.empty((len(self.learners), len(self.units))), np.array([i.weight for i in self.items])
        for at, positions in enumerate(self._positions):
            points[:, at] = self.grades[:, positions] @ weights[positions]
        return points

    @cached_property
    def shares(self) -> Floats:
        """Learners × units: how far each lies on the way from the worst grade to the best."""
        worst, best = np.array([unit.worst for unit in self.units]), np.array([unit.best for unit in self.units])
        return np.asarray((self.points - worst) / (best - worst))

    def of_occasion(self, occasion: str) -> NDArray[np.bool_]:
        """Return which rows belong to an occasion; all for the empty one."""
        return np.array(self.occasions) == occasion if occasion else np.ones(len(self.learners), dtype=bool)


def _ends(item: Item) -> tuple[float, float]:
    assert item.scale
    ends = item.weight * item.scale.lowest, item.weight * item.scale.highest
    return ends[::-1] if item.scale.lower_is_better else ends
