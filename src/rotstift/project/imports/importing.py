"""Bringing a sitting into a project, or a later export of the same sitting."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import NamedTuple

from rotstift.errors import InputError
from rotstift.language.items import find_item_languages
from rotstift.messages import Message
from rotstift.project.imports.reconcile import ProjectContents, Reconciliation, reconcile
from rotstift.project.kinds import KINDS
from rotstift.project.settings import Settings
from rotstift.project.storage import imports, responses
from rotstift.project.storage.items import read_items
from rotstift.project.storage.learners import add_learners, learner_numbers, read_learners
from rotstift.project.storage.store import Store, fingerprint
from rotstift.records import Item, Response
from rotstift.tables import Sitting

_DESCRIBING_FIELDS = ("question", "references", "keywords", "stimulus", "language")
# A file always has a value for these, if only a guess, so they change only on request.
_GUESSED_FIELDS = ("scale", "kind", "weight")


class ChangedResponse(NamedTuple):
    """A response whose text a later export replaces. `after` is empty for one that is withdrawn."""

    student: str
    item: str
    before: str
    after: str


@dataclass(frozen=True, slots=True)
class Changes:
    """What an import adds to a project."""

    people: int
    items: int
    responses: int
    changed: Sequence[ChangedResponse]
    absent: int  # learners of the project whom the file lacks
    other_items: bool  # the project has items, and the file none of them
    repeated: bool

    def summary(self) -> Message:
        if self.repeated:
            return Message("These answers were imported before, so none is added or changed.")
        counts = Message(
            "New people: {people}. New items: {items}. New answers: {answers}. Answers that changed: {changed}.",
            people=self.people,
            items=self.items,
            answers=self.responses,
            changed=len(self.changed),
        )
        if not self.other_items:
            return counts
        return Message(
            "{counts} This file has none of the project's items, so its items count on top of them. "
            "If it is the same test, download it with the same options as before.",
            counts=counts,
        )


def preview(store: Store, sitting: Sitting) -> Changes:
    """Return what `add` would change."""
    contents = _read_contents(store)
    return _changes(store, contents, reconcile(contents, sitting), _fingerprint(sitting))


def add(store: Store, sitting: Sitting, settings: Settings, redefine: bool) -> tuple[Changes, set[int]]:
    """Import a sitting, and return what changed and the ids of the responses that it has a score for.

    Run this in a transaction. A changed response replaces the old one, which stays on record with its decisions.
    """
    contents, hashed = _read_contents(store), _fingerprint(sitting)
    found = reconcile(contents, sitting)
    changes = _changes(store, contents, found, hashed)
    imports.remember_inputs(store, sitting.digests)
    if redefine or not changes.repeated:
        _save_items(store, found.sitting, contents, settings, redefine)
    ids = {key: response.id for key, response in contents.responses.items()}
    if changes.repeated:
        ids = {key: ids[key] for key in ids.keys() - found.changed}
    else:
        imports.record_import(store, hashed, sitting.reading)
        ids |= zip((*found.new, *found.changed), _save_responses(store, contents, found), strict=True)
    return changes, {ids[key] for key, response in found.given.items() if response.score is not None and key in ids}


def _read_contents(store: Store) -> ProjectContents:
    learners = {learner.id: learner for learner in read_learners(store).values()}
    return ProjectContents(learners, imports.imported_items(store), responses.current(store))


def _fingerprint(sitting: Sitting) -> str:
    rows = [(response.student, response.item, response.text, response.score) for response in sitting.responses]
    return fingerprint(json.dumps(rows))


def _changes(store: Store, contents: ProjectContents, found: Reconciliation, hashed: str) -> Changes:
    """Count what the import changes. `hashed` is the fingerprint of the sitting as it was read."""
    reading, earlier_reading = found.sitting.reading, imports.last_reading(store)
    # Starting again with the first file must not undo a later import or an erasure.
    if imports.was_imported(store, hashed) and reading == earlier_reading:
        return Changes(0, 0, 0, [], 0, other_items=False, repeated=True)
    learners, items = {learner.id for learner in found.sitting.people}, {item.id for item in found.sitting.items}
    absent = contents.learners.keys() - learners
    if earlier_reading.get("attempts") == "all" and reading.get("attempts") != "all":
        _check_no_attempt_left(absent, learners)
    after = {key: found.given[key].text for key in found.changed} | dict.fromkeys(found.withdrawn, "")
    return Changes(
        people=len(learners - contents.learners.keys()),
        items=len(items - contents.items.keys()),
        responses=len(found.new),
        changed=[ChangedResponse(*key[:2], contents.responses[key].text, text) for key, text in after.items()],
        absent=len(absent),
        other_items=bool(contents.items) and items.isdisjoint(contents.items),
        repeated=False,
    )


def _check_no_attempt_left(absent: set[str], learners: set[str]) -> None:
    """Refuse a file that has a learner but lacks their further attempts, whose ids end in brackets."""
    if left := sorted(attempt for attempt in absent if attempt.rpartition(" (")[0] in learners):
        raise InputError(
            "This project has every attempt as a person of its own, so “{student}” would stay in it. "
            "Add the file with every attempt, or start a new project.",
            student=left[0],
        )


def _with_languages(sitting: Sitting, contents: ProjectContents, settings: Settings) -> list[Item]:
    """Return the sitting's items with the language of their texts. Stored texts count too: a latecomer has few."""
    items = {**contents.items} | {item.id: item for item in sitting.items}
    stored = (Response(learner, item, response.text) for (learner, item, _), response in contents.responses.items())
    found = find_item_languages(items.values(), chain(stored, sitting.responses), settings.load_rubric().languages)
    return [replace(item, found_language=found[item.id]) for item in sitting.items]


def _save_items(store: Store, sitting: Sitting, contents: ProjectContents, settings: Settings, redefine: bool) -> None:
    definitions = {stored.item.id: stored.item for stored in read_items(store)}
    # A language that was found stays, so a later export of the same items needs no new look.
    all_found = all(item.id in definitions and definitions[item.id].found_language for item in sitting.items)
    items = sitting.items if all_found else _with_languages(sitting, contents, settings)
    for item in items:
        defined = imported = item
        if item.id in contents.items:
            defined, imported = _updated(definitions[item.id], contents.items[item.id], item, redefine)
        KINDS[defined.kind].check(defined, settings)
        imports.write_item(store, defined, imported)


def _updated(defined: Item, imported: Item, given: Item, redefine: bool) -> tuple[Item, Item]:
    """Return an item's definition and its imported state, with what the file now says differently from before.

    The user's edits give way only with `redefine`.
    """
    fields = (*_DESCRIBING_FIELDS, *_GUESSED_FIELDS) if redefine else _DESCRIBING_FIELDS
    news, unedited = {}, {}
    for field in fields:
        value, before = getattr(given, field), getattr(imported, field)
        if value not in (before, "", (), None):
            news[field] = value
            if redefine or getattr(defined, field) == before:
                unedited[field] = value
    # Once found, the language stays, since grades follow from it.
    language = defined.found_language or given.found_language
    return replace(defined, **unedited, found_language=language), replace(imported, **news)


def _save_responses(store: Store, contents: ProjectContents, found: Reconciliation) -> list[int]:
    """Write the learners and responses, and return the ids of the new responses and then of the changed ones."""
    add_learners(store, found.sitting.people)
    responses.mark_replaced(store, (contents.responses[key].id for key in (*found.changed, *found.withdrawn)))
    scores = ((stored, found.given[key].score) for key, stored in contents.responses.items() if key in found.given)
    responses.write_scores(
        store, ((stored.id, score) for stored, score in scores if score is not None and score != stored.gold)
    )
    learners, items = learner_numbers(store), {stored.item.id: stored.number for stored in read_items(store)}
    fresh = [*found.new, *found.changed]
    given = [found.given[key] for key in fresh]
    texts = _text_ids(store, [(items[response.item], response.text) for response in given])
    rows = (
        (learners[learner], text, repeat, response.score)
        for (learner, _, repeat), response, text in zip(fresh, given, texts, strict=True)
    )
    return responses.add(store, rows)


def _text_ids(store: Store, texts: Sequence[tuple[int, str]]) -> list[int]:
    """Return the id of each text, given by its item's number and its wording, and store those that are new."""
    known = responses.text_ids(store)
    counts = Counter(text for text in texts if text not in known)
    # The commonest spelling first, to stand for the others. File order would tell which answers are one learner's.
    responses.add_texts(store, sorted(counts, key=lambda text: (-counts[text], text)))
    ids = responses.text_ids(store)
    return [ids[text] for text in texts]
