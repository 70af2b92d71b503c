"""The smallest real Whisper, on two sentences of a synthetic voice."""

import shutil
from pathlib import Path

import numpy as np
import pytest

from rotstift.errors import InputError, ModelError
from rotstift.models import model_folder
from rotstift.records import Audio
from rotstift.speech import RATE, cut_recording, decode, hear, hear_all, speech_model, wav_bytes

SPOKEN = Path(__file__).parents[2] / "benchmarks" / "data" / "spoken"
EXACT, ERROR = Audio(str(SPOKEN / "exact.ogg")), Audio(str(SPOKEN / "error.ogg"))
SISTER, CHILDREN = "My sister walks to school every morning.", "The children are playing in the garden."


@pytest.fixture
def tiny():
    return speech_model("tiny")


def made(*parts):
    return Audio("made.wav", data=wav_bytes(np.concatenate(parts)))


def test_an_error_is_heard_and_no_result_depends_on_the_other_recordings(tiny):
    tasks = [(EXACT, SISTER, "en"), (ERROR, CHILDREN, "en"), (made(decode(EXACT) / 100), SISTER, "en")]
    exact, error, quiet = hear_all(tasks, tiny)
    assert (exact.text, error.text, quiet.text) == (SISTER, "The children is playing in the garden.", SISTER)
    assert exact.chance > 0.8
    assert hear(*tasks[1], tiny) == error


def test_silence_noise_and_a_tone_are_blanks(tiny):
    noise, tone = np.random.default_rng(0).normal(0, 0.05, 2 * RATE), 0.3 * np.sin(np.arange(RATE) * 0.35)
    hearings = [hear(made(sound), SISTER, "en", tiny) for sound in (np.zeros(RATE), noise, tone)]
    assert [(one.text, one.problem) for one in hearings] == [("", None)] * 3


def test_a_played_stimulus_is_left_out(tiny):
    sister, pause = decode(EXACT), np.zeros(2 * RATE)
    cut, absent = cut_recording(made(sister, pause, sister, pause), [SISTER, CHILDREN], "en", tiny)
    assert (cut.start, cut.end) == pytest.approx((len(sister) / RATE + 2, 2 * len(sister) / RATE + 2), abs=0.6)
    assert absent is None


def test_a_folder_may_hold_the_model(tmp_path, monkeypatch):
    published = model_folder("openai/whisper-tiny")
    monkeypatch.setenv("ROTSTIFT_CACHE", str(tmp_path / "cache"))
    assert hear(EXACT, SISTER, "en", speech_model(published)).text == SISTER
    with pytest.raises(ModelError, match="neither one of the speech models tiny, base, small"):
        speech_model(tmp_path)
    shutil.copy(published / "tokenizer.json", tmp_path)
    (tmp_path / "model.bin").write_text("no model")
    with pytest.raises(ModelError, match="could not be loaded"):
        hear(EXACT, SISTER, "en", speech_model(tmp_path))


def test_a_language_that_whisper_lacks_is_refused(tiny):
    with pytest.raises(InputError, match="does not know the language"):
        hear(EXACT, SISTER, "zu", tiny)
