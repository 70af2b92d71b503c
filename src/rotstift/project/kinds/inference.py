"""What a kind's method is given about one item, and what it gives back."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from rotstift.answers.method import Floats
from rotstift.project.kinds.spoken import SpokenResponse
from rotstift.project.storage.store import Store
from rotstift.records import Explanation, Item, Progress, Scale, Source


class Lesson(NamedTuple):
    """What a method is told about an answer: its grade, or None if the method must not give it one.

    A `group` grade was confirmed along with others. A `check` settles its own answer and teaches nothing.
    """

    grade: float | None
    group: bool = False
    check: bool = False


class Guess(NamedTuple):
    """The lessons as they may be after the next key press. `skip` is for `next`, and None where that is not asked."""

    lessons: Mapping[int, Lesson]
    skip: Collection[int] | None


@dataclass(frozen=True, slots=True)
class Inputs:
    """An item and its answers, as a method sees them."""

    number: int
    item: Item
    scale: Scale
    answers: Sequence[int]  # the id of the text that stands for each
    counts: Sequence[int]
    texts: Mapping[int, str]  # by id: those, and every other spelling that a response has
    apart: Sequence[int]  # the indices of the answers that are a spelling of another
    examples: Sequence[tuple[str, float]] = ()  # texts with their grades from earlier sittings, the oldest first
    spoken: Mapping[int, SpokenResponse] = field(default_factory=dict)  # by id, the texts that are transcripts


class Estimate(NamedTuple):
    """The machine's grades for an item. The arrays follow `Inputs.answers`; `points` has NaN for no grade."""

    points: Floats
    confidences: Floats
    probabilities: Floats
    expected_accuracy: float
    decisions_left: int
    better_by_hand: bool = False
    contradictions: Sequence[Sequence[int]] = ()
    examples_hold: bool = True  # until spot checks have refuted them


class Inference(Protocol):
    """A method at work on one item. The defaults suit one that is small and learns nothing from other answers.

    A large one sleeps to save memory, and may still know its estimate then. Any other question wakes it.
    """

    source: Source
    # Without this, its confidences are an assumption that only orders the work, and no grade shows one.
    states_confidence: bool = True

    @property
    def estimate(self) -> Estimate: ...

    def teach(self, lessons: Mapping[int, Lesson], target: float) -> None:
        """Take all the decisions that stand, by the index of their answer, in the order in which they were made."""

    def next(self, skip: Collection[int]) -> int | None:
        """Return the index of the answer that is most worth grading."""

    def save(self) -> None:
        """Write what it has computed to the project's caches."""

    def learn_with(self, peers: Sequence["Inference"]) -> None:
        """Let the methods of a sitting's items, of which this is one, learn from each other's lessons."""
        return

    @property
    def learnt_with_peers(self) -> object:
        """A value that changes whenever `learn_with` has changed the estimate."""
        return None

    @property
    def awake(self) -> bool:
        return True

    @property
    def knows_estimate(self) -> bool:
        return True

    def wake(self, progress: Progress | None = None) -> None:
        return

    def sleep(self) -> None:
        return

    def foresee(self, guesses: Sequence[Guess]) -> list[Callable[[], None]]:
        """Return tasks that prepare for these guesses and no earlier ones. They need no lock, and only save time."""
        return []

    def keep(self, estimate: Estimate) -> None:
        """Store an estimate that holds in place of its own, until the item's answers or decisions change."""
        return

    def followers(self, index: int, limit: int | None) -> list[int]:
        """Return the answers that will most likely get the same grade as this one."""
        return []

    def basis(self, index: int) -> list[int]:
        """Return the decided answers that this one's grade mainly rests on."""
        return []

    def example_basis(self, index: int) -> list[int]:
        """Return the positions of the examples that this answer's grade mainly rests on."""
        return []

    @property
    def scorers(self) -> Mapping[int, str]:
        """By a text's id, the name and version of the scorer that gave it its score."""
        return {}

    def explain(self, text: int) -> Explanation | None:
        """Return the reasons for the machine's grade of the text with this id."""
        return None


class InferenceMethod(Protocol):
    """A way of grading with its settings. While it and the inputs stay equal, an item need not be set up again."""

    def set_up(self, inputs: Inputs, store: Store, progress: Progress | None) -> Inference:
        """Start on an item. This may download a model and compute what the caches lack, but it writes nothing."""
