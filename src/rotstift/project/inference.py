"""What the machine makes of one item's distinct answers, for either kind of item."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from rotstift.answers import Grader
from rotstift.imitation import ImitationScore, score_imitations
from rotstift.project.caches import ScoreCache, VectorCache
from rotstift.project.settings import Settings
from rotstift.project.store import Store
from rotstift.records import Item, Kind, Progress, Scale, Source

Floats = NDArray[np.floating]


class Text(NamedTuple):
    id: int
    text: str


class Lesson(NamedTuple):
    """What a method is told about an answer. Without a grade: that it must not give one."""

    grade: float | None
    group: bool = False


@dataclass(frozen=True, slots=True)
class Inputs:
    """All that a method's set-up depends on. While these stay equal, it need not be repeated."""

    number: int
    item: Item
    scale: Scale
    settings: Settings
    answers: Sequence[Text]
    counts: Sequence[int]
    variants: Sequence[Text]


class Inference(Protocol):
    """Indices and arrays follow `Inputs.answers`."""

    source: Source
    scores: Mapping[int, ImitationScore]  # by text id

    def save(self) -> None: ...
    def teach(self, lessons: Mapping[int, Lesson]) -> None: ...
    def grades(self) -> list[float | None]: ...
    def confidences(self) -> Floats: ...
    def probabilities(self) -> Floats: ...
    def next(self, skip: Collection[int]) -> int | None: ...
    def expected_accuracy(self) -> float: ...
    def decisions_left(self, target: float) -> int: ...
    def better_by_hand(self, target: float) -> bool: ...
    def followers(self, index: int, limit: int | None) -> list[int]: ...
    def basis(self, index: int) -> list[int]: ...
    def contradictions(self) -> list[tuple[int, int]]: ...


def set_up(inputs: Inputs, store: Store, progress: Progress | None) -> Inference:
    """The slow step: it may download a model, and embeds or scores what the caches lack. It writes nothing."""
    return (_Imitation if inputs.item.kind is Kind.IMITATION else _ShortAnswers)(inputs, store, progress)


class _ShortAnswers:
    source = Source.INFERRED

    def __init__(self, inputs: Inputs, store: Store, progress: Progress | None) -> None:
        item, settings = inputs.item, inputs.settings
        distinct = [answer.text for answer in inputs.answers]
        # With the repeats at the end, the grader's indices are ours.
        repeats = [text for text, count in zip(distinct, inputs.counts, strict=True) for _ in range(count - 1)]
        cache = VectorCache(store, inputs.number)
        paper = settings.method == "paper"
        self._grader = Grader(
            distinct + repeats,
            inputs.scale,
            item.question,
            item.references,
            item.language,
            keywords=item.keywords,
            method=settings.method,
            seed=settings.seed,
            embeddings=settings.embeddings,
            encoder=cache,
            fold_sharp_s=settings.fold_sharp_s,
            threshold=settings.threshold if paper else None,
            budget=settings.budget if paper else None,
            progress=progress,
        )
        self._count = len(distinct)
        self._taught: list[tuple[int, Lesson]] = []
        self._cache = cache
        self.scores: Mapping[int, ImitationScore] = {}

    def save(self) -> None:
        self._cache.save()

    def teach(self, lessons: Mapping[int, Lesson]) -> None:
        wanted = list(lessons.items())
        pairs = enumerate(zip(self._taught, wanted, strict=False))
        shared = next((at for at, (old, new) in pairs if old != new), min(len(self._taught), len(wanted)))
        for index, _ in reversed(self._taught[shared:]):
            self._grader.forget(index)
        for index, (grade, group) in wanted[shared:]:
            if grade is None:
                self._grader.separate(index)
            else:
                self._grader.record(index, grade, group=group)
        self._taught = wanted

    def grades(self) -> list[float | None]:
        return self._grader.grades()[: self._count]

    def confidences(self) -> Floats:
        return self._grader.confidences()[: self._count]

    def probabilities(self) -> Floats:
        return self._grader.probabilities()[: self._count]

    def next(self, skip: Collection[int]) -> int | None:
        return self._grader.next(skip)

    def expected_accuracy(self) -> float:
        return self._grader.expected_accuracy()

    def decisions_left(self, target: float) -> int:
        return self._grader.decisions_left(target)

    def better_by_hand(self, target: float) -> bool:
        return self._grader.better_by_hand(target)

    def followers(self, index: int, limit: int | None) -> list[int]:
        return self._grader.followers(index, limit)

    def basis(self, index: int) -> list[int]:
        return self._grader.basis(index)

    def contradictions(self) -> list[tuple[int, int]]:
        return self._grader.contradictions()


class _Imitation:
    """Scores are independent of each other, so a decision changes its own answer only."""

    source = Source.AUTOMATIC

    def __init__(self, inputs: Inputs, store: Store, progress: Progress | None) -> None:
        settings, language = inputs.settings, inputs.item.language
        rubric = settings.load_rubric()
        self._cache = ScoreCache(store, inputs.number, (settings.scorer, rubric.text, language, inputs.item.stimulus))
        if missing := [text for text in inputs.variants if text.id not in self._cache.scores]:
            pairs = [(inputs.item.stimulus, text.text) for text in missing]
            fresh = score_imitations(pairs, rubric, language, settings.scorer, progress=progress)
            self._cache.add({text.id: score for text, score in zip(missing, fresh, strict=True)})
        self.scores: Mapping[int, ImitationScore] = self._cache.scores
        self._scored = [self.scores[answer.id] for answer in inputs.answers]
        self._width = len(inputs.scale)
        self._counts = np.array(inputs.counts, dtype=float)
        self._confidences = np.array([0 if s.score is None else s.confidence for s in self._scored], dtype=float)
        self._unscored = np.array([scored.score is None for scored in self._scored], dtype=bool)
        self._open = np.ones(len(self._scored), dtype=bool)

    def save(self) -> None:
        self._cache.save()

    def teach(self, lessons: Mapping[int, Lesson]) -> None:
        self._open[:] = True
        self._open[[index for index, lesson in lessons.items() if lesson.grade is not None]] = False

    def grades(self) -> list[float | None]:
        return [scored.score for scored in self._scored]

    def confidences(self) -> Floats:
        return np.where(self._open, self._confidences, 1)

    def probabilities(self) -> Floats:
        even = (1 / self._width,) * self._width
        rows = [even if scored.score is None else scored.probabilities for scored in self._scored]
        return np.array(rows, dtype=float).reshape(-1, self._width)

    def next(self, skip: Collection[int]) -> int | None:
        return next((index for index in self._queue().tolist() if index not in skip), None)

    def expected_accuracy(self) -> float:
        return float(np.average(self.confidences(), weights=self._counts)) if len(self._counts) else 1.0

    def decisions_left(self, target: float) -> int:
        errors = ((1 - self._confidences) * self._counts)[self._queue()]
        remaining = errors[::-1].cumsum()
        return int(max((remaining > (1 - target) * self._counts.sum()).sum(), (self._unscored & self._open).sum()))

    def better_by_hand(self, target: float) -> bool:
        return False

    def followers(self, index: int, limit: int | None) -> list[int]:
        return []

    def basis(self, index: int) -> list[int]:
        return []

    def contradictions(self) -> list[tuple[int, int]]:
        return []

    def _queue(self) -> NDArray[np.intp]:
        order = np.argsort(self._confidences, kind="stable")
        return order[self._open[order]]
