"""Files as people save them, and files that must be refused."""

import csv
import datetime as dt
import os
import zipfile
from contextlib import suppress

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tables.table_files import ANSWERS, SAMPLES, rows_of, said, save, save_ods, save_workbook, shape_of, triples, write

from rotstift.errors import InputError
from rotstift.tables import read_responses, read_sitting, read_table
from rotstift.tables.formats import limits

WAYS = {
    "German Excel": lambda path, rows: save(path, rows, encoding="cp1252", delimiter=";"),
    "Unicode text": lambda path, rows: save(path, rows, encoding="utf-16", delimiter="\t"),
    "BOM and quotes": lambda path, rows: save(path, rows, encoding="utf-8-sig", quoting=csv.QUOTE_ALL),
    "old Mac": lambda path, rows: save(path, rows, lineterminator="\r", quoting=csv.QUOTE_ALL),
    "titles": lambda path, rows: save(path, [["Einstufung, Herbst"], ["Kurs:", "A1"], [], *rows], delimiter=";"),
    "margins": lambda path, rows: save(path, [row for cells in rows for row in (["", *cells, ""], [""] * 4)]),
    "untidy headers": lambda path, rows: save(path, [[f" {name.upper()}\u00a0" for name in rows[0]], *rows[1:]]),
    "pasted together": lambda path, rows: save(path, [*rows[:5], rows[0], *rows[5:], ["Summe", "18"]]),
    "XLSX": lambda path, rows: save(path.with_suffix(".xlsx"), [["Einstufung"], [], *(["", *row] for row in rows)]),
    "notes first": lambda path, rows: save_workbook(path, {"Notizen": [["Bitte", "lesen"], ["a", "b"]], "Daten": rows}),
    "ODS": lambda path, rows: save(path.with_suffix(".ods"), rows),
}


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("name", ["expected", "moodle_de", "canvas", "google_forms_en", "qualtrics_en", "sosci"])
def test_the_same_answers_however_saved(tmp_path, name, way):
    assert shape_of(read_sitting(WAYS[way](tmp_path / "a.csv", rows_of(f"{name}.csv")))) == ANSWERS


def test_xls():
    assert triples(read_sitting(SAMPLES / "long.xls")) == list(map(tuple, rows_of("expected.csv")[1:]))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("text", ["ä", "fÜr", "ÄÖÜ", "€", "„ß“"])
def test_tables_that_are_no_prose_keep_their_letters(tmp_path, encoding, text):
    rows = [["item", "score", "auto"], *[[text, "0,5", "-"], ["Bus", text, "1"]] * 3]
    assert read_table(save(tmp_path / "a.csv", rows, encoding=encoding, delimiter=";")).rows == list(
        map(tuple, rows[1:])
    )


@pytest.mark.parametrize(
    ("encoding", "name", "texts"),
    [
        ("cp1252", "Windows-1252", ["Straße", "„in Köln“"]),
        ("mac-roman", "Mac Roman", ["grüne Äpfel", "schöne Grüße"]),
        ("cp1250", "Windows-1250", ["mieszka w Łodzi", "żółty samochód"]),
        ("cp1251", "Windows-1251", ["она живёт в Кёльне", "автобус опоздал"]),
    ],
)
def test_an_encoding_that_is_not_unicode_is_found_and_named(tmp_path, encoding, name, texts):
    sitting = read_sitting(
        save(tmp_path / "a.csv", [["item", "response"], *(["1", t] for t in texts)], encoding=encoding)
    )
    assert [response.text for response in sitting.responses] == texts
    assert f"Read in the encoding {name}: a.csv" in said(sitting)


def test_the_plan_sets_the_encoding_where_the_letters_are_too_few_to_tell(tmp_path):
    path = save(tmp_path / "a.csv", [["item", "response"], ["1", "é1"]], encoding="cp1252")
    assert read_responses(path, encoding="cp1252")[0].text == "é1"
    for wrong in ("utf-8", "klingon"):
        with pytest.raises(InputError, match=f"not in the encoding “{wrong}”"):
            read_sitting(path, encoding=wrong)


@pytest.mark.parametrize(
    "text", ["sep=;\nitem;response\n1;a, b\n", 'item, response\n1, "a, b"\n', "item|response\n1|a, b"]
)
def test_separators(tmp_path, text):
    assert read_responses(write(tmp_path / "a.csv", text))[0].text == "a, b"


def test_a_sheet_for_each_class(tmp_path):
    sheets = {"A": [["Name", "Wo?"], ["Anna", "x"]], "Notizen": [["später"]], "B": [["Name", "Wo?"], ["Ben", "y"]]}
    sitting = read_sitting(save_workbook(tmp_path / "a.xlsx", sheets))
    assert triples(sitting) == [("Anna", "Wo?", "x"), ("Ben", "Wo?", "y")]
    assert "“Notizen”" in said(sitting)


def test_typed_cells_read_as_they_were_shown(tmp_path):
    cells = [
        (42, "0000", "0042"),
        (7, "General", "7"),
        (123456789012, "General", "123456789012"),
        (0.1 + 0.2, "General", "0.3"),
        (2.5, "0.00", "2.50"),
        (0.25, "0.0", "0.25"),
        (0.07, "0%", "7%"),
        (True, "General", "TRUE"),
        (dt.date(2025, 5, 1), r"dd\.mm\.yyyy", "01.05.2025"),
        (dt.datetime(2025, 5, 1, 9, 5), "d.m.yy hh:mm", "1.5.25 09:05"),
        (dt.date(2025, 5, 1), "mm-dd-yy", "2025-05-01"),
        (dt.time(8, 30), "h:mm", "8:30"),
        ("=3+4", "General", "=3+4"),
        ("#N/A", "General", "#N/A"),
    ]
    book = openpyxl.Workbook()
    book.active["B3"] = "response"
    for row, (value, number_format, _) in enumerate(cells, 4):
        book.active.cell(row, 2, value).number_format = number_format
    book.save(tmp_path / "a.xlsx")
    table = read_table(tmp_path / "a.xlsx")
    assert table.column("response") == [text for _, _, text in cells]
    assert table.numbers[0] == 4


def test_a_merged_name_stands_in_each_of_its_rows(tmp_path):
    book = openpyxl.Workbook()
    for row in (["student", "item", "response"], ["Anna", 1, "x"], [None, 2, "y"], [None, 1, "z"]):
        book.active.append(row)
    book.active.merge_cells("A2:A3")
    book.save(tmp_path / "a.xlsx")
    sitting = read_sitting(tmp_path / "a.xlsx")
    assert triples(sitting) == [("Anna", "1", "x"), ("Anna", "2", "y"), ("#1", "1", "z")]
    assert "name nobody" in said(sitting)


def ods_row(kind, text, repeated=1):
    return (
        f'<table:table-row table:number-rows-repeated="{repeated}"><table:table-cell {kind} '
        f'table:number-columns-repeated="{repeated}"><text:p>{text}</text:p></table:table-cell></table:table-row>'
    )


def test_ods_shows_its_own_text_and_may_be_padded_to_the_sheet_s_end(tmp_path):
    padding = '<table:table-row table:number-rows-repeated="1048000"><table:table-cell/></table:table-row>'
    rows = ods_row('office:value-type="string"', "id") + ods_row('office:value-type="float" office:value="42"', "0042")
    assert read_table(save_ods(tmp_path / "a.ods", rows + padding)).column("id") == ["0042"]


def test_a_pasted_page_is_kept_whole(tmp_path):
    page = "Das ist, wie gesagt; ein Satz.\n" * 8000
    assert read_responses(save(tmp_path / "a.csv", [["item", "response"], ["1", page], ["1", "x"]]))[0].text == page


def test_limits(tmp_path, monkeypatch):
    with pytest.raises(InputError, match="row 2: a cell has more than"):
        read_sitting(write(tmp_path / "cell.csv", "item,response\n1," + "x" * (limits.MAX_CELL_CHARACTERS + 1)))
    with pytest.raises(InputError, match="spans more than"):
        read_sitting(write(tmp_path / "rows.csv", "response\n" + "x\n" * limits.MAX_ROWS))
    with pytest.raises(InputError, match="more than 100000 columns"):
        read_sitting(write(tmp_path / "wide.csv", "item,response" + ",x" * limits.MAX_COLUMNS))
    monkeypatch.setattr(limits, "MAX_RESPONSES", 17)
    with pytest.raises(InputError, match="more than 17 answers"):
        read_sitting(SAMPLES / "moodle_de.csv")
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 100)
    with pytest.raises(InputError, match="larger than"):
        read_sitting(SAMPLES / "moodle_de.csv")


def test_a_workbook_that_unpacks_to_too_much(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", limits.MEGABYTE)
    path = save(tmp_path / "a.xlsx", [["response"], ["x"]])
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as package:
        package.writestr("xl/padding.xml", " " * 2 * limits.MEGABYTE)
    with pytest.raises(InputError, match="unpacks to more than 1 MB"):
        read_sitting(path)


def test_a_stray_cell_in_the_far_corner(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["A2"] = "response", "x"
    book.active["XFD1048576"].number_format = "0.00"
    book.save(tmp_path / "a.xlsx")
    assert len(read_responses(tmp_path / "a.xlsx")) == 1
    book.active["XFD1048576"] = "x"
    book.save(tmp_path / "a.xlsx")
    for path in (tmp_path / "a.xlsx", save_ods(tmp_path / "a.ods", ods_row('office:value-type="string"', "x", 10**6))):
        with pytest.raises(InputError, match="Delete stray cells"):
            read_sitting(path)


def with_worksheet_xml(path, rows_xml, after=""):
    with zipfile.ZipFile(save(path, [["response"]])) as package:
        members = {name: package.read(name) for name in package.namelist()}
    members["xl/worksheets/sheet1.xml"] = (
        '<x:worksheet xmlns:x="http://schemas.openxmlformats.org/spreadsheetml/2006/main">'
        f"<x:sheetData><x:row><x:c t='s'><x:v>0</x:v></x:c></x:row>{rows_xml}</x:sheetData>{after}</x:worksheet>"
    )
    with zipfile.ZipFile(path, "w") as package:
        for name, content in members.items():
            package.writestr(name, content)
    return path


@pytest.mark.parametrize(
    "far",
    [
        "<x:row><x:c t='n'\n r = 'XFD1048576'><x:v>1</x:v></x:c></x:row>",
        "<x:row r='1048576'>" + "<x:c/>" * 99 + "<x:c><x:v>1</x:v></x:c></x:row>",
    ],
    ids=["oddly written", "placed by its order"],
)
def test_a_far_cell_is_refused_before_the_workbook_is_loaded(tmp_path, monkeypatch, far):
    monkeypatch.delattr("rotstift.tables.formats.workbooks.CalamineWorkbook")
    with pytest.raises(InputError, match="Delete stray cells"):
        read_sitting(with_worksheet_xml(tmp_path / "a.xlsx", far))


def test_only_a_cell_s_own_formula_is_its_text(tmp_path):
    rows = "<x:row><x:c t='e'><x:f>a&amp;b</x:f><x:v>#NAME?</x:v></x:c></x:row>"
    drop_down = "<x:extLst><x:ext xmlns:xm='urn:other'><xm:f>Options!A1:A3</xm:f></x:ext></x:extLst>"
    assert read_table(with_worksheet_xml(tmp_path / "a.xlsx", rows, drop_down)).column("response") == ["=a&b"]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"SQLite format 3\0...", "is a project"),
        (b"%PDF-1.7\n", "not a table"),
        (b"<!DOCTYPE html><p>Please log in</p>", "not a table"),
        (b"PK\x03\x04broken", "damaged"),
        (b'[{"a": 1}', "JSON"),
    ],
)
def test_other_files_are_named_for_what_they_are(tmp_path, data, message):
    (tmp_path / "a.csv").write_bytes(data)
    with pytest.raises(InputError, match=message):
        read_sitting(tmp_path / "a.csv")


def test_damage_at_which_the_xls_library_panics_gives_only_our_error(tmp_path, capfd):
    data = bytearray((SAMPLES / "long.xls").read_bytes())
    data[1719] = 0x7F
    (tmp_path / "a.xls").write_bytes(data)
    with pytest.raises(InputError, match="damaged"):
        read_sitting(tmp_path / "a.xls")
    os.write(2, b"later output")
    assert capfd.readouterr().err == "later output"


@given(st.binary() | st.text(',;\t"\n #[]{}a1').map(str.encode))
def test_any_bytes_give_a_result_or_our_error(tmp_path_factory, data):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_bytes(data)
    with suppress(InputError):
        sitting = read_sitting(path)
        assert f"Answers: {len(sitting.responses)}," in said(sitting)


def test_a_name_that_the_system_refuses_gives_our_error(tmp_path):
    with pytest.raises(InputError, match="cannot be read"):
        read_sitting(tmp_path / ("a" * 300))
