"""What is known about items: from the cells beside the responses, and by guessing."""

import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from typing import Any

from rotstift.errors import InputError
from rotstift.language.codes import code_if_known
from rotstift.messages import Message
from rotstift.records import Item, Kind, Scale, parse_number
from rotstift.tables.reading.choices import looks_closed
from rotstift.tables.reading.cloze import BLANK
from rotstift.tables.reading.content import GAP, MEDIA_FILE
from rotstift.tables.reading.draft import Draft
from rotstift.tables.reading.guides import parse_guide
from rotstift.tables.reading.table import in_row, one_line
from rotstift.tables.reading.targets import target_fields
from rotstift.tables.summary import MAX_QUOTED, quoted

# The standard code for "several languages". An item has it until `settle_language_column`.
_SEVERAL_LANGUAGES = "mul"
_WEIGHT_LIMIT = 1e6
_PADDED_DIGITS = 20
_KINDS = {kind.value: kind for kind in Kind} | {
    "closed question": Kind.CLOSED,
    "kurzantwort": Kind.SHORT_ANSWER,
    "lücke": Kind.GAP,
    "geschlossen": Kind.CLOSED,
    "geschlossene frage": Kind.CLOSED,
}
_LONGEST_ID, _CUT_ID = 100, 60  # characters
_SYLLABLE_COUNT = re.compile(r"(?<=\S)\s?\s?[(\[]\d{1,2}( ?(s[yií]l|σ)\w*\.?)?[)\]](?=\.?$)", re.IGNORECASE)


def item_id(text: str) -> str:
    """Return a question's text as an id. A long one is cut, and a checksum keeps it distinct."""
    text = one_line(text)
    return text if len(text) <= _LONGEST_ID else f"{text[:_CUT_ID]}… {zlib.crc32(text.encode('utf-8')):08x}"


def prompt_of(cells: Mapping[str, str]) -> dict[str, str]:
    """Return the question and stimulus among the cells. Nobody repeats a gap, a file's name or a syllable count."""
    question, stimulus = (cells.get(role, "").strip() for role in ("question", "stimulus"))
    if GAP.search(stimulus):
        question, stimulus = f"{question} {stimulus}".strip(), ""
    stimulus = "" if MEDIA_FILE.fullmatch(stimulus) else _SYLLABLE_COUNT.sub("", stimulus)
    return {role: text for role, text in (("question", question), ("stimulus", stimulus)) if text}


def describe_item(item: Item, cells: Mapping[str, str], file: str, row: int) -> Item:
    """Return the item with whatever the cells of the item roles say about it."""
    given = {role: cell.strip() for role, cell in cells.items() if cell.strip()}
    changes: dict[str, Any] = prompt_of(given)
    if "stimulus" in changes:
        changes["kind"] = Kind.IMITATION
    changes |= {role: one_line(given[role]) for role in ("part", "passage") if role in given}
    question = changes.get("question", item.question)
    if given.keys() & {"gap", "stem"} or ("passage" in given and "___" in question):
        changes["kind"] = Kind.GAP
        if "___" not in question:
            changes["question"] = f"{question} {given.get('stem', '')}{BLANK}".strip()
    if "reference" in given:
        changes["references"] = _parts(given["reference"], r"\s\|\s")
    if "keywords" in given:
        changes["keywords"] = _parts(given["keywords"], r"[|;\n]|,(?!\d)")
    if "language" in given:
        language = code_if_known(given["language"]) or given["language"]
        changes["language"] = language if item.language in ("", language) else _SEVERAL_LANGUAGES
    try:
        changes |= target_fields(given)
        changes |= {role: parse(given[role]) for role, parse in _PARSERS.items() if role in given}
    except InputError as error:
        raise in_row(file, row, error) from error
    if changes.get("kind", item.kind) is Kind.GAP and changes.get("maximum"):
        changes.setdefault("weight", changes["maximum"])
    return replace(item, **changes)


def is_kind(text: str) -> bool:
    return text.strip().lower() in _KINDS


def _kind(text: str) -> Kind:
    if not is_kind(text):
        raise InputError("“{value}” is not one of: {choices}.", value=text[:MAX_QUOTED], choices=", ".join(Kind))
    return _KINDS[text.lower()]


def _maximum(text: str) -> float | None:
    maximum = parse_number(text)
    if maximum is None or not 0 <= maximum < _WEIGHT_LIMIT:
        raise InputError("“{text}” is not a maximum. Write a number such as 1 or 2.5.", text=text[:MAX_QUOTED])
    return maximum or None


def _parts(text: str, separator: str) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, re.split(separator, text))))


def _weight(text: str) -> float:
    weight = parse_number(text)
    if weight is None or not 0 <= weight < _WEIGHT_LIMIT:
        raise InputError("“{text}” is not a weight. Write a number such as 1 or 0.5.", text=text[:MAX_QUOTED])
    return weight


_PARSERS: dict[str, Callable[[str], object]] = {
    "scale": Scale.parse,
    "guide": parse_guide,
    "weight": _weight,
    "maximum": _maximum,
    "kind": _kind,
}


def settle_boxes(draft: Draft) -> None:
    """Make an item of each text box where a trial has several, in any file. A box that nobody filled is left out."""
    filled = {box for at, box in draft.boxes.items() if draft.texts[at].strip()} or set(draft.boxes.values())
    boxes = {at: box for at, box in draft.boxes.items() if box in filled}
    own = Counter(key[:2] for key in {(draft.learner_ids[at], draft.item_ids[at], box) for at, box in boxes.items()})
    several = {item for (_, item), count in own.items() if count > 1}
    for at, box in boxes.items():
        if (item := draft.item_ids[at]) in several:
            name = draft.item_ids[at] = f"{item}: {box}"
            if name not in draft.items:
                draft.items[name] = replace(draft.items[item], id=name)
                draft.untyped.update([name] if item in draft.untyped else [])
    # An unfilled box still gives its blanks in the trials that have no other.
    asked = {draft.item_ids[at] for at in boxes} | several
    unused = {at for at in draft.boxes.keys() - boxes.keys() if draft.item_ids[at] in asked}
    if unused:
        draft.omissions.add(quoted(draft.boxes[at] for at in sorted(unused)), Message("nobody typed anything there."))
        for column in draft.response_columns:
            column[:] = [value for at, value in enumerate(column) if at not in unused]
    for name in several - set(draft.item_ids):
        del draft.items[name]
        draft.untyped.discard(name)
    draft.score_rows = {key: place for key, place in draft.score_rows.items() if key[0] in draft.items}


def settle_language_column(draft: Draft, default: str = "") -> None:
    """Keep only the languages that can be an item's, and give `default` to the items without one."""
    unusable = {name: item.language for name, item in draft.items.items() if not code_if_known(item.language)}
    for name in unusable:
        draft.items[name] = replace(draft.items[name], language=default)
    varying = [name for name, language in unusable.items() if language == _SEVERAL_LANGUAGES]
    if varying:
        draft.notes.append(
            Message("The language column differs within these items, and is not used: {items}.", items=quoted(varying))
        )
    if unknown := [language for language in unusable.values() if language not in ("", _SEVERAL_LANGUAGES)]:
        draft.notes.append(
            Message("These entries of the language column are no languages: {names}.", names=quoted(unknown))
        )


def item_order(draft: Draft) -> list[str]:
    """Return the items' ids in the files' order, or in natural order if learners met them in conflicting orders."""
    given, natural = list(draft.items), sorted(draft.items, key=natural_order)
    if given == natural:
        return given
    met: dict[str, dict[str, None]] = defaultdict(dict)
    for learner, item in zip(draft.learner_ids, draft.item_ids, strict=True):
        met[learner][item] = None
    order: TopologicalSorter[str] = TopologicalSorter()
    sequences = set(map(tuple, met.values()))
    for earlier, later in {pair for sequence in sequences for pair in pairwise(sequence)}:
        order.add(later, earlier)
    try:
        order.prepare()
    except CycleError:
        return natural
    return given


def natural_order(name: str) -> tuple[str, str]:
    """Return a sort key by which 2 comes before 10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(_PADDED_DIGITS), name.casefold()), name


def guess_choices(draft: Draft) -> None:
    """Find the closed questions among items that share a column, and so cannot have a role each."""
    texts: dict[str, list[str]] = {name: [] for name in draft.untyped if not draft.items[name].references}
    for name, text in zip(draft.item_ids, draft.texts, strict=True) if texts else ():
        if name in texts:
            texts[name].append(text)
    for name, own in texts.items():
        if looks_closed(own):
            draft.items[name] = replace(draft.items[name], kind=Kind.CLOSED)


def note_ungraded(draft: Draft) -> None:
    """Tell the user which items no rater will see, and why."""
    if added := [item.id for item in draft.items.values() if not item.included]:
        draft.notes.append(
            Message(
                "These look like columns that someone added, and are not graded unless you include them: {items}.",
                items=quoted(added),
            )
        )
    closed = [item for item in draft.items.values() if item.kind is Kind.CLOSED]
    marked = (
        {name for name, mark in zip(draft.item_ids, draft.points, strict=True) if mark is not None} if closed else ()
    )
    basis = {item.id: "marks" if item.id in marked else "key" if item.references else "" for item in closed}
    if names := [name for name in basis if basis[name] == "marks"]:
        draft.notes.append(
            Message("Closed questions and points that count as in the file: {items}.", items=quoted(names))
        )
    if names := [name for name in basis if basis[name] == "key"]:
        draft.notes.append(Message("Closed questions that are scored by their keys: {items}.", items=quoted(names)))
    if names := [name for name in basis if not basis[name]]:
        draft.notes.append(
            Message("These look like multiple choice, and have neither points nor a key: {items}.", items=quoted(names))
        )
