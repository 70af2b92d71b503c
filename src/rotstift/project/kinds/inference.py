"""What an item's method is given, and what it gives back."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from rotstift.answers.method import Floats
from rotstift.imitation import ImitationScore
from rotstift.project.settings import Settings
from rotstift.records import Item, Progress, Scale, Source


class Lesson(NamedTuple):
    """What a method is told about an answer. Without a grade: that it must not give one.

    A `check` settles its own answer and teaches nothing.
    """

    grade: float | None
    group: bool = False
    check: bool = False


@dataclass(frozen=True, slots=True)
class Inputs:
    """All that a method's set-up depends on. While these stay equal, it need not be repeated."""

    number: int
    item: Item
    scale: Scale
    settings: Settings
    answers: Sequence[int]  # the id of the text that stands for each
    counts: Sequence[int]
    texts: Mapping[int, str]  # by id: those, and every other spelling that a response has
    apart: Sequence[int]  # the indices of the answers that are a spelling of another
    rubric_key: str  # what stored scores know the rubric by: the earliest text with its settings


class Estimate(NamedTuple):
    """The arrays follow `Inputs.answers`. `points` are the grades, with NaN for none."""

    points: Floats
    confidences: Floats
    probabilities: Floats
    expected_accuracy: float
    decisions_left: int
    better_by_hand: bool = False
    contradictions: Sequence[Sequence[int]] = ()


class Inference(Protocol):
    """A method that is asleep takes little memory, and may still know its estimate. Any other question wakes it."""

    source: Source
    scores: Mapping[int, ImitationScore]  # by text id
    scorers: Mapping[int, str]  # the name and version of what made each score

    @property
    def awake(self) -> bool: ...
    @property
    def estimate(self) -> Estimate: ...
    @property
    def knows_estimate(self) -> bool: ...

    def wake(self, progress: Progress | None = None) -> None: ...
    def sleep(self) -> None: ...
    def save(self) -> None: ...
    def keep(self, estimate: Estimate) -> None: ...
    def teach(self, lessons: Mapping[int, Lesson], target: float) -> None: ...
    def next(self, skip: Collection[int]) -> int | None: ...
    def followers(self, index: int, limit: int | None) -> list[int]: ...
    def basis(self, index: int) -> list[int]: ...
