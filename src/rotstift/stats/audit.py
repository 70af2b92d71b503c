"""An exact lower bound on the share of right grades, from a blind random sample of a fixed size.

Of `total` responses, `unchecked` were graded singly by no one. A sample of those is drawn without replacement, so
the errors in it follow the hypergeometric distribution. docs/validity.md has the argument.
"""

import math
from bisect import bisect_left
from dataclasses import dataclass

import numpy as np

from rotstift.errors import InputError
from rotstift.stats.arrays import PRECISION

# A plan passes this often when the grades are as good as assumed.
POWER = 0.9
# However good the grades look, the plan assumes this part of the errors that the target tolerates: 98% for 95%.
# A smaller sample would stake the audit on the very estimate that it is meant to check.
LEAST_ASSUMED = 0.4


@dataclass(frozen=True, slots=True)
class AuditPlan:
    """A plan to check `size` responses, which proves the target if at most `errors_allowed` have a wrong grade.

    `everything`: no sample is cheaper than checking all that are unchecked. `size` is 0 where the target would hold
    even if all of those were wrong.
    """

    size: int
    errors_allowed: int
    everything: bool = False


def check_target(target: float) -> None:
    if not 0 < target <= 1:
        raise InputError("The target must be a share above 0 and at most 1, such as 0.95.")


def tolerated_errors(total: int, target: float) -> int:
    """Return how many of `total` responses may have a wrong grade."""
    check_target(target)
    # By the same division as the bounds, so that rounding cannot make a passed audit miss its target.
    return total - bisect_left(range(total), True, key=lambda right: right / total >= target)


def error_budget(attempt: int, confidence: float = 0.95) -> float:
    """Return the chance of a false claim that an attempt may spend: half of what the earlier ones left."""
    if attempt < 1 or not 0 < confidence < 1:
        raise InputError("An audit needs an attempt counted from 1 and a confidence between 0 and 1.")
    return (1 - confidence) * 0.5**attempt


def audit_bound(total: int, unchecked: int, size: int, errors: int, attempt: int, confidence: float = 0.95) -> float:
    """Return a lower bound on the share of all responses that had the right grade when the sample was drawn."""
    _check_counts(errors, size, unchecked, total)
    budget = error_budget(attempt, confidence)
    possible = range(errors, unchecked - (size - errors) + 1)
    plausible = bisect_left(possible, True, key=lambda wrong: _at_most(errors, unchecked, wrong, size) < budget)
    return (total - possible[plausible - 1]) / total if total else 1.0


def plan_audit(
    total: int, unchecked: int, target: float, attempt: int, confidence: float = 0.95, expected_errors: float = 0.0
) -> AuditPlan:
    """Plan a small sample that is likely to prove `target`, if `expected_errors` unchecked responses are wrong."""
    _check_counts(unchecked, total)
    tolerated, budget = tolerated_errors(total, target), error_budget(attempt, confidence)
    if unchecked <= tolerated:
        return AuditPlan(0, 0)
    assumed = math.ceil(max(round(expected_errors, PRECISION), math.floor(LEAST_ASSUMED * tolerated)))
    everything = AuditPlan(unchecked, tolerated, everything=True)
    if assumed > tolerated:
        return everything

    def allowing(errors: int) -> AuditPlan:
        size = bisect_left(range(unchecked), True, key=lambda n: _at_most(errors, unchecked, tolerated + 1, n) < budget)
        return AuditPlan(size, errors)

    def likely_to_pass(errors: int) -> bool:
        return chance_to_pass(allowing(errors), unchecked, assumed) >= POWER

    plan = allowing(bisect_left(range(assumed), True, key=likely_to_pass))
    # A sample can fail and has then to be drawn again, whereas checking everything settles the matter.
    return plan if plan.size < POWER * unchecked else everything


def chance_to_pass(plan: AuditPlan, unchecked: int, wrong: int) -> float:
    """Return how often the plan passes when `wrong` of the unchecked responses have a wrong grade."""
    return _at_most(plan.errors_allowed, unchecked, wrong, plan.size)


def _at_most(errors: int, unchecked: int, wrong: int, size: int) -> float:
    """Return the chance of at most `errors` wrong grades in a sample of `size`."""
    from scipy.stats import hypergeom

    if errors >= min(wrong, size):
        return 1.0
    # Summed here because hypergeom.cdf is many times slower at a sitting's size.
    return float(np.exp(hypergeom.logpmf(np.arange(errors + 1), unchecked, wrong, size)).sum())


def _check_counts(*ascending: int) -> None:
    if ascending[0] < 0 or list(ascending) != sorted(ascending):
        raise InputError("An audit cannot have more errors than checks, or more checks than unchecked responses.")
