"""The shared look of plots, drawn by matplotlib as SVG that stands inside a page."""

import io
import re
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from threading import Lock
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from rotstift.messages import Message, decimal_sign

if TYPE_CHECKING:
    from matplotlib.axes import Axes

INK = "#22252a"
RED = "#b3261e"
BLUE = "#1f5a96"
GREY = "#6b7078"
COLOURS = (RED, BLUE, GREY, "#9a6700", "#1b7a5a", "#7a3e9d")
# Series differ in line as well as in colour, so that they survive colour blindness and a grey printer.
_LINES = ("-", "--", ":", "-.", (0, (6, 1, 1, 1, 1, 1)), (0, (8, 3)))
_STYLE: dict[Any, Any] = {
    "svg.fonttype": "none",
    "text.parse_math": False,
    "font.size": 10,
    "text.color": INK,
    "axes.labelcolor": INK,
    "axes.edgecolor": GREY,
    "axes.titlesize": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "xtick.color": GREY,
    "ytick.color": GREY,
    "xtick.labelcolor": INK,
    "ytick.labelcolor": INK,
    "grid.color": "#e4e2de",
    "legend.frameon": False,
    "lines.linewidth": 1.8,
}
# Above this share, a cell of a confusion matrix is so dark that its count is written in white.
_DARK_SHADE = 0.72
# Matplotlib's settings are global, and the server may draw two reports at once.
_DRAWING = Lock()


@dataclass(frozen=True, slots=True)
class Plot:
    """A plot that is drawn when its page is rendered.

    `draw(axes, language)` fills it. The caption also serves as its description.
    """

    caption: Message | str
    draw: Callable[["Axes", str], None]
    inches: tuple[float, float]
    x: Message
    y: Message | None = None
    # For screen readers: what the plot shows and no table repeats.
    spoken: Sequence[Message] = ()

    def svg(self, language: str, name: str) -> str:
        """Draw the plot as inline SVG. `name` keeps its ids apart from those of other plots on the page."""
        import matplotlib.style
        from matplotlib.figure import Figure
        from matplotlib.rcsetup import cycler

        cycle = cycler(color=COLOURS, linestyle=_LINES)
        style = _STYLE | {"axes.prop_cycle": cycle, "svg.hashsalt": name}
        with _DRAWING, matplotlib.style.context(["default", style]), warnings.catch_warnings():
            # The browser sets the text, in fonts of its own.
            warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
            figure = Figure(figsize=self.inches, layout="constrained")
            axes = figure.add_subplot()
            self.draw(axes, language)
            axes.set(xlabel=self.x.text(language), ylabel=self.y.text(language) if self.y else "")
            _localise_ticks(axes, language)
            drawn = io.StringIO()
            metadata = dict.fromkeys(("Creator", "Date", "Format", "Type"))
            figure.savefig(drawn, format="svg", metadata=metadata, transparent=True)
        svg = drawn.getvalue()
        svg = re.sub(r'(?<=<g) id="[^"]*"|<style.*?</style>', "", svg[svg.index("<svg") :], flags=re.DOTALL)
        svg = re.sub(r'style="([^"<>]*)"(?=[^<]*>)', _as_attributes, svg)
        return re.sub(
            r"<svg[^>]*?( width=[^>]*? viewBox=\"[^\"]*\")[^>]*>", r'<svg aria-hidden="true"\1>', svg, count=1
        )


def _as_attributes(style: re.Match[str]) -> str:
    """Write an inline style as presentation attributes, which the browser pages' security policy allows."""
    declarations = (declaration.partition(":") for declaration in style[1].split(";"))
    return " ".join(f'{name.strip()}="{value.strip()}"' for name, _, value in declarations if value)


def _localise_ticks(axes: "Axes", language: str) -> None:
    from matplotlib.ticker import ScalarFormatter

    for axis in (axes.xaxis, axes.yaxis):
        if isinstance(axis.get_major_formatter(), ScalarFormatter):
            axis.set_major_formatter(
                lambda value, _: decimal_sign(f"{round(value, 9) + 0:g}", language).replace("-", "−")
            )


def confusion_plot(
    caption: Message | str, counts: ArrayLike, labels: Sequence[str], rows: Message, columns: Message
) -> Plot:
    """Plot a confusion matrix with its counts, shaded by the share of each row."""
    table = np.asarray(counts)
    shares = table / table.sum(axis=1, keepdims=True).clip(min=1)

    def draw(axes: "Axes", language: str) -> None:
        from matplotlib.colors import LinearSegmentedColormap

        shades = LinearSegmentedColormap.from_list("blue", ["#f7f8fa", BLUE])
        edges = np.arange(len(labels) + 1) - 0.5
        axes.pcolormesh(edges, edges, shares, cmap=shades, vmin=0, vmax=1, edgecolors="white", linestyle="-")
        for (row, column), count in np.ndenumerate(table):
            colour = "white" if shares[row, column] > _DARK_SHADE else "black" if count else GREY
            axes.text(column, row, f"{count:.0f}", ha="center", va="center", color=colour, size=9)
        ticks = [decimal_sign(label, language) for label in labels]
        axes.set_xticks(range(len(labels)), ticks)
        axes.set_yticks(range(len(labels)), ticks)
        axes.invert_yaxis()
        axes.tick_params(length=0)
        axes.spines[:].set_visible(False)

    width = max(3.9, 1 + 0.48 * len(labels))
    spoken = [
        Message(
            "{rows} {row}, {columns} {column}: {count}.",
            rows=rows,
            row=row,
            columns=columns,
            column=column,
            count=count,
        )
        for row, line in zip(labels, table.tolist(), strict=True)
        for column, count in zip(labels, line, strict=True)
        if count
    ]
    return Plot(caption, draw, (width, 0.8 * width), columns, rows, spoken)
