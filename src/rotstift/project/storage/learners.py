"""The table of learners, which the file calls `people`."""

import json
from collections.abc import Iterable

from rotstift.project.storage.store import Store
from rotstift.records import Person


def read_learners(store: Store) -> dict[int, Person]:
    """Return the learners by their numbers in the project."""
    rows = store.rows("SELECT id, key, name, details FROM people ORDER BY id")
    return {number: Person(key, name, json.loads(details)) for number, key, name, details in rows}


def learner_numbers(store: Store) -> dict[str, int]:
    """Return each learner's number by the id that the imported file gave them."""
    return dict(store.rows("SELECT key, id FROM people"))


def add_learners(store: Store, learners: Iterable[Person]) -> None:
    """Add those who are new. The others keep their names and details."""
    store.write_many(
        "INSERT INTO people (key, name, details) VALUES (?, ?, ?) ON CONFLICT (key) DO NOTHING",
        ((learner.id, learner.name, json.dumps(dict(learner.details))) for learner in learners),
    )
