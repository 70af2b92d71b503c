"""Canvas' student analysis, of Classic Quizzes and of New Quizzes."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from rotstift.records import Item, parse_number
from rotstift.tables.platforms.markup import without_html
from rotstift.tables.reading.draft import Draft
from rotstift.tables.reading.roles import Columns, find_column, find_roles, has_columns, header_key
from rotstift.tables.reading.table import Table
from rotstift.tables.reading.wide import ResponseSlot, WideLayout, item_id, read_wide

_QUESTION_ID = re.compile(r"\d+:(?!\d\d\b)")  # but no time of day
_SAMPLED_ROWS = 5
# Where the submission time stands: after name, id and two columns of the section, and two later with SIS ids.
_TIME_AFTER_IDS, _TIME_AFTER_SIS_IDS = 4, 6
_CLOSED_TYPES = re.compile(r"choice|true.?false|multi.?answer|matching|ordering|categorization|hot.?spot|file.?upload")


def is_canvas(headers: Sequence[str]) -> bool:
    return bool(_classic_columns(headers) or _new_columns(headers))


def _classic_columns(headers: Sequence[str]) -> list[int]:
    """Find Classic Quizzes' questions, each of which has an id and is followed by the points possible.

    One such pair is proof; for the others, either half will do.
    """
    signs = [
        (bool(_QUESTION_ID.match(header)), parse_number(following) is not None)
        for header, following in pairwise(headers)
    ]
    return [at for at, pair in enumerate(signs) if any(pair)] if (True, True) in signs else []


def _new_columns(headers: Sequence[str]) -> list[int]:
    """Find New Quizzes' questions, each of which follows the columns of its id and its type."""
    keys = list(map(header_key, headers))
    return [at for at in range(2, len(keys)) if keys[at - 2 : at] == ["itemid", "itemtype"]]


def read_canvas(table: Table, columns: Columns, draft: Draft) -> None:
    classic = _classic_columns(table.headers)
    slots = [_classic_slot(table, at) for at in classic] or [_new_slot(table, at) for at in _new_columns(table.headers)]
    headers = _in_english(table, slots[0].column) if classic else table.headers[: slots[0].column]
    chosen = table.named(columns, "response")
    slots = [replace(slot, aliases=[str(position)]) for position, slot in enumerate(slots, 1)]
    layout = WideLayout(
        [slot for slot in slots if not chosen or slot.column in chosen],
        table.with_named(find_roles(headers), columns),
        accounts=["student"],
        time=find_column(headers, "submitted"),
        attempt=find_column(headers, "attempt"),
        newest_first=bool(classic),
        untyped=bool(classic),
    )
    read_wide(table, layout, draft)


def _in_english(table: Table, end: int) -> Sequence[str]:
    """Return the headers before the first question. Translated ones are known by their place around the time."""
    headers = table.headers[:end]
    times = [at for at in range(end) if any(re.search(r"\d:\d\d", cell) for cell in table.cells(at)[:_SAMPLED_ROWS])]
    if not times or has_columns(headers, "submitted|sectionid"):
        return headers
    time, english = times[-1], []  # a survey names no learners
    if time >= _TIME_AFTER_IDS:
        english += ["name", "id"]
    if time >= _TIME_AFTER_SIS_IDS:
        english.append("sis_id")
    english += [""] * (time - len(english))
    return [*english, "submitted", "attempt"][:end]


def _classic_slot(table: Table, at: int) -> ResponseSlot:
    name, _, question = table.headers[at].partition(":")
    item = Item(item_id(name) or str(at + 1), question=question.strip())
    drawn = [item if row[at].strip() or row[at + 1].strip() else None for row in table.rows]
    return ResponseSlot(at, drawn, lambda cell: cell.replace("\\,", ","))


def _new_slot(table: Table, at: int) -> ResponseSlot:
    question = without_html(table.headers[at])
    keys = [(row[at - 2].strip() or (row[at].strip() and question), row[at - 1].strip().lower()) for row in table.rows]
    items = {
        (name, question_type): Item(name, question=question, included=not _CLOSED_TYPES.search(question_type))
        for name, question_type in set(keys)
    }
    return ResponseSlot(at, [items[key] if key[0] else None for key in keys], without_html)
