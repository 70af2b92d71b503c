"""A look inside XLSX and ODS files before they are loaded.

Calamine allocates the whole rectangle around a worksheet's cells, so two in far corners would exhaust the memory.
It also passes over number formats and formulas, without which the id shown as 0042 would be read as 42.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import PurePosixPath
from string import ascii_uppercase, digits
from typing import IO
from xml.etree import ElementTree
from xml.parsers import expat
from zipfile import ZipFile

from rotstift.errors import InputError
from rotstift.tables.formats import limits

Place = tuple[int, int]  # a row and a column, from 0

_BUILT_IN_FORMATS = {"2": "0.00", "9": "0%", "10": "0.00%", "20": "h:mm", "21": "h:mm:ss"}
_CELL_CONTENTS = frozenset({"v", "is", "f"})  # a value, an inline string, a formula
_MOST_COLUMN_LETTERS = 8  # far past the limits
_LEADING_ZERO = re.compile(r"0\d+")
_CHUNK_BYTES = 4 * limits.MEGABYTE
_ODS_CONTENT, _XLSX_WORKBOOK, _XLSX_STYLES = "content.xml", "xl/workbook.xml", "xl/styles.xml"
_ODF_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_ODF_VALUE_TYPE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}value-type"


@dataclass(slots=True)
class Survey:
    """One worksheet's extent, and what calamine does not say about its cells."""

    height: int = 0
    width: int = 0
    formats: dict[Place, str] = field(default_factory=dict)
    formulas: dict[Place, str] = field(default_factory=dict)
    texts: dict[Place, str] = field(default_factory=dict)  # as shown; only ODS stores them
    merges: dict[int, list[tuple[int, int]]] = field(default_factory=dict)  # by first row: the column and last row

    def extend(self, file: str, height: int, width: int) -> None:
        """Grow to at least this extent, and refuse one past the limits."""
        self.height, self.width = max(self.height, height), max(self.width, width)
        limits.check_extent(file, self.height, self.height * self.width)


def survey_workbook(file: str, package: ZipFile) -> dict[str, Survey]:
    """Return each worksheet's survey by its name. Refuse a workbook past the limits."""
    if sum(member.file_size for member in package.infolist()) > limits.MAX_UNPACKED_BYTES:
        most = limits.MAX_UNPACKED_BYTES // limits.MEGABYTE
        raise InputError("{file} unpacks to more than {most} MB. Split it, or save it as CSV.", file=file, most=most)
    if not {_XLSX_WORKBOOK, _ODS_CONTENT} & set(package.namelist()):
        raise InputError(
            "{file} is an archive or a document, not a workbook. Unpack it, or save it as XLSX.", file=file
        )
    # The sizes above are only claims. Python's reader holds each member to its claim, and calamine's does not.
    if package.testzip():
        raise ValueError("a member is damaged")
    survey_format = _survey_ods if _ODS_CONTENT in package.namelist() else _survey_xlsx
    surveys = dict(survey_format(file, package))
    limits.check_extent(file, 0, sum(survey.height * survey.width for survey in surveys.values()))
    return surveys


def _survey_xlsx(file: str, package: ZipFile) -> Iterator[tuple[str, Survey]]:
    links = ElementTree.fromstring(package.read("xl/_rels/workbook.xml.rels"))
    targets = {link.get("Id"): str(PurePosixPath("/xl", link.get("Target", "")))[1:] for link in links}
    formats = _number_formats(package)
    for entry in ElementTree.fromstring(package.read(_XLSX_WORKBOOK)).iterfind(".//{*}sheet"):
        surveyor = _XlsxSurveyor(file, formats)
        for attribute, link in entry.items():
            if attribute.endswith("}id"):
                with package.open(targets[link]) as xml:
                    surveyor.read(xml)
        yield entry.get("name", ""), surveyor.survey


def _number_formats(package: ZipFile) -> dict[str, str]:
    """Return the number format of each style that has one, by the style's number."""
    if _XLSX_STYLES not in package.namelist():
        return {}
    styles = ElementTree.fromstring(package.read(_XLSX_STYLES))
    custom = {entry.get("numFmtId", ""): entry.get("formatCode", "") for entry in styles.iterfind("{*}numFmts/*")}
    known = _BUILT_IN_FORMATS | custom
    codes = [known.get(style.get("numFmtId", ""), "") for style in styles.iterfind("{*}cellXfs/*")]
    return {str(style): code for style, code in enumerate(codes) if code.lower() not in ("", "@", "general")}


class _XlsxSurveyor:
    """Fills a survey from a worksheet's XML as it streams past, without building a tree."""

    def __init__(self, file: str, formats: dict[str, str]) -> None:
        self.file, self.formats = file, formats
        self.survey = Survey()
        # A row or cell that does not state its place follows the one before it.
        self.row = self.column = -1
        self.style = ""
        self.in_extension = False
        self.parser = expat.ParserCreate()
        self.parser.StartElementHandler = self._start

    def read(self, xml: IO[bytes]) -> None:
        while chunk := xml.read(_CHUNK_BYTES):
            self.parser.Parse(chunk)
        self.parser.Parse(b"", True)

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        if ":" in tag:
            tag = tag.partition(":")[2]
        if tag == "c":
            if "r" in attributes:
                self.row, self.column = _place(attributes["r"])
            else:
                self.column += 1
            self.style, self.in_extension = attributes.get("s", ""), False
        elif tag in _CELL_CONTENTS and not self.in_extension:
            if self.row >= self.survey.height or self.column >= self.survey.width:
                self.survey.extend(self.file, self.row + 1, self.column + 1)
            if self.style in self.formats:
                self.survey.formats[self.row, self.column] = self.formats[self.style]
            if tag == "f":
                self._collect_formula()
        elif tag == "row":
            self.row = int(attributes["r"]) - 1 if "r" in attributes else self.row + 1
            self.column = -1
        elif tag == "mergeCell":
            self._merge(attributes.get("ref", ""))
        elif tag == "ext":  # the formulas in it, as of a drop-down list, belong to no cell
            self.in_extension = True

    def _collect_formula(self) -> None:
        """Listen for text until the formula's element ends."""
        parts: list[str] = []

        def end(tag: str) -> None:
            self.parser.CharacterDataHandler = self.parser.EndElementHandler = None
            if parts:
                self.survey.formulas[self.row, self.column] = "=" + "".join(parts)

        self.parser.CharacterDataHandler, self.parser.EndElementHandler = parts.append, end

    def _merge(self, area: str) -> None:
        """Note an area such as `A2:A5` if it lies within one column."""
        first, _, last = area.partition(":")
        if last:
            (top, left), (bottom, right) = _place(first), _place(last)
            if left == right:
                self.survey.merges.setdefault(top, []).append((left, bottom))


def _place(reference: str) -> Place:
    """Return (6, 1) for `B7`."""
    letters = reference.rstrip(digits)
    return int(reference[len(letters) :]) - 1, _column(letters)


@lru_cache(maxsize=limits.MAX_COLUMNS)  # asked for every cell
def _column(letters: str) -> int:
    number = 0
    for letter in letters.upper()[:_MOST_COLUMN_LETTERS]:
        number = number * len(ascii_uppercase) + ascii_uppercase.index(letter) + 1
    return number - 1


def _survey_ods(file: str, package: ZipFile) -> Iterator[tuple[str, Survey]]:
    """Yield each worksheet's name and survey. ODS abbreviates runs of equal rows and cells."""
    survey, rows = Survey(), range(0)
    with package.open(_ODS_CONTENT) as content:
        for _, element in ElementTree.iterparse(content):
            if element.tag == _ODF_TABLE + "table":
                yield element.get(_ODF_TABLE + "name", ""), survey
                survey, rows = Survey(), range(0)
            elif element.tag == _ODF_TABLE + "table-row":
                rows = range(rows.stop, rows.stop + _ods_count(element, "number-rows-repeated"))
                _survey_ods_row(file, element, rows, survey)
                element.clear()


def _survey_ods_row(file: str, cells: ElementTree.Element, rows: range, survey: Survey) -> None:
    columns = range(0)
    for cell in cells:
        columns = range(columns.stop, columns.stop + _ods_count(cell, "number-columns-repeated"))
        if not (value_type := cell.get(_ODF_VALUE_TYPE)):
            continue
        survey.extend(file, rows.stop, columns.stop)
        if (spanned := _ods_count(cell, "number-rows-spanned")) > 1:
            survey.merges.setdefault(rows.start, []).append((columns.start, rows.start + spanned - 1))
        text = "".join(part for paragraph in cell.iterfind("{*}p") for part in paragraph.itertext())
        if text and (value_type not in ("string", "float") or _LEADING_ZERO.fullmatch(text)):
            survey.texts |= {(row, column): text for row in rows for column in columns}


def _ods_count(element: ElementTree.Element, attribute: str) -> int:
    return int(element.get(_ODF_TABLE + attribute, 1))
