"""Canvas' student analysis, of Classic Quizzes and of New Quizzes."""

import re
from collections.abc import Sequence
from dataclasses import replace

from rotstift.records import Item
from rotstift.tables.platforms.markup import without_html
from rotstift.tables.platforms.signatures import canvas_classic_columns, canvas_new_columns
from rotstift.tables.reading.draft import Draft
from rotstift.tables.reading.roles import Columns, find_column, find_roles, has_columns
from rotstift.tables.reading.table import Table
from rotstift.tables.reading.wide import Layout, Slot, item_id, read_wide

_CLOSED_TYPES = re.compile(r"choice|true.?false|multi.?answer|matching|ordering|categorization|hot.?spot|file.?upload")


def read_canvas(table: Table, columns: Columns, draft: Draft) -> None:
    classic = canvas_classic_columns(table.headers)
    slots = [_classic_slot(table, at) for at in classic] or [
        _new_slot(table, at) for at in canvas_new_columns(table.headers)
    ]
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
    # Two columns of the section precede the time, or three where the file has SIS ids. A survey has no people.
    people = [] if times[-1] < 4 else ["name", "id"] if times[-1] < 6 else ["name", "id", "sis_id"]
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
