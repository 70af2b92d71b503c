"""An imitation item's automatic scores. A decision changes no other score, but how sure the others are."""

import hashlib
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from rotstift.imitation import Rubric, score_imitations
from rotstift.project.kinds.imitation.explanation import ScoreExplanation
from rotstift.project.kinds.imitation.heard import hearing_of
from rotstift.project.kinds.imitation.targets import task_of
from rotstift.project.kinds.inference import Estimate, Inference, Inputs, Lesson
from rotstift.project.storage.caches import ScoreCache, read_estimate, write_estimate
from rotstift.project.storage.store import Store, fingerprint
from rotstift.records import Progress, Source
from rotstift.speech import score_hearings
from rotstift.stats.arrays import Floats, Indices
from rotstift.stats.reviews import Correction, Review, learn, reviews_of


@dataclass(frozen=True, slots=True)
class ScorerSettings:
    """How imitations are scored. Stored scores know the rubric by `rubric_key`, its earliest text in the project."""

    scorer: str
    rubric: Rubric
    rubric_key: str

    def set_up(self, inputs: Inputs, store: Store, progress: Progress | None) -> "AutomaticScores":
        item, language = inputs.item, inputs.item.language
        conditions = self.scorer, self.rubric_key, language, task_of(item, self.rubric, language)
        scores = ScoreCache(
            store, inputs.number, conditions, {text: own.hearing for text, own in inputs.spoken.items()}
        )
        if unscored := [text for text in inputs.texts if text in inputs.spoken and text not in scores]:
            heard = [(item.stimulus, hearing_of(inputs.spoken[text]), item.target) for text in unscored]
            fresh = score_hearings(heard, self.rubric, language, self.scorer, progress=progress)
            scores.add(zip(unscored, fresh, strict=True))
        if missing := [text for text in inputs.texts if text not in scores]:
            pairs = [(item.stimulus, inputs.texts[text], item.target) for text in missing]
            fresh = score_imitations(pairs, self.rubric, language, self.scorer, progress=progress)
            scores.add(zip(missing, fresh, strict=True))
        return AutomaticScores(inputs, scores, self.scorer, store, self.rubric)


class AutomaticScores(Inference):
    """The scores of an item's answers, offered for review with the least certain first."""

    source = Source.AUTOMATIC

    def __init__(
        self, inputs: Inputs, scores: ScoreCache, scorer: str, store: Store, rubric: Rubric | None = None
    ) -> None:
        self._rubric, self.spoken = rubric, inputs.spoken
        self._unheard = np.array(
            [text in self.spoken and bool(self.spoken[text].lack) for text in inputs.answers], bool
        )
        self.scores, self._store, self._item = scores, store, inputs.number
        names = {version: f"{scorer} {version}" for version in set(scores.versions.values())}
        self._scorers = {text: names[scores.versions[text]] for text in inputs.texts}
        outlines = scores.outlines(inputs.answers)
        self._points = np.array([points for points, _, _ in outlines], dtype=float)
        self._confidences = np.array([confidence for _, confidence, _ in outlines], dtype=float)
        self._probabilities = np.array([row for _, _, row in outlines], dtype=float).reshape(-1, len(inputs.scale))
        self._counts = np.array(inputs.counts, dtype=float)
        self._given = self._points[:, None] == np.array(inputs.scale.grades)
        self._correction = Correction()
        self.teach({}, 1)

    def teach(self, lessons: Mapping[int, Lesson], target: float) -> None:
        graded = {index: lesson for index, lesson in lessons.items() if lesson.grade is not None}
        self._open = np.ones(len(self._points), dtype=bool)
        self._open[list(graded)] = False
        reviewed = [index for index, lesson in graded.items() if not (lesson.check or lesson.group)]
        grades = np.array([graded[index].grade for index in reviewed], dtype=float)
        self._reviews = reviews_of(self._confidences[reviewed], self._points[reviewed], grades)
        self._target = target
        self._estimate: Estimate | None = None

    def learn_with(self, peers: Sequence[Inference]) -> None:
        scored = [peer for peer in peers if isinstance(peer, AutomaticScores)]
        reviews: Counter[Review] = Counter()
        for peer in scored:
            reviews.update(peer._reviews)
        correction = learn(reviews)
        for peer in scored:
            if peer._correction != correction:
                peer._correction, peer._estimate = correction, None

    @property
    def learnt_with_peers(self) -> object:
        return self._correction

    @property
    def estimate(self) -> Estimate:
        if self._estimate is None:
            kept = read_estimate(self._store, "kept_estimates", self._item, self._signature())
            self._estimate = kept or self._estimated()
        return self._estimate

    def keep(self, estimate: Estimate) -> None:
        write_estimate(self._store, "kept_estimates", self._item, self._signature(), estimate)
        self._estimate = estimate

    def _signature(self) -> str:
        arrays = np.concatenate([self._points, self._confidences, self._counts, self._open])
        return fingerprint(hashlib.sha256(arrays.tobytes()).hexdigest(), repr((self._target, self._correction)))

    def _estimated(self) -> Estimate:
        own, counts = self._correction.apply(self._confidences, self._points), self._counts
        confidences = np.where(self._open, own, 1)
        errors_left = ((1 - confidences) * counts)[self._doubtful_first(own)][::-1].cumsum()
        short_of_target = int((errors_left > (1 - self._target) * counts.sum()).sum())
        unscored = int((np.isnan(self._points) & self._open).sum())
        accuracy = float(np.average(confidences, weights=counts)) if len(counts) else 1.0
        return Estimate(self._points, confidences, self._chances(own), accuracy, max(short_of_target, unscored))

    def _chances(self, confidences: Floats) -> Floats:
        """Return answers × grades, with these confidences. The other grades keep their proportions."""
        # The trace shares out the doubt where the scorer had none.
        others = np.where(self._given, 0, self._probabilities + 1e-9)
        shares = others / np.maximum(others.sum(axis=1, keepdims=True), 1e-12)
        corrected = np.where(self._given, confidences[:, None], shares * (1 - confidences[:, None]))
        return np.where((confidences == self._confidences)[:, None], self._probabilities, corrected)

    def _doubtful_first(self, confidences: Floats) -> Indices:
        order = np.argsort(confidences, kind="stable")
        return order[self._open[order]]

    def next(self, skip: Collection[int]) -> int | None:
        # The machine may yet hear a recording, which saves the rater the work.
        queue = self._doubtful_first(self.estimate.confidences.astype(float) + 2 * self._unheard)
        return next((index for index in map(int, queue) if index not in skip), None)

    def save(self) -> None:
        self.scores.save()

    @property
    def scorers(self) -> Mapping[int, str]:
        return self._scorers

    def explain(self, text: int) -> ScoreExplanation | None:
        return ScoreExplanation(self.scores, text, self._rubric) if text in self.scores else None
