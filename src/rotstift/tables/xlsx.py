"""A plain table as an XLSX file (ECMA-376), streamed into the archive.

XlsxWriter takes ten times as long, and like the Rust writers it spools learners' text through temporary files.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from html import escape
from io import TextIOWrapper
from itertools import chain, islice, product
from pathlib import Path
from string import ascii_uppercase
from zipfile import ZipFile

from rotstift.errors import OutputError
from rotstift.messages import Message
from rotstift.tables.archives import new_archive
from rotstift.tables.sheets import WORKBOOK_MARK
from rotstift.tables.writing import Cell, Written

SHEET_ROWS = 1_048_576
_SHEET_COLUMNS = 16_384
_SHEET_CELLS = 40_000_000  # keeps a sheet's XML below the 2 GB of a plain ZIP member
_CELL_CHARACTERS = 32_767
# Characters that XML cannot hold are written as _x000D_, so text of that shape needs its underscore escaped.
_UNWRITABLE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")

_SCHEMAS = "http://schemas.openxmlformats.org"
_MAIN = f'xmlns="{_SCHEMAS}/spreadsheetml/2006/main"'
_OFFICE = f"{_SCHEMAS}/officeDocument/2006/relationships"
_TYPE = "application/vnd.openxmlformats-"
# Style 1 is text and 2 is bold text. Format 49 keeps a cell from turning into a formula when someone edits it.
_STYLES = f"""<styleSheet {_MAIN}><fonts count="2"><font><sz val="11"/><name val="Calibri"/></font>
<font><b/><sz val="11"/><name val="Calibri"/></font></fonts><fills count="2">
<fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill></fills>
<borders count="1"><border/></borders><cellStyleXfs count="1"><xf numFmtId="0" fontId="0"/></cellStyleXfs>
<cellXfs count="3"><xf numFmtId="0" fontId="0" xfId="0"/><xf numFmtId="49" fontId="0" xfId="0" applyNumberFormat="1"/>
<xf numFmtId="49" fontId="1" xfId="0" applyNumberFormat="1" applyFont="1"/></cellXfs>
<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>"""
_PROPERTIES = f"""<cp:coreProperties xmlns:cp="{_SCHEMAS}/package/2006/metadata/core-properties"
xmlns:dc="http://purl.org/dc/elements/1.1/"><dc:description>{WORKBOOK_MARK}</dc:description></cp:coreProperties>"""
_FROZEN_HEADER = '<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/>'


def write_xlsx(path: Path, name: str, headers: Sequence[str], rows: Iterable[Sequence[Cell]]) -> list[Message]:
    """Rows past Excel's limit go on to further sheets, each with the header."""
    if len(headers) > _SHEET_COLUMNS:
        raise OutputError(
            "{file}: Excel cannot hold more than {most} columns. Write a CSV file instead.",
            file=name,
            most=_SHEET_COLUMNS,
        )
    room = min(SHEET_ROWS, _SHEET_CELLS // len(headers)) - 1
    strings: list[str] = []
    remaining, sheets = iter(rows), 0
    with new_archive(path) as package:
        while (first := list(islice(remaining, 1))) or not sheets:
            sheets += 1
            sheet = _sheet(name, headers, islice(chain(first, remaining), room), strings)
            _add(package, f"xl/worksheets/sheet{sheets}.xml", sheet)
        _add(package, "xl/sharedStrings.xml", chain([f"<sst {_MAIN}>"], map(_string, strings), ["</sst>"]))
        for part, xml in _frame(sheets).items():
            _add(package, part, [xml])
    note = Message("The table is too long for one sheet of Excel. It goes on over {count} sheets.", count=sheets)
    return [note] if sheets > 1 else []


def _add(package: ZipFile, part: str, xml: Iterable[str]) -> None:
    with TextIOWrapper(package.open(part, "w"), encoding="utf-8", errors="replace", newline="") as member:
        member.write('<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n')
        member.writelines(xml)


def _sheet(name: str, headers: Sequence[str], rows: Iterable[Sequence[Cell]], strings: list[str]) -> Iterator[str]:
    """A cell refers to its text by its position in `strings`, which this extends."""

    def text(cell: str) -> str:
        if len(cell.encode("utf-16-le", "replace")) > 2 * _CELL_CHARACTERS:
            raise OutputError(
                "{file}, row {row}: Excel cannot hold more than {most} characters in a cell. Write a CSV file instead.",
                file=name,
                row=number,
                most=_CELL_CHARACTERS,
            )
        strings.append(cell)
        return f' s="1" t="s"><v>{len(strings) - 1}</v></c>'

    written = Written(text, "><v>{}</v></c>".format, "/>").__getitem__
    letters = ("".join(column) for length in (1, 2, 3) for column in product(ascii_uppercase, repeat=length))
    blank = '<row r="#">' + "".join(f'<c r="{column}#"%s' for column in islice(letters, len(headers))) + "</row>"
    yield f'<worksheet {_MAIN}><sheetViews><sheetView workbookViewId="0">{_FROZEN_HEADER}</sheetView></sheetViews>'
    yield f'<cols><col min="1" max="{len(headers)}" width="18" customWidth="1"/></cols><sheetData>'
    for number, row in enumerate(chain([headers], rows), 1):
        xml = blank.replace("#", str(number)) % tuple(map(written, row))
        yield xml if number > 1 else xml.replace(' s="1"', ' s="2"')
    yield "</sheetData></worksheet>"


def _string(text: str) -> str:
    text = _UNWRITABLE.sub(lambda found: f"_x{ord(found[0]):04X}_", escape(text, quote=False))
    return f'<si><t xml:space="preserve">{text}</t></si>'


def _frame(sheets: int) -> dict[str, str]:
    """The parts that say what the others are."""
    numbers = range(1, sheets + 1)
    parts = {f"worksheets/sheet{number}.xml": "worksheet" for number in numbers}
    parts |= {"styles.xml": "styles", "sharedStrings.xml": "sharedStrings"}
    types = {f"xl/{part}": f"officedocument.spreadsheetml.{kind}" for part, kind in parts.items()}
    types |= {
        "xl/workbook.xml": "officedocument.spreadsheetml.sheet.main",
        "docProps/core.xml": "package.core-properties",
    }
    overrides = "".join(
        f'<Override PartName="/{part}" ContentType="{_TYPE}{kind}+xml"/>' for part, kind in types.items()
    )
    listed = "".join(f'<sheet name="Sheet{number}" sheetId="{number}" r:id="rId{number}"/>' for number in numbers)
    return {
        "[Content_Types].xml": f'<Types xmlns="{_SCHEMAS}/package/2006/content-types">'
        f'<Default Extension="rels" ContentType="{_TYPE}package.relationships+xml"/>'
        f'<Default Extension="xml" ContentType="application/xml"/>{overrides}</Types>',
        "_rels/.rels": _links(
            {
                "xl/workbook.xml": f"{_OFFICE}/officeDocument",
                "docProps/core.xml": f"{_SCHEMAS}/package/2006/relationships/metadata/core-properties",
            }
        ),
        "docProps/core.xml": _PROPERTIES,
        "xl/workbook.xml": f'<workbook {_MAIN} xmlns:r="{_OFFICE}"><bookViews><workbookView/></bookViews>'
        f"<sheets>{listed}</sheets></workbook>",
        "xl/_rels/workbook.xml.rels": _links({part: f"{_OFFICE}/{kind}" for part, kind in parts.items()}),
        "xl/styles.xml": _STYLES,
    }


def _links(kinds: dict[str, str]) -> str:
    links = (f'<Relationship Id="rId{n}" Type="{kinds[part]}" Target="{part}"/>' for n, part in enumerate(kinds, 1))
    return f'<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">{"".join(links)}</Relationships>'
