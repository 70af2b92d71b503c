from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from pytest import approx
from sittings import WITHOUT_MODELS, answer, demo_project, grade_until_done, sitting

import rotstift
from rotstift.errors import InputError
from rotstift.project import Part, Project, analysis, results
from rotstift.project.levels import place_learners
from rotstift.records import Item, Scale
from rotstift.stats.placement import Hurdle, PlacementItem, lowest_bands, place

ITEMS = [Item(name, scale=Scale((0.0, 1.0)), part=part) for name, part in zip("abc", "LLG", strict=True)]
GIVEN = {"all": "+++", "listens": "++-", "grammar": "--+"}


@pytest.fixture
def project(tmp_path):
    rows = [
        (who, item.id, {"+": "ja", "-": ""}[own[at]]) for who, own in GIVEN.items() for at, item in enumerate(ITEMS)
    ]
    with Project.create(tmp_path / "p.rotstift", sitting(*rows, items=ITEMS), **WITHOUT_MODELS) as made:
        for item in ITEMS:
            made.decide(answer(made, "ja", item.id), 1)
        yield made


def test_a_part_has_a_weight_and_its_minimum_holds_for_higher_levels_too(project):
    project.configure(levels=("A", "B", "C"), cuts=(1, 2), parts=[Part("G", 3), Part("L", minimums={"B": 1})])
    project.close()
    with Project(project.path) as again:
        found = results(again)
        assert {who: total.points for who, total in found.totals().items()} == {"all": 5, "listens": 2, "grammar": 3}
        assert [total.points for total in found.totals("G").values()] == [3, 0, 3]
        assert found.levels == {"all": "C", "listens": "C", "grammar": "A"}
        levels = place_learners(again)
        assert levels.subtotals(levels.people[2]) == [("L", 0, True), ("G", 3, False)]


@pytest.mark.parametrize(("minimums", "said"), [({"B": 2.5}, "at most 2 points"), ({"A": 1}, "has a cut score")])
def test_a_minimum_that_cannot_apply_is_refused(project, minimums, said):
    with pytest.raises(InputError, match=said):
        project.configure(levels=("A", "B"), cuts=(1,), parts=[Part("L", minimums=minimums)])


@pytest.mark.parametrize("seed", range(20))
def test_the_risk_with_minimums_is_never_below_the_true_one(seed):
    chances = np.random.default_rng(seed).uniform(0.05, 0.95, 5)
    items = [PlacementItem(1, Scale((0.0, 1.0)), [[1 - p, p]], [round(p)], [0], [0]) for p in chances]
    hurdles = [Hurdle([1] * 5, [2, 4]), Hurdle([1, 1, 0, 0, 0], [1, 2])]
    placement = place(items, hurdles[0].cuts, parts=hurdles[1:])
    outcomes = np.array(list(product((0, 1), repeat=5)))
    bands = lowest_bands(np.array([outcomes @ hurdle.weights for hurdle in hurdles]), hurdles)
    true_risk = np.where(outcomes, chances, 1 - chances).prod(axis=1) @ (bands != placement.bands[0])
    assert true_risk - 1e-4 <= placement.risks[0] <= true_risk + 0.5


def test_an_answer_that_decides_only_a_minimum_is_queued():
    sure = PlacementItem(5, Scale((0.0, 1.0)), [[0, 1]], [1], [0], [0])
    doubtful = replace(sure, weight=1, probabilities=[[0.4, 0.6]])
    assert place([sure, doubtful], [3]).queue() == []
    assert place([sure, doubtful], [3], parts=[Hurdle([0, 1], [1])]).queue() == [(1, 0, approx(0.4))]


def test_a_project_and_its_export_have_one_error_of_measurement(tmp_path):
    with demo_project(tmp_path / "demo.rotstift", levels=("A", "B"), cuts=(12,)) as demo:
        grade_until_done(demo)
        rotstift.project.export(demo, tmp_path / "tidy.csv", "tidy")
        precision, points = analysis.precision(demo), place_learners(demo).points
        assert precision.sem == approx(rotstift.analyse(tmp_path / "tidy.csv").sem) == rotstift.analyse(demo).sem
        assert 0 < len(precision.near_a_cut) == (abs(points - 12) <= precision.sem).sum() < len(points)
