"""Bringing a sitting into a project, or a later export of the same sitting."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from rapidfuzz import fuzz

from rotstift.errors import InputError
from rotstift.language.text import normalise
from rotstift.messages import Message
from rotstift.project.settings import Settings, check_item, item_from_json, item_to_json
from rotstift.project.store import Store, fingerprint
from rotstift.records import Item, Person, Response
from rotstift.tables import Sitting, lookalike_ids

# Below this likeness, in percent, a question is another question rather than one with a typo mended.
_SAME_PROMPT = 90
_DESCRIBING_FIELDS = ("question", "references", "keywords", "stimulus", "scale", "language")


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
    other_items: bool  # the project has items, and the file none of them

    def summary(self) -> Message:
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


class _Stored(NamedTuple):
    id: int
    text: str
    gold: float | None


def read_people(store: Store) -> dict[int, Person]:
    rows = store.rows("SELECT id, key, name, details FROM people ORDER BY id")
    return {number: Person(key, name, json.loads(details)) for number, key, name, details in rows}


def preview(store: Store, sitting: Sitting) -> Changes:
    """What `add` would do. It refuses a file that does not belong to this project."""
    sitting = _news(store, sitting)[0]
    return _compare(store, sitting, list(_match(store, sitting)))


def add(store: Store, sitting: Sitting, settings: Settings, redefine: bool) -> Changes:
    """Run this in a transaction. A changed answer replaces the old one, which stays on record with its decisions."""
    store.write_many("INSERT OR IGNORE INTO inputs VALUES (?)", ((value,) for value in sitting.digests))
    sitting, fingerprints = _news(store, sitting)
    store.write_many("INSERT OR IGNORE INTO imports VALUES (?)", ((value,) for value in fingerprints))
    matches = list(_match(store, sitting))
    changes = _compare(store, sitting, matches)
    store.write_many(
        "INSERT INTO people (key, name, details) VALUES (?, ?, ?) ON CONFLICT (key) DO NOTHING",
        ((person.id, person.name, json.dumps(dict(person.details))) for person in sitting.people),
    )
    people = dict(store.rows("SELECT key, id FROM people"))
    for item in sitting.items:
        _save_item(store, item, settings, redefine)
    items = dict(store.rows("SELECT key, id FROM items"))
    fresh = [(response, repeat, old) for response, repeat, old in matches if not old or _differs(response, old)]
    texts = _text_ids(store, [(items[response.item], response.text) for response, _, _ in fresh])
    store.write_many(
        "INSERT INTO responses (person, text, repeat, gold) VALUES (?, ?, ?, ?)",
        ((people[new.student], text, repeat, new.score) for (new, repeat, _), text in zip(fresh, texts, strict=True)),
    )
    store.write_many("UPDATE responses SET replaced = 1 WHERE id = ?", ((old.id,) for _, _, old in fresh if old))
    store.write_many(
        "UPDATE responses SET gold = ? WHERE id = ? AND NOT replaced",
        ((new.score, old.id) for new, _, old in matches if old and new.score not in (None, old.gold)),
    )
    return changes


def _news(store: Store, sitting: Sitting) -> tuple[Sitting, tuple[str, str]]:
    """The sitting without its responses or its items, where those were imported before; and the hash of each."""
    responses = fingerprint(json.dumps([(r.student, r.item, r.text, r.score) for r in sitting.responses]))
    items = fingerprint(*map(item_to_json, sitting.items))
    seen = {value for (value,) in store.rows("SELECT fingerprint FROM imports")}
    if responses in seen:
        sitting = replace(sitting, responses=(), people=())
    return replace(sitting, items=()) if items in seen else sitting, (responses, items)


def _differs(response: Response, stored: _Stored) -> bool:
    return response.text != stored.text and normalise(response.text) != normalise(stored.text)


def _match(store: Store, sitting: Sitting) -> Iterator[tuple[Response, int, _Stored | None]]:
    """Each response, how often its person had answered its item before, and what the project has in that place."""
    rows = store.rows(
        """SELECT people.key, items.key, repeat, responses.id, texts.text, gold FROM responses
           JOIN people ON people.id = person JOIN texts ON texts.id = responses.text JOIN items ON items.id = item
           WHERE NOT replaced"""
    )
    stored = {row[:3]: _Stored(*row[3:]) for row in rows}
    seen: Counter[tuple[str, str]] = Counter()
    for response in sitting.responses:
        place = response.student, response.item
        yield response, seen[place], stored.get((*place, seen[place]))
        seen[place] += 1


def _compare(store: Store, sitting: Sitting, matches: Sequence[tuple[Response, int, _Stored | None]]) -> Changes:
    people = {key for (key,) in store.rows("SELECT key FROM people")}
    prompts = dict(store.rows("SELECT key, imported_prompt FROM items"))
    changed = [
        Changed(new.student, new.item, old.text, new.text) for new, _, old in matches if old and _differs(new, old)
    ]
    for item in sitting.items:
        known, given = prompts.get(item.id), _prompt(item)
        if known and given and fuzz.ratio(known, given) < _SAME_PROMPT:
            raise InputError(
                "Item {item} is “{given}” in this file, but was “{known}”. Start a new project for another test.",
                item=item.id,
                given=given[:80],
                known=known[:80],
            )
    if changed and sitting.anonymous:
        raise InputError(
            "This file does not say who wrote each answer, and its rows differ from those in the project. "
            "Add a student column, or start a new project."
        )
    _check_ids(people, {person.id for person in sitting.people})
    return Changes(
        people=sum(person.id not in people for person in sitting.people),
        items=sum(item.id not in prompts for item in sitting.items),
        responses=sum(old is None for _, _, old in matches),
        changed=changed,
        other_items=bool(prompts and matches) and not any(new.item in prompts for new, _, _ in matches),
    )


def _check_ids(known: set[str], given: set[str]) -> None:
    for group in lookalike_ids(sorted(known ^ given)):
        before, after = known.intersection(group), given.intersection(group)
        if before and after:
            raise InputError(
                "The id “{before}” seems to have come back as “{after}”, perhaps from a spreadsheet. "
                "Use the export as it was downloaded.",
                before=min(before),
                after=min(after),
            )


def _prompt(item: Item) -> str:
    return normalise(item.stimulus or item.question)


def _save_item(store: Store, item: Item, settings: Settings, redefine: bool) -> None:
    prompt = _prompt(item)
    if stored := store.value("SELECT definition FROM items WHERE key = ?", item.id):
        known = item_from_json(stored)
        given = {name: getattr(item, name) for name in _DESCRIBING_FIELDS if getattr(item, name)}
        # A scale that merely follows from a score column must not replace the one that raters have worked with.
        gaps = {name: value for name, value in given.items() if name != "scale" and not getattr(known, name)}
        item = replace(known, **(given | {"kind": item.kind, "weight": item.weight} if redefine else gaps))
    check_item(item, settings)
    store.write(
        """INSERT INTO items (key, definition, imported_prompt) VALUES (?, ?, ?)
           ON CONFLICT (key) DO UPDATE SET definition = excluded.definition""",
        item.id,
        item_to_json(item),
        prompt,
    )


def _text_ids(store: Store, texts: Sequence[tuple[int, str]]) -> list[int]:
    def stored() -> dict[tuple[int, str], int]:
        return {(item, text): number for number, item, text in store.rows("SELECT id, item, text FROM texts")}

    known = stored()
    counts = Counter(text for text in texts if text not in known)
    # The commonest spelling first, to stand for the others. File order would tell which answers are one person's.
    store.write_many("INSERT INTO texts (item, text) VALUES (?, ?)", sorted(counts, key=lambda t: (-counts[t], t)))
    return list(map(stored().__getitem__, texts))
