"""XLSX, XLS and ODS workbooks as rows of text."""

import os
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path
from threading import Lock
from typing import Any
from zipfile import ZipFile

from python_calamine import CalamineSheet, CalamineWorkbook, CellError, PasswordError, SheetTypeEnum, SheetVisibleEnum

from rotstift.errors import InputError, RotstiftError
from rotstift.tables.formats import limits
from rotstift.tables.formats.cell_text import shown
from rotstift.tables.formats.workbook_inspection import Survey, survey
from rotstift.tables.formats.worksheets import WORKBOOK_MARK, Sheet

_STANDARD_ERROR = 2
# The descriptor is the whole process's, and the server may read two files at once.
_SILENCING = Lock()


def read_workbook(file: str, data: bytes) -> list[Sheet]:
    """The visible sheets, then the hidden ones."""
    try:
        zipped = data.startswith(b"PK")
        surveys = survey(file, ZipFile(BytesIO(data))) if zipped else {}
        book = CalamineWorkbook.from_filelike(BytesIO(data)) if zipped else _open_xls(data)
        ours = book.workbook_properties.description == WORKBOOK_MARK
        sheets = []
        for about in sorted(book.sheets_metadata, key=lambda about: about.visible != SheetVisibleEnum.Visible):
            if about.typ == SheetTypeEnum.WorkSheet:
                known = surveys.get(about.name, Survey())
                sheet = book.get_sheet_by_name(about.name, load_merged_cells=False)
                limits.check_extent(file, sheet.total_height, sheet.total_height * sheet.total_width)
                rows = _unmerged(_rows(sheet, known), known)
                sheets.append(Sheet.of(file, rows, about.name, verbatim=ours))
    except (RotstiftError, KeyboardInterrupt, SystemExit, MemoryError):
        raise
    except PasswordError as error:
        raise InputError("{file} is protected by a password. Save a copy without one.", file=file) from error
    except BaseException as error:  # damage surfaces as anything, even as a Rust panic, which is no Exception
        raise InputError("{file} is damaged or is not a workbook. Export it again.", file=file) from error
    return sheets


def _open_xls(data: bytes) -> CalamineWorkbook:
    """XLS has no checksums to catch damage early, and Rust prints a panic before Python can catch it."""
    with _SILENCING, Path(os.devnull).open("wb") as nowhere:
        original = os.dup(_STANDARD_ERROR)
        os.dup2(nowhere.fileno(), _STANDARD_ERROR)
        try:
            return CalamineWorkbook.from_filelike(BytesIO(data))
        finally:
            os.dup2(original, _STANDARD_ERROR)
            os.close(original)


def _rows(sheet: CalamineSheet, known: Survey) -> Iterator[list[str]]:
    if sheet.start is None:
        return
    left = sheet.start[1]
    rows: Iterator[list[Any]] = sheet.iter_rows(preserve_errors=True)
    for row, cells in enumerate(rows):
        texts = [""] * left
        if not known.formulas and set(map(type, cells)) == {str} and "\r" not in "".join(cells):
            yield texts + cells
            continue
        for column, cell in enumerate(cells, left):
            if known.formulas and (row, column) in known.formulas and (cell == "" or isinstance(cell, CellError)):
                texts.append(known.formulas[row, column])  # a typed answer that was taken for a formula
            elif isinstance(cell, str):
                texts.append(cell.replace("\r\n", "\n").replace("\r", "\n") if "\r" in cell else cell)
            else:
                texts.append(known.texts.get((row, column)) or shown(cell, known.formats.get((row, column), "")))
        yield texts


def _unmerged(rows: Iterator[list[str]], known: Survey) -> Iterator[list[str]]:
    """A cell that is merged downwards, such as a name beside that person's answers, stands in each of its rows."""
    spans: dict[int, tuple[int, str]] = {}
    for row, texts in enumerate(rows):
        for column, (last, text) in spans.items():
            if row <= last:
                texts[column] = texts[column] or text
        spans |= {column: (last, texts[column]) for column, last in known.merges.get(row, ()) if column < len(texts)}
        yield texts
