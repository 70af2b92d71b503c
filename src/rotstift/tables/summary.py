"""The summary of a reading, and how messages list names and rows."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from rotstift.messages import Message

MAX_LISTED = 25
MAX_LEFT_OUT = 100
MAX_QUOTED = 60  # characters of a name or a cell in a message


class LeftOut(NamedTuple):
    """A part of the files that was not read, and why."""

    what: Message
    reason: Message

    def line(self) -> Message:
        return Message("Left out {what}: {reason}", what=self.what, reason=self.reason)


@dataclass(frozen=True, slots=True)
class Summary:
    """What a reading found and what it left out. `answers` counts every response, the `blanks` among them too."""

    platform: Message
    people: int
    items: int
    answers: int
    blanks: int
    left_out: tuple[LeftOut, ...] = ()
    notes: tuple[Message, ...] = ()

    def lines(self) -> list[Message]:
        counts = Message(
            "People: {people}. Items: {items}. Answers: {answers}, of which blank: {blanks}.",
            people=self.people,
            items=self.items,
            answers=self.answers,
            blanks=self.blanks,
        )
        source = Message("Read as: {platform}.", platform=self.platform)
        return [source, counts, *(entry.line() for entry in self.left_out), *self.notes]


def listed(names: Sequence[str], most: int = MAX_LISTED, separator: str = ", ") -> Message:
    """Join the first names, and count the rest."""
    shown = separator.join(names[:most])
    if len(names) <= most:
        return Message("{names}", names=shown)
    return Message("{names} and {count} more", names=shown, count=len(names) - most)


def quoted(names: Iterable[str], most: int = MAX_LISTED) -> Message:
    """List the distinct names, each cut short and in quotation marks."""
    return listed([f"“{name[:MAX_QUOTED]}”" for name in dict.fromkeys(names)], most)


def rows_of(file: str, numbers: Sequence[int]) -> Message:
    """Name some rows of a file."""
    if len(numbers) == 1:
        return Message("row {row} of {file}", row=numbers[0], file=file)
    return Message("rows {rows} of {file} ({count} in all)", rows=ranges(numbers), file=file, count=len(numbers))


def ranges(numbers: Iterable[int]) -> Message:
    """Return `2–5, 9` for 2, 3, 4, 5 and 9."""
    runs: list[list[int]] = []
    for number in sorted(numbers):
        if runs and number <= runs[-1][1] + 1:
            runs[-1][1] = number
        else:
            runs.append([number, number])
    return listed([str(first) if first == last else f"{first}–{last}" for first, last in runs], MAX_LEFT_OUT)
