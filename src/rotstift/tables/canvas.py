"""Canvas' student analysis, of Classic Quizzes and of New Quizzes."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from rotstift.records import Item, parse_number
from rotstift.tables.cells import without_html
from rotstift.tables.draft import Draft
from rotstift.tables.roles import Columns, find_column, find_roles, has_columns, header_key
from rotstift.tables.table import Table
from rotstift.tables.wide import Layout, Slot, item_id, read_wide

_CLASSIC_QUESTION = re.compile(r"\d+:(?!\d\d\b)")
_CLOSED_TYPES = re.compile(r"choice|true.?false|multi.?answer|matching|ordering|categorization|hot.?spot|file.?upload")


def is_canvas(headers: Sequence[str]) -> bool:
    return bool(_classic_columns(headers) or _new_columns(headers))


def _classic_columns(headers: Sequence[str]) -> list[int]:
    """A question is followed by the points possible. One such pair is proof; for the others, either half will do."""
    signs = [(bool(_CLASSIC_QUESTION.match(one)), parse_number(two) is not None) for one, two in pairwise(headers)]
    return [at for at, pair in enumerate(signs) if any(pair)] if (True, True) in signs else []


def _new_columns(headers: Sequence[str]) -> list[int]:
    keys = list(map(header_key, headers))
    return [at for at in range(2, len(keys)) if keys[at - 2 : at] == ["itemid", "itemtype"]]


def read_canvas(table: Table, columns: Columns, draft: Draft) -> None:
    classic = _classic_columns(table.headers)
    slots = [_classic_slot(table, at) for at in classic] or [_new_slot(table, at) for at in _new_columns(table.headers)]
    headers = _in_english(table, slots[0].column) if classic else table.headers[: slots[0].column]
    chosen = table.named(columns, "response")
    layout = Layout(
        [replace(slot, aliases=[str(n)]) for n, slot in enumerate(slots, 1) if not chosen or slot.column in chosen],
        table.with_named(find_roles(headers), columns),
        accounts=["student"],
        time=find_column(headers, "submitted"),
        attempt=find_column(headers, "attempt"),
        newest_first=bool(classic),
        untyped=bool(classic),
    )
    read_wide(table, layout, draft)


def _in_english(table: Table, end: int) -> Sequence[str]:
    """The headers before the first question. Translated ones are known by their place around the submission time."""
    headers = table.headers[:end]
    times = [at for at in range(end) if any(re.search(r"\d:\d\d", cell) for cell in table.cells(at)[:5])]
    if not times or has_columns(headers, "submitted|sectionid"):
        return headers
    people = ["name", "id", "sis_id"][: max(times[-1] - 3, 0)]
    return [*people, *[""] * (times[-1] - len(people)), "submitted", "attempt"][:end]


def _classic_slot(table: Table, at: int) -> Slot:
    name, _, question = table.headers[at].partition(":")
    item = Item(item_id(name) or str(at + 1), question=question.strip())
    drawn = [item if row[at].strip() or row[at + 1].strip() else None for row in table.rows]
    return Slot(at, drawn, lambda cell: cell.replace("\\,", ","))


def _new_slot(table: Table, at: int) -> Slot:
    question = without_html(table.headers[at])
    keys = [(row[at - 2].strip() or (row[at].strip() and question), row[at - 1].strip().lower()) for row in table.rows]
    items = {
        (name, kind): Item(name, question=question, included=not _CLOSED_TYPES.search(kind)) for name, kind in set(keys)
    }
    return Slot(at, [items[key] if key[0] else None for key in keys], without_html)
