"""The values that imports gave to learners, items and responses which the project already had."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any, Literal, NamedTuple

from rotstift.project.storage.store import Store

EditedTable = Literal["people", "items", "responses"]
_TABLES: tuple[EditedTable, ...] = ("people", "items", "responses")
# A field's name comes from the file, so only these may become part of a statement.
_COLUMNS = {name: name for name in ("name", "details", "definition", "imported", "gold", "points", "own")}


class StoredField(NamedTuple):
    """Where a value is stored. `name` is a column, or a column and a key of its JSON, as in `definition.scale`."""

    table: EditedTable
    row: int
    name: str


class FieldEdit(NamedTuple):
    """The value that an import found in a field, and the one that it gave. They may be the same."""

    field: StoredField
    before: Any
    after: Any


def append(store: Store, entry: int, edits: Iterable[FieldEdit]) -> None:
    statement = """INSERT INTO import_edits (entry, people, items, responses, field, before, after)
                   VALUES (?, ?, ?, ?, ?, ?, ?)"""
    rows = (
        (entry, *(row if table == own else None for own in _TABLES), name, json.dumps(before), json.dumps(after))
        for (table, row, name), before, after in edits
    )
    store.write_many(statement, rows)


def read(store: Store) -> dict[StoredField, list[tuple[int, FieldEdit]]]:
    """Return each field's edits with the numbers of their imports, the oldest first."""
    found = defaultdict(list)
    query = "SELECT entry, field, before, after, people, items, responses FROM import_edits ORDER BY id"
    for entry, name, before, after, *rows in store.rows(query):
        field = next(StoredField(table, row, name) for table, row in zip(_TABLES, rows, strict=True) if row)
        found[field].append((entry, FieldEdit(field, json.loads(before), json.loads(after))))
    return dict(found)


def read_value(store: Store, field: StoredField) -> Any:
    column, _, key = field.name.partition(".")
    stored = store.value(f"SELECT {_COLUMNS[column]} FROM {field.table} WHERE id = ?", field.row)
    return json.loads(stored).get(key) if key else stored


def write_values(store: Store, values: Mapping[StoredField, Any]) -> None:
    by_field: dict[tuple[EditedTable, str], list[tuple[Any, int]]] = defaultdict(list)
    for (table, row, name), value in values.items():
        by_field[table, name].append((value, row))
    for (table, name), rows in by_field.items():
        column, _, key = name.partition(".")
        column = _COLUMNS[column]
        if column == "own":  # a header may hold any sign, and so cannot be part of a path
            statement = f"UPDATE {table} SET own = json_patch(own, ?) WHERE id = ?"
            store.write_many(statement, ((json.dumps({key: value}), row) for value, row in rows))
        elif key:
            statement = f"UPDATE {table} SET {column} = json_set({column}, ?, json(?)) WHERE id = ?"
            store.write_many(statement, ((f"$.{key}", json.dumps(value), row) for value, row in rows))
        else:
            store.write_many(f"UPDATE {table} SET {column} = ? WHERE id = ?", rows)
