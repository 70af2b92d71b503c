"""The layouts in which results are exported, and the rows of those that are plain tables."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from rotstift.errors import OutputError
from rotstift.files import FilePath
from rotstift.messages import Message
from rotstift.records import Explanation, Grade, Response, Results, Source, Target, Total
from rotstift.tables.reading.roles import DETAILS
from rotstift.tables.reading.wide_export import OUR_WIDE_COLUMNS
from rotstift.tables.summary import quoted
from rotstift.tables.writing.cells import MARK, Cell, counted_source, mark, positions_by_learner
from rotstift.tables.writing.missing_rows import missing_in, who_lacks
from rotstift.tables.writing.moodle import moodle_table
from rotstift.tables.writing.table_files import TABLE_SUFFIXES, check_suffix, write_table

Rows = tuple[Sequence[str], Iterable[Sequence[Cell]]]

_TOTAL_HEADERS = ("total", "ungraded", "graded_so_far")
_CONFIDENCE_DECIMALS = 3


class ExportLayout(NamedTuple):
    """A layout, and whether its file has totals, levels and the values of suggestions."""

    description: Message
    suffixes: tuple[str, ...] = TABLE_SUFFIXES
    totals: bool = True
    levels: bool = True
    suggestions: bool = False


EXPORTS = {
    "long": ExportLayout(Message("A row per answer, with its grade and where the grade came from"), suggestions=True),
    "wide": ExportLayout(Message("A row per person, with every answer and grade")),
    "totals": ExportLayout(Message("The total of each person")),
    "moodle": ExportLayout(Message("Totals for Moodle's grade import"), (".csv",), levels=False),
    "tidy": ExportLayout(
        Message("A table for R, with the deviations of each imitation"), totals=False, levels=False, suggestions=True
    ),
    "feedback": ExportLayout(Message("A printable feedback sheet per learner"), (".zip",)),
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
) -> list[Message]:
    """Write one of EXPORTS, and return what the user should know about the file.

    `explanations` go by the index of their response. `ratings` has each rater's own grades, by the rater's name.
    """
    check_suffix(Path(path), layout_named(layout).suffixes)
    if results.missing is None:
        results = replace(results, missing=missing_in(results))
    totals = results.totals()
    notes = list(_open_grade_notes(results, totals, EXPORTS[layout]))
    if layout == "feedback":
        from rotstift.tables.writing.feedback import write_feedback  # Jinja is slow to load

        write_feedback(results, totals, Path(path), language, explanations or {}, map(Path, inputs))
    elif layout == "moodle":
        # Moodle takes a decimal comma only for a grade item that exists already, but a point always.
        write_table(path, *moodle_table(results, totals, language, notes), inputs=inputs)
    else:
        if layout == "tidy":
            table = _tidy(results, explanations or {}, ratings or {})
        else:
            table = _WITH_TOTALS[layout](results, totals)
        notes += write_table(path, *table, german_excel=german_excel, inputs=inputs)
    return notes


def _open_grade_notes(results: Results, totals: Mapping[str, Total], layout: ExportLayout) -> Iterator[Message]:
    """Yield what keeps totals and levels from being final, the weightiest first."""
    missing = results.missing or {}
    if held_back := {response.item for response, grade in _graded(results) if grade.suggested}:
        yield Message(
            "These items are not done, so their inferred grades are only suggestions and count as ungraded: {items}. "
            "Grade them until they are done, or accept them as they stand: on Finish, or with "
            "“rotstift export --accept ITEM”.",
            items=quoted(item.id for item in results.items if item.id in held_back),
        )
    if incomplete := [learner for learner, total in totals.items() if total.ungraded > len(missing.get(learner, ()))]:
        yield Message("These people have ungraded answers, and so no total yet: {names}.", names=quoted(incomplete))
    if missing:
        yield Message(
            "These people have no row for items that others have, and so no total: {names}. "
            "Add their answers, with an empty one where they gave none.",
            names=who_lacks(missing),
        )
    if results.provisional and layout.levels:
        yield Message(
            "Levels that an open check or disagreement could change, marked as provisional: {n}.",
            n=len(results.provisional),
        )


def _learner_columns(results: Results, totals: Mapping[str, Total]) -> tuple[list[str], dict[str, list[Cell]]]:
    """Return the headers that describe a learner and their total, and each learner's cells under them."""
    known = {person.id: {"name": person.name, **person.details} for person in results.people}
    names = [name for name in ("name", *DETAILS) if any(cells.get(name) for cells in known.values())]
    further: dict[str, Mapping[str, str]] = {}
    if results.levels is not None:
        further |= {"level": results.levels, "provisional": dict.fromkeys(results.provisional, MARK)}
    if results.missing:
        further["missing"] = {learner: " | ".join(items) for learner, items in results.missing.items()}
    learners = {
        learner: [
            *map(cells.get, names),
            *_total_cells(totals.get(learner)),
            *(column.get(learner) for column in further.values()),
        ]
        for learner, cells in known.items()
    }
    return [*names, *_TOTAL_HEADERS, *further], learners


def _grade_columns(results: Results) -> tuple[list[str], Callable[[Response, Grade], list[Cell]]]:
    """Return the last headers of a table with a row per response, and the function that fills them."""
    languages = {item.id: item.language for item in results.items}
    scored, known = any(grade.scorer for grade in results.grades), any(languages.values())

    targets = {item.id: item.target.cells() for item in results.items if item.target}

    def cells(response: Response, grade: Grade) -> list[Cell]:
        row: list[Cell] = [mark(grade.suggested), mark(grade.disputed)]
        if scored:
            row.append(grade.scorer)
        if known:
            row.append(languages[response.item])
        if targets:
            row += targets.get(response.item, [None] * len(Target.HEADERS))
        return row

    headers = ["suggested", "disputed"]
    if scored:
        headers.append("scorer")
    if known:
        headers.append("language")
    if targets:
        headers += Target.HEADERS
    return headers, cells


def _total_cells(total: Total | None) -> list[Cell]:
    if total is None:
        return [None, None, None]
    return [None, total.ungraded, total.points] if total.ungraded else [total.points, 0, None]


def _graded(results: Results) -> Iterator[tuple[Response, Grade]]:
    return zip(results.responses, results.grades, strict=True)


def _long(results: Results, totals: Mapping[str, Total]) -> Rows:
    """Return a row per response, with its learner's total."""
    learner_headers, learners = _learner_columns(results, totals)
    texts = {item.id: {"question": item.question, "stimulus": item.stimulus} for item in results.items}
    item_headers = [name for name in ("question", "stimulus") if any(own[name] for own in texts.values())]
    items = {item: [own[name] for name in item_headers] for item, own in texts.items()}
    grade_headers, last_cells = _grade_columns(results)
    headers = ["student", "item", "response", "score", "source", "confidence", "rater", "comment"]

    def rows() -> Iterator[Sequence[Cell]]:
        for response, grade in _graded(results):
            confidence = None if grade.confidence is None else round(grade.confidence, _CONFIDENCE_DECIMALS)
            row: list[Cell] = [response.student, response.item, response.text]
            row += [grade.value, grade.source, confidence, grade.rater, grade.comment]
            yield [*row, *learners[response.student], *items[response.item], *last_cells(response, grade)]

    return [*headers, *learner_headers, *item_headers, *grade_headers], rows()


def _wide(results: Results, totals: Mapping[str, Total]) -> Rows:
    """Return a row per learner. An item that someone answered several times gets as many sets of columns."""
    learner_headers, learners = _learner_columns(results, totals)
    own = positions_by_learner(results)
    asked = {learner: tuple([results.responses[at].item for at in positions]) for learner, positions in own.items()}
    most: Counter[str] = Counter()
    for items in set(asked.values()):
        most |= Counter(items)
    columns = [item.id for item in results.items for _ in range(most[item.id])]
    width = len(OUR_WIDE_COLUMNS)
    first = {item: width * at for at, item in reversed(list(enumerate(columns)))}

    def row(learner: str) -> list[Cell]:
        cells: list[Cell] = [None] * (width * len(columns))
        for at in own.get(learner, ()):
            response, grade = results.responses[at], results.grades[at]
            column = first[response.item]
            while cells[column] is not None:
                column += width
            cells[column : column + width] = response.text, grade.counted, counted_source(grade)
        return [learner, *learners[learner], *cells]

    return ["student", *learner_headers, *(item + part for item in columns for part in OUR_WIDE_COLUMNS)], map(
        row, learners
    )


def _totals(results: Results, totals: Mapping[str, Total]) -> Rows:
    learner_headers, learners = _learner_columns(results, totals)
    rows = ([learner, *known] for learner, known in learners.items())
    return ["student", *learner_headers], rows


def _tidy(results: Results, explanations: Mapping[int, Explanation], ratings: Mapping[str, Sequence[Cell]]) -> Rows:
    """Return a row per response, so that means need no regrouping. Each kind of item adds its own columns."""
    items = {item.id: item for item in results.items}
    headers = ["student", "item", "kind", "question", "stimulus", "response", "score", "weight"]
    headers += ["source", "confidence", "rater"]
    header_sets = dict.fromkeys(tuple(explanation.headers) for explanation in explanations.values())
    explained = list(dict.fromkeys(chain.from_iterable(header_sets)))
    grade_headers, last_cells = _grade_columns(results)

    def rows() -> Iterator[Sequence[Cell]]:
        for index, (response, grade) in enumerate(_graded(results)):
            item, explanation = items[response.item], explanations.get(index)
            row: list[Cell] = [response.student, item.id, item.kind, item.question, item.stimulus, response.text]
            row += [grade.value, item.weight, grade.source, grade.confidence, grade.rater]
            cells = dict(zip(explanation.headers, explanation.cells(grade.value), strict=True)) if explanation else {}
            if item.target and grade.source is Source.BLANK:
                cells["outcome"] = "no context"
            row += map(cells.get, explained)
            yield row + [given[index] for given in ratings.values()] + last_cells(response, grade)

    return [*headers, *explained, *(f"rating_{rater}" for rater in ratings), *grade_headers], rows()


_WITH_TOTALS = {"long": _long, "wide": _wide, "totals": _totals}
