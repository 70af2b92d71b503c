"""Accuracy as a function of effort, which is the share of a question's distinct answers that the rater graded."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from rotstift.stats.arrays import Floats

EFFORTS = np.arange(1, 101) / 100


@dataclass(frozen=True, slots=True)
class Curve:
    """The accuracy at each of EFFORTS, over all distinct answers, the graded ones included."""

    accuracies: Floats

    @classmethod
    def through(cls, points: Iterable[tuple[float, float]]) -> "Curve":
        """Draw straight lines from the origin through the points (effort, accuracy)."""
        efforts, accuracies = zip((0.0, 0.0), *sorted(points), strict=True)
        return cls(np.interp(EFFORTS, efforts, accuracies))

    @classmethod
    def mean(cls, curves: Sequence["Curve"]) -> "Curve":
        return cls(np.mean([curve.accuracies for curve in curves], axis=0))

    def accuracy_at(self, effort: float) -> float:
        return float(np.interp(effort, EFFORTS, self.accuracies))

    def effort_for(self, accuracy: float) -> float:
        """Return the effort at which the curve first reaches this accuracy, or 1 if it never does."""
        best = np.maximum.accumulate(self.accuracies)
        after = int(np.searchsorted(best, accuracy))
        if after in (0, len(best)):
            return float(EFFORTS[min(after, len(best) - 1)])
        around = slice(after - 1, after + 1)
        return float(np.interp(accuracy, best[around], EFFORTS[around]))

    def to_json(self) -> dict[str, float | None]:
        """Return the curve's main figures. Efforts are percentages, as in the reports."""
        return {
            "effort90": round(100 * self.effort_for(0.9), 1),
            "effort95": round(100 * self.effort_for(0.95), 1),
            "accuracy_at_40": rounded(self.accuracy_at(0.4)),
        }


def rounded(figure: float) -> float | None:
    """Round a figure for JSON, in which NaN becomes None."""
    return None if np.isnan(figure) else round(figure, 4)
