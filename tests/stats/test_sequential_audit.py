from itertools import permutations, product

import numpy as np
import pytest

from rotstift.errors import InputError
from rotstift.stats import sequential_audit
from rotstift.stats.sequential_audit import SequentialAudit, drawing_order, risk_of_next

COUNTS, DOUBTS = np.array([5, 3, 1, 1]), np.array([0.01, 0.4, 0.1, 0])


def chance_of(order):
    weights = (COUNTS * sequential_audit._emphasis(COUNTS, np.maximum(DOUBTS, 0.001)))[order]
    return np.prod(weights / np.cumsum(weights[::-1])[::-1])


def shuffled(counts, doubts, wrong, seed, target=0.95):
    order = drawing_order(counts, doubts, np.random.default_rng(seed))
    return SequentialAudit(counts.sum(), counts[order], doubts[order], target, 0.04), wrong[order]


@pytest.mark.parametrize("wrong", list(map(np.array, product([0, 1], repeat=4))))
def test_the_bet_on_the_truth_is_fair_after_every_draw_wherever_the_errors_are(wrong):
    mean_stake = np.zeros(5)
    for order in map(list, permutations(range(4))):
        audit = SequentialAudit(10, COUNTS[order], DOUBTS[order], 0.9, 0.04)
        mean_stake += chance_of(order) * np.exp(audit._evidence(wrong[order], COUNTS @ wrong))
    assert mean_stake == pytest.approx(1)


def test_answers_are_drawn_with_the_chances_that_the_bets_assume():
    random = np.random.default_rng(0)
    orders = [drawing_order(COUNTS, DOUBTS, random).tolist() for _ in range(3000)]
    for order in ([0, 1, 2, 3], [1, 0, 2, 3], [1, 2, 0, 3]):
        assert orders.count(order) / 3000 == pytest.approx(chance_of(order), abs=0.02)


def test_errors_among_the_surest_answers_rarely_pass_however_long_one_goes_on():
    counts, doubts = np.tile([1, 1, 4], 200), np.linspace(0, 0.2, 600)
    wrong = np.cumsum(counts) <= 61  # one more than tolerated
    assert counts @ wrong == 61
    runs = (shuffled(counts, doubts, wrong, seed) for seed in range(400))
    passed = sum(audit.bound(found[: audit.end(found, patient=True)]) >= 0.95 for audit, found in runs)
    assert 0 < passed <= 0.05 * 400


def test_good_grades_pass_soon_and_poor_ones_fail_soon():
    counts, doubts = np.ones(5000, dtype=int), np.full(5000, 0.02)
    audit, found = shuffled(counts, doubts, np.zeros(5000), 0)
    end = audit.end(found)
    assert audit.bound(found[: end - 1]) < 0.95 <= audit.bound(found[:end])
    assert (audit.end(found[: end - 1]), end < 100 < audit.expected_length() < 300) == (None, True)

    audit, found = shuffled(counts, doubts, np.arange(5000) % 5 == 0, 0)
    assert audit.end(found) in range(10, 70, 10)
    end = audit.end(found, patient=True)
    assert found[: end - 10].sum() <= audit.tolerated < found[:end].sum()


def test_reviews_are_advised_only_where_they_save_work():
    counts = np.ones(2000, dtype=int)
    sure, _ = shuffled(counts, np.full(2000, 0.01), counts, 0)
    assert sure.best_reviews() == (0, sure.expected_length())
    mixed, _ = shuffled(counts, np.where(np.arange(2000) < 160, 0.5, 0.01), counts, 0)
    reviews, length = mixed.best_reviews()
    assert 80 < reviews < 200 and reviews + length < 350 < mixed.expected_length()


def test_checking_all_gives_the_true_share_and_few_unchecked_need_no_draw():
    assert SequentialAudit(20, COUNTS, DOUBTS, 0.95, 0.04).bound([0, 1, 0, 0]) == 0.85
    assert SequentialAudit(200, COUNTS, DOUBTS, 0.95, 0.04).end([]) == 0
    assert SequentialAudit(0, [], [], 0.95, 0.04).bound([]) == 1


def test_all_attempts_together_stay_within_the_risk():
    for spent in ([], [0.025, 0.0125]):
        for _ in range(30):
            spent.append(risk_of_next(spent))
        assert min(spent) > 0 and 0.0499 < sum(spent) <= 0.05


@pytest.mark.parametrize("given", [(5, [6], [0.1], 0.9, 0.04), (5, [1], [], 0.9, 0.04), (5, [1], [0.1], 0.9, 0)])
def test_impossible_audits_are_refused(given):
    with pytest.raises(InputError):
        SequentialAudit(*given)
