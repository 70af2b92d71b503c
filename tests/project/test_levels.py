import zipfile
from dataclasses import replace

import pytest
from outcomes import CLASS, PASS_FROM_TWO, TIME, class_of, grade_all, response_of
from sittings import PLACE, answer, grade_until_done, places, read_csv, sitting, true_grade

from rotstift.errors import InputError
from rotstift.project import Act, Project, acceptance, audits, export, queues, results
from rotstift.project.levels import place_learners
from rotstift.project.provisional import open_checks
from rotstift.project.queues import Queue
from rotstift.project.raters import OWNER
from rotstift.project.sending import cuts, missing
from rotstift.records import Scale


@pytest.fixture
def project(create):
    return grade_all(create(class_of(), **PASS_FROM_TWO))


def open_now(project):
    provisional = results(project).provisional
    return provisional, open_checks(project).waiting


def test_nothing_is_provisional_once_people_have_graded_everything(project):
    assert results(project).levels == {"a": "pass", "b": "pass", "c": "fail", "d": "fail"}
    assert (open_now(project), bool(open_checks(project))) == ((set(), {}), False)


def test_a_suggestion_gives_no_total_and_no_level_until_it_is_accepted(create):
    project = create(places("in Köln", "Bonn", "nicht in Köln"), levels=("fail", "pass"), cuts=(1,))
    project.decide(answer(project, "in Köln"), 1)
    assert results(project).levels == {"p0": "pass"}
    assert [found[:2] for found in place_learners(project).standings([1, 2]).values()] == [(1, 0), (0, 1)]
    acceptance.accept(project, project.sheet("place"))
    assert (len(results(project).levels), results(project).provisional) == (3, {"p1", "p2"})


def test_a_disagreement_makes_provisional_only_the_levels_that_it_decides(project):
    project.decide(answer(project, "nie", "time"), 0.5, rater=project.raters.add("B"))
    assert open_now(project) == ({"c"}, {Queue.CONFLICTS: 1})
    project.split(response_of(project, "c", "time"), 0)
    assert open_now(project) == (set(), {})


def test_disagreements_that_decide_a_level_only_together_count(project):
    rater = project.raters.add("B")
    project.decide(answer(project, "am Rhein"), 1, rater=rater)
    assert open_now(project)[0] == set()
    project.decide(answer(project, "nie", "time"), 0.5, rater=rater)
    assert open_now(project)[0] == {"c", "d"}


def test_an_answer_that_was_put_off_keeps_the_check_open(project):
    project.decide(answer(project, "um acht", "time"), None, act=Act.UNSURE, rater=project.raters.add("B"))
    assert open_now(project) == ({"a", "b"}, {Queue.UNSURE: 2})
    project.decide(answer(project, "um acht", "time"), 1, act=Act.SETTLE)
    project.decide(answer(project, "Bonn"), None, act=Act.UNSURE)
    assert (open_now(project), open_checks(project).unplaced) == ((set(), {Queue.UNSURE: 1}), 1)
    assert queues.waiting(project, Queue.PLACEMENT, OWNER) == []


def test_a_grade_that_needs_another_look_makes_levels_provisional(project):
    project.define([replace(PLACE, scale=Scale.of([0, 0.25, 0.5, 1]))])
    project.configure(cuts=(2.5,))
    assert open_now(project) == ({"a", "b"}, {Queue.OUTDATED: 2})


def test_levels_are_provisional_while_the_placement_queue_or_an_audit_is_open(demo):
    demo.configure(target=0.8, levels=("A", "B", "C"), cuts=(8, 13))
    grade_until_done(demo)
    early = results(demo)
    assert list(open_checks(demo).waiting) == [Queue.PLACEMENT]
    while queue := queues.waiting(demo, Queue.PLACEMENT, OWNER):
        demo.decide(queue[0], true_grade(demo, queue[0]))
        grade_until_done(demo)
    final = results(demo)
    moved = {student for student, level in final.levels.items() if early.levels[student] != level}
    assert moved and moved <= early.provisional < set(early.levels)
    assert not final.provisional

    audits.start(demo, demo.included)
    sampled = {demo.people[row.person].id for found in audits.pending(demo) for row in found.rows}
    provisional, waiting = open_now(demo)
    assert provisional and provisional < sampled and list(waiting) == [Queue.AUDIT]


@pytest.mark.parametrize("cut", [3.5, 0, -1])
def test_a_cut_that_leaves_a_level_out_of_reach_is_refused(project, cut):
    with pytest.raises(InputError, match="totals run from 0 to 3"):
        project.configure(cuts=(cut,))
    project.configure(cuts=(3,))
    assert results(project).levels["a"] == "pass"


def test_a_project_whose_cuts_no_longer_fit_opens_and_says_so(project, tmp_path):
    project.define([replace(TIME, weight=0.5)])
    project.close()
    with Project(project.path) as again:
        again.configure(title="Spring")
        assert "nobody can get" in str(export(again, tmp_path / "out.csv").notes[-1])


def test_the_range_of_totals_is_that_of_one_list(create, tmp_path):
    project = grade_all(create(class_of({"a": ("in Köln", None), "b": (None, "um acht")})))
    assert (cuts.total_range(project.included, project.settings), missing.lacking(project)) == ((0, 2), {})
    receipt = export(project, tmp_path / "out.csv", "moodle")
    assert [row["Points"] for row in read_csv(tmp_path / "out.csv")] == ["1", "2"]
    assert "at most 1 points for some, and 2 for others" in str(receipt.notes[-1])


@pytest.mark.parametrize(
    ("meaning", "total", "level", "feedback"),
    [
        ("open", "", "", "No total yet"),
        ("blank", "1", "fail", "Total: 1 / 3"),
        ("unasked", "1", "fail", "Total: 1 / 1"),
    ],
)
def test_a_missing_row_means_what_the_owner_says(create, tmp_path, meaning, total, level, feedback):
    project = grade_all(create(class_of(CLASS | {"e": ("in Köln", None)}), missing=meaning, **PASS_FROM_TWO))
    project.decide(answer(project, "in Köln"), 1, rater=project.raters.add("B"))
    for layout in ("tidy", "totals"):
        assert any("“e” (time)" in str(note) for note in export(project, tmp_path / "out.csv", layout).notes)
    row = read_csv(tmp_path / "out.csv")[-1]
    assert (row["total"], row["level"]) == (total, level)
    assert place_learners(project).placed.tolist() == [True] * 4 + [bool(total)]
    export(project, tmp_path / "out.zip", "feedback")
    with zipfile.ZipFile(tmp_path / "out.zip") as archive:
        assert feedback in archive.read("feedback-anna-li-e.html").decode()


def test_a_missing_mark_that_counts_as_blank_is_the_worst(create):
    items = [replace(item, scale=Scale.parse("6-1"), weight=1) for item in (PLACE, TIME)]
    project = create(sitting(("a", "place", ""), ("a", "time", ""), ("b", "place", ""), items=items), missing="blank")
    assert results(project).totals()["b"].points == place_learners(project).standings([2])[2].points == 12


def test_a_random_draw_that_fell_on_an_item_which_is_left_out_is_no_gap(create):
    items = [PLACE, TIME, replace(TIME, id="choice", included=False)]
    rows = [("a", "place", "x"), ("a", "time", "x"), ("b", "place", "x"), ("b", "choice", "x")]
    assert missing.lacking(create(sitting(*rows, items=items))) == {}
