"""The record of imports: which files were read, with which options, and what they said about the items."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

from rotstift.project.storage.items import item_from_json, item_to_json
from rotstift.project.storage.store import Store
from rotstift.records import Item


def record_import(store: Store, fingerprint: str, reading: Mapping[str, Any]) -> None:
    """Record an import by the hash of its responses and the options that it was read by."""
    store.write("INSERT INTO imports (fingerprint, reading) VALUES (?, ?)", fingerprint, json.dumps(reading))


def was_imported(store: Store, fingerprint: str) -> bool:
    return bool(store.value("SELECT 1 FROM imports WHERE fingerprint = ?", fingerprint))


def last_reading(store: Store) -> dict[str, Any]:
    """Return the options by which the latest import was read. A later export needs the same."""
    return dict(json.loads(store.value("SELECT reading FROM imports ORDER BY id DESC") or "{}"))


def remember_inputs(store: Store, digests: Iterable[str]) -> None:
    """Record the hashes of imported files, so that no export replaces one."""
    store.write_many("INSERT OR IGNORE INTO inputs VALUES (?)", ((digest,) for digest in digests))


def is_input(store: Store, digest: str) -> bool:
    return bool(store.value("SELECT 1 FROM inputs WHERE digest = ?", digest))


def imported_items(store: Store) -> dict[str, Item]:
    """Return the items by their ids, as the files gave them and without the user's edits."""
    return {key: item_from_json(imported) for key, imported in store.rows("SELECT key, imported FROM items")}


def write_item(store: Store, defined: Item, imported: Item) -> None:
    """Add or replace an item: its definition in the project, and the one that the files gave."""
    statement = """INSERT INTO items (key, definition, imported) VALUES (?, ?, ?)
                   ON CONFLICT (key) DO UPDATE SET definition = excluded.definition, imported = excluded.imported"""
    store.write(statement, defined.id, item_to_json(defined), item_to_json(imported))
