"""What can be told of a project file of any format at a glance, without loading it."""

import json
from collections.abc import Collection
from typing import NamedTuple

from rotstift.project.storage.store import Store


class Glance(NamedTuple):
    """A project's title and size. `begun` counts the items with a decision, and `exported` is a time or empty."""

    title: str
    learners: int
    items: int
    begun: int
    exported: str


def _present(store: Store) -> str:
    return "1" if store.outdated else "present"


def glance(store: Store) -> Glance:
    included = f"FROM items WHERE {_present(store)} AND json_extract(definition, '$.included')"
    decided = "SELECT item FROM decisions JOIN texts ON texts.id = decisions.text"
    return Glance(
        title=json.loads(store.value("SELECT value FROM settings WHERE name = 'title'") or '""'),
        learners=store.value(f"SELECT count(*) FROM people WHERE {_present(store)}"),
        items=store.value(f"SELECT count(*) {included}"),
        begun=store.value(f"SELECT count(*) {included} AND id IN ({decided})"),
        exported=store.value("SELECT max(time) FROM snapshots") or "",
    )


def answers_of(store: Store, learners: Collection[str]) -> list[tuple[str, str, str]]:
    """Return what the learners with these ids wrote, each as their id, the item's id and the text."""
    query = """SELECT people.key, items.key, texts.text FROM people JOIN responses ON person = people.id
               JOIN texts ON texts.id = responses.text JOIN items ON items.id = item
               WHERE people.key IN (SELECT value FROM json_each(?)) AND NOT replaced AND texts.text != ''"""
    return store.rows(query, json.dumps(list(learners)))
