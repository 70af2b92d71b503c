"""Which reader a file needs."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from pkgutil import resolve_name
from typing import NamedTuple

from rotstift.messages import Message
from rotstift.tables.formats.worksheets import Sheet, read_sheets
from rotstift.tables.platforms.signatures import (
    Signature,
    having,
    is_canvas,
    is_ilias_overview,
    is_moodle,
    our_wide_columns,
    unless_long,
)
from rotstift.tables.reading.draft import Draft
from rotstift.tables.reading.long import read_long
from rotstift.tables.reading.roles import PERSON_ROLES, Columns, ColumnsNeeded, find_roles
from rotstift.tables.reading.table import HEADER_SEARCH_ROWS, Table, header_position, no_rows, one_line

Read = Callable[[Table, Columns, Draft], None]

_ASKS = re.compile(r".*\?|(q|f|item|question|frage|aufgabe|response|answer|antwort)[\W_]*\d+", re.IGNORECASE)


class Reader(NamedTuple):
    name: Message
    matches: Signature
    read: Read


def read_file(path: Path, columns: Columns, draft: Draft) -> None:
    sheets = read_sheets(path)
    draft.attempts.append([])
    if any("# Columns below this comment" in cell for row in sheets[0].rows[:50] for cell in row[:3]):
        from rotstift.tables.platforms.pcibex import read_pcibex

        draft.platforms.append(Message("PCIbex"))
        return read_pcibex(sheets[0], columns, draft)
    if len(sheets) > 1:
        from rotstift.tables.platforms.ilias import is_ilias, read_ilias

        if is_ilias(sheets):
            draft.platforms.append(Message("ILIAS"))
            return read_ilias(sheets, draft)
    return _read_sheets(sheets, columns, draft)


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
        tidied = table.without_strays(platform=reader in _PLATFORMS)
        draft.leave_strays(tidied)
        reader.read(tidied, columns, draft)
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
        asks = any(map(_ASKS.fullmatch, table.headers))
        itemised = roles.keys() & {"item", "question", "stimulus"}
        if "response" in roles and (itemised or not asks or table.named(columns, "response")):
            return likeliest, _LONG
        if not itemised and (asks or roles.keys() & PERSON_ROLES):
            return likeliest, _WIDE
    return likeliest, _UNKNOWN


def _read_long(table: Table, columns: Columns, draft: Draft) -> None:
    roles = table.roles(columns)
    for role in ("response", "item", "student"):
        if role in roles:
            table.index(table.headers[roles[role]])  # refuses a header that stands twice
    if "student" not in columns and _counts_rows(table, roles):
        del roles["student"]
    read_long(table.unmasked(), roles, draft, score_named="score" in columns)
    draft.leave_unused(table, roles.values())


def _counts_rows(table: Table, roles: dict[str, int]) -> bool:
    """Whether a column `id` numbers the rows, while another names people who answer several items."""
    if "student" not in roles or table.headers[roles["student"]].lower() != "id":
        return False
    people = list(zip(*(table.cells(roles.get(role)) for role in PERSON_ROLES[1:]), strict=True))
    answers = set(zip(people, table.cells(roles.get("item", roles.get("question"))), strict=True))
    return len(set(people)) < len(answers) == len(table) == len(set(table.cells(roles["student"])))


def _ask_for_columns(table: Table, columns: Columns, draft: Draft) -> None:
    table.roles(columns)
    raise ColumnsNeeded(
        "{file} has no column called “response” or “Antwort”. Rename the answers' column, or pick it from: {headers}.",
        headers=table.headers,
        file=table.file,
    )


def _later(reader: str) -> Read:
    """A reader in `platforms`, imported when a file needs it."""
    return lambda *arguments: resolve_name(f"rotstift.tables.platforms.{reader}")(*arguments)


def _form(name: Message, form: str, *signature: str) -> Reader:
    return Reader(name, unless_long(having(*signature)), _later(f"forms:{form}.read"))


_PLATFORMS = (
    Reader(Message("Rotstift's wide export"), lambda row: bool(our_wide_columns(row)), _later("own:read_our_wide")),
    Reader(Message("Rotstift's totals"), unless_long(having("gradedsofar")), _later("own:refuse_totals")),
    Reader(Message("ILIAS"), is_ilias_overview, _later("ilias:refuse_points")),
    Reader(Message("Canvas"), is_canvas, _later("canvas:read_canvas")),
    Reader(Message("Moodle"), unless_long(is_moodle), _later("moodle:read_moodle")),
    Reader(Message("jsPsych"), having("trialtype", "trialindex", "timeelapsed|rt"), _later("jspsych:read_jspsych")),
    Reader(Message("Gorilla"), having("eventindex", "response", "responsetype|zonetype"), _later("logs:GORILLA.read")),
    Reader(Message("PsychoPy"), having("psychopyversion|.+this(trialn|repn)"), _later("logs:PSYCHOPY.read")),
    Reader(Message("PCIbex"), having("pennelementtype", "parameter", "value"), _later("logs:PCIBEX.read")),
    _form(Message("Qualtrics"), "QUALTRICS", "startdate", "enddate", "responseid|finished"),
    _form(Message("SoSci Survey"), "SOSCI", "case", "questnnr|mode", "started|lastdata"),
    _form(Message("LimeSurvey"), "LIMESURVEY", "lastpage|letzteseite", "startlanguage|startsprache"),
    _form(Message("Microsoft Forms"), "MICROSOFT", "starttime|startzeit", "completiontime|fertigstellungszeit"),
    _form(Message("Google Forms"), "GOOGLE", "timestamp|zeitstempel"),
)
_LONG = Reader(Message("a table with a row per answer"), any, _read_long)
_WIDE = Reader(Message("a table with a row per person"), any, _later("forms:PLAIN.read"))
_UNKNOWN = Reader(Message("an unknown table"), any, _ask_for_columns)
_READERS = (*_PLATFORMS, _LONG, _WIDE, _UNKNOWN)
