"""Making responses of the answers that learners have sent in a test."""

from typing import NamedTuple

from rotstift.project.giving.cut_off import Typed
from rotstift.project.storage.responses import mark_replaced
from rotstift.project.storage.store import Store


class Arrival(NamedTuple):
    """An answer that is no response yet, with the numbers of its learner and item, and its text as it is scored."""

    trial: int
    learner: int
    item: int
    text: str
    timing: str
    merged: bool  # its learner or item has been merged into another


def waiting(store: Store) -> list[Arrival]:
    query = """SELECT trials.id, person, items.id, text, json_extract(measured, '$.cut_off'),
                      json_patch(planned, measured), coalesce(people.merged_into, items.merged_into) IS NOT NULL
               FROM trials JOIN items ON items.key = sentence JOIN people ON people.id = person
               WHERE waiting ORDER BY trials.id"""
    # In an oral test the text is a recording's label, which takes no mark.
    oral = store.value("SELECT json_extract(design, '$.oral') FROM imitation_test")
    return [
        Arrival(trial, learner, item, Typed(text, cut_off and not oral).response, timing, bool(merged))
        for trial, learner, item, text, cut_off, timing, merged in store.rows(query)
    ]


def count_waiting(store: Store, learner: int | None = None) -> int:
    """Count the answers that are no responses yet: one learner's, or all."""
    return int(store.value("SELECT count(*) FROM trials WHERE waiting AND person = coalesce(?, person)", learner))


def enter(store: Store, arrival: Arrival) -> list[int]:
    """Make a response of an answer, and return the items that this changes. Run it in a transaction."""
    changed = [arrival.item, *_replace_earlier(store, arrival)]
    query = "SELECT id FROM texts WHERE item = ? AND text = ? AND own_item IS NULL"
    text = store.value(query, arrival.item, arrival.text)
    text = text or store.write("INSERT INTO texts (item, text) VALUES (?, ?)", arrival.item, arrival.text)
    response = store.write("INSERT INTO responses (person, text, repeat) VALUES (?, ?, 0)", arrival.learner, text)
    store.write("INSERT INTO timings VALUES (?, ?)", response, arrival.timing)
    store.write("UPDATE trials SET waiting = 0, response = ? WHERE id = ?", response, arrival.trial)
    return changed


def _replace_earlier(store: Store, arrival: Arrival) -> list[int]:
    """Take the learner's earlier attempt out of the count, and any other response to this item. Return their items."""
    query = """SELECT responses.id, item FROM responses CROSS JOIN texts ON texts.id = responses.text
               WHERE person = ?1 AND NOT replaced AND item = ?2 AND own_person IS NULL AND own_item IS NULL
               UNION SELECT responses.id, item FROM trials JOIN responses ON responses.id = response
               JOIN texts ON texts.id = responses.text WHERE trials.person = ?1 AND withdrawn AND replaced != 1
               AND NOT (SELECT withdrawn FROM trials WHERE id = ?3)"""
    earlier = dict(store.rows(query, arrival.learner, arrival.item, arrival.trial))
    mark_replaced(store, earlier)
    return list(earlier.values())
