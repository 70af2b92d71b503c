"""The table of learners, which the file calls `people`, and the hashes of those who were erased."""

import json
from collections.abc import Iterable
from typing import NamedTuple

from rotstift.project.storage.store import Store
from rotstift.records import Person


class ImportedLearner(NamedTuple):
    """A learner as the files gave them. They are `held` unless only undone imports have them."""

    number: int
    learner: Person
    held: bool


def read_learners(store: Store) -> dict[int, Person]:
    """Return the learners by their numbers. Those who were merged into one fill the gaps in their name and details."""
    learners: dict[int, Person] = {}
    query = """SELECT id, merged_into, key, name, details FROM people WHERE present OR merged_into IS NOT NULL
               ORDER BY present DESC, id"""
    for number, merged_into, key, name, details in store.rows(query):
        if kept := learners.get(merged_into):
            learners[merged_into] = Person(kept.id, kept.name or name, json.loads(details) | dict(kept.details))
        else:
            learners[number] = Person(key, name, json.loads(details))
    return learners


def imported_learners(store: Store) -> dict[str, ImportedLearner]:
    """Return every learner in the file by their id, also those who are merged or undone."""
    query = "SELECT id, key, name, details, present OR merged_into IS NOT NULL FROM people ORDER BY id"
    return {
        key: ImportedLearner(number, Person(key, name, json.loads(details)), bool(held))
        for number, key, name, details, held in store.rows(query)
    }


def learner_numbers(store: Store) -> dict[str, int]:
    """Return each learner's number by the id that the imported file gave them."""
    return dict(store.rows("SELECT key, id FROM people"))


def add_learners(store: Store, learners: Iterable[Person], *, logged: bool = False) -> None:
    store.write_many(
        "INSERT INTO people (key, name, details, logged) VALUES (?, ?, ?, ?)",
        ((learner.id, learner.name, json.dumps(dict(learner.details)), logged) for learner in learners),
    )


def erased_hashes(store: Store) -> tuple[str, set[str]]:
    """Return the salt, which is empty until someone is erased, and the hashes of erased learners' ids."""
    rows = store.rows("SELECT salt, hash FROM erased_learners")
    return rows[0][0] if rows else "", {hashed for _, hashed in rows}


def add_erased_hashes(store: Store, salt: str, hashes: Iterable[str]) -> None:
    store.write_many("INSERT OR IGNORE INTO erased_learners VALUES (?, ?)", ((salt, hashed) for hashed in hashes))
