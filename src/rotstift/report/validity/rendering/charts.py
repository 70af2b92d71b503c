"""The plots of the validity report."""

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from rotstift.messages import Message, decimal_sign
from rotstift.report.page import shortened
from rotstift.report.plots import BLUE, GREY, RED, Plot
from rotstift.report.validity.figures.breakdowns import Totals
from rotstift.report.validity.figures.metrics import LIMITS, METRICS, Figures

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Room for this many labelled rows; the tables beside the plots hold the rest.
MOST_ROWS = 30
_HALF_PAGE = (3.9, 3.12)


def shares_plot(scores: Sequence[Figures]) -> Plot:
    """Plot how often the raters and the machine gave each score."""

    def draw(axes: "Axes", language: str) -> None:
        places = np.arange(len(scores))
        styles = {
            "human_share": (-0.2, {"facecolor": BLUE, "edgecolor": BLUE}),
            "machine_share": (0.2, {"facecolor": "white", "edgecolor": RED, "hatch": "////"}),
        }
        for key, (offset, style) in styles.items():
            heights = [100 * (score[key].value or 0) for score in scores]
            axes.bar(places + offset, heights, 0.36, label=scores[0][key].label.text(language), **style)  # type: ignore[arg-type]
        every = len(scores) // 12 + 1
        axes.set_xticks(places[::every], [decimal_sign(score.name, language) for score in scores[::every]])
        axes.grid(axis="y")
        axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2, borderaxespad=0)

    return Plot(
        Message("How often each score was given."), draw, _HALF_PAGE, Message("Score"), Message("Responses (%)")
    )


def totals_plot(totals: Totals) -> Plot:
    """Plot each learner's machine total against their human total."""
    # Learners on one spot share a dot, which keeps the page small for thousands of them.
    spots = Counter(zip(np.round(totals.human, 2) * 100, np.round(totals.machine, 2) * 100, strict=True))
    (human, machine), sizes = np.array(list(spots)).T, np.array(list(spots.values()))

    def draw(axes: "Axes", language: str) -> None:
        axes.axline((50, 50), slope=1, color=GREY, linewidth=1, linestyle="--", zorder=1)
        areas = 18 + 140 * (sizes - 1) / max(sizes.max() - 1, 8)
        axes.scatter(human, machine, s=areas, color=BLUE, alpha=0.65, linewidths=0)
        axes.set(xlim=(-4, 104), ylim=(-4, 104))
        axes.grid()

    caption = Message("People’s totals. On the dashed line both agree; a larger dot stands for more people.")
    return Plot(
        caption, draw, (4.4, 3.8), Message("Human total (% of the points)"), Message("Machine total (% of the points)")
    )


def items_plot(items: Sequence[Figures]) -> Plot:
    """Plot the items with the lowest QWK."""
    defined = [item for item in items if item["qwk"].value is not None]
    lowest = sorted(defined, key=lambda item: item["qwk"].value or 0)[:MOST_ROWS]

    def draw(axes: "Axes", language: str) -> None:
        _dots(axes, lowest, "qwk")
        axes.axvline(LIMITS["qwk"].least, color=GREY, linewidth=1, linestyle="--")
        axes.set_xlim(min(0.5, axes.get_xlim()[0]), 1.02)

    caption = Message("The items with the lowest QWK. The dashed line is the customary limit.")
    return Plot(caption, draw, (8, 0.75 + 0.2 * len(lowest)), METRICS["qwk"].label, Message("Item"))


def groups_plot(groups: Sequence[Figures]) -> Plot:
    """Plot the DSM of the largest groups."""
    shown = [group for group in groups if group["dsm"].value is not None][:MOST_ROWS]

    def draw(axes: "Axes", language: str) -> None:
        limit = LIMITS["dsm"].within
        axes.axvspan(-limit, limit, color="#eceae5", zorder=0, linewidth=0)
        axes.axvline(0, color=GREY, linewidth=1, linestyle="-")
        _dots(axes, shown, "dsm")
        reach = max(2 * limit, *map(abs, axes.get_xlim()))
        axes.set_xlim(-reach, reach)

    caption = Message("DSM of the largest groups, with 95% intervals. The shaded band is the customary limit.")
    return Plot(caption, draw, (8, 0.75 + 0.28 * len(shown)), METRICS["dsm"].label)


def _dots(axes: "Axes", parts: Sequence[Figures], key: str) -> None:
    for row, part in enumerate(parts):
        figure = part[key]
        colour, marker = (RED, "^") if figure.flagged else (BLUE, "o")
        if figure.interval:
            axes.plot(figure.interval, (row, row), color=colour, linestyle="-", linewidth=1.2)
        axes.plot(figure.value or 0, row, color=colour, marker=marker, linestyle="")
    axes.set_yticks(range(len(parts)), [shortened(part.name, 30) for part in parts])
    axes.set_ylim(len(parts) - 0.4, -0.6)
    axes.grid(axis="y")
    axes.tick_params(axis="y", length=0)
