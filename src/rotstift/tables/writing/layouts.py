"""Results as the tables that gradebooks, spreadsheets and R expect."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from rotstift.errors import OutputError
from rotstift.files import FilePath
from rotstift.messages import Message
from rotstift.records import Explanation, Grade, Response, Results, Source, Total
from rotstift.tables.platforms.signatures import OUR_WIDE_COLUMNS
from rotstift.tables.reading.roles import DETAILS
from rotstift.tables.summary import quoted
from rotstift.tables.writing.missing_rows import missing_in, who_lacks
from rotstift.tables.writing.moodle import moodle_table
from rotstift.tables.writing.table_files import TABLE_SUFFIXES, Cell, check_suffix, write_table

Rows = tuple[Sequence[str], Iterable[Sequence[Cell]]]

_TOTAL_HEADERS = ("total", "ungraded", "graded_so_far")
_MARK = "yes"


class Export(NamedTuple):
    """A layout, and whether its file has totals, levels and the values of suggestions."""

    description: Message
    suffixes: tuple[str, ...] = TABLE_SUFFIXES
    totals: bool = True
    levels: bool = True
    suggestions: bool = False


EXPORTS = {
    "long": Export(Message("A row per answer, with its grade and where the grade came from"), suggestions=True),
    "wide": Export(Message("A row per person, with every answer and grade")),
    "totals": Export(Message("The total of each person")),
    "moodle": Export(Message("Totals for Moodle's grade import"), (".csv",), levels=False),
    "tidy": Export(
        Message("A table for R, with the deviations of each imitation"), totals=False, levels=False, suggestions=True
    ),
    "feedback": Export(Message("A printable feedback sheet per learner"), (".zip",)),
}


def layout_named(layout: str) -> Export:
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

    `explanations` go by the index of their response, and `ratings` each rater's own, by name.
    """
    check_suffix(Path(path), layout_named(layout).suffixes)
    if results.missing is None:
        results = replace(results, missing=missing_in(results))
    totals = results.totals()
    notes = list(_about_open_grades(results, totals, EXPORTS[layout]))
    if layout == "feedback":
        from rotstift.tables.writing.feedback import write_feedback

        write_feedback(results, totals, Path(path), language, explanations or {}, map(Path, inputs))
    elif layout == "moodle":
        # Moodle takes a decimal comma only for a grade item that exists already, but a point always.
        write_table(path, *moodle_table(results, totals, language, notes), inputs=inputs)
    else:
        table = (
            _tidy(results, explanations or {}, ratings or {}) if layout == "tidy" else _PLAIN[layout](results, totals)
        )
        notes += write_table(path, *table, german_excel=german_excel, inputs=inputs)
    return notes


def _about_open_grades(results: Results, totals: Mapping[str, Total], layout: Export) -> Iterator[Message]:
    """What keeps totals and levels from being final, the weightiest first."""
    missing = results.missing or {}
    if held_back := {response.item for response, grade in _graded(results) if grade.suggested}:
        yield Message(
            "These items are not done, so their inferred grades are only suggestions and count as ungraded: {items}. "
            "Grade them until they are done, or accept them as they stand: on Finish, or with "
            "“rotstift export --accept ITEM”.",
            items=quoted(item.id for item in results.items if item.id in held_back),
        )
    if incomplete := [student for student, total in totals.items() if total.ungraded > len(missing.get(student, ()))]:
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


def _about_people(results: Results, totals: Mapping[str, Total]) -> tuple[list[str], dict[str, list[Cell]]]:
    """The columns that describe a person and their total, and each person's cells in them."""
    known = {person.id: {"name": person.name, **person.details} for person in results.people}
    names = [name for name in ("name", *DETAILS) if any(cells.get(name) for cells in known.values())]
    further: dict[str, Mapping[str, str]] = {}
    if results.levels is not None:
        further |= {"level": results.levels, "provisional": dict.fromkeys(results.provisional, _MARK)}
    if results.missing:
        further["missing"] = {student: " | ".join(items) for student, items in results.missing.items()}
    people = {
        student: [
            *map(cells.get, names),
            *_total_cells(totals.get(student)),
            *(c.get(student) for c in further.values()),
        ]
        for student, cells in known.items()
    }
    return [*names, *_TOTAL_HEADERS, *further], people


def _about_grades(results: Results) -> tuple[list[str], Callable[[Response, Grade], list[Cell]]]:
    """The last columns of a table with a row per answer, and what fills them."""
    languages = {item.id: item.language for item in results.items}
    scored, known = any(grade.scorer for grade in results.grades), any(languages.values())

    def cells(response: Response, grade: Grade) -> list[Cell]:
        row: list[Cell] = [mark(grade.suggested), mark(grade.disputed)]
        if scored:
            row.append(grade.scorer)
        if known:
            row.append(languages[response.item])
        return row

    return ["suggested", "disputed", *["scorer"] * scored, *["language"] * known], cells


def _total_cells(total: Total | None) -> list[Cell]:
    if total is None:
        return [None, None, None]
    return [None, total.ungraded, total.points] if total.ungraded else [total.points, 0, None]


def positions_by_person(results: Results) -> dict[str, list[int]]:
    positions = defaultdict(list)
    for at, response in enumerate(results.responses):
        positions[response.student].append(at)
    return positions


def mark(holds: bool) -> str | None:
    """The cell of a column that says yes or nothing."""
    return _MARK if holds else None


def counted_source(grade: Grade) -> Source:
    """The source for a reader who gets no suggestions."""
    return Source.UNGRADED if grade.suggested else grade.source


def _graded(results: Results) -> Iterator[tuple[Response, Grade]]:
    return zip(results.responses, results.grades, strict=True)


def _long(results: Results, totals: Mapping[str, Total]) -> Rows:
    about_people, people = _about_people(results, totals)
    about_items = [name for name in ("question", "stimulus") if any(getattr(item, name) for item in results.items)]
    items = {item.id: [getattr(item, name) for name in about_items] for item in results.items}
    about_grades, last_cells = _about_grades(results)
    headers = ["student", "item", "response", "score", "source", "confidence", "rater", "comment"]
    rows = (
        [r.student, r.item, r.text, g.value, g.source, g.confidence and round(g.confidence, 3), g.rater, g.comment]
        + people[r.student]
        + items[r.item]
        + last_cells(r, g)
        for r, g in _graded(results)
    )
    return [*headers, *about_people, *about_items, *about_grades], rows


def _wide(results: Results, totals: Mapping[str, Total]) -> Rows:
    """An item that someone answered several times gets as many sets of columns."""
    about_people, people = _about_people(results, totals)
    own = positions_by_person(results)
    asked = {student: tuple([results.responses[at].item for at in its]) for student, its in own.items()}
    most: Counter[str] = Counter()
    for items in set(asked.values()):
        most |= Counter(items)
    columns = [item.id for item in results.items for _ in range(most[item.id])]
    first = {item: 3 * at for at, item in reversed(list(enumerate(columns)))}

    def row(student: str) -> list[Cell]:
        cells: list[Cell] = [None] * (3 * len(columns))
        for at in own.get(student, ()):
            response, grade = results.responses[at], results.grades[at]
            column = first[response.item]
            while cells[column] is not None:
                column += 3
            cells[column : column + 3] = response.text, grade.counted, counted_source(grade)
        return [student, *people[student], *cells]

    return ["student", *about_people, *(item + part for item in columns for part in OUR_WIDE_COLUMNS)], map(row, people)


def _totals(results: Results, totals: Mapping[str, Total]) -> Rows:
    about_people, people = _about_people(results, totals)
    rows = ([student, *known] for student, known in people.items())
    return ["student", *about_people], rows


def _tidy(results: Results, explanations: Mapping[int, Explanation], ratings: Mapping[str, Sequence[Cell]]) -> Rows:
    """Return a row per response, so that means need no regrouping. Each kind of item adds its own columns."""
    items = {item.id: item for item in results.items}
    headers = ["student", "item", "kind", "question", "stimulus", "response", "score", "weight"]
    headers += ["source", "confidence", "rater"]
    explained = list(dict.fromkeys(chain(*dict.fromkeys(tuple(one.headers) for one in explanations.values()))))
    about_grades, last_cells = _about_grades(results)

    def rows() -> Iterator[Sequence[Cell]]:
        for index, (response, grade) in enumerate(_graded(results)):
            item, explanation = items[response.item], explanations.get(index)
            row: list[Cell] = [response.student, item.id, item.kind, item.question, item.stimulus, response.text]
            row += [grade.value, item.weight, grade.source, grade.confidence, grade.rater]
            cells = dict(zip(explanation.headers, explanation.cells(), strict=True)) if explanation else {}
            row += map(cells.get, explained)
            yield row + [given[index] for given in ratings.values()] + last_cells(response, grade)

    return [*headers, *explained, *(f"rating_{rater}" for rater in ratings), *about_grades], rows()


_PLAIN = {"long": _long, "wide": _wide, "totals": _totals}
