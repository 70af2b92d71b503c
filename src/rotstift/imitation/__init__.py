"""Scoring elicited imitation: prepare, align, name the deviations, apply the rubric."""

from rotstift.imitation.results import Category, Deviation, ImitationScore, Measures
from rotstift.imitation.rubric import RUBRIC_NAMES, Rubric, load_rubric, parse_rubric

__all__ = [
    "RUBRIC_NAMES",
    "Category",
    "Deviation",
    "ImitationScore",
    "Measures",
    "Rubric",
    "load_rubric",
    "parse_rubric",
]
