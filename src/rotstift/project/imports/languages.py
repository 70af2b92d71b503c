"""The languages of a project's items, where nobody has named them."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from rotstift.language.items import find_item_languages
from rotstift.project.grading.sheet import Sheet
from rotstift.project.kinds import KINDS
from rotstift.project.settings import Settings
from rotstift.records import Item, Response


def with_found_languages(items: Sequence[Item], sheets: Collection[Sheet], settings: Settings) -> list[Item]:
    """Return the items with their language looked for again where it is unclear or the stimulus has changed."""
    before = {sheet.item.id: sheet.item for sheet in sheets}

    def carried_over(item: Item) -> Item:
        old = before.get(item.id, item)
        return replace(item, found_language=old.found_language if _scored_prompt(old) == _scored_prompt(item) else "")

    items = list(map(carried_over, items))
    unclear = {item.id for item in items if item.included and not settings.language_of(item)}
    if not unclear:
        return items
    after = before | {item.id: item for item in items}
    all_items = [replace(item, stimulus=_scored_prompt(item)) for item in after.values()]
    responses = (Response("", sheet.item.id, answer.text) for sheet in sheets for answer in sheet.answers)
    found = find_item_languages(all_items, responses, settings.load_rubric().languages)
    return [replace(item, found_language=found[item.id]) if item.id in unclear else item for item in items]


def _scored_prompt(item: Item) -> str:
    """Return the prompt that responses are scored against. A question is none: it may be in another language."""
    kind = KINDS[item.kind]
    return kind.prompt(item) if kind.has_rubric else ""
