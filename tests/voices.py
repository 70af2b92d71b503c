"""Recordings for tests, in which a tone stands for a sentence, and a recogniser that knows the tones."""

import numpy as np
from rapidfuzz.distance import Levenshtein

from rotstift.speech import RATE, wav_bytes
from rotstift.speech.differences import keys, spoken_words
from rotstift.speech.recogniser import Burst, FreeText

_LOWEST, _STEP = 300, 25  # hertz
_FRAME = RATE // 10
_said: list[tuple[str, float]] = []


def tone(text, clarity=20.0):
    """Return a second that says the text. Each word in which another text differs makes that `clarity` less likely."""
    if (text, clarity) not in _said:
        _said.append((text, clarity))
    pitch = _LOWEST + _STEP * _said.index((text, clarity))
    return (0.5 * np.sin(2 * np.pi * pitch * np.arange(RATE) / RATE)).astype(np.float32)


def recording(*parts, clarity=20.0):
    """Return a WAV file's bytes. A text takes a second, and a number is so many seconds of silence."""
    sounds = [tone(part, clarity) if isinstance(part, str) else np.zeros(round(part * RATE)) for part in parts]
    return wav_bytes(np.concatenate(sounds))


class ToneClip:
    def __init__(self, samples):
        seconds = [samples[start : start + RATE] for start in range(0, len(samples) - RATE // 2, RATE)] or [samples]
        pitches = [np.abs(np.fft.rfft(second, RATE)).argmax() for second in seconds]
        said = [_said[round((pitch - _LOWEST) / _STEP)] for pitch in pitches]
        self.text, self.clarity = " ".join(text for text, _ in said), said[0][1]

    def transcribe(self, digits):
        return FreeText(self.text)

    def likelihoods(self, texts):
        own = keys(spoken_words(self.text))
        unclear = len(own) * max(1 - self.clarity / 20, 0)
        return [-unclear - self.clarity * Levenshtein.distance(own, keys(spoken_words(text))) for text in texts]


class ToneRecogniser:
    name = "tones"
    workers = 1

    def __init__(self):
        self.clips = 0

    def find_speech(self, samples, faint=False):
        frames = np.pad(samples, (0, -len(samples) % _FRAME)).reshape(-1, _FRAME)
        edges = np.flatnonzero(np.diff([False, *(frames.std(axis=1) > 0.15), False])) * _FRAME
        return [Burst(int(start), int(end)) for start, end in edges.reshape(-1, 2)]

    def take_in(self, samples, language):
        self.clips += 1
        return ToneClip(samples)
