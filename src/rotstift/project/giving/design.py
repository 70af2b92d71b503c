"""An imitation test as the teacher has set it up, and what is recorded about each answer."""

import random
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import NamedTuple

from rotstift.errors import InputError

MAX_SENTENCES = 200
MAX_INSTRUCTION_CHARACTERS = 5000
MAX_LETTERS = 80
_MOST_SECONDS = 600
_LEAST_SECONDS = 0.1
# Below the longest response that is heard, whatever the extra time.
MAX_SPEAKING_MS = 100_000


class ListedSentence(NamedTuple):
    """One sentence of a test. `id` is its item's; a practice sentence has no item, and never counts."""

    id: str
    text: str
    practice: bool = False


class Duration(NamedTuple):
    """A time that grows with the sentence, in seconds."""

    base: float
    per_syllable: float = 0.0

    def milliseconds(self, syllables: int, extra_percent: int = 0) -> int:
        return round((self.base + self.per_syllable * syllables) * (100 + extra_percent) * 10)


class Times(NamedTuple):
    """How long one sentence is shown or played, how long the pause after it lasts, and how long the answer may take."""

    display_ms: int
    pause_ms: int
    answer_ms: int


class Measured(NamedTuple):
    """What the browser measured during one sentence. `first_key_ms` is None if nothing was typed."""

    cut_off: bool
    display_ms: int
    pause_ms: int
    answer_ms: int
    first_key_ms: int | None
    window_leavings: int
    away_ms: int
    reloads: int


# What exports say about each response, after its place in the learner's order.
TIMING_COLUMNS = ("position", *Measured._fields, *(f"planned_{name}" for name in Times._fields))


class Ending(StrEnum):
    """What learners see after their last sentence."""

    NOTHING = "nothing"
    TOTAL = "total"
    SENTENCES = "sentences"


_TYPING_TIME = Duration(15.0, 1.5)
_SPEAKING_TIME = Duration(6.0, 0.5)


@dataclass(frozen=True, slots=True)
class ImitationTest:
    """The sentences and how they are given. The paper names no times, so the defaults are our assumption.

    `language` is found from the sentences if it is empty, and `letters` from the language if it is None.
    With `names`, a learner may enter a name in place of a code. In an `oral` test, they hear and speak.
    """

    sentences: tuple[ListedSentence, ...]
    language: str = ""
    instructions: str = ""
    display: Duration = Duration(1.5, 0.25)  # noqa: RUF009
    pause: Duration = Duration(2.0, 0.05)  # noqa: RUF009
    answer: Duration = _TYPING_TIME
    shuffled: bool = False
    ending: Ending = Ending.NOTHING
    names: bool = False
    letters: str | None = None
    oral: bool = False

    def __post_init__(self) -> None:
        if len(self.sentences) > MAX_SENTENCES:
            raise InputError("A test may have {most} sentences. Remove some.", most=MAX_SENTENCES)
        if not all(0 <= part <= _MOST_SECONDS for part in (*self.display, *self.pause, *self.answer)):
            raise InputError("Each time must be between 0 and {most} seconds.", most=_MOST_SECONDS)
        if min(sum(self.display), sum(self.answer)) < _LEAST_SECONDS:
            raise InputError("Display and answer each need at least {least} seconds.", least=_LEAST_SECONDS)
        if len(self.instructions) > MAX_INSTRUCTION_CHARACTERS:
            raise InputError("The instructions may have {most} characters.", most=MAX_INSTRUCTION_CHARACTERS)
        if len(self.letters or "") > MAX_LETTERS:
            raise InputError("There may be {most} buttons for letters. Remove some.", most=MAX_LETTERS)
        if self.ending not in set(Ending):
            raise InputError("Learners can see nothing, their total, or each sentence.")
        if self.oral and self.ending != Ending.NOTHING:
            raise InputError("An oral test shows learners no scores, since their recordings are heard later.")

    def as_oral(self) -> "ImitationTest":
        """Return the oral form. It has a time for speaking in place of the default for typing."""
        return replace(self, oral=True, answer=_SPEAKING_TIME if self.answer == _TYPING_TIME else self.answer)

    @property
    def practice(self) -> list[ListedSentence]:
        return [sentence for sentence in self.sentences if sentence.practice]

    @property
    def counted(self) -> list[ListedSentence]:
        return [sentence for sentence in self.sentences if not sentence.practice]

    def order(self, seed: str) -> list[ListedSentence]:
        """Return the sentences as one learner gets them, the practice first. The same seed gives the same order."""
        counted = self.counted
        if self.shuffled:
            random.Random(seed).shuffle(counted)
        return [*self.practice, *counted]

    def times(self, syllables: int, extra_percent: int = 0, recording_ms: int = 0) -> Times:
        """Return a sentence's times. Extra time is for reading and answering: a longer pause would be a burden."""
        answer = self.answer.milliseconds(syllables, extra_percent)
        return Times(
            recording_ms if self.oral else self.display.milliseconds(syllables, extra_percent),
            self.pause.milliseconds(syllables),
            min(answer, MAX_SPEAKING_MS) if self.oral else answer,
        )
