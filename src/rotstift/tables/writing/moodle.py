"""The file for Moodle's grade import, and the steps that bring it into manual grade items.

Moodle cuts a grade to its item's range without a warning, fails on one above 100, and renders the HTML in feedback.
"""

import html
import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from rotstift.messages import Message
from rotstift.records import Item, Person
from rotstift.tables.formats.formula_guard import mask
from rotstift.tables.reading.roles import DETAILS
from rotstift.tables.reading.table import one_line
from rotstift.tables.writing.cells import Cell
from rotstift.tables.writing.class_list import LEAVES_OUT, ClassList
from rotstift.tables.writing.gradebook import (
    Accounts,
    Gradebook,
    GradebookFile,
    PointsColumn,
    UploadStep,
    about_left_out,
    item_name,
    left_out,
    points_columns,
)

_HIGHEST_GRADE = 100
_DECIMALS = 5  # that Moodle keeps
_LABELS = {"email": Message("Email address"), "idnumber": Message("ID number"), "username": Message("Username")}
_IGNORE = Message("Ignore")


class _MappedColumn(NamedTuple):
    """A column with each learner's cell, what it is mapped to, and what has to be created for it."""

    header: str
    cell: Callable[[str], Cell]
    target: Message
    item: Message | None = None
    scale: Message | None = None


def _accounts(people: Sequence[Person], _: Sequence[Item]) -> Accounts:
    """Return the detail that tells most learners apart."""
    role = max(DETAILS, key=lambda role: len({learner.details.get(role, "") for learner in people} - {""}))
    return Accounts(_LABELS[role], {learner.id: learner.details.get(role, "") for learner in people})


def _upload(listed: ClassList, accounts: Accounts, language: str) -> GradebookFile:
    sums = points_columns(listed, language)
    columns = [column for found in sums for column in _graded(found, language)]
    if listed.levels is not None:
        columns.append(_level(listed, language))
    header = Message("Feedback").text(language)
    columns.append(
        _MappedColumn(header, lambda learner: _feedback(listed, learner, language), _feedback_for(sums[0].name))
    )
    rows = ([accounts.keys[who.id], *(column.cell(who.id) for column in columns)] for who in listed.people)
    headers = [accounts.label.text(language), *(column.header for column in columns)]
    return GradebookFile(headers, rows, [*about_left_out(listed), *_steps(accounts.label, columns)])


def _graded(found: PointsColumn, language: str) -> Iterator[_MappedColumn]:
    """Yield a column of points, or of percentages if the points can pass 100. The total's points are always there."""
    header, target = Message("Part {part}", part=found.part) if found.part else Message("Points"), _named(found.name)
    if found.most <= _HIGHEST_GRADE:
        least, most = math.floor(found.least * 10**_DECIMALS), math.ceil(round(found.most * 10**_DECIMALS, 1))
        item = _value_item(found.name, least / 10**_DECIMALS, most / 10**_DECIMALS)
        yield _MappedColumn(header.text(language), found.points.__getitem__, target, item)
        return
    if not found.part:
        yield _MappedColumn(header.text(language), found.points.__getitem__, _IGNORE)
    shares = {learner: round(points / found.most * 100, _DECIMALS) for learner, points in found.points.items()}
    item = Message(
        "{item} It holds the percentage of {most} points, since Moodle refuses a grade above 100.",
        item=_value_item(found.name, float(math.floor(found.least / found.most * 100)), 100.0),
        most=found.most,
    )
    yield _MappedColumn(Message("{what} in percent", what=header).text(language), shares.__getitem__, target, item)


def _value_item(name: str, least: float, most: float) -> Message:
    return Message(
        "“{name}”: grade type Value, maximum grade {most}, minimum grade {least}.", name=name, least=least, most=most
    )


def _level(listed: ClassList, language: str) -> _MappedColumn:
    """Return the column of levels. A provisional one has a name of its own, since an empty cell would erase."""
    header, levels = Message("Level").text(language), listed.levels or {}
    name = item_name(listed, header)

    def spelt(level: str, provisional: bool) -> str:
        return Message("{level} (provisional)", level=level).text(language) if provisional else level

    def cell(learner: str) -> str:
        return spelt(levels[learner], learner in listed.provisional)

    if not all(map(_fits_a_scale, listed.level_names)):
        item = Message("“{name}”: grade type Text.", name=name)
        return _MappedColumn(header, lambda learner: _as_html([cell(learner)]), _feedback_for(name), item)
    grades = ", ".join(spelt(level, provisional) for level in listed.level_names for provisional in (True, False))
    scale = Message("Name: “{name}”. Scale: {grades}", name=name, grades=grades)
    return _MappedColumn(
        header, cell, _named(name), Message("“{name}”: grade type Scale, scale “{name}”.", name=name), scale
    )


def _fits_a_scale(level: str) -> bool:
    """Whether a level stays as it is in the file and in a scale, whose grades are HTML divided by commas."""
    return "," not in level and level == one_line(level) == _as_html([level])


def _named(item: str) -> Message:
    return Message("“{name}”", name=item)


def _feedback_for(item: str) -> Message:
    return Message("Feedback for “{name}”", name=item)


def _feedback(listed: ClassList, learner: str, language: str) -> str:
    lines = [listed.total_line(learner, language).text(language), *listed.part_lines(learner, language)]
    if left_out(listed):
        lines.append(LEAVES_OUT.text(language))
    for item, comment in listed.comments.get(learner, ()):
        lines.append(f"{Message('Item {item}', item=item).text(language)}: {comment}")
    return _as_html(lines)


def _as_html(lines: Sequence[str]) -> str:
    """Return lines as HTML that shows them as they are. A formula's first sign is written as a code."""
    text = "<br>".join(html.escape(part, quote=False) for line in lines for part in line.splitlines())
    return text if mask(text) == text else f"&#{ord(text[0])};{text[1:]}"


def _steps(key: Message, columns: Sequence[_MappedColumn]) -> Iterator[UploadStep]:
    if scales := [column.scale for column in columns if column.scale]:
        yield UploadStep(Message("In the course, open Grades › Scales, and add this scale, spelt exactly so:"), scales)
    yield UploadStep(
        Message(
            "Open Grades › Gradebook setup, and add these grade items. If an earlier upload has them already, check "
            "that they are set like this, since Moodle cuts a grade to its item's range without a warning:"
        ),
        [column.item for column in columns if column.item],
    )
    yield UploadStep(
        Message(
            "On that page, set the weight of each new item to 0, so that the course total stays as it is. If the "
            "course shows no weights, move the items into a category of their own whose grade type is None."
        )
    )
    yield UploadStep(
        Message("Open Grades › Import › CSV file. Upload the file as it is, with the encoding UTF-8 and commas.")
    )
    yield UploadStep(Message("Under “Identify user by”, map from “{key}” to “{key}”.", key=key))
    yield UploadStep(
        Message(
            "Under “Grade item mappings”, choose the following. Never choose the quiz itself or its feedback: that "
            "would override its grade, and no later marking would reach the gradebook."
        ),
        [
            Message("“{column}” → {target}", column=key, target=_IGNORE),
            *(Message("“{column}” → {target}", column=column.header, target=column.target) for column in columns),
        ],
    )
    yield UploadStep(
        Message(
            "Upload the grades, and look at them in the grader report. If Moodle does not find a user, it stores "
            "nothing: enrol them, or delete their row in a text editor, and upload again."
        )
    )


MOODLE = Gradebook(
    "Moodle",
    _accounts,
    _upload,
    Message(
        "Moodle matches people by email address, ID number or username, and nobody here has one. "
        "Import a file with one of these columns, or export the totals instead."
    ),
)
