"""The names of occasions, such as a pre-test and a post-test, as files and pages show them."""

from collections.abc import Iterable

from rotstift.records import Person

# Of the learners who came without one, once others have one.
FIRST_OCCASION = "first"


def occasion_of(learner: Person) -> str:
    return learner.occasion or FIRST_OCCASION


def occasions_of(learners: Iterable[Person]) -> list[str]:
    """Return the occasions in the order in which they came, and none if no learner has one."""
    given = dict.fromkeys(learner.occasion for learner in learners)
    return list(dict.fromkeys(name or FIRST_OCCASION for name in given)) if any(given) else []
