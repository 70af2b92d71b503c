"""Scoring elicited imitation: prepare, align, name the deviations, apply the rubric."""

from typing import TYPE_CHECKING, Any

from rotstift.imitation.api import (
    SCORER_NAMES,
    SCORER_VERSION,
    check_language,
    score_imitations,
    scorer_label,
    stimulus_languages,
)
from rotstift.imitation.results import Category, Deviation, ImitationScore, Measures
from rotstift.imitation.rubric.model import RUBRIC_NAMES, Rubric, load_rubric, parse_rubric

if TYPE_CHECKING:
    from rotstift.imitation.rubric.adaptation import Adaptation, compare_with_raters

__all__ = [
    "RUBRIC_NAMES",
    "SCORER_NAMES",
    "SCORER_VERSION",
    "Adaptation",
    "Category",
    "Deviation",
    "ImitationScore",
    "Measures",
    "Rubric",
    "check_language",
    "compare_with_raters",
    "load_rubric",
    "parse_rubric",
    "score_imitations",
    "scorer_label",
    "stimulus_languages",
]


def __getattr__(name: str) -> Any:
    """Adapting needs NumPy, which scoring by rules does not, so it is imported on first use."""
    if name not in ("Adaptation", "compare_with_raters"):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from rotstift.imitation.rubric import adaptation

    return getattr(adaptation, name)
