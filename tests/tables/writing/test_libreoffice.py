"""The exports as a real spreadsheet program reads them."""

import shutil
import subprocess

import openpyxl
import pytest

from rotstift.records import Grade, Item, Person, Response, Results, Source
from rotstift.tables import export

PLAIN = ["Straße in Köln; „schön“", 'zwei\nZeilen, "zitiert"', "007", "1,50", "1.000", "1e5", "3.5.", "नमस्ते"]
FORMULAS = ["=1+1", "+49 221", "- mit dem Zug", "@SUM(1;2)"]
TEXTS = PLAIN + FORMULAS
STUDENTS = [f"{number:05}" for number in range(len(TEXTS))]
GRADES = [0.5, 1, 0, 0.25] * 3
# Semicolons, double quotes, UTF-8, from row 1, in German, with "Format quoted field as text", and running formulas.
GERMAN_CSV = "CSV:59,34,76,1,,1031,true,false,false,false,false,0,true"


@pytest.fixture(scope="module")
def opened(tmp_path_factory):
    """Export, have LibreOffice open the file and save it as a workbook, and return that one's cells by column."""
    program = shutil.which("soffice") or pytest.skip("No LibreOffice")
    folder = tmp_path_factory.mktemp("libreoffice")
    responses = [Response(student, "1", text) for student, text in zip(STUDENTS, TEXTS, strict=True)]
    grades = [Grade(value, Source.RATER) for value in GRADES]
    results = Results([Person(student) for student in STUDENTS], [Item("1")], responses, grades)

    def open_export(name, *options):
        export(results, folder / name, "long", german_excel=True)
        command = [program, f"-env:UserInstallation={(folder / 'profile').as_uri()}", "--headless", *options]
        subprocess.run([*command, "--convert-to", "xlsx", "--outdir", "saved", name], cwd=folder, check=True)
        sheet = openpyxl.load_workbook((folder / "saved" / name).with_suffix(".xlsx")).active
        return {head.value: [(cell.data_type, cell.value) for cell in cells] for head, *cells in sheet.columns}

    return open_export


def as_text(values):
    return [("s", value) for value in values]


def test_workbook_keeps_numbers_as_numbers_and_every_text_as_typed(opened):
    columns = opened("workbook.xlsx")
    assert columns["score"] == [("n", grade) for grade in GRADES]
    assert columns["student"] == as_text(STUDENTS)
    assert columns["response"] == as_text(TEXTS)


def test_german_csv_keeps_numbers_as_numbers_and_runs_no_formula(opened):
    columns = opened("german.csv", f"--infilter={GERMAN_CSV}")
    assert columns["score"] == [("n", grade) for grade in GRADES]
    assert columns["student"] == as_text(STUDENTS)
    assert columns["response"] == as_text(PLAIN + [f"'{text}" for text in FORMULAS])
