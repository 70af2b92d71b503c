"""A project keeps what its graders worked out, and so needs a grader only where someone grades."""

import pytest
from sittings import answer, demo_project, grade_until_done, grades, places, sitting, true_grade

from rotstift.project import Project, appeals, export, privacy
from rotstift.project.kinds.short_answer import inference


def awake(project):
    return [sheet.item.id for sheet in project.included if sheet.awake and sheet.kind.learns]


def state(project):
    return grades(project), [(sheet.status, sheet.contradictions) for sheet in project.included]


def test_reopened_project_reports_and_exports_without_a_grader(demo, tmp_path, monkeypatch):
    grade_until_done(demo)
    before = state(demo)
    demo.close()
    monkeypatch.setattr(inference, "Grader", lambda *_, **__: pytest.fail("a grader was set up"))
    with Project(demo.path) as project:
        export(project, tmp_path / "grades.csv")
        assert state(project) == before


@pytest.mark.parametrize(
    "change",
    [
        lambda project: project.decide(answer(project, "Bonn"), 1),
        lambda project: project.undo(),
        lambda project: project.configure(target=1),
        lambda project: project.configure(method="paper"),
        lambda project: project.add(places("in Köln", "Köln", "Bonn", "bei Bonn", "bei Bonn")),
        lambda project: privacy.erase(project, 2),
    ],
    ids=["decision", "undo", "target", "method", "latecomer", "erasure"],
)
def test_estimate_from_before_a_change_is_not_used(create, change):
    project = create(places("in Köln", "Köln", "Bonn", "bei Bonn", "bei Bonn am"))
    project.decide(answer(project, "in Köln"), 1)
    project.decide(answer(project, "bei Bonn"), 0)
    before = state(project)
    project.close()
    with Project(project.path) as project:
        project.prepare()
        change(project)
        changed = state(project)
    with Project(project.path) as project:
        project.store.write("DELETE FROM estimates")
        assert state(project) == changed != before


def test_graders_that_sleep_in_between_give_the_same_day(tmp_path, monkeypatch):
    def take_turns(project):
        for _ in range(5):
            for sheet in project.included:
                found = sheet.next()
                project.decide(found, true_grade(project, found), group=sheet.followers(found, 1))
        return state(project), [entry.basis for entry in appeals.record(project, 1)]

    with demo_project(tmp_path / "roomy.rotstift") as project:
        expected = take_turns(project)
        assert len(awake(project)) > 1
    monkeypatch.setattr("rotstift.project.grading.memory.AWAKE_ANSWERS", 1)
    with demo_project(tmp_path / "tight.rotstift") as project:
        assert len(awake(project)) <= 1
        assert take_turns(project) == expected


@pytest.mark.parametrize("texts", [[""], ["", "x" * 3000]])
def test_item_with_nothing_to_infer_reopens(create, texts):
    project = create(places(*texts))
    before = state(project)
    project.close()
    with Project(project.path) as reopened:
        assert (state(reopened), awake(reopened)) == (before, [])


def test_change_of_target_keeps_within_the_memory_limit(tmp_path, monkeypatch):
    monkeypatch.setattr("rotstift.project.grading.memory.AWAKE_ANSWERS", 1)
    with demo_project(tmp_path / "tight.rotstift") as project:
        project.configure(target=0.8)
        assert project.unprepared
        grades(project)
        assert len(awake(project)) == 1


def test_reader_beside_the_page_does_not_write_an_erased_answer_back(create):
    rows = [("a", "place", "Bonn"), ("b", "place", "bei zwiebelhubers"), ("b", "sentence", "Zug")]
    page = create(sitting(*rows), embeddings=True)
    with Project(page.path, shared=True) as beside:
        privacy.erase(page, 2)
        beside.prepare()
    assert b"zwiebelhuber" not in page.path.read_bytes()
