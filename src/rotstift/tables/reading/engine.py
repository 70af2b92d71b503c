"""The engine: it applies a plan to a table, whatever the platform, and writes what it reads into the draft."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import chain, compress, repeat
from operator import not_
from typing import Any

from rotstift.errors import InputError
from rotstift.language.text import answer_key
from rotstift.messages import Message
from rotstift.records import Item, Kind, Person, parse_number
from rotstift.tables.formats.limits import check_responses
from rotstift.tables.formats.worksheets import Row
from rotstift.tables.reading.cloze import gap_id, split_gaps
from rotstift.tables.reading.draft import NO_CELLS, Attempt, Draft, ResponseColumns, account_key, learner_from
from rotstift.tables.reading.items import describe_item, item_id, prompt_of
from rotstift.tables.reading.lists import mark_unshown
from rotstift.tables.reading.marks import marks_in, maximum_in
from rotstift.tables.reading.plan import Column, RowFilter, TablePlan
from rotstift.tables.reading.roles import (
    DETAILS,
    IGNORE,
    ITEM_ROLES,
    LEARNER_ROLES,
    NAMING_ROLES,
    OWN_ROLES,
    RESPONSE_ROLES,
)
from rotstift.tables.reading.table import UNSHOWN, Table, one_line
from rotstift.tables.reading.times import parse_time
from rotstift.tables.summary import ranges

_NOBODY = frozenset({"-", "anonymous", "anonym", "blind", "blinded"})
_NO_POINTS = frozenset({"", "-", "–", "na", "n/a", "#n/a", "#nv"})
# In a log that has all text boxes in one column, fewer rows without an item are practice or a questionnaire.
_OUTSIDE_TRIALS = 0.25


def matches(table: Table, rule: RowFilter) -> list[bool]:
    """Return whether each row passes a filter."""
    pattern = re.compile("|".join(".*".join(map(re.escape, value.split("*"))) for value in rule.values), re.I | re.S)
    cells = table.cells(table.index(rule.header))
    passing = {cell for cell in set(cells) if pattern.fullmatch(cell.strip())}
    return list(map(passing.__contains__, cells))


def filtered(table: Table, plan: TablePlan) -> Table:
    """Return the rows that the plan reads. The others join the table's strays."""
    for rule in plan.rows:
        failing = list(compress(range(len(table)), map(not_, matches(table, rule))))
        table = table.without(failing, Message("only rows with {rule} are read.", rule=str(rule)))
    for rule in plan.skip:
        passing = list(compress(range(len(table)), matches(table, rule)))
        table = table.without(passing, Message("rows with {rule} are not read.", rule=str(rule)))
    slots = [table.headers.index(header) for header in plan.headers(*RESPONSE_ROLES)]
    if not slots or all(table.cells(slots[0])):
        return table
    first = slots[0]
    unasked = [
        at for at, row in enumerate(table.rows) if row[first] is UNSHOWN and all(row[slot] is UNSHOWN for slot in slots)
    ]
    return table.without(unasked, Message("no question was asked."))


def apply_plan(table: Table, plan: TablePlan, names: Mapping[str, str], draft: Draft) -> None:
    """Read a filtered table. `names` has what its `file` and its `worksheet` are called."""
    check_responses(table.file, len(table) * len(plan.headers(*RESPONSE_ROLES)))
    parts = {"": table}
    for header in plan.headers("occasion"):
        rows = defaultdict(list)
        for at, cell in enumerate(table.column(header)):
            rows[one_line(cell)].append(at)
        parts = {occasion: table.only(own) for occasion, own in rows.items()}
    draft.omissions.add_strays(table)
    for occasion, part in parts.items():
        _Engine(replace(part, strays=()), plan, names, draft, occasion).read()
    used = {column.header for column in plan.columns if column.role != IGNORE}
    draft.omissions.add_unused(table, {at for at, header in enumerate(table.headers) if header in used})


class _Engine:
    def __init__(self, table: Table, plan: TablePlan, names: Mapping[str, str], draft: Draft, occasion: str) -> None:
        self.table, self.plan, self.names, self.draft, self.occasion = table, plan, names, draft, occasion
        self.places = {header: at for at, header in enumerate(table.headers)}
        self.slots = [column for column in plan.columns if column.role in RESPONSE_ROLES]
        self.positions = {slot.header: at for at, slot in enumerate(self.slots, 1)}
        self.roles: dict[str, dict[str, int]] = defaultdict(dict)  # by what they describe; the row is ""
        for column in plan.columns:
            self.roles[column.of].setdefault(column.role, self.places[column.header])
        self.row = self.roles[""]
        self.own: dict[tuple[str, str], dict[str, int]] = defaultdict(dict)  # by role and what they describe
        for column in plan.columns:
            if column.role in OWN_ROLES:
                self.own[column.role, column.of][column.header] = self.places[column.header]
        self.about_attempt = {
            role: at for role, at in self.row.items() if role in (*plan.account, "time", "attempt", "marked")
        }
        # A name may be part of an account, but makes none alone.
        self.account = [role for role in LEARNER_ROLES if role in plan.account and role in self.row]
        self.vouching = len(set(self.account).intersection(("student", *DETAILS)))
        self.wide = plan.items == "header" and plan.people != "header"
        self.beside = all(slot.role == "plain_points" for slot in self.slots)

    def read(self) -> None:
        if self.wide:
            self._read_wide()
        else:
            self._read_long()
        self.draft.omissions.add_strays(self.table)

    def _read_wide(self) -> None:
        """Add each row as an attempt."""
        slots = [self.places[slot.header] for slot in self.slots]
        empty = [
            at
            for at, finished in enumerate(self._finished())
            if not finished and not any(self.table.rows[at][slot].strip() for slot in slots)
        ]
        table = self.table.without(empty, Message("no finished attempt and no answer."))
        if self.plan.newest_first:
            table = table.only(range(len(table))[::-1])
        self.table = mark_unshown(table, slots, self.draft) if self.plan.lists else table
        columns = [column for slot in self.slots for column in self._responses(slot, self._own_names(slot))]
        parts = [zip(*part, strict=True) for part in zip(*columns, strict=True)]
        rows = map(ResponseColumns, *parts) if parts else repeat(ResponseColumns((), (), (), (), ()))
        self.draft.attempts.append(
            [
                self._attempt([at], learner, responses.asked(), finished)
                for at, (learner, finished, responses) in enumerate(
                    zip(self._learners(), self._finished(), rows, strict=False)
                )
            ]
        )

    def _read_long(self) -> None:
        """Add every response of every row, also where a learner answers one item several times."""
        names = self._row_names()
        read = [(slot, own) for slot in self.slots for own in self._responses(slot, names or self._own_names(slot))]
        columns = [column for _, column in read]
        if self.plan.people == "header":
            for slot, column in read:
                responses = column.asked()
                self.draft.add([self.draft.meet(Person(slot.header), self.occasion)] * len(responses.items), responses)
            return
        learners = self._learners()
        if "attempt" in self.row:
            self._add_attempts(learners, columns)
            return
        ids = _interleaved([self._ids(learners)] * len(columns))
        responses = ResponseColumns._make(_interleaved(part) for part in zip(*columns, strict=True))
        if "box" in self.row or len(self.slots) > 1 or "run" in self.row:
            own = self.table.cells(self.row["box"]) if "box" in self.row else None
            boxes = _interleaved([own or [slot.header.removesuffix(".text")] * len(self.table) for slot, _ in read])
            self.draft.boxes.update(enumerate(compress(boxes, responses.items), len(self.draft.texts)))
        self.draft.add(compress(ids, responses.items), responses.asked())

    def _add_attempts(self, learners: Sequence[Person], columns: Sequence[ResponseColumns]) -> None:
        """Add the rows of each learner and attempt as one. Without a time or a mark, the fullest are the finished."""
        groups: dict[tuple[str, str], list[int]] = defaultdict(list)
        runs = self._runs()
        for at, (learner, ordinal) in enumerate(zip(learners, self.table.cells(self.row["attempt"]), strict=True)):
            groups[runs[at] or account_key(learner) or f"#{at}", ordinal.strip()].append(at)
        fullest: dict[str, int] = defaultdict(int)
        for (learner_id, _), rows in groups.items():
            fullest[learner_id] = max(fullest[learner_id], len(rows))
        attempts = []
        for (learner_id, _), rows in groups.items():
            parts = ([part[at] for at in rows for part in parts] for parts in zip(*columns, strict=True))
            finished = "marked" in self.row or len(rows) == fullest[learner_id]
            attempt = self._attempt(rows, learners[rows[0]], ResponseColumns._make(parts).asked(), finished)
            attempts.append(attempt._replace(account=(learner_id,)))
        self.draft.attempts.append(attempts)

    def _attempt(self, rows: Sequence[int], learner: Person, responses: ResponseColumns, finished: bool) -> Attempt:
        row = self.table.rows[rows[0]]
        cells = {role: row[at] for role, at in self.about_attempt.items()}
        account = tuple([one_line(cells.get(role, "")).lower() for role in self.account])
        if not any(cell and cell not in _NOBODY for cell in account[: self.vouching]):
            account = (account_key(learner),) if "attempt" in cells and learner.id and not self.plan.account else ()
        return Attempt(
            self.table.file,
            [self.table.numbers[at] for at in rows],
            learner,
            responses,
            account,
            finished,
            parse_time(cells["time"]) if "time" in cells else None,
            parse_number(cells["attempt"]) if "attempt" in cells else None,
            bool(cells.get("marked")),
            self.occasion,
            self.beside,
        )

    def _finished(self) -> list[bool]:
        signs = [matches(self.table, rule) for rule in self.plan.unfinished]
        return [not any(row) for row in zip(*signs, strict=True)] if signs else [True] * len(self.table)

    def _runs(self) -> list[str]:
        parts = [self.table.cells(self.places[header]) for header in self.plan.headers("run")]
        return [" ".join(run).strip() for run in zip(*parts, strict=True)] if parts else self.table.cells(None)

    def _learners(self) -> list[Person]:
        """Return each row's learner, whose id is empty where nothing names them."""
        own, named = self.own["own_person", ""], self.plan.people == "column"
        given = {role: self.row[role] for role in LEARNER_ROLES if role in self.row and named}
        runs = [self.places[header] for header in self.plan.headers("run") if named]
        nobody, source = _NOBODY if self.wide else (), self.names.get(self.plan.people, "")

        def learner(row: Row) -> Person:
            found = learner_from({role: row[at] for role, at in given.items() if row[at].strip().lower() not in nobody})
            if not found.id:
                found = replace(found, id=one_line(source or " ".join(row[at] for at in runs)))
            return replace(found, own=_own_cells(row, own)) if own else found

        return self.table.once_for_each([*given.values(), *runs, *own.values()], learner)

    def _ids(self, learners: Sequence[Person]) -> list[str]:
        """Add the learners to the draft, and return each row's id."""
        distinct = dict(zip(map(id, learners), learners, strict=True))
        met = {key: learner.id and self.draft.meet(learner, self.occasion) for key, learner in distinct.items()}
        ids = list(map(met.__getitem__, map(id, learners)))
        unnamed = [] if all(met.values()) else [at for at, learner_id in enumerate(ids) if not learner_id]
        for at in unnamed:
            ids[at] = self.draft.meet(replace(learners[at], id=self.draft.next_row_id()), self.occasion)
        if 0 < len(unnamed) < len(ids):
            self.draft.notes.append(
                Message(
                    "These rows of {file} name nobody, so each is a person of its own: {rows}.",
                    file=self.table.file,
                    rows=ranges(self.table.numbers[at] for at in unnamed),
                )
            )
        return ids

    def _row_names(self) -> list[str]:
        """Return what names each row's item, and drop the rows that have none. Empty where no column names items."""
        table = self.table
        if self.plan.items in self.names:
            return [self.names[self.plan.items]] * len(table)
        keys = [self.row[role] for role in (*NAMING_ROLES, "trial") if role in self.row]
        keys = [key for key in keys if any(row[key] for row in table.rows)]
        if not keys:
            return []
        names = table.cells(keys[0])
        if "gap" in self.row:
            text, gap = self.row.get("item", self.row.get("passage")), self.row["gap"]
            if text is not None:
                names = table.once_for_each([text, gap], lambda row: gap_id(item_id(row[text]), row[gap].strip()))
        if all(map(str.strip, set(names))):
            return names
        slots = [self.places[slot.header] for slot in self.slots]
        missing = [at for at, name in enumerate(names) if not name.strip()]
        answered = [at for at in missing if any(table.rows[at][slot].strip() for slot in slots)]
        is_log = "run" in self.row or "trial" in self.row
        if answered and not is_log:
            raise InputError(
                "{file}, row {row}: the column “{name}” is empty. Fill in which item this answer belongs to.",
                file=table.file,
                row=table.numbers[answered[0]],
                name=table.headers[keys[0]],
            )
        if is_log and ("box" not in self.row or len(answered) >= _OUTSIDE_TRIALS * len(table)):
            for at in missing:
                names[at] = next((table.rows[at][key] for key in keys if table.rows[at][key].strip()), "")
        reason = Message("typed outside the trials.") if is_log else Message("no item and no answer.")
        self.table = table.without([at for at in missing if not names[at].strip()], reason)
        return list(filter(str.strip, names))

    def _own_names(self, slot: Column) -> list[str]:
        """Return what names the item in each row of a column of responses: a column beside it, else its header."""
        if (own := self.roles[slot.header].get("item")) is not None:
            return [cell.strip() or slot.header for cell in self.table.cells(own)]
        return [slot.header] * len(self.table)

    def _responses(self, slot: Column, names: Sequence[str]) -> list[ResponseColumns]:
        """Add a column's items to the draft, and return its responses, or those of each of its gaps.

        The item is empty where none was shown.
        """
        table, roles = self.table, ({} if self.wide else self.row) | self.roles[slot.header]
        given = {role: roles[role] for role in ITEM_ROLES if role in roles}
        of_item, of_response = (self.own[role, ""] | self.own[role, slot.header] for role in OWN_ROLES[1:])
        texts = table.cells(self.places[slot.header])
        marks = texts if slot.role == "plain_points" else table.cells(roles.get("points"))
        points = marks_in(marks)
        maximum = maximum_in([*marks, slot.header] if slot.role == "plain_points" else marks)
        if slot.role == "plain_points":
            # A remark in place of points stays as a text that nobody has graded.
            remarks = {cell: UNSHOWN if cell.strip().lower() in _NO_POINTS else cell for cell in set(texts)}
            texts = [remarks[cell] if mark is None else "" for cell, mark in zip(texts, points, strict=True)]
        if "" in texts:
            names = ["" if text is UNSHOWN else name for name, text in zip(names, texts, strict=True)]
        keys = list(zip(names, *map(table.cells, (*given.values(), *of_item.values())), strict=True))
        first = dict(zip(reversed(keys), reversed(range(len(table))), strict=True))
        ids = {
            key: key[0] and self._define(slot, key[0], first[key], given, of_item, maximum)
            for key in dict.fromkeys(keys)
        }
        items = list(map(ids.__getitem__, keys))
        score = roles.get("checked_score", roles.get("score"))
        scores = self.draft.read_scores(table, items, texts, score, named="checked_score" in roles)
        own = [NO_CELLS] * len(table)
        if of_response:
            own = table.once_for_each([*of_response.values()], lambda row: _own_cells(row, of_response))
        responses = ResponseColumns(items, texts, scores, points, own)
        return split_gaps(responses, self.draft) if slot.role == "cloze" else [responses]

    def _define(
        self, slot: Column, name: str, at: int, given: Mapping[str, int], own: Mapping[str, int], maximum: float | None
    ) -> str:
        """Add the item that a name and a row's cells describe, and return its id."""
        draft, row = self.draft, self.table.rows[at]
        cells = {role: row[column] for role, column in given.items()}
        item = self.table.items.get(name) or Item(item_id(name) if self.wide else one_line(name))
        if not (self.wide or item.platform_id):
            item = replace(item, id=_version(item.id, prompt_of(cells), draft))
        known = draft.items.get(item.id, item)
        if (maximum := maximum or item.maximum) or own:
            known = replace(known, maximum=known.maximum or maximum, own={**_own_cells(row, own), **known.own})
        if slot.role == "ungraded":
            known = replace(known, included=False)
        elif slot.role == "closed":
            known = replace(known, kind=Kind.CLOSED)
        elif slot.role == "plain_points":
            known = replace(known, kind=Kind.CLOSED, part="" if known.place else known.id)
        item = describe_item(known, cells, self.table.file, self.table.numbers[at]) if cells else known
        draft.items[item.id] = replace(item, references=tuple(dict.fromkeys((*known.references, *item.references))))
        if self.wide:
            for alias in (slot.header, str(self.positions[slot.header])):
                draft.aliases[alias].add(item.id)
        elif name in self.table.items:
            draft.aliases[str(list(self.table.items).index(name) + 1)].add(item.id)
        if self.plan.choices and not self.wide:
            draft.untyped.add(item.id)
        return item.id


def _own_cells(row: Row, columns: Mapping[str, int]) -> Mapping[str, str]:
    return {header: cell for header, at in columns.items() if (cell := row[at].strip())}


def _interleaved(columns: Sequence[Sequence[Any]]) -> Sequence[Any]:
    """Return the cells of some columns, row by row."""
    return columns[0] if len(columns) == 1 else list(chain.from_iterable(zip(*columns, strict=True)))


def _version(name: str, prompt: Mapping[str, str], draft: Draft) -> str:
    """Return the item's id. One name over different texts, as in an experiment's lists, is several items."""
    known, text = draft.items.get(name, Item(name)), prompt.get("stimulus") or prompt.get("question", "")
    first = known.stimulus or known.question
    if not first or text in ("", first):
        return name
    versions = draft.versions.setdefault(name, {answer_key(first): 1})
    count = versions.setdefault(answer_key(text), len(versions) + 1)
    return name if count == 1 else f"{name} ({count})"
