"""The log of imports and merges: its entries, what each import held, and which entries are undone."""

import json
import zlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, NamedTuple

import numpy as np

from rotstift.project.storage import responses
from rotstift.project.storage.store import Store, now

_HELD_TABLES = ("people", "items", "responses")
_ID = np.dtype("<i8")
_LATEST_REVERSAL = "FROM import_reversals WHERE entry = imports.id ORDER BY id DESC LIMIT 1"
_UNDONE = f"coalesce((SELECT undone {_LATEST_REVERSAL}), 0)"
_LAST_DECISION = "(SELECT coalesce(max(position), 0) FROM decisions)"


class EntryKind(StrEnum):
    """What an entry did."""

    IMPORT = "import"
    LEARNERS = "merge of learners"
    ITEMS = "merge of items"


@dataclass(frozen=True, slots=True)
class Entry:
    """An import or a merge. In a merge, `kept` and `merged` are the numbers of two learners or two items.

    `last_decision` is the position of the log of decisions when the entry was made or last restored.
    """

    number: int
    kind: EntryKind
    time: str
    name: str
    counts: Mapping[str, int]
    undone: bool
    kept: int
    merged: int
    last_decision: int
    last_response: int


class Holdings(NamedTuple):
    """The ids of all that an import's file held, and of the responses that it withdrew."""

    people: Sequence[int] = ()
    items: Sequence[int] = ()
    responses: Sequence[int] = ()
    withdrawn: Sequence[int] = ()


def entries(store: Store) -> list[Entry]:
    """Return the log, the oldest entry first."""
    query = f"""SELECT id, kind, time, name, counts, {_UNDONE},
                       coalesce(kept_person, kept_item, 0), coalesce(merged_person, merged_item, 0),
                       coalesce((SELECT last_decision {_LATEST_REVERSAL}), last_decision), last_response
                FROM imports WHERE time != '' ORDER BY id"""
    return [
        Entry(number, EntryKind(kind), time, name, json.loads(counts), bool(undone), *rest)
        for number, kind, time, name, counts, undone, *rest in store.rows(query)
    ]


def _append(store: Store, kind: EntryKind, **values: object) -> int:
    row = {"kind": kind, "time": now(), "fingerprint": "", "reading": "{}", "last_response": responses.last_id(store)}
    row |= values
    statement = f"INSERT INTO imports ({', '.join(row)}, last_decision) VALUES ({'?, ' * len(row)}{_LAST_DECISION})"
    return store.write(statement, *row.values())


def outside(store: Store) -> Holdings:
    """Return the rows that came in no entry."""
    query = "SELECT id FROM {} WHERE NOT logged ORDER BY id"
    return Holdings(*([row[0] for row in store.rows(query.format(table))] for table in _HELD_TABLES))


def append_import(store: Store, name: str, fingerprint: str, reading: Mapping[str, Any], **counts: int) -> int:
    """Record an import with the hash of its responses, its plan and what it changed. Return its number."""
    stored = {"reading": json.dumps(reading), "counts": json.dumps(counts)}
    return _append(store, EntryKind.IMPORT, name=name, fingerprint=fingerprint, **stored)


def append_merge(store: Store, kind: EntryKind, kept: int, merged: int) -> int:
    column = "person" if kind is EntryKind.LEARNERS else "item"
    return _append(store, kind, **{f"kept_{column}": kept, f"merged_{column}": merged})


def reverse(store: Store, entry: int, *, undone: bool) -> None:
    """Record that an entry is undone, or restored."""
    statement = f"INSERT INTO import_reversals (entry, time, undone, last_decision) VALUES (?, ?, ?, {_LAST_DECISION})"
    store.write(statement, entry, now(), undone)


def hold(store: Store, entry: int, held: Holdings) -> None:
    packed = (zlib.compress(np.diff(np.array(ids, _ID), prepend=0).astype(_ID).tobytes(), 1) for ids in held)
    statement = "INSERT INTO import_holdings (entry, people, items, responses, withdrawn) VALUES (?, ?, ?, ?, ?)"
    store.write(statement, entry, *packed)


def holdings(store: Store) -> list[tuple[int, Holdings]]:
    """Return what each import held, with its number, the oldest first."""
    query = "SELECT entry, people, items, responses, withdrawn FROM import_holdings ORDER BY entry"
    return [
        (entry, Holdings(*(np.frombuffer(zlib.decompress(ids), _ID).cumsum().tolist() for ids in packed)))
        for entry, *packed in store.rows(query)
    ]


def with_fingerprint(store: Store, fingerprint: str) -> int | None:
    """Return the number of the latest import of these very responses that is not undone."""
    query = f"SELECT max(id) FROM imports WHERE fingerprint = ? AND NOT {_UNDONE}"
    found: int | None = store.value(query, fingerprint)
    return found


def last_reading(store: Store) -> dict[str, Any]:
    """Return the plan by which the latest file was read. A later export needs the same."""
    query = f"SELECT reading FROM imports WHERE reading != '{{}}' AND NOT {_UNDONE} ORDER BY id DESC"
    return dict(json.loads(store.value(query) or "{}"))


def add_score_batches(store: Store, entry: int, batches: Iterable[str]) -> None:
    """Record the batches of the decisions that were made of an import's own scores."""
    store.write_many("INSERT INTO import_scores VALUES (?, ?)", ((entry, batch) for batch in batches))


def score_batches(store: Store, entry: int) -> set[str]:
    return {batch for (batch,) in store.rows("SELECT batch FROM import_scores WHERE entry = ?", entry)}


def clear_score_batches(store: Store, entry: int) -> None:
    store.write("DELETE FROM import_scores WHERE entry = ?", entry)


def drop(copy: Store) -> None:
    """Delete the log from a copy of a project, with all that only undone imports and merged rows keep there."""
    orphans = """DELETE FROM texts WHERE id IN (SELECT text FROM responses GROUP BY text HAVING sum(replaced != ?) = 0)
                 AND id NOT IN (SELECT text FROM decisions)"""
    copy.write(orphans, responses.ResponseStatus.UNDONE)
    copy.write("DELETE FROM responses WHERE replaced = ?", responses.ResponseStatus.UNDONE)
    for table in ("imports", "erased_learners", "people WHERE NOT present", "items WHERE NOT present"):
        copy.write(f"DELETE FROM {table}")
    for table in _HELD_TABLES:
        copy.write(f"UPDATE {table} SET logged = 0")
    copy.write("UPDATE responses SET replaced = ? WHERE replaced", responses.ResponseStatus.CLOSED)
    copy.write("UPDATE responses SET own_person = NULL WHERE own_person IS NOT NULL")
    copy.write("UPDATE texts SET own_item = NULL WHERE own_item IS NOT NULL")
