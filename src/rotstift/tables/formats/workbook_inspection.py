"""A look inside XLSX and ODS files before they are loaded.

Calamine allocates the whole rectangle around a sheet's cells, so two cells in far corners would exhaust the memory.
It also passes over number formats and formulas, without which the id shown as 0042 would be read as 42.
"""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from xml.etree import ElementTree
from zipfile import ZipFile

from rotstift.errors import InputError
from rotstift.tables.formats import limits

Place = tuple[int, int]

_BUILT_IN_FORMATS = {"2": "0.00", "9": "0%", "10": "0.00%", "20": "h:mm", "21": "h:mm:ss"}
_CELL = rb'<(?:\w+:)?c (?:[^<>]*? )?r="([A-Za-z]+)(\d+)"'
_FILLED_CELL = re.compile(_CELL + rb"[^<>]*+(?<!/)>")
_FORMULA_CELL = re.compile(_CELL + rb"[^<>]*+><f(?: [^<>]*)?>([^<]+)")
_UNPLACED_CELL = re.compile(rb'<(?:\w+:)?c(?! r=")(?=[\s>])(?![^<>]* r=")')
_ROW = re.compile(rb"""<(?:\w+:)?row(?=[\s>/])(?:[^<>]*?\sr=["'](\d+))?""")
_MERGED_DOWN = re.compile(rb'mergeCell ref="([A-Z]+)(\d+):\1(\d+)"')
_ODF_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_ODF_VALUE_TYPE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}value-type"


@dataclass(slots=True)
class Survey:
    """One sheet's extent, and what calamine does not say about its cells, by row and column from 0."""

    height: int = 0
    width: int = 0
    formats: dict[Place, str] = field(default_factory=dict)
    formulas: dict[Place, str] = field(default_factory=dict)
    texts: dict[Place, str] = field(default_factory=dict)
    merges: dict[int, list[tuple[int, int]]] = field(default_factory=dict)  # by first row: the column and last row


def survey(file: str, package: ZipFile) -> dict[str, Survey]:
    """Each sheet's survey by its name. Refuses a workbook past the limits."""
    if sum(member.file_size for member in package.infolist()) > limits.MAX_UNPACKED_BYTES:
        most = limits.MAX_UNPACKED_BYTES // limits.MEGABYTE
        raise InputError("{file} unpacks to more than {most} MB. Split it, or save it as CSV.", file=file, most=most)
    if not {"xl/workbook.xml", "content.xml"} & set(package.namelist()):
        raise InputError(
            "{file} is an archive or a document, not a workbook. Unpack it, or save it as XLSX.", file=file
        )
    # The sizes above are only claims. Python's reader holds each member to its claim, and calamine's does not.
    if package.testzip():
        raise ValueError("a member is damaged")
    sheets = dict(_ods_sheets(file, package) if "content.xml" in package.namelist() else _xlsx_sheets(file, package))
    limits.check_extent(file, 0, sum(sheet.height * sheet.width for sheet in sheets.values()))
    return sheets


def _xlsx_sheets(file: str, package: ZipFile) -> Iterator[tuple[str, Survey]]:
    links = ElementTree.fromstring(package.read("xl/_rels/workbook.xml.rels"))
    targets = {link.get("Id"): str(PurePosixPath("/xl", link.get("Target", "")))[1:] for link in links}
    formats = _formats(package)
    for sheet in ElementTree.fromstring(package.read("xl/workbook.xml")).iterfind(".//{*}sheet"):
        found = Survey()
        for link in (value for name, value in sheet.items() if name.endswith("}id")):
            for xml in _pieces(package, targets[link]):
                _measure(xml, found)
                limits.check_extent(file, found.height, found.height * found.width)
                _annotate(xml, formats, found)
        yield sheet.get("name", ""), found


def _formats(package: ZipFile) -> dict[bytes, str]:
    """The number format of each style that has one."""
    if "xl/styles.xml" not in package.namelist():
        return {}
    styles = ElementTree.fromstring(package.read("xl/styles.xml"))
    custom = {entry.get("numFmtId", ""): entry.get("formatCode", "") for entry in styles.iterfind("{*}numFmts/*")}
    codes = [
        (_BUILT_IN_FORMATS | custom).get(style.get("numFmtId", ""), "") for style in styles.iterfind("{*}cellXfs/*")
    ]
    return {b"%d" % style: code for style, code in enumerate(codes) if code.lower() not in ("", "@", "general")}


def _pieces(package: ZipFile, name: str) -> Iterator[bytes]:
    """A sheet's XML, cut between rows."""
    rest = b""
    with package.open(name) as member:
        while piece := member.read(4 * limits.MEGABYTE):
            rows, end, rest = (rest + piece).rpartition(b"row>")
            yield rows + end
    yield rest


def _place(letters: bytes, row: bytes) -> Place:
    return int(row) - 1, sum((letter - 64) * 26**power for power, letter in enumerate(letters.upper()[:-9:-1])) - 1


def _measure(xml: bytes, found: Survey) -> None:
    if cells := _FILLED_CELL.findall(xml):
        letters, rows = map(set, zip(*cells, strict=True))
        found.height = max(found.height, *map(int, rows))
        found.width = max(found.width, *(_place(column, b"1")[1] + 1 for column in letters))
    if _UNPLACED_CELL.search(xml):
        for number in _ROW.findall(xml):
            found.height = max(found.height, int(number)) if number else found.height + 1
        found.width = max(found.width, *(len(_UNPLACED_CELL.findall(row)) for row in xml.split(b"row>")))


def _annotate(xml: bytes, formats: dict[bytes, str], found: Survey) -> None:
    if formats:
        styled = _CELL + rb'[^<>]*? s="(' + b"|".join(formats) + rb')"[^<>]*+(?<!/)>'
        found.formats |= {_place(letters, row): formats[style] for letters, row, style in re.findall(styled, xml)}
    for letters, first, last in _MERGED_DOWN.findall(xml):
        row, column = _place(letters, first)
        found.merges.setdefault(row, []).append((column, int(last) - 1))
    if b"</f>" in xml:
        for letters, row, formula in _FORMULA_CELL.findall(xml):
            found.formulas[_place(letters, row)] = "=" + html.unescape(formula.decode("utf-8"))


def _ods_sheets(file: str, package: ZipFile) -> Iterator[tuple[str, Survey]]:
    """ODS abbreviates runs of equal rows and cells, and stores the text of a number as it is shown."""
    found, row = Survey(), 0
    with package.open("content.xml") as content:
        for _, element in ElementTree.iterparse(content):
            if element.tag == _ODF_TABLE + "table":
                yield element.get(_ODF_TABLE + "name", ""), found
                found, row = Survey(), 0
            elif element.tag == _ODF_TABLE + "table-row":
                rows = range(row, row := row + int(element.get(_ODF_TABLE + "number-rows-repeated", 1)))
                _survey_ods_row(file, element, rows, found)
                element.clear()


def _survey_ods_row(file: str, cells: ElementTree.Element, rows: range, found: Survey) -> None:
    column = 0
    for cell in cells:
        columns = range(column, column := column + int(cell.get(_ODF_TABLE + "number-columns-repeated", 1)))
        if not (kind := cell.get(_ODF_VALUE_TYPE)):
            continue
        found.height, found.width = rows.stop, max(found.width, column)
        limits.check_extent(file, found.height, found.height * found.width)
        if (spanned := int(cell.get(_ODF_TABLE + "number-rows-spanned", 1))) > 1:
            found.merges.setdefault(rows.start, []).append((columns.start, rows.start + spanned - 1))
        text = "".join(part for paragraph in cell.iterfind("{*}p") for part in paragraph.itertext())
        if text and (kind not in ("string", "float") or re.fullmatch(r"0\d+", text)):
            found.texts |= {(row, at): text for row in rows for at in columns}
