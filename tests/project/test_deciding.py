from dataclasses import replace

import pytest
from sittings import PLACE, answer, demo_project, grades, places, sitting, true_grade

from rotstift.errors import InputError
from rotstift.models import sentence_encoder
from rotstift.project import Act, Project, queues
from rotstift.project.queues import Queue
from rotstift.project.raters import OWNER
from rotstift.records import MAX_AUTOMATIC_CHARACTERS, Grade, Scale, Source


def test_every_grade_says_where_it_came_from(create):
    texts = ["in Köln", "In Köln.", "Köln", "in Koeln", ""]
    rows = [(f"p{number}", "place", text) for number, text in enumerate(texts)]
    project = create(sitting(*rows, ("p0", "sentence", "Der Zug kommt heute später.")))
    project.define([replace(PLACE, references=())])
    assert grades(project)["p0", "place"] == Grade(None, Source.UNGRADED)

    project.decide(answer(project, "in Köln"), 1, comment="Gut.", group=[answer(project, "Köln")])

    found = grades(project)
    assert found["p0", "place"] == found["p1", "place"] == Grade(1, Source.RATER, rater="Owner", comment="Gut.")
    assert found["p2", "place"] == Grade(1, Source.GROUP, rater="Owner", comment="Gut.")
    assert (found["p3", "place"].value, found["p3", "place"].source) == (1, Source.INFERRED)
    assert found["p4", "place"] == Grade(0, Source.BLANK)
    assert (found["p0", "sentence"].value, found["p0", "sentence"].source) == (4, Source.AUTOMATIC)


def test_grade_off_the_scale_is_refused(create):
    project = create(places("in Köln"))
    with pytest.raises(InputError, match=r"0; 0\.5; 1"):
        project.decide(answer(project, "in Köln"), 2)
    assert project.last_batch() == []


def test_undo_takes_back_one_key_press_of_ones_own(create):
    project = create(places("in Köln", "Köln", "Bonn"))
    other = project.raters.add("B")
    project.decide(answer(project, "in Köln"), 0)
    project.decide(answer(project, "in Köln"), 1, group=[answer(project, "Köln")])
    project.decide(answer(project, "Bonn"), 0.5, rater=other)

    assert len(project.undo()) == 2

    found = grades(project)
    assert (found["p0", "place"].value, found["p1", "place"].source) == (0, Source.INFERRED)
    assert found["p2", "place"] == Grade(0.5, Source.RATER, rater="B")
    assert len(project.undo()) == 1
    assert project.undo() == []


def test_request_sent_twice_is_one_decision(create):
    project = create(places("in Köln"))
    for _ in range(2):
        project.decide(answer(project, "in Köln"), 1)
    assert project.store.value("SELECT count(*) FROM decisions") == 1


def test_group_does_not_replace_a_single_decision(create):
    project = create(places("in Köln", "nicht in Köln"))
    project.decide(answer(project, "nicht in Köln"), 0)
    project.decide(answer(project, "in Köln"), 1, group=[answer(project, "nicht in Köln")])
    assert grades(project)["p1", "place"] == Grade(0, Source.RATER, rater="Owner")


@pytest.mark.parametrize("act", [Act.PULL_OUT, Act.UNSURE])
def test_answer_that_was_held_back_inherits_no_grade(create, act):
    project = create(places("in Köln", "im Köln"))
    project.decide(answer(project, "im Köln"), None, act=act)
    project.decide(answer(project, "in Köln"), 1)
    sheet = project.sheet("place")
    assert grades(project)["p1", "place"] == Grade(None, Source.UNGRADED)
    assert not sheet.status.done
    assert sheet.next() == (answer(project, "im Köln") if act is Act.PULL_OUT else None)
    assert len(queues.waiting(project, Queue.UNSURE, OWNER)) == (act is Act.UNSURE)


def test_two_raters_never_overwrite_each_other(create):
    project = create(places("mit Freundin"))
    first, second = project.raters.add("A"), project.raters.add("B")
    disputed = answer(project, "mit Freundin")
    project.decide(disputed, 0.5, rater=first)
    project.decide(disputed, 1, rater=second)

    assert [opinion.grade for opinion in project.sheet("place").verdict(disputed).opinions] == [0.5, 1]
    assert queues.waiting(project, Queue.CONFLICTS, OWNER) == [disputed]
    assert grades(project)["p0", "place"].value == 0.5

    project.decide(disputed, 1, act=Act.SETTLE)
    assert queues.waiting(project, Queue.CONFLICTS, OWNER) == []
    assert grades(project)["p0", "place"] == Grade(1, Source.RATER, rater="Owner")
    assert len(project.sheet("place").histories[disputed.index]) == 3


def test_new_scale_keeps_decisions_and_asks_for_another_look(create):
    project = create(places("in Köln", "am Rhein"))
    project.decide(answer(project, "in Köln"), 1)
    project.decide(answer(project, "am Rhein"), 0.5)

    project.define([replace(PLACE, scale=Scale.of([0, 1]))])
    assert [grade.value for grade in grades(project).values()] == [1, None]
    assert [found.text for found in queues.waiting(project, Queue.OUTDATED, OWNER)] == ["am Rhein", "in Köln"]

    project.define([PLACE])
    assert [grade.value for grade in grades(project).values()] == [1, 0.5]
    assert queues.waiting(project, Queue.OUTDATED, OWNER) == []


def test_correction_survives_latecomers_rescoring_and_another_rubric(create):
    wrong = "Die Zug kommt heute später."
    project = create(sitting(("a", "sentence", wrong)))
    assert grades(project)["a", "sentence"].value == 2
    project.decide(answer(project, wrong, "sentence"), 3)

    project.add(sitting(("a", "sentence", wrong), ("late", "sentence", f" {wrong}")))
    project.configure(rubric="ortega")
    assert len(queues.waiting(project, Queue.OUTDATED, OWNER)) == 1
    project.configure(rubric="weit")

    assert set(grades(project).values()) == {Grade(3, Source.RATER, rater="Owner")}


def test_merging_two_answers_by_a_setting_loses_neither_decision(create):
    project = create(places("Maße", "Masse"))
    project.decide(answer(project, "Maße"), 1)
    project.decide(answer(project, "Masse"), 0)
    project.configure(fold_sharp_s=True)
    assert len(queues.waiting(project, Queue.CONFLICTS, OWNER)) == 1
    project.configure(fold_sharp_s=False)
    assert [grade.value for grade in grades(project).values()] == [1, 0]


def test_split_response_keeps_its_own_grade(create):
    project = create(places("in Köln", "in Köln"))
    shared = answer(project, "in Köln")
    project.split(shared.rows[1].id, 0.5, comment="Appeal")
    project.decide(shared, 1)
    assert [(grade.value, grade.comment) for grade in grades(project).values()] == [(1, ""), (0.5, "Appeal")]


@pytest.mark.parametrize("with_a_decision", [False, True])
def test_response_can_give_up_its_own_grade(create, with_a_decision):
    project = create(places("in Köln", "in Köln"))
    shared = answer(project, "in Köln")
    project.decide(shared, 1)
    project.split(own := shared.rows[1].id, 0.5)
    if with_a_decision:
        project.decide(shared, 0, rejoin=[own])
    else:
        project.rejoin(own)
    assert {grade.value for grade in grades(project).values()} == {0 if with_a_decision else 1}
    project.undo()
    assert [grade.value for grade in grades(project).values()] == [1, 0.5]


def test_putting_off_suspends_ones_own_grade_but_not_anothers(create):
    project = create(places("in Köln", "Bonn"))
    project.decide(answer(project, "in Köln"), 1)
    project.decide(answer(project, "Bonn"), 0, rater=project.raters.add("B"))
    for found in project.sheet("place").answers:
        project.decide(found, None, act=Act.UNSURE)
    assert [grade.value for grade in grades(project).values()] == [None, 0]


def test_disputed_grade_is_flagged_and_an_overruled_comment_reaches_no_learner(create):
    project = create(places("in Köln"))
    disputed = answer(project, "in Köln")
    project.decide(disputed, 0, rater=project.raters.add("A"), comment="Wrong.")
    project.decide(disputed, 1, rater=project.raters.add("B"))
    assert grades(project)["p0", "place"].disputed
    project.decide(disputed, 1, act=Act.SETTLE)
    assert grades(project)["p0", "place"] == Grade(1, Source.RATER, rater="Owner")


def test_contradiction_that_is_meant_is_no_longer_listed(create):
    project = create(places("aus Angola", "aus Angloa", "aus Angola"), language="de")
    project.decide(answer(project, "aus Angola"), 1)
    project.decide(answer(project, "aus Angloa"), 0)
    [pair] = project.sheet("place").contradictions
    project.intend(*pair)
    project.reload()
    assert project.sheet("place").contradictions == []


@pytest.mark.parametrize("item", ["place", "sentence"])
def test_pasted_page_goes_to_a_person(create, item):
    page = "Der Zug kommt in Köln an. " * MAX_AUTOMATIC_CHARACTERS
    project = create(sitting(("a", item, "Der Zug kommt"), ("b", item, page)))
    project.decide(answer(project, "Der Zug kommt", item), 1)
    assert grades(project)["b", item].source is Source.UNGRADED
    assert project.sheet(item).next().text == page
    assert not project.sheet(item).status.done


def test_reopening_continues_with_the_same_grades_and_embeds_nothing(tmp_path, monkeypatch):
    with demo_project(tmp_path / "p.rotstift", embeddings=True) as project:
        sheet = project.sheet("Grund")
        for step in range(12):
            found = sheet.next()
            project.decide(found, true_grade(project, found), group=sheet.followers(found, step % 2))
            if step % 5 == 4:
                project.undo()
        before = grades(project), sheet.next(), sheet.status

    monkeypatch.setattr(type(sentence_encoder()), "encode", lambda *_: pytest.fail("embedded again"))
    monkeypatch.setattr(
        "rotstift.project.kinds.imitation.inference.score_imitations", lambda *_, **__: pytest.fail("scored again")
    )
    with Project(tmp_path / "p.rotstift") as project:
        assert (grades(project), project.sheet("Grund").next(), project.sheet("Grund").status) == before


def test_paper_method_grades_one_answer_per_cluster(tmp_path):
    with demo_project(tmp_path / "p.rotstift", method="paper", budget=0.4) as project:
        sheet = project.sheet("Grund")
        while None in sheet.grades.values:
            found = sheet.next()
            project.decide(found, true_grade(project, found))
        assert 0.2 < len(sheet.graded_singly) / len(sheet.answers) <= 0.4


def test_most_useful_work_is_ones_own_item_then_a_free_one(demo):
    rater, other = demo.raters.add("A"), demo.raters.add("B")
    demo.define([], {"Wohnort": other, "Uhrzeit": rater})
    assert queues.most_useful(demo, rater).item.id == "Uhrzeit"
    assert queues.most_useful(demo, OWNER).item.id == "Grund"
    assert queues.most_useful(demo, OWNER, occupied={demo.sheet("Grund").number}).item.id != "Grund"
    assert "Wohnort" not in [sheet.item.id for sheet in demo.open_to(rater)]


def test_answers_that_were_put_off_do_not_hold_a_rater_for_ever(demo):
    rater, steps = demo.raters.add("A"), 0
    while work := queues.most_useful(demo, rater):
        found, steps = work.next(), steps + 1
        demo.decide(found, true_grade(demo, found), rater=rater, act=Act.GRADE if steps % 3 else Act.UNSURE)
    assert steps < sum(len(sheet.answers) for sheet in demo.included)
    assert queues.most_useful(demo, OWNER) is Queue.UNSURE
