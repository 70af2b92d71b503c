import numpy as np
import pytest

from rotstift.stats.reliability import Consistency, TrueScoreFit, error_variance, fleiss_kappa

FOURTEEN_RATERS = [
    *([0, 0, 0, 0, 14], [0, 2, 6, 4, 2], [0, 0, 3, 5, 6], [0, 3, 9, 2, 0], [2, 2, 8, 1, 1]),
    *([7, 7, 0, 0, 0], [3, 2, 6, 3, 0], [2, 5, 3, 2, 2], [6, 5, 2, 1, 0], [0, 2, 2, 3, 7]),
]


def test_fleiss_kappa_of_the_wikipedia_example():
    ratings = np.array([np.repeat(np.arange(5.0), counts) for counts in FOURTEEN_RATERS])
    assert fleiss_kappa(ratings) == pytest.approx(0.209931, abs=1e-6)
    rated_once = [1.0] + [np.nan] * 13
    assert fleiss_kappa(np.vstack([ratings, rated_once])) == pytest.approx(0.209931, abs=1e-6)


def test_fleiss_kappa_with_varying_numbers_of_raters():
    # Observed (1 + 1/3) / 2; the grades' shares are 2/3 and 1/3, so chance is 5/9.
    assert fleiss_kappa(np.array([[0, np.nan, 0], [1, 1, 0]])) == pytest.approx(0.25)


def test_prmse_of_the_rsmtool_example():
    assert TrueScoreFit.of(np.array([1.0, 2, 5]), np.array([[2.0], [3], [5]]), 0.5).prmse == pytest.approx(10 / 11)


@pytest.mark.parametrize("missing", [0, 0.8])
def test_prmse_recovers_the_fit_to_true_scores(missing):
    rng = np.random.default_rng(0)
    true = rng.normal(size=40_000)
    ratings = true[:, None] + rng.normal(scale=0.7, size=(40_000, 3))
    ratings[:, 1:][rng.random((40_000, 2)) < missing] = np.nan
    fit = TrueScoreFit.of(true + rng.normal(scale=0.5, size=40_000), ratings, error_variance(ratings))
    assert (error_variance(ratings), fit.true_variance, fit.prmse) == pytest.approx((0.49, 1, 0.75), abs=0.025)


@pytest.fixture
def scores():
    rng = np.random.default_rng(0)
    return (rng.normal(size=(3000, 1)) + rng.normal(size=(3000, 6)) + np.arange(6)).round()


def consistency(scores, kept):
    return Consistency.of(*np.nonzero(kept), scores[kept], scores.shape[1])


def test_alpha_and_discrimination_equal_the_textbook_formulas(scores):
    found = consistency(scores, np.ones(scores.shape, dtype=bool))
    totals = scores.sum(axis=1)
    assert found.alpha == pytest.approx(6 / 5 * (1 - scores.var(axis=0).sum() / totals.var()))
    assert found.discrimination == pytest.approx([np.corrcoef(item, totals - item)[0, 1] for item in scores.T])


def test_missing_items_do_not_count_as_zero(scores):
    half = np.random.default_rng(1).random(scores.shape).argsort(axis=1) < 3
    three_items = consistency(scores[:, :3], np.ones((3000, 3), dtype=bool))
    assert consistency(scores, half).alpha == pytest.approx(three_items.alpha, abs=0.02)


def test_repeated_answers_are_averaged():
    once = Consistency.of(np.array([0, 0, 1, 1, 2, 2]), np.array([0, 1] * 3), np.array([1.0, 2, 0, 0, 3, 2]), 2)
    twice = Consistency.of(
        np.array([0, 0, 1, 1, 2, 2, 2]), np.array([0, 1] * 3 + [1]), np.array([1.0, 2, 0, 0, 3, 1, 3]), 2
    )
    assert twice.alpha == pytest.approx(once.alpha)


@pytest.mark.filterwarnings("error")
def test_one_item_has_no_alpha():
    found = Consistency.of(np.arange(3), np.zeros(3, dtype=int), np.arange(3.0), 1)
    assert np.isnan([found.alpha, *found.discrimination]).all()
