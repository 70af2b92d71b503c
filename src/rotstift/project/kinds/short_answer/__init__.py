"""Short-answer items: a rater grades some answers to a question, and the others are inferred."""

from collections.abc import Collection, Hashable, Iterator, Sequence
from dataclasses import replace
from types import MappingProxyType

from rotstift.imitation import Rubric
from rotstift.messages import Message
from rotstift.models import sentence_encoder
from rotstift.project.grading.spellings import Merging
from rotstift.project.grading.terms import Terms
from rotstift.project.kinds.kind import ItemKind
from rotstift.project.kinds.short_answer.inference import GraderSettings
from rotstift.project.settings import DEFAULT_SCALE, Settings
from rotstift.records import Item, Kind


class ShortAnswerKind(ItemKind):
    name = Kind.SHORT_ANSWER
    label = Message("short answer")
    folder = "short_answer"
    fields = frozenset({"references", "keywords", "scale", "exact_spelling"})
    learns = True
    without_models = MappingProxyType({"embeddings": False})

    def prompt(self, item: Item) -> str:
        return item.question

    def with_prompt(self, item: Item, prompt: str) -> Item:
        return replace(item, kind=self.name, question=prompt)

    def merging(self, item: Item, settings: Settings) -> Merging:
        return Merging(item.exact_spelling, settings.fold_sharp_s)

    def terms(self, item: Item, settings: Settings, rubrics: Sequence[Rubric]) -> Terms:
        return Terms.of_scale(item.scale or DEFAULT_SCALE)

    def method(self, settings: Settings, rubrics: Sequence[Rubric]) -> GraderSettings:
        return GraderSettings(
            settings.method,
            settings.embeddings,
            settings.threshold,
            settings.budget,
            settings.seed,
            settings.fold_sharp_s,
        )

    def identity(self, item: Item, settings: Settings) -> Hashable:
        return self.name, bool(item.scale and item.scale.lower_is_better)

    def report_settings(self, settings: Settings, scorers: Collection[str]) -> Iterator[tuple[Message, str]]:
        yield Message("Method for short answers"), settings.method
        if settings.method == "adaptive" and settings.embeddings:
            yield Message("Sentence model"), sentence_encoder().name
        yield Message("Seed"), str(settings.seed)


SHORT_ANSWER = ShortAnswerKind()
