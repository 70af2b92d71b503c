"""Short answers: a rater grades a few answers to a question, and the rest follow."""

from rotstift.answers.grader import METHODS, Grader
from rotstift.answers.spot_checks import Trust

__all__ = ["METHODS", "Grader", "Trust"]
