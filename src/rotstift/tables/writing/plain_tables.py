"""The rows of the exports that are plain tables. The user's own columns come last in them."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import TYPE_CHECKING

from rotstift.records import Explanation, Grade, Item, Person, Response, Results, Source, Target
from rotstift.tables.reading.roles import DETAILS
from rotstift.tables.reading.wide_export import OUR_WIDE_COLUMNS
from rotstift.tables.writing.cells import MARK, Cell, counted_source, mark, positions_by_learner
from rotstift.tables.writing.class_list import ClassList
from rotstift.tables.writing.headers import free_headers
from rotstift.tables.writing.occasions import occasion_of, occasions_of

if TYPE_CHECKING:
    from rotstift.tables.writing.sums import Sum

Rows = tuple[Sequence[str], Iterable[Sequence[Cell]]]
Columns = dict[str, Mapping[str, Cell]]  # by header, the cell of each learner or item

_TOTAL_HEADERS = ("total", "ungraded", "graded_so_far")
_CONFIDENCE_DECIMALS = 3
_OWN_PREFIX = "own_"
TRANSCRIBER = "transcribed_by"


def _cells(columns: Columns, ids: Iterable[str]) -> dict[str, list[Cell]]:
    return {name: [column.get(name) for column in columns.values()] for name in ids}


def _students(people: Sequence[Person]) -> dict[str, str]:
    return {learner.id: learner.student for learner in people}


def _occasion_column(people: Sequence[Person]) -> Columns:
    return {"occasion": {who.id: occasion_of(who) for who in people}} if occasions_of(people) else {}


def _learner_columns(listed: ClassList) -> Columns:
    """Return the columns that describe a learner and their total."""
    known = {person.id: {"name": person.name, **person.details} for person in listed.people}
    names = [name for name in ("name", *DETAILS) if any(cells.get(name) for cells in known.values())]
    columns: Columns = {name: {learner: cells.get(name) for learner, cells in known.items()} for name in names}
    columns |= _occasion_column(listed.people)
    totals = {learner: _total_cells(total) for learner, total in listed.sums.totals.items()}
    for at, header in enumerate(_TOTAL_HEADERS):
        columns[header] = {learner: cells[at] for learner, cells in totals.items()}
    for part, sums in listed.sums.subtotals.items():
        columns[f"subtotal_{part}"] = {learner: own.points for learner, own in sums.items() if not own.ungraded}
    if listed.levels is not None:
        columns |= {"level": listed.levels, "provisional": dict.fromkeys(listed.provisional, MARK)}
    if listed.missing:
        columns["missing"] = {learner: " | ".join(items) for learner, items in listed.missing.items()}
    return columns


def _total_cells(total: "Sum") -> list[Cell]:
    return [None, total.ungraded, total.points] if total.ungraded else [total.points, 0, None]


def _item_columns(items: Sequence[Item], *fields: str) -> Columns:
    """Return a column for each of these fields in which some item has another value than the usual."""
    usual = Item("")
    given = (name for name in fields if any(getattr(item, name) != getattr(usual, name) for item in items))
    return {name: {item.id: getattr(item, name) for item in items} for name in given}


def _last_columns(
    results: Results, before: Sequence[str], *fields: str
) -> tuple[list[str], Callable[[Response, Grade], list[Cell]]]:
    """Return all headers of a table with a row per response, and the function that fills those after `before`."""
    scored, of_items = any(grade.scorer for grade in results.grades), _item_columns(results.items, "language")
    if targets := {item.id: item.target.cells() for item in results.items if item.target}:
        for at, header in enumerate(Target.HEADERS):
            of_items[header] = {item: cells[at] for item, cells in targets.items()}
    of_items |= _item_columns(results.items, "part", "passage", *fields)
    items = _cells(of_items, (item.id for item in results.items))
    spoken = any(response.transcriber for response in results.responses)
    learners_own = {learner.id: learner.own for learner in results.people}
    items_own = {item.id: item.own for item in results.items}
    responses_own = (response.own for response in results.responses if response.own)
    own = list(dict.fromkeys(chain.from_iterable(chain(learners_own.values(), items_own.values(), responses_own))))

    def cells(response: Response, grade: Grade) -> list[Cell]:
        row: list[Cell] = [mark(grade.suggested), mark(grade.disputed)]
        if scored:
            row.append(grade.scorer)
        row += items[response.item]
        if spoken:
            row.append(response.transcriber)
        if own:
            row += map({**learners_own[response.student], **items_own[response.item], **response.own}.get, own)
        return row

    headers = [
        *before,
        "suggested",
        "disputed",
        *(["scorer"] if scored else []),
        *of_items,
        *([TRANSCRIBER] if spoken else []),
    ]
    return headers + free_headers(own, _OWN_PREFIX, headers), cells


def _per_learner(listed: ClassList, further: Sequence[str], cells: Callable[[str], list[Cell]]) -> Rows:
    """Return a row per learner, with their `cells` under the `further` headers."""
    columns, own = _learner_columns(listed), list(dict.fromkeys(chain(*(who.own for who in listed.people))))
    headers, known = ["student", *columns, *further], _cells(columns, _students(listed.people))
    rows = ([who.student, *known[who.id], *cells(who.id), *map(who.own.get, own)] for who in listed.people)
    return headers + free_headers(own, _OWN_PREFIX, headers), rows


def _long(results: Results, listed: ClassList) -> Rows:
    """Return a row per response, with its learner's total."""
    students = _students(results.people)
    of_learners, of_items = _learner_columns(listed), _item_columns(results.items, "question", "stimulus")
    learners, items = _cells(of_learners, students), _cells(of_items, (item.id for item in results.items))
    first = ["student", "item", "response", "score", "source", "confidence", "rater", "comment"]
    headers, last_cells = _last_columns(results, [*first, *of_learners, *of_items], "weight")

    def rows() -> Iterator[Sequence[Cell]]:
        for response, grade in zip(results.responses, results.grades, strict=True):
            confidence = None if grade.confidence is None else round(grade.confidence, _CONFIDENCE_DECIMALS)
            row: list[Cell] = [students[response.student], response.item, response.text]
            row += [grade.value, grade.source, confidence, grade.rater, grade.comment]
            yield [*row, *learners[response.student], *items[response.item], *last_cells(response, grade)]

    return headers, rows()


def _wide(results: Results, listed: ClassList) -> Rows:
    """Return a row per learner. An item that someone answered several times gets as many sets of columns."""
    own = positions_by_learner(results)
    asked = {learner: tuple([results.responses[at].item for at in positions]) for learner, positions in own.items()}
    most: Counter[str] = Counter()
    for items in set(asked.values()):
        most |= Counter(items)
    columns = [item.id for item in results.items for _ in range(most[item.id])]
    width = len(OUR_WIDE_COLUMNS)
    first = {item: width * at for at, item in reversed(list(enumerate(columns)))}
    spoken = {response.item for response in results.responses if response.transcriber}
    recorded = {width * at: item for at, item in enumerate(columns) if item in spoken}

    def row(learner: str) -> list[Cell]:
        cells: list[Cell] = [None] * (width * len(columns))
        transcribers: dict[int, Cell] = dict.fromkeys(recorded)
        for at in own.get(learner, ()):
            response, grade = results.responses[at], results.grades[at]
            column = first[response.item]
            while cells[column] is not None:
                column += width
            cells[column : column + width] = response.text, grade.counted, counted_source(grade)
            if response.transcriber:
                transcribers[column] = response.transcriber
        return [*cells, *transcribers.values()]

    headers = [item + part for item in columns for part in OUR_WIDE_COLUMNS]
    return _per_learner(listed, headers + [f"{item} [{TRANSCRIBER}]" for item in recorded.values()], row)


def _totals(listed: ClassList) -> Rows:
    return _per_learner(listed, [], lambda _: [])


def _matrix(listed: ClassList) -> Rows:
    """Return what each item adds to each total, and nothing else. As in the analysis, a text's gaps are one item."""
    units: dict[tuple[str, bool], list[int]] = defaultdict(list)
    for at, item in enumerate(listed.sums.items):
        if item.weight:
            units[item.passage or item.id, bool(item.passage)].append(at)
    points = listed.sums.points()
    columns = [points[:, positions].sum(axis=1).tolist() for positions in units.values()]
    first: Columns = {"student": _students(listed.people)}
    if len(occasions_of(listed.people)) > 1:
        first |= _occasion_column(listed.people)
    rows = (
        [*(column[who.id] for column in first.values()), *(column[at] for column in columns)]
        for at, who in enumerate(listed.people)
    )
    return [*first, *free_headers((name for name, _ in units), "score_", first)], rows


def tidy(results: Results, explanations: Mapping[int, Explanation], ratings: Mapping[str, Sequence[Cell]]) -> Rows:
    """Return a row per response, so that means need no regrouping. Each kind of item adds its own columns."""
    items, of_learners = (
        {item.id: item for item in results.items},
        {"student": _students(results.people)} | _occasion_column(results.people),
    )
    learners = _cells(of_learners, of_learners["student"])
    first = [*of_learners, "item", "kind", "question", "stimulus", "response", "score", "weight"]
    first += ["source", "confidence", "rater"]
    header_sets = dict.fromkeys(tuple(explanation.headers) for explanation in explanations.values())
    explained = list(dict.fromkeys(chain.from_iterable(header_sets)))
    headers, last_cells = _last_columns(results, [*first, *explained, *(f"rating_{rater}" for rater in ratings)])
    with_target = {item.id for item in results.items if item.target}

    def rows() -> Iterator[Sequence[Cell]]:
        for index, (response, grade) in enumerate(zip(results.responses, results.grades, strict=True)):
            item, explanation = items[response.item], explanations.get(index)
            row = [*learners[response.student], item.id, item.kind, item.question, item.stimulus, response.text]
            row += [grade.value, item.weight, grade.source, grade.confidence, grade.rater]
            cells = dict(zip(explanation.headers, explanation.cells(grade.value), strict=True)) if explanation else {}
            if item.id in with_target and grade.source is Source.BLANK:
                cells["outcome"] = "no context"
            row += map(cells.get, explained)
            yield row + [given[index] for given in ratings.values()] + last_cells(response, grade)

    return headers, rows()


WITH_ANSWERS = {"long": _long, "wide": _wide}
WITHOUT_ANSWERS = {"totals": _totals, "matrix": _matrix}
