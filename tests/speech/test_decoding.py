import io

import av
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rotstift.errors import InputError
from rotstift.records import Audio
from rotstift.speech import RATE, decode, decoding, wav_bytes

FORMATS = {"wav": "pcm_s24le", "mp3": "libmp3lame", "ipod": "aac", "ogg": "libopus", "webm": "libopus", "flac": "flac"}


def encoded(container, **options):
    """Return four seconds in stereo at 48 kHz, of which the third holds a tone."""
    time = np.arange(4 * 48_000) / 48_000
    sound = (0.5 * np.sin(2 * np.pi * 440 * time) * (time // 1 == 2)).astype(np.float32)
    frame = av.AudioFrame.from_ndarray(np.stack([sound, sound]), "fltp", "stereo")
    frame.rate, frame.pts, buffer = 48_000, 0, io.BytesIO()
    with av.open(buffer, "w", container, options=options) as file:
        stream = file.add_stream(FORMATS[container], 48_000)
        file.mux([*stream.encode(frame), *stream.encode(None)])
    return buffer.getvalue()


def tone_between(samples):
    loud = np.flatnonzero(np.abs(samples) > 0.25)
    return loud[0] / RATE, loud[-1] / RATE


@pytest.mark.parametrize("container", FORMATS)
def test_every_format_is_known_by_its_content_and_can_be_cut(container, tmp_path):
    (tmp_path / "größe.wav").write_bytes(data := encoded(container))
    assert tone_between(decode(Audio(str(tmp_path / "größe.wav")))) == pytest.approx((2, 3), abs=0.03)
    part = decode(Audio("x", 1.5, 3.5, data))
    assert (len(part) / RATE, *tone_between(part)) == pytest.approx((2, 0.5, 1.5), abs=0.03)


@pytest.mark.parametrize("options", [{}, {"live": "1"}], ids=["stated length", "as browsers record"])
def test_a_recording_past_the_limit_is_refused_unless_it_is_a_whole_test(options, monkeypatch):
    monkeypatch.setattr(decoding, "MAX_RESPONSE_MINUTES", 0.05)
    data = encoded("webm", **options)
    with pytest.raises(InputError, match=r"long\.webm is longer than"):
        decode(Audio("long.webm", data=data))
    assert len(decode(Audio("long.webm", data=data, uncut=True))) == pytest.approx(4 * RATE, rel=0.02)


def test_a_large_file_is_refused_unread(monkeypatch):
    monkeypatch.setattr(decoding, "MAX_RECORDING_MEGABYTES", 1)
    with pytest.raises(InputError, match="larger than 1 MB"):
        decode(Audio("big.wav", data=bytes(2**20 + 1)))


def test_what_is_no_recording_is_named(tmp_path):
    (tmp_path / "empty.wav").touch()
    (tmp_path / "text.mp3").write_text("student,item\n" * 50)
    (tmp_path / "cut.m4a").write_bytes(encoded("ipod")[:3000])
    (tmp_path / "header.wav").write_bytes(wav_bytes(np.zeros(0, np.float32)))
    for name in ("empty.wav", "text.mp3", "cut.m4a", "header.wav", "absent.ogg"):
        with pytest.raises(InputError, match=name):
            decode(Audio(str(tmp_path / name)))


@given(st.integers(0, 60), st.binary(min_size=1, max_size=8))
def test_a_damaged_header_gives_samples_or_our_own_error(at, damage):
    data = wav_bytes(np.zeros(800, np.float32))
    try:
        assert np.isfinite(decode(Audio("x.wav", data=data[:at] + damage + data[at + len(damage) :]))).all()
    except InputError as error:
        assert "x.wav" in str(error)
