import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from outcomes import CLASS, PASS_FROM_TWO, TIME, class_of, grade_all, response_of
from sittings import answer, places, read_csv

from rotstift.project import Act, Project, acceptance, appeals, export, moves
from rotstift.project.sending import exports
from rotstift.records import Grade, Source
from rotstift.tables import EXPORTS


@pytest.fixture
def project(create):
    return grade_all(create(class_of(), **PASS_FROM_TWO))


@pytest.fixture
def send(tmp_path):
    """Export, and return each move's learner, kind and two values. All three ways to the list must agree."""

    def run(project, layout):
        project.prepare()
        pending = moves.pending(project, layout)
        receipt = export(project, tmp_path / f"out{EXPORTS[layout].suffixes[0]}", layout)
        assert pending == receipt.moves == moves.sent_in(project, receipt.snapshot)
        return [(move.student, move.what, move.before, move.after) for move in receipt.moves]

    return run


APPEAL = [("b", "grade", 1, 0.5), ("b", "total", 2, 1), ("b", "level", "pass", "fail")]


def test_each_destination_has_its_own_baseline(project, send):
    assert send(project, "moodle") == send(project, "tidy") == []
    project.split(response_of(project, "b", "time"), 0.5)
    assert send(project, "feedback") == []
    assert {layout: len(moved) for layout, moved in moves.by_destination(project).items()} == {
        "feedback": 0,
        "tidy": 1,
        "moodle": 3,
    }
    assert send(project, "moodle") == APPEAL
    assert send(project, "moodle") == []
    assert send(project, "tidy") == APPEAL[:1]


def test_someone_left_out_of_a_moodle_file_keeps_the_earlier_value_there(project, send, tmp_path):
    send(project, "moodle")
    project.decide(answer(project, "Bonn"), None, act=Act.UNSURE)
    receipt = export(project, tmp_path / "second.csv", "moodle")
    assert (receipt.moves, len(read_csv(tmp_path / "second.csv"))) == ([], 3)
    assert any("keeps the total of an earlier one: “b”" in str(note) for note in receipt.notes)
    assert [len(appeals.record(project, person)[0].sent) for person in (1, 2)] == [2, 1]
    assert appeals.sent_total(project, 2)[1:] == (2, "pass")

    project.decide(answer(project, "Bonn"), 0.5)
    assert send(project, "moodle") == [("b", "grade", 0, 0.5), ("b", "total", 2, 2.5)]


def test_someone_whom_moodle_cannot_match_is_not_recorded_as_sent(create, send):
    found = class_of()
    project = grade_all(create(replace(found, people=[replace(found.people[0], details={}), *found.people[1:]])))
    send(project, "moodle")
    assert (appeals.sent_total(project, 1), appeals.record(project, 1)[0].sent) == (None, [])
    assert appeals.sent_total(project, 2).points == 2


def test_latecomers_and_first_levels_are_listed(create, send):
    project = grade_all(create(class_of(), language="de"))
    send(project, "totals")
    project.configure(**PASS_FROM_TWO)
    project.add(class_of(CLASS | {"late": CLASS["a"]}))
    assert send(project, "totals")[3:] == [
        ("d", "level", None, "fail"),
        ("late", "new", None, 3),
        ("late", "level", None, "pass"),
    ]


def test_new_cuts_move_nothing_in_a_file_without_levels(project, send):
    send(project, "canvas"), send(project, "moodle")
    project.configure(cuts=(2.5,))
    assert (send(project, "canvas"), send(project, "moodle")) == ([], [("b", "level", "pass", "fail")])


def test_new_weight_is_listed_though_no_grade_moved(project, send):
    send(project, "long")
    project.define([replace(TIME, weight=1.5)])
    assert send(project, "long") == [("a", "total", 3, 2.5), ("b", "total", 2, 1.5), ("b", "level", "pass", "fail")]


def test_answer_that_a_later_import_replaced_is_compared_with_what_was_sent(project, send):
    send(project, "long")
    project.add(class_of(CLASS | {"d": ("Köln", "nie")}))
    project.add(class_of(CLASS | {"d": ("in Köln", "nie")}))
    assert send(project, "long") == [("d", "grade", 0.5, 1), ("d", "total", 0.5, 1)]


def test_a_suggestion_is_recorded_as_each_file_had_it(create, send):
    project = create(places("in Köln", "in Koeln", "Bonn", "nicht in Köln"))
    project.decide(answer(project, "in Köln"), 1)
    send(project, "long"), send(project, "wide")
    assert [sent.grade for sent in appeals.record(project, 2)[0].sent] == [
        Grade(1, Source.INFERRED, suggested=True),
        Grade(None, Source.UNGRADED),
    ]
    assert (appeals.sent_total(project, 2).points, send(project, "long")) == (None, [])

    acceptance.accept(project, project.sheet("place"))
    assert send(project, "long")[:1] == [("p1", "total", None, 1)]
    assert send(project, "wide")[:2] == [("p1", "grade", None, 1), ("p1", "total", None, 1)]


def test_the_list_marks_a_provisional_level(project, send, tmp_path):
    send(project, "totals")
    project.decide(answer(project, "nie", "time"), 0.5)
    project.decide(answer(project, "nie", "time"), 0, rater=project.raters.add("B"))
    moves.write(moves.pending(project), tmp_path / "moved.csv")
    [level] = [row for row in read_csv(tmp_path / "moved.csv") if row["what"] == "level"]
    assert [level[name] for name in ("student", "after", "provisional", "was_provisional")] == ["c", "pass", "yes", ""]


def test_an_earlier_formats_moodle_export_holds_only_those_who_had_a_total(project, send):
    send(project, "totals"), send(project, "totals"), send(project, "totals")
    project.store.write("UPDATE snapshots SET per_destination = 0, layout = 'moodle' WHERE id > 1")
    project.store.write("UPDATE sent_totals SET points = NULL, level = '' WHERE person = 2 AND snapshot = 3")
    assert [snapshot.moved for snapshot in exports.history(project)] == [0, 0, None]
    assert [len(appeals.record(project, person)[0].sent) for person in (1, 2)] == [3, 2]
    assert send(project, "moodle") == []


@pytest.mark.parametrize("version", [1, 2])
def test_stored_snapshots_are_the_baseline_after_an_upgrade(tmp_path, version):
    with Project(shutil.copy(Path(__file__).parent / "samples" / f"format-{version}.rotstift", tmp_path)) as project:
        project.prepare()
        for sheet in project.included:
            acceptance.accept(project, sheet)
        moved = [move[2:7] for move in moves.pending(project) if move.student == "Demo 01" and move.item == "Wohnort"]
        assert [(move[0], *move[3:]) for move in moved] == [("grade", 1, 0.5)]
        assert not any(move.what == "new" for move in moves.pending(project))
