"""From a file to the tables that hold its responses, each with its platform's proposal."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from rotstift.messages import Message
from rotstift.tables.formats.opening import read_worksheets
from rotstift.tables.formats.worksheets import Worksheet
from rotstift.tables.platforms import ilias, moodle_grades, pcibex, plain
from rotstift.tables.platforms.proposal import Proposal
from rotstift.tables.platforms.recognise import GRADES, PLAIN, PLATFORMS, recognise
from rotstift.tables.reading.content import typed_text
from rotstift.tables.reading.plan import Choice, Plan, TablePlan, check_choice
from rotstift.tables.reading.refusals import ColumnsNeeded, ReadingError
from rotstift.tables.reading.roles import IGNORE, LEARNER_ROLES, NAMING_ROLES, find_roles, header_key
from rotstift.tables.reading.table import HEADER_SEARCH_ROWS, Table, distinct_headers, no_rows, one_line
from rotstift.tables.summary import quoted

_MOST_CHOICES = 5
_SAMPLED_ROWS = 1000
_STORED, _OF_PLATFORM = -2, -1  # these rank before every `plain.familiarity`


class OpenTable(NamedTuple):
    """A table as proposed, and where it was found. `worksheet` counts from 1, and is 0 for a whole file."""

    proposal: Proposal
    path: Path
    worksheet: int
    header_row: int


class OpenFile(NamedTuple):
    """A file's tables, the names of all its worksheets, and the choices if other worksheets are as likely."""

    path: Path
    tables: Sequence[OpenTable]
    worksheets: Sequence[str]
    encoding: str
    choices: Sequence[Choice] = ()


class _HeadedSheet(NamedTuple):
    position: int
    worksheet: Worksheet
    at: int  # the header's position
    platform: str
    rank: int

    @property
    def headers(self) -> tuple[str, ...]:
        return tuple(map(one_line, self.worksheet.rows[self.at]))


def open_file(path: Path, plan: Plan) -> OpenFile:
    """Find the tables in a file that the plan asks for, or else those that look most like responses."""
    if plan.platform:
        check_choice(plan.platform, {PLAIN: None, **PLATFORMS})
    worksheets = read_worksheets(path, plan.encoding)
    first = worksheets[0]
    names = [worksheet.name for worksheet in worksheets if worksheet.name]
    whole = None
    if plan.platform in ("", "pcibex") and pcibex.has_column_comments(first):
        whole = _of("pcibex", pcibex.propose(pcibex.flattened(first)))
    elif plan.platform in ("", "ilias") and len(worksheets) > 1 and ilias.is_ilias(worksheets):
        whole = _of("ilias", ilias.propose(worksheets))
    if whole:
        return OpenFile(path, [OpenTable(whole, path, 0, 0)], (), first.encoding)
    asked = plan.worksheets if len(worksheets) > 1 else ()
    if not set(asked) <= set(range(1, len(worksheets) + 1)):
        raise ReadingError("{file} has {count} sheets: {names}.", file=path.name, count=len(names), names=quoted(names))
    found = [_candidate(at, sheet, plan) for at, sheet in enumerate(worksheets, 1) if at in asked or not asked]
    chosen, choices = (found, []) if asked or len(found) == 1 else _likeliest(found, plan)
    filled = [one for one in chosen if len(one.worksheet.rows) > one.at + 1]
    if not filled and chosen[0].rank != plain.NAMES_NOTHING:
        raise no_rows(path.name)
    tables = [
        OpenTable(_proposed(one, plan, len(chosen) > 1), path, one.position, one.worksheet.numbers[one.at])
        for one in filled or chosen
    ]
    return OpenFile(path, tables, names, first.encoding, choices)


def with_marks(files: Sequence[OpenFile]) -> list[OpenFile]:
    """Put the marks of Moodle's Grades reports beside the responses that they are for, in place of those reports."""
    reports = [table for file in files for table in file.tables if table.proposal.plan.platform == GRADES]
    joined: set[Path] = set()

    def marked(table: OpenTable) -> OpenTable:
        own = [report for report in reports if moodle_grades.is_for(report.proposal, table.proposal)]
        joined.update(report.path for report in own)
        proposals = [report.proposal for report in own]
        return table._replace(proposal=moodle_grades.joined(table.proposal, proposals)) if own else table

    files = [
        file._replace(tables=[marked(one) if one.proposal.plan.platform == "moodle" else one for one in file.tables])
        for file in files
    ]
    return [file for file in files if file.path not in joined]


def stored_for(headers: Iterable[str], platform: str | None, plan: Plan) -> TablePlan | None:
    """Return the plan's table that these headers fit best. They have to hold most of the columns that it uses."""
    keys = set(map(_key, headers)) if plan.tables else set()

    def fit(table: TablePlan) -> tuple[bool, float]:
        own = {_key(column.header) for column in table.columns}
        used = {_key(column.header) for column in table.columns if column.role != IGNORE} or own
        fits = platform in (None, table.platform) and 2 * len(used & keys) > len(used)
        return fits, len(own & keys) / len(own | keys) if fits else 0

    best = max(plan.tables, key=fit, default=None)
    return best if best and fit(best)[0] else None


def decided_roles(table: Table, stored: TablePlan | None, plan: Plan) -> dict[int, str]:
    """Return the roles that the plan gives to a table's columns, by position. A wish overrules the stored table."""
    places = header_places(distinct_headers(table.headers))
    columns = stored.columns if stored else ()
    roles = {at: column.role for column in columns if (at := places(column.header)) is not None}
    for role, headers in plan.columns.items():
        roles = {at: IGNORE if old == role else old for at, old in roles.items()}
        roles |= {table.index(header): role for header in headers if header}
    return roles


def header_places(headers: Sequence[str]) -> Callable[[str], int | None]:
    """Return a function that finds a header as it is, or failing that in another case or spacing."""
    exact = {header: at for at, header in enumerate(headers)}
    keys = Counter(map(_key, headers))
    loose = {_key(header): at for header, at in exact.items() if keys[_key(header)] == 1}
    return lambda header: exact.get(header, loose.get(_key(header)))


def _key(header: str) -> str:
    return header_key(header) or header


def _of(platform: str, proposed: Proposal) -> Proposal:
    return proposed._replace(plan=replace(proposed.plan, platform=platform))


def _proposed(found: _HeadedSheet, plan: Plan, with_name: bool) -> Proposal:
    table = Table.of(found.worksheet, found.at, with_name=with_name).without_strays(platform=found.platform != PLAIN)
    platform = found.platform
    if platform == PLAIN and not plan.items_from and (words := plain.vocabulary(table)):
        others = [header for header in table.headers if header not in words]
        known = (key for key in PLATFORMS if plan.platform in ("", key) and PLATFORMS[key].matches(others))
        platform, plan = next(known, PLAIN), replace(plan, items_from="header")
    if platform != PLAIN:
        return _of(platform, PLATFORMS[platform].propose(table))
    stored = stored_for(distinct_headers(table.headers), PLAIN, plan)
    try:
        given = decided_roles(table, stored, plan)
    except ColumnsNeeded:  # reported once the table can be shown
        given = {}
    items = plan.items_from or ("column" if plan.people == "header" else stored.items if stored else "")
    return _of(PLAIN, plain.propose(table, given, items))


def _candidate(position: int, worksheet: Worksheet, plan: Plan) -> _HeadedSheet:
    """Find a worksheet's header: the row that the plan gives, unless the plan's columns stand in another."""
    at = None
    if plan.header_row:
        at = min(bisect_left(worksheet.numbers, plan.header_row), len(worksheet.rows) - 1)
        rows = (at, *range(min(HEADER_SEARCH_ROWS, len(worksheet.rows))))
        at = next((row for row in rows if stored_for(map(one_line, worksheet.rows[row]), None, plan)), at)
    at, platform = recognise(worksheet, at, plan.platform)
    headers = tuple(map(one_line, worksheet.rows[at]))
    wished = {_key(header) for names in plan.columns.values() for header in names if header}
    if (wished and wished <= set(map(_key, headers))) or (not wished and stored_for(headers, platform, plan)):
        rank = _STORED
    else:
        rank = plain.familiarity(headers) if platform == PLAIN else _OF_PLATFORM
    return _HeadedSheet(position, worksheet, at, platform, rank)


def _likeliest(found: Sequence[_HeadedSheet], plan: Plan) -> tuple[list[_HeadedSheet], list[Choice]]:
    """Return the worksheets that look most like responses, and the choices if others hold as much typed text."""
    kinds: dict[object, list[_HeadedSheet]] = defaultdict(list)
    for one in found:
        roles = find_roles(one.headers)
        # Sheets of one learner each may differ in a column of remarks.
        core = frozenset(roles.keys() & {"response", *NAMING_ROLES})
        personal = one.platform == PLAIN and core and not roles.keys() & LEARNER_ROLES
        kinds[core if personal else tuple(filter(None, one.headers))].append(one)
    texts = [(sum(map(_typed_text, kind)), kind) for kind in kinds.values()]
    most, best = min(texts, key=lambda entry: (entry[1][0].rank, -entry[0]))
    if best[0].rank == _STORED and plan.tables:
        return [one for one in found if one.rank == _STORED or one in best], []
    rivals = [kind for text, kind in texts if kind is not best and _is_rival(kind[0], text, best[0], most)]
    if not rivals:
        return best, []
    offered = [best, *rivals][:_MOST_CHOICES]
    return best, [_choice(kind, plan) for kind in (*offered, [*chain(best, *rivals)])]


def _is_rival(other: _HeadedSheet, text: int, best: _HeadedSheet, most: int) -> bool:
    """Return whether a sheet with so much typed text may hold the responses, as well as the best or in its place."""
    if other.rank == best.rank:
        return 2 * text > most and best.rank != plain.NAMES_NOTHING
    if best.rank <= _OF_PLATFORM or len(set(other.headers) - {""}) <= 1:
        return False
    return text > most and (best.rank != plain.NAMES_RESPONSES or other.rank == plain.NAMES_ITEMS)


def _typed_text(found: _HeadedSheet) -> int:
    return typed_text(chain.from_iterable(found.worksheet.rows[found.at + 1 : _SAMPLED_ROWS]))


def _choice(kind: Sequence[_HeadedSheet], plan: Plan) -> Choice:
    positions = sorted(one.position for one in kind)
    sentence = Message("The answers are on the sheets {names}.", names=quoted(one.worksheet.name for one in kind))
    return Choice(sentence, replace(plan, worksheets=tuple(positions)), f"--sheets {','.join(map(str, positions))}")
