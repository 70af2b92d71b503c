"""The answers that a key does not settle. Nothing is inferred for them, so each waits for a person."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

import numpy as np

from rotstift.language import get_language
from rotstift.project.kinds.by_key.gap import Gap
from rotstift.project.kinds.inference import Estimate, Inference, Inputs, Lesson
from rotstift.project.storage.store import Store
from rotstift.records import Progress, Source
from rotstift.stats.arrays import Floats

# An assumption: how often a rater agrees with a suggestion. It only orders and ends the placement queue.
_AGREEMENT = 0.9


@dataclass(frozen=True, slots=True)
class VariantSettings:
    """Whether an answer that is not in the key is suggested as wrong, and a misspelt key as right."""

    suggests: bool
    tolerant: bool

    def set_up(self, inputs: Inputs, store: Store, progress: Progress | None) -> "OpenVariants":
        right = np.full(len(inputs.answers), 0 if self.suggests and inputs.item.references else np.nan)
        if self.tolerant and inputs.item.references:
            gap, language = Gap.of(inputs.item), get_language(inputs.item.language)
            right[:] = [gap.is_misspelt_key(inputs.texts[text], language) for text in inputs.answers]
        return OpenVariants(right * inputs.scale.highest, np.array(inputs.counts))


class OpenVariants(Inference):
    """An item's suggestions, with its most frequent open answer next."""

    source = Source.INFERRED
    states_confidence = False

    def __init__(self, suggestions: Floats, counts: Floats) -> None:
        self._suggestions, self._counts = suggestions, counts
        self.teach({}, 1)

    def teach(self, lessons: Mapping[int, Lesson], target: float) -> None:
        self._open = np.ones(len(self._counts), dtype=bool)
        self._open[[index for index, lesson in lessons.items() if lesson.grade is not None]] = False

    @property
    def estimate(self) -> Estimate:
        known = ~np.isnan(self._suggestions)
        right = np.where(known, np.where(self._suggestions > 0, _AGREEMENT, 1 - _AGREEMENT), 0.5)
        confidences = np.where(self._open, known * _AGREEMENT, 1)
        accuracy = float(np.average(confidences, weights=self._counts)) if len(confidences) else 1.0
        chances = np.column_stack([1 - right, right])
        return Estimate(self._suggestions, confidences, chances, accuracy, int(self._open.sum()))

    def next(self, skip: Collection[int]) -> int | None:
        commonest_first = np.argsort(-self._counts, kind="stable").tolist()
        return next((index for index in commonest_first if self._open[index] and index not in skip), None)

    def save(self) -> None:
        return
