import json

import pytest

from rotstift import read_sitting
from rotstift.project import Project

SCORES = """\
student,item,L1,score,score2,auto
a,1,fr,8,8,9
a,2,fr,4,NA,4
b,1,ar,6,5,5
b,2,ar,3,3,12
c,1,ar,,2,2
"""


@pytest.fixture
def run(cli, tmp_path):
    def run(*options, text=SCORES, encoding="utf-8"):
        path = tmp_path / "scores.csv"
        path.write_text(text, encoding=encoding)
        return cli("evaluate", path, "--gold", "score", "--predicted", "auto", *options)

    return run


def test_json_stands_alone_on_standard_output(run, tmp_path):
    found = json.loads(run("--json", "-o", tmp_path / "report.html").stdout, parse_constant=pytest.fail)
    assert (found["accuracy"], found["qwk"]) == (0.25, pytest.approx(-0.0921052632))
    assert "Validity report" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_columns_are_guessed_and_named(run):
    summary = run().stdout
    for line in ("Further raters: column score2", "People: column student", "Items: column item", "Groups: column L1"):
        assert line in summary
    assert "QWK is -0.09; it should be at least 0.70." in summary


def test_a_guess_can_be_switched_off(run):
    found = json.loads(run("--json", "--second=", "--group=", "--student=").stdout)
    assert (found["raters"], found["groups"], found["counts"]["people"]) == (None, None, None)


def test_a_german_spreadsheet_gives_the_same_figures(run):
    plain = run("--json", text="item,score,auto\nHören,0.5,0.5\nHören,1,0\nHören,0,0\n")
    german = run("--json", text="item;score;auto\r\nHören;0,5;0,5\r\nHören;1;0\r\nHören;0;0\r\n", encoding="cp1252")
    assert json.loads(german.stdout) == json.loads(plain.stdout)


def test_scales_come_from_options_or_from_a_column(run):
    text = "item,scale,score,auto\nx,0-4,0,1\nx,,4,4\ny,0; 0.5; 1,0,1\n"

    def scales(*options):
        return [scale["grades"] for scale in json.loads(run("--json", *options, text=text).stdout)["scales"]]

    assert scales() == [[0, 1, 2, 3, 4], [0, 0.5, 1]]
    assert scales("--scale", "0-5", "--scale", "y=0-1") == [[0, 1, 2, 3, 4, 5], [0, 1]]


@pytest.mark.parametrize(
    ("options", "text", "cause"),
    [
        (["--scale", "0-10"], SCORES, "row 5: the score 12 is not on the scale"),
        (["--scale", "9=0-12"], SCORES, "no item “9”"),
        (["--group", "land"], SCORES, "no column “land”"),
        (["--second", "auto"], SCORES, "named for two scorers"),
        (["--gold="], SCORES, "'score2', 'auto'"),
        ([], "score,auto\n1,1\ngood,1\n", "row 3: “good”"),
        ([], "item,scale,score,auto\nx,0-4,0,1\nx,0-2,1,1\n", "row 3: This item has another scale"),
        ([], "score,auto\n" + "".join(f"1,{number / 999}\n" for number in range(200)), "“auto”: The scores take 200"),
    ],
    ids=range(8),
)
def test_bad_input_names_its_cause(run, options, text, cause):
    result = run(*options, text=text)
    assert (result.exit_code != 0, result.stdout) == (True, "")
    assert cause in result.stderr


def test_the_report_never_replaces_its_input(run, tmp_path):
    assert run("-o", tmp_path / "scores.csv").exit_code != 0
    assert (tmp_path / "scores.csv").read_text(encoding="utf-8") == SCORES


def test_a_stimulus_column_brings_deviations(run):
    rows = [f"{name},Wir fahren mit dem Zug.,Wir fahren mit den Zug.,2,2" for name in "ab"]
    text = "\n".join(["student,stimulus,response,score,auto", *rows])
    deviations = json.loads(run("--json", text=text).stdout)["deviations"]
    assert deviations["items"][0]["most_frequent"] == [
        {"category": "wrong_form", "expected": "dem", "found": "den", "responses": 2}
    ]
    assert [learner["name"] for learner in deviations["learners"]] == ["a", "b"]
    assert json.loads(run("--json", "--no-deviations", text=text).stdout)["deviations"] is None


def test_a_language_without_a_rubric_costs_only_the_deviations(run):
    text = "stimulus,response,language,score,auto\nIl pleut.,Il pleut.,fr,4,4\n"
    found = json.loads(run("--json", text=text).stdout)
    assert found["accuracy"] == 1
    assert "cannot score the language French (fr)" in found["notes"][0]
    assert run("--language", "fr", text=text).exit_code == 1


def test_labels_typed_in_two_ways_are_one(run):
    text = "item,L1,score,auto\nQ 1,Türkisch,1,1\nQ\xa01 ,tu\u0308rkisch,0,1\nQ 1,Polnisch,0,0\n"
    found = json.loads(run("--json", text=text).stdout)
    assert [(part["name"], part["n"]) for part in found["items"] + found["groups"]] == [
        ("Q 1", 3),
        ("Türkisch", 2),
        ("Polnisch", 1),
    ]


def test_a_project_is_evaluated_without_naming_columns(cli, tmp_path):
    table, path = tmp_path / "sitting.csv", tmp_path / "sitting.rotstift"
    rows = ["a,1,Der Zug kommt.,Der Zug kommt.,4", "b,1,Der Zug kommt.,Der Zug kommt.,4", "c,1,Der Zug kommt.,Hund,1"]
    table.write_text("\n".join(["student,item,stimulus,response,score", *rows]), encoding="utf-8")
    Project.create(path, read_sitting(table), scorer="rules").close()
    assert json.loads(cli("evaluate", path, "--json").stdout)["accuracy"] == pytest.approx(2 / 3)
    assert "Leave out --gold" in cli("evaluate", path, "--gold", "score").stderr


def test_a_row_of_sums_and_a_repeated_header_are_no_responses(cli, tmp_path):
    path = tmp_path / "a.csv"
    path.write_text("student,gold,auto\na,0,0\nb,1,1\nstudent,gold,auto\nc,1,0\nSumme,2,1\n", encoding="utf-8")
    figures = json.loads(cli("evaluate", path, "--gold", "gold", "--predicted", "auto", "--json").stdout)
    assert (figures["n"], figures["accuracy"]) == (3, pytest.approx(2 / 3))
    assert "Left out row 6 of a.csv: a line above or below the answers." in figures["notes"]
