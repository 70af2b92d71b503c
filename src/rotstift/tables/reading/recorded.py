"""A cell that stands for a recording. It passes through a reading like any response's text."""

import base64
import binascii
import re

from rotstift.records import Audio

AUDIO_SUFFIXES = (".wav", ".mp3", ".m4a", ".ogg", ".oga", ".opus", ".webm", ".flac")
_BASE64 = re.compile(r"(?:data:[^,]*,)?([A-Za-z\d+/]{100,}=*)")
_NONE = ("", "null", "NA")


class Recorded(str):
    """The name of a recording, with its `audio` and a person's `transcript` if the table has one."""

    audio: Audio
    transcript: str

    @classmethod
    def of(cls, audio: Audio, transcript: str = "") -> "Recorded":
        cell = cls(f"recording {audio.file}")
        cell.audio, cell.transcript = audio, transcript
        return cell


def audio_in(cell: str, place: str) -> Audio:
    """Return the audio that a cell names, or holds in Base64 as jsPsych writes it. `place` then serves as its name."""
    cell = cell.strip()
    if encoded := _BASE64.fullmatch(cell):
        try:
            return Audio(place, data=base64.b64decode(encoded[1]))
        except binascii.Error:
            return Audio(place, data=b"")
    return Audio(place, data=b"") if cell in _NONE else Audio(cell)


def is_audio(cell: str) -> bool:
    return cell.strip().lower().endswith(AUDIO_SUFFIXES) or bool(_BASE64.match(cell))
