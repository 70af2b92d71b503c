"""The plan: how files are read, as data. It names headers and roles, and never a learner, a file or a worksheet."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any, NamedTuple

from rotstift.errors import InputError
from rotstift.messages import Message
from rotstift.tables.reading.roles import (
    FOLLOWING_ROLES,
    IGNORE,
    LEARNER_ROLES,
    NAMING_ROLES,
    REPEATABLE_ROLES,
    RESPONSE_ROLES,
    ROLES,
)

PEOPLE_ORIGINS = {
    "column": Message("A column names the person"),
    "row": Message("Each row is a person"),
    "header": Message("Each column of answers is a person"),
    "worksheet": Message("Each sheet is a person"),
    "file": Message("Each file is a person"),
}
ITEM_ORIGINS = {
    "column": Message("A column names the item"),
    "header": Message("Each column of answers is an item"),
    "worksheet": Message("Each sheet is an item"),
    "file": Message("Each file is an item"),
}


@dataclass(frozen=True, slots=True)
class Column:
    """A column's role. `of` is the header of the responses that it describes, and empty if it describes the row."""

    header: str
    role: str = IGNORE
    of: str = ""

    def __post_init__(self) -> None:
        check_role(self.role)


@dataclass(frozen=True, slots=True)
class RowFilter:
    """The rows whose cell under `header` is one of `values`, in any case. `*` stands for any text."""

    header: str
    values: tuple[str, ...]

    @classmethod
    def parse(cls, text: str) -> "RowFilter":
        """Read `Zone Type=response_text*|other`."""
        header, equals, values = text.partition("=")
        if not equals:
            raise InputError("“{text}” picks no rows. Write it as HEADER=VALUE.", text=text)
        return cls(header.strip(), tuple(value.strip() for value in values.split("|")))

    def __str__(self) -> str:
        return f"{self.header}={'|'.join(self.values)}"


@dataclass(frozen=True, slots=True)
class TablePlan:
    """How the tables with these headers are read.

    A row is read if it passes all of `rows` and none of `skip`. Any of `unfinished` makes it an unfinished attempt.
    Rows that agree in the roles of `account` are one learner's attempts. With `lists`, a blank in a block of questions
    that other learners had instead of their own was never shown. With `choices`, closed questions are guessed.
    """

    platform: str
    columns: tuple[Column, ...] = ()
    people: str = "column"
    items: str = "column"
    rows: tuple[RowFilter, ...] = ()
    skip: tuple[RowFilter, ...] = ()
    unfinished: tuple[RowFilter, ...] = ()
    account: tuple[str, ...] = ()
    newest_first: bool = False
    lists: bool = False
    choices: bool = False

    def __post_init__(self) -> None:
        check_choice(self.people, PEOPLE_ORIGINS)
        check_choice(self.items, ITEM_ORIGINS)

    def headers(self, *roles: str) -> list[str]:
        """Return the headers of the columns that have one of these roles for the whole row."""
        return [column.header for column in self.columns if column.role in roles and not column.of]

    def with_roles(self, roles: Mapping[str, str], of: str = "") -> "TablePlan":
        """Return the plan with these roles, by header. A column that had one of them before is ignored."""
        taken = set(roles.values()).difference(REPEATABLE_ROLES)
        taken |= {"score", "checked_score"} if taken & {"score", "checked_score"} else set()
        columns = {
            old.header: Column(old.header) if old.role in taken and old.of == of else old for old in self.columns
        }
        columns |= {header: Column(header, role, of) for header, role in roles.items()}
        return replace(self, columns=tuple(columns.values()))

    def attached(self) -> "TablePlan":
        """Return the plan in which a wide table's points and the like describe the responses to their left."""
        columns, slot = [], ""
        for column in self.columns:
            slot = column.header if column.role in RESPONSE_ROLES else slot
            loose = self.items == "header" and column.role in FOLLOWING_ROLES and not column.of
            columns.append(replace(column, of=slot) if loose else column)
        return replace(self, columns=tuple(columns))

    def with_origins(self) -> "TablePlan":
        """Return the plan with the items' origin that its roles imply, after a change of roles."""
        if self.headers(*NAMING_ROLES, "trial"):
            return replace(self, items="column")
        several = len(self.headers(*RESPONSE_ROLES)) > 1 and self.people != "header"
        return replace(self, items="header") if several and self.items == "column" else self


@dataclass(frozen=True, slots=True)
class Plan:
    """How a sitting's files are read. Whatever is empty or not listed is proposed afresh for each file.

    `header_row` and `worksheets` count from 1. The fields from `columns` on are wishes for every table, as options
    give them; the plan of a finished reading has them in its `tables` instead.
    """

    tables: tuple[TablePlan, ...] = ()
    attempts: str = ""
    language: str = ""
    encoding: str = ""
    header_row: int = 0
    worksheets: tuple[int, ...] = ()
    platform: str = ""
    columns: Mapping[str, tuple[str, ...]] = field(default_factory=dict, hash=False)  # headers by role
    people: str = ""
    items_from: str = ""
    rows: tuple[RowFilter, ...] = ()

    def changed(self, **parts: Any) -> "Plan":
        """Return the plan with other values, given as in its JSON. Another header or platform voids its tables."""
        plan = Plan.from_json(self.to_json() | parts)
        same_tables = (plan.header_row, plan.platform) == (self.header_row, self.platform)
        return plan if same_tables else replace(plan, tables=())

    def with_table(self, table: int, **parts: Any) -> "Plan":
        """Return the plan with other values for one of its tables, as in `people="worksheet"`."""
        return self.replacing(table, replace(self.tables[table], **parts))

    def with_role(self, table: int, header: str, role: str, of: str = "") -> "Plan":
        """Return the plan with another role for a column of one of its tables."""
        old = self.tables[table]
        if role not in (*LEARNER_ROLES, *REPEATABLE_ROLES, "occasion"):
            of = of or next((column.of for column in old.columns if column.header == header), "")
        new = old.with_roles({header: role}, of)
        if role in LEARNER_ROLES:
            new = replace(new, people="column")
        new = new.with_origins() if role in (*NAMING_ROLES, *REPEATABLE_ROLES) else new
        return self.replacing(table, new.attached())

    def replacing(self, at: int, table: TablePlan) -> "Plan":
        """Return the plan with another in place of one of its tables."""
        return replace(self, tables=(*self.tables[:at], table, *self.tables[at + 1 :]))

    def to_json(self) -> dict[str, Any]:
        """Return the plan as plain lists and dictionaries."""
        plain: dict[str, Any] = json.loads(json.dumps(asdict(self)))
        return plain

    @classmethod
    def from_json(cls, data: Any) -> "Plan":
        """Return the plan that `to_json` wrote, or any part of one."""
        try:
            return _built(cls, data)  # type: ignore[no-any-return]
        except (TypeError, KeyError, AttributeError) as error:
            raise InputError(
                "This is no plan ({cause}). Start from what “rotstift inspect --json” prints.", cause=str(error)
            ) from error


class Choice(NamedTuple):
    """One of several likely readings: in words, as a plan, and as options of the command line."""

    sentence: Message
    plan: Plan
    option: str


@dataclass(frozen=True, slots=True)
class Preview:
    """The start of the tables that share a `TablePlan`, with a role for each header, and what was found about them."""

    sources: Sequence[str]
    headers: Sequence[str]
    roles: Sequence[str]
    rows: Sequence[Sequence[str]]
    header_row: int
    worksheets: Sequence[str]
    read_worksheets: Sequence[int]
    encoding: str
    has_attempts: bool


def check_role(role: str) -> None:
    if role not in ROLES:
        raise InputError("“{role}” is not a column role. Choose from: {roles}.", role=role, roles=", ".join(ROLES))


def check_choice(value: str, choices: Mapping[str, object]) -> None:
    if value not in choices:
        raise InputError("“{value}” is not one of: {choices}.", value=value, choices=", ".join(choices))


# The type of the entries of each list in a plan, by field.
_ENTRIES: dict[str, type] = {"tables": TablePlan, "columns": Column, "worksheets": int, "values": str, "account": str}
_ENTRIES |= dict.fromkeys(("rows", "skip", "unfinished"), RowFilter)
_SCALARS = {"header_row": int, "newest_first": bool, "lists": bool, "choices": bool}


def _built(kind: type, data: Any) -> Any:
    """Return a value of a plan from its JSON, and raise TypeError where that has another form."""
    if isinstance(data, kind):
        return data
    if kind is RowFilter and isinstance(data, str):
        return RowFilter.parse(data)
    if kind in (str, int, bool) or not isinstance(data, Mapping):
        raise TypeError(f"{data!r:.60} is no {kind.__name__}")
    parts: dict[str, Any] = {}
    for name, value in data.items():
        if kind is Plan and name == "columns":
            parts[name] = {role: _entries(str, headers) for role, headers in value.items()}
        else:
            parts[name] = (
                _entries(_ENTRIES[name], value) if name in _ENTRIES else _built(_SCALARS.get(name, str), value)
            )
    return kind(**parts)


def _entries(kind: type, data: Any) -> tuple[Any, ...]:
    return tuple(_built(kind, entry) for entry in ([data] if isinstance(data, str | int) else data))
