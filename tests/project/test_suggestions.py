"""An inferred grade counts only once its item is done, or the owner has accepted it."""

from dataclasses import replace

import pytest
from sittings import answer, grade_until_done, grades, places

from rotstift.errors import InputError
from rotstift.project import Project, acceptance, audits, queues, results, transfer
from rotstift.records import Scale, Source, Total

TEXTS = ["in Köln", "Bonn", "nicht in Köln", ""]


@pytest.fixture
def project(create):
    project = create(places(*TEXTS), levels=("low", "high"), cuts=(1,))
    project.decide(answer(project, "in Köln"), 1)
    return project


def without_total(project):
    return [student for student, total in results(project).totals().items() if total.ungraded]


def test_suggestion_gives_no_total_and_no_level(project):
    guess = grades(project)["p1", "place"]
    assert (guess.source, guess.suggested, guess.counted) == (Source.INFERRED, True, None)
    assert results(project).totals() == {"p0": Total(1, 0), "p1": Total(0, 1), "p2": Total(0, 1), "p3": Total(0, 0)}
    assert results(project).levels == {"p0": "high", "p3": "low"}
    assert project.sheet("place").grades.suggestions == 2


def test_inferred_grades_count_once_the_item_is_done(demo):
    grade_until_done(demo)
    assert Source.INFERRED in {grade.source for grade in grades(demo).values()}
    assert without_total(demo) == []


def test_acceptance_is_logged_outlasts_reopening_and_can_be_taken_back(project):
    for _ in range(2):
        acceptance.accept(project, project.sheet("place"))
    project.close()
    with Project(project.path) as project:
        sheet = project.sheet("place")
        assert (without_total(project), sheet.acceptance.rater) == ([], "owner")
        assert queues.most_useful(project, "owner") is not sheet
        acceptance.withdraw(project, sheet)
        assert without_total(project) == ["p1", "p2"]
        assert [entry.accepted for entry in acceptance.history(project, sheet)] == [True, False]


def test_acceptance_does_not_cover_a_latecomers_new_answer(project):
    acceptance.accept(project, project.sheet("place"))
    project.add(places(*TEXTS, "Bonn", "bei Köln"))
    assert without_total(project) == ["p5"]


@pytest.mark.parametrize("change", [{"scale": Scale.of([0, 1])}, {"references": ("Bonn",)}])
def test_acceptance_ends_when_the_item_is_redefined(project, change):
    acceptance.accept(project, project.sheet("place"))
    project.define([replace(project.sheet("place").item, **change)])
    assert without_total(project) == ["p1", "p2"]


def test_acceptance_ends_when_an_audit_faults_the_item(create):
    project = create(places("in Köln", *(f"Ort {number}" for number in range(200))), target=0.7)
    project.decide(answer(project, "in Köln"), 1)
    acceptance.accept(project, project.sheet("place"))
    audits.start(project, project.included)
    for found in audits.pending(project):
        audits.record(project, found, 0.5)
    assert project.sheet("place").acceptance is None
    assert audits.claims(project)[0].audit.failed


def test_offline_rater_cannot_accept(project, tmp_path):
    transfer.pack(project, project.raters.add("B"), tmp_path / "b.rotstift")
    with Project(tmp_path / "b.rotstift") as package, pytest.raises(InputError, match="owner"):
        acceptance.accept(package, package.sheet("place"))


def test_status_names_suggestions_and_the_language(project, cli):
    output = cli("status", project.path).output
    assert "suggestions that do not count yet: 2" in output
    assert "German" in output
