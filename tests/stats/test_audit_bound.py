from fractions import Fraction
from math import comb

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rotstift.errors import InputError
from rotstift.stats.audit import AuditPlan, audit_bound, chance_to_pass, error_budget, plan_audit


def chance_of(errors, unchecked, wrong, size):
    return Fraction(comb(wrong, errors) * comb(unchecked - wrong, size - errors), comb(unchecked, size))


@pytest.mark.parametrize(("unchecked", "size", "attempt"), [(60, 20, 1), (60, 45, 2), (47, 1, 1), (30, 30, 3)])
def test_the_bound_is_exact_whatever_the_truth(unchecked, size, attempt):
    """No number of wrong grades is overstated more often than the attempt's budget, and no higher bound would do."""
    most_wrong = [round(100 * (1 - audit_bound(100, unchecked, size, errors, attempt))) for errors in range(size + 1)]
    for wrong in range(unchecked + 1):
        chances = [chance_of(errors, unchecked, wrong, size) for errors in range(size + 1)]
        assert sum(c for c, most in zip(chances, most_wrong, strict=True) if most < wrong) <= error_budget(attempt)
    for errors, most in enumerate(most_wrong):
        assert sum(chance_of(fewer, unchecked, most, size) for fewer in range(errors + 1)) >= error_budget(attempt)


def test_a_large_sitting_approaches_the_binomial_bound():
    assert audit_bound(10**6, 10**6, 100, 0, 1) == pytest.approx(0.025 ** (1 / 100), abs=1e-5)


def test_auditing_again_and_again_rarely_proves_a_false_claim():
    never_passed = 1.0
    for attempt in range(1, 25):
        never_passed *= 1 - chance_to_pass(plan_audit(4000, 3000, 0.95, attempt), 3000, wrong=201)
    assert 0.04 < 1 - never_passed <= 0.05


@given(st.integers(1, 20_000), st.floats(0, 1), st.sampled_from([0.8, 0.9, 0.95, 0.96, 0.99, 1]), st.integers(1, 4))
def test_an_audit_passes_exactly_when_its_bound_meets_the_target(total, share, target, attempt):
    unchecked = round(total * share)
    plan = plan_audit(total, unchecked, target, attempt)
    assert audit_bound(total, unchecked, plan.size, plan.errors_allowed, attempt) >= target
    if plan.errors_allowed < plan.size:
        assert audit_bound(total, unchecked, plan.size, plan.errors_allowed + 1, attempt) < target


@pytest.mark.parametrize(("expected", "wrong"), [(0, 200), (350, 350)])
def test_good_grades_are_likely_to_pass(expected, wrong):
    plan = plan_audit(10_000, 6000, 0.95, 1, expected_errors=expected)
    assert chance_to_pass(plan, 6000, wrong) >= 0.9
    assert plan.size < 1200


def test_no_sample_is_needed_when_few_are_unchecked():
    assert plan_audit(1000, 50, 0.95, 1) == AuditPlan(0, 0)
    assert audit_bound(1000, 50, 0, 0, 1) == 0.95


@pytest.mark.parametrize(("total", "unchecked", "expected"), [(15, 12, 0), (1000, 600, 49), (1000, 600, 80)])
def test_everything_is_checked_when_a_sample_would_save_nothing(total, unchecked, expected):
    plan = plan_audit(total, unchecked, 0.95, 1, expected_errors=expected)
    assert (plan.everything, plan.size) == (True, unchecked)


@pytest.mark.parametrize("counts", [(10, 11, 5, 0, 1), (10, 5, 6, 0, 1), (10, 5, 2, 3, 1), (10, 5, 2, 0, 0)])
def test_impossible_counts_are_refused(counts):
    with pytest.raises(InputError):
        audit_bound(*counts)
