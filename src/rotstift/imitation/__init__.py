"""Scoring elicited imitation: prepare the text, align it, classify the changes, and apply the rubric."""

from rotstift.imitation.api import (
    SCORER_NAMES,
    SCORER_VERSION,
    check_language,
    check_target,
    fitting_rubric,
    score_imitations,
    scorer_label,
    stimulus_languages,
)
from rotstift.imitation.results import Category, Deviation, ImitationScore, Measures
from rotstift.imitation.rubric.adaptation import Adaptation, compare_with_raters
from rotstift.imitation.rubric.model import RUBRIC_NAMES, Rubric, load_rubric, parse_rubric
from rotstift.imitation.unmeasured import caveat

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
    "caveat",
    "check_language",
    "check_target",
    "compare_with_raters",
    "fitting_rubric",
    "load_rubric",
    "parse_rubric",
    "score_imitations",
    "scorer_label",
    "stimulus_languages",
]
