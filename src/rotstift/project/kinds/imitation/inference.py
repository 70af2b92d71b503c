"""An imitation item's automatic scores. They are independent, so a decision changes its own answer only."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

import numpy as np

from rotstift.imitation import Rubric, score_imitations
from rotstift.project.kinds.imitation.explanation import ScoreExplanation
from rotstift.project.kinds.inference import Estimate, Inference, Inputs, Lesson
from rotstift.project.storage.caches import ScoreCache
from rotstift.project.storage.store import Store
from rotstift.records import Progress, Source


@dataclass(frozen=True, slots=True)
class ScorerSettings:
    """How imitations are scored. Stored scores know the rubric by `rubric_key`, its earliest text in the project."""

    scorer: str
    rubric: Rubric
    rubric_key: str

    def set_up(self, inputs: Inputs, store: Store, progress: Progress | None) -> "AutomaticScores":
        language, stimulus = inputs.item.language, inputs.item.stimulus
        scores = ScoreCache(store, inputs.number, (self.scorer, self.rubric_key, language, stimulus))
        if missing := [text for text in inputs.texts if text not in scores]:
            pairs = [(stimulus, inputs.texts[text]) for text in missing]
            fresh = score_imitations(pairs, self.rubric, language, self.scorer, progress=progress)
            scores.add(zip(missing, fresh, strict=True))
        return AutomaticScores(inputs, scores, self.scorer)


class AutomaticScores(Inference):
    """The scores of an item's answers, offered for review with the least certain first."""

    source = Source.AUTOMATIC

    def __init__(self, inputs: Inputs, scores: ScoreCache, scorer: str) -> None:
        self.scores = scores
        names = {version: f"{scorer} {version}" for version in set(scores.versions.values())}
        self._scorers = {text: names[scores.versions[text]] for text in inputs.texts}
        outlines = scores.outlines(inputs.answers)
        self._points = np.array([points for points, _, _ in outlines], dtype=float)
        self._confidences = np.array([confidence for _, confidence, _ in outlines], dtype=float)
        self._probabilities = np.array([row for _, _, row in outlines], dtype=float).reshape(-1, len(inputs.scale))
        self._counts = np.array(inputs.counts, dtype=float)
        self._doubtful_first = np.argsort(self._confidences, kind="stable")
        self.teach({}, 1)

    @property
    def estimate(self) -> Estimate:
        return self._estimate

    def teach(self, lessons: Mapping[int, Lesson], target: float) -> None:
        is_open, counts = np.ones(len(self._points), dtype=bool), self._counts
        is_open[[index for index, lesson in lessons.items() if lesson.grade is not None]] = False
        self._queue = self._doubtful_first[is_open[self._doubtful_first]]
        confidences = np.where(is_open, self._confidences, 1)
        errors_left = ((1 - confidences) * counts)[self._queue][::-1].cumsum()
        short_of_target = int((errors_left > (1 - target) * counts.sum()).sum())
        unscored = int((np.isnan(self._points) & is_open).sum())
        accuracy = float(np.average(confidences, weights=counts)) if len(counts) else 1.0
        self._estimate = Estimate(
            self._points, confidences, self._probabilities, accuracy, max(short_of_target, unscored)
        )

    def next(self, skip: Collection[int]) -> int | None:
        return next((index for index in map(int, self._queue) if index not in skip), None)

    def save(self) -> None:
        self.scores.save()

    @property
    def scorers(self) -> Mapping[int, str]:
        return self._scorers

    def explain(self, text: int) -> ScoreExplanation | None:
        return ScoreExplanation(self.scores, text) if text in self.scores else None
