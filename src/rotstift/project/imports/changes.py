"""What an import changes in a project, as the user is told before and after it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import NamedTuple

from rotstift.messages import Message
from rotstift.records import Scale, format_number
from rotstift.tables import quoted

# The fields of an item that a later file can change.
FIELD_NAMES = {
    "question": Message("question"),
    "references": Message("reference answers"),
    "keywords": Message("keywords"),
    "guide": Message("marking guide"),
    "stimulus": Message("stimulus"),
    "language": Message("language"),
    "part": Message("part"),
    "passage": Message("passage"),
    "maximum": Message("the platform's maximum"),
    "own": Message("own columns"),
    "span": Message("target"),
    "accepted": Message("accepted forms"),
    "structure": Message("structure"),
    "grammatical": Message("grammatical"),
    "scale": Message("scale"),
    "kind": Message("kind"),
    "weight": Message("weight"),
}


class ChangedResponse(NamedTuple):
    """A response whose text a later export replaces. `after` is empty for one that is withdrawn."""

    student: str
    item: str
    before: str
    after: str


class ChangedField(NamedTuple):
    """A field of an item, such as its references or its scale, to which an import gives another value."""

    item: str
    field: str
    before: object
    after: object

    def shown(self) -> tuple[Message, Message, Message]:
        """Return the field's name and its two values in words."""
        return FIELD_NAMES[self.field], _in_words(self.before), _in_words(self.after)


def _in_words(value: object) -> Message:
    if isinstance(value, Scale) and value.lower_is_better:
        return Message("{scale} (the lowest is the best)", scale=value)
    if isinstance(value, bool):
        return Message("yes") if value else Message("no")
    if isinstance(value, Mapping):
        value = tuple(f"{name}: {cell}" for name, cell in value.items())
    written = " | ".join(map(_entry, value)) if isinstance(value, tuple) else value
    return Message("{text}", text="–" if written in ("", None) else written)


def _entry(entry: str | tuple[float, str]) -> str:
    return entry if isinstance(entry, str) else f"{format_number(entry[0])}: {entry[1]}"


@dataclass(frozen=True, slots=True)
class Changes:
    """What an import adds to a project."""

    people: int = 0
    items: int = 0
    responses: int = 0
    changed: Sequence[ChangedResponse] = ()
    redefined: Sequence[ChangedField] = ()
    rescored: int = 0  # answers that stay, with another score or other points from the file
    own_cells: int = 0  # cells in the user's own columns that are new or differ, of learners and answers that stay
    occasions: Sequence[str] = ()  # those that the project does not have yet
    absent: int = 0  # learners of the project, on the file's occasions, whom the file lacks
    erased: int = 0  # learners in the file who were erased from the project, and are passed over
    other_items: bool = False  # the project has items, and the file none of them
    repeated: bool = False  # the file's answers were imported before, and none is added now
    older: bool = False  # they were imported before, and now take back what a later import changed
    superseded: int = 0  # answers of such a file that a later import has changed, and that stay changed
    another_test: Message | None = None  # why the file seems to belong to another test

    def summary(self) -> Message:
        counts = Message(
            "New people: {people}. New items: {items}. New answers: {answers}. Answers that changed: {changed}.",
            people=self.people,
            items=self.items,
            answers=self.responses,
            changed=len(self.changed),
        )
        if self.other_items:
            counts = Message(
                "{counts} This file has none of the project's items, so its items count on top of them. "
                "If it is the same test, download it with the same options as before.",
                counts=counts,
            )
        said = [
            Message("These answers were imported before, so none is added or changed.") if self.repeated else counts
        ]
        if self.redefined:
            said.append(Message("Items that changed: {n}.", n=len({change.item for change in self.redefined})))
        if self.rescored:
            said.append(Message("Answers with another score in the file: {n}.", n=self.rescored))
        if self.own_cells:
            said.append(Message("Cells in your own columns that are new or have changed: {n}.", n=self.own_cells))
        if self.occasions:
            said.append(Message("New occasions, each with totals of its own: {names}.", names=quoted(self.occasions)))
        if self.erased:
            said.append(Message("Rows passed over, since their learners were erased: {n}.", n=self.erased))
        return in_a_row(said)


def in_a_row(sentences: Sequence[Message]) -> Message:
    return reduce(lambda first, other: Message("{sentence} {next}", sentence=first, next=other), sentences)
