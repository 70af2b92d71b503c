"""The items table: a file of the user's that describes the items, and overrules the export."""

from dataclasses import replace

from rotstift.errors import InputError
from rotstift.messages import Message
from rotstift.tables.reading.draft import Draft
from rotstift.tables.reading.items import describe_item
from rotstift.tables.reading.own_columns import usual_role
from rotstift.tables.reading.refusals import ColumnsNeeded
from rotstift.tables.reading.roles import ITEM_ROLES, KEY, STEM, find_column
from rotstift.tables.reading.table import Table, one_line
from rotstift.tables.summary import quoted

_OF_ALL_GAPS = ("part", "language")  # what a row about a whole Cloze question says of its gaps
_POINT_ZERO = ".0"  # what a spreadsheet may have added to an item's number


def _roles(table: Table) -> dict[str, int]:
    """Return the column of each role. Beside a stimulus, `target` means its target words."""
    roles = table.roles()
    further = {"span": "target", "stem": STEM, "reference": KEY}
    found = {role: find_column(table.headers, pattern) for role, pattern in further.items()}
    return {role: at for role, at in found.items() if at is not None and at not in roles.values()} | roles


def apply_items_table(draft: Draft, table: Table) -> None:
    """Describe the draft's items by the table's rows, and report a row that fits no item."""
    roles = _roles(table)
    key = next((roles[role] for role in ("item", "student", "question", "stimulus") if role in roles), None)
    describing = {role: roles[role] for role in ITEM_ROLES if role in roles}
    own = {header: at for at, header in enumerate(table.headers) if usual_role(header) and at not in roles.values()}
    if key is None or not (describing or own):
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
    known = draft.items.keys() | draft.gaps.keys()
    for number, row in table:
        name = one_line(row[key])
        if name not in known and not draft.aliases[name]:
            name = name.removesuffix(_POINT_ZERO)
        found = {name} if name in known else draft.aliases[name] & known
        if not name or len(found) != 1:
            draft.omissions.add_rows(table.file, [number], Message("no single item of the answers has this name."))
            continue
        if (whole := found.pop()) in done:
            raise InputError(
                "{file}, row {row}: the item “{item}” stands twice. Keep one row, and join references with “ | ”.",
                file=table.file,
                row=number,
                item=name,
            )
        done.add(whole)
        roles_given = _OF_ALL_GAPS if whole in draft.gaps else ITEM_ROLES
        cells = {role: row[at] for role, at in describing.items() if role in roles_given}
        extra = {header: row[at].strip() for header, at in own.items() if row[at].strip()}
        for item in map(draft.items.__getitem__, draft.gaps.get(whole, [whole])):
            language = "" if cells.get("language", "").strip() else item.language
            described = replace(item, language=language, included=True, own={**item.own, **extra})
            draft.items[item.id] = describe_item(described, cells, table.file, number)
    done.update(gap for whole in done & draft.gaps.keys() for gap in draft.gaps[whole])
    draft.untyped -= done
    draft.omissions.add_unused(table, {key, *describing.values(), *own.values()})
    if missing := [name for name in draft.items if name not in done]:
        draft.notes.append(Message("{file} says nothing about: {items}.", file=table.file, items=quoted(missing)))
