"""Bringing the answers that learners have sent into the project's tables."""

from collections.abc import Collection

from rotstift.project.imports.replay import replay
from rotstift.project.storage import arrivals
from rotstift.project.storage.items import read_items
from rotstift.project.storage.store import Store


def enter_arrivals(store: Store, trials: Collection[int] | None = None) -> set[int]:
    """Make responses of the waiting answers, or of those of these trials. Return the items that have changed."""
    if not arrivals.count_waiting(store):
        return set()
    with store.transaction():
        waiting = [arrival for arrival in arrivals.waiting(store) if trials is None or arrival.trial in trials]
        changed = {item for arrival in waiting for item in arrivals.enter(store, arrival)}
        if not any(arrival.merged for arrival in waiting):
            return changed
        replay(store)
        return {stored.number for stored in read_items(store)}
