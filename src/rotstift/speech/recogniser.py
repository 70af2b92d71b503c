"""What Rotstift asks of a speech recogniser."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from rotstift.speech.decoding import Samples

MAX_SPEECH_SECONDS = 30  # what Whisper takes at once


class Burst(NamedTuple):
    """Speech between two pauses of a recording, in samples."""

    start: int
    end: int


class FreeText(NamedTuple):
    """What was heard without knowing the stimulus. `rivals` are texts that differ from it in one word.

    `speech` is the chance that anything was said at all.
    """

    text: str
    rivals: Sequence[str] = ()
    speech: float = 1.0


class Clip(Protocol):
    """Up to half a minute of speech, which the recogniser has taken in."""

    def transcribe(self, digits: bool) -> FreeText:
        """Return what is heard. Without `digits`, numbers are written as words."""

    def likelihoods(self, texts: Sequence[str]) -> list[float]:
        """Return the logarithm of each text's probability, given the sound."""


class Recogniser(Protocol):
    """Finds speech and takes it in. It is called from up to `workers` threads at once."""

    @property
    def name(self) -> str: ...

    @property
    def workers(self) -> int: ...

    def find_speech(self, samples: Samples, faint: bool = False) -> list[Burst]:
        """Return the stretches of speech between pauses; with `faint`, also those that might be speech."""

    def take_in(self, samples: Samples, language: str) -> Clip: ...
