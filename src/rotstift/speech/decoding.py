"""From a recording's file or bytes to samples: one channel, at 16 kHz."""

import io
import wave
from collections.abc import Iterator
from pathlib import Path, PurePath
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from rotstift.errors import InputError
from rotstift.records import Audio
from rotstift.speech.extra import require_extra

Samples = NDArray[np.float32]
RATE = 16_000
MAX_RECORDING_MEGABYTES = 1024
MAX_RESPONSE_MINUTES = 2
MAX_TEST_MINUTES = 90
# FFmpeg goes by the content, and would also follow a playlist to other files.
_FORMATS = "wav,mp3,mov,ogg,matroska,flac"
# A decoder needs some packets to settle.
_RUN_UP_SECONDS = 0.5
_FULL_SCALE = 2**15


def decode(audio: Audio) -> Samples:
    """Return the samples between the audio's start and end. A missing, damaged or overlong one is an InputError."""
    require_extra()
    from av.error import FFmpegError

    name = PurePath(audio.file).name
    if audio.data == b"":
        raise InputError("{file} holds no recording. Add it, or score the response yourself.", file=name)
    try:
        with _opened(audio) as file:
            if file.seek(0, io.SEEK_END) > MAX_RECORDING_MEGABYTES * 2**20:
                raise InputError(
                    "{file} is larger than {most} MB. Save it as MP3.", file=name, most=MAX_RECORDING_MEGABYTES
                )
            file.seek(0)
            return _read(file, audio)
    except InputError:
        raise
    except (FFmpegError, IndexError, ValueError) as error:
        raise InputError(
            "{file} is damaged, or is no recording in WAV, MP3, M4A, OGG, WebM or FLAC. Replace it.", file=name
        ) from error
    except OSError as error:
        raise InputError(
            "The recording {file} could not be opened ({cause}). Put it there, or correct its name.",
            file=audio.file,
            cause=error.strerror or error,
        ) from error


def wav_bytes(samples: Samples) -> bytes:
    """Return samples as a WAV file, which every browser plays."""
    buffer = io.BytesIO()
    with wave.open(buffer, "wb") as file:
        file.setparams((1, 2, RATE, len(samples), "NONE", ""))
        file.writeframes((samples * _FULL_SCALE).clip(-_FULL_SCALE, _FULL_SCALE - 1).astype("<i2").tobytes())
    return buffer.getvalue()


def _opened(audio: Audio) -> IO[bytes]:
    return Path(audio.file).open("rb") if audio.data is None else io.BytesIO(audio.data)


def _read(file: IO[bytes], audio: Audio) -> Samples:
    import av

    minutes = MAX_TEST_MINUTES if audio.uncut else MAX_RESPONSE_MINUTES
    too_long = InputError(
        "{file} is longer than {most} minutes. Shorten it.", file=PurePath(audio.file).name, most=minutes
    )
    with av.open(file, "r", options={"format_whitelist": _FORMATS}, metadata_errors="ignore") as container:
        end = (container.duration or 0) / av.time_base if audio.end is None else audio.end
        if end - audio.start > 60 * minutes:
            raise too_long
        pieces, position = [np.zeros(0, np.int16)], 0
        first, last = round(audio.start * RATE), None if audio.end is None else round(audio.end * RATE)
        for position, piece in _pieces(container, audio.start - _RUN_UP_SECONDS):
            if last is not None and position >= last:
                break
            # What a browser records does not state its length.
            if position - first > 60 * minutes * RATE:
                raise too_long
            pieces.append(piece[max(first - position, 0) : None if last is None else last - position])
    samples = np.concatenate(pieces, dtype=np.float32)
    if not len(samples):
        raise InputError("{file} holds no sound at all, not even silence. Replace it.", file=PurePath(audio.file).name)
    samples /= _FULL_SCALE
    return samples


def _pieces(container: Any, skipped: float) -> Iterator[tuple[int, NDArray[np.int16]]]:
    """Yield runs of samples with their positions. Packets are skipped, since seeking is inexact in MP3 and WebM."""
    import av

    stream = container.streams.audio[0]
    resampler = av.AudioResampler("s16", "mono", RATE)
    position = None
    for packet in container.demux(stream):
        if position is None and packet.pts is not None:
            seconds = float((packet.pts - (stream.start_time or 0)) * stream.time_base)
            if seconds + float((packet.duration or 0) * stream.time_base) < skipped:
                continue
            position = round(seconds * RATE) if skipped > 0 else 0
        for frame in packet.decode():
            for resampled in resampler.resample(frame):
                yield position or 0, resampled.to_ndarray()[0]
                position = (position or 0) + resampled.samples
    for resampled in resampler.resample(None):
        yield position or 0, resampled.to_ndarray()[0]
