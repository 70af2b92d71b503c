"""Later exports, undo and merges on the command line."""

import shutil
from pathlib import Path

import pytest

from rotstift.project import Project

EXPORTS = Path(__file__).parents[1] / "project" / "exports"


@pytest.fixture
def grade(cli, tmp_path, monkeypatch):
    """Run `grade` on one of the exports, or on a text, saved as export.csv."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("rotstift.web.serve", lambda *_, **__: None)

    def run(content, *options):
        if content.endswith(".csv"):
            shutil.copy(EXPORTS / content, "export.csv")
        else:
            Path("export.csv").write_text(content, encoding="utf-8")
        return cli("grade", "export.csv", "--no-embeddings", "--language", "de", *options)

    return run


def answers():
    with Project("export.rotstift") as project:
        return [[answer.text for answer in sheet.answers] for sheet in project.sheets.values()]


def test_next_weeks_quiz_stops_the_command_and_can_be_undone_if_it_is_added(grade, cli):
    grade("week1.csv")
    before = answers()
    for options in ((), ("--project", "export.rotstift")):
        stopped = grade("week2.csv", *options)
        assert (stopped.exit_code, answers()) == (1, before)
        assert all(words in stopped.stderr for words in ("replace most", "--project NEW", "--add", "“ein Hund”"))
    assert "--undo 2" in grade("week2.csv", "--add").stderr
    assert answers() != before
    assert "Import of export.csv  [undone]" in cli("imports", "export.rotstift", "--undo", "2").stdout
    assert answers() == before
    cli("imports", "export.rotstift", "--restore", "2")
    assert "imported before" not in grade("week1.csv", "--add").stderr
    assert answers() == before


def test_latecomers_are_read_by_the_stored_plan_and_a_changed_reference_is_named(grade):
    grade("item;wer;was\n1;a;Bonn\n1;b;Ulm\n", "--column", "student=wer", "--column", "response=was")
    Path("items.csv").write_text("item,reference\n1,in Kiel\n", encoding="utf-8")
    said = grade("item;wer;was\n1;a;Bonn\n1;b;Ulm\n1;c;Kiel\n", "--items", "items.csv").stderr
    assert "New people: 1." in said and "Item 1, reference answers: “–” is now “in Kiel”" in said


def test_learners_and_items_are_merged_by_their_ids(grade, cli):
    grade("student,item,response\na,1,Bonn\na,2,\nb,1,\nb,2,Ulm\n")
    assert "Item “2” merged into “1”" in cli("imports", "export.rotstift", "--merge-items", "1", "2").stdout
    cli("imports", "export.rotstift", "--merge-learners", "b", "a")
    assert answers() == [["Ulm"]]
    assert "no learner with the id “x”" in cli("imports", "export.rotstift", "--merge-learners", "b", "x").stderr
