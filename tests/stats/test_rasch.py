"""The expected values come from TAM 4.3-25 in R, on `SCORES` with a column per item:

m <- tam.mml(x, irtmodel = "PCM", control = list(nodes = seq(-9, 9, len = 181), conv = 1e-8, convD = 1e-10))
m$xsi; sqrt(m$variance); tam.threshold(m); msq.itemfit(m); tam.wle(m)
"""

import numpy as np
import pytest
from pytest import approx

from rotstift.stats.rasch import MAX_CATEGORIES, as_categories, fit_partial_credit

# Simulated: a line per item, a sign per learner, and a point for no score.
SCORES = """
00111111111011.01111100111..01011101..001101010011..10111111
000..100110101000.0101111000000.0.0.1000..001000001001001111
00022.2011011...2.012102020000102100000012.11200121111002122
0002.0002200020.0010010022000100220100.011010100002020002021
0013120023.00.2021.1123132021302.200012122020201.21020003321
0000101001000000000.100000.10.00100000000.001000001000011000
"""


@pytest.fixture(scope="module")
def model():
    scores = np.array([[np.nan if sign == "." else int(sign) for sign in line] for line in SCORES.split()]).T
    return fit_partial_credit(as_categories(scores))


def test_items_are_as_in_r(model):
    steps = [-1.0319, 0.742, 0.0379, 0.8575, 1.3816, 0.5886, -0.1289, -0.1194, 1.8661, 1.9444]
    thresholds = [-1.0319, 0.742, -0.248, 1.1434, 0.6549, 1.3153, -0.6296, 0.2315, 1.9932, 1.9443]
    assert np.concatenate(model.steps) == approx(steps, abs=2e-3)
    assert np.concatenate(model.thresholds) == approx(thresholds, abs=2e-3)
    assert model.difficulty_errors[[0, 1, 5]] == approx([0.3404, 0.3313, 0.3851], abs=1e-3)
    assert model.spread == approx(1.251, abs=1e-3)


def test_fit_is_as_in_r(model):
    assert model.infit == approx([0.8916, 1.0471, 1.0514, 0.8263, 1.0582, 1.1149], abs=1e-3)
    assert model.outfit == approx([0.7779, 1.0485, 1.0596, 0.7012, 1.0738, 1.2245], abs=1e-3)


def test_abilities_are_as_in_r_also_for_no_and_for_all_points(model):
    abilities = [-2.4962, -2.4962, -0.5938, 2.3326, 1.2939, 0.6584, 0.2475, -1.2203, 1.3531, 2.4683]
    errors = [1.5645, 1.5645, 0.7518, 0.9514, 0.8767, 0.7115, 0.6388, 0.9269, 0.676, 0.9402]
    assert model.abilities[:10] == approx(abilities, abs=2e-3)
    assert model.ability_errors[:10] == approx(errors, abs=2e-3)
    assert model.abilities.max() == approx(3.7541, abs=2e-3)


def test_scores_that_all_follow_one_order_have_no_estimate():
    assert fit_partial_credit(np.tril(np.ones((7, 6)), -1)[np.arange(28) % 7]) is None


def test_categories_skip_scores_that_nobody_got_and_are_limited():
    categories = as_categories(np.column_stack([np.resize([0.5, 4, np.nan, 1], 100), np.linspace(3, 47.5, 100)]))
    assert categories[:4, 0] == approx([0, 2, np.nan, 1], nan_ok=True)
    assert set(categories[:, 1]) == set(range(MAX_CATEGORIES))
