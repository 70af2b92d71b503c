"""Bringing a sitting into a project, or a later export of the same sitting, as an entry in the log."""

import json
from collections import Counter
from collections.abc import Container, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from rotstift.errors import InputError
from rotstift.messages import Message
from rotstift.project.imports.changes import ChangedResponse, Changes
from rotstift.project.imports.contents import ProjectContents, free_id
from rotstift.project.imports.definitions import Definition, definitions, with_languages
from rotstift.project.imports.own_cells import cell_edits, cells_given
from rotstift.project.imports.reconcile import Reconciliation, reconcile
from rotstift.project.imports.replay import replay
from rotstift.project.kinds import KINDS
from rotstift.project.recordings.arriving import attach, labelled, store_audio, without_stimulus
from rotstift.project.settings import Settings
from rotstift.project.storage import import_edits, import_log, imports, own_columns, recordings, responses
from rotstift.project.storage.import_edits import FieldEdit, StoredField
from rotstift.project.storage.import_log import EntryKind, Holdings
from rotstift.project.storage.learners import add_learners, learner_numbers
from rotstift.project.storage.responses import ResponseKey, ResponseStatus, StoredResponse
from rotstift.project.storage.store import Store, fingerprint
from rotstift.records import Response
from rotstift.tables import Plan, Sitting
from rotstift.tables.writing.occasions import occasions_of


class Added(NamedTuple):
    """What an import changed, the number of its entry, and the ids of the responses that it has a score for."""

    changes: Changes
    entry: int
    scored: set[int]


class Import:
    """A sitting that has been compared with a project. `changes` says what `write` would do.

    With `redefine`, what it newly says about items replaces the owner's edits too. A file that was imported before
    does not take back what later imports changed, unless it comes `again` or those replaced most of its answers.
    """

    def __init__(self, store: Store, sitting: Sitting, *, redefine: bool = False, again: bool = False) -> None:
        self._store, self._contents = store, ProjectContents.read(store)
        sitting, self._recordings = labelled(sitting, self._contents.responses)
        self._found = found = reconcile(store, self._contents, sitting)
        self._fingerprint = _fingerprint(sitting)
        self._earlier = import_log.with_fingerprint(store, self._fingerprint) if sitting.responses else None
        self._cells = list(cells_given(store, self._contents, found))
        attempts, before = sitting.plan.attempts or "last", import_log.last_reading(store).get("attempts") or "last"
        own_cells = sum(edit.before != edit.after for edit in self._cells)
        changes = replace(_changes(self._contents, found), own_cells=own_cells)
        differences = changes.responses + len(changes.changed) + changes.rescored + own_cells
        wanted = differences and (again or attempts != before or _replaces_most(self._contents, found))
        if self._earlier and not wanted:
            changes = Changes(erased=found.erased, repeated=True, superseded=differences)
        elif before == "all" and attempts != "all":
            _check_no_attempt_left(self._contents, found)
        changes = replace(changes, older=bool(self._earlier) and not changes.repeated)
        self._items = definitions(self._contents, found.sitting, redefine) if redefine or not changes.repeated else []
        self.changes = replace(changes, redefined=[change for item in self._items for change in item.changes()])

    def store_audio(self) -> None:
        """Copy the new recordings into the project. Call it before `write`, and outside its transaction."""
        if self._recordings and not self.changes.repeated:
            wanted = {response.text for response in self._found.given.values()} - recordings.labels(self._store)
            store_audio(self._store, (found for label, found in self._recordings.items() if label in wanted))

    def write(self, settings: Settings, name: str = "") -> Added:
        """Store the import under a name, in a transaction.

        A changed response replaces the old one, which stays on record with its decisions.
        """
        store, contents, found, changes = self._store, self._contents, self._found, self.changes
        imports.remember_inputs(store, found.sitting.digests)
        ids = {key: stored.id for key, stored in contents.responses.items() if key in found.given}
        for key in found.changed:
            del ids[key]
        entry = self._earlier if changes.repeated and not changes.redefined else None
        if entry is None:
            entry = self._entry(name)
            edited = import_edits.read(store)
            edits = self._write_items(settings)
            if not changes.repeated:
                edits += self._write_learners({field.row for field in edited if field.table == "people"})
                edits += self._write_responses(entry, ids) + self._cells
                attach(store, self._recordings)
            # A value that the file only confirms matters once the import that first gave it is undone.
            edits = [edit for edit in edits if edit.before != edit.after or edit.field in edited]
            import_edits.append(store, entry, edits)
            import_edits.write_values(store, {edit.field: edit.after for edit in edits})
            if _needs_replay(store):
                replay(store)
        scored = {ids[key] for key, response in found.given.items() if response.score is not None and key in ids}
        return Added(changes, entry, scored)

    def _entry(self, name: str) -> int:
        changes, sitting = self.changes, self._found.sitting
        return import_log.append_import(
            self._store,
            name if len(sitting.people) > 1 else "",  # one learner's file may be named after them
            self._fingerprint,
            sitting.plan.to_json() if sitting.plan != Plan() else {},
            people=changes.people,
            items=changes.items,
            responses=changes.responses,
            changed=len(changes.changed),
            redefined=len({change.item for change in changes.redefined}),
        )

    def _write_items(self, settings: Settings) -> list[FieldEdit]:
        """Add the new items, and return the edits of the others."""
        stored = self._contents.stored_items
        items: Sequence[Definition] = with_languages(self._items, self._contents, self._found.sitting, settings)
        recorded = {response.item for response in self._found.sitting.responses if response.audio}
        for item in items:
            KINDS[item.defined.kind].check(item.defined, settings)
            if item.given.id in recorded and item.defined.included and not KINDS[item.defined.kind].has_rubric:
                raise without_stimulus(item.given.id)
            if item.stored is None:
                if undone := stored.get(item.given.id):  # another question, whose decisions must not count here
                    taken = {*stored, *(other.given.id for other in items)}
                    imports.rename_item(self._store, undone.number, free_id(item.given.id, taken))
                imports.add_item(self._store, item.defined, logged=True)
        return [edit for item in items for edit in item.edits()]

    def _write_learners(self, edited: Container[int]) -> list[FieldEdit]:
        """Add the new learners, and return the edits of the others. A file only fills the gaps in what is known."""
        stored, edits = self._contents.stored_learners, []
        add_learners(
            self._store, (given for given in self._found.sitting.people if given.id not in stored), logged=True
        )
        for given in self._found.sitting.people:
            if given.id in stored and (given != stored[given.id].learner or stored[given.id].number in edited):
                number, known, held = stored[given.id]
                name = known.name if held and known.name else given.name
                details = {**given.details, **known.details} if held else dict(given.details)
                if given.name == name:
                    edits.append(FieldEdit(StoredField("people", number, "name"), known.name, name))
                if given.details or not held:
                    before, after = (json.dumps(dict(sorted(own.items()))) for own in (known.details, details))
                    edits.append(FieldEdit(StoredField("people", number, "details"), before, after))
        return edits

    def _write_responses(self, entry: int, ids: dict[ResponseKey, int]) -> list[FieldEdit]:
        """Add the new and changed responses to the file and to `ids`, and return the edits of the file's scores."""
        store, found, stored = self._store, self._found, self._contents.responses
        edits = list(_scores_given(self._contents, found))
        learners = learner_numbers(store)
        items = {key: item.number for key, item in imports.imported_items(store).items()}
        fresh = [*found.new, *found.changed]
        written = [found.given[key] for key in fresh]
        texts = _text_ids(store, [(items[given.item], given.text) for given in written])
        dormant, returning, new = responses.dormant(store), [], {}
        cells = own_columns.of_responses(store) if dormant else {}
        for key, given, text in zip(fresh, written, texts, strict=True):
            learner = learners[given.student]
            # A response that returns takes its old row, to which a grade of its own may refer.
            if dormant and (old := dormant.get((learner, text, key[2]))):
                ids[key] = old.id
                returning.append(old)
                edits += _score_edits(old, given)
                edits += cell_edits("responses", old.id, cells.get(old.id, {}), given.own, keep=False)
            else:
                new[key] = learner, text, key[2], given.score, given.points, own_columns.to_json(given.own)
        ids.update(zip(new, responses.add(store, new.values(), logged=True), strict=True))
        withdrawn = [stored[key].id for key in found.withdrawn]
        gone = (*withdrawn, *(stored[key].id for key in found.changed))
        responses.write_statuses(store, ((number, ResponseStatus.REPLACED) for number in gone))
        responses.write_statuses(store, ((old.id, ResponseStatus.COUNTS) for old in returning))
        people = [learners[learner.id] for learner in found.sitting.people]
        held = Holdings(people, [items[item.id] for item in found.sitting.items], sorted(ids.values()), withdrawn)
        import_log.hold(store, entry, held)
        return edits


def _fingerprint(sitting: Sitting) -> str:
    """Return a hash of the responses. Points and own cells count only where there are some, as in earlier formats."""
    rows = [(response.student, response.item, response.text, response.score) for response in sitting.responses]
    marks = [response.points for response in sitting.responses]
    cells = [record.own for records in (sitting.people, sitting.responses) for record in records]
    further = ([] if set(marks) <= {None} else [marks]) + ([cells] if any(cells) else [])
    return fingerprint(json.dumps([rows, *further] if further else rows, check_circular=False, default=dict))


def _needs_replay(store: Store) -> bool:
    """Whether merges or undone entries bear on the rows that an import has written."""
    return any(
        entry.undone or entry.kind in (EntryKind.LEARNERS, EntryKind.ITEMS) for entry in import_log.entries(store)
    )


def _score_edits(stored: StoredResponse, given: Response) -> Iterator[FieldEdit]:
    """Yield what a file says of a stored response's score and of the platform's points for it."""
    for column, before, after in (("gold", stored.gold, given.score), ("points", stored.points, given.points)):
        if (before, after) != (None, None):
            yield FieldEdit(StoredField("responses", stored.id, column), before, after)


def _scores_given(contents: ProjectContents, found: Reconciliation) -> Iterator[FieldEdit]:
    """Yield the scores and points that a file has for stored responses whose text it leaves."""
    changed = set(found.changed)
    for key, given in found.given.items():
        if (given.score is not None or given.points is not None) and key in contents.responses and key not in changed:
            yield from (edit for edit in _score_edits(contents.responses[key], given) if edit.after is not None)


def _changes(contents: ProjectContents, found: Reconciliation) -> Changes:
    learners, items = {learner.id for learner in found.sitting.people}, {item.id for item in found.sitting.items}
    after = {key: found.given[key].text for key in found.changed} | dict.fromkeys(found.withdrawn, "")
    students, occasions = {who.student for who in found.sitting.people}, {who.occasion for who in found.sitting.people}
    peers = {who.id for who in contents.learners.values() if who.occasion in occasions}
    known_occasions = occasions_of(contents.learners.values())
    another_test = None
    if learners and contents.learners and students.isdisjoint(who.student for who in contents.learners.values()):
        another_test = Message("None of the project's people is in this file.")
    elif _replaces_most(contents, found):
        another_test = Message("This file would replace most of the answers that its people have in the project.")
    return Changes(
        people=len(learners - contents.learners.keys()),
        items=len(items - contents.items.keys()),
        responses=len(found.new),
        changed=[ChangedResponse(*key[:2], contents.responses[key].text, text) for key, text in after.items()],
        rescored=len({edit.field.row for edit in _scores_given(contents, found) if edit.before != edit.after}),
        occasions=[name for name in occasions_of(found.sitting.people) if name in occasions - {*known_occasions}],
        absent=len(peers - learners),
        erased=found.erased,
        other_items=bool(contents.items and (peers or not contents.learners)) and items.isdisjoint(contents.items),
        another_test=another_test,
    )


def _replaces_most(contents: ProjectContents, found: Reconciliation) -> bool:
    """Whether the file replaces several of the stored answers which it has too, and more than half. No blank counts."""
    replaced = sum(bool(contents.responses[key].text) for key in found.changed)
    shared = (stored for key, stored in contents.responses.items() if stored.text and key in found.given)
    return replaced > 1 and replaced > sum(1 for _ in shared) / 2


def _check_no_attempt_left(contents: ProjectContents, found: Reconciliation) -> None:
    """Refuse a file that has a learner but lacks their further attempts, whose ids end in brackets."""
    learners = {learner.id for learner in found.sitting.people}
    first_attempts = {(learner.student, learner.occasion) for learner in found.sitting.people}
    absent = (learner for learner in contents.learners.values() if learner.id not in learners)
    if left := sorted(who.id for who in absent if (who.student.rpartition(" (")[0], who.occasion) in first_attempts):
        raise InputError(
            "This project has every attempt as a person of its own, so “{student}” would stay in it. "
            "Add the file with every attempt, or start a new project.",
            student=left[0],
        )


def _text_ids(store: Store, texts: Sequence[tuple[int, str]]) -> list[int]:
    """Return the id of each text, given by its item's number and its wording, and store those that are new."""
    counts = Counter(texts)
    for known in responses.text_ids(store):
        counts.pop(known, None)
    # The commonest spelling first, to stand for the others. File order would tell which answers are one learner's.
    responses.add_texts(store, sorted(counts, key=lambda text: (-counts[text], text)))
    ids = responses.text_ids(store)
    return [ids[text] for text in texts]
