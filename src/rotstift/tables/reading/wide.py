"""The general reader for tables with a row per person or attempt."""

import zlib
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import compress

from rotstift.messages import Message
from rotstift.records import Item, Person, parse_number
from rotstift.tables.formats.limits import check_responses
from rotstift.tables.formats.worksheets import Row
from rotstift.tables.reading.draft import Answers, Attempt, Draft, person_from
from rotstift.tables.reading.table import Table, one_line
from rotstift.tables.reading.times import moment

_LONGEST_ID = 100
_NOBODY = frozenset({"-", "anonymous", "anonym"})


@dataclass(frozen=True, slots=True)
class Slot:
    """A column of answers. `items` has the item that each row answers there, or None if it was asked nothing."""

    column: int
    items: Sequence[Item | None]
    text: Callable[[str], str] = str
    aliases: Sequence[str] = ()
    score: int | None = None
    added: bool = False  # it looks like a teacher's own column


@dataclass(frozen=True, slots=True)
class Layout:
    """Where things are in one table."""

    slots: Sequence[Slot]
    person: Mapping[str, int]  # by person role
    accounts: Collection[str] = ()  # the roles that the platform vouches for, so that equal cells are one person
    serial: int | None = None  # names a row where nothing names its person
    time: int | None = None
    attempt: int | None = None
    finished: Callable[[Row], bool] = any
    rejected: Callable[[Row], Message | None] = lambda row: None
    also_used: Collection[int] = ()
    newest_first: bool = False
    untyped: bool = False  # the platform does not say which questions are multiple choice


def item_id(text: str) -> str:
    """A question's text as an id. A long one is cut, and a checksum keeps it distinct."""
    text = one_line(text)
    return text if len(text) <= _LONGEST_ID else f"{text[:60]}… {zlib.crc32(text.encode('utf-8')):08x}"


def read_wide(table: Table, layout: Layout, draft: Draft) -> None:
    check_responses(table.file, len(table) * len(layout.slots))
    kept = _real_rows(table, layout, draft)
    if layout.newest_first:
        kept.reverse()
    rows = table.only(kept)
    columns = [_answers(rows, slot, [slot.items[at] for at in kept], layout.untyped, draft) for slot in layout.slots]
    columns = columns or [Answers(rows.cells(None), rows.cells(None), [None] * len(rows))]
    by_row = (zip(*part, strict=True) for part in zip(*columns, strict=True))
    for number, row, items, texts, scores in zip(rows.numbers, rows.rows, *by_row, strict=True):
        if not any(items):
            draft.leave_rows(table.file, [number], Message("no question was asked."))
            continue
        answers = Answers(items, texts, scores)
        if not all(items):
            answers = Answers._make(list(compress(cells, items)) for cells in answers)
        person, account = _identity(row, layout)
        time = None if layout.time is None else moment(row[layout.time])
        count = None if layout.attempt is None else parse_number(row[layout.attempt])
        draft.attempts[-1].append(
            Attempt(table.file, number, person, answers, account, layout.finished(row), time, count)
        )
    used = (column for slot in layout.slots for column in (slot.column, slot.score))
    draft.leave_unused(table, {*layout.person.values(), *layout.also_used, *used})


def _identity(row: Row, layout: Layout) -> tuple[Person, tuple[str, ...]]:
    cells = {role: row[at] for role, at in layout.person.items() if row[at].strip().lower() not in _NOBODY}
    person = person_from(cells)
    if not person.id and layout.serial is not None:
        person = replace(person, id=one_line(row[layout.serial]))
    account = tuple(one_line(cells.get(role, "")).lower() for role in layout.accounts)
    # Two names under one address are two people, such as siblings.
    return person, (*account, person.name.lower()) if any(account) else ()


def _real_rows(table: Table, layout: Layout, draft: Draft) -> list[int]:
    kept = []
    for at, (number, row) in enumerate(table):
        reason = layout.rejected(row)
        if not (reason or layout.finished(row) or any(slot.text(row[slot.column]).strip() for slot in layout.slots)):
            reason = Message("no finished attempt and no answer.")
        if reason:
            draft.leave_rows(table.file, [number], reason)
        else:
            kept.append(at)
    return kept


def _answers(table: Table, slot: Slot, items: Sequence[Item | None], untyped: bool, draft: Draft) -> Answers:
    """One column's answers. The item is empty where a row was asked nothing."""
    names = [item.id if item else "" for item in items]
    for name, asked in dict(zip(names, items, strict=True)).items():
        if asked:
            draft.items.setdefault(name, asked)
            for alias in (table.headers[slot.column], *slot.aliases):
                draft.aliases[alias].add(name)
            if slot.added:
                draft.added.add(name)
            if untyped:
                draft.untyped.add(name)
    return draft.scored(table, names, list(map(slot.text, table.cells(slot.column))), slot.score)
