"""What the files for gradebooks share: who is in them, their columns of points, and the steps of an upload.

Such a file has a row per account and no empty grade, since an import would erase the earlier one for it.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from rotstift.errors import OutputError
from rotstift.messages import Message
from rotstift.records import Item, Person
from rotstift.tables.formats.formula_guard import mask
from rotstift.tables.summary import quoted
from rotstift.tables.writing.cells import Cell
from rotstift.tables.writing.class_list import ClassList


class UploadStep(NamedTuple):
    """One thing to do in a gradebook, and the entries that it takes."""

    text: Message
    entries: Sequence[Message] = ()


class GradebookFile(NamedTuple):
    """A file for a gradebook, whose rows are made on demand, and the steps that bring it in."""

    headers: Sequence[str]
    rows: Iterator[Sequence[Cell]]
    steps: Sequence[UploadStep]


class Accounts(NamedTuple):
    """By what a gradebook knows learners, and each one's key by their id. That is empty for those who have none."""

    label: Message
    keys: Mapping[str, str]

    def usable(self) -> set[str]:
        """Return whose key is theirs alone, and stays as it is in a CSV file."""
        counts = Counter(key.casefold() for key in self.keys.values())
        return {
            learner for learner, key in self.keys.items() if key and counts[key.casefold()] == 1 and mask(key) == key
        }


class Gradebook(NamedTuple):
    """A platform's gradebook. `upload` takes a class list that holds only those who are sent, and a language."""

    name: str
    accounts: Callable[[Sequence[Person], Sequence[Item]], Accounts]
    upload: Callable[[ClassList, Accounts, str], GradebookFile]
    without_accounts: Message


class PointsColumn(NamedTuple):
    """The total, or a part's subtotal, of each learner who is sent. All lie between `least` and `most`."""

    part: str
    name: str  # in the gradebook
    points: Mapping[str, float]
    least: float
    most: float


def recipients(accounts: Accounts, listed: ClassList) -> set[str]:
    """Return who is in the file: those with an account and a complete total that counts no item twice."""
    complete = {learner for learner, total in listed.sums.totals.items() if not total.ungraded}
    return (accounts.usable() & complete) - listed.sums.repeating


def upload_to(gradebook: Gradebook, listed: ClassList, language: str, notes: list[Message]) -> GradebookFile:
    """Return one occasion's upload. `notes` holds what is known of incomplete totals, and gains who is left out."""
    accounts = gradebook.accounts(listed.people, listed.sums.items)
    if not any(accounts.keys.values()):
        raise OutputError(gradebook.without_accounts.template)
    usable = accounts.usable()
    if unmatched := [learner.id for learner in listed.people if learner.id not in usable]:
        notes.append(
            Message(
                "These people are not in the file, as their “{key}” is missing or shared: {names}.",
                key=accounts.label,
                names=quoted(unmatched),
            )
        )
    if repeating := sorted(listed.sums.repeating.intersection(accounts.keys)):
        notes.append(
            Message(
                "These people are not in the file, as their total counts an item twice: {names}.",
                names=quoted(repeating),
            )
        )
    if not (sent := recipients(accounts, listed)):
        raise OutputError(
            "Nobody has a complete total that {gradebook} can match, so there is no file. {reason}",
            gradebook=gradebook.name,
            reason=notes[0] if notes else Message("Finish grading, or export the totals instead."),
        )
    return gradebook.upload(listed.only(sent), accounts, language)


def item_name(listed: ClassList, what: str) -> str:
    """Return the name of a gradebook's item, which tells it from the quiz and from other tests and occasions."""
    occasion = listed.people[0].occasion
    return f"{listed.outline.title}{f' [{occasion}]' if occasion else ''}: {what}"


def left_out(listed: ClassList) -> list[str]:
    return [*listed.outline.left_out, *(item.id for item in listed.sums.items if not item.weight)]


def points_columns(listed: ClassList, language: str) -> list[PointsColumn]:
    """Return the total, and each part that gives points and that everyone has."""
    total = Message("Total without some questions") if left_out(listed) else Message("Total")
    columns = []
    for part, sums in {"": listed.sums.totals, **listed.sums.subtotals}.items():
        if all(learner.id in sums for learner in listed.people):
            own = {learner.id: sums[learner.id] for learner in listed.people}
            # A platform's marks may lie outside their scale.
            ends = [end for one in own.values() for end in (one.points, one.least, one.most) if not math.isnan(end)]
            least, most = min(0.0, *ends), max(0.0, *ends)
            name = item_name(listed, (Message("Part {part}", part=part) if part else total).text(language))
            if least < most or not part:
                points = {learner: one.points for learner, one in own.items()}
                columns.append(PointsColumn(part, name, points, least, most if least < most else 1.0))
    return columns


def about_left_out(listed: ClassList) -> list[UploadStep]:
    """Return the warning that the total is not the test's, if it is not."""
    if not (items := left_out(listed)):
        return []
    warning = Message(
        "This is not the total of the whole test, since it leaves out {items}. Do not let it replace the quiz's "
        "grade. If those questions give points, count them on Items first.",
        items=quoted(items),
    )
    return [UploadStep(warning)]
