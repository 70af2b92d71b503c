"""The items table: a file of the user's that describes the items, and overrules the export."""

from dataclasses import replace

from rotstift.errors import InputError
from rotstift.messages import Message
from rotstift.tables.reading.draft import Draft
from rotstift.tables.reading.items import describe_item
from rotstift.tables.reading.refusals import ColumnsNeeded
from rotstift.tables.reading.roles import ITEM_ROLES, find_column
from rotstift.tables.reading.table import Table, one_line
from rotstift.tables.summary import quoted

_POINT_ZERO = ".0"  # what a spreadsheet may have added to an item's number


def apply_items_table(draft: Draft, table: Table) -> None:
    """Describe the draft's items by the table's rows, and report a row that fits no item."""
    roles = table.roles()
    # Beside a stimulus, `target` means its target words.
    if (target := find_column(table.headers, "target")) is not None and target != roles.get("stimulus"):
        roles = {"span": target} | roles
    key = next((roles[role] for role in ("item", "student", "question", "stimulus") if role in roles), None)
    describing = {role: roles[role] for role in ITEM_ROLES if role in roles}
    if key is None or not describing:
        raise ColumnsNeeded(
            "{file} is not an items table. It needs a column “item” and one such as “question”, “reference”, "
            "“stimulus” or “scale”, but has: {headers}.",
            headers=table.headers,
            file=table.file,
        )
    for item in draft.items.values():
        for alias in (one_line(item.question or item.stimulus), item.id.removesuffix(_POINT_ZERO)):
            draft.aliases[alias].add(item.id)
    draft.omissions.add_strays(table)
    done: set[str] = set()
    for number, row in table:
        name = one_line(row[key])
        if name not in draft.items and not draft.aliases[name]:
            name = name.removesuffix(_POINT_ZERO)
        found = {name} if name in draft.items else draft.aliases[name] & draft.items.keys()
        if not name or len(found) != 1:
            draft.omissions.add_rows(table.file, [number], Message("no single item of the answers has this name."))
            continue
        item = draft.items[found.pop()]
        if item.id in done:
            raise InputError(
                "{file}, row {row}: the item “{item}” stands twice. Keep one row, and join references with “ | ”.",
                file=table.file,
                row=number,
                item=name,
            )
        done.add(item.id)
        cells = {role: row[at] for role, at in describing.items()}
        if cells.get("language", "").strip():
            item = replace(item, language="")
        draft.items[item.id] = replace(describe_item(item, cells, table.file, number), included=True)
    draft.untyped -= done
    draft.omissions.add_unused(table, {key, *describing.values()})
    if missing := [name for name in draft.items if name not in done]:
        draft.notes.append(Message("{file} says nothing about: {items}.", file=table.file, items=quoted(missing)))
