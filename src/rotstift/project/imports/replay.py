"""Working out from the log of imports and merges which learners, items and responses the project has."""

from collections import defaultdict
from collections.abc import Collection, Container, Iterable, Mapping, Sequence
from typing import Any

from rotstift.project.storage import import_edits, import_log, imports, responses
from rotstift.project.storage.caches import withdraw_vectors
from rotstift.project.storage.import_edits import FieldEdit
from rotstift.project.storage.import_log import Entry, EntryKind, Holdings
from rotstift.project.storage.responses import PlacedResponse, ResponseStatus
from rotstift.project.storage.store import Store


def replay(store: Store) -> None:
    """Bring the tables in line with the entries that are not undone. Nothing is deleted."""
    in_force = {entry.number: entry for entry in import_log.entries(store) if not entry.undone}
    held = [import_log.outside(store), *(own for entry, own in import_log.holdings(store) if entry in in_force)]
    learners = {number for own in held for number in own.people}
    items = {number for own in held for number in own.items}
    learner_merges = merged_into(in_force.values(), EntryKind.LEARNERS, learners)
    item_merges = merged_into(in_force.values(), EntryKind.ITEMS, items)
    imports.write_presence(store, "people", learners, learner_merges)
    imports.write_presence(store, "items", items, item_merges)
    # An erasure looks for a text's vectors under the item that has the text then.
    for item in responses.move_texts(store, item_merges):
        withdraw_vectors(store, item)

    rows = responses.placed(store)
    open_rows = {number: row for number, row in rows.items() if row.status != ResponseStatus.CLOSED}
    statuses = dict.fromkeys(open_rows, ResponseStatus.UNDONE)
    statuses |= {number: ResponseStatus.REPLACED for own in held for number in own.responses}
    latest = _latest(held, open_rows)
    statuses |= {row.id: ResponseStatus.COUNTS for row in latest}
    if learner_merges or item_merges:
        doubles = _doubles(latest, learner_merges, item_merges, in_force.values())
        statuses |= {row.id: ResponseStatus.SET_ASIDE for row in doubles}
    changed = ((row.id, statuses[row.id]) for row in open_rows.values() if row.status != statuses[row.id])
    responses.write_statuses(store, changed)
    owners = ((row, learner_merges.get(row.own_person, row.own_person)) for row in rows.values())
    responses.move_to_learners(store, ((row.id, learner) for row, learner in owners if learner != row.person))


def merged_into(entries: Iterable[Entry], kind: EntryKind, held: Container[int]) -> dict[int, int]:
    """Return the learner or item that each merged one has become. A merge rests while one of the two is not held."""
    into: dict[int, int] = {}
    for entry in entries:
        if entry.kind is kind and not entry.undone and entry.kept in held and entry.merged in held:
            kept, merged = into.get(entry.kept, entry.kept), into.get(entry.merged, entry.merged)
            if kept != merged:
                into = {own: kept if other == merged else other for own, other in into.items()} | {merged: kept}
    return into


def _latest(held: Iterable[Holdings], rows: Mapping[int, PlacedResponse]) -> Collection[PlacedResponse]:
    """Return what the last import that had each learner and item gave for them. Erased responses have no row."""
    latest: dict[tuple[int, int, int], PlacedResponse] = {}
    for own in held:
        for row in filter(None, map(rows.get, own.withdrawn)):
            latest.pop((row.own_person, row.own_item, row.repeat), None)
        for row in filter(None, map(rows.get, own.responses)):
            latest[row.own_person, row.own_item, row.repeat] = row
    return latest.values()


def _doubles(
    rows: Iterable[PlacedResponse], learners: Mapping[int, int], items: Mapping[int, int], entries: Iterable[Entry]
) -> list[PlacedResponse]:
    """Return the responses that give way where merges leave a learner with two for one item.

    An answer goes before a blank. Then one that came after the merge counts, and else that of the side that was kept.
    """
    merged_at = {(entry.kind, entry.merged): entry.last_response for entry in entries}
    rivals = defaultdict(list)
    for row in rows:
        learner, item = learners.get(row.own_person, row.own_person), items.get(row.own_item, row.own_item)
        rivals[learner, item, row.repeat].append(row)

    def giving_way(group: Sequence[PlacedResponse]) -> Sequence[PlacedResponse]:
        sides = [
            side for row in group for side in [(EntryKind.LEARNERS, row.own_person), (EntryKind.ITEMS, row.own_item)]
        ]
        last_before = max(merged_at.get(side, 0) for side in sides)

        def rank(row: PlacedResponse) -> tuple[bool, int, bool, bool]:
            return not row.blank, max(row.id, last_before), row.own_person not in learners, row.own_item not in items

        return sorted(group, key=rank)[:-1]

    return [row for group in rivals.values() if len(group) > 1 for row in giving_way(group)]


def reverse_edits(store: Store, entry: int, undone_before: set[int]) -> None:
    """Undo or restore the values that an import gave. One that the owner has changed since stays."""
    values = {}
    for field, edits in import_edits.read(store).items():
        before, after = _value(edits, undone_before), _value(edits, undone_before ^ {entry})
        if before != after and import_edits.read_value(store, field) == before:
            values[field] = after
    import_edits.write_values(store, values)


def _value(edits: Sequence[tuple[int, FieldEdit]], undone: Container[int]) -> Any:
    """Return what a field's edits leave in it, without those of undone imports."""
    value = edits[0][1].before
    given = [value]
    for entry, edit in edits:
        if edit.before not in given:  # no import put it there, so the owner did
            value = edit.before
        if entry not in undone:
            value = edit.after
        given.append(edit.after)
    return value
