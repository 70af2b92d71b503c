"""The table of learners, which the file calls `people`, and the hashes of those who were erased."""

import json
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from rotstift.project.storage.own_columns import to_json
from rotstift.project.storage.store import Store
from rotstift.records import Person

_FIELDS = "key, name, details, own, occasion"


class ImportedLearner(NamedTuple):
    """A learner as the files gave them. They are `held` unless only undone imports have them."""

    number: int
    learner: Person
    held: bool


def _learner(key: str, name: str, details: str, own: str, occasion: str) -> Person:
    return Person(key, name, json.loads(details), json.loads(own), occasion)


def read_learners(store: Store) -> dict[int, Person]:
    """Return the learners by their numbers. Those who were merged into one fill the gaps in what is known of them."""
    learners: dict[int, Person] = {}
    query = f"""SELECT id, merged_into, {_FIELDS} FROM people WHERE present OR merged_into IS NOT NULL
               ORDER BY present DESC, id"""
    for number, merged_into, *fields in store.rows(query):
        learner = _learner(*fields)
        if kept := learners.get(merged_into):
            details, own = {**learner.details, **kept.details}, {**learner.own, **kept.own}
            learners[merged_into] = replace(kept, name=kept.name or learner.name, details=details, own=own)
        else:
            learners[number] = learner
    return learners


def imported_learners(store: Store) -> dict[str, ImportedLearner]:
    """Return every learner in the file by their id, also those who are merged or undone."""
    query = f"SELECT id, present OR merged_into IS NOT NULL, {_FIELDS} FROM people ORDER BY id"
    return {
        fields[0]: ImportedLearner(number, _learner(*fields), bool(held)) for number, held, *fields in store.rows(query)
    }


def learner_numbers(store: Store) -> dict[str, int]:
    """Return each learner's number by the id that the imported file gave them."""
    return dict(store.rows("SELECT key, id FROM people"))


def add_learners(store: Store, learners: Iterable[Person], *, logged: bool = False) -> None:
    store.write_many(
        f"INSERT INTO people ({_FIELDS}, logged) VALUES (?, ?, ?, ?, ?, ?)",
        ((who.id, who.name, to_json(who.details), to_json(who.own), who.occasion, logged) for who in learners),
    )


def erased_hashes(store: Store) -> tuple[str, set[str]]:
    """Return the salt, which is empty until someone is erased, and the hashes of erased learners' ids."""
    rows = store.rows("SELECT salt, hash FROM erased_learners")
    return rows[0][0] if rows else "", {hashed for _, hashed in rows}


def add_erased_hashes(store: Store, salt: str, hashes: Iterable[str]) -> None:
    store.write_many("INSERT OR IGNORE INTO erased_learners VALUES (?, ?)", ((salt, hashed) for hashed in hashes))
