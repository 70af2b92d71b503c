"""Cut scores, the distribution of totals, and who may be on the wrong side of a cut."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import zip_longest
from typing import Any, NamedTuple

import numpy as np
from starlette.responses import Response

from rotstift.errors import InputError
from rotstift.messages import Message
from rotstift.project import analysis, appeals, variants
from rotstift.project.levels import place_learners
from rotstift.project.provisional import open_checks
from rotstift.project.sending import cuts, exports, missing
from rotstift.project.settings import Settings
from rotstift.records import Part, format_number
from rotstift.stats.arrays import Floats
from rotstift.web.forms import clashes
from rotstift.web.forms.fields import Field
from rotstift.web.routing.routes import Access, Routes
from rotstift.web.routing.visit import SHORT_FIELD_CHARACTERS, Visit, decimal_number, go

# Six bands from A1 to C2, and room for halves of some.
BAND_ROWS = 8
MOST_BARS = 40
# Learners are listed from this probability of being in the wrong band.
LEAST_RISK = 0.01
AT_RISK_PER_PAGE = 15
# Totals are compared with the bars' edges to this many digits, so that the noise of sums moves no one.
_TOTAL_DIGITS = 6
# The empty form shows these as placeholders, so that a name in a field is always one that the user wants.
PROPOSED_BANDS = ("A1", "A2", "B1", "B2", "C1", "C2")

routes = Routes()


class HistogramBar(NamedTuple):
    """The number of learners whose totals lie from `low` up to `high`."""

    low: float
    high: float
    learners: int


def _bars(totals: Floats, cut_scores: Sequence[float], lowest: float, highest: float) -> list[HistogramBar]:
    """Return bars a whole number of half points wide, split at the cuts so that each lies within one band."""
    width = max(0.5, np.ceil((highest - lowest) / MOST_BARS * 2) / 2)
    # The last bar begins at or above the highest total, since each includes only its lower edge.
    even_edges = np.arange(lowest, highest + 2 * width - 1e-9, width)
    edges = np.union1d(even_edges, [cut for cut in cut_scores if lowest < cut < highest])
    counts = np.histogram(totals.round(_TOTAL_DIGITS), edges.round(_TOTAL_DIGITS))[0]
    return list(map(HistogramBar, edges[:-1].tolist(), edges[1:].tolist(), counts.tolist()))


def _written(settings: Settings) -> str:
    """Write bands, cuts and parts as one text, such as `A1 < 3 ≤ A2; C-Test × 2, A2 ≥ 1`."""
    bands = settings.levels
    steps = (f" < {format_number(cut)} ≤ {band}" for cut, band in zip(settings.cuts, bands[1:], strict=True))
    texts = ["".join([*bands[:1], *steps])]
    for part in settings.parts:
        minimums = (f", {band} ≥ {format_number(least)}" for band, least in part.minimums.items())
        texts.append("".join([f"{part.name} × {format_number(part.weight)}", *minimums]))
    return "; ".join(filter(None, texts))


def _fields(visit: Visit) -> dict[str, Field]:
    settings = visit.project.settings
    return {"cuts": Field(Message("Cut scores"), _written(settings))}


@routes.get("/placement", Access.OWNER)
def placement(visit: Visit) -> Response:
    project = visit.graded
    levels, settings = place_learners(project), project.settings
    placed, totals = levels.placed, levels.points[levels.placed]
    possible = cuts.total_range(project.included, settings)
    risks = np.where(placed, levels.placement.risks, 0)
    at_risk = [levels.people[at] for at in np.argsort(-risks, kind="stable").tolist() if risks[at] >= LEAST_RISK]
    return visit.render(
        "placement.html",
        levels=levels,
        placed=len(totals),
        most=possible.most,
        bars=_bars(
            totals, settings.cuts, totals.min(initial=min(0, possible.least)), totals.max(initial=possible.most)
        ),
        counts=np.bincount(levels.placement.bands[placed], minlength=len(settings.levels)).tolist(),
        test_parts=[
            (settings.part(name), cuts.total_range(sheets, settings).most)
            for name, sheets in cuts.by_part(project.included).items()
        ],
        precision=analysis.precision(project),
        without_points=variants.without_points(project),
        held_back=exports.held_back(project),
        lacking=missing.lacking(project),
        under_audit=appeals.under_audit(project),
        open_checks=open_checks(project),
        unreachable=cuts.unreachable(project.included, settings),
        at_risk=visit.page(at_risk, AT_RISK_PER_PAGE),
        rows=max(BAND_ROWS, len(settings.levels) + 1),
        proposed=() if settings.levels else PROPOSED_BANDS,
        shown=clashes.shown(_fields(visit)),
    )


@routes.post("/placement", Access.OWNER)
@clashes.asks_about_clashes
def save_cuts(visit: Visit) -> Response:
    bands, scores = ({}, ()) if visit.text("remove") else _entered(visit)
    entered: dict[str, Any] = {"levels": tuple(bands.values()), "cuts": scores, "parts": _entered_parts(visit, bands)}
    if clashes.changes({**visit.form, "cuts": _written(replace(visit.project.settings, **entered))}, _fields(visit)):
        visit.project.configure(**entered)
    return go("/placement")


def _entered_parts(visit: Visit, bands: Mapping[int, str]) -> tuple[Part, ...]:
    """Return the form's parts that have a weight or a minimum. `bands` go by their row."""
    parts = []
    for column, (name, weight) in enumerate(zip(visit.texts("part"), visit.texts("weight"), strict=False)):
        typed = {band: visit.text(f"minimum-{column}-{row}").strip() for row, band in bands.items()}
        minimums = {band: decimal_number(least) for band, least in typed.items() if least}
        parts.append(Part(name, decimal_number(weight), minimums))
    return tuple(part for part in parts if part != Part(part.name))


def _entered(visit: Visit) -> tuple[dict[int, str], tuple[float, ...]]:
    """Return the form's bands by their row, and the cuts. A row with a cut and no name takes the proposed name."""
    names = [name.strip()[:SHORT_FIELD_CHARACTERS] for name in visit.texts("level")]
    typed = ["", *map(str.strip, visit.texts("cut"))]  # the lowest band has no cut
    proposed = () if visit.project.settings.levels else PROPOSED_BANDS
    bands, scores = {}, []
    for row, (name, cut, proposal) in enumerate(zip_longest(names, typed, proposed, fillvalue="")):
        if row and name and not cut:
            raise InputError(
                "The level “{level}” has no cut score. Enter the points from which it is reached, or clear its name.",
                level=name,
            )
        if cut:
            scores.append(decimal_number(cut))
        if cut or (not row and (name or any(typed))):
            bands[row] = name or proposal
    return bands, tuple(scores)
