"""Results as the tables that gradebooks, spreadsheets and R expect."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from rotstift.errors import OutputError
from rotstift.files import FilePath
from rotstift.messages import Message
from rotstift.records import Grade, Response, Results, Total
from rotstift.tables.draft import repeaters
from rotstift.tables.roles import DETAILS
from rotstift.tables.signatures import OUR_WIDE_COLUMNS
from rotstift.tables.summary import quoted
from rotstift.tables.writing import TABLE_SUFFIXES, Cell, check_suffix, write_table

if TYPE_CHECKING:
    from rotstift.imitation import ImitationScore

Rows = tuple[Sequence[str], Iterable[Sequence[Cell]]]

_TOTAL_HEADERS = ("total", "ungraded", "graded_so_far")


class Export(NamedTuple):
    description: Message
    suffixes: tuple[str, ...] = TABLE_SUFFIXES


EXPORTS = {
    "long": Export(Message("A row per answer, with its grade and where the grade came from")),
    "wide": Export(Message("A row per person, with every answer and grade")),
    "totals": Export(Message("The total of each person")),
    "moodle": Export(Message("Totals for Moodle's grade import"), (".csv",)),
    "tidy": Export(Message("A table for R, with the deviations of each imitation")),
    "feedback": Export(Message("A printable feedback sheet per learner"), (".zip",)),
}


def export(
    results: Results,
    path: FilePath,
    layout: str = "long",
    *,
    german_excel: bool = False,
    language: str = "en",
    scores: "Mapping[int, ImitationScore] | None" = None,
    ratings: Mapping[str, Sequence[float | None]] | None = None,
    inputs: Iterable[FilePath] = (),
) -> list[Message]:
    """Write one of EXPORTS, and return what the user should know about the file.

    `scores` holds the imitation scores by the index of their response, and `ratings` each rater's own, by name.
    """
    if layout not in EXPORTS:
        raise OutputError("“{layout}” is not an export. Choose from: {names}.", layout=layout, names=", ".join(EXPORTS))
    check_suffix(Path(path), EXPORTS[layout].suffixes)
    notes = []
    if incomplete := [student for student, total in results.totals().items() if total.ungraded]:
        notes.append(
            Message("These people have ungraded answers, and so no total yet: {names}.", names=quoted(incomplete))
        )
    if layout == "feedback":
        from rotstift.tables.feedback import write_feedback

        write_feedback(results, Path(path), language, scores or {}, map(Path, inputs))
    elif layout == "moodle":
        # Moodle takes a decimal comma only for a grade item that exists already, but a point always.
        write_table(path, *_moodle(results, language, notes), inputs=inputs)
    else:
        table = _tidy(results, scores or {}, ratings or {}) if layout == "tidy" else _PLAIN[layout](results)
        notes += write_table(path, *table, german_excel=german_excel, inputs=inputs)
    return notes


def _about_people(results: Results) -> tuple[list[str], dict[str, list[Cell]]]:
    """The columns that describe a person and their total, and each person's cells in them."""
    known = {person.id: {"name": person.name, **person.details} for person in results.people}
    names = [name for name in ("name", *DETAILS) if any(cells.get(name) for cells in known.values())]
    totals = results.totals()
    people = {student: [*map(cells.get, names), *_total_cells(totals.get(student))] for student, cells in known.items()}
    if results.levels is None:
        return [*names, *_TOTAL_HEADERS], people
    levelled = {student: [*cells, results.levels.get(student)] for student, cells in people.items()}
    return [*names, *_TOTAL_HEADERS, "level"], levelled


def _total_cells(total: Total | None) -> list[Cell]:
    if total is None:
        return [None, None, None]
    return [None, total.ungraded, total.points] if total.ungraded else [total.points, 0, None]


def positions_by_person(results: Results) -> dict[str, list[int]]:
    positions = defaultdict(list)
    for at, response in enumerate(results.responses):
        positions[response.student].append(at)
    return positions


def _graded(results: Results) -> Iterator[tuple[Response, Grade]]:
    return zip(results.responses, results.grades, strict=True)


def _long(results: Results) -> Rows:
    about_people, people = _about_people(results)
    about_items = [name for name in ("question", "stimulus") if any(getattr(item, name) for item in results.items)]
    items = {item.id: [getattr(item, name) for name in about_items] for item in results.items}
    headers = ["student", "item", "response", "score", "source", "confidence", "rater", "comment"]
    rows = (
        [r.student, r.item, r.text, g.value, g.source, g.confidence and round(g.confidence, 3), g.rater, g.comment]
        + people[r.student]
        + items[r.item]
        for r, g in _graded(results)
    )
    return [*headers, *about_people, *about_items], rows


def _wide(results: Results) -> Rows:
    """An item that someone answered several times gets as many sets of columns."""
    about_people, people = _about_people(results)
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
            cells[column : column + 3] = response.text, grade.value, grade.source
        return [student, *people[student], *cells]

    return ["student", *about_people, *(item + part for item in columns for part in OUR_WIDE_COLUMNS)], map(row, people)


def _totals(results: Results) -> Rows:
    about_people, people = _about_people(results)
    rows = ([student, *known] for student, known in people.items())
    return ["student", *about_people], rows


def _moodle(results: Results, language: str, notes: list[Message]) -> Rows:
    """Only totals that are certain: one unknown person fails Moodle's import, and an empty cell erases a grade."""
    labels = {"email": Message("Email address"), "idnumber": Message("ID number"), "username": Message("Username")}
    keys = {role: Counter(filter(None, (person.details.get(role) for person in results.people))) for role in DETAILS}
    role = max(DETAILS, key=lambda role: len(keys[role]))
    if not keys[role]:
        raise OutputError(
            "Moodle matches people by email address, ID number or username, and nobody here has one. "
            "Import a file with one of these columns, or export the totals instead."
        )
    repeating = set(repeaters(*(map(attrgetter(name), results.responses) for name in ("student", "item"))))
    matched = {
        person.id: person.details[role] for person in results.people if keys[role][person.details.get(role, "")] == 1
    }
    if unmatched := [person.id for person in results.people if person.id not in matched]:
        notes.append(
            Message(
                "These people are not in the file, as their “{key}” is missing or shared: {names}.",
                key=labels[role],
                names=quoted(unmatched),
            )
        )
    if repeating:
        notes.append(
            Message(
                "These people are not in the file, as their total counts an item twice: {names}.",
                names=quoted(sorted(repeating)),
            )
        )
    rows: list[Sequence[Cell]] = [
        (matched[student], total.points)
        for student, total in results.totals().items()
        if student in matched and student not in repeating and not total.ungraded
    ]
    if not rows:
        raise OutputError(
            "Nobody has a complete total that Moodle can match. Finish grading, or export the totals instead."
        )
    return [labels[role].text(language), Message("Points").text(language)], rows


def _tidy(results: Results, scores: "Mapping[int, ImitationScore]", ratings: Mapping[str, Sequence[Cell]]) -> Rows:
    """A row per response, so that means need no regrouping; each category of deviation is a column of counts."""
    from rotstift.imitation import Category, Measures

    items = {item.id: item for item in results.items}
    headers = ["student", "item", "kind", "question", "stimulus", "response", "score", "weight"]
    headers += ["source", "confidence", "rater"]
    if scores:
        headers += ["automatic_score", "rule", "deviations", "n_deviations", *(f"n_{name}" for name in Category)]
        headers += Measures._fields

    def rows() -> Iterator[Sequence[Cell]]:
        for index, (response, grade) in enumerate(_graded(results)):
            item = items[response.item]
            row: list[Cell] = [response.student, item.id, item.kind, item.question, item.stimulus, response.text]
            row += [grade.value, item.weight, grade.source, grade.confidence, grade.rater]
            if (score := scores.get(index)) and score.score is not None:
                counts = Counter(deviation.category for deviation in score.deviations)
                explanations = " | ".join(str(deviation.explanation) for deviation in score.deviations)
                row += [
                    score.score,
                    str(score.rule),
                    explanations,
                    counts.total(),
                    *(counts[name] for name in Category),
                ]
                row += score.measures or ()
            yield row + [None] * (len(headers) - len(row)) + [given[index] for given in ratings.values()]

    return [*headers, *(f"rating_{rater}" for rater in ratings)], rows()


_PLAIN = {"long": _long, "wide": _wide, "totals": _totals}
