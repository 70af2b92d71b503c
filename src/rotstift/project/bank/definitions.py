"""What comes along from earlier sittings beside their decisions: items' definitions, and the cut scores."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import fields, replace
from typing import Any

from rotstift.project.grading.sheet import Sheet
from rotstift.project.project import Project
from rotstift.project.sending.cuts import total_range, unreachable
from rotstift.project.settings import DEFAULT_SCALE
from rotstift.project.storage import bank
from rotstift.project.storage.bank import EarlierItem, EarlierSitting, MatchEvidence
from rotstift.records import Item, Part

_OF_THIS_SITTING = ("id", "platform_id", "found_language")
_FIELDS = tuple(field.name for field in fields(Item) if field.name not in _OF_THIS_SITTING)
# They say whether a grade counts, so they stay as they are once someone has graded the item.
_TERMS = ("kind", "stimulus", "scale", "included")
_UNSET = Item("")


def own_items(project: Project) -> dict[int, Item]:
    """Return each item without what earlier sittings have filled in. What the owner has edited since stays."""
    items, stored = {}, bank.read_filled(project.store)
    for number, sheet in project.sheets.items():
        own, filled = stored.get(number, (sheet.item, sheet.item))
        items[number] = _with(sheet.item, own, _open_fields(sheet, filled))
    return items


def fill_in(project: Project, numbers: Collection[int]) -> None:
    """Define these items anew from their own definitions and that of their match in the latest sitting."""
    items, stored = [], bank.read_filled(project.store)
    for number in project.sheets.keys() & set(numbers):
        sheet = project.sheets[number]
        own, filled = stored.get(number, (sheet.item, sheet.item))
        names = _open_fields(sheet, filled)
        item = _with(sheet.item, own, names)
        if latest := next((old for old in bank.read_items(project.store, number) if old.evidence.matched), None):
            item = _filled(item, latest, names)
        # An edited field keeps the value that it was filled with, and so is still known as edited.
        bank.write_filled(project.store, number, own, _with(filled, item, names))
        items.append(item)
    project.define(items)


def _open_fields(sheet: Sheet, filled: Item) -> list[str]:
    """Return the fields that nobody has edited since the item was filled in, and that no grade depends on."""
    unedited = (name for name in _FIELDS if getattr(sheet.item, name) == getattr(filled, name))
    return [name for name in unedited if not (name in _TERMS and sheet.log)]


def _with(item: Item, other: Item, names: Iterable[str]) -> Item:
    return replace(item, **{name: getattr(other, name) for name in names})


def _filled(item: Item, earlier: EarlierItem, names: Collection[str]) -> Item:
    """Return the item with the earlier one's value wherever it has none, or the same as the earlier file gave."""
    taken = {name for name in names if getattr(item, name) in (getattr(_UNSET, name), getattr(earlier.imported, name))}
    if "references" in names and set(item.references) <= set(earlier.item.references):
        taken.add("references")
    if earlier.evidence is MatchEvidence.GUESS:  # a guess takes no item out of the total
        taken.discard("included")
    filled = _with(item, earlier.item, taken)
    same_grades = (filled.kind, filled.scale or DEFAULT_SCALE) == (
        earlier.item.kind,
        earlier.item.scale or DEFAULT_SCALE,
    )
    return filled if same_grades else replace(filled, guide=item.guide)


def fitting(project: Project) -> set[str]:
    """Return the origins of the matched sittings whose cuts suit this one's totals."""
    matched = {earlier.sitting.number for sheet in project.included for earlier in sheet.carried.matches}
    sittings = bank.read_sittings(project.store)
    return {sitting.origin for sitting in sittings if sitting.number in matched and fits(project, sitting)}


def bring_cuts(project: Project, fitted: Collection[str]) -> None:
    """Give a project without cuts the levels, cuts and parts of the latest sitting that is `fitting`.

    Those of a sitting that `fitted` before a change of the matching, and does no longer, are removed first.
    """
    fit = fitting(project)
    for sitting in bank.read_sittings(project.store):
        if sitting.origin in fitted and sitting.origin not in fit:
            return_cuts(project, sitting)
    sittings = bank.read_sittings(project.store)
    if project.settings.cuts or project.settings.parts or any(sitting.gave_cuts for sitting in sittings):
        return
    if latest := next((sitting for sitting in sittings if sitting.origin in fit), None):
        project.configure(**_settings(latest))
        bank.note_cuts_given(project.store, latest.number, True)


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
