"""An item's definition as the fields of the page Items, and back."""

from collections.abc import Mapping
from dataclasses import replace

from rotstift.errors import InputError
from rotstift.language.codes import language_code, language_name
from rotstift.messages import Localised, Message
from rotstift.project.kinds import KINDS
from rotstift.project.settings import DEFAULT_SCALE
from rotstift.records import Item, Scale
from rotstift.tables.reading.guides import check_guide, guide_text, parse_guide
from rotstift.web.forms import target_fields
from rotstift.web.forms.fields import Field
from rotstift.web.rendering.html import editable
from rotstift.web.routing.visit import SHORT_FIELD_CHARACTERS, decimal_number

_BEST: dict[str, Localised] = {"lowest": Message("the lowest"), "highest": Message("the highest")}


def fields(item: Item, language: str) -> dict[str, Field]:
    """Return the item's fields by name, written in the reader's `language`."""
    scale = item.scale or DEFAULT_SCALE
    references = "\n".join(" ".join(reference.splitlines()) for reference in item.references)
    found = {
        "included": Field.checkbox(Message("Graded here"), item.included),
        "kind": Field(Message("Kind"), item.kind, {name.value: kind.label for name, kind in KINDS.items()}),
        "prompt": Field(Message("Question or stimulus"), KINDS[item.kind].prompt(item)),
        "references": Field(Message("Reference answers"), references),
        "guide": Field(Message("Marking guide, as “1: what earns it”"), guide_text(item.guide, language)),
        "keywords": Field(Message("Keywords"), "\n".join(item.keywords)),
        "scale": Field(Message("Scale"), "; ".join(editable(grade, language) for grade in scale)),
        "weight": Field(Message("Weight"), editable(item.weight, language)),
        "part": Field(Message("Part"), item.part),
        "language": Field(Message("Language"), language_name(item.language).text(language)),
        "exact_spelling": Field.checkbox(Message("Capitals and punctuation count"), item.exact_spelling),
        **target_fields.fields(item),
    }
    if scale.direction_unclear:
        found["best"] = Field(Message("Best grade"), "", {"": Message("please choose")} | _BEST)
    elif scale.lower_is_better is not None:
        found["best"] = Field(Message("Best grade"), "lowest" if scale.lower_is_better else "highest", _BEST)
    return found


def edited(item: Item, changed: Mapping[str, str]) -> Item:
    """Return the item with the texts of its changed fields read into it."""
    try:
        for name, text in changed.items():
            match name:
                case "included":
                    item = replace(item, included=bool(text))
                case "exact_spelling":
                    item = replace(item, exact_spelling=bool(text))
                case "references":
                    item = replace(item, references=_lines(text))
                case "guide":
                    item = replace(item, guide=parse_guide(text))
                case "keywords":
                    item = replace(item, keywords=_lines(text))
                case "part":
                    item = replace(item, part=" ".join(text.split())[:SHORT_FIELD_CHARACTERS])
                case "weight":
                    item = replace(item, weight=decimal_number(text))
        item = replace(item, language=language_code(changed.get("language", item.language)))
        item = _with_scale(_with_prompt(target_fields.edited(item, changed), changed), changed)
        if changed.keys() & {"guide", "scale"} and "scale" in KINDS[item.kind].fields:
            check_guide(item.guide, item.scale or DEFAULT_SCALE)
        return item
    except InputError as error:
        raise InputError("Item {item}: {problem}", item=item.id, problem=error.message) from error


def _lines(text: str) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, text.splitlines())))


def _with_prompt(item: Item, changed: Mapping[str, str]) -> Item:
    """Return the item with its chosen kind, and with the prompt where that kind keeps it."""
    prompt = changed.get("prompt", KINDS[item.kind].prompt(item))
    chosen = next((kind for name, kind in KINDS.items() if name == changed.get("kind")), KINDS[item.kind])
    return chosen.with_prompt(item, prompt)


def _with_scale(item: Item, changed: Mapping[str, str]) -> Item:
    scale = item.scale
    if "scale" in changed:
        scale = _facing_like(item.scale, Scale.parse(changed["scale"])) if changed["scale"] else None
    if scale and changed.get("best") in _BEST:
        scale = replace(scale, lower_is_better=changed["best"] == "lowest")
    return replace(item, scale=scale)


def _facing_like(old: Scale | None, new: Scale) -> Scale:
    """Give the new scale the old one's best end, unless it names its own or turns marks into points from 0."""
    if old and new.lower_is_better is None and (new.lowest > 0 or new.lowest == old.lowest):
        return replace(new, lower_is_better=old.lower_is_better)
    return new
