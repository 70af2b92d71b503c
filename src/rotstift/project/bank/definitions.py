"""What comes along from earlier sittings beside their decisions: items' definitions, and the cut scores."""

from collections.abc import Collection, Mapping
from dataclasses import fields, replace
from typing import Any

from rotstift.project.grading.sheet import Sheet
from rotstift.project.project import Project
from rotstift.project.sending.cuts import total_range, unreachable
from rotstift.project.storage import bank
from rotstift.project.storage.bank import EarlierItem, EarlierSitting
from rotstift.records import Item, Part

_OF_THIS_SITTING = ("id", "platform_id", "included", "found_language")
_FIELDS = tuple(field.name for field in fields(Item) if field.name not in _OF_THIS_SITTING)
# They say what a grade means, so they stay as they are once someone has graded the item.
_TERMS = ("kind", "stimulus", "scale")
_UNSET = Item("")


def own_items(project: Project) -> dict[int, Item]:
    """Return each item without what earlier sittings have filled in. What the owner has edited since stays."""
    items, before_and_after = {}, bank.read_filled(project.store)
    for number, sheet in project.sheets.items():
        item = sheet.item
        own, filled = before_and_after.get(number, (item, item))
        unedited = (name for name in _changeable(sheet) if getattr(item, name) == getattr(filled, name))
        items[number] = replace(item, **{name: getattr(own, name) for name in unedited})
    return items


def fill_in(project: Project, numbers: Collection[int]) -> None:
    """Define these items anew from their own definitions and those of their matches, the latest sitting first."""
    own, filled = own_items(project), []
    for number in project.sheets.keys() & set(numbers):
        matches = [earlier for earlier in bank.read_items(project.store, number) if earlier.evidence.matched]
        item = _filled(own[number], matches[0], _changeable(project.sheets[number])) if matches else own[number]
        bank.write_filled(project.store, number, own[number], item)
        filled.append(item)
    project.define(filled)


def _changeable(sheet: Sheet) -> list[str]:
    return [name for name in _FIELDS if not (name in _TERMS and sheet.log)]


def _filled(item: Item, earlier: EarlierItem, names: Collection[str]) -> Item:
    """Return the item with the earlier one's value wherever it has none, or the same as the earlier file gave."""
    taken = {
        name: getattr(earlier.item, name)
        for name in names
        if getattr(item, name) in (getattr(_UNSET, name), getattr(earlier.imported, name))
    }
    if set(item.references) <= set(earlier.item.references):
        taken["references"] = earlier.item.references
    filled = replace(item, **taken)
    if filled.scale != earlier.item.scale or filled.kind != earlier.item.kind:  # the guide is for other grades
        filled = replace(filled, guide=item.guide)
    return filled


def bring_cuts(project: Project) -> None:
    """Give a project without cuts the levels, cuts and parts of the latest matched sitting whose totals fit."""
    matched = {earlier.sitting.number for sheet in project.included for earlier in sheet.carried.matches}
    for sitting in bank.read_sittings(project.store):
        if sitting.gave_cuts and not (sitting.number in matched and fits(project, sitting)):
            return_cuts(project, sitting)
    sittings = bank.read_sittings(project.store)
    if project.settings.cuts or project.settings.parts or any(sitting.gave_cuts for sitting in sittings):
        return
    for sitting in sittings:
        if sitting.number in matched and fits(project, sitting):
            project.configure(**_settings(sitting))
            bank.note_cuts_given(project.store, sitting.number, True)
            return


def return_cuts(project: Project, sitting: EarlierSitting) -> None:
    """Remove the cuts that came from this sitting, unless the owner has changed them."""
    if sitting.gave_cuts and gave_present_cuts(project, sitting):
        project.configure(levels=(), cuts=(), parts=())
    bank.note_cuts_given(project.store, sitting.number, False)


def gave_present_cuts(project: Project, sitting: EarlierSitting) -> bool:
    return sitting.gave_cuts and project.settings == replace(project.settings, **_settings(sitting))


def fits(project: Project, sitting: EarlierSitting) -> bool:
    """Whether the sitting has cuts or parts, and totals here would run from the same least to the same most."""
    if not sitting.cuts or not (sitting.cuts["cuts"] or sitting.cuts["parts"]):
        return False
    settings = replace(project.settings, **_settings(sitting))
    same_range = list(total_range(project.included, settings)) == sitting.cuts["range"]
    return same_range and not unreachable(project.included, settings)


def _settings(sitting: EarlierSitting) -> dict[str, Any]:
    stored: Mapping[str, Any] = sitting.cuts or {}
    parts = tuple(Part(**part) for part in stored["parts"])
    return {"levels": tuple(stored["levels"]), "cuts": tuple(stored["cuts"]), "parts": parts}
