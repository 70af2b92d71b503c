"""The report on the experiments of Horbach et al. (2014). Tables and figures keep the paper's numbers."""

from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from rotstift.experiments.clustering import EFFORT_EDGES, EXAMPLE, ClusteringExperiment, mean_of
from rotstift.experiments.sweep import CONDITIONS, THRESHOLDS
from rotstift.messages import Message, decimal_sign
from rotstift.report.document import Document
from rotstift.report.effort import CURVE_HEADERS, corpus_paragraphs, curve_figures, curves_plot, percent
from rotstift.report.page import Block, Cell, Number, ReportTable, Section, Text
from rotstift.report.plots import BLUE, RED, Plot
from rotstift.stats.arrays import Floats

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_THRESHOLD = Message("Similarity threshold")
_NAMES = [str(condition) for condition in CONDITIONS]


def clustering_report(experiment: ClusteringExperiment, subtitle: str = "") -> Document:
    qualities = [_quality(experiment, place) for place in range(len(CONDITIONS))]
    return Document(
        Message("Grading by clusters"),
        subtitle,
        [
            Section(Message("Workload and accuracy"), _workload(experiment)),
            Section(Message("Which member to grade"), _selection(experiment)),
            Section(Message("Misgraded items per learner"), _misgraded(experiment)),
            Section(Message("Quality of the clusters"), [qualities.pop(EXAMPLE)]),
            Section(Message("Method"), _method(experiment)),
        ],
        details=[Section(Message("The other conditions"), qualities)],
    )


def _workload(experiment: ClusteringExperiment) -> list[Block]:
    """Return the curves of accuracy against effort, and Tables 1 and 2."""
    curves = dict(zip(_NAMES, experiment.curves(experiment.runs.centroid), strict=True))
    ranges = zip(pairwise(EFFORT_EDGES), experiment.questions_by_effort().T, strict=True)
    budgets = [experiment.at_budget(above=above) for above in (True, False)]
    budget_rows: list[list[Cell | Text]] = [[name] for name in _NAMES]
    for budget in budgets:
        for row, accuracy, sd, effort in zip(budget_rows, *budget, strict=True):
            row += [Cell(Number(accuracy, 3), Message("SD {sd}", sd=Number(sd, 4))), percent(effort)]
    return [
        curves_plot(Message("Grading the member nearest each centroid, at thresholds from 0 to 1."), curves),
        ReportTable(
            Message("Effort against accuracy"),
            [Message("Condition"), *CURVE_HEADERS],
            [[name, *curve_figures(curve)] for name, curve in curves.items()],
        ),
        ReportTable(
            Message("Table 1. Questions by the effort that they need for 90% accuracy, in one order"),
            [Message("Effort"), *_NAMES],
            [[f"{low}–{high}%", *(Number(int(count), 0) for count in counts)] for (low, high), counts in ranges],
        ),
        ReportTable(
            Message("Table 2. Accuracy at the thresholds nearest to an effort of 40%"),
            [
                Message("Condition"),
                Message("40% or more"),
                Message("Effort"),
                Message("40% or less"),
                Message("Effort"),
            ],
            budget_rows,
        ),
    ]


def _selection(experiment: ClusteringExperiment) -> list[Block]:
    """Compare grading the central member with grading a random one and with the oracle: Figures 2 to 4."""
    runs = experiment.runs
    selections = {
        Message("Random"): runs.random,
        Message("Centroid"): runs.centroid,
        Message("Oracle"): runs.purity,
    }
    return [
        ReportTable(
            Message("The member that the rater grades, in the condition {name}", name=_NAMES[EXAMPLE]),
            [Message("Selection"), *CURVE_HEADERS],
            [[name, *curve_figures(experiment.curves(accuracy)[EXAMPLE])] for name, accuracy in selections.items()],
        ),
        _outcomes_plot(experiment.centroid_against_random()),
        _threshold_plot(
            Message("Figure 3. The accuracy gained by grading the central member instead of a random one."),
            100 * experiment.gain_over_random(),
            Message("Gain (percentage points)"),
        ),
        _threshold_plot(
            Message("Figure 4. How often grading the central member is as accurate as the oracle."),
            experiment.oracle_reached(),
            Message("Questions"),
        ),
    ]


def _threshold_axis(axes: "Axes", language: str) -> None:
    axes.set_xticks(THRESHOLDS, [decimal_sign(f"{threshold:g}", language) for threshold in THRESHOLDS])
    axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=len(CONDITIONS))


def _outcomes_plot(outcomes: Floats) -> Plot:
    layers = {Message("Centroid better"): BLUE, Message("Equal"): "#dcdad5", Message("Random better"): RED}
    width = 0.02
    offsets = np.arange(len(CONDITIONS)) - (len(CONDITIONS) - 1) / 2
    places = np.add.outer(offsets * width, THRESHOLDS).ravel()

    def draw(axes: "Axes", language: str) -> None:
        for (name, colour), counts, tops in zip(layers.items(), outcomes, outcomes.cumsum(axis=0), strict=True):
            bottoms = (tops - counts).ravel()
            axes.bar(places, counts.ravel(), 0.85 * width, bottoms, color=colour, label=name.text(language))
        _threshold_axis(axes, language)

    caption = Message(
        "Figure 2. Whether grading the central member beats grading a random one. The four bars of a threshold are, "
        "from the left: {conditions}.",
        conditions=", ".join(_NAMES),
    )
    return Plot(caption, draw, (7, 3.6), _THRESHOLD, Message("Questions"))


def _threshold_plot(caption: Message, values: Floats, label: Message) -> Plot:
    def draw(axes: "Axes", language: str) -> None:
        for name, row in zip(_NAMES, values, strict=True):
            axes.plot(THRESHOLDS, row, marker="o", markersize=3, label=name)
        axes.set_ylim(bottom=min(0, axes.get_ylim()[0]))
        axes.grid(axis="y", linestyle="-")
        _threshold_axis(axes, language)

    return Plot(caption, draw, (7, 3.4), _THRESHOLD, label)


def _misgraded(experiment: ClusteringExperiment) -> list[Block]:
    unknown = Cell(Number(None), note=Message("The file does not say which answers come from one learner."))
    return [
        ReportTable(
            Message(
                "The chance of k or more misgraded items, in the condition {name} at an effort of 40% or less",
                name=_NAMES[EXAMPLE],
            ),
            ["k", Message("One error rate"), Message("Each question's rate"), Message("Observed")],
            [
                [str(count), percent(equal), percent(own), unknown if np.isnan(observed) else percent(observed)]
                for count, equal, own, observed in experiment.misgraded
            ],
        ),
        Message(
            "The first column is the paper's binomial estimate, and the second gives each question its own error "
            "rate. Both assume a learner who answers every question, and any distinct answer equally often. The third "
            "counts the file's learners, who leave questions out and mostly give the frequent answers."
        ),
    ]


def _quality(experiment: ClusteringExperiment, place: int) -> ReportTable:
    columns = [mean_of(values)[place] for values in experiment.runs]
    return ReportTable(
        Message("Accuracy and cluster quality by threshold, in the condition {name}", name=_NAMES[place]),
        [
            Message("Threshold"),
            Message("Effort"),
            Message("Random"),
            Message("Centroid"),
            Message("Purity (oracle)"),
            Message("Inverse purity"),
            Message("B³ precision"),
            Message("B³ recall"),
        ],
        [
            [Number(threshold, 1), percent(effort), *(Number(value, 3) for value in values)]
            for threshold, effort, *values in zip(THRESHOLDS, *columns, strict=True)
        ],
    )


def _method(experiment: ClusteringExperiment) -> list[Block]:
    blocks: list[Block] = [
        Message(
            "This is the design of Horbach, Palmer and Wolska (2014), run on this file and not on their data. Each "
            "question's distinct answers are clustered in a single pass, and one member's grade goes to its whole "
            "cluster. KEY+ adds the keywords as features; QM+ leaves out the question's words. The oracle picks a "
            "member with the cluster's most frequent grade."
        ),
        Message(
            "Figures are means over the questions and over random orders. Orders: {orders}. Seed: {seed}.",
            orders=experiment.orders,
            seed=experiment.seed,
        ),
        *corpus_paragraphs(experiment.corpus),
    ]
    items = [question.item for question in experiment.corpus.questions]
    if not any(item.keywords or item.references for item in items):
        blocks.append(Message("No question has keywords or a reference answer, so KEY makes no difference."))
    if not any(item.question for item in items):
        blocks.append(Message("No question has a text, so QM makes no difference."))
    return blocks
