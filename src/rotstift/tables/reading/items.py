"""What is known about items: from cells beside the answers, from an items table, and by guessing."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from typing import Any

from rotstift.errors import InputError
from rotstift.language.codes import code_if_known
from rotstift.messages import Message
from rotstift.records import Item, Kind, Scale, parse_number
from rotstift.tables.reading.draft import Draft
from rotstift.tables.reading.roles import ColumnsNeeded
from rotstift.tables.reading.table import Table, in_row, one_line
from rotstift.tables.summary import quoted

ITEM_ROLES = ("question", "stimulus", "reference", "keywords", "scale", "weight", "language")

# The standard code for "several languages". An item has it until `settle_language_column`.
_SEVERAL_LANGUAGES = "mul"
_CHOICES = range(3, 7)
_TRUE_OR_FALSE = ({"true", "false"}, {"wahr", "falsch"}, {"richtig", "falsch"})
_FEWEST_ANSWERS_TO_GUESS = 30


def described(item: Item, cells: Mapping[str, str], file: str, row: int) -> Item:
    """The item with whatever the cells of the item roles say about it."""
    given = {role: cell.strip() for role, cell in cells.items() if cell.strip()}
    changes: dict[str, Any] = {role: given[role] for role in ("question", "stimulus") if role in given}
    if "stimulus" in given:
        changes["kind"] = Kind.IMITATION
    if "reference" in given:
        changes["references"] = _parts(given["reference"], r"\s\|\s")
    if "keywords" in given:
        changes["keywords"] = _parts(given["keywords"], r"[|;\n]|,(?!\d)")
    if "language" in given:
        language = code_if_known(given["language"]) or given["language"]
        changes["language"] = language if item.language in ("", language) else _SEVERAL_LANGUAGES
    try:
        if "scale" in given:
            changes["scale"] = Scale.parse(given["scale"])
        if "weight" in given:
            changes["weight"] = _weight(given["weight"])
    except InputError as error:
        raise in_row(file, row, error) from error
    return replace(item, **changes)


def _parts(text: str, separator: str) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, re.split(separator, text))))


def _weight(text: str) -> float:
    weight = parse_number(text)
    if weight is None or not 0 <= weight < 1e6:
        raise InputError("“{text}” is not a weight. Write a number such as 1 or 0.5.", text=text[:60])
    return weight


def apply_items_table(draft: Draft, table: Table) -> None:
    """The table's entries replace what the answers' files said. A row that fits no item is reported."""
    roles = table.roles()
    key = next((roles[role] for role in ("item", "student", "question", "stimulus") if role in roles), None)
    if key is None or not roles.keys() & ITEM_ROLES:
        raise ColumnsNeeded(
            "{file} is not an items table. It needs a column “item” and one such as “question”, “reference”, "
            "“stimulus” or “scale”, but has: {headers}.",
            headers=table.headers,
            file=table.file,
        )
    for item in draft.items.values():
        for alias in (one_line(item.question or item.stimulus), item.id.removesuffix(".0")):
            draft.aliases[alias].add(item.id)
    draft.leave_strays(table)
    done: set[str] = set()
    for number, row in table:
        name = one_line(row[key])
        name = name if name in draft.items or draft.aliases[name] else name.removesuffix(".0")
        found = {name} if name in draft.items else draft.aliases[name] & draft.items.keys()
        if not name or len(found) != 1:
            draft.leave_rows(table.file, [number], Message("no single item of the answers has this name."))
            continue
        if (known := found.pop()) in done:
            raise InputError(
                "{file}, row {row}: the item “{item}” stands twice. Keep one row, and join references with “ | ”.",
                file=table.file,
                row=number,
                item=name,
            )
        done.add(known)
        cells = {role: row[roles[role]] for role in ITEM_ROLES if role in roles}
        item = replace(draft.items[known], language="") if cells.get("language", "").strip() else draft.items[known]
        draft.items[known] = replace(described(item, cells, table.file, number), included=True)
    draft.untyped -= done
    draft.leave_unused(table, {key, *(roles[role] for role in ITEM_ROLES if role in roles)})
    if missing := [name for name in draft.items if name not in done]:
        draft.notes.append(Message("{file} says nothing about: {items}.", file=table.file, items=quoted(missing)))


def settle_language_column(draft: Draft) -> None:
    """Keep only the languages that can be an item's. One that differs from learner to learner is theirs."""
    unusable = {name: item.language for name, item in draft.items.items() if not code_if_known(item.language)}
    for name in unusable:
        draft.items[name] = replace(draft.items[name], language="")
    if varying := [name for name, language in unusable.items() if language == _SEVERAL_LANGUAGES]:
        draft.notes.append(
            Message("The language column differs within these items, and is not used: {items}.", items=quoted(varying))
        )
    if unknown := [language for language in unusable.values() if language not in ("", _SEVERAL_LANGUAGES)]:
        draft.notes.append(
            Message("These entries of the language column are no languages: {names}.", names=quoted(unknown))
        )


def item_order(draft: Draft) -> list[str]:
    """As in the files, unless people met the items in orders that contradict each other. Then 2 comes before 10."""
    given, natural = list(draft.items), sorted(draft.items, key=natural_order)
    if given == natural:
        return given
    met: dict[str, dict[str, None]] = defaultdict(dict)
    for student, item in zip(draft.students, draft.asked, strict=True):
        met[student][item] = None
    order: TopologicalSorter[str] = TopologicalSorter()
    for earlier, later in {pair for items in set(map(tuple, met.values())) for pair in pairwise(items)}:
        order.add(later, earlier)
    try:
        order.prepare()
    except CycleError:
        return natural
    return given


def natural_order(name: str) -> tuple[str, str]:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name.casefold()), name


def guess_choices(draft: Draft) -> None:
    """Many people typing freely never agree on a few spellings, with no stray among them."""
    counts: dict[str, Counter[str]] = {name: Counter() for name in draft.untyped if not draft.items[name].references}
    for name, text in zip(draft.asked, draft.texts, strict=True):
        if not counts:
            break
        if text and name in counts:
            counts[name][text] += 1
            if len(counts[name]) >= _CHOICES.stop:
                del counts[name]
    for name, texts in counts.items():
        from rotstift.language.text import answer_key

        keys = set(map(answer_key, texts))
        few = len(keys) == len(texts) and (len(keys) in _CHOICES or keys in _TRUE_OR_FALSE)
        if few and texts.total() >= _FEWEST_ANSWERS_TO_GUESS and min(texts.values()) > 1:
            draft.items[name] = replace(draft.items[name], included=False)


def note_ungraded(draft: Draft) -> None:
    ungraded = [item.id for item in draft.items.values() if not item.included]
    if added := [name for name in ungraded if name in draft.added]:
        draft.notes.append(
            Message(
                "These look like columns that someone added, and are not graded unless you include them: {items}.",
                items=quoted(added),
            )
        )
    if closed := [name for name in ungraded if name not in draft.added]:
        draft.notes.append(
            Message(
                "These look like multiple choice and are not graded unless you include them: {items}.",
                items=quoted(closed),
            )
        )
