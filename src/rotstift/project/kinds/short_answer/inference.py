"""A short-answer item's grader, kept in step with the decisions that stand."""

import json
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.metadata import version

import numpy as np

from rotstift.answers import Grader, Trust
from rotstift.project.kinds.inference import Estimate, Inference, Inputs, Lesson
from rotstift.project.storage.caches import VectorCache, read_estimate, write_estimate
from rotstift.project.storage.store import Store, fingerprint
from rotstift.records import Progress, Source


@dataclass(frozen=True, slots=True)
class GraderSettings:
    """How short answers are inferred. The fields are those of `Grader`."""

    method: str
    embeddings: bool
    threshold: float | None
    budget: float | None
    seed: int
    fold_sharp_s: bool

    def set_up(self, inputs: Inputs, store: Store, progress: Progress | None) -> "InferredGrades":
        return InferredGrades(inputs, self, store)


class InferredGrades(Inference):
    """The grades that a `Grader` infers. The grader is made only when a stored estimate does not suffice."""

    source = Source.INFERRED

    def __init__(self, inputs: Inputs, settings: GraderSettings, store: Store) -> None:
        self._inputs, self._settings, self._store = inputs, settings, store
        self._texts = [inputs.texts[text] for text in inputs.answers]
        self._vectors = VectorCache(store, inputs.number)
        self._grader: Grader | None = None
        self._taught: list[tuple[int, Lesson]] = []
        self._lessons: list[tuple[int, Lesson]] = []
        self._target = 1.0
        self._estimate: Estimate | None = None
        self._unsaved = False

    @property
    def awake(self) -> bool:
        return self._grader is not None

    @property
    def knows_estimate(self) -> bool:
        return self.awake or self._recall() is not None

    @property
    def estimate(self) -> Estimate:
        if (known := self._recall()) is not None:
            return known
        self._estimate, self._unsaved = self._ask_grader(), True
        return self._estimate

    def wake(self, progress: Progress | None = None) -> None:
        # Asking replays the decisions, which is half of the wait.
        self._taught_grader(progress).expected_accuracy()

    def sleep(self) -> None:
        if self.awake:
            _ = self.estimate
            self._grader, self._taught = None, []

    def save(self) -> None:
        self._vectors.save()
        estimate = self.estimate if self.awake else self._estimate
        if estimate and self._unsaved:
            write_estimate(self._store, "estimates", self._inputs.number, self._cache_signature(), estimate)
            self._unsaved = False

    def keep(self, estimate: Estimate) -> None:
        write_estimate(self._store, "kept_estimates", self._inputs.number, self._signature(), estimate)
        self._estimate, self._unsaved = estimate, False

    def teach(self, lessons: Mapping[int, Lesson], target: float) -> None:
        wanted = list(lessons.items())
        if (wanted, target) != (self._lessons, self._target):
            self._lessons, self._target, self._estimate, self._unsaved = wanted, target, None, False

    def next(self, skip: Collection[int]) -> int | None:
        return self._taught_grader().next(skip)

    def followers(self, index: int, limit: int | None) -> list[int]:
        return self._taught_grader().followers(index, limit)

    def basis(self, index: int) -> list[int]:
        return self._taught_grader().basis(index)

    def example_basis(self, index: int) -> list[int]:
        return self._taught_grader().example_basis(index)

    def _recall(self) -> Estimate | None:
        """Return the estimate if it is in memory or in the project."""
        if self._estimate is None:
            self._estimate = read_estimate(self._store, "kept_estimates", self._inputs.number, self._signature())
        if self._estimate is None and not self.awake:
            self._estimate = read_estimate(self._store, "estimates", self._inputs.number, self._cache_signature())
        return self._estimate

    def _cache_signature(self) -> str:
        return fingerprint(_release(), self._signature())

    def _signature(self) -> str:
        return fingerprint(self._inputs_signature, json.dumps([self._lessons, self._target]))

    @cached_property
    def _inputs_signature(self) -> str:
        """A hash of the item and its answers. It names each field, so that a kept estimate outlasts an update."""
        inputs, item, settings = self._inputs, self._inputs.item, self._settings
        task = item.question, item.references, item.keywords, item.language, item.exact_spelling
        method = settings.method, settings.embeddings, settings.threshold, settings.budget, settings.seed
        scale = inputs.scale.grades, inputs.scale.lower_is_better
        return fingerprint(
            json.dumps([task, method, scale, self._texts, inputs.counts, inputs.apart, *inputs.examples])
        )

    def _ask_grader(self) -> Estimate:
        grader, count = self._taught_grader(), len(self._texts)
        return Estimate(
            np.array(grader.grades()[:count], dtype=float),
            grader.confidences()[:count],
            grader.probabilities()[:count],
            grader.expected_accuracy(),
            grader.decisions_left(self._target),
            grader.better_by_hand(self._target),
            grader.contradictions(),
            examples_hold=grader.trust() is not Trust.REFUTED,
        )

    def _taught_grader(self, progress: Progress | None = None) -> Grader:
        """Return the grader, once it has forgotten and learnt whatever has changed since it was last taught."""
        grader = self._grader = self._grader or self._new_grader(progress)
        taught, wanted = self._taught, self._lessons
        if taught is not wanted:
            pairs = enumerate(zip(taught, wanted, strict=False))
            shared = next((at for at, (old, new) in pairs if old != new), min(len(taught), len(wanted)))
            for index, _ in reversed(taught[shared:]):
                grader.forget(index)
            for index, (grade, group, check) in wanted[shared:]:
                if grade is None:
                    grader.separate(index)
                elif check:
                    grader.record_check(index, grade)
                else:
                    grader.record(index, grade, group=group)
            self._taught = wanted
        return grader

    def _new_grader(self, progress: Progress | None) -> Grader:
        item, settings = self._inputs.item, self._settings
        # With the repeats at the end, the grader's indices are ours.
        repeats = [text for text, count in zip(self._texts, self._inputs.counts, strict=True) for _ in range(count - 1)]
        paper = settings.method == "paper"
        return Grader(
            self._texts + repeats,
            self._inputs.scale,
            item.question,
            item.references,
            item.language,
            keywords=item.keywords,
            examples=self._inputs.examples,
            method=settings.method,
            seed=settings.seed,
            embeddings=settings.embeddings,
            encoder=self._vectors,
            fold_sharp_s=settings.fold_sharp_s,
            exact_spelling=item.exact_spelling,
            apart=self._inputs.apart,
            threshold=settings.threshold if paper else None,
            budget=settings.budget if paper else None,
            progress=progress,
        )


@cache
def _release() -> str:
    return version("rotstift")
