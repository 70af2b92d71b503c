"""The totals that a test allows, and the cut scores that fit them."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from rotstift.errors import InputError
from rotstift.messages import Message
from rotstift.project.grading.sheet import Sheet
from rotstift.stats.arrays import Floats
from rotstift.stats.convolution import DECIMALS


class TotalRange(NamedTuple):
    """The lowest and the highest total that a learner could get."""

    least: float
    most: float


def possible_totals(sheets: Sequence[Sheet], grades: Sequence[float], but: Collection[int] = ()) -> Floats:
    """Return the total of each learner with a response, `but` these, had they got this grade for each sheet."""
    learners = np.concatenate([np.empty(0, dtype=np.intp), *(sheet.merged.row_people for sheet in sheets)])
    points = [sheet.item.weight * grade for sheet, grade in zip(sheets, grades, strict=True)]
    totals = np.bincount(learners, np.repeat(points, [len(sheet.rows) for sheet in sheets]))
    present = np.bincount(learners) > 0
    present[list(but)] = False
    return totals[present].astype(float).round(DECIMALS)


def total_range(sheets: Sequence[Sheet]) -> TotalRange:
    """Return the range of possible totals. With lists or random questions, it is less than all items give."""
    least = possible_totals(sheets, [sheet.scale.lowest for sheet in sheets])
    most = possible_totals(sheets, [sheet.scale.highest for sheet in sheets])
    return TotalRange(float(least.min()), float(most.max())) if len(most) else TotalRange(0.0, 0.0)


def unreachable(sheets: Sequence[Sheet], cuts: Sequence[float]) -> Message | None:
    """Say which cut makes a course level that nobody can get, if one does."""
    if not cuts:
        return None
    least, most = total_range(sheets)
    outside = [cut for cut in cuts if not least < round(cut, DECIMALS) <= most]
    if not outside:
        return None
    return Message(
        "The cut score {cut} makes a level that nobody can get, as totals run from {least} to {most}. "
        "Enter a cut above {least} and up to {most}, in points, or check the scales and weights on Items.",
        cut=float(outside[0]),
        least=least,
        most=most,
    )


def check_cuts(sheets: Sequence[Sheet], cuts: Sequence[float]) -> None:
    if problem := unreachable(sheets, cuts):
        raise InputError("{problem}", problem=problem)
