"""The kinds of item that a key grades, with a person to see what it misses: gaps and closed questions."""

from collections.abc import Callable, Collection, Hashable, Iterator, Sequence
from dataclasses import replace
from types import MappingProxyType

from rotstift.imitation import Rubric
from rotstift.messages import Message
from rotstift.project.grading.spellings import Merging
from rotstift.project.grading.terms import Terms
from rotstift.project.kinds.by_key.gap import Gap, GapTerms
from rotstift.project.kinds.by_key.inference import VariantSettings
from rotstift.project.kinds.kind import ItemKind
from rotstift.project.settings import Settings
from rotstift.records import Item, Kind, Scale

_RIGHT_OR_WRONG = Scale((0.0, 1.0), lower_is_better=False)


class KeyedKind(ItemKind):
    """A kind whose answers the rater sees all on one screen."""

    folder = "short_answer"
    fields = frozenset({"references"})
    learns = False
    by_key = True
    without_models = MappingProxyType({})

    def prompt(self, item: Item) -> str:
        return item.question

    def with_prompt(self, item: Item, prompt: str) -> Item:
        return replace(item, kind=self.name, question=prompt)

    def identity(self, item: Item, settings: Settings) -> Hashable:
        return self.name

    def report_settings(self, settings: Settings, scorers: Collection[str]) -> Iterator[tuple[Message, str]]:
        yield from ()


class GapKind(KeyedKind):
    name = Kind.GAP
    label = Message("gap")

    def merging(self, item: Item, settings: Settings) -> Merging:
        return Merging(exact=True, fold_sharp_s=settings.fold_sharp_s)

    def terms(self, item: Item, settings: Settings, rubrics: Sequence[Rubric]) -> Terms:
        return GapTerms.of(_RIGHT_OR_WRONG, tolerant=settings.tolerant_gaps)

    def key(self, item: Item, settings: Settings) -> Callable[[str], float | None]:
        spelling = self.merging(item, settings).spelling
        right = set(map(spelling, Gap.of(item).right_answers))
        return lambda text: _RIGHT_OR_WRONG.highest if spelling(text) in right else None

    def method(self, settings: Settings, rubrics: Sequence[Rubric]) -> VariantSettings:
        return VariantSettings(suggests=True, tolerant=settings.tolerant_gaps)


class ClosedKind(KeyedKind):
    """A question whose points come from the platform, or else from its key. So does a column of plain points."""

    name = Kind.CLOSED
    label = Message("closed question")

    def merging(self, item: Item, settings: Settings) -> Merging:
        return Merging(exact=True, fold_sharp_s=False, marks_stand=True)

    def terms(self, item: Item, settings: Settings, rubrics: Sequence[Rubric]) -> Terms:
        return Terms.of_scale(_closed_scale(item))

    def key(self, item: Item, settings: Settings) -> Callable[[str], float | None]:
        spelling, scale = self.merging(item, settings).spelling, _closed_scale(item)
        right = set(map(spelling, item.references))
        return lambda text: None if not right else scale.highest if spelling(text) in right else 0.0

    def method(self, settings: Settings, rubrics: Sequence[Rubric]) -> VariantSettings:
        return VariantSettings(suggests=False, tolerant=False)


def _closed_scale(item: Item) -> Scale:
    return replace(_RIGHT_OR_WRONG, grades=(0.0, item.maximum or (item.scale or _RIGHT_OR_WRONG).highest or 1.0))


GAP, CLOSED = GapKind(), ClosedKind()
