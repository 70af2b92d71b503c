"""The general reader for tables with a row per response."""

from collections.abc import Mapping
from dataclasses import replace

from rotstift.errors import InputError
from rotstift.messages import Message
from rotstift.records import Item, Person
from rotstift.tables.formats.worksheets import Row
from rotstift.tables.reading.draft import Draft, person_from
from rotstift.tables.reading.items import ITEM_ROLES, described
from rotstift.tables.reading.roles import PERSON_ROLES
from rotstift.tables.reading.table import Table, one_line
from rotstift.tables.summary import ranges


def read_long(table: Table, roles: Mapping[str, int], draft: Draft, *, score_named: bool = False) -> None:
    """Every row is kept, also where a person answers one item several times."""
    key = next(
        (roles[role] for role in ("item", "stimulus", "question") if role in roles and any(table.cells(roles[role]))),
        None,
    )
    table = _with_items(table, roles["response"], key, draft)
    items, texts = _items(table, roles, key, draft), table.cells(roles["response"])
    answers = draft.scored(table, items, texts, roles.get("score"), named=score_named)
    draft.add(_students(table, roles, draft), answers)


def _with_items(table: Table, response: int, key: int | None, draft: Draft) -> Table:
    if key is None or all(map(str.strip, set(table.cells(key)))):
        return table
    missing = [at for at, cell in enumerate(table.cells(key)) if not cell.strip()]
    if answered := [table.numbers[at] for at in missing if table.rows[at][response].strip()]:
        raise InputError(
            "{file}, row {row}: the column “{name}” is empty. Fill in which item this answer belongs to.",
            file=table.file,
            row=min(answered),
            name=table.headers[key],
        )
    draft.leave_rows(table.file, [table.numbers[at] for at in missing], Message("no item and no answer."))
    return table.where(map(str.strip, table.cells(key)))


def _students(table: Table, roles: Mapping[str, int], draft: Draft) -> list[str]:
    given = {role: roles[role] for role in PERSON_ROLES if role in roles}

    def meet(number: int, row: Row) -> str:
        person = person_from({role: row[at] for role, at in given.items()})
        return person.id and draft.people.setdefault(person.id, person).id

    students = table.once_for_each(list(given.values()), meet)
    unnamed = [] if all(students) else [at for at, student in enumerate(students) if not student]
    for at in unnamed:
        students[at] = draft.nameless()
        draft.people[students[at]] = Person(students[at])
    if 0 < len(unnamed) < len(students):
        numbers = ranges(table.numbers[at] for at in unnamed)
        draft.notes.append(
            Message(
                "These rows of {file} name nobody, so each is a person of its own: {rows}.",
                file=table.file,
                rows=numbers,
            )
        )
    return students


def _items(table: Table, roles: Mapping[str, int], key: int | None, draft: Draft) -> list[str]:
    given = {role: roles[role] for role in ITEM_ROLES if role in roles}

    def define(number: int, row: Row) -> str:
        cells = {role: row[at] for role, at in given.items()}
        name = table.headers[roles["response"]] if key is None else one_line(row[key])
        name = _version(name, cells.get("stimulus") or cells.get("question", ""), draft)
        known = draft.items.get(name, Item(name))
        item = described(known, cells, table.file, number)
        draft.items[name] = replace(item, references=tuple(dict.fromkeys((*known.references, *item.references))))
        return name

    return table.once_for_each([*given.values(), *([] if key is None else [key])], define)


def _version(name: str, text: str, draft: Draft) -> str:
    """One name over different questions or stimuli, as in the lists of an experiment, is several items."""
    known = draft.items.get(name, Item(name))
    first = known.stimulus or known.question
    if not first or text.strip() in ("", first):
        return name
    from rotstift.language.text import answer_key

    versions = draft.versions.setdefault(name, {answer_key(first): 1})
    count = versions.setdefault(answer_key(text), len(versions) + 1)
    return name if count == 1 else f"{name} ({count})"
