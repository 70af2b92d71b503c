import pytest

from rotstift.imitation.score import pipeline
from rotstift.imitation.score.weights import prior_weights


@pytest.fixture
def unfitted(monkeypatch):
    """Score by the weights that fitting starts from, so that a test of the rules does not depend on the fit."""
    weights = prior_weights()
    monkeypatch.setattr(pipeline, "shipped_weights", lambda _: weights)
