"""XLSX, XLS and ODS workbooks as rows of text."""

import subprocess
import sys
from collections.abc import Iterator, Sequence
from io import BytesIO
from zipfile import ZipFile

from python_calamine import CalamineSheet, CalamineWorkbook, CellError, PasswordError, SheetTypeEnum, SheetVisibleEnum

from rotstift.errors import InputError, RotstiftError
from rotstift.tables.formats import limits
from rotstift.tables.formats.workbook_cells import shown
from rotstift.tables.formats.workbook_survey import Place, Survey, survey_workbook
from rotstift.tables.formats.worksheets import Worksheet

WORKBOOK_MARK = "Written by Rotstift"  # the description of our own workbooks, whose text is never masked

_ZIP_START, _XLS_START = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_TRIAL_OPENING = """
import contextlib, io, sys, python_calamine
with contextlib.suppress(python_calamine.CalamineError):
    python_calamine.load_workbook(io.BytesIO(sys.stdin.buffer.read()))
"""


def is_workbook(data: bytes) -> bool:
    return data.startswith((_ZIP_START, _XLS_START))


def read_workbook(file: str, data: bytes) -> list[Worksheet]:
    """Return the visible worksheets, then the hidden ones."""
    try:
        return list(_worksheets(file, data))
    except (RotstiftError, KeyboardInterrupt, SystemExit, MemoryError):
        raise
    except PasswordError as error:
        raise InputError("{file} is protected by a password. Save a copy without one.", file=file) from error
    except BaseException as error:  # damage surfaces as anything, even as a Rust panic, which is no Exception
        raise InputError("{file} is damaged or is not a workbook. Export it again.", file=file) from error


def _worksheets(file: str, data: bytes) -> Iterator[Worksheet]:
    is_xls = data.startswith(_XLS_START)
    if is_xls:
        _try_xls(data)
    surveys = {} if is_xls else survey_workbook(file, ZipFile(BytesIO(data)))
    book = CalamineWorkbook.from_filelike(BytesIO(data))
    ours = book.workbook_properties.description == WORKBOOK_MARK
    for entry in sorted(book.sheets_metadata, key=lambda entry: entry.visible != SheetVisibleEnum.Visible):
        if entry.typ == SheetTypeEnum.WorkSheet:
            survey = Survey() if is_xls else surveys[entry.name]
            cells = book.get_sheet_by_name(entry.name, load_merged_cells=False)
            limits.check_extent(file, cells.total_height, cells.total_height * cells.total_width)
            yield Worksheet.of(file, _unmerged(_rows(cells, survey), survey), entry.name, verbatim=ours)


def _try_xls(data: bytes) -> None:
    """Open an XLS file in a child process, and raise if calamine crashes there.

    XLS has no checksums and no survey. Damage can make Rust print a panic, or end the process for lack of memory.
    """
    subprocess.run([sys.executable, "-P", "-c", _TRIAL_OPENING], input=data, capture_output=True, check=True)


def _rows(cells: CalamineSheet, survey: Survey) -> Iterator[list[str]]:
    if cells.start is None:
        return
    left = cells.start[1]
    rows: Iterator[Sequence[object]] = cells.iter_rows(preserve_errors=True)
    for row, values in enumerate(rows):
        yield [""] * left + [_text(value, (row, column), survey) for column, value in enumerate(values, left)]


def _text(value: object, place: Place, survey: Survey) -> str:
    if place in survey.formulas and (value == "" or isinstance(value, CellError)):
        return survey.formulas[place]  # a typed response that was taken for a formula
    if isinstance(value, str):
        return value.replace("\r\n", "\n").replace("\r", "\n")
    return survey.texts.get(place) or shown(value, survey.formats.get(place, ""))


def _unmerged(rows: Iterator[list[str]], survey: Survey) -> Iterator[list[str]]:
    """Repeat a cell that is merged downwards, such as a name beside a learner's responses, in each of its rows."""
    spans: dict[int, tuple[int, str]] = {}  # by column: the last row and the text
    for row, texts in enumerate(rows):
        for column, (last, text) in spans.items():
            if row <= last:
                texts[column] = texts[column] or text
        spans |= {column: (last, texts[column]) for column, last in survey.merges.get(row, ()) if column < len(texts)}
        yield texts
