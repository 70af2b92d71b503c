import pytest
from voices import ToneRecogniser


@pytest.fixture
def recogniser(monkeypatch):
    """A stand-in, which the command line gets too."""
    stand_in = ToneRecogniser()
    monkeypatch.setattr("rotstift.speech.speech_model", lambda model=None: stand_in)
    return stand_in
