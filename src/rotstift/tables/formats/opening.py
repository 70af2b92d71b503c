"""Opening a file: its content decides the format, since suffixes are often wrong."""

from pathlib import Path

import chardet

from rotstift.errors import InputError
from rotstift.files import SQLITE_HEADER
from rotstift.tables.formats import limits
from rotstift.tables.formats.csv_files import csv_rows
from rotstift.tables.formats.jatos_archives import joined_results
from rotstift.tables.formats.json_files import is_json, json_rows
from rotstift.tables.formats.workbooks import is_workbook, read_workbook
from rotstift.tables.formats.worksheets import NoAnswers, Worksheet

SUFFIXES = (".csv", ".tsv", ".txt", ".json", ".xlsx", ".xlsm", ".xls", ".ods", ".jrzip")
# What spreadsheets and editors save. Among all that chardet knows, `Straße` in a short file passes for Mac Turkish.
ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-8-sig": "UTF-8 (BOM)",
    "utf-16": "UTF-16",
    "utf-16-le": "UTF-16 LE",
    "utf-16-be": "UTF-16 BE",
    **{f"cp{page}": f"Windows-{page}" for page in range(1250, 1258)},
    "mac-roman": "Mac Roman",
    "cp932": "Shift JIS",
    "gb18030": "GB 18030",
    "cp949": "EUC-KR",
    "big5hkscs": "Big5",
}

_DOCUMENT_STARTS = ("%PDF", "<!DOCTYPE", "<html", "<?xml")
_BINARY_SEARCH_CHARACTERS = 16
_BYTE_ORDER_MARK, _DOS_END_OF_FILE = "\ufeff", "\x1a"


def read_worksheets(path: Path, encoding: str = "") -> list[Worksheet]:
    """Return every worksheet that holds anything. A text file is one, in the given or the detected encoding."""
    file, data = path.name, _bytes(path)
    if is_workbook(data) and (results := joined_results(file, data)) is not None:
        data = results
    if is_workbook(data):
        worksheets = read_workbook(file, data)
    else:
        text, encoding = _text(file, data, encoding)
        del data  # up to half a gigabyte
        rows = json_rows(file, text) if is_json(text) else csv_rows(file, text)
        worksheets = [Worksheet.of(file, rows)._replace(encoding=encoding)]
    filled = [worksheet for worksheet in worksheets if worksheet.rows]
    if not filled:
        raise NoAnswers("{file} is empty. Export the answers again.", file=file)
    return filled


def read_text(path: Path) -> str:
    """Return what a text file holds, with plain line ends."""
    return _text(path.name, _bytes(path))[0]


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


def _text(file: str, data: bytes, encoding: str = "") -> tuple[str, str]:
    """Return a file's text, with plain line ends, and its encoding. Refuse a binary file or a document."""
    no_table = InputError("{file} is not a table that can be read. Save it as XLSX or as CSV in UTF-8.", file=file)
    if not encoding:
        found = chardet.detect(
            data, max_bytes=len(data) + 1, compat_names=False, include_encodings=["ascii", *ENCODINGS]
        )
        if not (encoding := found["encoding"] or ""):
            raise no_table
    try:
        text = data.decode(encoding)
    except (UnicodeError, LookupError) as error:
        raise InputError(
            "{file} is not in the encoding “{encoding}”. Choose another, or save the file in UTF-8.",
            file=file,
            encoding=encoding,
        ) from error
    text = text.lstrip(_BYTE_ORDER_MARK)
    if "\0" in text[:_BINARY_SEARCH_CHARACTERS] or text.startswith(_DOCUMENT_STARTS):
        raise no_table
    return text.removesuffix(_DOS_END_OF_FILE).replace("\r\n", "\n").replace("\r", "\n"), encoding
