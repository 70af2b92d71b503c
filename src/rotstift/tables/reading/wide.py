"""The general reader for tables with a row per learner or attempt."""

import zlib
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import compress

from rotstift.messages import Message
from rotstift.records import Item, Person, parse_number
from rotstift.tables.formats.limits import check_responses
from rotstift.tables.formats.worksheets import Row
from rotstift.tables.reading.draft import Attempt, Draft, ResponseColumns, learner_from
from rotstift.tables.reading.table import Table, one_line
from rotstift.tables.reading.times import parse_time

_LONGEST_ID, _CUT_ID = 100, 60  # characters
_NOBODY = frozenset({"-", "anonymous", "anonym"})


@dataclass(frozen=True, slots=True)
class ResponseSlot:
    """A column of responses. `items` has the item that each row responses there, or None if it was asked nothing."""

    column: int
    items: Sequence[Item | None]
    text: Callable[[str], str] = str
    aliases: Sequence[str] = ()
    score: int | None = None
    added: bool = False  # it looks like a teacher's own column


@dataclass(frozen=True, slots=True)
class WideLayout:
    """Which columns of a wide table hold what. Each platform describes its export as one."""

    slots: Sequence[ResponseSlot]
    learner: Mapping[str, int]  # by learner role
    accounts: Collection[str] = ()  # the roles that the platform vouches for, so that equal cells are one learner
    serial: int | None = None  # names a row where nothing names its learner
    time: int | None = None
    attempt: int | None = None
    finished: Callable[[Row], bool] = any  # by default, every row that holds something
    rejected: Callable[[Row], Message | None] = lambda row: None  # why a row is no attempt
    also_used: Collection[int] = ()
    newest_first: bool = False
    untyped: bool = False  # the platform does not say which questions are multiple choice


def item_id(text: str) -> str:
    """Return a question's text as an id. A long one is cut, and a checksum keeps it distinct."""
    text = one_line(text)
    return text if len(text) <= _LONGEST_ID else f"{text[:_CUT_ID]}… {zlib.crc32(text.encode('utf-8')):08x}"


def read_wide(table: Table, layout: WideLayout, draft: Draft) -> None:
    """Add each row to the draft as an attempt."""
    check_responses(table.file, len(table) * len(layout.slots))
    kept = _real_rows(table, layout, draft)
    if layout.newest_first:
        kept.reverse()
    rows = table.only(kept)
    columns = [
        _slot_responses(rows, slot, [slot.items[at] for at in kept], layout.untyped, draft) for slot in layout.slots
    ]
    columns = columns or [ResponseColumns(rows.cells(None), rows.cells(None), [None] * len(rows))]
    item_rows = zip(*(column.items for column in columns), strict=True)
    text_rows = zip(*(column.texts for column in columns), strict=True)
    score_rows = zip(*(column.scores for column in columns), strict=True)
    for (number, row), items, texts, scores in zip(rows, item_rows, text_rows, score_rows, strict=True):
        if not any(items):
            draft.omissions.add_rows(table.file, [number], Message("no question was asked."))
            continue
        asked = tuple(filter(None, items))
        responses = ResponseColumns(asked, tuple(compress(texts, items)), tuple(compress(scores, items)))
        learner, account = _identity(row, layout)
        time = None if layout.time is None else parse_time(row[layout.time])
        ordinal = None if layout.attempt is None else parse_number(row[layout.attempt])
        draft.attempts[-1].append(
            Attempt(table.file, number, learner, responses, account, layout.finished(row), time, ordinal)
        )
    used = (column for slot in layout.slots for column in (slot.column, slot.score))
    draft.omissions.add_unused(table, {*layout.learner.values(), *layout.also_used, *used})


def _identity(row: Row, layout: WideLayout) -> tuple[Person, tuple[str, ...]]:
    """Return a row's learner, and their account if the platform vouches for one."""
    cells = {role: row[at] for role, at in layout.learner.items() if row[at].strip().lower() not in _NOBODY}
    learner = learner_from(cells)
    if not learner.id and layout.serial is not None:
        learner = replace(learner, id=one_line(row[layout.serial]))
    account = tuple(one_line(cells.get(role, "")).lower() for role in layout.accounts)
    # Two names under one address are two learners, such as siblings.
    return learner, (*account, learner.name.lower()) if any(account) else ()


def _real_rows(table: Table, layout: WideLayout, draft: Draft) -> list[int]:
    """Return the positions of the rows that are attempts, and report the others."""
    kept = []
    for at, (number, row) in enumerate(table):
        reason = layout.rejected(row)
        if not (reason or layout.finished(row) or any(slot.text(row[slot.column]).strip() for slot in layout.slots)):
            reason = Message("no finished attempt and no answer.")
        if reason:
            draft.omissions.add_rows(table.file, [number], reason)
        else:
            kept.append(at)
    return kept


def _slot_responses(
    table: Table, slot: ResponseSlot, items: Sequence[Item | None], untyped: bool, draft: Draft
) -> ResponseColumns:
    """Add a slot's items to the draft, and return its responses. The item is empty where none was asked."""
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
    return draft.with_scores(table, names, list(map(slot.text, table.cells(slot.column))), slot.score)
