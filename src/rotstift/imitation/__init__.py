"""Scoring elicited imitation: prepare, align, name the deviations, apply the rubric."""

from rotstift.imitation.results import Category, Deviation, ImitationScore, Measures
from rotstift.imitation.rubric import RUBRIC_NAMES, Rubric, load_rubric, parse_rubric
from rotstift.imitation.scoring import SCORER_NAMES, check_language, score_imitations

__all__ = [
    "RUBRIC_NAMES",
    "SCORER_NAMES",
    "Category",
    "Deviation",
    "ImitationScore",
    "Measures",
    "Rubric",
    "check_language",
    "load_rubric",
    "parse_rubric",
    "score_imitations",
]
