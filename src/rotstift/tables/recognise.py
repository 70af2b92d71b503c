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

_ASKS = re.compile(r".*\?|(q|f|item|question|frage|aufgabe|response|answer|antwort)?[\W_]*\d+", re.IGNORECASE)
_OUR_WIDE_COLUMNS = (" [response]", " [score]", " [source]")


@dataclass(frozen=True, slots=True)
class Reader:
    name: Message
    matches: Callable[[Sequence[str]], bool]  # whether a row is this reader's header
    read: Callable[[Table, Columns, Draft], None]


def read_file(path: Path, columns: Columns, draft: Draft) -> None:
    sheets = read_sheets(path)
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
        reader.read(table, columns, draft)
    draft.platforms.append(reader.name)
    draft.leave_sheets(best.file, [sheet.name for sheet in sheets if all(sheet is not read for read, _ in alike)])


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
        if "response" in roles:
            return likeliest, _LONG
        asks = any(map(_ASKS.fullmatch, table.headers))
        if not roles.keys() & {"item", "question", "stimulus"} and (asks or roles.keys() & PERSON_ROLES):
            return likeliest, _WIDE
    return likeliest, _UNKNOWN


def _read_long(table: Table, columns: Columns, draft: Draft) -> None:
    roles = table.roles(columns)
    for role in ("response", "item", "student"):
        if role in roles:
            table.index(table.headers[roles[role]])  # refuses a header that stands twice
    read_long(table.unmasked(), roles, draft)
    draft.leave_unused(table, roles.values())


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
    Reader(Message("Rotstift's totals"), lambda headers: "graded_so_far" in headers, _refuse_totals),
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
