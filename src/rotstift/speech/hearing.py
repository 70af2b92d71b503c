"""What hearing one response gives: a transcript, the doubt in it, or the reason why there is none."""

import json
from typing import NamedTuple

from rotstift.messages import Message

DOUBTFUL_FROM = 0.2  # the chance of being wrong from which a word is marked


class Doubt(NamedTuple):
    """The chance that the word between two characters of a transcript is wrong, or that one is missing before it."""

    start: int
    end: int
    chance: float


class Hearing(NamedTuple):
    """The machine's transcript of a response. It is empty for silence, and where there is a `problem`.

    `chance` is that of the transcript being right, and `others` are the likeliest other transcripts with theirs. What
    these leave of 1 belongs to transcripts that nobody has thought of. `doubts` has an entry for each word.
    """

    text: str = ""
    chance: float = 1.0
    others: tuple[tuple[str, float], ...] = ()
    doubts: tuple[Doubt, ...] = ()
    model: str = ""
    problem: Message | None = None

    def doubtful_words(self) -> list[str]:
        return [self.text[start:end] for start, end, chance in self.doubts if chance >= DOUBTFUL_FROM]

    def to_json(self) -> str:
        """Write the fields as a list. Projects store it, so their order is fixed."""
        return json.dumps(self, default=_written, separators=(",", ":"))

    @classmethod
    def from_json(cls, text: str) -> "Hearing":
        transcript, chance, others, doubts, model, problem = json.loads(
            text, object_hook=lambda fields: Message(fields.pop(""), **fields)
        )
        return cls(transcript, chance, tuple(map(tuple, others)), tuple(Doubt(*one) for one in doubts), model, problem)


def _written(value: object) -> object:
    return {"": value.template, **value.values} if isinstance(value, Message) else str(value)
