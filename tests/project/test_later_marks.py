"""Moodle's Grades report, added to a project that was made from the Responses report."""

from dataclasses import replace

import pytest
from sittings import WITHOUT_MODELS
from tables.table_files import MOODLE

from rotstift.errors import InputError
from rotstift.project import Project, results
from rotstift.records import Scale
from rotstift.tables import read_sitting

GRADES = MOODLE / "grades_de.csv"


def made(path, *files, **options):
    return Project.create(path, read_sitting(*files, **options), language="de", **WITHOUT_MODELS)


def outcome(project):
    project.prepare()
    found = results(project)
    items = [(item.id, item.kind, item.maximum, item.weight, item.references) for item in found.items]
    grades = zip(found.responses, found.grades, strict=True)
    return items, {(own.student, own.item): (grade.value, grade.source) for own, grade in grades}


@pytest.mark.parametrize("responses", ["responses_en.csv", "responses_full_de.csv"])
def test_later_marks_give_what_both_reports_give(tmp_path, responses):
    with made(tmp_path / "a.rotstift", MOODLE / responses, GRADES) as both:
        expected = outcome(both)
    with made(tmp_path / "b.rotstift", MOODLE / responses) as project:
        changes = project.add(read_sitting(GRADES))
        assert (changes.items, changes.responses, changes.changed) == (0, 0, [])
        assert changes.rescored > 80
        assert {"maximum", "scale", "references"} <= {change.field for change in changes.redefined}
        assert outcome(project) == expected


def test_the_owner_s_scale_and_the_scale_of_decisions_stay(tmp_path):
    with made(tmp_path / "a.rotstift", MOODLE / "responses_en.csv") as project:
        project.define([replace(project.sheet("6").item, scale=Scale.parse("0-4"))])
        project.prepare()
        project.decide(project.sheet("8").answers[0], 1)
        project.add(read_sitting(GRADES))
        assert project.sheet("6").item.scale == Scale.parse("0-4")
        assert (project.sheet("8").scale.highest, project.sheet("8").item.weight) == (1, 2)


def test_no_question_counts_twice(tmp_path):
    responses = MOODLE / "responses_en.csv"
    with made(tmp_path / "a.rotstift", GRADES) as project, pytest.raises(InputError, match="both reports"):
        project.add(read_sitting(responses))
    plan = read_sitting(responses).plan.with_role(0, "Response 4", "response")
    with made(tmp_path / "b.rotstift", responses, plan=plan) as project, pytest.raises(InputError, match="into gaps"):
        project.add(read_sitting(responses))
