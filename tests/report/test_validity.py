import json
import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rotstift.errors import InputError
from rotstift.imitation import Category, Deviation
from rotstift.messages import Message
from rotstift.records import Scale
from rotstift.report.validity import Ratings, evaluate, render_validity
from rotstift.report.validity.figures.metrics import LIMITS, METRICS, Figure
from rotstift.report.validity.figures.sample import infer_scale

pytestmark = pytest.mark.filterwarnings("error")


def report(**ratings):
    return json.loads(evaluate(Ratings(**ratings)).to_json(), parse_constant=pytest.fail)


def test_zero_is_a_score_and_a_missing_score_is_not_zero():
    found = report(machine=[0, 0, 1, None, 0], human={"a": [0, 1, 1, 0, None]})
    assert (found["n"], found["accuracy"]) == (3, pytest.approx(2 / 3))
    assert found["scales"][0]["confusion"] == [[1, 0], [1, 1]]
    assert "no human score: 1; no machine score: 1" in found["notes"][0]


def test_an_undefined_figure_says_why_and_the_rest_appears():
    validity = evaluate(Ratings(machine=[1, 1, 1], human={"a": [1, 1, 1]}))
    found = json.loads(validity.to_json())
    assert (found["accuracy"], found["qwk"]) == (1, None)
    assert "cannot be told from chance" in found["undefined"]["qwk"]
    assert "cannot be told from chance" in validity.summary()
    assert "within the customary limits" not in validity.summary()
    assert "No response was rated twice" in render_validity(validity)


def test_items_with_different_scales_weigh_the_same():
    scales = {"half": Scale.of([0, 0.5, 1]), "ten": Scale.of([0, 5, 10])}
    human, machine = [0, 0.5, 1, 1], [1, 0.5, 0.5, 1]
    alone = report(machine=machine, human={"a": human})
    mixed = report(
        machine=machine + [10 * score for score in machine],
        human={"a": human + [10 * score for score in human]},
        items=["half"] * 4 + ["ten"] * 4,
        scales=scales,
    )
    assert alone["adjacent"] == 0.75
    for key in ("accuracy", "adjacent", "kappa", "qwk"):
        assert mixed[key] == pytest.approx(alone[key])
    assert [scale["grades"] for scale in mixed["scales"]] == [[0, 0.5, 1], [0, 5, 10]]
    assert [item["human"]["difficulty"] for item in mixed["items"]] == [0.625, 0.625]


def test_the_shortfall_compares_the_same_responses():
    first, second = [0, 1, 2, 2, 0, 1], [0, 1, 2, 1, None, None]
    raters = report(machine=[0, 1, 1, 1, 2, 2], human={"a": first, "b": second})["raters"]
    assert (raters["benchmark"]["rater_accuracy"], raters["machine"]["accuracy"]) == (0.75, 0.5)
    assert raters["shortfall"]["accuracy_shortfall"] == -0.25
    assert raters["true_scores"]["error_variance"] == 0.125


def test_raters_who_share_the_work_are_paired_where_they_overlap():
    human = {"a": [0, 1, None, None, 1], "b": [0, None, 1, 0, None], "c": [None, 1, 0, None, None]}
    found = report(machine=[0, 1, 1, 0, 0], human=human)
    assert (found["n"], found["accuracy"]) == (5, 0.8)
    assert found["raters"]["raters"]["rater_accuracy"] == pytest.approx(2 / 3)
    assert [(pair["name"], pair["n"]) for pair in found["raters"]["pairs"]] == [
        ("a · b", 1),
        ("a · c", 1),
        ("b · c", 1),
    ]


def test_a_group_that_the_machine_marks_down_is_flagged():
    rng = np.random.default_rng(0)
    human = rng.integers(1, 5, 2000)
    groups = np.repeat(["favoured", "wronged"], [1800, 200])
    machine = human - ((groups == "wronged") & (rng.random(2000) < 0.5))
    found = report(machine=machine, human={"a": human}, groups=groups.tolist())
    favoured, wronged = found["groups"]
    assert (favoured["outside_limits"], wronged["outside_limits"]) == ([], ["dsm"])
    assert wronged["intervals"]["dsm"][0] < wronged["dsm"] < wronged["intervals"]["dsm"][1] < -0.1
    assert found["explained_by_group"]["conditional_error_r2"] > 0.3


def test_groups_on_different_scales_are_compared_in_one_unit():
    scores = [0, 1, 1, 0, 10, 10]
    names = ["x"] * 3 + ["y"] * 3
    scales = {"x": Scale.of([0, 1]), "y": Scale.of([0, 10])}
    found = report(machine=[0, 1, 1, 0, 0, 10], human={"a": scores}, items=names, groups=names, scales=scales)
    expected = report(machine=[0, 1, 1, 0, 0, 1], human={"a": [0, 1, 1] * 2}, groups=names)
    assert [group["dsm"] for group in found["groups"]] == pytest.approx([group["dsm"] for group in expected["groups"]])


def test_totals_do_not_correlate_merely_because_some_answered_more():
    students = ["a"] * 2 + ["b"] * 10 + ["c"] * 40
    human = [1, 0] + [1] * 7 + [0] * 3 + [1] * 36 + [0] * 4
    machine = [1, 1] + [1] * 8 + [0] * 2 + [1] * 24 + [0] * 16
    totals = report(machine=machine, human={"a": human}, students=students)["test"]["totals"]
    assert totals["totals_correlation"] == pytest.approx(-1)


def test_final_grades_describe_the_items_of_a_project():
    found = report(machine=[None, 1], human={"a": [0, None]}, final=[0, 1], items=["q", "q"], students=["x", "y"])
    assert found["items"][0]["final"]["difficulty"] == 0.5
    assert found["undefined"]["accuracy"] == "No response has both a human and a machine score."


def test_deviations_are_counted_once_per_response():
    def deviation(category, expected, found):
        return Deviation(category, 2, (0, 0), (0, 0), expected, found, Message("why"))

    case, typo = deviation(Category.WRONG_FORM, "einem", "ein"), deviation(Category.TYPO, "Zug", "Zgu")
    other_case = deviation(Category.WRONG_FORM, "dem", "den")
    ratings = Ratings(
        machine=[2, 2, 2, 4, 1],
        human={},
        students=["x", "y", "x", "y", "x"],
        items=["1", "1", "2", "2", "short answer"],
        deviations=[[typo, typo, typo, case], [case], [other_case], [], []],
    )
    found = evaluate(ratings).deviations
    assert [(one.found, one.responses) for one in found.items[0].most_frequent] == [("ein", 2), ("Zgu", 1)]
    learner = found.learners[0]
    assert (learner.name, learner.responses) == ("x", 2)
    assert [(one.category, one.responses) for one in learner.most_frequent] == [("wrong_form", 2), ("typo", 1)]
    assert "“ein” for “einem”" in render_validity(evaluate(ratings))


@pytest.mark.parametrize(
    ("scores", "scale"),
    [([0, 4], "0; 1; 2; 3; 4"), ([0, 0.25, 1], "0; 0.25; 0.5; 0.75; 1"), ([0, 0.33, 1], "0; 0.33; 1"), ([0], "0; 1")],
)
def test_an_unstated_scale_is_inferred(scores, scale):
    assert str(infer_scale(scores)) == scale


@pytest.mark.parametrize(
    ("ratings", "cause"),
    [
        ({"machine": [0, 1], "human": {"a": [0]}}, "differ in length"),
        ({"machine": [0, 7], "human": {"a": [0, 1]}, "scale": Scale.of([0, 1])}, "7 is not on the scale"),
    ],
)
def test_faulty_ratings_are_refused(ratings, cause):
    with pytest.raises(InputError, match=cause):
        evaluate(Ratings(**ratings))


def test_rounding_never_makes_a_missed_limit_look_met():
    assert str(Figure.of("qwk", 0.6996).number()) == "0.6996"
    assert not Figure.of("qwk", 0.1 + 0.6 - 1e-15).flagged
    assert Figure.of("smd", -0.16).flagged
    assert LIMITS.keys() <= METRICS.keys()


score = st.sampled_from([None, 0, 0, 0.5, 1])
label = st.sampled_from(["", "a", "b"])


@settings(max_examples=40)
@given(st.lists(st.tuples(score, score, score, label, label, label), max_size=7), st.booleans())
def test_any_small_table_gives_a_report_whose_gaps_are_explained(rows, mixed):
    machine, first, second, students, items, groups = zip(*rows, strict=True) if rows else [()] * 6
    scales = {"a": Scale.of([0, 0.5, 1, 3])} if mixed else {}
    human = {"first": first, "second": second}
    validity = evaluate(
        Ratings(machine=machine, human=human, students=students, items=items, groups=groups, scales=scales)
    )

    def explained(figures):
        if "undefined" in figures:
            assert {key for key, value in figures.items() if value is None and key in METRICS} == set(
                figures["undefined"]
            )
        return figures

    json.loads(validity.to_json(), object_hook=explained, parse_constant=pytest.fail)
    assert not re.search(r"\bnan\b", validity.summary())


def test_no_ratings_still_give_a_page():
    assert "No response has both" in render_validity(evaluate(Ratings(machine=[], human={})))
