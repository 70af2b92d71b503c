"""Erasing a learner changes nobody else's grade."""

import random

import pytest
from sittings import answer, grade_until_done, grades, places, true_grade

from rotstift.project import Project, audits, privacy, results
from rotstift.project.storage import copies
from rotstift.records import Source


def state(project, without=()):
    found = results(project)
    theirs = {place: grade for place, grade in grades(project).items() if place[0] not in without}
    return theirs, {student: level for student, level in found.levels.items() if student not in without}


@pytest.mark.parametrize("stage", ["begun", "done", "auditing", "audit failed"])
def test_no_erasure_moves_anothers_grade_or_level(demo, stage):
    demo.configure(levels=("A", "B", "C"), cuts=(6, 11))
    for sheet in demo.included:
        for _ in range(5):
            demo.decide(found := sheet.next(), true_grade(demo, found))
    if stage != "begun":
        grade_until_done(demo)
    if "audit" in stage:
        audits.start(demo, demo.included)
        for found in audits.pending(demo)[stage == "auditing" :]:
            audits.record(demo, found, 0)
    if stage == "audit failed":
        grade_until_done(demo)
    for number in random.Random(1).sample(sorted(demo.people), 12):
        expected = state(demo, without=[demo.people[number].id])
        privacy.erase(demo, number)
        assert state(demo) == expected
    demo.close()
    with Project(demo.path) as reopened:
        reopened.store.write("DELETE FROM estimates")
        assert state(reopened) == expected


def test_next_decision_teaches_again_and_its_undo_restores_the_grades(create):
    project = create(places("in Bonn am Rhein", "in Bonn", "bei Bonn", "in Köln"))
    project.decide(answer(project, "in Bonn am Rhein"), 0)
    privacy.erase(project, 1)
    kept = grades(project)
    assert kept["p1", "place"].value == 0
    project.decide(answer(project, "bei Bonn"), 1)
    assert grades(project)["p1", "place"].value == 1
    project.undo()
    assert grades(project) == kept


def test_spelling_that_no_one_saw_keeps_its_inferred_grade(create):
    project = create(places("IN BONN"))
    project.decide(answer(project, "IN BONN"), 0.5)
    project.add(places("IN BONN", "in Bonn"))
    privacy.erase(project, 1)
    assert [(grade.value, grade.source) for grade in grades(project).values()] == [(0.5, Source.INFERRED)]
    assert b"IN BONN" not in project.path.read_bytes()


def test_copy_with_pseudonyms_never_has_names_on_disk(create, tmp_path, monkeypatch):
    project = create(places("in Köln"))
    project.store.write("UPDATE people SET name = 'Zwiebelhuber'")
    folder, seen = tmp_path / "out", []
    folder.mkdir()

    def look(*_):
        seen.append(b"".join(file.read_bytes() for file in folder.rglob("*.rotstift*") if file.is_file()))

    monkeypatch.setattr(copies, "renumber_responses", look)
    privacy.pseudonymise(project, folder / "study.rotstift")
    look()
    assert [bool(content) for content in seen] == [False, True]
    assert b"Zwiebelhuber" not in seen[1]
