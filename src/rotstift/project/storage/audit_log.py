"""The table of audits. Items, answers and responses appear by their numbers only."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property

import numpy as np

from rotstift.project.grading.decisions import Act
from rotstift.project.storage.store import Store, now
from rotstift.stats.arrays import Floats


@dataclass(frozen=True)
class AuditDesign:
    """An audit's scope, plan and sample, and the grades that it checks. It is fixed when the sample is drawn."""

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
        """Return each text's frozen grade and number of responses; NaN and 0 for one that was not under audit."""
        table = self._frozen_by_text
        found, grades, counts = table[np.searchsorted(table[:, 0], texts)].T
        return np.where(found == texts, grades, np.nan), np.where(found == texts, counts, 0)

    @cached_property
    def _frozen_by_text(self) -> Floats:
        """`frozen` as a table sorted by text, with a last row on which searches past the end land."""
        return np.array([*sorted(self.frozen), (np.inf, np.nan, 0)])


@dataclass(frozen=True, slots=True)
class Outcome:
    """What an audit found. One that was given up has no bound."""

    errors: int = 0
    bound: float | None = None
    at_fault: tuple[tuple[int, int], ...] = ()  # an item, and the single decisions that it must now reach


@dataclass(frozen=True, slots=True)
class Audit:
    """An audit, which has no `outcome` while it runs."""

    id: int
    time: str
    design: AuditDesign
    outcome: Outcome | None

    @property
    def bound(self) -> float:
        """The share of right grades that it has proved; 0 if it runs or was given up."""
        return (self.outcome.bound or 0) if self.outcome else 0

    @property
    def passed(self) -> bool:
        return self.outcome is not None and self.bound >= self.design.target

    @property
    def failed(self) -> bool:
        return self.outcome is not None and not self.passed

    def quota(self, item: int) -> int:
        """Return the number of single decisions that this audit asks of an item."""
        return dict(self.outcome.at_fault).get(item, 0) if self.outcome else 0


def read(store: Store, known: Sequence[Audit]) -> list[Audit]:
    """Return all audits, the oldest first. The designs of `known` ones are large and fixed, so are not read again."""
    designs = {audit.id: audit.design for audit in known}
    return [
        Audit(number, time, designs.get(number) or _design(store, number), outcome and Outcome(**json.loads(outcome)))
        for number, time, outcome in store.rows("SELECT id, time, outcome FROM audits ORDER BY id")
    ]


def _design(store: Store, audit: int) -> AuditDesign:
    return AuditDesign(**json.loads(store.value("SELECT design FROM audits WHERE id = ?", audit)))


def count(store: Store) -> int:
    return int(store.value("SELECT count(*) FROM audits"))


def answers_graded(store: Store) -> dict[int, int]:
    """Return how many answers were graded for each audit, by the audit's id."""
    return dict(store.rows("SELECT audit, count(DISTINCT text) FROM decisions WHERE act = ? GROUP BY 1", Act.AUDIT))


def begin(store: Store, design: AuditDesign) -> None:
    # `asdict` would copy each of the frozen grades.
    store.write("INSERT INTO audits (time, design) VALUES (?, ?)", now(), json.dumps(vars(design)))


def end(store: Store, outcome: Outcome) -> None:
    """End the running audit, if there is one."""
    store.write("UPDATE audits SET outcome = ? WHERE outcome IS NULL", json.dumps(asdict(outcome)))


def reopen(store: Store, audit: int) -> None:
    store.write("UPDATE audits SET outcome = NULL WHERE id = ?", audit)


def amend(store: Store, audit: int, outcome: Outcome) -> None:
    """Replace the outcome of an audit that has ended."""
    store.write("UPDATE audits SET outcome = ? WHERE id = ?", json.dumps(asdict(outcome)), audit)
