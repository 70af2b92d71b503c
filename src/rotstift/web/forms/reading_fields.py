"""The fields of the import page that correct a plan: the columns that it shows, and what a posted field changes."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from rotstift.errors import InputError
from rotstift.messages import Message
from rotstift.tables import Plan, Preview, RowFilter, listed
from rotstift.tables.reading.roles import IGNORE, LEARNER_ROLES, RESPONSE_ROLES
from rotstift.web.routing.visit import Visit, whole_number
from rotstift.web.state.waiting import RoleChange, WaitingImport

COLUMNS_AT_ONCE = 60
# About as many fit on a screen. In a wider table, the ignored columns would push the others out of sight.
_NARROW = 6
_TINTS = {IGNORE: "ignored"} | dict.fromkeys(RESPONSE_ROLES, "answers") | dict.fromkeys(LEARNER_ROLES, "learner")


class ShownColumn(NamedTuple):
    """A column on the page. `field` is the name of the list with its role."""

    field: str
    header: str
    role: str
    tint: str
    cells: list[str]


class ShownPart(NamedTuple):
    """As many columns of one table as the page shows at once. `reordered`: the ignored ones have been put last."""

    table: int
    preview: Preview
    positions: list[int]
    label: Message
    reordered: bool

    def columns(self) -> list[ShownColumn]:
        headers, roles, rows = self.preview.headers, self.preview.roles, self.preview.rows
        return [
            ShownColumn(
                _role_field(self.table, at),
                headers[at],
                roles[at],
                _TINTS.get(roles[at], ""),
                [row[at] if at < len(row) else "" for row in rows],
            )
            for at in self.positions
        ]


def _role_field(table: int, column: int) -> str:
    return f"role-{table}-{column}"


def shown_parts(waiting: WaitingImport) -> Iterator[ShownPart]:
    """Yield all parts of all tables. A column keeps its first place on the page, whatever becomes of its role."""
    for table, preview in enumerate(waiting.reading.previews):
        order = waiting.column_order.setdefault(tuple(preview.headers), _ignored_last(preview))
        for start in range(0, max(1, len(order)), COLUMNS_AT_ONCE):
            positions, label = order[start : start + COLUMNS_AT_ONCE], listed(preview.sources, 2)
            if len(order) > COLUMNS_AT_ONCE:
                label = Message(
                    "{table}: columns {first} to {last} of {all}",
                    table=label,
                    first=start + 1,
                    last=start + len(positions),
                    all=len(order),
                )
            yield ShownPart(table, preview, positions, label, order != sorted(order))


def _ignored_last(preview: Preview) -> list[int]:
    wide = len(preview.roles) > _NARROW
    return sorted(range(len(preview.roles)), key=lambda at: wide and preview.roles[at] == IGNORE)


def corrected_plan(visit: Visit, waiting: WaitingImport) -> tuple[Plan, RoleChange | None]:
    """Return the plan with what the posted fields say differently from the page, and the role that was changed."""
    reading = waiting.reading
    if visit.text("choice"):
        if visit.text("mark") != reading.mark or visit.whole("choice") >= len(reading.choices):
            raise InputError("The file has been read again since. Reload this page.")
        return reading.choices[visit.whole("choice")].plan, None
    plan, change = reading.plan, None
    for table, (own, preview) in enumerate(zip(plan.tables, reading.previews, strict=False)):
        for at, (header, role) in enumerate(zip(preview.headers, preview.roles, strict=True)):
            if (wanted := visit.text(_role_field(table, at), role)) != role:
                # Arrow keys pass over roles on the way to the right one, and must not take them from other columns.
                if change is None and waiting.last_role and waiting.last_role[:2] == (table, header):
                    plan = waiting.last_role.before
                change = RoleChange(table, header, plan)
                plan = plan.with_role(table, header, wanted)
        for name in ("people", "items"):
            if (origin := visit.text(f"{name}-{table}", getattr(own, name))) != getattr(own, name):
                plan, change = plan.with_table(table, **{name: origin}), None
        if f"rows-{table}" in visit.form:
            filters = tuple(map(RowFilter.parse, filter(str.strip, visit.texts(f"rows-{table}"))))
            if filters != own.rows:
                plan, change = plan.with_table(table, rows=filters), None
    if options := {name: value for name, value in _options(visit).items() if value != getattr(plan, name)}:
        return plan.changed(**options), None
    return plan, change


def _options(visit: Visit) -> dict[str, Any]:
    """Return the posted values that hold for all tables."""
    options: dict[str, Any] = {name: visit.text(name) for name in ("attempts", "encoding") if name in visit.form}
    if "header_row" in visit.form:
        options["header_row"] = visit.whole("header_row", 0)
    if "worksheets" in visit.form:
        options["worksheets"] = tuple(map(whole_number, filter(None, visit.texts("worksheets"))))
    return options
