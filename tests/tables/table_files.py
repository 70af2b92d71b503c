"""Samples, and ways to save rows as people's programs do."""

import csv
import io
import zipfile
from collections import defaultdict
from pathlib import Path
from xml.sax.saxutils import escape

import xlsxwriter

SAMPLES = Path(__file__).parent / "samples"
BROUGHT = SAMPLES.with_name("reading") / "samples"  # files whose headers mislead
MOODLE = SAMPLES.with_name("moodle")  # reports of a running Moodle


def rows_of(name):
    text = (SAMPLES / name).read_text(encoding="utf-8-sig")
    return [row for row in csv.reader(io.StringIO(text), delimiter="\t" if name == "sosci.csv" else ",") if row]


def save(path, rows, *, encoding="utf-8", **dialect):
    if path.suffix == ".xlsx":
        return save_workbook(path, {"Sheet1": rows})
    if path.suffix == ".ods":
        cell = '<table:table-cell office:value-type="string">{}</table:table-cell>'.format
        paragraphs = [
            ["".join(f"<text:p>{escape(line)}</text:p>" for line in text.split("\n")) for text in row] for row in rows
        ]
        return save_ods(
            path, "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in paragraphs)
        )
    with path.open("w", encoding=encoding, newline="") as file:
        csv.writer(file, **dialect).writerows(rows)
    return path


def save_workbook(path, sheets):
    with xlsxwriter.Workbook(path, {"strings_to_formulas": False, "strings_to_urls": False}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return path


def save_ods(path, rows_xml):
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in ("office", "table", "text")
    )
    with zipfile.ZipFile(path, "w") as package:
        package.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        package.writestr("META-INF/manifest.xml", "<manifest/>")
        package.writestr(
            "content.xml",
            f"<office:document-content {spaces}><office:body><office:spreadsheet>"
            f'<table:table table:name="Tabelle1">{rows_xml}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )
    return path


def write(path, text):
    path.write_bytes(text.encode("utf-8"))
    return path


def triples(sitting):
    return [(response.student, response.item, response.text) for response in sitting.responses]


def said(sitting):
    return "\n".join(map(str, sitting.summary.lines()))


def shape(rows):
    """Rows of student, item, stimulus and text, grouped both ways, without the names that platforms choose."""
    people, items = defaultdict(list), defaultdict(list)
    for student, item, stimulus, text in rows:
        for group in (people[student], items[item]):
            group.append((stimulus, " ".join(text.split())))
    return [sorted(map(sorted, groups.values())) for groups in (people, items)]


def shape_of(sitting):
    return shape((r.student, r.item, r.stimulus, r.text) for r in sitting.responses)


ANSWERS = shape((student, item, "", text) for student, item, text in rows_of("expected.csv")[1:])
IMITATIONS = shape(rows_of("expected_imitation.csv")[1:])
