"""Adaptive grading: every decision updates all other grades and chooses the next answer."""

from rotstift.answers.adaptive.active_learning import AdaptiveMethod

__all__ = ["AdaptiveMethod"]
