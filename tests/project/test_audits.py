import random
from dataclasses import replace

import pytest
from sittings import answer, grade_until_done, grades, places, read_csv, sitting, true_grade

from rotstift.errors import ProjectError
from rotstift.project import Act, audits, double_rating, export, validity
from rotstift.project.raters import OWNER
from rotstift.records import Scale, Source
from rotstift.tables import read_responses


def run_audit(project, rater, seed=0):
    audits.start(project, project.included, random.Random(seed))
    while pending := audits.pending(project):
        audits.record(project, pending[0], rater(project, pending[0]))
    return audits.claims(project)[0]


def agreeing(project, found):
    return project.sheets[found.item].grades.values[found.index]


def test_passed_audit_stops_early_and_moves_no_other_grade(demo):
    grade_until_done(demo)
    before, proposal = grades(demo), audits.propose(demo, demo.included)

    claim = run_audit(demo, agreeing)

    assert claim.audit.passed
    assert claim.bound_now == pytest.approx(claim.audit.outcome.bound)
    assert claim.bound_now >= 0.95
    assert 0 < claim.answers < proposal.answers < len(claim.audit.design.sample)
    assert all(grade == before[place] for place, grade in grades(demo).items() if grade.source is not Source.RATER)
    assert demo.last_batch() == []


def test_sample_holds_grouped_answers_but_none_graded_singly(demo):
    grade_until_done(demo)
    sheet = demo.sheet("Satz 1")
    single, grouped = [found for found in sheet.answers if not sheet.verdict(found).standing][:2]
    demo.decide(single, 4, group=[grouped])
    audits.start(demo, [sheet])
    frozen = {text for text, _, _ in audits.running(demo).design.frozen}
    assert (single.id in frozen, grouped.id in frozen) == (False, True)
    assert {demo.answer(text).item for text in frozen} == {sheet.number}


def test_failed_audit_sends_the_rater_back_and_the_next_counts_as_a_second_attempt(demo):
    grade_until_done(demo)
    faulty = demo.sheet("Satz 2").number

    claim = run_audit(
        demo, lambda p, found: (agreeing(p, found) + 1) % 5 if found.item == faulty else agreeing(p, found)
    )

    assert claim.audit.failed
    assert [item for item, _ in claim.audit.outcome.at_fault] == [faulty]
    sheet = demo.sheet("Satz 2")
    assert sheet.status.done == (len(sheet.graded_singly) == len(sheet.answers))
    assert sheet.quota >= len(sheet.graded_singly) + audits.MORE_DECISIONS
    assert audits.propose(demo, demo.included).attempt == 2


def test_audit_that_was_given_up_claims_nothing_and_still_counts(demo):
    grade_until_done(demo)
    audits.start(demo, demo.included)
    with pytest.raises(ProjectError, match="under way"):
        audits.start(demo, demo.included)
    audits.give_up(demo)
    assert not audits.claims(demo)[0].audit.passed
    assert audits.propose(demo, demo.included).attempt == 2


def test_last_answer_can_be_taken_back_until_the_result_is_seen(demo):
    grade_until_done(demo)
    audits.start(demo, demo.included)
    for last in audits.pending(demo):
        audits.record(demo, last, agreeing(demo, last))
    assert (audits.running(demo), len(demo.undo()), audits.pending(demo)[0].id) == (None, 1, last.id)
    audits.record(demo, last, agreeing(demo, last))
    assert (audits.claims(demo)[0].audit.outcome.errors, demo.undo()) == (0, [])


def test_audited_answer_is_not_asked_again(demo):
    grade_until_done(demo)
    run_audit(demo, agreeing)
    for sheet in demo.included:
        while found := sheet.next():
            assert not sheet.verdict(found).single
            demo.decide(found, true_grade(demo, found))
        assert sheet.status.done


def test_unchecked_latecomers_lower_the_bound(demo):
    grade_until_done(demo)
    proven = run_audit(demo, agreeing).bound_now
    late = [(f"late {n}", "Satz 1", f"Der Zug nach Ulm {n}") for n in range(40)]
    demo.add(sitting(*late, items=[demo.sheet("Satz 1").item]))
    demo.prepare()
    assert audits.claims(demo)[0].bound_now < proven - 0.03


def test_audit_needs_a_grade_for_every_answer(demo):
    demo.decide(answer(demo, "in Leipzig", "Wohnort"), None, act=Act.UNSURE)
    with pytest.raises(ProjectError, match="no grade yet"):
        audits.start(demo, demo.included)


def test_sample_is_rated_twice_by_different_raters(demo):
    second, third = demo.raters.add("B"), demo.raters.add("C")
    double_rating.draw(demo, 12, random.Random(1))
    for rater in (OWNER, second):
        for number, found in enumerate(double_rating.pending(demo, rater)):
            grade = true_grade(demo, found)
            demo.decide(
                found, float(not grade) if (rater, number) == (second, 0) else grade, rater=rater, act=Act.SECOND
            )
        assert double_rating.pending(demo, rater) == []

    agreement = double_rating.agreement(demo)
    assert double_rating.pending(demo, third) == []
    assert (agreement.drawn, agreement.rated_twice, agreement.exact) == (12, 12, 11 / 12)
    assert 0.7 < agreement.kappa < 11 / 12
    assert set(validity.ratings(demo).human) == {"Owner", "B"}


def test_report_never_takes_a_persons_grade_for_the_machines(create):
    project = create(sitting(("a", "sentence", "Die Zug kommt heute später."), ("a", "place", "in Köln")))
    project.prepare()
    project.decide(answer(project, "Die Zug kommt heute später.", "sentence"), 3)
    project.decide(answer(project, "in Köln"), 0)
    ratings = validity.ratings(project)
    assert (ratings.gold, ratings.final) == ([0, 3], [0, 3])
    assert ratings.machine in ([None, 2], [1, 2])


def test_new_scale_voids_a_claim_and_ends_a_running_audit(demo):
    grade_until_done(demo)
    run_audit(demo, agreeing)
    sheet = demo.sheet("Grund")
    demo.define([replace(sheet.item, scale=Scale.of([0, 0.25, 0.5, 1]))])
    demo.prepare()
    assert audits.claims(demo)[0].bound_now <= 1 - sum(len(found.rows) for found in sheet.answers) / 360

    audits.start(demo, demo.included)
    assert audits.running(demo)
    demo.define([replace(sheet.item, included=False)])
    assert audits.running(demo) is None


def test_report_judges_the_grades_that_were_audited_and_states_the_bound(create):
    project = create(places("in Köln", *(f"Ort {number}" for number in range(9))), target=1)
    first, *others = project.sheet("place").answers
    project.decide(first, 0)
    # The machine's guess for these was 0, and the rater put that right at a glance.
    project.decide(others[0], 1, group=others)
    audits.start(project, project.included)
    for found in audits.pending(project):
        audits.record(project, found, 1)
    ratings = validity.ratings(project)
    assert [pair for pair in zip(ratings.machine, ratings.gold, strict=True) if pair[1] is not None] == [(1, 1)] * 8
    assert "checked: 8; wrong: 0" in str(ratings.notes[0])


def test_report_says_how_many_first_ratings_were_not_blind(create, tmp_path):
    project = create(places("in Köln", "Bonn"))
    other = project.raters.add("B")
    project.decide(answer(project, "in Köln"), 1)
    double_rating.draw(project, 2)
    for rater in ("owner", other):
        for found in double_rating.pending(project, rater):
            project.decide(found, 0, rater=rater, act=Act.SECOND)
    ratings = validity.ratings(project)
    assert ratings.gold == [0, 0]
    assert "ordinary grading (answers: 1)" in str(ratings.procedure[-1])
    export(project, tmp_path / "r.csv", "tidy")
    assert [(row["rating_Owner"], row["rating_B"]) for row in read_csv(tmp_path / "r.csv")] == [("1", "0"), ("0", "0")]
    assert [response.text for response in read_responses(tmp_path / "r.csv")] == ["in Köln", "Bonn"]
