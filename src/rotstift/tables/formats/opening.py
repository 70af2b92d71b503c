"""Opening a file: its content decides the format, since suffixes are often wrong."""

import math
from pathlib import Path

import charset_normalizer

from rotstift.errors import InputError
from rotstift.files import SQLITE_HEADER
from rotstift.tables.formats import limits
from rotstift.tables.formats.csv_files import csv_rows
from rotstift.tables.formats.json_files import is_json, json_rows
from rotstift.tables.formats.workbooks import is_workbook, read_workbook
from rotstift.tables.formats.worksheets import NoAnswers, Worksheet

SUFFIXES = (".csv", ".tsv", ".txt", ".json", ".xlsx", ".xlsm", ".xls", ".ods")

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_DOCUMENT_STARTS = ("%PDF", "<!DOCTYPE", "<html", "<?xml")
_BINARY_SEARCH_CHARACTERS = 16
_BYTE_ORDER_MARK, _DOS_END_OF_FILE = "\ufeff", "\x1a"


def read_worksheets(path: Path) -> list[Worksheet]:
    """Return every worksheet that holds anything. A text file is one worksheet."""
    file, data = path.name, _bytes(path)
    if is_workbook(data):
        worksheets = read_workbook(file, data)
    else:
        text = _text(file, data)
        del data  # up to half a gigabyte
        worksheets = [Worksheet.of(file, json_rows(file, text) if is_json(text) else csv_rows(file, text))]
    filled = [worksheet for worksheet in worksheets if worksheet.rows]
    if not filled:
        raise NoAnswers("{file} is empty. Export the answers again.", file=file)
    return filled


def _bytes(path: Path) -> bytes:
    try:
        if path.stat().st_size > limits.MAX_FILE_BYTES:
            most = limits.MAX_FILE_BYTES // limits.MEGABYTE
            raise InputError("{file} is larger than {most} MB. Split it into several files.", file=path.name, most=most)
        data = path.read_bytes()
    except OSError as error:
        raise unreadable(path, error) from error
    if data.startswith(SQLITE_HEADER):
        raise InputError("{file} is a project, not a table. Export it first.", file=path.name)
    return data


def unreadable(path: Path, error: OSError) -> InputError:
    return InputError(
        "{file} cannot be read ({cause}). Check its name, and close it if it is open.", file=path, cause=error.strerror
    )


def _text(file: str, data: bytes) -> str:
    """Decode a text file, with plain line ends. Refuse a binary file or a document."""
    # Tables and learners' typing are too messy for the library's default, which expects prose. Its ranking by
    # tidiness would likewise read `fÜr` as `fÃœr`, so the order of the encodings ranks the matches.
    matches = charset_normalizer.from_bytes(data, cp_isolation=_ENCODINGS, threshold=math.inf)
    match = min(matches, key=lambda match: _ENCODINGS.index(match.encoding), default=None)
    text = str(match)
    if match is None or "\0" in text[:_BINARY_SEARCH_CHARACTERS] or text.startswith(_DOCUMENT_STARTS):
        raise InputError("{file} is not a table that can be read. Save it as XLSX or as CSV in UTF-8.", file=file)
    return text.lstrip(_BYTE_ORDER_MARK).removesuffix(_DOS_END_OF_FILE).replace("\r\n", "\n").replace("\r", "\n")
