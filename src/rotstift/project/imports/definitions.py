"""What a file makes of the definitions of a project's items."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

from rotstift.language.items import find_item_languages
from rotstift.project.imports.changes import FIELD_NAMES, ChangedField
from rotstift.project.imports.contents import ProjectContents
from rotstift.project.imports.same_items import alike
from rotstift.project.settings import Settings
from rotstift.project.storage.import_edits import FieldEdit, StoredField
from rotstift.project.storage.imports import ImportedItem
from rotstift.project.storage.items import item_to_json
from rotstift.records import Item, Kind, Response, Scale
from rotstift.tables import Sitting

# A file always has a value for these, if only a guess, so they change only on request, or with the maximum.
_GUESSED_FIELDS = ("scale", "kind", "weight")
_DESCRIBING_FIELDS = ("platform_id", "place", *(field for field in FIELD_NAMES if field not in _GUESSED_FIELDS))
_NOT_GIVEN: tuple[object, ...] = ("", (), {}, None)


class Definition(NamedTuple):
    """An item as a file gives it, and as the project then has it. `stored` is None for a new one."""

    given: Item
    defined: Item
    imported: Item
    stored: ImportedItem | None = None

    def changes(self) -> Iterator[ChangedField]:
        """Yield the changes to an item that the project shows."""
        if self.stored and self.stored.held:
            for field in FIELD_NAMES:
                before, after = getattr(self.stored.defined, field), getattr(self.defined, field)
                if before != after:
                    yield ChangedField(self.given.id, field, before, after)

    def edits(self) -> Iterator[FieldEdit]:
        """Yield the stored values that change, and those that the file confirms."""
        if self.stored is None:
            return
        sides = {"definition": (self.stored.defined, self.defined), "imported": (self.stored.imported, self.imported)}
        for column, items in sides.items():
            before, after, given = (json.loads(item_to_json(item)) for item in (*items, self.given))
            for key, value in after.items():
                if value != before[key] or (value and value == given[key]):
                    yield FieldEdit(StoredField("items", self.stored.number, f"{column}.{key}"), before[key], value)


def definitions(contents: ProjectContents, sitting: Sitting, redefine: bool) -> list[Definition]:
    """Return what becomes of each of the sitting's items."""
    stored = contents.stored_items
    return [_definition(stored.get(item.id), _as_graded(contents, item), redefine) for item in sitting.items]


def _as_graded(contents: ProjectContents, given: Item) -> Item:
    """Let an item keep the kind and scale of its decisions, and reach the platform's maximum by its weight."""
    stored = contents.stored_items.get(given.id)
    if not (stored and given.maximum and stored.defined.kind is Kind.SHORT_ANSWER and stored.number in contents.terms):
        return given
    if given.maximum == stored.imported.maximum or ";" not in contents.terms[stored.number]:
        return given
    scale = stored.defined.scale or Scale.parse(contents.terms[stored.number])
    weight = given.maximum / scale.highest if scale.highest > 0 else given.weight
    return replace(given, kind=Kind.SHORT_ANSWER, scale=scale, weight=weight)


def _definition(stored: ImportedItem | None, given: Item, redefine: bool) -> Definition:
    """Take over what the file says differently from before. The owner's edits give way only with `redefine`.

    An item that only undone imports had keeps nothing of what those said.
    """
    if stored is None or not (stored.held or alike(stored.imported, given)):
        return Definition(given, given, given)
    marked = given.maximum not in (None, stored.imported.maximum)
    fields = (*_DESCRIBING_FIELDS, *_GUESSED_FIELDS) if redefine or marked or not stored.held else _DESCRIBING_FIELDS
    news, unedited = {}, {}
    for field in fields:
        value, before = getattr(given, field), getattr(stored.imported, field)
        if value != before and (value not in _NOT_GIVEN or not stored.held):
            news[field] = value
            if redefine or getattr(stored.defined, field) == before:
                unedited[field] = value
    defined = replace(stored.defined, **unedited)
    # Once found, the language stays, since grades follow from it. Another stimulus may be in another language.
    if defined.stimulus != stored.defined.stimulus or not stored.held:
        defined = replace(defined, found_language="")
    return Definition(given, defined, replace(stored.imported, **news), stored)


def with_languages(
    found: Sequence[Definition], contents: ProjectContents, sitting: Sitting, settings: Settings
) -> Sequence[Definition]:
    """Find the languages that are not known yet. Stored texts count too: a latecomer has few."""
    if all(own.stored and own.defined.found_language for own in found):
        return found
    items = contents.items | {own.given.id: replace(own.imported, stimulus=own.defined.stimulus) for own in found}
    stored = (Response(learner, item, response.text) for (learner, item, _), response in contents.responses.items())
    codes = find_item_languages(items.values(), chain(stored, sitting.responses), settings.load_rubric().languages)
    return [
        own
        if own.stored and own.defined.found_language
        else own._replace(defined=replace(own.defined, found_language=codes[own.given.id]))
        for own in found
    ]
