"""A grade keeps its meaning or stops counting, and the project knows which rubric and scorer made what."""

from dataclasses import replace

import pytest
from sittings import PLACE, SENTENCE, answer, grades, places, sitting

from rotstift.errors import InputError
from rotstift.imitation import SCORER_VERSION, load_rubric
from rotstift.imitation.rubric.alternatives import Setting, with_settings
from rotstift.project import Project
from rotstift.records import Grade, Item, Kind, Scale, Source

WRONG = "Die Zug kommt heute später."
WEIT = load_rubric("weit")


@pytest.fixture
def scored(create):
    project = create(sitting(("a", "sentence", WRONG), ("b", "sentence", WRONG), ("c", "sentence", "Zug")))
    decided = answer(project, WRONG, "sentence")
    project.decide(decided, 1)
    project.split(decided.rows[1].id, 0)
    return project


def values(project):
    return [grade.value for grade in grades(project).values()]


@pytest.mark.parametrize("rubric", ["binary", "points", "ortega"])
def test_score_from_another_rubric_is_no_grade_until_the_rubric_returns(scored, rubric):
    scored.configure(rubric=rubric)
    assert (values(scored)[:2], scored.outdated) == ([None, None], 2)
    scored.configure(rubric="weit")
    assert (values(scored)[:2], scored.outdated) == ([1, 0], 0)


def test_score_for_another_stimulus_is_no_grade(scored):
    scored.define([replace(SENTENCE, stimulus=WRONG)])
    assert values(scored)[:2] == [None, None]


@pytest.mark.parametrize(
    ("scale", "expected"),
    [("0-2", [None, None, 0]), ("0; 1", [1, None, 0]), ("0; 0.25; 0.5; 1", [1, 0.5, 0]), ("-1; 0; 1", [1, None, None])],
)
def test_grade_from_another_scale_counts_only_at_the_same_point_of_it(create, scale, expected):
    project = create(places("in Köln", "am Rhein", "Bonn"))
    for found, grade in zip(["in Köln", "am Rhein", "Bonn"], [1, 0.5, 0], strict=True):
        project.decide(answer(project, found), grade)
    project.define([replace(PLACE, scale=Scale.parse(scale))])
    assert values(project) == expected


@pytest.mark.parametrize(
    "text",
    [
        f"# A new comment\n{WEIT.text}",
        WEIT.text.replace('"en"]', '"en", "fr"]'),
        WEIT.text.replace("\n", "\r\n").replace("typo = 4 ", "typo = 4.0 "),
        WEIT.text.replace("more_remarks = []", ""),
    ],
    ids=["comment", "language", "notation", "default"],
)
def test_edit_that_changes_no_setting_keeps_decisions_and_scores(scored, text, monkeypatch):
    before = grades(scored)
    monkeypatch.setattr(
        "rotstift.project.kinds.imitation.inference.score_imitations", lambda *_, **__: pytest.fail("again")
    )
    scored.configure(rubric="mine.toml", rubric_text=text)
    assert text != WEIT.text
    assert (grades(scored), scored.outdated) == (before, 0)


def test_adapting_keeps_decisions_and_an_edit_by_hand_does_not(scored):
    once = with_settings(WEIT, [Setting("levels", "too_little", 1, 0)])
    twice = with_settings(once, [Setting("levels", "spelling", 4, 3)])
    for adapted in (once, twice):
        scored.configure(rubric="adapted.toml", rubric_text=adapted.text)
        assert (values(scored), scored.outdated) == ([1, 0, 1], 0)
    scored.configure(rubric_text=twice.text.replace("wrong_form = 2", "wrong_form = 3"))
    assert values(scored)[:2] == [None, None]


def test_project_keeps_its_rubric_when_the_file_is_gone(scored, tmp_path):
    file = tmp_path / "mine.toml"
    file.write_text(WEIT.text.replace("too_little = 0", "too_little = 1"), encoding="utf-8")
    scored.configure(rubric=file)
    scored.close()
    file.unlink()
    with Project(scored.path) as project:
        assert values(project)[2] == 1


def test_latecomers_of_another_scorer_version_are_marked_until_all_are_scored_again(scored):
    grades(scored)
    scored.store.write("UPDATE scores SET version = '1-2'")
    scored.add(sitting(("late", "sentence", "Der Zug kommt.")))
    today = f"rules {SCORER_VERSION}"
    assert [grade.scorer for grade in grades(scored).values()] == ["", "", "rules 1-2", today]
    assert scored.sheet("sentence").scorer_versions == ["rules 1-2", today]
    scored.rescore(scored.sheet("sentence"))
    assert (scored.sheet("sentence").scorer_versions, values(scored)[:2]) == ([today], [1, 0])


def test_blank_has_no_grade_until_someone_says_which_mark_is_the_best(create):
    marks = replace(PLACE, scale=Scale.parse("1-6"))
    project = create(sitting(("a", "place", "in Köln"), ("b", "place", ""), items=[marks]))
    project.decide(answer(project, "in Köln"), 1)
    assert (values(project), project.sheet("place").grades.ungraded) == ([1, None], 1)
    project.define([replace(marks, scale=Scale.parse("6-1"))])
    assert (list(grades(project).values())[1], project.outdated) == (Grade(6, Source.BLANK), 0)


def test_language_follows_a_new_stimulus_and_any_name_means_its_code(scored):
    assert scored.sheet("sentence").language == "de"
    scored.define([replace(SENTENCE, stimulus="The children are playing in the garden.")])
    assert scored.sheet("sentence").language == "en"
    scored.configure(language="Español")
    assert scored.sheet("sentence").language == "es"
    scored.define([replace(SENTENCE, language="de-DE")])
    assert scored.sheet("sentence").item.language == "de"


def test_imitation_whose_language_is_unclear_is_refused_with_the_option(create):
    with pytest.raises(InputError, match="--language"):
        create(sitting(("a", "x", "17 4"), items=[Item("x", Kind.IMITATION, stimulus="17 44")]))
