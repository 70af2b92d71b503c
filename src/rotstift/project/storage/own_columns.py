"""The user's own columns in the file: those of responses, which no sheet holds, and taking them out of a copy."""

import json
from collections.abc import Collection, Mapping
from functools import cache

from rotstift.project.storage.store import Store

NO_CELLS = "{}"

# Each column of JSON that has own cells, with the path to them.
_PLACES = (
    ("people", "own", "$"),
    ("responses", "own", "$"),
    ("items", "definition", "$.own"),
    ("items", "imported", "$.own"),
    ("earlier_items", "definition", "$.own"),
    ("earlier_items", "imported", "$.own"),
    ("filled_definitions", "own", "$.own"),
    ("filled_definitions", "filled", "$.own"),
)


def to_json(cells: Mapping[str, str]) -> str:
    return json.dumps(dict(cells)) if cells else NO_CELLS


def of_responses(store: Store, learner: int | None = None) -> dict[int, Mapping[str, str]]:
    """Return the cells of each response that has some, by its id; of all learners, or of one."""
    query, parsed = "SELECT id, own FROM responses WHERE own != ?", cache(json.loads)
    rows = store.rows(query, NO_CELLS) if learner is None else store.rows(f"{query} AND person = ?", NO_CELLS, learner)
    return {response: parsed(cells) for response, cells in rows}


def response_headers(store: Store) -> list[str]:
    query = "SELECT DISTINCT cell.key FROM responses, json_each(own) AS cell WHERE own != ? AND NOT replaced"
    return [header for (header,) in store.rows(query, NO_CELLS)]


def keep_only(copy: Store, headers: Collection[str] = ()) -> None:
    """Delete every own column from a copy of a project but those with these headers."""
    for table, column, path in _PLACES:
        cells = f"json_each({table}.{column}, ?1)"
        kept = f"SELECT json_group_object(key, value) FROM {cells} WHERE key IN (SELECT value FROM json_each(?2))"
        statement = f"""UPDATE {table} SET {column} = json_set({column}, ?1, json(({kept})))
                        WHERE EXISTS (SELECT 1 FROM {cells})"""
        copy.write(statement, path, json.dumps(list(headers)))
