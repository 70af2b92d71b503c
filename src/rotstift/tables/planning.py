"""From proposals to the plan of a reading: the user's decisions overrule them, and the content checks the rest."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace

from rotstift.errors import InputError
from rotstift.messages import Message
from rotstift.tables.checks import checks_for
from rotstift.tables.checks.checker import Alternative, Checker
from rotstift.tables.formats.worksheets import NoAnswers
from rotstift.tables.platforms.recognise import PLAIN, PLATFORMS
from rotstift.tables.reading.added_columns import is_office_header
from rotstift.tables.reading.choices import looks_closed
from rotstift.tables.reading.engine import filtered
from rotstift.tables.reading.marks import marks_in
from rotstift.tables.reading.plan import Choice, Column, Plan, Preview, TablePlan, check_role
from rotstift.tables.reading.refusals import ColumnsNeeded, ReadingError
from rotstift.tables.reading.roles import IGNORE, LEARNER_ROLES, NAMING_ROLES, REPEATABLE_ROLES, RESPONSE_ROLES
from rotstift.tables.reading.table import Table
from rotstift.tables.sources import OpenFile, OpenTable, header_places, stored_for
from rotstift.tables.summary import quoted

_PREVIEW_ROWS = 5


@dataclass(slots=True)
class TableGroup:
    """Tables with the same platform and headers, their plan, and what stands in the way of reading them."""

    file: OpenFile  # the first
    members: list[OpenTable]
    plan: TablePlan
    tables: list[Table] = field(default_factory=list)  # the members' rows that the plan reads
    notes: list[Message] = field(default_factory=list)
    alternatives: Sequence[Alternative] = ()
    error: InputError | None = None

    @property
    def name(self) -> Message:
        """What the summary calls the platform."""
        if self.plan.platform != PLAIN:
            return PLATFORMS[self.plan.platform].name
        if self.plan.people == "header":
            return Message("a table with a column per person")
        if self.plan.headers("plain_points") == self.plan.headers(*RESPONSE_ROLES) != []:
            return Message("a table of points")
        wide = self.plan.items == "header"
        return Message("a table with a row per person") if wide else Message("a table with a row per answer")

    @property
    def has_proposed_responses(self) -> bool:
        return bool(self.members[0].proposal.plan.headers(*RESPONSE_ROLES))

    @property
    def describes_people(self) -> bool:
        return bool(
            self.plan.items == "header" and self.plan.headers("own_person") and self.plan.headers(*LEARNER_ROLES)
        )

    def preview(self) -> Preview:
        table = next(filter(None, self.tables), self.members[0].proposal.table)
        roles = {column.header: column.role for column in self.plan.columns}
        return Preview(
            sources=[member.proposal.table.file for member in self.members],
            headers=table.headers,
            roles=[roles[header] for header in table.headers],
            rows=[tuple(map(str, row)) for row in table.rows[:_PREVIEW_ROWS]],
            header_row=self.members[0].header_row,
            worksheets=self.file.worksheets,
            read_worksheets=[table.worksheet for table in self.file.tables if self.file.worksheets],
            encoding=self.file.encoding,
            has_attempts=bool(self.plan.account or self.plan.headers("attempt")),
        )


def plan_tables(files: Sequence[OpenFile], plan: Plan) -> list[TableGroup]:
    """Group the files' tables, and settle each group's plan."""
    groups: dict[object, TableGroup] = {}
    for file in files:
        for table in file.tables:
            proposed = table.proposal.plan
            key = proposed.platform, table.proposal.table.headers, proposed.rows
            groups.setdefault(key, TableGroup(file, [], proposed)).members.append(table)
    for group in groups.values():
        source = "worksheet" if len(group.file.tables) > 1 else "file" if len(files) > 1 else ""
        try:
            _settle(group, plan, source)
        except InputError as error:
            group.error = error
    # A run that ended before its first text box has no column of responses, and must not hold up the others.
    answered = {group.plan.platform for group in groups.values() if group.has_proposed_responses}
    for group in groups.values():
        if group.plan.platform in answered - {PLAIN} and not group.has_proposed_responses:
            group.plan, group.alternatives, group.error = group.members[0].proposal.plan, (), None
            group.tables = [member.proposal.table.only([]) for member in group.members]
    return list(groups.values())


def whole_plan(groups: Sequence[TableGroup], given: Plan) -> Plan:
    """Return the plan of the reading, with the wishes for every table written into its tables."""
    marked = any(
        any(table.column(header))
        for group in groups
        for header in group.plan.headers("marked")
        for table in group.tables
    )
    tables = tuple(_without_people(group.plan) for group in groups)
    attempts = given.attempts or ("marked" if marked else "last")
    return replace(given, tables=tables, attempts=attempts, columns={}, people="", items_from="", rows=())


def check_readable(files: Sequence[OpenFile], groups: Sequence[TableGroup], plan: Plan) -> None:
    """Stop where the user has to choose among readings, or has to name a column."""
    for file in files:
        if file.choices:
            raise _unclear(file.path.name, file.choices)
    answered = any(group.plan.headers(*RESPONSE_ROLES) for group in groups)
    for at, group in enumerate(groups):
        if group.error:
            raise group.error
        table = group.members[0].proposal.table
        choices = [
            Choice(sentence, plan.replacing(at, _without_people(own)), option)
            for sentence, own, option in group.alternatives
        ]
        if group.plan.platform != PLAIN and not any(group.tables):
            continue
        if not group.plan.headers(*RESPONSE_ROLES) and not (answered and group.describes_people):
            needed = ColumnsNeeded(
                "{file} has no column called “response” or “Antwort”. Rename the answers' column, or pick it from: "
                "{headers}.",
                headers=table.headers,
                file=table.file,
            )
            needed.choices = choices
            raise needed
        if choices:
            raise _unclear(table.file, choices)
        is_log = group.plan.items == "column" and group.plan.headers("run")
        if is_log and not group.plan.headers(*NAMING_ROLES, "trial"):
            raise ColumnsNeeded(
                "{file} does not say which item each answer belongs to. Name that column, from: {headers}.",
                headers=table.headers,
                file=table.file,
            )


def no_typed_answers(file: str) -> NoAnswers:
    return NoAnswers("{file} holds no typed answers. Choose the file of the task that asks for them.", file=file)


def _unclear(file: str, choices: Sequence[Choice]) -> ReadingError:
    error = ReadingError("{file} can be read in several ways. Choose one.", file=file)
    error.choices = choices
    return error


def _without_people(plan: TablePlan) -> TablePlan:
    """Leave out the columns whose headers are learners. Being unlisted, they are read as learners again."""
    if plan.people != "header":
        return plan
    return replace(plan, columns=tuple(column for column in plan.columns if column.role != "response"))


def _settle(group: TableGroup, plan: Plan, source: str) -> None:
    table, _, guessed, *_ = group.members[0].proposal
    decided = {part for part, origin in (("people", plan.people), ("items", plan.items_from)) if origin}
    settled: set[str] = set()
    if stored := stored_for(table.headers, group.plan.platform, plan):
        settled = _restore(group, stored, table)
        decided |= {"people", "items"}
    granted = _grant(group, plan, table)
    # Marks that the stored plan did not know are new evidence of which questions are closed.
    newly_marked = {one.of for one in group.plan.columns if one.role == "points" and one.header not in settled}
    typed = (settled - newly_marked) | granted
    settled |= granted
    guessed = set(guessed) - settled
    if group.plan.people == "header" and not group.plan.headers(*RESPONSE_ROLES):
        people = [name for name in group.plan.headers(IGNORE) if name in guessed and not is_office_header(name)]
        group.plan = group.plan.with_roles({name: "response" for name in people if any(table.column(name))})
        guessed -= set(people)
    group.tables = [filtered(member.proposal.table, group.plan) for member in group.members]
    checker = Checker(checks_for, group.tables, group.plan, guessed, decided, source, settled)
    checker.run()
    group.plan, group.alternatives = checker.plan, checker.alternatives
    group.notes += checker.notes
    if group.plan.choices and group.plan.items == "header":
        group.plan = group.plan.with_roles(dict.fromkeys(_closed(group, typed), "closed"))


def _closed(group: TableGroup, typed: Collection[str]) -> Iterator[str]:
    """Yield the columns of answers that look like multiple choice, where the file does not say what was asked."""
    beside = {(column.of, column.role): column.header for column in group.plan.columns}

    def cells(header: str) -> list[str]:
        return [cell for table in group.tables for cell in table.column(header)]

    for header in group.plan.headers("response"):
        if header not in typed and not beside.keys() & {(header, "reference"), (header, "score")}:
            marks = marks_in(cells(beside[header, "points"])) if (header, "points") in beside else None
            if looks_closed(cells(header), marks):
                yield header


def _restore(group: TableGroup, stored: TablePlan, table: Table) -> set[str]:
    """Overrule a proposal by a stored plan, whose columns may have moved. Return the headers that it decides."""
    place = header_places(table.headers)

    def here(header: str) -> str:
        return "" if not header or (at := place(header)) is None else table.headers[at]

    kept = [column for column in stored.columns if here(column.header) and (here(column.of) or not column.of)]
    columns = {here(column.header): Column(here(column.header), column.role, here(column.of)) for column in kept}
    if gone := [column.header for column in stored.columns if column.role != IGNORE and not here(column.header)]:
        group.notes.append(
            Message("{file} lacks these columns of the plan: {names}.", file=table.file, names=quoted(gone))
        )
    filters = {
        part: tuple(replace(rule, header=here(rule.header)) for rule in getattr(stored, part) if here(rule.header))
        for part in ("rows", "skip", "unfinished")
    }
    proposed = group.plan.with_roles({header: column.role for header, column in columns.items() if not column.of})
    whole = tuple(columns.get(column.header, column) for column in proposed.columns)
    group.plan = replace(stored, columns=whole, **filters)  # type: ignore[arg-type]
    return set(columns)


def _grant(group: TableGroup, plan: Plan, table: Table) -> set[str]:
    """Apply the wishes for every table, and return the headers that they decide."""
    own, decided = group.plan, set[str]()
    for role, names in plan.columns.items():
        check_role(role)
        headers = [table.headers[table.index(name)] for name in names if name]
        adds = role in REPEATABLE_ROLES and role not in ("response", "ungraded", "run")
        former = [] if adds else own.headers(*(RESPONSE_ROLES if role == "response" else [role]))
        own = own.with_roles(dict.fromkeys(set(former) - decided, IGNORE))
        # Naming the column of scores says that raters have checked them.
        own = own.with_roles(dict.fromkeys(headers, "checked_score" if role == "score" else role))
        decided |= {*headers, *(() if headers else former)}
        if role == "response" and own.items == "header":
            decided |= set(former)
    rows = tuple(replace(rule, header=table.headers[table.index(rule.header)]) for rule in plan.rows)
    own = own.with_origins() if plan.columns else own
    group.plan = replace(
        own, people=plan.people or own.people, items=plan.items_from or own.items, rows=rows or own.rows
    ).attached()
    return decided
