"""The file for Canvas' gradebook import, and the steps that bring it into assignments of its own."""

import re
from collections.abc import Iterator, Sequence

from rotstift.messages import Message
from rotstift.records import Item, Person
from rotstift.tables.writing.cells import Cell
from rotstift.tables.writing.class_list import ClassList
from rotstift.tables.writing.gradebook import (
    Accounts,
    Gradebook,
    GradebookFile,
    UploadStep,
    about_left_out,
    points_columns,
)

# Canvas reads these in English and in this order, whatever the user's language.
_HEADERS = ("Student", "ID", "SIS User ID", "SIS Login ID", "Section")
# It passes over any column with such words in its header, as one of its own sums.
_ITS_OWN_SUMS = re.compile(r"(Current|Final|Override) (?=Score|Points|Grade)")
_ATTEMPT = re.compile(r" \(\d+\)$")  # where every attempt is kept, a further one's id ends so


def _is_from_canvas(items: Sequence[Item]) -> bool:
    """Whether learners' ids are Canvas' own. No other platform gives its questions bare numbers for ids."""
    return any(item.platform_id.isdecimal() for item in items)


def _ids(learner: Person, from_canvas: bool) -> tuple[str, str, str]:
    """Return the learner's ID, SIS user ID and login. Another platform's number would be someone else's ID there."""
    details, student = learner.details, _ATTEMPT.sub("", learner.student)
    login = details.get("username") or details.get("email", "")
    if from_canvas and student.isdecimal() and student not in details.values():
        return student, details.get("idnumber", ""), login
    unnamed = student.startswith("#") or bool(learner.name and student.startswith(learner.name))
    return "", details.get("idnumber") or ("" if unnamed or details else student), login


def _accounts(people: Sequence[Person], items: Sequence[Item]) -> Accounts:
    from_canvas = _is_from_canvas(items)
    return Accounts(Message("ID"), {who.id: next(filter(None, _ids(who, from_canvas)), "") for who in people})


def _upload(listed: ClassList, _: Accounts, language: str) -> GradebookFile:
    columns, from_canvas = points_columns(listed, language), _is_from_canvas(listed.sums.items)
    # A header that ended in a number in brackets would name the assignment with that id.
    names = [_ITS_OWN_SUMS.sub(r"\1-", column.name) + " (Rotstift)" for column in columns]

    def rows() -> Iterator[Sequence[Cell]]:
        yield ["Points Possible", *[None] * (len(_HEADERS) - 1), *(column.most for column in columns)]
        for who in listed.people:
            yield [who.name or who.student, *_ids(who, from_canvas), None, *(own.points[who.id] for own in columns)]

    assignments = [
        Message("“{name}”: points possible {most}.", name=name, most=column.most)
        for name, column in zip(names, columns, strict=True)
    ]
    steps = [
        UploadStep(Message("In the course, open Grades › Import, and upload the file as it is.")),
        UploadStep(
            Message(
                "Where Canvas asks about a column, choose “A new assignment”, and never the quiz itself. A later "
                "upload finds these assignments by their names:"
            ),
            assignments,
        ),
        UploadStep(
            Message("Where it asks about a student, choose the right one or ignore the row. Then save the changes.")
        ),
        UploadStep(
            Message(
                "Edit each new assignment, and tick “Do not count this assignment towards the final grade”, so that "
                "the course total stays as it is."
            )
        ),
        UploadStep(
            Message("The file holds points only. For levels and comments, hand out the lists or the feedback sheets.")
        ),
    ]
    return GradebookFile([*_HEADERS, *names], rows(), [*about_left_out(listed), *steps])


CANVAS = Gradebook(
    "Canvas",
    _accounts,
    _upload,
    Message(
        "Canvas matches people by their ID, SIS ID or login, and nobody here has one. "
        "Import a file with one of these columns, or export the totals instead."
    ),
)
