"""Spoken imitations: decode a recording, cut it, transcribe it, and carry the doubt into the score.

Importing this needs no extra. The libraries for recordings are loaded, or installed, at first use.
"""

from rotstift.speech.cutting import Cut, cut_recording
from rotstift.speech.decoding import (
    MAX_RECORDING_MEGABYTES,
    MAX_RESPONSE_MINUTES,
    MAX_TEST_MINUTES,
    RATE,
    decode,
    wav_bytes,
)
from rotstift.speech.extra import has_extra, require_extra
from rotstift.speech.hearing import Doubt, Hearing
from rotstift.speech.journal import Journal
from rotstift.speech.listening import hear, hear_all
from rotstift.speech.recogniser import Recogniser
from rotstift.speech.scoring import score_hearings, with_doubt
from rotstift.speech.sittings import HeardResponse, hear_responses
from rotstift.speech.whisper import speech_model

__all__ = [
    "MAX_RECORDING_MEGABYTES",
    "MAX_RESPONSE_MINUTES",
    "MAX_TEST_MINUTES",
    "RATE",
    "Cut",
    "Doubt",
    "HeardResponse",
    "Hearing",
    "Journal",
    "Recogniser",
    "cut_recording",
    "decode",
    "has_extra",
    "hear",
    "hear_all",
    "hear_responses",
    "require_extra",
    "score_hearings",
    "speech_model",
    "wav_bytes",
    "with_doubt",
]
