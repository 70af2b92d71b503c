"""Reading a table of scores: a row per response, or a row per learner with a column per item."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rotstift.errors import InputError
from rotstift.files import FilePath
from rotstift.messages import Message
from rotstift.records import Item, Scale, format_number, parse_number
from rotstift.report.analysis.scores import Scores
from rotstift.stats.arrays import Floats, Indices, Labels, means
from rotstift.tables import quoted, read_table
from rotstift.tables.reading.roles import LEARNER_ROLES, find_column, find_roles
from rotstift.tables.reading.table import Table, one_line
from rotstift.tables.writing.headers import SCORE_TABLE_ROLES, is_derived
from rotstift.tables.writing.missing_rows import find_missing

MAX_CELLS = 20_000_000


class _MatrixRows(NamedTuple):
    """The matrix's rows, one per learner and occasion, and the one that each row of the table belongs to."""

    learners: Sequence[str]
    occasions: list[str]
    codes: Indices


def read_scores(path: FilePath, columns: Mapping[str, str] | None = None, own: Sequence[str] = ()) -> Scores:
    """Read a table. `columns` names the headers of student, item, score or occasion, where they are unusual.

    `own` names the columns of a matrix that hold numbers but are no items.
    """
    table = read_table(path)
    roles = _roles(table, columns or {})
    rows = _rows(table, roles)
    taken = {*roles.values(), *(at for at, header in enumerate(table.headers) if is_derived(header))}
    further = [at for at, header in enumerate(table.headers) if header and at not in taken]
    named = [table.index(name) for name in own]
    further += [at for at in named if at not in further]
    if "score" in roles:
        return _long(table, roles, rows, further)
    return _matrix(table, rows, [at for at in further if at not in named and are_numbers(table.cells(at))], further)


def _roles(table: Table, named: Mapping[str, str]) -> dict[str, int]:
    """Return the column of each role. A table with a column of items has a row per response."""
    roles = {role: at for role, at in find_roles(table.headers).items() if role != "language"}
    further = {role: find_column(table.headers, pattern) for role, pattern in SCORE_TABLE_ROLES.items()}
    roles |= {role: at for role, at in further.items() if at is not None}
    if "occasion" in roles and not _is_occasion(table, roles["occasion"]):
        del roles["occasion"]
    if "gap" in roles and "item" not in roles and (text := find_column(table.headers, "text")) is not None:
        roles["passage"] = text
    roles |= {role: table.index(name) for role, name in named.items() if name}
    roles = {role: at for role, at in roles.items() if named.get(role) != ""}
    if not roles.keys() & {"item", "gap"}:
        return {role: at for role, at in roles.items() if role in (*LEARNER_ROLES, "occasion")}
    if "score" not in roles:
        correct = find_column(table.headers, r"(is)?correct|korrekt|richtig|acc(uracy)?")
        roles["score"] = table.index("score") if correct is None else correct
    if not roles.keys() & set(LEARNER_ROLES):
        roles["student"] = table.index("student")
    return roles


def _is_occasion(table: Table, column: int) -> bool:
    """Return whether a column has the few values of occasions. `time` can also be a duration."""
    return 1 < len(set(table.cells(column))) <= 10


def _rows(table: Table, roles: Mapping[str, int]) -> _MatrixRows:
    naming = [roles[role] for role in LEARNER_ROLES if role in roles]
    if not naming:
        return _MatrixRows([f"#{number}" for number in table.numbers], [], np.arange(len(table)))
    by_name = naming[0] in (roles.get("first_name"), roles.get("last_name"))
    learners = _labels(table, naming if by_name else naming[:1])
    if "occasion" not in roles:
        return _MatrixRows(learners.names, [], learners.codes)
    occasions = _labels(table, [roles["occasion"]])
    pairs, codes = np.unique(occasions.codes * len(learners.names) + learners.codes, return_inverse=True)
    when, who = np.divmod(pairs, len(learners.names))
    return _MatrixRows([learners.names[at] for at in who], [occasions.names[at] for at in when], codes)


def _labels(table: Table, columns: Sequence[int]) -> Labels:
    """Return the names that these columns give together. No row may be without one."""
    labels = _tidied(list(map(" ".join, zip(*map(table.cells, columns), strict=True))))
    if "" in labels.names:
        raise InputError(
            "{file}, row {row}: the column “{name}” is empty. Fill it in, or delete the row.",
            file=table.file,
            row=table.numbers[int(np.argmax(labels.codes == labels.names.index("")))],
            name=table.headers[columns[-1]],
        )
    return labels


def _tidied(cells: Sequence[str]) -> Labels:
    tidy = {cell: one_line(cell) for cell in set(cells)}
    return Labels.of(list(map(tidy.__getitem__, cells)))


def are_numbers(cells: Sequence[str]) -> bool:
    """Return whether most of a column's filled cells are numbers. A slip among them is refused later, by its row."""
    filled = [cell for cell in cells if cell.strip()]
    numbers = {cell for cell in set(filled) if parse_number(cell) is not None}
    return sum(cell in numbers for cell in filled) > len(filled) / 2


def _matrix(table: Table, rows: _MatrixRows, item_columns: Sequence[int], further: Sequence[int]) -> Scores:
    if len(item_columns) < 2:
        raise InputError(
            "{file} needs the columns student, item and score, or a column of scores for each of several items. "
            "Name other headers with --student, --item and --score.",
            file=table.file,
        )
    if len(rows.learners) < len(table):
        again = int(np.argmax(np.bincount(rows.codes)[rows.codes] > 1))
        raise InputError(
            "{file}, row {row}: “{name}” has several rows. Name the column that tells them apart, with --item or "
            "--occasion.",
            file=table.file,
            row=table.numbers[again],
            name=rows.learners[rows.codes[again]],
        )
    grades = np.empty((len(table), len(item_columns)))
    grades[rows.codes] = np.array([table.grades(at) for at in item_columns], dtype=float).T
    others = (at for at in further if at not in item_columns)
    columns = {table.headers[at]: _tidied(table.cells(at)).within(rows.codes) or [] for at in others}
    items = [Item(table.headers[at]) for at in item_columns]
    taken = Message(
        "Taken for items: {names}. Name a column that is none with --own.", names=quoted(item.id for item in items)
    )
    return _scores(table, rows, items, grades, ~np.isnan(grades), columns, [taken])


def _long(table: Table, roles: Mapping[str, int], rows: _MatrixRows, further: Sequence[int]) -> Scores:
    items = _labels(table, [roles[role] for role in ("passage", "item", "gap") if role in roles])
    shape = len(rows.learners), len(items.names)
    if shape[0] * shape[1] > MAX_CELLS:
        raise InputError(
            "{file} has {learners} learners and {items} items, and the limit is {most} combinations. "
            "Analyse one test at a time.",
            file=table.file,
            learners=shape[0],
            items=shape[1],
            most=MAX_CELLS,
        )
    given = np.array(table.grades(roles["score"]), dtype=float)
    if any(suggested := table.matching("suggested")):
        given[[cell.lower() in ("yes", "true", "1") for cell in suggested]] = np.nan
    cells = rows.codes * shape[1] + items.codes
    counts = np.bincount(cells, minlength=shape[0] * shape[1])
    notes = []
    if repeated := int((counts > 1).sum()):
        notes.append(
            Message("Times that a learner answered an item more than once, and got the mean: {n}.", n=repeated)
        )
    of_learners, of_items = {}, {}
    for at in further:
        header, labels = table.headers[at], _tidied(table.cells(at))
        if values := labels.within(rows.codes):
            of_learners[header] = values
        elif values := labels.within(items.codes):
            of_items[header] = values
        elif are_numbers(table.cells(at)):
            of_learners[header] = mean_cells(rows.codes, table.cells(at), shape[0])
    described = _described(table, items, roles, of_items)
    grades = means(cells, given, len(counts)).reshape(shape)
    return _scores(table, rows, described, grades, counts.reshape(shape) > 0, of_learners, notes)


def mean_cells(learners: Indices, cells: Sequence[str], count: int) -> list[str]:
    """Return each learner's mean of the numbers in a column that has a cell per response."""
    labels = _tidied(cells)
    numbers = np.array(list(map(parse_number, labels.names)), dtype=float)[labels.codes]
    known = ~np.isnan(numbers)
    return ["" if np.isnan(mean) else format_number(mean) for mean in means(learners[known], numbers[known], count)]


def _described(table: Table, items: Labels, roles: Mapping[str, int], own: Mapping[str, Sequence[str]]) -> list[Item]:
    """Return the items with the part, passage, weight and own cells that their first row gives them."""
    first = table.only(np.unique(items.codes, return_index=True)[1].tolist())
    parts, passages = (list(map(one_line, first.cells(roles.get(name)))) for name in ("part", "passage"))
    weights = first.grades(roles["weight"]) if "weight" in roles else [None] * len(first)
    return [
        Item(
            name,
            part=parts[at],
            passage=passages[at],
            weight=1.0 if weight is None else weight,
            own={header: cells[at] for header, cells in own.items()},
        )
        for at, (name, weight) in enumerate(zip(items.names, weights, strict=True))
    ]


def _scores(
    table: Table,
    rows: _MatrixRows,
    items: Sequence[Item],
    grades: Floats,
    asked: NDArray[np.bool_],
    columns: Mapping[str, Sequence[str]],
    notes: Sequence[Message],
) -> Scores:
    """Return the scores, with a total for each learner who has all the scores of their form of the test."""
    if np.isnan(grades).all():
        raise InputError("{file} holds no scores. Grade the answers first, and analyse the project.", file=table.file)
    totals = np.where(asked, grades, 0) @ [item.weight for item in items]
    lacking = find_missing({row: frozenset(np.flatnonzero(own).tolist()) for row, own in enumerate(asked)})
    totals[[*lacking, *np.flatnonzero(~asked.any(axis=1))]] = np.nan
    scaled = [replace(item, scale=_scale_of(column)) for item, column in zip(items, grades.T, strict=True)]
    guess = Message("The table names no scales, so each item is taken to run from 0 to its highest score.")
    return Scores(table.file, rows.learners, scaled, grades, totals, (), (), rows.occasions, columns, [*notes, guess])


def _scale_of(column: Floats) -> Scale:
    """Return an item's lowest and highest grade. One on which nobody earned a point is taken to give one."""
    known = column[~np.isnan(column)]
    lowest, highest = float(known.min(initial=0)), float(known.max(initial=0))
    return Scale((lowest, highest if highest > lowest else lowest + 1))
