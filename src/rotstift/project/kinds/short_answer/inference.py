"""A short-answer item's grader, kept in step with the decisions that stand."""

import json
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.metadata import version

from rotstift.answers import Grader
from rotstift.project.kinds.inference import Estimate, Guess, Inference, Inputs, Lesson
from rotstift.project.kinds.short_answer.foresight import Foresight
from rotstift.project.kinds.short_answer.pupil import Course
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
        self._foresight: Foresight | None = None
        self._course = Course()
        self._estimate: Estimate | None = None
        self._unsaved = False

    @property
    def awake(self) -> bool:
        return self._foresight is not None

    @property
    def knows_estimate(self) -> bool:
        return self.awake or self._recall() is not None

    @property
    def estimate(self) -> Estimate:
        if (known := self._recall()) is not None:
            return known
        self._estimate, self._unsaved = self._woken().estimate(self._course), True
        return self._estimate

    def wake(self, progress: Progress | None = None) -> None:
        # Asking replays the decisions, which is half of the wait.
        self._woken(progress).estimate(self._course)

    def sleep(self) -> None:
        if self._foresight:
            _ = self.estimate
            self._foresight.narrow(None)
            self._foresight = None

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
        if (course := Course.of(lessons, target)) != self._course:
            self._course, self._estimate, self._unsaved = course, None, False
            if self._foresight:
                self._foresight.narrow(course)

    def foresee(self, guesses: Sequence[Guess]) -> list[Callable[[], None]]:
        return self._foresight.foresee(self._course, guesses) if self._foresight else []

    def next(self, skip: Collection[int]) -> int | None:
        return self._woken().next(self._course, skip)

    def followers(self, index: int, limit: int | None) -> list[int]:
        return self._woken().followers(self._course, index)[:limit]

    def basis(self, index: int) -> list[int]:
        with self._woken().pupil(self._course) as pupil:
            return pupil.grader.basis(index)

    def example_basis(self, index: int) -> list[int]:
        with self._woken().pupil(self._course) as pupil:
            return pupil.grader.example_basis(index)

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
        return fingerprint(self._inputs_signature, json.dumps([self._course.lessons, self._course.target]))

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

    def _woken(self, progress: Progress | None = None) -> Foresight:
        self._foresight = self._foresight or Foresight(self._new_grader(progress), len(self._texts))
        return self._foresight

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
