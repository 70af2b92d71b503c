"""The table of audits. Items, answers and responses appear by their numbers only."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, fields
from functools import cached_property

import numpy as np

from rotstift.project.grading.decisions import Act
from rotstift.project.storage.store import Store, now
from rotstift.stats.arrays import Floats
from rotstift.stats.audit import error_budget
from rotstift.stats.sequential_audit import SequentialAudit


@dataclass(frozen=True)
class AuditDesign:
    """An audit's scope and order of drawing, and the grades that it checks. Only going on with it changes this.

    Up to format 3, an audit had a sample of a fixed size, with an entry per response, and no `risk`.
    """

    items: list[int]
    terms: list[str]  # of each item
    attempt: int
    target: float
    total: int
    unchecked: int
    errors_allowed: int
    sample: list[int]  # the unchecked texts, in the order of drawing
    frozen: list[tuple[int, float, int]]  # each unchecked text, its grade and its number of responses
    doubts: list[float] = field(default_factory=list)  # for each text of `sample`, the chance of a wrong grade
    risk: float | None = None  # the chance of a false claim that it may take
    findings: list[bool] = field(default_factory=list)  # those whose result was shown, so that no undo may alter them
    patient: bool = False  # the owner wants it to go on however long it takes

    @property
    def sequential(self) -> bool:
        return self.risk is not None

    @property
    def risk_taken(self) -> float:
        return error_budget(self.attempt) if self.risk is None else self.risk

    @cached_property
    def test(self) -> SequentialAudit:
        _, counts = self.frozen_for(self.sample)
        return SequentialAudit(self.total, counts, self.doubts, self.target, self.risk_taken)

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
    findings: Sequence[bool] = ()  # whether each text that it used had a wrong grade, in the order of drawing
    state: str = ""  # a hash of its items as it left them; it can go on while they are the same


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
    def size(self) -> int:
        """The number of responses that its result rests on."""
        design = self.design
        if not design.sequential:
            return len(design.sample)
        _, counts = design.frozen_for(design.sample[: len(self.outcome.findings) if self.outcome else 0])
        return int(counts.sum())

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
    """Return all audits, the oldest first. The designs of `known` ones are large, so are not read again."""
    designs = {audit.id: audit.design for audit in known}
    return [
        Audit(number, time, designs.get(number) or _design(store, number), outcome and Outcome(**json.loads(outcome)))
        for number, time, outcome in store.rows("SELECT id, time, outcome FROM audits ORDER BY id")
    ]


def _design(store: Store, audit: int) -> AuditDesign:
    return AuditDesign(**json.loads(store.value("SELECT design FROM audits WHERE id = ?", audit)))


def answers_graded(store: Store) -> dict[int, int]:
    """Return how many answers were graded for each audit, by the audit's id."""
    return dict(store.rows("SELECT audit, count(DISTINCT text) FROM decisions WHERE act = ? GROUP BY 1", Act.AUDIT))


def begin(store: Store, design: AuditDesign) -> None:
    store.write("INSERT INTO audits (time, design) VALUES (?, ?)", now(), _as_json(design))


def resume(store: Store, audit: int, design: AuditDesign) -> None:
    """Let an audit run under this design."""
    store.write("UPDATE audits SET design = ?, outcome = NULL WHERE id = ?", _as_json(design), audit)


def _as_json(design: AuditDesign) -> str:
    # `asdict` would copy each of the frozen grades.
    return json.dumps({one.name: getattr(design, one.name) for one in fields(design)})


def end(store: Store, outcome: Outcome) -> None:
    """End the running audit, if there is one."""
    store.write("UPDATE audits SET outcome = ? WHERE outcome IS NULL", json.dumps(asdict(outcome)))


def reopen(store: Store, audit: int) -> None:
    store.write("UPDATE audits SET outcome = NULL WHERE id = ?", audit)


def amend(store: Store, audit: int, outcome: Outcome) -> None:
    """Replace the outcome of an audit that has ended."""
    store.write("UPDATE audits SET outcome = ? WHERE id = ?", json.dumps(asdict(outcome)), audit)
