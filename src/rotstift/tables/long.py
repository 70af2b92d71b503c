"""The general reader for tables with a row per response."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from rotstift.errors import InputError
from rotstift.language.text import answer_key
from rotstift.messages import Message
from rotstift.records import Item
from rotstift.tables.draft import Draft, person_from
from rotstift.tables.items import ITEM_ROLES, described
from rotstift.tables.roles import PERSON_ROLES
from rotstift.tables.summary import ranges
from rotstift.tables.table import Table, one_line


def read_long(table: Table, roles: Mapping[str, int], draft: Draft) -> None:
    """Every row is kept, also where a person answers one item several times."""
    key = next(
        (roles[role] for role in ("item", "stimulus", "question") if role in roles and any(table.cells(roles[role]))),
        None,
    )
    table = _with_items(table, roles["response"], key, draft)
    scores = table.grades(roles["score"]) if "score" in roles else [None] * len(table)
    items = _items(table, roles, key, draft)
    texts = [text if text.strip() else "" for text in table.cells(roles["response"])]
    draft.entries += zip(_students(table, roles, draft), items, texts, scores, strict=True)
    draft.note_scores(table, items, scores)


def _with_items(table: Table, response: int, key: int | None, draft: Draft) -> Table:
    missing = set() if key is None else {at for at, cell in enumerate(table.cells(key)) if not cell.strip()}
    if key is None or not missing:
        return table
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
    columns = {role: table.cells(roles[role]) for role in PERSON_ROLES if role in roles} or {
        "student": table.cells(None)
    }
    rows = list(zip(*columns.values(), strict=True))
    people = {cells: person_from(dict(zip(columns, cells, strict=True))) for cells in dict.fromkeys(rows)}
    for person in people.values():
        if person.id:
            draft.people.setdefault(person.id, person)
    students = [people[cells].id for cells in rows]
    unnamed = [at for at, student in enumerate(students) if not student]
    for at in unnamed:
        students[at] = draft.nameless()
        draft.people[students[at]] = replace(people[rows[at]], id=students[at])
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
    given = [role for role in ITEM_ROLES if role in roles]
    names = [table.headers[roles["response"]]] * len(table) if key is None else table.cells(key)
    rows = list(zip(names, *(table.cells(roles[role]) for role in given), strict=True))
    ids: dict[Sequence[str], str] = {}
    for number, row in zip(table.numbers, rows, strict=True):
        if row not in ids:
            cells = dict(zip(given, row[1:], strict=True))
            name = _version(one_line(row[0]), cells.get("stimulus") or cells.get("question", ""), draft)
            known = draft.items.get(name, Item(name))
            item = described(known, cells, table.file, number)
            references = (*known.references, *item.references)
            draft.items[item.id] = replace(item, references=tuple(dict.fromkeys(references)))
            ids[row] = item.id
    return [ids[row] for row in rows]


def _version(name: str, text: str, draft: Draft) -> str:
    """One name over different questions or stimuli, as in the lists of an experiment, is several items."""
    versions = draft.versions.setdefault(name, {})
    count = versions.setdefault(answer_key(text), len(versions) + 1) if text.strip() else 1
    return name if count == 1 else f"{name} ({count})"
