"""The table of raters, with the hashes of their links."""

from typing import NamedTuple

from rotstift.project.storage.store import Store, fingerprint


class StoredRater(NamedTuple):
    """A row of the table; formats/ explains the fields."""

    id: str
    name: str
    role: str
    link_hash: str | None
    link_address: str
    removed: int


def read(store: Store) -> list[StoredRater]:
    """Return all raters, the removed too, in the order in which they were added."""
    query = "SELECT id, name, role, link_hash, link_address, removed FROM raters ORDER BY rowid"
    return list(map(StoredRater._make, store.rows(query)))


def add(store: Store, rater: str, name: str, role: str) -> None:
    store.write("INSERT INTO raters (id, name, role) VALUES (?, ?, ?)", rater, name, role)


def rename(store: Store, rater: str, name: str) -> None:
    store.write("UPDATE raters SET name = ? WHERE id = ?", name, rater)


def set_removed(store: Store, rater: str, removed: bool) -> None:
    store.write("UPDATE raters SET removed = ? WHERE id = ?", removed, rater)


def set_link(store: Store, rater: str, secret: str, address: str) -> None:
    """Replace the rater's link. Only a hash of its secret is stored."""
    store.write("UPDATE raters SET link_hash = ?, link_address = ? WHERE id = ?", fingerprint(secret), address, rater)


def end_link(store: Store, rater: str) -> None:
    store.write("UPDATE raters SET link_hash = NULL, link_address = '' WHERE id = ?", rater)


def with_link(store: Store, secret: str) -> str | None:
    """Return the id of the rater whose link has this secret."""
    rater: str | None = store.value("SELECT id FROM raters WHERE link_hash = ?", fingerprint(secret))
    return rater


def release_items(store: Store, rater: str) -> int:
    """Open the rater's items to anyone, and return how many they were."""
    count = int(store.value("SELECT count(*) FROM items WHERE assignee = ?", rater))
    store.write("UPDATE items SET assignee = NULL WHERE assignee = ?", rater)
    return count
