"""The general reader for tables with a row per person or attempt."""

import re
import zlib
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

from rotstift.messages import Message
from rotstift.records import Item
from rotstift.tables.cells import moment
from rotstift.tables.draft import Attempt, Draft, person_from
from rotstift.tables.sheets import Row
from rotstift.tables.table import Table, one_line

_LONGEST_ID = 100
_NOBODY = frozenset({"-", "anonymous", "anonym"})


@dataclass(frozen=True, slots=True)
class Slot:
    """A column of answers. `item` says which item a row answers there, or None if the row was asked nothing."""

    column: int
    item: Callable[[Row], Item | None]
    text: Callable[[str], str] = str
    aliases: Sequence[str] = ()
    score: int | None = None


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
    also_used: Collection[int] = field(default_factory=tuple)
    untyped: bool = False


def item_id(text: str) -> str:
    """A question's text as an id. A long one is cut, and a checksum keeps it distinct."""
    text = one_line(text)
    return text if len(text) <= _LONGEST_ID else f"{text[:60]}… {zlib.crc32(text.encode('utf-8')):08x}"


def always(item: Item) -> Callable[[Row], Item]:
    return lambda row: item


def read_wide(table: Table, layout: Layout, draft: Draft) -> None:
    table = _without_strays(table, layout, draft)
    columns = [_answers(table, slot, layout.untyped, draft) for slot in layout.slots]
    for number, row, *answers in zip(table.numbers, table.rows, *columns, strict=True):
        cells = {role: row[at] for role, at in layout.person.items() if row[at].strip().lower() not in _NOBODY}
        person = person_from(cells)
        account = tuple(one_line(cells.get(role, "")).lower() for role in layout.accounts)
        if not person.id and layout.serial is not None:
            person = replace(person, id=one_line(row[layout.serial]))
        draft.attempts.append(
            Attempt(
                table.file,
                number,
                person,
                list(filter(None, answers)),
                account if any(account) and person.id != person.name else (),
                layout.finished(row),
                _time(row, layout),
            )
        )
    scores = [slot.score for slot in layout.slots if slot.score is not None]
    draft.leave_unused(table, {*layout.person.values(), *layout.also_used, *scores, *(s.column for s in layout.slots)})


def _without_strays(table: Table, layout: Layout, draft: Draft) -> Table:
    kept = []
    for at, (number, row) in enumerate(table):
        reason = layout.rejected(row)
        if one_line(row[-1]) == table.headers[-1] and tuple(map(one_line, row)) == table.headers:
            reason = Message("the header again.")
        elif not (reason or layout.finished(row) or any(slot.text(row[slot.column]).strip() for slot in layout.slots)):
            reason = Message("no finished attempt and no answer.")
        if reason:
            draft.leave_rows(table.file, [number], reason)
        else:
            kept.append(at)
    return table.only(kept)


def _answers(table: Table, slot: Slot, untyped: bool, draft: Draft) -> list[tuple[str, str, float | None] | None]:
    items = list(map(slot.item, table.rows))
    for item in {item.id: item for item in items if item}.values():
        draft.items.setdefault(item.id, item)
        for alias in (table.headers[slot.column], *slot.aliases):
            draft.aliases[alias].add(item.id)
        if untyped:
            draft.untyped.add(item.id)
    cells = table.cells(slot.column)
    texts = {cell: text if (text := slot.text(cell)).strip() else "" for cell in set(cells)}
    scores = [None] * len(table) if slot.score is None else table.grades(slot.score)
    for item, score, number in zip(items, scores, table.numbers, strict=True):
        if item and score is not None:
            draft.scores.setdefault((item.id, score), (table.file, number))
    return [item and (item.id, texts[cell], score) for item, cell, score in zip(items, cells, scores, strict=True)]


def _time(row: Row, layout: Layout) -> tuple[int, ...] | None:
    time = None if layout.time is None else moment(row[layout.time])
    count = None if layout.attempt is None else re.fullmatch(r"\d{1,6}", row[layout.attempt].strip())
    return (int(count[0]), *(time or ())) if count else time
