"""The tables of items, and of the texts and responses that belong to them."""

import json
from collections.abc import Mapping
from dataclasses import asdict
from typing import NamedTuple

from rotstift.project.kinds.spoken import SpokenResponse
from rotstift.project.storage.recordings import read_spoken
from rotstift.project.storage.store import Store
from rotstift.records import Item, Kind, Scale


class StoredItem(NamedTuple):
    """An item with its number in the project, and the id of the rater whom it is assigned to."""

    number: int
    item: Item
    assignee: str | None


class Row(NamedTuple):
    """A response that counts, with the ids of its learner and its text. `gold` is its score in the imported file."""

    id: int
    person: int
    text: int
    repeat: int
    gold: float | None
    points: float | None = None  # the platform's mark


class Written(NamedTuple):
    """An item's texts by their ids, and its responses. A `spoken` one's text is its transcript as it stands."""

    texts: dict[int, str]
    rows: list[Row]
    spoken: Mapping[int, SpokenResponse] = {}

    @property
    def comparable(self) -> Mapping[int, str]:
        """The texts as they are compared with each other: a recording is like no other, whatever its transcript."""
        return self.texts | {text: f"\ue000{text}" for text in self.spoken} if self.spoken else self.texts


def read_items(store: Store, *, present: bool = True) -> list[StoredItem]:
    """Return the project's items, or else those that are merged into others or that only undone imports hold."""
    rows = store.rows("SELECT id, definition, assignee FROM items WHERE present = ? ORDER BY id", present)
    return [StoredItem(number, item_from_json(definition), assignee) for number, definition, assignee in rows]


def write_definition(store: Store, item: Item) -> None:
    store.write("UPDATE items SET definition = ? WHERE key = ?", item_to_json(item), item.id)


def assign(store: Store, item_id: str, rater: str | None) -> None:
    store.write("UPDATE items SET assignee = ? WHERE key = ?", rater, item_id)


def read_written(store: Store, item: int) -> Written:
    texts = dict(store.rows("SELECT id, text FROM texts WHERE item = ? ORDER BY id", item))
    query = """SELECT responses.id, person, responses.text, repeat, gold, points FROM responses
               JOIN texts ON texts.id = responses.text WHERE item = ? AND NOT replaced ORDER BY 1"""
    spoken = read_spoken(store, item)
    texts |= {text: found.transcript for text, found in spoken.items()}
    return Written(texts, list(map(Row._make, store.rows(query, item))), spoken)


def locate_response(store: Store, response: int) -> tuple[int, int] | None:
    """Return the number of a response's item and the id of its text."""
    query = "SELECT item, texts.id FROM responses JOIN texts ON texts.id = responses.text WHERE responses.id = ?"
    return next(iter(store.rows(query, response)), None)


def read_intended(store: Store, item: int) -> set[tuple[int, int]]:
    """Return the pairs of texts whose different grades a rater has said are meant."""
    query = "SELECT first, second FROM intended_differences JOIN texts ON texts.id = first WHERE item = ?"
    return set(store.rows(query, item))


def write_intended(store: Store, first: int, second: int) -> None:
    store.write("INSERT OR IGNORE INTO intended_differences VALUES (?, ?)", first, second)


def item_to_json(item: Item) -> str:
    grades, lower_is_better = (item.scale.grades, item.scale.lower_is_better) if item.scale else (None, None)
    return json.dumps(asdict(item) | {"scale": grades, "lower_is_better": lower_is_better})


def item_from_json(text: str) -> Item:
    stored = json.loads(text)
    lower_is_better = stored.pop("lower_is_better", None)
    stored |= {
        "kind": Kind(stored["kind"]),
        "references": tuple(stored["references"]),
        "keywords": tuple(stored["keywords"]),
        "scale": stored["scale"] and Scale(tuple(stored["scale"]), lower_is_better),
    }
    return Item(**stored)
