"""The validity report: how far automatic scores can stand in for a rater's.

`reading` makes `Ratings` from a table, `figures` computes the results from them, and `rendering` writes those out.
"""

from rotstift.report.ratings import Ratings
from rotstift.report.validity.figures.results import ValidityFigures
from rotstift.report.validity.rendering import as_json, overview
from rotstift.report.validity.rendering.sections import render_validity

__all__ = ["Ratings", "Validity", "evaluate", "render_validity"]


class Validity(ValidityFigures):
    """The figures of a validity report, able to write themselves out."""

    def summary(self, language: str = "en") -> str:
        """Return the main figures, for a terminal."""
        return overview.summary(self, language)

    def to_json(self, language: str = "en") -> str:
        """Return strict JSON in ASCII. An undefined figure is null, with its reason under `undefined` beside it."""
        return as_json.to_json(self, language)


def evaluate(ratings: Ratings) -> Validity:
    """Compute every figure that these ratings allow. The same ratings always give the same report."""
    return Validity.of(ratings)
