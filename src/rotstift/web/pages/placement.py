"""Cut scores, the distribution of totals, and who may be on the wrong side of a cut."""

from typing import NamedTuple

import numpy as np
from starlette.responses import Response

from rotstift.project.levels import place_learners
from rotstift.stats.arrays import Floats
from rotstift.web.routing import Access, Routes, Visit, decimal_number, go

# Six levels from A1 to C2, and room for halves of some.
LEVEL_ROWS = 8
MOST_BARS = 40

routes = Routes()


class Bar(NamedTuple):
    low: float
    high: float
    people: int


def _bars(totals: Floats, cuts: tuple[float, ...], lowest: float, highest: float) -> list[Bar]:
    """Bars a whole number of half points wide, split at the cuts so that each lies within one level."""
    width = max(0.5, np.ceil((highest - lowest) / MOST_BARS * 2) / 2)
    edges = np.union1d(np.arange(lowest, highest + 2 * width - 1e-9, width), [c for c in cuts if lowest < c < highest])
    counts = np.histogram(totals.round(6), edges.round(6))[0]
    return list(map(Bar, edges[:-1].tolist(), edges[1:].tolist(), counts.tolist()))


@routes.get("/placement", Access.OWNER)
def placement(visit: Visit) -> Response:
    project = visit.graded
    levels, settings = place_learners(project), project.settings
    placed = levels.placement
    most = project.most_points
    at_risk = [
        levels.people[at] for at in np.argsort(-placed.risks, kind="stable").tolist() if placed.risks[at] >= 0.01
    ]
    return visit.render(
        "placement.html",
        levels=levels,
        most=most,
        bars=_bars(placed.totals, settings.cuts, placed.totals.min(initial=0), placed.totals.max(initial=most)),
        counts=np.bincount(placed.levels, minlength=len(settings.levels)).tolist(),
        ungraded=sum(sheet.ungraded for sheet in project.included),
        has_queue=bool(levels.queue(1)),
        at_risk=visit.page(at_risk, 15),
        rows=max(LEVEL_ROWS, len(settings.levels) + 1),
    )


@routes.post("/placement", Access.OWNER)
def save_cuts(visit: Visit) -> Response:
    entered = zip(visit.texts("level"), ["", *visit.texts("cut")], strict=False)
    rows = [(name.strip()[:40], cut.strip()) for name, cut in entered]
    rows = rows[:1] + [(name, cut) for name, cut in rows[1:] if cut]
    cuts = tuple(decimal_number(cut) for _, cut in rows[1:])
    visit.project.configure(levels=tuple(name for name, _ in rows) if cuts else (), cuts=cuts)
    return go("/placement")
