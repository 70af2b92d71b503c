"""Cut scores, the distribution of totals, and who may be on the wrong side of a cut."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest
from typing import NamedTuple

import numpy as np
from starlette.responses import Response

from rotstift.errors import InputError
from rotstift.messages import Message
from rotstift.project import appeals
from rotstift.project.levels import place_learners
from rotstift.project.provisional import open_checks
from rotstift.project.sending import cuts, exports, missing
from rotstift.records import format_number
from rotstift.stats.arrays import Floats
from rotstift.web import edits
from rotstift.web.routing import Access, Routes, Visit, decimal_number, go

# Six levels from A1 to C2, and room for halves of some.
LEVEL_ROWS = 8
MOST_BARS = 40
# The empty form shows these as placeholders, so that a name in a field is always one that the user wants.
PROPOSED_LEVELS = ("A1", "A2", "B1", "B2", "C1", "C2")

routes = Routes()


class Bar(NamedTuple):
    low: float
    high: float
    people: int


def _bars(totals: Floats, at: tuple[float, ...], lowest: float, highest: float) -> list[Bar]:
    """Bars a whole number of half points wide, split `at` the cuts so that each lies within one level."""
    width = max(0.5, np.ceil((highest - lowest) / MOST_BARS * 2) / 2)
    edges = np.union1d(np.arange(lowest, highest + 2 * width - 1e-9, width), [c for c in at if lowest < c < highest])
    counts = np.histogram(totals.round(6), edges.round(6))[0]
    return list(map(Bar, edges[:-1].tolist(), edges[1:].tolist(), counts.tolist()))


def _written(levels: Sequence[str], scores: Sequence[float]) -> str:
    """As in `A1 < 3 ≤ A2`."""
    steps = (f" < {format_number(cut)} ≤ {level}" for cut, level in zip(scores, levels[1:], strict=False))
    return "".join([*levels[:1], *steps])


def _fields(visit: Visit) -> dict[str, edits.Field]:
    settings = visit.project.settings
    return {"cuts": edits.Field(Message("Cut scores"), _written(settings.levels, settings.cuts))}


@routes.get("/placement", Access.OWNER)
def placement(visit: Visit) -> Response:
    project = visit.graded
    levels, settings = place_learners(project), project.settings
    placed, totals = levels.placed, levels.points[levels.placed]
    possible = cuts.total_range(project.included)
    risks = np.where(placed, levels.placement.risks, 0)
    at_risk = [levels.people[at] for at in np.argsort(-risks, kind="stable").tolist() if risks[at] >= 0.01]
    return visit.render(
        "placement.html",
        levels=levels,
        placed=len(totals),
        most=possible.most,
        bars=_bars(
            totals, settings.cuts, totals.min(initial=min(0, possible.least)), totals.max(initial=possible.most)
        ),
        counts=np.bincount(levels.placement.levels[placed], minlength=len(settings.levels)).tolist(),
        held_back=exports.held_back(project),
        lacking=missing.lacking(project),
        under_audit=appeals.under_audit(project),
        open_checks=open_checks(project),
        unreachable=cuts.unreachable(project.included, settings.cuts),
        at_risk=visit.page(at_risk, 15),
        rows=max(LEVEL_ROWS, len(settings.levels) + 1),
        proposed=() if settings.levels else PROPOSED_LEVELS,
        shown=edits.shown(_fields(visit)),
    )


@routes.post("/placement", Access.OWNER)
@edits.asks_about_clashes
def save_cuts(visit: Visit) -> Response:
    levels, scores = ((), ()) if visit.text("remove") else _entered(visit)
    replace(visit.project.settings, levels=levels, cuts=scores)  # refuses what `_written` would pass over
    if edits.changes({**visit.form, "cuts": _written(levels, scores)}, _fields(visit)):
        visit.project.configure(levels=levels, cuts=scores)
    return go("/placement")


def _entered(visit: Visit) -> tuple[tuple[str, ...], tuple[float, ...]]:
    """The form's levels and cuts. A row with a cut and no name takes the name that was proposed for it."""
    names, typed = [name.strip()[:40] for name in visit.texts("level")], ["", *map(str.strip, visit.texts("cut"))]
    proposed = () if visit.project.settings.levels else PROPOSED_LEVELS
    levels, scores = [], []
    for row, (name, cut, proposal) in enumerate(zip_longest(names, typed, proposed, fillvalue="")):
        if row and name and not cut:
            raise InputError(
                "The level “{level}” has no cut score. Enter the points from which it is reached, or clear its name.",
                level=name,
            )
        if cut:
            scores.append(decimal_number(cut))
        if cut or (not row and (name or any(typed))):
            levels.append(name or proposal)
    return tuple(levels), tuple(scores)
