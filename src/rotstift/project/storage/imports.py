"""What imports write beside the log: the hashes of their files, the items, and which rows are present."""

from collections.abc import Collection, Iterable, Mapping
from typing import Literal, NamedTuple

from rotstift.project.storage.items import item_from_json, item_to_json
from rotstift.project.storage.store import Store
from rotstift.records import Item


class ImportedItem(NamedTuple):
    """An item as it is defined, and as the files gave it. It is `held` unless only undone imports have it."""

    number: int
    defined: Item
    imported: Item
    held: bool


def remember_inputs(store: Store, digests: Iterable[str]) -> None:
    """Record the hashes of imported files, so that no export replaces one."""
    store.write_many("INSERT OR IGNORE INTO inputs VALUES (?)", ((digest,) for digest in digests))


def is_input(store: Store, digest: str) -> bool:
    return bool(store.value("SELECT 1 FROM inputs WHERE digest = ?", digest))


def imported_items(store: Store) -> dict[str, ImportedItem]:
    """Return every item in the file by its id, also those that are merged or undone."""
    query = "SELECT key, id, definition, imported, present OR merged_into IS NOT NULL FROM items ORDER BY id"
    return {
        key: ImportedItem(number, item_from_json(defined), item_from_json(imported), bool(held))
        for key, number, defined, imported, held in store.rows(query)
    }


def add_item(store: Store, item: Item, *, logged: bool = False) -> None:
    stored = item_to_json(item)
    store.write(
        "INSERT INTO items (key, definition, imported, logged) VALUES (?, ?, ?, ?)", item.id, stored, stored, logged
    )


def rename_item(store: Store, number: int, item_id: str) -> None:
    statement = """UPDATE items SET key = ?2, definition = json_set(definition, '$.id', ?2),
                   imported = json_set(imported, '$.id', ?2) WHERE id = ?1"""
    store.write(statement, number, item_id)


def write_presence(
    store: Store, table: Literal["people", "items"], held: Collection[int], merged_into: Mapping[int, int]
) -> None:
    """Make those learners or items present that are held by an import and not merged into another."""
    changed = []
    for number, *before in store.rows(f"SELECT id, present, merged_into FROM {table}"):
        after = [number in held and number not in merged_into, merged_into.get(number)]
        if after != before:
            changed.append((*after, number))
    store.write_many(f"UPDATE {table} SET present = ?, merged_into = ? WHERE id = ?", changed)
