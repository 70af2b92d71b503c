"""An imitation's part of the exports: its automatic score with the deviations behind it."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar

from rotstift.imitation import Category, ImitationScore, Measures, Rubric
from rotstift.imitation.structure.outcomes import TargetOutcome


@dataclass(frozen=True, slots=True)
class ScoreExplanation:
    """Explains `scores[key]`. It looks that up only when asked, since most exports need no reasons."""

    scores: Mapping[int, ImitationScore]
    key: int
    rubric: Rubric | None = None

    headers: ClassVar[Sequence[str]] = (
        *("automatic_score", "rule", "deviations", "n_deviations"),
        *(f"n_{category}" for category in Category),
        *Measures._fields,
        *("outcome", "caveat"),
    )

    @property
    def score(self) -> ImitationScore:
        return self.scores[self.key]

    def cells(self, grade: float | None = None) -> Sequence[str | float | None]:
        score = self.score
        if score.score is None or score.measures is None:
            return [None] * len(self.headers)
        counts = Counter(deviation.category for deviation in score.deviations)
        deviations = " | ".join(str(deviation.explanation) for deviation in score.deviations)
        by_category = (counts[category] for category in Category)
        last = self._outcome(score, grade), str(score.caveat) if score.caveat else None
        return [score.score, str(score.rule), deviations, counts.total(), *by_category, *score.measures, *last]

    def _outcome(self, score: ImitationScore, grade: float | None) -> str | None:
        """Return a target structure's outcome. Where a rater has overruled the scorer, it is what their grade means."""
        if grade == score.score or not (score.outcome and self.rubric):
            return score.outcome or None
        return " or ".join(outcome for outcome in TargetOutcome if outcome.grade(self.rubric) == grade) or None

    def reasons(self, language: str) -> str:
        return self.score.reasons(language)

    def feedback(self, grade: float | None, language: str) -> list[str]:
        score = self.score
        # Where a rater overruled the scorer, its reasons no longer explain the grade.
        deviations = score.deviations if score.score == grade else ()
        return [deviation.explanation.text(language) for deviation in deviations]
