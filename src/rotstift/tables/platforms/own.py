"""Rotstift's own exports, read again."""

from rotstift.records import Item
from rotstift.tables.formats.worksheets import NoAnswers
from rotstift.tables.reading.draft import Draft
from rotstift.tables.reading.roles import Columns, find_roles
from rotstift.tables.reading.table import Table
from rotstift.tables.reading.wide import ResponseSlot, WideLayout, read_wide
from rotstift.tables.reading.wide_export import our_wide_columns


def read_our_wide(table: Table, columns: Columns, draft: Draft) -> None:
    """Read the wide export. An empty source, or failing that an empty score, tells an unasked item from a blank."""
    table = table.unmasked()
    slots = []
    found = our_wide_columns(table.headers)
    for name, response, score, source in found:
        item = Item(name)
        sign = score if source is None else source
        asked = [item if sign is None or row[response] or row[sign] else None for row in table.rows]
        slots.append(ResponseSlot(response, asked, score=score))
    sources = [at for *_, at in found if at is not None]
    read_wide(table, WideLayout(slots, table.with_named(find_roles(table.headers), columns), also_used=sources), draft)


def refuse_totals(table: Table, columns: Columns, draft: Draft) -> None:
    raise NoAnswers("{file} holds totals but no answers. Use the long or the wide export instead.", file=table.file)
