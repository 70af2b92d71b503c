import pytest
from sittings import WITHOUT_MODELS, answer, grades, places

from rotstift.errors import InputError
from rotstift.project import Project


@pytest.fixture
def project(tmp_path):
    with Project.create(tmp_path / "p.rotstift", places("in Köln", "Bonn"), **WITHOUT_MODELS) as project:
        yield project


def test_removed_rater_keeps_their_grades_and_loses_link_and_items(project):
    rater = project.raters.add("B")
    project.define([], {"place": rater})
    project.decide(answer(project, "Bonn"), 0, rater=rater)
    secret = project.raters.new_link(rater)
    assert project.raters.remove(rater) == 1
    assert (project.sheet("place").assignee, project.raters.by_link(secret)) == (None, None)
    assert (grades(project)["p1", "place"].value, grades(project)["p1", "place"].rater) == (0, "B")


def test_removed_rater_does_nothing_until_brought_back(project):
    rater = project.raters.add("B")
    project.raters.remove(rater)
    attempts = [
        lambda: project.decide(answer(project, "Bonn"), 0, rater=rater),
        lambda: project.define([], {"place": rater}),
        lambda: project.raters.new_link(rater),
    ]
    for attempt in [*attempts, lambda: project.raters.add("b")]:
        with pytest.raises(InputError, match="Bring them back"):
            attempt()
    project.raters.bring_back(rater)
    for attempt in attempts:
        attempt()
    assert (project.sheet("place").assignee, project.raters.get(rater).has_link) == (rater, True)


@pytest.mark.parametrize("rater", ["owner", "unknown"])
def test_only_invited_raters_can_be_removed(project, rater):
    with pytest.raises(InputError, match="no such rater"):
        project.raters.remove(rater)


@pytest.mark.parametrize("name", ["", " c ", "Owner", "Leitung", "x" * 101])
def test_name_must_tell_a_rater_apart_in_every_language(project, name):
    rater, _ = map(project.raters.add, "BC")
    with pytest.raises(InputError, match="a name of their own"):
        project.raters.rename(rater, name)


def test_only_an_unnamed_owner_is_translated(project):
    assert project.raters.names("de") == {"owner": "Leitung"}
    project.raters.rename("owner", "Ada")
    rater = project.raters.add("Owner")
    assert project.raters.names("de") == {"owner": "Ada", rater: "Owner"}
