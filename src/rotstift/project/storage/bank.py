"""The tables of the question bank: earlier sittings, their items, and what people decided there."""

import json
from collections.abc import Iterable, Mapping
from enum import StrEnum
from typing import Any, NamedTuple

from rotstift.project.storage.items import item_from_json, item_to_json
from rotstift.project.storage.store import Store
from rotstift.records import Item, Source


class MatchEvidence(StrEnum):
    """Why an earlier item is taken for one of this sitting."""

    NONE = ""
    UNCLEAR = "unclear"  # it resembles that item, but is not taken for it
    GUESS = "guess"
    SAME = "same"
    CHOSEN = "chosen"

    @property
    def matched(self) -> bool:
        return self not in (MatchEvidence.NONE, MatchEvidence.UNCLEAR)


class Precedent(NamedTuple):
    """A person's decision on a text, in the earlier sitting with this title."""

    text: str
    grade: float
    comment: str
    guide: str
    time: str
    sitting: str
    rater: str

    @property
    def origin(self) -> str:
        return f"{self.rater} ({self.sitting})" if self.rater else self.sitting


class EarlierSitting(NamedTuple):
    """A sitting that is reused. formats/ explains the fields."""

    origin: str
    title: str
    time: str
    rubric_text: str
    cuts: Mapping[str, Any] | None = None
    gave_cuts: bool = False
    via: int | None = None
    number: int = 0


class EarlierItem(NamedTuple):
    """An item of an earlier sitting. `here` is the number of the item that `evidence` ties it to."""

    number: int
    sitting: EarlierSitting
    item: Item
    imported: Item
    here: int | None
    evidence: MatchEvidence


def read_sittings(store: Store) -> list[EarlierSitting]:
    """Return the earlier sittings, the latest first."""
    query = """SELECT origin, title, time, rubric_text, cuts, gave_cuts, via, id FROM earlier_sittings
               ORDER BY via IS NOT NULL, time DESC, id DESC"""
    return [
        EarlierSitting(origin, title, time, rubric, json.loads(cuts or "null"), bool(gave), via, number)
        for origin, title, time, rubric, cuts, gave, via, number in store.rows(query)
    ]


def read_items(store: Store, here: int | None = None) -> list[EarlierItem]:
    """Return all earlier items, or those that are tied to one item. The latest sitting's come first."""
    query = """SELECT id, sitting, definition, imported, item, evidence FROM earlier_items
               WHERE ?1 IS NULL OR item = ?1 ORDER BY id"""
    rows = store.rows(query, here)
    return [
        EarlierItem(number, sitting, item_from_json(defined), item_from_json(imported), item, MatchEvidence(evidence))
        for sitting in (read_sittings(store) if rows else ())
        for number, its_sitting, defined, imported, item, evidence in rows
        if its_sitting == sitting.number
    ]


def read_precedents(store: Store, earlier_item: int) -> dict[int, Precedent]:
    """Return an earlier item's decisions by their ids."""
    query = f"SELECT id, {', '.join(Precedent._fields)} FROM precedents WHERE earlier_item = ? ORDER BY id"
    return {row[0]: Precedent._make(row[1:]) for row in store.rows(query, earlier_item)}


def add_sitting(store: Store, sitting: EarlierSitting) -> int:
    statement = """INSERT INTO earlier_sittings (origin, title, time, rubric_text, cuts, gave_cuts, via)
                   VALUES (?, ?, ?, ?, ?, ?, ?)"""
    return store.write(statement, *sitting[:4], json.dumps(sitting.cuts), sitting.gave_cuts, sitting.via)


def add_item(store: Store, sitting: int, item: Item, imported: Item, precedents: Iterable[Precedent]) -> int:
    statement = "INSERT INTO earlier_items (sitting, definition, imported) VALUES (?, ?, ?)"
    number = store.write(statement, sitting, item_to_json(item), item_to_json(imported))
    rows = ((number, *precedent) for precedent in precedents)
    store.write_many("INSERT INTO precedents VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)", rows)
    return number


def tie(store: Store, earlier_item: int, here: int | None, evidence: MatchEvidence) -> None:
    store.write("UPDATE earlier_items SET item = ?, evidence = ? WHERE id = ?", here, evidence, earlier_item)


def note_cuts_given(store: Store, sitting: int, given: bool) -> None:
    store.write("UPDATE earlier_sittings SET gave_cuts = ? WHERE id = ?", given, sitting)


def delete_sitting(store: Store, sitting: int) -> None:
    store.write("DELETE FROM earlier_sittings WHERE id = ?", sitting)


def delete_precedents(store: Store, numbers: Iterable[int]) -> None:
    store.write_many("DELETE FROM precedents WHERE id = ?", ((number,) for number in numbers))


def read_imported(store: Store) -> dict[int, Item]:
    """Return the project's own items by their numbers, as the files gave them."""
    return {number: item_from_json(imported) for number, imported in store.rows("SELECT id, imported FROM items")}


def read_filled(store: Store) -> dict[int, tuple[Item, Item]]:
    """Return each filled-in item's definition before and after, by its number."""
    rows = store.rows("SELECT item, own, filled FROM filled_definitions")
    return {item: (item_from_json(own), item_from_json(filled)) for item, own, filled in rows}


def write_filled(store: Store, item: int, own: Item, filled: Item) -> None:
    statement = "INSERT OR REPLACE INTO filled_definitions VALUES (?, ?, ?)"
    store.write(statement, item, item_to_json(own), item_to_json(filled))


def keep_only_matched(copy: Store) -> None:
    """Delete all of the bank that the copy's grades do not follow from."""
    copy.write("DELETE FROM earlier_items WHERE item IS NULL OR evidence = ?", MatchEvidence.UNCLEAR)
    copy.write("UPDATE earlier_sittings SET cuts = NULL, gave_cuts = 0, via = NULL")
    copy.write("DELETE FROM earlier_sittings WHERE id NOT IN (SELECT sitting FROM earlier_items)")


def number_sittings(copy: Store) -> None:
    """Give the earlier sittings numbers for titles, since a title may name someone."""
    titles = copy.rows("SELECT title FROM earlier_sittings UNION SELECT sitting FROM precedents")
    renamed = [(f"\0sitting {number}", title) for number, (title,) in enumerate(titles, 1)]
    for table, column in (("earlier_sittings", "title"), ("precedents", "sitting")):
        # In two steps, since a real title may look like a new one.
        for pairs in (renamed, [(marked[1:], marked) for marked, _ in renamed]):
            copy.write_many(f"UPDATE {table} SET {column} = ? WHERE {column} = ?", pairs)
    copy.write("UPDATE earlier_sittings SET origin = lower(hex(randomblob(16)))")
    copy.write("UPDATE sent_grades SET rater = '' WHERE source = ?", Source.CARRIED)
