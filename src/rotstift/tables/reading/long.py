"""The general reader for tables with a row per response."""

from collections.abc import Mapping
from dataclasses import replace

from rotstift.errors import InputError
from rotstift.language.text import answer_key
from rotstift.messages import Message
from rotstift.records import Item, Person
from rotstift.tables.formats.worksheets import Row
from rotstift.tables.reading.draft import Draft, learner_from
from rotstift.tables.reading.items import ITEM_ROLES, describe_item
from rotstift.tables.reading.roles import LEARNER_ROLES, Columns
from rotstift.tables.reading.table import Table, one_line
from rotstift.tables.summary import ranges


def read_plain_long(table: Table, columns: Columns, draft: Draft) -> None:
    """Read a long table of no platform, by the roles of its headers."""
    roles = table.roles(columns)
    for role in ("response", "item", "student"):
        if role in roles:
            table.index(table.headers[roles[role]])  # refuses a header that stands twice
    if "student" not in columns and _counts_rows(table, roles):
        del roles["student"]
    read_long(table.unmasked(), roles, draft, score_named="score" in columns)
    draft.omissions.add_unused(table, roles.values())


def _counts_rows(table: Table, roles: dict[str, int]) -> bool:
    """Return whether a column `id` numbers the rows, while another names learners who answer several items."""
    if "student" not in roles or table.headers[roles["student"]].lower() != "id":
        return False
    learners = list(zip(*(table.cells(roles.get(role)) for role in LEARNER_ROLES[1:]), strict=True))
    responses = set(zip(learners, table.cells(roles.get("item", roles.get("question"))), strict=True))
    return len(set(learners)) < len(responses) == len(table) == len(set(table.cells(roles["student"])))


def read_long(table: Table, roles: Mapping[str, int], draft: Draft, *, score_named: bool = False) -> None:
    """Read every row as a response, also where a learner answers one item several times."""
    naming = [roles[role] for role in ("item", "stimulus", "question") if role in roles]
    key = next((column for column in naming if any(table.cells(column))), None)
    table = _with_items(table, roles["response"], key, draft)
    items, texts = _items(table, roles, key, draft), table.cells(roles["response"])
    responses = draft.with_scores(table, items, texts, roles.get("score"), named=score_named)
    draft.add(_learner_ids(table, roles, draft), responses)


def _with_items(table: Table, response: int, key: int | None, draft: Draft) -> Table:
    """Return the table without the rows that name no item. Refuse such a row if it holds a response."""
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
    draft.omissions.add_rows(table.file, [table.numbers[at] for at in missing], Message("no item and no answer."))
    return table.where(map(str.strip, table.cells(key)))


def _learner_ids(table: Table, roles: Mapping[str, int], draft: Draft) -> list[str]:
    """Add the learners to the draft, and return each row's."""
    given = {role: roles[role] for role in LEARNER_ROLES if role in roles}

    def meet(number: int, row: Row) -> str:
        learner = learner_from({role: row[at] for role, at in given.items()})
        return learner.id and draft.learners.setdefault(learner.id, learner).id

    ids = table.once_for_each(list(given.values()), meet)
    unnamed = [at for at, learner_id in enumerate(ids) if not learner_id]
    for at in unnamed:
        ids[at] = draft.next_row_id()
        draft.learners[ids[at]] = Person(ids[at])
    if 0 < len(unnamed) < len(ids):
        numbers = ranges(table.numbers[at] for at in unnamed)
        draft.notes.append(
            Message(
                "These rows of {file} name nobody, so each is a person of its own: {rows}.",
                file=table.file,
                rows=numbers,
            )
        )
    return ids


def _items(table: Table, roles: Mapping[str, int], key: int | None, draft: Draft) -> list[str]:
    """Add the items to the draft, and return each row's. `key` is the column that names them."""
    given = {role: roles[role] for role in ITEM_ROLES if role in roles}

    def define(number: int, row: Row) -> str:
        cells = {role: row[at] for role, at in given.items()}
        name = table.headers[roles["response"]] if key is None else one_line(row[key])
        name = _version(name, cells.get("stimulus") or cells.get("question", ""), draft)
        known = draft.items.get(name, Item(name))
        item = describe_item(known, cells, table.file, number)
        draft.items[name] = replace(item, references=tuple(dict.fromkeys((*known.references, *item.references))))
        return name

    columns = list(given.values()) if key is None else [*given.values(), key]
    return table.once_for_each(columns, define)


def _version(name: str, text: str, draft: Draft) -> str:
    """Return the item's id. One name over different texts, as in an experiment's lists, is several items."""
    known = draft.items.get(name, Item(name))
    first = known.stimulus or known.question
    if not first or text.strip() in ("", first):
        return name
    versions = draft.versions.setdefault(name, {answer_key(first): 1})
    count = versions.setdefault(answer_key(text), len(versions) + 1)
    return name if count == 1 else f"{name} ({count})"
