"""What a platform makes of its export: a plain table, and a plan for it."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from rotstift.messages import Message
from rotstift.records import Item, Kind
from rotstift.tables.reading.plan import Column, RowFilter, TablePlan
from rotstift.tables.reading.roles import IGNORE, find_column
from rotstift.tables.reading.table import Table, distinct_headers
from rotstift.tables.summary import LeftOut


class Proposal(NamedTuple):
    """A table whose headers are distinct, and its plan. The content has to confirm the roles that are `guessed`."""

    table: Table
    plan: TablePlan
    guessed: Collection[str] = ()
    notes: Sequence[Message] = ()
    left_out: Sequence[LeftOut] = ()


def proposal(
    table: Table,
    roles: Mapping[int, str],
    *,
    of: Mapping[int, int] | None = None,
    asked: Mapping[int, Item] | None = None,
    guessed: Collection[int] = (),
    **parts: Any,
) -> Proposal:
    """Return a proposal from columns by position, and further `parts` of the plan.

    `of` has the responses that a column describes, and `asked` the item that a header stands for.
    """
    headers, of, asked = distinct_headers(table.headers), of or {}, dict(asked or {})
    # As a role, the kind shows in the plan and can be corrected there.
    closed = [at for at, item in asked.items() if item.kind is Kind.CLOSED and roles.get(at) == "response"]
    roles = {**roles, **dict.fromkeys(closed, "closed")}
    asked |= {at: replace(asked[at], kind=Kind.SHORT_ANSWER) for at in closed}
    columns = (
        Column(name, roles.get(at, IGNORE), headers[of[at]] if at in of else "") for at, name in enumerate(headers)
    )
    items = {**table.items, **{headers[at]: item for at, item in asked.items()}}
    plan = TablePlan("", tuple(columns), **parts)
    return Proposal(replace(table, headers=headers, items=items), plan, {headers[at] for at in guessed})


def kind_if(closed: object) -> Kind:
    return Kind.CLOSED if closed else Kind.SHORT_ANSWER


def by_position(columns: Mapping[str, int | None]) -> dict[int, str]:
    """Return the role of each column, given the column of each role."""
    return {at: role for role, at in columns.items() if at is not None}


def rows_with(table: Table, pattern: str, *values: str) -> tuple[RowFilter, ...]:
    """Return a filter on the column that `find_column` finds, or none without such a column."""
    at = find_column(table.headers, pattern)
    return () if at is None else (RowFilter(table.headers[at], values),)
