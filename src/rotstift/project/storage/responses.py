"""The tables of responses and of their texts, read across items and written by imports."""

import json
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from rotstift.project.storage.items import Row
from rotstift.project.storage.store import Store

# The ids of a learner and of an item, as the files give them, and how often the learner had answered it before.
ResponseKey = tuple[str, str, int]


class StoredResponse(NamedTuple):
    """A response with its wording. `gold` is its score in the imported file."""

    id: int
    text: str
    gold: float | None


class OwnResponse(NamedTuple):
    """One of a learner's responses, with the number of its item and whether a later import replaced it."""

    item: int
    row: Row
    replaced: bool


class DescribedResponse(NamedTuple):
    """A response with its learner's number, its item's id and its wording. `position` is its place in the request."""

    position: int
    learner: int
    item: str
    text: str


def current(store: Store) -> dict[ResponseKey, StoredResponse]:
    """Return all responses that no later import has replaced."""
    query = """SELECT people.key, items.key, repeat, responses.id, texts.text, gold FROM responses
               JOIN people ON people.id = person JOIN texts ON texts.id = responses.text JOIN items ON items.id = item
               WHERE NOT replaced"""
    return {row[:3]: StoredResponse(*row[3:]) for row in store.rows(query)}


def of_learner(store: Store, learner: int) -> list[OwnResponse]:
    """Return a learner's responses, the replaced too, in the order of the items."""
    query = """SELECT item, replaced, responses.id, person, responses.text, repeat, gold FROM responses
               JOIN texts ON texts.id = responses.text WHERE person = ? ORDER BY item, repeat, responses.id"""
    return [OwnResponse(item, Row(*row), bool(replaced)) for item, replaced, *row in store.rows(query, learner)]


def describe(store: Store, responses: Sequence[int]) -> list[DescribedResponse]:
    """Look up the responses with these ids, and return them in the order of the items."""
    query = """SELECT wanted.key, person, items.key, texts.text FROM json_each(?) AS wanted
               JOIN responses ON responses.id = wanted.value JOIN texts ON texts.id = responses.text
               JOIN items ON items.id = item ORDER BY item, responses.id"""
    return list(map(DescribedResponse._make, store.rows(query, json.dumps(responses))))


def last_id(store: Store) -> int:
    return int(store.value("SELECT coalesce(max(id), 0) FROM responses"))


def add(store: Store, rows: Iterable[tuple[int, int, int, float | None]]) -> list[int]:
    """Add responses, each as a learner's number, a text's id, its repeat and its score. Return their ids."""
    last = last_id(store)
    store.write_many("INSERT INTO responses (person, text, repeat, gold) VALUES (?, ?, ?, ?)", rows)
    return [number for (number,) in store.rows("SELECT id FROM responses WHERE id > ? ORDER BY id", last)]


def mark_replaced(store: Store, responses: Iterable[int]) -> None:
    store.write_many("UPDATE responses SET replaced = 1 WHERE id = ?", ((response,) for response in responses))


def write_scores(store: Store, scores: Iterable[tuple[int, float]]) -> None:
    """Set the file's score of responses, given by their ids. A replaced response keeps the score that it had."""
    store.write_many("UPDATE responses SET gold = ?2 WHERE id = ?1 AND NOT replaced", scores)


def text_ids(store: Store) -> dict[tuple[int, str], int]:
    """Return the id of every text, by the number of its item and its wording."""
    return {(item, text): number for number, item, text in store.rows("SELECT id, item, text FROM texts")}


def add_texts(store: Store, texts: Iterable[tuple[int, str]]) -> None:
    """Add texts, each as the number of its item and its wording. Their ids rise in this order."""
    store.write_many("INSERT INTO texts (item, text) VALUES (?, ?)", texts)


def texts_to_rate_twice(store: Store) -> list[int]:
    return [text for (text,) in store.rows("SELECT id FROM texts WHERE rate_twice ORDER BY id")]


def mark_to_rate_twice(store: Store, texts: Iterable[int]) -> None:
    store.write_many("UPDATE texts SET rate_twice = 1 WHERE id = ?", ((text,) for text in texts))
