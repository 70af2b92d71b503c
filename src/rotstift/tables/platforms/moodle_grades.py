"""Moodle's Grades report: a sitting of points by itself, or the marks for the Responses report of the same quiz."""

import re
from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import Any

from rotstift.errors import InputError
from rotstift.messages import Message
from rotstift.records import Item
from rotstift.tables.platforms.moodle import attempt_columns
from rotstift.tables.platforms.proposal import Proposal, proposal
from rotstift.tables.reading.cloze import gap_texts
from rotstift.tables.reading.marks import marks_in, maximum_in
from rotstift.tables.reading.plan import Column
from rotstift.tables.reading.roles import LEARNER_ROLES, RESPONSE_ROLES
from rotstift.tables.reading.table import Table, one_line
from rotstift.tables.reading.times import parse_time
from rotstift.tables.summary import LeftOut, ranges, rows_of

_MARKS = re.compile(r"[^\W\d]{1,4}\.? ?(\d+) ?/\d+([.,]\d+)?")  # `Q. 4 /10.00`, `F 4 /10,00`
_TOTAL = re.compile(r"\D+/\d+([.,]\d+)?")
_NO_ANSWER = "-"


def is_grades(headers: Sequence[str]) -> bool:
    return any(map(_MARKS.fullmatch, headers)) and any(map(_TOTAL.fullmatch, headers))


def propose(table: Table) -> Proposal:
    """Propose a column of points for each question. As in Moodle, a question without an answer has none."""
    roles, plan = attempt_columns(table)
    asked = {
        at: Item(f"Q{found[1]}", maximum=maximum_in([header]), place=found[1])
        for at, header in enumerate(table.headers)
        if (found := _MARKS.fullmatch(header))
    }
    # An attempt has something between its name and its grade, if only dashes.
    total = next(at for at, header in enumerate(table.headers) if _TOTAL.fullmatch(header))
    averages = [at for at, row in enumerate(table.rows) if total > 1 and not any(row[1:total])]
    table = table.without(averages, Message("a line above or below the answers."))
    # An unfinished attempt has a dash for its grade, and no points yet.
    dashes = ["" if row[total].strip() == _NO_ANSWER else "0" for row in table.rows]
    marks = {
        at: [dash if cell.strip() == _NO_ANSWER else cell for cell, dash in zip(table.cells(at), dashes, strict=True)]
        for at in asked
    }
    table = table.with_cells(marks)
    return proposal(table, roles | dict.fromkeys(asked, "plain_points"), asked=asked, **plan)


def is_for(grades: Proposal, responses: Proposal) -> bool:
    """Return whether two reports are of one quiz. Refuse those that look so, but share no attempt."""
    if not _slots(responses).keys() <= _slots(grades).keys():
        return False
    if not set(_attempts(grades, responses)).isdisjoint(_attempts(responses, grades)):
        return True
    if _slots(responses).keys() == _slots(grades).keys() and _total(grades) == _total(responses):
        raise InputError(
            "{responses} and {grades} have no attempt in common. Download both reports of the same quiz again.",
            responses=responses.table.file,
            grades=grades.table.file,
        )
    return False


def joined(responses: Proposal, reports: Sequence[Proposal]) -> Proposal:
    """Return the responses with each question's marks beside them, and with its maximum."""
    table, slots = responses.table, _slots(responses)
    marks: list[dict[str, str]] = [{} for _ in table.rows]
    left_out = list(responses.left_out)
    for report in reports:
        rows = dict(zip(_attempts(report, responses), report.table, strict=True))
        places = {number: report.table.headers.index(header) for number, header in _slots(report).items()}
        for at, attempt in enumerate(_attempts(responses, report)):
            if found := rows.pop(attempt, None):
                marks[at] = {number: found[1][place] for number, place in places.items()}
        if rows:
            numbers = [number for number, _ in rows.values()]
            reason = Message("no such attempt in {file}.", file=table.file)
            left_out.append(LeftOut(rows_of(report.table.file, numbers), reason))
    headers = _slots(reports[0])
    maxima = {number: maximum_in([header]) for number, header in headers.items()}
    beside: dict[str, dict[Column, Sequence[str]]] = {}
    for number, slot in slots.items():
        texts = table.column(slot)
        cells = [own.get(number, "") for own in marks]
        # A blank has no mark; its 0 is only that of the report read alone.
        for at in (at for at, cell in enumerate(cells) if cell == "0"):
            cells[at] = "0" if any(gap_texts(texts[at]) or texts[at]) else _NO_ANSWER
        beside[slot] = {Column(headers[number], "points", slot): cells}
        if by_hand := _marked_by_hand(responses, slot, cells):
            beside[slot][Column(f"(marked by hand {number})", "score", slot)] = by_hand
    items = {name: replace(item, maximum=maxima[item.place.split()[0]]) for name, item in table.items.items()}
    notes = [*responses.notes, Message("The marks are from {file}.", file=", ".join(one.table.file for one in reports))]
    if unmarked := [number for number, own in zip(table.numbers, marks, strict=True) if not own]:
        notes.append(
            Message(
                "These rows of {file} have no marks. Download the Grades report again: {rows}.",
                file=table.file,
                rows=ranges(unmarked),
            )
        )
    return _with_columns(responses._replace(table=replace(table, items=items), notes=notes, left_out=left_out), beside)


def _slots(report: Proposal) -> dict[str, str]:
    """Return the header of each question's responses or marks, by its number."""
    return {re.findall(r"\d+", header)[0]: header for header in report.plan.headers(*RESPONSE_ROLES)}


def _total(report: Proposal) -> float | None:
    return maximum_in(filter(_TOTAL.fullmatch, report.table.headers))


def _attempts(report: Proposal, other: Proposal) -> list[Hashable]:
    """Return what each row's attempt is known by in both reports: who began and ended it when, in any language."""
    table = report.table
    roles = [role for role in LEARNER_ROLES if report.plan.headers(role) and other.plan.headers(role)]
    parts: list[Sequence[Any]] = [list(map(one_line, table.column(report.plan.headers(role)[0]))) for role in roles]
    if report.plan.headers("time") and other.plan.headers("time"):
        completed = table.index(report.plan.headers("time")[0])
        parts += [list(map(_moment, table.cells(at))) for at in (completed - 1, completed)]
    seen: Counter[Hashable] = Counter()
    attempts: list[Hashable] = []
    for key in zip(*parts, strict=True) if parts else [()] * len(table):
        seen[key] += 1
        attempts.append((key, seen[key]))
    return attempts


def _moment(cell: str) -> Hashable:
    return parse_time(cell) or tuple(re.findall(r"\d+", cell))


def _marked_by_hand(responses: Proposal, slot: str, cells: Sequence[str]) -> list[str]:
    """Return a teacher's marks for an essay, known by its want of a right answer or by marks that it waits for."""
    table, marks = responses.table, marks_in(cells)
    keys = [column.header for column in responses.plan.columns if (column.of, column.role) == (slot, "reference")]
    waiting = any(mark is None and cell not in ("", _NO_ANSWER) for cell, mark in zip(cells, marks, strict=True))
    is_essay = slot in responses.plan.headers("response") and (not any(table.column(keys[0])) if keys else waiting)
    scores = ["" if mark is None else cell for cell, mark in zip(cells, marks, strict=True)]
    return scores if is_essay and any(scores) else []


def _with_columns(proposed: Proposal, beside: dict[str, dict[Column, Sequence[str]]]) -> Proposal:
    """Return a proposal with further columns, each after the one that it describes."""
    table, columns = proposed.table, dict[Column, Sequence[str]]()
    for column, cells in zip(proposed.plan.columns, zip(*table.rows, strict=True), strict=True):
        columns |= {column: cells, **beside.get(column.header, {})}
    headers, rows = tuple(column.header for column in columns), list(zip(*columns.values(), strict=True))
    return proposed._replace(
        table=replace(table, headers=headers, rows=rows), plan=replace(proposed.plan, columns=tuple(columns))
    )
