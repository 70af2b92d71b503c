"""From recordings to transcripts, one after the other."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import PurePath
from typing import TypeVar

import numpy as np

from rotstift.errors import InputError
from rotstift.language import get_language
from rotstift.messages import Message
from rotstift.records import Audio
from rotstift.speech.decoding import RATE, Samples, decode
from rotstift.speech.differences import spoken_words
from rotstift.speech.hearing import Hearing
from rotstift.speech.recogniser import MAX_SPEECH_SECONDS, Recogniser
from rotstift.speech.weighing import weigh
from rotstift.speech.whisper import speech_model

Given = TypeVar("Given")
Made = TypeVar("Made")
_FAINT_CHANCE = 0.5  # that of a blank, where something was there that might have been speech


def hear(audio: Audio, stimulus: str, language: str, recogniser: Recogniser | None = None) -> Hearing:
    """Transcribe one response. A file that is missing, damaged or too long gives a `problem`, and raises nothing."""
    recogniser = recogniser or speech_model()
    if audio.uncut:
        problem = Message(
            "This response was not found in {file}. Mark where it is, or score it yourself.",
            file=PurePath(audio.file).name,
        )
        return Hearing(chance=0.0, problem=problem)
    try:
        samples = decode(audio)
    except InputError as error:
        return Hearing(chance=0.0, problem=error.message)
    return _hear_samples(samples, PurePath(audio.file).name, stimulus, language, recogniser)._replace(
        model=recogniser.name
    )


def hear_all(recordings: Iterable[tuple[Audio, str, str]], recogniser: Recogniser | None = None) -> Iterator[Hearing]:
    """Yield a hearing for each audio, stimulus and language, in their order. Only a few are in memory at a time."""
    recogniser = recogniser or speech_model()
    return side_by_side(lambda one: hear(*one, recogniser), recordings, recogniser.workers)


def side_by_side(work: Callable[[Given], Made], tasks: Iterable[Given], workers: int) -> Iterator[Made]:
    """Do the tasks in threads, and yield the results in order, without reading far ahead."""
    pool = ThreadPoolExecutor(workers)
    running: deque[Future[Made]] = deque()
    try:
        for task in tasks:
            running.append(pool.submit(work, task))
            if len(running) > workers:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def _hear_samples(samples: Samples, name: str, stimulus: str, language: str, recogniser: Recogniser) -> Hearing:
    # Whisper invents text for silence, so it gets only what holds speech. Faint speech beside clear speech counts.
    stretches = recogniser.find_speech(samples, faint=True)
    if not stretches:
        return Hearing()
    if not recogniser.find_speech(samples):
        return Hearing(chance=_FAINT_CHANCE)
    speech = np.concatenate([samples[start:end] for start, end in stretches])
    if len(speech) > MAX_SPEECH_SECONDS * RATE:
        problem = Message(
            "{file} holds more than {most} seconds of speech. A person must score it.",
            file=name,
            most=MAX_SPEECH_SECONDS,
        )
        return Hearing(chance=0.0, problem=problem)
    clip = recogniser.take_in(speech, language)
    free = clip.transcribe(digits=any(map(str.isdigit, stimulus)))
    if not spoken_words(free.text):
        return Hearing(chance=_FAINT_CHANCE)
    return weigh(clip, free, stimulus, get_language(language))
