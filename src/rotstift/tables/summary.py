"""What an import found, and what it left out and why."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from rotstift.messages import Message

MAX_LISTED = 25
MAX_LEFT_OUT = 100
_FEW_FILES = 3


class LeftOut(NamedTuple):
    what: Message
    reason: Message

    def line(self) -> Message:
        return Message("Left out {what}: {reason}", what=self.what, reason=self.reason)


@dataclass(frozen=True, slots=True)
class Summary:
    """`answers` counts every response, the `blanks` among them too."""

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
    """Names in a row, however many there are."""
    shown = separator.join(names[:most])
    if len(names) <= most:
        return Message("{names}", names=shown)
    return Message("{names} and {count} more", names=shown, count=len(names) - most)


def quoted(names: Iterable[str], most: int = MAX_LISTED) -> Message:
    return listed([f"“{name[:60]}”" for name in dict.fromkeys(names)], most)


def files_of(faults: Sequence[tuple[str, Message]]) -> LeftOut:
    """Whole files with faults of one kind. Each may be a person's answers, so many are named."""
    (file, reason), *others = faults
    if not others:
        return LeftOut(Message("the file {file}", file=file), reason)
    names = listed([name for name, _ in faults], MAX_LEFT_OUT)
    return LeftOut(
        Message("{count} files ({names})", count=len(faults), names=names),
        Message("all for the same reason as the first. {reason}", reason=reason),
    )


def sheets_in(files: Mapping[str, Sequence[str]]) -> Message:
    names = quoted(name for sheets in files.values() for name in sheets)
    return Message("sheets {names} of {file}", names=names, file=listed([*files], _FEW_FILES))


def rows_in(files: Mapping[str, Sequence[int]]) -> Message:
    """The rows of one file are listed, those of several are counted."""
    if len(files) > 1:
        return Message(
            "{count} rows in {files} files or sheets ({names})",
            count=sum(map(len, files.values())),
            files=len(files),
            names=listed([*files], _FEW_FILES),
        )
    ((file, numbers),) = files.items()
    return rows_of(file, numbers)


def rows_of(file: str, numbers: Sequence[int]) -> Message:
    if len(numbers) == 1:
        return Message("row {row} of {file}", row=numbers[0], file=file)
    return Message("rows {rows} of {file} ({count} in all)", rows=ranges(numbers), file=file, count=len(numbers))


def ranges(numbers: Iterable[int]) -> Message:
    """`2–5, 9` for 2, 3, 4, 5 and 9."""
    runs: list[list[int]] = []
    for number in sorted(numbers):
        if runs and number <= runs[-1][1] + 1:
            runs[-1][1] = number
        else:
            runs.append([number, number])
    return listed([str(first) if first == last else f"{first}–{last}" for first, last in runs], MAX_LEFT_OUT)
