"""What all exports share: the type of a cell, and how results are looked up for one."""

from collections import defaultdict

from rotstift.records import Grade, Results, Source

Cell = str | float | None

MARK = "yes"


def mark(holds: bool) -> str | None:
    """Return the cell of a column that says yes or nothing."""
    return MARK if holds else None


def counted_source(grade: Grade) -> Source:
    """Return a grade's source for a reader who gets no suggestions."""
    return Source.UNGRADED if grade.suggested else grade.source


def positions_by_learner(results: Results) -> dict[str, list[int]]:
    """Return where each learner's responses stand in the results."""
    positions = defaultdict(list)
    for at, response in enumerate(results.responses):
        positions[response.student].append(at)
    return positions
