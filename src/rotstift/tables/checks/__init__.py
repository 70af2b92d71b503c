"""The content checks a proposed plan, whatever the platform. What the user has decided is not checked."""

from collections.abc import Callable, Sequence

from rotstift.tables.checks import per_learner, per_response
from rotstift.tables.checks.checker import Checker
from rotstift.tables.reading.plan import TablePlan


def checks_for(plan: TablePlan) -> Sequence[Callable[[Checker], None]]:
    """Return the checks of a plan, in their order."""
    return per_learner.STEPS if plan.items == "header" else per_response.STEPS
