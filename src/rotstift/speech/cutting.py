"""Cutting one recording of a whole test into responses.

Each stretch of speech is transcribed freely. The likeliest path through the items then says which stretches are played
stimuli, which are responses, and which are other talk. The items may come in any order, and some may be missing.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from rapidfuzz import fuzz

from rotstift.records import Audio, Progress
from rotstift.speech.decoding import RATE, decode
from rotstift.speech.differences import keys, spoken_words
from rotstift.speech.hearing import Hearing
from rotstift.speech.listening import side_by_side
from rotstift.speech.recogniser import Recogniser
from rotstift.speech.whisper import speech_model

# The chance that a cut is right where the recording allows another.
UNSURE = 0.5

_UNRELATED = 0.5  # the likeness that unrelated sentences reach
_PLAYED_FROM = 0.75  # a played stimulus is heard with few faults
_PAUSE_IN_STIMULUS = 1.0  # seconds
_LONGEST_PAUSE = 4.0  # within a response
_LONGEST_WAIT = 15.0  # for a response to begin
_SILENT_SECONDS = 3.0  # of the cut for a response without speech
# What a path pays for a skipped item, for any other order, and for each stretch that belongs to no item.
_SKIP, _JUMP, _TALK = 0.08, 0.2, 0.03


class Cut(NamedTuple):
    """Where a response is, in seconds. `chance` is that of this being the right place."""

    start: float
    end: float
    chance: float = 1.0

    def of(self, audio: Audio) -> Audio:
        """Return this part of the recording."""
        return Audio(audio.file, self.start, self.end, audio.data)

    def doubted(self, hearing: Hearing) -> Hearing:
        """Return the hearing of this part, with the doubt about its place added."""
        others = tuple((text, round(chance * self.chance, 3)) for text, chance in hearing.others)
        return hearing._replace(chance=round(hearing.chance * self.chance, 3), others=others)


class Utterance(NamedTuple):
    """A stretch of speech, in seconds, and the letters of what was heard in it."""

    start: float
    end: float
    letters: str


def cut_recording(
    audio: Audio,
    stimuli: Sequence[str],
    language: str,
    recogniser: Recogniser | None = None,
    *,
    played: bool | None = None,
    progress: Progress | None = None,
) -> list[Cut | None]:
    """Return where the response to each stimulus is, or None for an item that is not in the recording.

    `played` says whether the stimuli can be heard in it; by default the recording tells. A missing or damaged file is
    an InputError.
    """
    recogniser = recogniser or speech_model()
    samples = decode(Audio(audio.file, data=audio.data, uncut=True))
    stretches = recogniser.find_speech(samples)
    digits = any(map(str.isdigit, "".join(stimuli)))
    texts = side_by_side(
        lambda one: recogniser.take_in(samples[one.start : one.end], language).transcribe(digits).text,
        stretches,
        recogniser.workers,
    )
    utterances = []
    for done, ((start, end), text) in enumerate(zip(stretches, texts, strict=True), 1):
        utterances.append(Utterance(start / RATE, end / RATE, _letters(text)))
        if progress:
            progress(done, len(stretches))
    return find_cuts(utterances, [_letters(stimulus) for stimulus in stimuli], len(samples) / RATE, played)


def _letters(text: str) -> str:
    return " ".join(keys(spoken_words(text)))


class _ItemTurn(NamedTuple):
    """An item's utterances: from `first` its played stimulus, and from `answer` to `end` the response."""

    item: int
    first: int
    answer: int
    end: int


def find_cuts(
    utterances: Sequence[Utterance], stimuli: Sequence[str], seconds: float, played: bool | None
) -> list[Cut | None]:
    """Place the responses among the utterances of a recording of so many seconds."""
    likeness = _Likeness(utterances, stimuli)
    unsure = False
    if played is None:
        # Only a sentence that comes twice shows that the stimuli can be heard, and only a flawed one that they cannot.
        with_stimuli, without = _turns(likeness, played=True), _turns(likeness, played=False)
        echoed = sum(likeness.of(turn.answer, turn.end)[turn.item] > _UNRELATED for turn in with_stimuli)
        flawed = len({turn.item for turn in without} - {turn.item for turn in with_stimuli})
        played = echoed > flawed or (not flawed and 2 * sum(t.answer < t.end for t in with_stimuli) > len(with_stimuli))
        unsure = abs(echoed - flawed) < min(2, len(stimuli))
    turns = _turns(likeness, played)
    cuts: list[Cut | None] = [None] * len(stimuli)
    for turn in turns:
        # Of an item that was played again, the later response counts.
        doubtful = unsure or cuts[turn.item] is not None or _is_doubtful(turn, turns, likeness)
        if turn.answer < turn.end:
            start, end = utterances[turn.answer].start, utterances[turn.end - 1].end
        elif cuts[turn.item]:
            continue
        else:
            start = utterances[turn.end - 1].end
            end = min(start + _SILENT_SECONDS, utterances[turn.end].start if turn.end < len(utterances) else seconds)
        if end > start:
            cuts[turn.item] = Cut(round(start, 2), round(end, 2), UNSURE if doubtful else 1.0)
    return cuts


class _Likeness:
    """How much each run of utterances resembles each stimulus."""

    def __init__(self, utterances: Sequence[Utterance], stimuli: Sequence[str]) -> None:
        self.utterances, self.stimuli = utterances, stimuli
        self._known: dict[tuple[int, int], NDArray[np.float64]] = {}

    def letters(self, first: int, end: int) -> str:
        return " ".join(one.letters for one in self.utterances[first:end])

    def of(self, first: int, end: int) -> NDArray[np.float64]:
        if (first, end) not in self._known:
            said = self.letters(first, end)
            self._known[first, end] = np.array([fuzz.ratio(said, stimulus) / 100 for stimulus in self.stimuli])
        return self._known[first, end]

    def ends(self, first: int, pause: float, most: int) -> list[int]:
        """Return where a run from `first` may end, if it has no longer pause and at `most` so many utterances."""
        ends = [first + 1] if first < len(self.utterances) else []
        while ends and ends[-1] < len(self.utterances) and len(ends) < most and self.pause(ends[-1]) <= pause:
            ends.append(ends[-1] + 1)
        return ends

    def pause(self, before: int) -> float:
        return self.utterances[before].start - self.utterances[before - 1].end


def _turns(likeness: _Likeness, played: bool) -> list[_ItemTurn]:
    """Return the turns on the best path. `worth` has the best up to each utterance, by the last item."""
    count, items = len(likeness.utterances), len(likeness.stimuli)
    steps = np.arange(items)[np.newaxis] - np.arange(-1, items)[:, np.newaxis]  # from the last item, or from none
    fees = np.where(steps >= 1, np.minimum((steps - 1) * _SKIP, _JUMP), _JUMP)
    worth = np.full((count + 1, items + 1), -np.inf)
    worth[0, 0] = 0
    came: dict[tuple[int, int], tuple[int, _ItemTurn | None]] = {}
    for first in range(count):
        for last in np.flatnonzero(worth[first] - _TALK > worth[first + 1]).tolist():
            worth[first + 1, last], came[first + 1, last] = worth[first, last] - _TALK, (last, None)
        entering = worth[first][:, np.newaxis] - fees
        lasts, bases = entering.argmax(axis=0), entering.max(axis=0)
        for answer, end, gains in _shapes(likeness, first, played):
            for item in np.flatnonzero(bases + gains > worth[end, 1:]).tolist():
                worth[end, item + 1] = bases[item] + gains[item]
                came[end, item + 1] = int(lasts[item]), _ItemTurn(item, first, answer, end)
    turns, at, last = [], count, int(worth[count].argmax())
    while at:
        last, turn = came[at, last]
        turns += [turn] if turn else []
        at = turn.first if turn else at - 1
    return turns[::-1]


def _shapes(likeness: _Likeness, first: int, played: bool) -> list[tuple[int, int, NDArray[np.float64]]]:
    """Return the turns that may begin at an utterance: where the response starts and ends, and the worth by item."""
    if not played:
        return [(first, end, _as_response(likeness, first, end)) for end in likeness.ends(first, _LONGEST_PAUSE, 6)]
    shapes = []
    for answer in likeness.ends(first, _PAUSE_IN_STIMULUS, 3):
        heard = likeness.of(first, answer)
        gains = np.where(heard >= _PLAYED_FROM, heard - _UNRELATED, -np.inf)
        shapes.append((answer, answer, gains))
        if heard.max() >= _PLAYED_FROM and answer < len(likeness.utterances) and likeness.pause(answer) < _LONGEST_WAIT:
            ends = likeness.ends(answer, _LONGEST_PAUSE, 6)
            shapes += [(answer, end, gains + _as_response(likeness, answer, end)) for end in ends]
    return shapes


def _as_response(likeness: _Likeness, first: int, end: int) -> NDArray[np.float64]:
    """Return the worth of a run as each item's response. A false start costs nothing, and is better kept than lost."""
    parts = [likeness.of(start, stop) for start in range(first, end) for stop in range(start + 1, end + 1)]
    best: NDArray[np.float64] = np.max(parts, axis=0, initial=_UNRELATED)
    return best - _UNRELATED


def _is_doubtful(turn: _ItemTurn, turns: Sequence[_ItemTurn], likeness: _Likeness) -> bool:
    """Return whether a cut rests on its place alone, may hold other talk, or has speech beside it that went unused."""
    following = next((other.first for other in turns if other.first >= turn.end), len(likeness.utterances))
    if following > turn.end and likeness.pause(turn.end) < _LONGEST_WAIT:
        return True
    if turn.answer == turn.end:
        # What seems to be a stimulus without a response may be the response to one that was misheard.
        earlier = max((other.end for other in turns if other.end <= turn.first), default=0)
        unused = earlier < turn.first or likeness.of(turn.first - 1, turn.first)[turn.item] > _UNRELATED
        return turn.first > 0 and bool(unused) and likeness.pause(turn.first) < _LONGEST_WAIT
    said, stimulus = likeness.letters(turn.answer, turn.end), likeness.stimuli[turn.item]
    if len(said) > 1.5 * len(stimulus):
        return True
    return turn.first == turn.answer and bool(likeness.of(turn.answer, turn.end)[turn.item] <= _UNRELATED + 0.1)
