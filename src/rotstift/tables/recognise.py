"""Which reader a file needs."""

from pathlib import Path

from rotstift.messages import Message
from rotstift.records import Item
from rotstift.tables.draft import Draft
from rotstift.tables.long import read_long
from rotstift.tables.roles import PERSON_ROLES, Columns, ColumnsNeeded
from rotstift.tables.table import read_table
from rotstift.tables.wide import Layout, Slot, always, read_wide


def read_file(path: Path, columns: Columns, draft: Draft) -> None:
    table = read_table(path)
    roles = table.roles(columns)
    if "response" in roles:
        draft.platforms.append(Message("a table with a row per answer"))
        read_long(table, roles, draft)
        draft.leave_unused(table, roles.values())
        return
    person = {role: at for role, at in roles.items() if role in PERSON_ROLES}
    if not person or "item" in roles:
        raise ColumnsNeeded(
            "{file} has no column of answers. Choose from: {headers}.", headers=table.headers, file=table.file
        )
    slots = [Slot(at, always(Item(name))) for at, name in enumerate(table.headers) if name and at not in roles.values()]
    draft.platforms.append(Message("a table with a row per person"))
    read_wide(table, Layout(slots, person), draft)
