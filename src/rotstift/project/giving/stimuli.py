"""The teacher's recordings of an oral test's sentences."""

import hashlib
import io
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from rotstift.errors import InputError
from rotstift.files import FilePath
from rotstift.project.giving import amendments
from rotstift.project.giving.design import ImitationTest, ListedSentence
from rotstift.project.project import Project
from rotstift.project.storage import audio, giving
from rotstift.project.storage.giving import StimulusRecording
from rotstift.project.storage.store import Store
from rotstift.records import Audio
from rotstift.speech import RATE, decode, wav_bytes
from rotstift.tables.summary import MAX_QUOTED

MAX_STIMULUS_SECONDS = 30
# Of full scale. The learners' page takes the same level for a microphone that hears nothing.
_SILENT_BELOW = 0.01
# The silence around the speech is cut to this, so that the pause after a sentence is as long as it was set.
_MARGIN_SECONDS = 0.25
_QUIET_SHARE_OF_PEAK = 0.02


def add_recordings(project: Project, files: Mapping[str, FilePath]) -> None:
    """Store a sound file for each sentence, given by its text; all or none. They stay once the test has begun."""
    store_sounds(project, {text: playable(file) for text, file in files.items()})


def playable(file: FilePath) -> tuple[bytes, int]:
    """Return a WAV file and its milliseconds. Every browser plays it, and it has no tag that could hold the text."""
    samples, name = decode(Audio(str(file))), Path(file).name
    if (peak := np.abs(samples).max()) < _SILENT_BELOW:
        raise InputError("{file} is silent. Check the microphone, and record it again.", file=name)
    audible, margin = np.flatnonzero(np.abs(samples) >= _QUIET_SHARE_OF_PEAK * peak), round(_MARGIN_SECONDS * RATE)
    samples = samples[max(0, audible[0] - margin) : audible[-1] + 1 + margin]
    if len(samples) > MAX_STIMULUS_SECONDS * RATE:
        raise InputError(
            "{file} is longer than {most} seconds. Give each sentence a file of its own.",
            file=name,
            most=MAX_STIMULUS_SECONDS,
        )
    return wav_bytes(samples), round(1000 * len(samples) / RATE)


def store_sounds(project: Project, sounds: Mapping[str, tuple[bytes, int]]) -> None:
    """Store what `playable` has made, by the sentences' texts."""
    store = project.store
    with store.transaction():
        test = giving.read_test(store)
        if test is None or not test.oral:
            raise InputError("Only an oral test has recordings. Prepare one on the start page.")
        if unknown := sounds.keys() - {sentence.text for sentence in test.sentences}:
            raise InputError("“{text}” is no sentence of this test. Reload the page.", text=min(unknown)[:MAX_QUOTED])
        if giving.has_begun(store) and sounds.keys() & giving.stimulus_recordings(store).keys():
            raise InputError("The test has begun, so its recordings stay. Prepare a new test.")
        for text, (sound, milliseconds) in sounds.items():
            digest = hashlib.sha256(sound).hexdigest()
            audio.write(store, audio.pieces_of(digest, io.BytesIO(sound)))
            giving.write_stimulus_recording(store, text, StimulusRecording(digest, milliseconds))
    amendments.note(project)
    audio.sweep(store)


def read_sound(store: Store, digest: str) -> bytes:
    return b"".join(piece for *_, piece in audio.read(store, digest))


def unrecorded(store: Store, test: ImitationTest) -> list[ListedSentence]:
    recorded = giving.stimulus_recordings(store)
    return [sentence for sentence in test.sentences if test.oral and sentence.text not in recorded]


def check_recorded(store: Store, test: ImitationTest) -> None:
    if lacking := unrecorded(store, test):
        raise InputError(
            "Sentences without a recording: {n}, the first being “{text}”. Add their recordings under Prepare.",
            n=len(lacking),
            text=lacking[0].text[:MAX_QUOTED],
        )
