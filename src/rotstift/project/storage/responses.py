"""The tables of responses and of their texts, read across items and written by imports."""

import json
from collections.abc import Iterable, Mapping, Sequence
from enum import IntEnum
from math import nan
from typing import NamedTuple

from rotstift.project.storage.items import Row
from rotstift.project.storage.store import Store

# The ids of a learner and of an item, as the files give them, and how often the learner had answered it before.
ResponseKey = tuple[str, str, int]
# A response to store: its learner's number, its text's id, its repeat, its score, the platform's points and its own
# cells. A plain tuple, since the garbage collector passes over those, and there may be a million.
NewResponse = tuple[int, int, int, float | None, float | None, str]


class ResponseStatus(IntEnum):
    """Why a response does not count, as the column `replaced` has it."""

    COUNTS = 0
    CLOSED = 1  # replaced for good, outside the log of imports
    REPLACED = 2  # by a later import
    UNDONE = 3  # only undone imports hold it
    SET_ASIDE = 4  # after a merge, the learner has two responses to the item


class PlacedResponse(NamedTuple):
    """A response as the log of imports sees it. `own_person` and `own_item` are whose it is without any merge."""

    id: int
    own_person: int
    own_item: int
    repeat: int
    blank: bool
    person: int
    status: int


class StoredResponse(NamedTuple):
    """A response with its wording. `gold` is its score in the imported file."""

    id: int
    text: str
    gold: float | None
    points: float | None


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
    """Return the responses that the imports have left standing, as they would be without any merge."""
    # Joined here, so that all responses share their ids' and texts' strings.
    learners = dict(store.rows("SELECT id, key FROM people"))
    query = "SELECT texts.id, key, text FROM texts JOIN items ON items.id = coalesce(own_item, item)"
    texts = {number: (item, text) for number, item, text in store.rows(query)}
    query = (
        "SELECT coalesce(own_person, person), text, repeat, id, gold, points FROM responses WHERE replaced IN (?, ?)"
    )
    rows = store.rows(query, ResponseStatus.COUNTS, ResponseStatus.SET_ASIDE)
    return {
        (learners[learner], texts[text][0], repeat): StoredResponse(number, texts[text][1], gold, points)
        for learner, text, repeat, number, gold, points in rows
    }


def dormant(store: Store) -> dict[tuple[int, int, int], StoredResponse]:
    """Return each replaced or undone response, by its learner's number, its text's id and its repeat."""
    query = """SELECT coalesce(own_person, person), responses.text, repeat, responses.id, texts.text, gold, points
               FROM responses JOIN texts ON texts.id = responses.text WHERE replaced IN (?, ?)"""
    return {
        row[:3]: StoredResponse(*row[3:]) for row in store.rows(query, ResponseStatus.REPLACED, ResponseStatus.UNDONE)
    }


def placed(store: Store) -> dict[int, PlacedResponse]:
    """Return every response by its id."""
    query = """SELECT responses.id, coalesce(own_person, person), coalesce(own_item, item), repeat, texts.text = '',
                      person, replaced FROM responses JOIN texts ON texts.id = responses.text"""
    return {row[0]: PlacedResponse._make(row) for row in store.rows(query)}


def of_learner(store: Store, learner: int) -> list[OwnResponse]:
    """Return a learner's responses, the replaced too, in the order of the items."""
    query = """SELECT item, replaced, responses.id, person, responses.text, repeat, gold, points FROM responses
               JOIN texts ON texts.id = responses.text WHERE person = ? AND replaced != ?
               ORDER BY item, repeat, responses.id"""
    rows = store.rows(query, learner, ResponseStatus.UNDONE)
    return [OwnResponse(item, Row(*row), bool(replaced)) for item, replaced, *row in rows]


def describe(store: Store, responses: Sequence[int]) -> list[DescribedResponse]:
    """Look up the responses with these ids, and return them in the order of the items."""
    query = """SELECT wanted.key, person, items.key, texts.text FROM json_each(?) AS wanted
               JOIN responses ON responses.id = wanted.value JOIN texts ON texts.id = responses.text
               JOIN items ON items.id = item ORDER BY item, responses.id"""
    return list(map(DescribedResponse._make, store.rows(query, json.dumps(responses))))


def last_id(store: Store) -> int:
    return int(store.value("SELECT coalesce(max(id), 0) FROM responses"))


def add(store: Store, rows: Iterable[NewResponse], *, logged: bool = False) -> list[int]:
    """Add responses, and return their ids."""
    last = last_id(store)
    columns = "person, text, repeat, gold, points, own, logged"
    # SQLite stores NaN as NULL, and Python binds it twice as fast as None.
    bound = (
        (learner, text, repeat, nan if gold is None else gold, nan if points is None else points, own)
        for learner, text, repeat, gold, points, own in rows
    )
    store.write_many(f"INSERT INTO responses ({columns}) VALUES (?, ?, ?, ?, ?, ?, {logged})", bound)
    return [number for (number,) in store.rows("SELECT id FROM responses WHERE id > ? ORDER BY id", last)]


def mark_replaced(store: Store, responses: Iterable[int]) -> None:
    """Take responses out of the count for good."""
    write_statuses(store, ((response, ResponseStatus.CLOSED) for response in responses))


def write_statuses(store: Store, statuses: Iterable[tuple[int, ResponseStatus]]) -> None:
    store.write_many("UPDATE responses SET replaced = ?2 WHERE id = ?1", statuses)


def move_to_learners(store: Store, learners: Iterable[tuple[int, int]]) -> None:
    """Give responses, by their ids, to the learners with these numbers. Each remembers whose own it is."""
    statement = """UPDATE responses SET person = ?2, own_person = nullif(coalesce(own_person, person), ?2)
                   WHERE id = ?1"""
    store.write_many(statement, learners)


def move_texts(store: Store, merged_into: Mapping[int, int]) -> set[int]:
    """Give each text to the item that its own is merged into, or back. Return the items that lost or gained one."""
    places = store.rows("SELECT DISTINCT coalesce(own_item, item), item FROM texts")
    moves = [(own, item, merged_into.get(own, own)) for own, item in places if item != merged_into.get(own, own)]
    statement = """UPDATE texts SET item = ?3, own_item = nullif(?1, ?3)
                   WHERE item = ?2 AND coalesce(own_item, item) = ?1"""
    store.write_many(statement, moves)
    return {item for move in moves for item in move[1:]}


def items_of_texts(store: Store, texts: Iterable[int]) -> dict[int, int]:
    """Return the number of the item of each of these texts."""
    query = "SELECT id, item FROM texts WHERE id IN (SELECT value FROM json_each(?))"
    return dict(store.rows(query, json.dumps(list(texts))))


def text_ids(store: Store) -> dict[tuple[int, str], int]:
    """Return the id of every text, by the number of its own item and its wording."""
    rows = store.rows("SELECT id, coalesce(own_item, item), text FROM texts")
    return {(item, text): number for number, item, text in rows}


def add_texts(store: Store, texts: Iterable[tuple[int, str]]) -> None:
    """Add texts, each as the number of its item and its wording. Their ids rise in this order."""
    store.write_many("INSERT INTO texts (item, text) VALUES (?, ?)", texts)


def texts_to_rate_twice(store: Store) -> list[int]:
    return [text for (text,) in store.rows("SELECT id FROM texts WHERE rate_twice ORDER BY id")]


def mark_to_rate_twice(store: Store, texts: Iterable[int]) -> None:
    store.write_many("UPDATE texts SET rate_twice = 1 WHERE id = ?", ((text,) for text in texts))
