import subprocess
import sys
from pathlib import Path

import pytest
from sittings import answer, read_csv

from rotstift.project import Project, acceptance

HEAVY = ["numpy", "scipy", "sklearn", "matplotlib", "ctranslate2", "torch", "spacy", "simplemma", "starlette"]
QUICK = ("--no-embeddings", "--scorer", "rules")
FIRST = "student,item,response,score\n0042,1,NA,1\n007,1,Bonn,0\n"


@pytest.fixture
def grade(cli, tmp_path, monkeypatch):
    """Run `grade` on a file, up to the moment at which it would serve the page."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("rotstift.web.serve", lambda *_, **__: None)

    def run(content, *options):
        (tmp_path / "test.csv").write_text(content, encoding="utf-8")
        return cli("grade", "test.csv", *QUICK, *options)

    return run


def exported(cli, path):
    assert cli("export", "test.rotstift", "-o", path).exit_code == 0
    return [(row["student"], row["response"], row["score"], row["source"]) for row in read_csv(path)]


def test_ungraded_is_exported_as_empty_and_the_score_column_decides_nothing(grade, cli, tmp_path):
    assert grade(FIRST).exit_code == 0
    assert exported(cli, tmp_path / "out.csv") == [("0042", "NA", "", "ungraded"), ("007", "Bonn", "", "ungraded")]


def test_score_column_decides_on_request(grade, cli, tmp_path):
    grade(FIRST, "--use-scores")
    assert exported(cli, tmp_path / "out.csv") == [("0042", "NA", "1", "rater"), ("007", "Bonn", "0", "rater")]
    assert "done" in cli("status", "test.rotstift").stdout


def test_later_export_is_added_and_moved_grades_are_listed(grade, cli, tmp_path):
    grade(FIRST, "--use-scores")
    exported(cli, tmp_path / "out.csv")
    result = grade("student,item,response\n0042,1,NA\n007,1,NA\nlate,1,Bonn\n")
    assert "New people: 1." in result.stderr and "“Bonn” is now “NA”" in result.stderr
    assert [row[2] for row in exported(cli, tmp_path / "out.csv")] == ["1", "1", "0"]
    assert [
        (row["student"], row["what"], row["before"], row["after"]) for row in read_csv(tmp_path / "out.moved-2.csv")
    ] == [
        ("007", "grade", "0", "1"),
        ("007", "total", "0", "1"),
        ("late", "new", "", "0"),
    ]


@pytest.fixture
def one_decision(grade):
    """Two items on which only `in Köln` was graded."""
    texts = ["in Köln", "Bonn", "nicht in Köln"]
    rows = (f"p{at}@x.de,{item},Wo wohnt sie?,{text}\n" for item in "12" for at, text in enumerate(texts))
    grade("email,item,question,response\n" + "".join(rows))
    with Project("test.rotstift") as project:
        for item in "12":
            project.decide(answer(project, "in Köln", item), 1)


def to_moodle(cli, *options):
    result = cli("export", "test.rotstift", "-o", "moodle.csv", "--layout", "moodle", *options)
    return result.stderr, [row["Email address"] for row in read_csv(Path("moodle.csv"))]


def acceptances():
    with Project("test.rotstift") as project:
        return [len(acceptance.history(project, sheet)) for sheet in project.included]


def test_guesses_reach_moodle_only_once_their_items_are_accepted(one_decision, cli):
    said, sent = to_moodle(cli)
    assert (sent, "“1”, “2”" in said, "--accept" in said) == (["p0@x.de"], True, True)
    said, sent = to_moodle(cli, "--accept", "1")
    assert (sent, "count as ungraded: “2”." in said, acceptances()) == (["p0@x.de"], True, [1, 0])
    said, sent = to_moodle(cli, "--accept-all")
    assert (len(sent), "suggestions" in said, acceptances()) == (3, False, [1, 1])


@pytest.mark.parametrize(
    ("options", "words"), [(("-o", "a.csv", "--accept", "3"), "held back: “1”, “2”"), (("-o", "a.txt"), ".csv")]
)
def test_a_mistyped_export_accepts_nothing(one_decision, cli, options, words):
    result = cli("export", "test.rotstift", "--accept", "1", *options)
    assert (result.exit_code != 0, words in result.stderr, acceptances()) == (True, True, [0, 0])


def test_nothing_is_accepted_behind_the_back_of_an_open_page(one_decision, cli):
    with Project("test.rotstift"):
        assert "Use that one" in cli("export", "test.rotstift", "-o", "a.csv", "--accept-all").stderr
    assert acceptances() == [0, 0]


def test_missing_rows_hold_a_total_back_until_the_owner_says_what_they_mean(grade, cli):
    grade("email,item,response,score\na@x.de,1,Bonn,1\na@x.de,2,Ulm,1\nb@x.de,1,Bonn,1\n", "--use-scores")
    said, sent = to_moodle(cli)
    assert (sent, "“b@x.de” (2)" in said, "--missing" in said) == (["a@x.de"], True, True)
    assert to_moodle(cli, "--missing", "blank")[1] == to_moodle(cli)[1] == ["a@x.de", "b@x.de"]


def test_next_terms_file_of_the_same_name_is_not_mixed_in(grade):
    grade(FIRST)
    result = grade("student,item,response\nnew,1,Ulm\n007,1,Retaken\n")
    assert (result.exit_code, "--project" in result.stderr) == (1, True)


def test_settings_are_stored_and_a_budget_means_the_papers_method(grade, cli):
    grade(FIRST, "--budget", "40%", "--target", "0.9")
    assert cli("grade", "test.rotstift").exit_code == 0
    with Project("test.rotstift") as project:
        assert (project.settings.method, project.settings.budget, project.settings.target) == ("paper", 0.4, 0.9)


def test_earlier_project_is_reused(grade):
    content = "student,item,question,response,score\na,1,Wo?,Bonn,0\nb,1,Wo?,Ulm,1\n"
    grade(content, "--use-scores", "--project", "spring.rotstift")
    assert (
        "1 = 1 (the same item) Answers with an earlier grade: 2." in grade(content, "--reuse", "spring.rotstift").stderr
    )
    with Project("test.rotstift") as project:
        assert project.sheet("1").grades.value(answer(project, "Ulm", "1")) == 1


@pytest.mark.parametrize(
    ("content", "options", "words"),
    [
        ("", (), ["test.csv", "empty"]),
        ("student,item\na,1\n", (), ["test.csv", "--column"]),
        (FIRST.replace(",0\n", ",7\n"), ("--scale", "0-1"), ["test.csv", "row 3"]),
        (FIRST, ("--target", "20%"), ["between 50% and 100%"]),
        (FIRST, ("--rubric", "missing.toml"), ["missing.toml"]),
    ],
)
def test_bad_input_is_explained_and_nothing_is_written(grade, tmp_path, content, options, words):
    result = grade(content, *options)
    assert result.exit_code != 0
    assert [word for word in words if word not in result.stderr] == []
    assert [file.name for file in tmp_path.iterdir()] == ["test.csv"]


@pytest.mark.parametrize("output", ["test.rotstift", "test.csv"])
def test_export_never_replaces_the_project_or_its_input(grade, cli, tmp_path, output):
    grade(FIRST)
    before = (tmp_path / output).read_bytes()
    assert cli("export", "test.rotstift", "-o", output).exit_code == 1
    assert (tmp_path / output).read_bytes() == before


@pytest.mark.parametrize(
    "code", ["import rotstift", "from rotstift.cli import main; main(['--help'], standalone_mode=False)"]
)
def test_import_and_help_load_no_model_or_numeric_library(code):
    check = f"{code}\nimport sys\nsys.exit(' '.join(sorted(set({HEAVY}) & set(sys.modules))) or 0)"
    result = subprocess.run([sys.executable, "-c", check], capture_output=True, encoding="utf-8", check=False)
    assert (result.returncode, result.stderr) == (0, "")


def test_rule_for_attempts_is_remembered_and_can_be_changed_back(grade, cli, tmp_path):
    header = "Surname,First name,Email address,State,Started on,Completed,Time taken,Grade/1.00,Response 1\n"
    row = "A,B,a@example.org,Finished,{0} October 2025  10:00 AM,{0} October 2025  10:05 AM,5 mins,0.00,{1}\n"
    content, counted = header + row.format(6, "Bonn") + row.format(7, "Ulm"), []
    for options in (["--attempts", "first"], [], ["--attempts", "last"], ["--attempts", "first"]):
        grade(content, *options)
        counted += [row[1] for row in exported(cli, tmp_path / "out.csv")]
    assert counted == ["Bonn", "Bonn", "Ulm", "Bonn"]
