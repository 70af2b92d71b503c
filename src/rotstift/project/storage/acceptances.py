"""The owner's acceptances of unfinished items, as they are stored."""

from typing import NamedTuple

from rotstift.project.storage.store import Store, now


class Acceptance(NamedTuple):
    """A row of the log; formats/3.sql explains the fields. Without `accepted`, it takes an acceptance back."""

    rater: str
    time: str
    accepted: bool
    terms: str
    last_text: int


def read(store: Store, item: int) -> list[Acceptance]:
    """The oldest first."""
    query = "SELECT rater, time, accepted, terms, last_text FROM acceptances WHERE item = ? ORDER BY id"
    return [Acceptance(row[0], row[1], bool(row[2]), *row[3:]) for row in store.rows(query, item)]


def write(store: Store, item: int, rater: str, accepted: bool, terms: str, last_text: int) -> Acceptance:
    entry = Acceptance(rater, now(), accepted, terms, last_text)
    store.write("INSERT INTO acceptances VALUES (NULL, ?, ?, ?, ?, ?, ?)", item, *entry)
    return entry
