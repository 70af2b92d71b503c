"""Which reader a file needs."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from rotstift.messages import Message
from rotstift.records import Item
from rotstift.tables import ilias
from rotstift.tables.canvas import is_canvas, read_canvas
from rotstift.tables.draft import Draft
from rotstift.tables.experiments import GORILLA, PCIBEX, PSYCHOPY, read_log
from rotstift.tables.forms import FORMS, PLAIN, read_form
from rotstift.tables.jspsych import is_jspsych, read_jspsych
from rotstift.tables.long import read_long
from rotstift.tables.moodle import is_moodle, read_moodle
from rotstift.tables.pcibex import is_pcibex, pcibex_table
from rotstift.tables.roles import PERSON_ROLES, Columns, ColumnsNeeded, find_roles
from rotstift.tables.sheets import NoAnswers, Sheet, read_sheets
from rotstift.tables.table import HEADER_SEARCH_ROWS, Table, header_position, no_rows, one_line
from rotstift.tables.wide import Layout, Slot, read_wide

_ASKS = re.compile(r".*\?|(q|f|item|question|frage|aufgabe|response|answer|antwort)[\W_]*\d+", re.IGNORECASE)
_TOTALS = re.compile(r"(totals?|sum|summe|gesamt|(overall )?average|mean|mittelwert|(gesamt)?durchschnitt)[\W\d]*")
_REMARK = re.compile(r"(exported|exportiert|generated|erstellt)\b|# ")
_OUR_WIDE_COLUMNS = (" [response]", " [score]", " [source]")


@dataclass(frozen=True, slots=True)
class Reader:
    name: Message
    matches: Callable[[Sequence[str]], bool]  # whether a row is this reader's header
    read: Callable[[Table, Columns, Draft], None]


def read_file(path: Path, columns: Columns, draft: Draft) -> None:
    sheets = read_sheets(path)
    draft.attempts.append([])
    if is_pcibex(sheets[0]):
        read_log(PCIBEX, pcibex_table(sheets[0]), columns, draft)
        draft.platforms.append(PCIBEX.name)
    elif ilias.is_ilias(sheets):
        ilias.read_ilias(sheets, draft)
        draft.platforms.append(Message("ILIAS"))
    else:
        _read_sheets(sheets, columns, draft)


def _read_sheets(sheets: Sequence[Sheet], columns: Columns, draft: Draft) -> None:
    """The sheet that looks most like answers, and any with the same header, as when each class has its own."""
    found = [(sheet, *_recognised(sheet, columns)) for sheet in sheets]
    best, best_header, reader = min(found, key=lambda entry: _READERS.index(entry[2]))
    header = list(filter(None, best.rows[best_header]))
    alike = [(sheet, at) for sheet, at, _ in found if list(filter(None, sheet.rows[at])) == header]
    tables = [Table.of(sheet, at, with_name=len(alike) > 1) for sheet, at in alike]
    if not any(tables) and reader is not _UNKNOWN:
        raise no_rows(best.file)
    for table in list(filter(None, tables)) or tables:
        reader.read(_without_strays(table, reader, draft), columns, draft)
    draft.platforms.append(reader.name)
    draft.leave_sheets(best.file, [sheet.name for sheet in sheets if all(sheet is not read for read, _ in alike)])


def _without_strays(table: Table, reader: Reader, draft: Draft) -> Table:
    """Without the headers of files that were pasted together, and without lines that frame the table."""
    repeats = [
        at
        for at, row in enumerate(table.rows)
        if row[0] == table.headers[0] and tuple(map(one_line, row)) == table.headers
    ]
    draft.leave_rows(table.file, [table.numbers[at] for at in repeats], Message("the header again."))
    frames = [at for at in {0, *range(len(table))[-3:]} if table.rows and _is_frame(table, at, reader)]
    draft.leave_rows(table.file, [table.numbers[at] for at in frames], Message("a line above or below the answers."))
    strays = {*repeats, *frames}
    return table.where(at not in strays for at in range(len(table))) if strays else table


def _is_frame(table: Table, at: int, reader: Reader) -> bool:
    """Whether a row is a rule, a sum or a remark. In a column of answers, `Summe` and `---` are answers."""
    filled = [column for column, cell in enumerate(table.rows[at]) if cell.strip()]
    labels = {column for role, column in find_roles(table.headers).items() if role in (*PERSON_ROLES, "item")}
    if reader not in _PLATFORMS and filled[0] not in labels:
        return False
    line = one_line(" ".join(table.rows[at])).lower()
    return not re.search(r"\w", line) or bool(
        at and (_TOTALS.fullmatch(line) or (len(filled) == 1 and _REMARK.match(line)))
    )


def _recognised(sheet: Sheet, columns: Columns) -> tuple[int, Reader]:
    """The position of the sheet's header, and its reader."""
    likeliest = header_position(sheet.rows)
    # A platform's header may follow its own other header, as in old Qualtrics files, but never a learner's row.
    rows = [tuple(map(one_line, row)) for row in sheet.rows[: min(likeliest + 2, HEADER_SEARCH_ROWS)]]
    for reader in _PLATFORMS:
        for at, row in enumerate(rows):
            if reader.matches(row) and (
                at <= likeliest or rows[likeliest][:1] == ("V1",) or not find_roles(rows[likeliest])
            ):
                return at, reader
    table = Table(sheet.file, tuple(map(one_line, sheet.rows[likeliest])), (), ())
    with suppress(ColumnsNeeded):
        roles = table.roles(columns)
        if len(table.named(columns, "response")) > 1:
            return likeliest, _WIDE
        asks = any(map(_ASKS.fullmatch, table.headers))
        if _is_long(roles) or ("response" in roles and (not asks or table.named(columns, "response"))):
            return likeliest, _LONG
        if not roles.keys() & {"item", "question", "stimulus"} and (asks or roles.keys() & PERSON_ROLES):
            return likeliest, _WIDE
    return likeliest, _UNKNOWN


def _read_long(table: Table, columns: Columns, draft: Draft) -> None:
    roles = table.roles(columns)
    for role in ("response", "item", "student"):
        if role in roles:
            table.index(table.headers[roles[role]])  # refuses a header that stands twice
    if "student" not in columns and _counts_rows(table, roles):
        del roles["student"]
    read_long(table.unmasked(), roles, draft)
    draft.leave_unused(table, roles.values())


def _counts_rows(table: Table, roles: dict[str, int]) -> bool:
    """Whether a column `id` numbers the rows, while another names people who answer several items."""
    if "student" not in roles or table.headers[roles["student"]].lower() != "id":
        return False
    people = list(zip(*(table.cells(roles.get(role)) for role in PERSON_ROLES[1:]), strict=True))
    answers = set(zip(people, table.cells(roles.get("item", roles.get("question"))), strict=True))
    return len(set(people)) < len(answers) == len(table) == len(set(table.cells(roles["student"])))


def _read_our_wide(table: Table, columns: Columns, draft: Draft) -> None:
    """An empty source tells an item that was not asked from a blank answer."""
    table = table.unmasked()
    slots = []
    for at in _our_wide_columns(table.headers):
        item = Item(table.headers[at].removesuffix(_OUR_WIDE_COLUMNS[0]))
        slots.append(Slot(at, [item if row[at] or row[at + 2] else None for row in table.rows], score=at + 1))
    read_wide(table, Layout(slots, table.with_named(find_roles(table.headers), columns)), draft)


def _our_wide_columns(headers: Sequence[str]) -> list[int]:
    return [at for at in range(len(headers) - 2) if all(map(str.endswith, headers[at : at + 3], _OUR_WIDE_COLUMNS))]


def _refuse_points(table: Table, columns: Columns, draft: Draft) -> None:
    raise NoAnswers("{file} holds ILIAS' points but no answers. Export the results for Excel instead.", file=table.file)


def _refuse_totals(table: Table, columns: Columns, draft: Draft) -> None:
    raise NoAnswers("{file} holds totals but no answers. Use the long or the wide export instead.", file=table.file)


def _ask_for_columns(table: Table, columns: Columns, draft: Draft) -> None:
    table.roles(columns)
    raise ColumnsNeeded(
        "{file} has no column called “response” or “Antwort”. Rename the answers' column, or pick it from: {headers}.",
        headers=table.headers,
        file=table.file,
    )


def _unless_long(matches: Callable[[Sequence[str]], bool]) -> Callable[[Sequence[str]], bool]:
    """A time stamp beside an item and a response does not make a form."""
    return lambda headers: matches(headers) and not _is_long(find_roles(headers))


def _is_long(roles: dict[str, int]) -> bool:
    return "response" in roles and bool(roles.keys() & {"item", "question", "stimulus"})


_PLATFORMS = (
    Reader(Message("Rotstift's wide export"), lambda headers: bool(_our_wide_columns(headers)), _read_our_wide),
    Reader(Message("Rotstift's totals"), _unless_long(lambda headers: "graded_so_far" in headers), _refuse_totals),
    Reader(Message("ILIAS"), ilias.is_overview, _refuse_points),
    Reader(Message("Canvas"), is_canvas, read_canvas),
    Reader(Message("Moodle"), _unless_long(is_moodle), read_moodle),
    Reader(Message("jsPsych"), is_jspsych, read_jspsych),
    *(Reader(log.name, log.matches, partial(read_log, log)) for log in (GORILLA, PSYCHOPY, PCIBEX)),
    *(Reader(form.name, _unless_long(form.matches), partial(read_form, form)) for form in FORMS),
)
_LONG = Reader(Message("a table with a row per answer"), any, _read_long)
_WIDE = Reader(PLAIN.name, any, partial(read_form, PLAIN))
_UNKNOWN = Reader(Message("an unknown table"), any, _ask_for_columns)
_READERS = (*_PLATFORMS, _LONG, _WIDE, _UNKNOWN)
