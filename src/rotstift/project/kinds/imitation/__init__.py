"""Imitation items: each response to a stimulus is scored by a rubric, and a rater reviews the doubtful ones."""

from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence
from dataclasses import replace
from types import MappingProxyType
from typing import Any

from rotstift.errors import InputError
from rotstift.imitation import Rubric, caveat, check_target, score_imitations
from rotstift.language.text import normalise
from rotstift.messages import Message
from rotstift.project.grading.spellings import Merging
from rotstift.project.grading.terms import Terms
from rotstift.project.kinds.imitation.columns import aligned_columns
from rotstift.project.kinds.imitation.heard import doubtful_spans, hearing_of
from rotstift.project.kinds.imitation.inference import AutomaticScores, ScorerSettings
from rotstift.project.kinds.imitation.rubric_levels import describe_levels
from rotstift.project.kinds.imitation.targets import marked_target, task_of
from rotstift.project.kinds.inference import Inference
from rotstift.project.kinds.kind import ItemKind
from rotstift.project.settings import Settings
from rotstift.records import Item, Kind


class ImitationKind(ItemKind):
    name = Kind.IMITATION
    label = Message("imitation")
    folder = "imitation"
    fields = frozenset({"target"})
    learns = False
    has_rubric = True
    without_models = MappingProxyType({"scorer": "rules"})

    def prompt(self, item: Item) -> str:
        return item.stimulus

    def with_prompt(self, item: Item, prompt: str) -> Item:
        return replace(item, kind=self.name, stimulus=prompt)

    def check(self, item: Item, settings: Settings) -> None:
        super().check(item, settings)
        if not item.included:
            return
        if not item.stimulus.strip():
            raise InputError("Item {item} is an imitation item, and needs its stimulus.", item=item.id)
        if not settings.language_of(item):
            raise InputError(
                "The language of item {item} is unclear. Choose it on the page, or name it with --language.",
                item=item.id,
            )
        # Refuses a rubric, language and scorer that do not go together.
        rubric, language = settings.load_rubric(), settings.language_of(item)
        score_imitations([], rubric, language, settings.scorer)
        if rubric.method == "structure" and item.target:
            check_target(item.stimulus, item.target, rubric, language, item.id)

    def caveat(self, item: Item, settings: Settings) -> Message | None:
        return caveat(settings.load_rubric(), settings.language_of(item))

    def merging(self, item: Item, settings: Settings) -> Merging:
        return Merging(exact=True, fold_sharp_s=False)

    def terms(self, item: Item, settings: Settings, rubrics: Sequence[Rubric]) -> Terms:
        return Terms.of_rubric(settings.load_rubric(), _task(item, settings), rubrics)

    def method(self, settings: Settings, rubrics: Sequence[Rubric]) -> ScorerSettings:
        rubric = settings.load_rubric()
        earliest = next(other for other in (*rubrics, rubric) if other.identity == rubric.identity)
        return ScorerSettings(settings.scorer, rubric, earliest.text)

    def identity(self, item: Item, settings: Settings) -> Hashable:
        return self.name, normalise(_task(item, settings)), settings.load_rubric().standard

    def page(self, item: Item, settings: Settings, inference: Inference, text: int, written: str) -> Mapping[str, Any]:
        assert isinstance(inference, AutomaticScores)
        score = inference.scores[text]
        rubric = settings.load_rubric()
        target = marked_target(item, rubric, settings.language_of(item))
        hearing = hearing_of(inference.spoken[text]) if text in inference.spoken else None
        doubtful = doubtful_spans(hearing) if hearing else []
        span = target.stimulus.span if target else (0, 0)
        columns = list(aligned_columns(item.stimulus, written, score, span, doubtful))
        return {
            "score": score,
            "columns": columns,
            "levels": describe_levels(rubric),
            "target": target,
            "hearing": hearing,
            "doubtful": hearing.doubtful_words() if hearing else [],
            "caveat": self.caveat(item, settings),
        }

    def report_settings(self, settings: Settings, scorers: Collection[str]) -> Iterator[tuple[Message, str]]:
        yield Message("Imitation scorer"), ", ".join(sorted(scorers))
        yield Message("Rubric"), settings.rubric

    def report_procedure(self, settings: Settings) -> list[Message]:
        return [
            Message(
                "Imitations were scored by the scorer “{scorer}” under the rubric “{rubric}”.",
                scorer=settings.scorer,
                rubric=settings.rubric,
            )
        ]


def _task(item: Item, settings: Settings) -> str:
    return task_of(item, settings.load_rubric(), settings.language_of(item))


IMITATION = ImitationKind()
