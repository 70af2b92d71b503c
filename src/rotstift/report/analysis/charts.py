"""The plots of an analysis: the distribution of totals, and the Wright map."""

from typing import TYPE_CHECKING

import numpy as np

from rotstift.messages import Message
from rotstift.report.analysis.figures import ScoreAnalysis
from rotstift.report.page import shortened
from rotstift.report.plots import BLUE, COLOURS, GREY, RED, Plot

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_BARS = 40
# A Wright map of more items has no room for their names.
_MOST_NAMED = 45
_NAME_CHARACTERS = 14
_LOGITS_PER_BAR = 0.25


def totals_plot(analysis: ScoreAnalysis) -> Plot:
    """Plot the totals of each occasion, with the cuts and a band of one standard error around each."""
    known = [entry for entry in analysis.abilities if not np.isnan(entry.total)]
    totals = np.unique([entry.total for entry in known])
    # A whole number of the totals' own steps, so that no bar holds more possible totals than its neighbour.
    step = np.diff(totals).min() if len(totals) > 1 else 1
    width = step * max(1, np.ceil(np.ptp(totals) / step / _MOST_BARS))
    edges = np.arange(totals[0] - step / 2, totals[-1] + width + step / 4, width)

    def draw(axes: "Axes", language: str) -> None:
        occasions = list(dict.fromkeys(entry.occasion for entry in known))
        for number, occasion in enumerate(occasions):
            counts = np.histogram([entry.total for entry in known if entry.occasion == occasion], edges)[0]
            colour = COLOURS[(number + 1) % len(COLOURS)]
            axes.stairs(counts, edges, fill=len(occasions) == 1, color=colour, label=occasion or None, linewidth=1.8)
        for cut, level in zip(analysis.cuts, analysis.levels[1:], strict=True):
            axes.axvline(cut, color=RED, linestyle="--", linewidth=1.2)
            axes.axvspan(cut - analysis.sem, cut + analysis.sem, color=RED, alpha=0.1, linewidth=0)
            axes.text(cut, 1.01, level, color=RED, ha="center", transform=axes.get_xaxis_transform())
        axes.locator_params(axis="y", integer=True)
        if len(occasions) > 1:
            axes.legend()

    caption = Message("Distribution of totals")
    if analysis.cuts:
        caption = Message("Distribution of totals. The shading reaches one standard error to each side of a cut.")
    return Plot(caption, draw, (8, 2.8), Message("Total"), Message("Learners"))


def wright_map(analysis: ScoreAnalysis) -> Plot:
    """Plot the learners' abilities to the left of the items' thresholds, on their common scale."""
    abilities = np.array([entry.ability for entry in analysis.abilities if not np.isnan(entry.ability)])
    items = sorted(((item.rasch, item.item) for item in analysis.items if item.rasch), key=lambda i: i[0].difficulty)

    def draw(axes: "Axes", language: str) -> None:
        edges = np.arange(abilities.min(), abilities.max() + 2 * _LOGITS_PER_BAR, _LOGITS_PER_BAR) - _LOGITS_PER_BAR / 2
        counts, room = np.histogram(abilities, edges)[0], len(items) / 3
        axes.stairs(-room * counts / counts.max(), edges, orientation="horizontal", fill=True, color=BLUE)
        axes.axvline(0, color=GREY, linewidth=0.8)
        places = np.arange(1, len(items) + 1)
        thresholds = [rasch.thresholds for rasch, _ in items]
        axes.vlines(places, list(map(min, thresholds)), list(map(max, thresholds)), color=GREY, linewidth=0.8)
        at = np.repeat(places, list(map(len, thresholds)))
        axes.plot(at, np.concatenate(thresholds), "o", color=RED, markersize=4 if len(items) <= _MOST_NAMED else 2)
        names = [shortened(name, _NAME_CHARACTERS) for _, name in items] if len(items) <= _MOST_NAMED else []
        axes.set_xticks(places[: len(names)], names, rotation=90, fontsize=8)
        axes.grid(axis="y")

    caption = Message(
        "Wright map. A learner who is level with a dot has an even chance of that score or a better one. "
        "Where there are learners but no dots, the test measures poorly."
    )
    return Plot(caption, draw, (8, 4.6), Message("Learners, and the items from easy to hard"), Message("Logits"))
