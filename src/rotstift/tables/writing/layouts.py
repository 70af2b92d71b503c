"""The layouts in which results are exported."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from rotstift.errors import OutputError
from rotstift.files import FilePath
from rotstift.messages import Message
from rotstift.records import Explanation, Results
from rotstift.tables.summary import quoted
from rotstift.tables.writing import plain_tables
from rotstift.tables.writing.canvas import CANVAS
from rotstift.tables.writing.class_list import ClassList, Outline
from rotstift.tables.writing.gradebook import Gradebook, upload_to
from rotstift.tables.writing.missing_rows import missing_in, who_lacks
from rotstift.tables.writing.moodle import MOODLE
from rotstift.tables.writing.table_files import TABLE_SUFFIXES, check_suffix, write_table

_UNTITLED = Outline()


class ExportLayout(NamedTuple):
    """A layout; whether its file has totals, levels, suggestions and the scorer's reasons; the gradebook it is for."""

    description: Message
    suffixes: tuple[str, ...] = TABLE_SUFFIXES
    totals: bool = True
    levels: bool = True
    suggestions: bool = False
    reasons: bool = False
    gradebook: Gradebook | None = None


class Answers(NamedTuple):
    """Every response with its grade, and `export`'s explanations and ratings."""

    results: Results
    explanations: Mapping[int, Explanation]
    ratings: Mapping[str, Sequence[float | None]]


class WritingOptions(NamedTuple):
    """The options of `export` that say how a file is written. `inputs` are never replaced."""

    german_excel: bool
    language: str
    occasion: str
    inputs: Sequence[Path] = ()


EXPORTS = {
    "long": ExportLayout(Message("A row per answer, with its grade and where the grade came from"), suggestions=True),
    "wide": ExportLayout(Message("A row per person, with every answer and grade")),
    "totals": ExportLayout(Message("The total of each person")),
    "matrix": ExportLayout(Message("A plain matrix of scores, person by item"), totals=False, levels=False),
    "moodle": ExportLayout(
        Message("Totals, levels and feedback for Moodle's grade import"), (".csv",), gradebook=MOODLE
    ),
    "canvas": ExportLayout(Message("Totals for Canvas' gradebook import"), (".csv",), levels=False, gradebook=CANVAS),
    "tidy": ExportLayout(
        Message("A table for R, with the deviations of each imitation"),
        totals=False,
        levels=False,
        suggestions=True,
        reasons=True,
    ),
    "levels": ExportLayout(Message("A printable list per level"), (".html",)),
    "feedback": ExportLayout(Message("A printable feedback sheet per learner"), (".zip",), reasons=True),
}


def layout_named(layout: str) -> ExportLayout:
    if layout not in EXPORTS:
        raise OutputError("“{layout}” is not an export. Choose from: {names}.", layout=layout, names=", ".join(EXPORTS))
    return EXPORTS[layout]


def export(
    results: Results,
    path: FilePath,
    layout: str = "long",
    *,
    german_excel: bool = False,
    language: str = "en",
    explanations: Mapping[int, Explanation] | None = None,
    ratings: Mapping[str, Sequence[float | None]] | None = None,
    inputs: Iterable[FilePath] = (),
    outline: Outline = _UNTITLED,
    occasion: str = "",
) -> list[Message]:
    """Write one of EXPORTS, and return what the user should know about the file.

    `explanations` go by the index of their response. `ratings` has each rater's own grades, by the rater's name.
    A gradebook gets one `occasion`, by default the latest.
    """
    if results.missing is None:
        results = replace(results, missing=missing_in(results))
    answers = Answers(results, explanations or {}, ratings or {})
    options = WritingOptions(german_excel, language, occasion, list(map(Path, inputs)))
    return write_export(ClassList.of(results, outline), lambda: answers, Path(path), layout, options)


def write_export(
    listed: ClassList, answers: Callable[[], Answers], path: Path, layout: str, options: WritingOptions
) -> list[Message]:
    """Do what `export` does, but ask for the answers only if the file has them. Gathering them takes the longest."""
    check_suffix(path, layout_named(layout).suffixes)
    german_excel, language, occasion, inputs = options
    if gradebook := EXPORTS[layout].gradebook:
        listed = listed.of_occasion(occasion)
    elif occasion:
        raise OutputError("This export holds all occasions. Only the file for a gradebook takes one.")
    notes = list(_open_grade_notes(listed, EXPORTS[layout]))
    if layout == "feedback":
        from rotstift.tables.writing.feedback import write_feedback  # Jinja is slow to load

        results, explanations, _ = answers()
        write_feedback(results, listed, path, language, explanations, inputs)
    elif layout == "levels":
        from rotstift.tables.writing.level_lists import write_level_lists

        write_level_lists(listed, path, language, inputs)
    elif gradebook:
        # Moodle takes a decimal comma only in German, but a point always.
        upload = upload_to(gradebook, listed, language, notes)
        write_table(path, upload.headers, upload.rows, inputs=inputs)
    else:
        if layout == "tidy":
            table = plain_tables.tidy(*answers())
        elif layout in plain_tables.WITH_ANSWERS:
            table = plain_tables.WITH_ANSWERS[layout](answers().results, listed)
        else:
            table = plain_tables.WITHOUT_ANSWERS[layout](listed)
        notes += write_table(path, *table, german_excel=german_excel, inputs=inputs)
    return notes


def _open_grade_notes(listed: ClassList, layout: ExportLayout) -> Iterator[Message]:
    """Yield what keeps the totals and levels of the listed learners from being final, the weightiest first."""
    learners = {learner.id for learner in listed.people}
    missing = {learner: items for learner, items in listed.missing.items() if learner in learners}
    totals = {learner: total for learner, total in listed.sums.totals.items() if learner in learners}
    if listed.held_back:
        yield Message(
            "These items are not done, so their inferred grades are only suggestions and count as ungraded: {items}. "
            "Grade them until they are done, or accept them as they stand: on Finish, or with "
            "“rotstift export --accept ITEM”.",
            items=quoted(listed.held_back),
        )
    if incomplete := [learner for learner, total in totals.items() if total.ungraded > len(missing.get(learner, ()))]:
        yield Message("These people have ungraded answers, and so no total yet: {names}.", names=quoted(incomplete))
    if missing:
        yield Message(
            "These people have no row for items that others have, and so no total: {names}. "
            "Add their answers, with an empty one where they gave none.",
            names=who_lacks(missing),
        )
    if (provisional := learners.intersection(listed.provisional)) and layout.levels:
        yield Message(
            "Levels that an open check or disagreement could change, marked as provisional: {n}.",
            n=len(provisional),
        )
