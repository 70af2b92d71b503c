"""Audits as they are stored. Items, answers and responses appear by their numbers only."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property

import numpy as np

from rotstift.project.storage.store import Store, now
from rotstift.stats.arrays import Floats


@dataclass(frozen=True)
class Design:
    """Fixed when the sample is drawn."""

    items: list[int]
    terms: list[str]  # of each item
    attempt: int
    target: float
    total: int
    unchecked: int
    errors_allowed: int
    sample: list[int]  # the text of each response that was drawn, in the order of drawing
    frozen: list[tuple[int, float, int]]  # each unchecked text, its grade and its number of responses

    def frozen_for(self, texts: Sequence[int]) -> tuple[Floats, Floats]:
        """The grade and number of responses of each; NaN and 0 for one that was not under audit."""
        table = self._frozen_by_text
        found = table[np.searchsorted(table[:, 0], texts)]
        return np.where(found[:, 0] == texts, found[:, 1], np.nan), np.where(found[:, 0] == texts, found[:, 2], 0)

    @cached_property
    def _frozen_by_text(self) -> Floats:
        return np.array([*sorted(self.frozen), (np.inf, np.nan, 0)])


@dataclass(frozen=True, slots=True)
class Outcome:
    """An audit that was given up has no bound."""

    errors: int = 0
    bound: float | None = None
    at_fault: tuple[tuple[int, int], ...] = ()  # an item, and the single decisions that it must now reach


@dataclass(frozen=True, slots=True)
class Audit:
    id: int
    time: str
    design: Design
    outcome: Outcome | None

    @property
    def passed(self) -> bool:
        return self.outcome is not None and (self.outcome.bound or 0) >= self.design.target

    @property
    def failed(self) -> bool:
        return self.outcome is not None and not self.passed

    def quota(self, item: int) -> int:
        return dict(self.outcome.at_fault).get(item, 0) if self.outcome else 0


def read(store: Store, known: Sequence[Audit]) -> list[Audit]:
    """A design is large and never changes, so those that are `known` are not read again."""
    designs = {audit.id: audit.design for audit in known}
    return [
        Audit(number, time, designs.get(number) or _design(store, number), outcome and Outcome(**json.loads(outcome)))
        for number, time, outcome in store.rows("SELECT id, time, outcome FROM audits ORDER BY id")
    ]


def _design(store: Store, audit: int) -> Design:
    return Design(**json.loads(store.value("SELECT design FROM audits WHERE id = ?", audit)))


def begin(store: Store, design: Design) -> None:
    store.write("INSERT INTO audits (time, design) VALUES (?, ?)", now(), json.dumps(vars(design)))


def end(store: Store, outcome: Outcome) -> None:
    store.write("UPDATE audits SET outcome = ? WHERE outcome IS NULL", json.dumps(asdict(outcome)))


def reopen(store: Store, audit: int) -> None:
    store.write("UPDATE audits SET outcome = NULL WHERE id = ?", audit)


def amend(store: Store, audit: int, outcome: Outcome) -> None:
    store.write("UPDATE audits SET outcome = ? WHERE id = ?", json.dumps(asdict(outcome)), audit)
