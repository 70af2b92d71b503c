"""Which reader a file needs."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from rotstift.messages import Message
from rotstift.tables.formats.opening import read_worksheets
from rotstift.tables.formats.worksheets import Worksheet
from rotstift.tables.platforms import canvas, forms, gorilla, ilias, jspsych, moodle, own, pcibex, psychopy
from rotstift.tables.reading.draft import Draft
from rotstift.tables.reading.long import read_plain_long
from rotstift.tables.reading.roles import LEARNER_ROLES, Columns, ColumnsNeeded, find_roles, has_columns
from rotstift.tables.reading.table import HEADER_SEARCH_ROWS, Table, header_position, no_rows, one_line
from rotstift.tables.reading.wide_export import our_wide_columns

Signature = Callable[[Sequence[str]], bool]  # whether a row is the header of some platform
Read = Callable[[Table, Columns, Draft], None]

_ITEM_NAMES = frozenset({"item", "question", "stimulus"})  # the roles that can name an item
_ASKS = re.compile(r".*\?|(q|f|item|question|frage|aufgabe|response|answer|antwort)[\W_]*\d+", re.IGNORECASE)


class Reader(NamedTuple):
    """A platform or a plain layout: its name in the summary, how its header is known, and how it is read."""

    name: Message
    matches: Signature
    read: Read


def read_file(path: Path, columns: Columns, draft: Draft) -> None:
    """Read one file into the draft."""
    worksheets = read_worksheets(path)
    draft.attempts.append([])
    if pcibex.has_column_comments(worksheets[0]):
        draft.platforms.append(Message("PCIbex"))
        pcibex.read_pcibex(worksheets[0], columns, draft)
    elif len(worksheets) > 1 and ilias.is_ilias(worksheets):
        draft.platforms.append(Message("ILIAS"))
        ilias.read_ilias(worksheets, draft)
    else:
        _read_tables(worksheets, columns, draft)


def _read_tables(worksheets: Sequence[Worksheet], columns: Columns, draft: Draft) -> None:
    """Read the worksheet that looks most like responses, and any with the same header, as one per class."""
    found = [(worksheet, *_recognised(worksheet, columns)) for worksheet in worksheets]
    best, best_header, reader = min(found, key=lambda entry: _READERS.index(entry[2]))
    header = list(filter(None, best.rows[best_header]))
    alike = [(worksheet, at) for worksheet, at, _ in found if list(filter(None, worksheet.rows[at])) == header]
    tables = [Table.of(worksheet, at, with_name=len(alike) > 1) for worksheet, at in alike]
    if not any(tables) and reader is not _UNKNOWN:
        raise no_rows(best.file)
    for table in list(filter(None, tables)) or tables:
        tidied = table.without_strays(platform=reader in _PLATFORMS)
        draft.omissions.add_strays(tidied)
        reader.read(tidied, columns, draft)
    draft.platforms.append(reader.name)
    unread = [worksheet.name for worksheet in worksheets if all(worksheet is not read for read, _ in alike)]
    draft.omissions.add_worksheets(best.file, unread)


def _recognised(worksheet: Worksheet, columns: Columns) -> tuple[int, Reader]:
    """Return the position of the worksheet's header, and its reader."""
    likeliest = header_position(worksheet.rows)
    rows = [tuple(map(one_line, row)) for row in worksheet.rows[: min(likeliest + 2, HEADER_SEARCH_ROWS)]]
    for reader in _PLATFORMS:
        for at, row in enumerate(rows):
            if reader.matches(row) and (at <= likeliest or _may_precede_header(rows[likeliest])):
                return at, reader
    table = Table(worksheet.file, tuple(map(one_line, worksheet.rows[likeliest])), (), ())
    with suppress(ColumnsNeeded):
        roles = table.roles(columns)
        if len(table.named(columns, "response")) > 1:
            return likeliest, _WIDE
        asks = any(map(_ASKS.fullmatch, table.headers))
        itemised = roles.keys() & _ITEM_NAMES
        if "response" in roles and (itemised or not asks or table.named(columns, "response")):
            return likeliest, _LONG
        if not itemised and (asks or roles.keys() & LEARNER_ROLES):
            return likeliest, _WIDE
    return likeliest, _UNKNOWN


def _may_precede_header(row: Sequence[str]) -> bool:
    """Return whether a platform's header may follow this likelier one, as it follows `V1` in old Qualtrics files."""
    return row[0] == "V1" or not find_roles(row)


def _ask_for_columns(table: Table, columns: Columns, draft: Draft) -> None:
    table.roles(columns)  # a column that the user misnamed is the more useful error
    raise ColumnsNeeded(
        "{file} has no column called “response” or “Antwort”. Rename the answers' column, or pick it from: {headers}.",
        headers=table.headers,
        file=table.file,
    )


def _having(*patterns: str) -> Signature:
    """Return the signature of headers in which each pattern matches the `header_key` of a column."""
    return lambda headers: has_columns(headers, *patterns)


def _unless_long(matches: Signature) -> Signature:
    """Narrow a signature to tables that are not long: a timestamp beside an item and a response makes no form."""

    def matches_wide(headers: Sequence[str]) -> bool:
        roles = find_roles(headers)
        return not ("response" in roles and roles.keys() & _ITEM_NAMES) and matches(headers)

    return matches_wide


def _form(name: Message, form: forms.Form, *patterns: str) -> Reader:
    return Reader(name, _unless_long(_having(*patterns)), form.read)


_PLATFORMS = (
    Reader(Message("Rotstift's wide export"), lambda row: bool(our_wide_columns(row)), own.read_our_wide),
    Reader(Message("Rotstift's totals"), _unless_long(_having("gradedsofar")), own.refuse_totals),
    Reader(Message("ILIAS"), ilias.is_overview, ilias.refuse_points),
    Reader(Message("Canvas"), canvas.is_canvas, canvas.read_canvas),
    Reader(Message("Moodle"), _unless_long(moodle.is_moodle), moodle.read_moodle),
    Reader(Message("jsPsych"), _having("trialtype", "trialindex", "timeelapsed|rt"), jspsych.read_jspsych),
    Reader(Message("Gorilla"), _having("eventindex", "response", "responsetype|zonetype"), gorilla.GORILLA.read),
    Reader(Message("PsychoPy"), _having("psychopyversion|.+this(trialn|repn)"), psychopy.PSYCHOPY.read),
    Reader(Message("PCIbex"), _having("pennelementtype", "parameter", "value"), pcibex.PCIBEX.read),
    _form(Message("Qualtrics"), forms.QUALTRICS, "startdate", "enddate", "responseid|finished"),
    _form(Message("SoSci Survey"), forms.SOSCI, "case", "questnnr|mode", "started|lastdata"),
    _form(Message("LimeSurvey"), forms.LIMESURVEY, "lastpage|letzteseite", "startlanguage|startsprache"),
    _form(Message("Microsoft Forms"), forms.MICROSOFT, "starttime|startzeit", "completiontime|fertigstellungszeit"),
    _form(Message("Google Forms"), forms.GOOGLE, "timestamp|zeitstempel"),
)
_LONG = Reader(Message("a table with a row per answer"), any, read_plain_long)
_WIDE = Reader(Message("a table with a row per person"), any, forms.PLAIN.read)
_UNKNOWN = Reader(Message("an unknown table"), any, _ask_for_columns)
_READERS = (*_PLATFORMS, _LONG, _WIDE, _UNKNOWN)
