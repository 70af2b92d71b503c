"""Short answers: a rater grades a few answers to a question, and the rest follow."""

from rotstift.answers.examples import Trust
from rotstift.answers.grader import METHODS, Grader

__all__ = ["METHODS", "Grader", "Trust"]
