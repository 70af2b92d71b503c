"""Bringing a sitting into a project, or a later export of the same sitting."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any, NamedTuple

from rotstift.errors import InputError
from rotstift.language.items import find_item_languages
from rotstift.messages import Message
from rotstift.project.imports.reconcile import Held, Match, Stored, match
from rotstift.project.kinds import KINDS
from rotstift.project.settings import Settings
from rotstift.project.storage.items import item_from_json, item_to_json
from rotstift.project.storage.store import Store, fingerprint
from rotstift.records import Item, Person, Response
from rotstift.tables import Sitting

_DESCRIBING_FIELDS = ("question", "references", "keywords", "stimulus", "language")
# A file always has a value for these, if only a guess, so they change only on request.
_GUESSED_FIELDS = ("scale", "kind", "weight")


class Changed(NamedTuple):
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
    changed: Sequence[Changed]
    absent: int  # people of the project whom the file lacks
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


def read_people(store: Store) -> dict[int, Person]:
    rows = store.rows("SELECT id, key, name, details FROM people ORDER BY id")
    return {number: Person(key, name, json.loads(details)) for number, key, name, details in rows}


def last_reading(store: Store) -> dict[str, Any]:
    """The options by which the latest import was read. A later export needs the same."""
    return dict(json.loads(store.value("SELECT reading FROM imports ORDER BY id DESC") or "{}"))


def remember_inputs(store: Store, digests: Sequence[str]) -> None:
    store.write_many("INSERT OR IGNORE INTO inputs VALUES (?)", ((digest,) for digest in digests))


def is_input(store: Store, digest: str) -> bool:
    return bool(store.value("SELECT 1 FROM inputs WHERE digest = ?", digest))


def preview(store: Store, sitting: Sitting) -> Changes:
    """What `add` would do."""
    return _plan(store, sitting, _fingerprint(sitting))[2]


def add(store: Store, sitting: Sitting, settings: Settings, redefine: bool) -> tuple[Changes, set[int]]:
    """Run this in a transaction. It also returns the stored responses that the sitting has a score for.

    A changed answer replaces the old one, which stays on record with its decisions.
    """
    hashed = _fingerprint(sitting)
    held, found, changes = _plan(store, sitting, hashed)
    remember_inputs(store, sitting.digests)
    for item in _with_languages(found.sitting, held, settings) if redefine or not changes.repeated else ():
        _save_item(store, item, held.items.get(item.id), settings, redefine)
    stored = {place: response.id for place, response in held.responses.items()}
    if changes.repeated:
        stored = {place: stored[place] for place in stored.keys() - found.changed}
    else:
        store.write("INSERT INTO imports (fingerprint, reading) VALUES (?, ?)", hashed, json.dumps(sitting.reading))
        stored |= zip((*found.new, *found.changed), _save_responses(store, held, found), strict=True)
    return changes, {stored[place] for place, new in found.given.items() if new.score is not None and place in stored}


def _with_languages(sitting: Sitting, held: Held, settings: Settings) -> list[Item]:
    """The sitting's items with the language of their texts. The project's own count too: a latecomer has few."""
    items = {**held.items} | {item.id: item for item in sitting.items}
    stored = (Response(*place[:2], response.text) for place, response in held.responses.items())
    found = find_item_languages(items.values(), chain(stored, sitting.responses), settings.load_rubric().languages)
    return [replace(item, found_language=found[item.id]) for item in sitting.items]


def _fingerprint(sitting: Sitting) -> str:
    return fingerprint(json.dumps([(r.student, r.item, r.text, r.score) for r in sitting.responses]))


def _plan(store: Store, sitting: Sitting, hashed: str) -> tuple[Held, Match, Changes]:
    rows = store.rows(
        """SELECT people.key, items.key, repeat, responses.id, texts.text, gold FROM responses
           JOIN people ON people.id = person JOIN texts ON texts.id = responses.text JOIN items ON items.id = item
           WHERE NOT replaced"""
    )
    held = Held(
        people={person.id: person for person in read_people(store).values()},
        items={key: item_from_json(imported) for key, imported in store.rows("SELECT key, imported FROM items")},
        responses={row[:3]: Stored(*row[3:]) for row in rows},
    )
    found, earlier = match(held, sitting), last_reading(store)
    # Starting again with the first file must not undo a later import or an erasure.
    if store.value("SELECT 1 FROM imports WHERE fingerprint = ?", hashed) and sitting.reading == earlier:
        return held, found, Changes(0, 0, 0, [], 0, other_items=False, repeated=True)
    people, items = {person.id for person in found.sitting.people}, {item.id for item in found.sitting.items}
    absent = held.people.keys() - people
    if earlier.get("attempts") == "all" != sitting.reading.get("attempts"):
        _check_no_attempt_left(absent, people)
    after = {place: found.given[place].text for place in found.changed} | dict.fromkeys(found.withdrawn, "")
    changes = Changes(
        people=len(people - held.people.keys()),
        items=len(items - held.items.keys()),
        responses=len(found.new),
        changed=[Changed(*place[:2], held.responses[place].text, text) for place, text in after.items()],
        absent=len(absent),
        other_items=bool(held.items) and items.isdisjoint(held.items),
        repeated=False,
    )
    return held, found, changes


def _check_no_attempt_left(absent: set[str], people: set[str]) -> None:
    if left := sorted(student for student in absent if student.rpartition(" (")[0] in people):
        raise InputError(
            "This project has every attempt as a person of its own, so “{student}” would stay in it. "
            "Add the file with every attempt, or start a new project.",
            student=left[0],
        )


def _save_item(store: Store, item: Item, imported: Item | None, settings: Settings, redefine: bool) -> None:
    """Take only what the file says differently from before. The user's edits give way only with `redefine`."""
    if imported is None:
        imported = defined = item
    else:
        defined = item_from_json(store.value("SELECT definition FROM items WHERE key = ?", item.id))
        fields = (*_DESCRIBING_FIELDS, *(_GUESSED_FIELDS if redefine else ()))
        news = {f: getattr(item, f) for f in fields if getattr(item, f) not in (getattr(imported, f), "", (), None)}
        unedited = {f: value for f, value in news.items() if redefine or getattr(defined, f) == getattr(imported, f)}
        defined, imported = replace(defined, **unedited), replace(imported, **news)
        # Once found it stays, since grades follow from it.
        defined = replace(defined, found_language=defined.found_language or item.found_language)
    KINDS[defined.kind].check(defined, settings)
    store.write(
        """INSERT INTO items (key, definition, imported) VALUES (?, ?, ?)
           ON CONFLICT (key) DO UPDATE SET definition = excluded.definition, imported = excluded.imported""",
        item.id,
        item_to_json(defined),
        item_to_json(imported),
    )


def _save_responses(store: Store, held: Held, found: Match) -> list[int]:
    """Return the ids of the new responses, and then of the changed ones."""
    store.write_many(
        "INSERT INTO people (key, name, details) VALUES (?, ?, ?) ON CONFLICT (key) DO NOTHING",
        ((person.id, person.name, json.dumps(dict(person.details))) for person in found.sitting.people),
    )
    people, items = dict(store.rows("SELECT key, id FROM people")), dict(store.rows("SELECT key, id FROM items"))
    replaced = ((held.responses[place].id,) for place in (*found.changed, *found.withdrawn))
    store.write_many("UPDATE responses SET replaced = 1 WHERE id = ?", replaced)
    scores = ((found.given[place].score, old) for place, old in held.responses.items() if place in found.given)
    store.write_many(
        "UPDATE responses SET gold = ? WHERE id = ? AND NOT replaced",
        ((score, old.id) for score, old in scores if score not in (None, old.gold)),
    )
    fresh, last = [*found.new, *found.changed], store.value("SELECT coalesce(max(id), 0) FROM responses")
    texts = _text_ids(store, [(items[place[1]], found.given[place].text) for place in fresh])
    store.write_many(
        "INSERT INTO responses (person, text, repeat, gold) VALUES (?, ?, ?, ?)",
        ((people[p[0]], text, p[2], found.given[p].score) for p, text in zip(fresh, texts, strict=True)),
    )
    return [number for (number,) in store.rows("SELECT id FROM responses WHERE id > ? ORDER BY id", last)]


def _text_ids(store: Store, texts: Sequence[tuple[int, str]]) -> list[int]:
    def stored() -> dict[tuple[int, str], int]:
        return {(item, text): number for number, item, text in store.rows("SELECT id, item, text FROM texts")}

    known = stored()
    counts = Counter(text for text in texts if text not in known)
    # The commonest spelling first, to stand for the others. File order would tell which answers are one person's.
    store.write_many("INSERT INTO texts (item, text) VALUES (?, ?)", sorted(counts, key=lambda t: (-counts[t], t)))
    return list(map(stored().__getitem__, texts))
