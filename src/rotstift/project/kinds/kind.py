"""Everything in which one kind of item differs from another."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Hashable, Iterator, Mapping, Sequence
from typing import Any

from rotstift.errors import InputError
from rotstift.imitation import Rubric
from rotstift.messages import Message
from rotstift.project.grading.spellings import Merging
from rotstift.project.grading.terms import Terms
from rotstift.project.kinds.inference import Inference, InferenceMethod
from rotstift.project.settings import Settings
from rotstift.records import MAX_WEIGHT, Item, Kind


class ItemKind(ABC):
    """How a kind's answers are merged, scaled and graded by the machine, and how they are shown and reported.

    The grading page includes the templates of its `folder`: task.html above the answer, answer.html for the answer
    itself, and help.html below the grades. Its part of each export is what its `Inference.explain` returns.
    """

    name: Kind
    label: Message
    folder: str
    # The fields of `Item` that mean something for this kind, beside its prompt, weight and language.
    fields: frozenset[str]
    # Whether the machine's grades follow from raters' decisions. Such grades are suggestions until the item is done.
    learns: bool
    # Whether the project's rubric scores it.
    has_rubric: bool = False
    # Whether a key grades it, and a person sees all other answers. An audit then has nothing to check.
    by_key: bool = False
    # The settings under which it needs no pretrained model.
    without_models: Mapping[str, Any]

    @property
    def usual(self) -> bool:
        """Whether an item is of this kind unless it says otherwise."""
        return self.name is Item("").kind

    @abstractmethod
    def prompt(self, item: Item) -> str:
        """Return what the learners were shown."""

    @abstractmethod
    def with_prompt(self, item: Item, prompt: str) -> Item:
        """Return the item as one of this kind, with this prompt."""

    def check(self, item: Item, settings: Settings) -> None:
        """Refuse an item that cannot be graded under these settings."""
        if not 0 <= item.weight <= MAX_WEIGHT:
            raise InputError("The weight of item {item} must lie between 0 and {most}.", item=item.id, most=MAX_WEIGHT)

    def caveat(self, item: Item, settings: Settings) -> Message | None:
        """Return a sentence if the accuracy of the machine's grades has never been measured for such an item."""
        return None

    @abstractmethod
    def merging(self, item: Item, settings: Settings) -> Merging:
        """Return which texts are one answer, before any rater has set a spelling apart."""

    @abstractmethod
    def terms(self, item: Item, settings: Settings, rubrics: Sequence[Rubric]) -> Terms:
        """Return the scale, and what a decision on it is made under. `rubrics` are all that the project has had."""

    def key(self, item: Item, settings: Settings) -> Callable[[str], float | None]:
        """Return the function that gives a text its grade, where the item's key settles that."""
        return lambda text: None

    @abstractmethod
    def method(self, settings: Settings, rubrics: Sequence[Rubric]) -> InferenceMethod:
        """Return the method by which the machine grades."""

    @abstractmethod
    def identity(self, item: Item, settings: Settings) -> Hashable:
        """Return what two matched items must share, beside a scale, for the decisions on one to hold for the other."""

    def page(self, item: Item, settings: Settings, inference: Inference, text: int, written: str) -> Mapping[str, Any]:
        """Return what its templates need to show one answer, given its text and that text's id."""
        return {}

    @abstractmethod
    def report_settings(self, settings: Settings, scorers: Collection[str]) -> Iterator[tuple[Message, str]]:
        """Yield the settings that a validity report lists, each with its value."""

    def report_procedure(self, settings: Settings) -> list[Message]:
        """Return its sentences for the methods paragraph of a validity report."""
        return []
