"""Tables of no platform, the items table, and the command line."""

import subprocess
import sys

import pytest
from tables.table_files import SAMPLES, said, save, triples, write

from rotstift.errors import InputError
from rotstift.language.text import answer_key
from rotstift.records import Kind, Scale
from rotstift.tables import ColumnsNeeded, read_responses, read_sitting, read_table


@pytest.fixture
def read(tmp_path):
    return lambda text, **options: read_sitting(write(tmp_path / "a.csv", text), **options)


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".ods"])
def test_every_cell_is_text(tmp_path, suffix):
    texts = ["NA", "null", "None", "NaN", "007", "-", "1e5", "TRUE", "a < b", "<b>x</b>", "&amp;", ""]
    rows = [["student", "item", "response"], *([f"00{n}", "1", text] for n, text in enumerate(texts))]
    sitting = read_sitting(save(tmp_path / f"a{suffix}", rows))
    assert triples(sitting) == list(map(tuple, rows[1:]))
    assert sitting.summary.blanks == 1


@pytest.mark.parametrize(
    "texts",
    [
        ["Wie geht's?", "Wie geht\u2019s?", "Wie geht&rsquo;s?"],
        ['"Faust"', "„Faust“", "&quot;Faust&quot;"],
        ["regelmäßig", "regelm&auml;&szlig;ig", "<p>regelm&#228;&#xDF;ig</p>", "regel<b>mäßig</b>"],
        ["in Bonn", "in\u00a0Bonn", "in Bonn\u200b", "<p>in&nbsp;Bonn</p>", "<p>in</p><p>Bonn</p>"],
    ],
)
def test_typography_and_markup_make_no_second_answer(tmp_path, texts):
    rows = [["ID", "ItemID", "ItemType", "Was?"], *([str(n), "1", "essay", text] for n, text in enumerate(texts))]
    keys = [answer_key(response.text) for response in read_responses(save(tmp_path / "c.csv", rows))]
    assert keys == [answer_key(texts[0])] * len(texts)


def test_german_headers_describe_the_item(read):
    sitting = read(
        "TEILNEHMER;Aufgabe;Frage;Musterlösung;Antwort;Punkte;Sprache\na;1;Wo?;Köln | in Köln;Bonn;0,5;Deutsch\n"
    )
    (item,) = sitting.items
    assert (item.question, item.references, item.language) == ("Wo?", ("Köln", "in Köln"), "de")
    assert sitting.responses[0].score == 0.5


def test_without_students_each_row_is_a_person_and_without_items_the_stimulus_is_one(read):
    sitting = read("stimulus,response\nEr kommt.,Er kommt\nEr kommt.,er komt\n")
    assert triples(sitting) == [("#1", "Er kommt.", "Er kommt"), ("#2", "Er kommt.", "er komt")]
    assert sitting.anonymous
    assert sitting.items[0].kind is Kind.IMITATION


def test_a_single_column_keeps_its_commas(read):
    assert [r.text for r in read("Antwort\nja, gern\nnein, danke\nSumme\n").responses] == [
        "ja, gern",
        "nein, danke",
        "Summe",
    ]


def test_one_name_over_two_stimuli_is_two_items(read):
    sitting = read("item,stimulus,response\n1,Er kommt.,a\n1,Sie geht.,b\n1,er kommt,c\n")
    assert [response.item for response in sitting.responses] == ["1", "1 (2)", "1"]
    assert "several texts" in said(sitting)


def test_wide(read):
    sitting = read("Vorname,Name,Matrikelnummer,Klasse,Frage 1,Frage 2\nAnna,Li,0042,7b,x,\n")
    assert triples(sitting) == [("0042", "Frage 1", "x"), ("0042", "Frage 2", "")]
    assert sitting.people[0].name == "Anna Li"
    assert "“Klasse”" in said(sitting)


def test_the_user_names_columns(read):
    text = "wer,was,wie,auch\na,1,x,y\n"
    with pytest.raises(ColumnsNeeded) as needed:
        read(text)
    assert needed.value.headers == ("wer", "was", "wie", "auch")
    assert triples(read(text, columns={"student": "WER", "item": "was", "response": "wie"})) == [("a", "1", "x")]
    assert triples(read(text, columns={"student": "wer", "response": ["wie", "auch"]})) == [
        ("a", "wie", "x"),
        ("a", "auch", "y"),
    ]
    assert read("response,score\nx,B1\n", columns={"score": ""}).responses[0].score is None


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("", {}, r"a\.csv is empty"),
        ("student,item,response\n", {}, "no answers below"),
        ("student,item,answr\na,1,x\n", {}, "student, item, answr"),
        ("Anna,1,7\nBen,1,8\n", {}, "no column called"),
        ("item,response,response\n1,x,y\n", {}, "several columns"),
        ("item,response\n1,x\n", {"columns": {"response": "Text"}}, "no column “Text”"),
        ("item,response\n1,x\n", {"columns": {"colour": "item"}}, "not a column role"),
        ("item,response\n1,x\n", {"attempts": "best"}, "last, first, all"),
        ("item,response\n1,x\n\n,y\n", {}, r"a\.csv, row 4: the column “item” is empty"),
        ("item,response\n1,x\n1,ja, gern\n1,z\n", {}, "row 3 has more cells"),
        ('item,response\n1,"x\n1,y\n', {}, "row 2: a quotation mark"),
        ("item,response,score\n1,x,1\n1,y,gut\n", {}, "row 3: “gut”"),
        ("item,response,score\n1,x,1\n1,y,2\n", {"scale": "0; 0,5; 1"}, r"a\.csv, row 3: the score 2 .*Correct"),
        ("item,response,score,scale\n1,x,5,0-4\n", {}, "row 2: the score 5"),
    ],
)
def test_bad_input_names_the_place(read, text, options, message):
    with pytest.raises(InputError, match=message):
        read(text, **options)


def test_scales_come_from_scores_and_start_at_zero(read):
    sitting = read("item,response,score\n1,a,1\n2,a,3\n2,b,1\n3,a,NA\n")
    assert [item.scale for item in sitting.items][:2] == [Scale.parse("0-1"), Scale.parse("0-3")]
    assert read("item,response\n1,a\n").items[0].scale is None


def test_items_table_finds_moodle_s_questions_by_number_or_text(tmp_path):
    items = write(
        tmp_path / "items.csv",
        'Item;Referenz;Keywords;Skala;Gewicht\n1;Köln | Cologne;Köln, Stadt;"0; 0,5; 1";2\n'
        "Warum kommt Jonas zu spät?;Bus;;;\n9;x;;;\n",
    )
    sitting = read_sitting(SAMPLES / "moodle_de_full.xlsx", items=items, scale=[0, 1])
    first, second, third = sitting.items
    assert (first.references, first.keywords, first.weight) == (("Köln", "Cologne"), ("Köln", "Stadt"), 2)
    assert (first.scale.grades, second.scale.grades) == ((0, 0.5, 1), (0, 1))
    assert (second.references, third.references) == (("Bus",), ("007",))
    assert "row 4 of items.csv" in said(sitting)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("item,scale\n1,viel\n", r"items\.csv, row 2: “viel” is not a scale"),
        ("item,weight\n1,-1\n", "not a weight"),
        ("item,scale\n1,0-1\n1,0-2\n", "row 3: the item “1” stands twice"),
        ("item,colour\n1,red\n", "not an items table"),
        ("item,scale\n1,0-1\n", r"a\.csv, row 2: the score 2"),
    ],
)
def test_a_faulty_items_table(tmp_path, read, text, message):
    with pytest.raises(InputError, match=message):
        read("item,response,score\n1,x,2\n", items=write(tmp_path / "items.csv", text))


def test_read_table(tmp_path):
    table = read_table(write(tmp_path / "a.csv", "\ufeffstudent;points \n\nPrüfling 01;12,5\nPrüfling 02;\n"))
    assert table.column("Student") == ["Prüfling 01", "Prüfling 02"]
    assert table.grades("points") == [12.5, None]
    assert list(table.numbers) == [3, 4]


def test_a_sentence_typed_several_times_scores_once_and_is_written_out_as_typed(cli, tmp_path):
    stimulus = "Der Zug kommt heute später."
    typed = f"{stimulus} {stimulus} Der Zug;timeout"
    path = save(tmp_path / "a.csv", [["stimulus", "response"], [stimulus, typed]])
    cli("score", path, "--scorer", "rules", "-o", tmp_path / "out.csv")
    assert [response.text for response in read_responses(tmp_path / "out.csv")] == [typed]
    assert read_table(tmp_path / "out.csv").grades("score") == [4]


def test_inspect(cli, tmp_path):
    result = cli("inspect", SAMPLES / "canvas.csv", "--attempts", "first", "--scale", "0-2")
    assert "People: 6. Items: 3. Answers: 18" in result.stdout
    assert "row 6 of canvas.csv: a later attempt" in result.stdout
    assert "9001: Wo wohnt Mara?  [0; 1; 2]" in result.stdout
    path = write(tmp_path / "a.csv", "wer,wie\na,x\n")
    refused = cli("inspect", path)
    assert refused.exit_code == 1
    assert "--column response=NAME" in refused.stderr
    assert cli("inspect", path, "--column", "response=wie").exit_code == 0
    assert cli("inspect", path, "--column", "wie").exit_code == 2
    assert "cannot be read" in cli("inspect", tmp_path / "missing.csv").stderr


def test_footers_are_left_out_but_no_answer_that_resembles_one(read):
    sitting = read("Name,Wo?\nAnna,x\nSumme,\nExportiert am 1. Mai\n")
    assert triples(sitting) == [("Anna", "Wo?", "x")]
    assert "rows 3–4 of a.csv" in said(sitting)
    assert len(read("response,item\nx,1\nSumme,1\nErstellt wurde es 1990,1\n").responses) == 3


def test_a_plain_table_imports_no_heavy_library(tmp_path):
    (tmp_path / "a.csv").write_text("student,item,stimulus,response\n1,1,Es regnet.,es regnet\n", encoding="utf-8")
    code = "import sys, rotstift.tables as t; t.read_sitting('a.csv'); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True).split()
    assert not {"numpy", "scipy", "simplemma", "wordfreq", "jinja2", "xlsxwriter"} & set(loaded)


def test_an_items_table_whose_numbers_have_gained_a_point(tmp_path):
    items = write(tmp_path / "i.csv", "item,question\n1.0,Wo?\n")
    assert read_sitting(write(tmp_path / "a.csv", "item,response\n1,hier\n"), items=items).items[0].question == "Wo?"
