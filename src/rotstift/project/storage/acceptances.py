"""The owner's acceptances of unfinished items, as they are stored."""

from typing import NamedTuple

from rotstift.project.storage.store import Store, now


class Acceptance(NamedTuple):
    """An acceptance, or without `accepted` its withdrawal. formats/3.sql explains the fields."""

    rater: str
    time: str
    accepted: bool
    terms: str
    last_text: int


def read(store: Store, item: int) -> list[Acceptance]:
    """Return an item's acceptances and withdrawals, the oldest first."""
    query = "SELECT rater, time, accepted, terms, last_text FROM acceptances WHERE item = ? ORDER BY id"
    return [Acceptance(row[0], row[1], bool(row[2]), *row[3:]) for row in store.rows(query, item)]


def write(store: Store, item: int, rater: str, accepted: bool, terms: str, last_text: int) -> Acceptance:
    """Append an acceptance or a withdrawal, and return it."""
    entry = Acceptance(rater, now(), accepted, terms, last_text)
    store.write("INSERT INTO acceptances VALUES (NULL, ?, ?, ?, ?, ?, ?)", item, *entry)
    return entry
