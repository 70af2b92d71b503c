"""Audits as they are stored. Items, answers and responses appear by their numbers only."""

import json
from dataclasses import asdict, dataclass

from rotstift.project.store import Store, now


@dataclass(frozen=True, slots=True)
class Design:
    """Fixed when the sample is drawn."""

    items: list[int]
    terms: list[str]  # of each item
    attempt: int
    target: float
    total: int
    unchecked: int
    errors_allowed: int
    sample: list[int]  # a text for each response that was drawn, in the order of drawing
    frozen: list[tuple[int, float, int]]  # each unchecked answer's text, grade and number of responses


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


def read(store: Store) -> list[Audit]:
    return [
        Audit(number, time, Design(**json.loads(design)), outcome and Outcome(**json.loads(outcome)))
        for number, time, design, outcome in store.rows("SELECT id, time, design, outcome FROM audits ORDER BY id")
    ]


def begin(store: Store, design: Design) -> None:
    store.write("INSERT INTO audits (time, design) VALUES (?, ?)", now(), json.dumps(asdict(design)))


def end(store: Store, outcome: Outcome) -> None:
    store.write("UPDATE audits SET outcome = ? WHERE outcome IS NULL", json.dumps(asdict(outcome)))
