"""The recordings of an import. Each stands in the log under a label, which changes whenever its audio does."""

import hashlib
import io
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import lru_cache
from pathlib import Path, PureWindowsPath
from typing import Any, BinaryIO, NamedTuple

from rotstift.errors import InputError
from rotstift.imitation import fitting_rubric
from rotstift.project.kinds.spoken import Fault
from rotstift.project.storage import audio, recordings
from rotstift.project.storage.recordings import Recording
from rotstift.project.storage.responses import ResponseKey, StoredResponse
from rotstift.project.storage.store import Store, fingerprint
from rotstift.records import Audio, Response
from rotstift.speech import MAX_RECORDING_MEGABYTES
from rotstift.tables import Sitting
from rotstift.tables.reading.recorded import AUDIO_SUFFIXES

_LABEL = "[recording {}]"
_LABEL_DIGITS = 16


class Arriving(NamedTuple):
    """A response's audio with the digest of its bytes, or else a fault. `given` is a person's transcript."""

    audio: Audio
    digest: str | None
    fault: str
    given: str

    @classmethod
    def of(cls, sound: Audio, given: str = "") -> "Arriving":
        try:
            # Raters are sent a recording as it is, so a table must not bring in any other file of this machine.
            if sound.data is None and not sound.file.lower().endswith(AUDIO_SUFFIXES):
                return cls(sound, None, Fault.MISSING, given)
            state = None if sound.data is not None else Path(sound.file).stat()
            if not 0 < (state.st_size if state else len(sound.data or b"")) <= MAX_RECORDING_MEGABYTES * 2**20:
                return cls(sound, None, Fault.UNREADABLE, given)
            if state:
                return cls(sound, _digest_of(sound.file, state.st_size, state.st_mtime_ns), "", given)
            return cls(sound, hashlib.sha256(sound.data or b"").hexdigest(), "", given)
        except (OSError, ValueError):
            return cls(sound, None, Fault.MISSING, given)

    def label(self, learner: object, item: object) -> str:
        parts = learner, item, self.digest or self.fault, self.audio.start, self.audio.end, self.given
        return _LABEL.format(fingerprint(*map(str, parts))[:_LABEL_DIGITS])

    def open(self) -> BinaryIO:
        return Path(self.audio.file).open("rb") if self.audio.data is None else io.BytesIO(self.audio.data)

    def row(self, text: int) -> Recording:
        sound = self.audio
        row = Recording(text, PureWindowsPath(sound.file).name, given=self.given or None, fault=self.fault)
        if sound.uncut:
            return row._replace(whole=self.digest)
        if sound.start or sound.end is not None:
            return row._replace(whole=self.digest, cut_start=sound.start, cut_end=sound.end)
        return row._replace(clip=self.digest)


@lru_cache(maxsize=2**14)  # the import page compares the same files with the project again and again
def _digest_of(file: str, *_state: int) -> str:
    with Path(file).open("rb") as opened:
        return hashlib.file_digest(opened, "sha256").hexdigest()


def labelled(sitting: Sitting, stored: Mapping[ResponseKey, StoredResponse]) -> tuple[Sitting, dict[str, Arriving]]:
    """Return the sitting with a label as each spoken response's text, and the recordings by their labels.

    A file that is missing now leaves the `stored` recording as it is: latecomers' table comes with their files only.
    """
    arriving: dict[str, Arriving] = {}

    def with_label(response: Response) -> Response:
        if response.audio is None:
            return response
        found = Arriving.of(response.audio, response.text)
        earlier = stored.get((response.student, response.item, 0))
        if found.fault == Fault.MISSING and earlier and earlier.text.startswith(_LABEL.partition("{")[0]):
            return replace(response, text=earlier.text)
        label = found.label(response.student, response.item)
        arriving[label] = found
        return replace(response, text=label)

    if not any(response.audio for response in sitting.responses):
        return sitting, arriving
    return replace(sitting, responses=list(map(with_label, sitting.responses))), arriving


def store_audio(store: Store, arriving: Iterable[Arriving]) -> None:
    """Copy the files into the project, ahead of the transaction that attaches them."""
    audio.write(store, _pieces({found.digest: found for found in arriving if found.digest}))


def _pieces(files: Mapping[str, Arriving]) -> Iterator[audio.Piece]:
    for digest, found in files.items():
        try:
            with found.open() as file:
                yield from audio.pieces_of(digest, file)
        except OSError as error:
            raise InputError(
                "{file} could not be copied into the project ({cause}). Nothing was imported.",
                file=found.audio.file,
                cause=error.strerror or error,
            ) from error


def attach(store: Store, arriving: Mapping[str, Arriving]) -> None:
    """Give each new text that is one of these labels its recording."""
    if arriving:
        texts = recordings.unattached(store, _LABEL.format("%"))
        recordings.write(store, (arriving[label].row(text) for text, label in texts if label in arriving))


def with_oral_rubric(sitting: Sitting, settings: dict[str, Any]) -> dict[str, Any]:
    """Return a new project's settings, with the rubric for oral tests if it has recordings and they name none."""
    if any(response.audio for response in sitting.responses):
        return {"rubric": fitting_rubric(sitting.items, (), spoken=True)} | settings
    return settings


def without_stimulus(item: str) -> InputError:
    return InputError(
        "Item {item} has recordings, so it must be an imitation item with its stimulus. "
        "Give the stimuli in a column “stimulus”, or in an items table.",
        item=item,
    )
