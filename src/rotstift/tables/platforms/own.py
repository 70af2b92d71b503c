"""Rotstift's own exports, read again."""

from rotstift.records import Item
from rotstift.tables.draft import Draft
from rotstift.tables.roles import Columns, find_roles
from rotstift.tables.sheets import NoAnswers
from rotstift.tables.signatures import OUR_WIDE_COLUMNS, our_wide_columns
from rotstift.tables.table import Table
from rotstift.tables.wide import Layout, Slot, read_wide


def read_our_wide(table: Table, columns: Columns, draft: Draft) -> None:
    """An empty source tells an item that was not asked from a blank answer."""
    table = table.unmasked()
    slots = []
    for at in our_wide_columns(table.headers):
        table = draft.by_people(table, at + 1, at + 2)
        item = Item(table.headers[at].removesuffix(OUR_WIDE_COLUMNS[0]))
        slots.append(Slot(at, [item if row[at] or row[at + 2] else None for row in table.rows], score=at + 1))
    read_wide(table, Layout(slots, table.with_named(find_roles(table.headers), columns)), draft)


def refuse_totals(table: Table, columns: Columns, draft: Draft) -> None:
    raise NoAnswers("{file} holds totals but no answers. Use the long or the wide export instead.", file=table.file)
