"""Gorilla's files of tasks and questionnaires, current and legacy."""

from dataclasses import replace
from itertools import compress, count

from rotstift.records import Item, Kind
from rotstift.tables.platforms.forms import Form
from rotstift.tables.platforms.logs import own_columns, propose_log, without_na
from rotstift.tables.platforms.markup import without_html
from rotstift.tables.platforms.proposal import Proposal, by_position, rows_with
from rotstift.tables.reading.engine import matches
from rotstift.tables.reading.plan import RowFilter
from rotstift.tables.reading.roles import find_column, has_columns
from rotstift.tables.reading.table import Table

_OWN = (
    r"eventindex|(utc|local|experiment|participant|task|tree|screen|zone|response|reaction|component|object).*"
    r"|trialnumber|(current)?spreadsheet(row|name)?|display|timedout|scheduleid|repeatkey|attempt|(in)?correct"
    r"|(randomiser|order|branch|counterbalance|quota|checkpoint|allocator|manipulation|store).*|randomise.*elements"
)
_COLUMNS = {"student": "participantpublicid", "run": "participantprivateid", "response": "response"}
_NUMBER_OF_OPTION = "-quantised"

# A questionnaire that was downloaded with a row per participant.
WIDE = Form(
    metadata=(
        "eventindex|(utc|local)(timestamp|timezone|date|dateandtime)|(experiment|task)(id|name|version)|treenodekey"
        "|repeatkey|scheduleid|participant.+|(randomiser|order|branch|counterbalance|quota|checkpoint|allocator)[a-z0-9]{4}"
        "|checkpoint|randomise.*elements|(begin|end)(questionnaire)?|.*quantised"
    ),
    learner={"student": "participantpublicid"},
    serial="participantprivateid",
    unfinished=("participantprivateid", ("",)),
)


def propose(table: Table) -> Proposal:
    own = own_columns(table, _OWN)
    table = without_na(table, own - own_columns(table, "response"))
    if has_columns(table.headers, "questionkey") or has_columns(table.headers, "question", "key"):
        return _questionnaire(table, own)
    rows = rows_with(table, "responsetype|zonetype", "response", "response_text*")
    entries = rows_with(table, "componentname", "*text*")
    if entries and any(_passing(table, (*rows, *entries))):
        rows += entries
    roles = _roles(table, box="objectname|zonename", trial="spreadsheetrow")
    table = _with_timeouts(table, rows)
    row = find_column(table.headers, "spreadsheetrow")
    if row is not None and len(set(sheets := table.matching("spreadsheetname|currentspreadsheet")) - {""}) > 1:
        table = table.with_cells({row: map(" ".join, zip(sheets, table.cells(row), strict=True))})
    return propose_log(table, own, roles, rows=rows)


def _roles(table: Table, **patterns: str) -> dict[int, str]:
    return by_position({role: find_column(table.headers, pattern) for role, pattern in (_COLUMNS | patterns).items()})


def _passing(table: Table, rules: tuple[RowFilter, ...]) -> list[bool]:
    return list(map(all, zip(*(matches(table, rule) for rule in rules), strict=True)))


def _questionnaire(table: Table, own: set[int]) -> Proposal:
    """A closed question has a second row, with the number of the option that was chosen."""
    if has_columns(table.headers, "questionkey"):
        name, rows = "questionkey", tuple[RowFilter, ...]()
        skip = rows_with(table, name, "", "BEGIN QUESTIONNAIRE", "END QUESTIONNAIRE", f"*{_NUMBER_OF_OPTION}")
        closed = {
            key.removesuffix(_NUMBER_OF_OPTION) for key in table.matching(name) if key.endswith(_NUMBER_OF_OPTION)
        }
        roles = _roles(table, item=name)
    else:
        name = next(key for key in ("objectid", "objectname", "question") if has_columns(table.headers, key))
        rows, skip = rows_with(table, "responsetype", "response"), rows_with(table, "key", "quantised")
        keys = zip(table.matching(name), table.matching("key"), strict=True)
        closed = {item for item, key in keys if key not in ("", "value")}
        roles = _roles(table, question="question") | _roles(table, item=name)
        table = table.cleaned(own_columns(table, "question"), without_html)
    table = replace(table, items={item: Item(item, Kind.CLOSED) for item in closed})
    return propose_log(table, own | own_columns(table, "key|page.*|tag|optionorder"), roles, rows=rows, skip=skip)


def _with_timeouts(table: Table, rules: tuple[RowFilter, ...]) -> Table:
    """Turn the last row of each trial that asked for a text and got none into a blank text entry."""
    parts = ("participantprivateid", "participantpublicid", "treenodekey", "trialnumber", "display")
    trials = list(zip(*(table.cells(find_column(table.headers, part)) for part in parts), strict=True))
    answered = dict(compress(zip(trials, table.rows, strict=True), _passing(table, rules)))
    entries = {trial[-1]: row for trial, row in answered.items() if trial[-1]}  # by display
    silent = {
        trial: at
        for trial, at in dict(zip(trials, count())).items()
        if trial not in answered and trial[-1] in entries and trial[-2].isdigit()
    }
    copied = own_columns(table, "responsetype|zonetype|componentname|objectname|zonename")
    response, rows = find_column(table.headers, "response"), list(table.rows)
    for trial, at in silent.items():
        cells = enumerate(zip(rows[at], entries[trial[-1]], strict=True))
        rows[at] = tuple(
            entry if column in copied else "" if column == response else own for column, (own, entry) in cells
        )
    return replace(table, rows=rows)
