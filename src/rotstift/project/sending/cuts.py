"""The totals that a test allows, and the cut scores that fit them."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from rotstift.errors import InputError
from rotstift.messages import Message
from rotstift.project.grading.sheet import Sheet
from rotstift.project.settings import Settings
from rotstift.stats.arrays import Floats
from rotstift.stats.convolution import DECIMALS


class TotalRange(NamedTuple):
    """The lowest and the highest total that a learner could get."""

    least: float
    most: float


def by_part(sheets: Sequence[Sheet]) -> dict[str, list[Sheet]]:
    """Return the items of each part, by its name."""
    names = dict.fromkeys(sheet.item.part for sheet in sheets if sheet.item.part)
    return {name: [sheet for sheet in sheets if sheet.item.part == name] for name in names}


def possible_totals(sheets: Sequence[Sheet], points: Sequence[float], but: Collection[int] = ()) -> Floats:
    """Return the total of each learner with a response, `but` these, had they got these points for each sheet."""
    learners = np.concatenate([np.empty(0, dtype=np.intp), *(sheet.merged.row_people for sheet in sheets)])
    totals = np.bincount(learners, np.repeat(points, [len(sheet.rows) for sheet in sheets]))
    present = np.bincount(learners) > 0
    present[list(but)] = False
    return totals[present].astype(float).round(DECIMALS)


def total_range(sheets: Sequence[Sheet], settings: Settings) -> TotalRange:
    """Return the range of possible totals. With lists or random questions, it is less than all items give."""
    weighted = [(settings.weight_of(sheet.item), sheet.scale) for sheet in sheets]
    least = possible_totals(sheets, [weight * scale.lowest for weight, scale in weighted])
    most = possible_totals(sheets, [weight * scale.highest for weight, scale in weighted])
    return TotalRange(float(least.min()), float(most.max())) if len(most) else TotalRange(0.0, 0.0)


def unreachable(sheets: Sequence[Sheet], settings: Settings) -> Message | None:
    """Say which cut or minimum makes a course level that nobody can get, if one does."""
    if not settings.cuts:
        return None
    least, most = total_range(sheets, settings)
    if outside := [cut for cut in settings.cuts if not least < round(cut, DECIMALS) <= most]:
        return Message(
            "The cut score {cut} makes a level that nobody can get, as totals run from {least} to {most}. "
            "Enter a cut above {least} and up to {most}, in points, or check the scales and weights on Items.",
            cut=float(outside[0]),
            least=least,
            most=most,
        )
    for part, own in by_part(sheets).items():
        most = total_range(own, settings).most
        if (minimum := max(settings.part(part).minimums.values(), default=most)) > most:
            return Message(
                "Nobody can reach the minimum {minimum} in “{part}”, which gives at most {most} points. Lower it.",
                minimum=float(minimum),
                part=part,
                most=most,
            )
    return None


def check_cuts(sheets: Sequence[Sheet], settings: Settings) -> None:
    if problem := unreachable(sheets, settings):
        raise InputError("{problem}", problem=problem)
