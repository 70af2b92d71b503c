"""An item's target structure as fields of the page Items, and back."""

from collections.abc import Mapping
from dataclasses import replace

from rotstift.messages import Localised, Message
from rotstift.records import Item
from rotstift.web.forms.fields import Field

_GRAMMATICAL = {"": None, "yes": True, "no": False}
_CHOICES: dict[str, Localised | str] = {"": "–", "yes": Message("grammatical"), "no": Message("ungrammatical")}


def fields(item: Item) -> dict[str, Field]:
    grammatical = next(name for name, value in _GRAMMATICAL.items() if value is item.grammatical)
    return {
        "span": Field(Message("Span: the target's words in the stimulus"), " ".join(item.span.split())),
        "accepted": Field(Message("Accepted forms, divided by |"), " | ".join(item.accepted.splitlines())),
        "structure": Field(Message("Name of the structure"), " ".join(item.structure.split())),
        "grammatical": Field(Message("The stimulus is"), grammatical, _CHOICES),
    }


def edited(item: Item, changed: Mapping[str, str]) -> Item:
    """Return the item with the texts of these changed fields read into it."""
    return replace(
        item,
        span=changed.get("span", item.span),
        accepted=changed.get("accepted", item.accepted),
        structure=changed.get("structure", item.structure),
        grammatical=_GRAMMATICAL.get(changed["grammatical"]) if "grammatical" in changed else item.grammatical,
    )
