"""The validity report: how far automatic scores can stand in for a rater's."""

from rotstift.report.ratings import Ratings
from rotstift.report.validity.results import Validity, evaluate
from rotstift.report.validity.sections import render_validity

__all__ = ["Ratings", "Validity", "evaluate", "render_validity"]
