import math

import numpy as np
import pytest
from scipy.stats import pearsonr
from sklearn import metrics

from rotstift.errors import InputError
from rotstift.stats.agreement import PerScore, Tally, accuracy, confusion, kappa, per_score, qwk
from rotstift.stats.fairness import Norms, explained_by_group
from rotstift.stats.resampling import interval, resample

# The example of RSMTool's tests.
HUMAN, MACHINE = [8, 4, 6, 3], [9, 4, 5, 12]


def test_qwk_counts_the_grades_that_nobody_received():
    assert qwk(HUMAN, MACHINE, range(13)) == pytest.approx(-0.0921052632)


def test_smd():
    tally = Tally.of(HUMAN, MACHINE)
    assert tally.smd() == pytest.approx(1.0147221378)
    assert tally.smd(pooled=True) == pytest.approx(0.7381348449)
    assert tally.smd() * tally.sample_correction() == pytest.approx(1.1717001988)
    assert tally.smd(pooled=True) * tally.sample_correction() == pytest.approx(0.8523247029)


def test_dsm():
    assert Norms(4.5, 1.2, 5.1, 1.8).dsm(Tally.of(HUMAN, MACHINE)) == pytest.approx(0.7083333333)


def test_cohens_kappa_of_the_sas_example():
    table = np.array([[0, 4, 1], [0, 8, 0], [0, 1, 5]])
    gold, predicted = np.divmod(np.repeat(np.arange(9), table.ravel()), 3)
    assert kappa(gold, predicted) == pytest.approx(0.4842, abs=5e-5)
    assert confusion(gold, predicted, [0, 1, 2]).tolist() == table.tolist()


@pytest.mark.parametrize("seed", range(8))
def test_figures_equal_those_of_scikit_learn_and_scipy(seed):
    rng = np.random.default_rng(seed)
    gold = rng.choice([0, 1, 3, 4], 40)
    predicted = np.where(rng.random(40) < 0.6, gold, rng.choice([0, 1, 2, 4], 40))
    tally, scale = Tally.of(gold, predicted), range(6)
    assert accuracy(gold, predicted) == pytest.approx(metrics.accuracy_score(gold, predicted))
    assert kappa(gold, predicted) == pytest.approx(metrics.cohen_kappa_score(gold, predicted))
    expected = metrics.cohen_kappa_score(gold, predicted, labels=scale, weights="quadratic")
    assert qwk(gold / 2, predicted / 2) == pytest.approx(expected)
    assert tally.adjacent() == pytest.approx(np.mean(abs(gold - predicted) <= 1))
    assert tally.correlation() == pytest.approx(pearsonr(gold, predicted).statistic)
    assert tally.rmse() == pytest.approx(metrics.root_mean_squared_error(gold, predicted))
    assert tally.r2() == pytest.approx(metrics.r2_score(gold, predicted))
    expected = metrics.f1_score(gold, predicted, labels=scale, average=None, zero_division=np.nan)
    assert per_score(gold, predicted, scale).f1 == pytest.approx(expected, nan_ok=True)


def test_a_stack_of_matrices_gives_each_its_own_figures():
    scores = PerScore.of([[[1, 1], [0, 2]], [[0, 0], [3, 1]]])
    assert scores.precision.ravel() == pytest.approx([1, 2 / 3, 0, 1])
    assert scores.recall.ravel() == pytest.approx([0.5, 1, np.nan, 0.25], nan_ok=True)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("grades", [[], [0.1] * 7, [0], [1e6 + 0.3] * 3])
def test_without_variation_chance_corrected_figures_are_undefined(grades):
    tally = Tally.of(grades, grades)
    assert all(map(math.isnan, (tally.kappa(), tally.qwk(), tally.correlation(), tally.smd(), tally.r2())))


@pytest.mark.parametrize("stray", [5, -1, 0.5, math.nan])
def test_a_grade_off_the_scale_is_refused(stray):
    with pytest.raises(InputError, match="not on the scale 0; 1"):
        qwk([0, 1], [0, stray], [0, 1])


def test_explained_by_group_equals_a_full_regression():
    rng = np.random.default_rng(0)
    groups, human = rng.integers(3, size=90), rng.integers(4, size=90)
    error = 0.5 * groups - 0.3 * human + rng.normal(size=90)

    def adjusted(*factors):
        design = np.hstack([np.eye(4)[factor] for factor in factors])
        fitted = design @ np.linalg.lstsq(design, error)[0]
        return 1 - (1 - metrics.r2_score(error, fitted)) * 89 / (90 - np.linalg.matrix_rank(design))

    assert explained_by_group(error, groups) == pytest.approx(adjusted(groups))
    assert explained_by_group(error, groups, human * 1.0) == pytest.approx(adjusted(groups, human) - adjusted(human))


def test_intervals_count_people_not_responses():
    """Forty people, each scored right or wrong on all of their 25 responses, are a sample of forty."""
    people = np.repeat(np.arange(40), 25)
    tally, cells = Tally.with_cells(np.ones(1000), people % 2)
    low, high = interval(tally.recounted(resample(people, cells)).accuracy())
    assert (low, high) == pytest.approx((0.35, 0.65), abs=0.03)
    low, high = interval(tally.recounted(resample(np.arange(1000), cells)).accuracy())
    assert (low, high) == pytest.approx((0.469, 0.531), abs=0.005)


def test_no_interval_from_few_people_or_mostly_undefined_resamples():
    assert len(resample(np.arange(9), np.zeros(9, dtype=int))) == 0
    assert interval(np.array([])) is None
    assert interval(np.array([1, 2, np.nan])) is None
