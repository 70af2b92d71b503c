"""The table of decisions, which is only ever appended to."""

from collections.abc import Sequence

from rotstift.project.grading.decisions import Act, Decision
from rotstift.project.storage.store import Store

_COLUMNS = ", ".join(f"decisions.{name}" for name in Decision._fields)
_INSERT = f"INSERT INTO decisions ({', '.join(Decision._fields)}) VALUES ({', '.join('?' * len(Decision._fields))})"


def _read(store: Store, condition: str, *parameters: object) -> list[Decision]:
    query = (
        f"SELECT {_COLUMNS} FROM decisions JOIN texts ON texts.id = decisions.text WHERE {condition} ORDER BY position"
    )
    return [Decision(row[0], row[1], Act(row[2]), *row[3:]) for row in store.rows(query, *parameters)]


def of_item(store: Store, item: int) -> list[Decision]:
    return _read(store, "item = ?", item)


def of_audit(store: Store, audit: int) -> list[Decision]:
    return _read(store, "audit = ?", audit)


def with_items(store: Store) -> list[tuple[int, Decision]]:
    """Return the whole log, each decision with the number of its item."""
    items = dict(store.rows("SELECT id, item FROM texts WHERE id IN (SELECT text FROM decisions)"))
    return [(items[decision.text], decision) for decision in _read(store, "1")]


def ids_after(store: Store, position: int) -> set[str]:
    """Return the ids of the decisions that came after this position of the log."""
    return {made for (made,) in store.rows("SELECT id FROM decisions WHERE position > ?", position)}


def last_batch(store: Store, rater: str) -> list[Decision]:
    """Return the decisions of the rater's latest key press that has not been undone."""
    query = """SELECT batch FROM decisions AS made WHERE rater = ?1 AND act != ?2
               AND NOT EXISTS (SELECT 1 FROM decisions WHERE batch = made.batch AND act = ?2)
               AND (SELECT present FROM items JOIN texts ON item = items.id WHERE texts.id = made.text)
               ORDER BY position DESC LIMIT 1"""
    present = "item IN (SELECT id FROM items WHERE present)"
    return _read(store, f"batch = ? AND {present}", store.value(query, rater, Act.UNDO))


def append(store: Store, log: Sequence[Decision]) -> dict[int, list[Decision]]:
    """Write the decisions in one transaction, and return them by the number of their item."""
    by_item: dict[int, list[Decision]] = {}
    with store.transaction():
        store.write_many(_INSERT, log)
        for decision in log:
            item = store.value("SELECT item FROM texts WHERE id = ?", decision.text)
            by_item.setdefault(item, []).append(decision)
    return by_item
