"""An imitation item's automatic scores. They are independent, so a decision changes its own answer only."""

from collections.abc import Collection, Mapping

import numpy as np

from rotstift.imitation import ImitationScore, score_imitations
from rotstift.project.kinds.inference import Estimate, Inputs, Lesson
from rotstift.project.storage.caches import ScoreCache
from rotstift.project.storage.store import Store
from rotstift.records import Progress, Source


class Imitations:
    source = Source.AUTOMATIC
    # It is small enough never to sleep.
    awake = knows_estimate = True

    def __init__(self, inputs: Inputs, store: Store, progress: Progress | None) -> None:
        settings, language, stimulus = inputs.settings, inputs.item.language, inputs.item.stimulus
        rubric = settings.load_rubric()
        self._cache = cache = ScoreCache(store, inputs.number, (settings.scorer, inputs.rubric_key, language, stimulus))
        if missing := [text for text in inputs.texts if text not in cache]:
            pairs = [(stimulus, inputs.texts[text]) for text in missing]
            fresh = score_imitations(pairs, rubric, language, settings.scorer, progress=progress)
            cache.add(zip(missing, fresh, strict=True))
        self.scores: Mapping[int, ImitationScore] = cache
        names = {version: f"{settings.scorer} {version}" for version in set(cache.versions.values())}
        self.scorers: Mapping[int, str] = {text: names[cache.versions[text]] for text in inputs.texts}
        width, outlines = len(inputs.scale), cache.outlines(inputs.answers)
        self._points = np.array([outline[0] for outline in outlines], dtype=float)
        self._confidences = np.array([outline[1] for outline in outlines], dtype=float)
        self._probabilities = np.array([outline[2] for outline in outlines], dtype=float).reshape(-1, width)
        self._counts = np.array(inputs.counts, dtype=float)
        self._doubtful_first = np.argsort(self._confidences, kind="stable")
        self.teach({}, 1)

    def wake(self, progress: Progress | None = None) -> None: ...

    def sleep(self) -> None: ...

    def keep(self, estimate: Estimate) -> None: ...

    def save(self) -> None:
        self._cache.save()

    def teach(self, lessons: Mapping[int, Lesson], target: float) -> None:
        is_open, counts = np.ones(len(self._points), dtype=bool), self._counts
        is_open[[index for index, lesson in lessons.items() if lesson.grade is not None]] = False
        self._queue = self._doubtful_first[is_open[self._doubtful_first]]
        confidences = np.where(is_open, self._confidences, 1)
        errors_left = ((1 - confidences) * counts)[self._queue][::-1].cumsum()
        self.estimate = Estimate(
            self._points,
            confidences,
            self._probabilities,
            float(np.average(confidences, weights=counts)) if len(counts) else 1.0,
            int(max((errors_left > (1 - target) * counts.sum()).sum(), (np.isnan(self._points) & is_open).sum())),
        )

    def next(self, skip: Collection[int]) -> int | None:
        return next((index for index in map(int, self._queue) if index not in skip), None)

    def followers(self, index: int, limit: int | None) -> list[int]:
        return []

    def basis(self, index: int) -> list[int]:
        return []
