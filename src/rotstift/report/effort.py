"""The report on effort against accuracy."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from rotstift.experiments.corpus import Corpus
from rotstift.experiments.curves import EFFORTS, Curve
from rotstift.experiments.effort import EffortSimulation, MethodResult, Point
from rotstift.experiments.settings import METHODS
from rotstift.messages import Message
from rotstift.report.document import Document
from rotstift.report.page import Block, Bullets, Number, ReportTable, Section, Text
from rotstift.report.plots import GREY, Plot
from rotstift.tables.summary import quoted

if TYPE_CHECKING:
    from matplotlib.axes import Axes

CURVE_HEADERS = (Message("Effort for 90%"), Message("Effort for 95%"), Message("Accuracy at 40% effort"))


def effort_report(simulation: EffortSimulation, subtitle: str = "") -> Document:
    methods = simulation.methods
    curves = {name: method.curve for name, method in methods.items()}
    stops = {name: stop for name, method in methods.items() if (stop := method.stop)}
    overview: list[Block] = [
        curves_plot(Message("Means over the questions. A dot marks where a stop rule stops."), curves, stops),
        ReportTable(
            Message("Effort against accuracy"),
            [Message("Method"), *CURVE_HEADERS],
            [[_label(method), *curve_figures(method.curve)] for method in methods.values()],
        ),
    ]
    if stops:
        overview.append(_stop_table(simulation, stops))
    return Document(
        Message("Effort against accuracy"),
        subtitle,
        [Section(Message("Results"), overview), Section(Message("Method"), _method(simulation))],
        details=[Section(Message("Each question"), _questions(simulation))],
    )


def percent(share: float) -> Number:
    return Number(share, 1, percent=True)


def curve_figures(curve: Curve) -> list[Number]:
    """Return the figures under CURVE_HEADERS."""
    return [percent(curve.effort_for(0.9)), percent(curve.effort_for(0.95)), percent(curve.accuracy_at(0.4))]


def corpus_paragraphs(corpus: Corpus) -> list[Message]:
    """Describe the corpus: its size, what was left out, and its languages."""
    size = Message(
        "Questions: {questions}. Distinct answers: {answers}. Answers with the same letters and digits, whatever "
        "their case and punctuation, are one, and count with their most frequent grade. Blanks are left out.",
        questions=Number(len(corpus.questions), 0),
        answers=Number(corpus.distinct_answers, 0),
    )
    paragraphs = [size, *corpus.left_out, *corpus.languages.notes()]
    if unclear := corpus.languages.unclear:
        paragraphs.append(
            Message(
                "No dictionary was used for these questions, whose language is unclear: {items}.", items=quoted(unclear)
            )
        )
    return paragraphs


def curves_plot(caption: Message, curves: Mapping[str, Curve], stops: Mapping[str, Point] | None = None) -> Plot:
    """Plot accuracy against effort, with a dot for each stop."""

    def draw(axes: "Axes", language: str) -> None:
        for name, curve in curves.items():
            (line,) = axes.plot(100 * EFFORTS, 100 * curve.accuracies, label=name)
            if stops and name in stops:
                axes.plot(100 * stops[name].effort, 100 * stops[name].accuracy, "o", color=line.get_color())
        axes.axhline(90, color=GREY, linewidth=0.6, linestyle="-", zorder=0)
        # The first few decisions would take most of the height and say little.
        bottom = min(80, max(50, *(10 * int(10 * curve.accuracy_at(0.05)) - 20 for curve in curves.values())))
        axes.set(xlim=(0, 101), ylim=(bottom, 101))
        axes.grid(linestyle="-")
        axes.legend(loc="lower right")

    return Plot(caption, draw, (7, 4), Message("Distinct answers graded (%)"), Message("Accuracy (%)"))


def _label(method: MethodResult) -> str:
    return f"{method.name} ({method.condition})" if method.condition else method.name


def _stop_table(simulation: EffortSimulation, stops: Mapping[str, Point]) -> ReportTable:
    target = Number.exact_percent(simulation.settings.target)
    return ReportTable(
        Message("Where the stop rule stops, with a target of {target}", target=target),
        [Message("Method"), Message("Effort"), Message("Accuracy"), Message("Questions that stop below 90%")],
        [[name, *map(percent, stop), Number(simulation.methods[name].poor_stops, 0)] for name, stop in stops.items()],
    )


def _method(simulation: EffortSimulation) -> list[Block]:
    settings = simulation.settings
    blocks: list[Block] = [
        Message(
            "A simulated rater gives the file's grade to whatever a method asks for. Effort is the share of a "
            "question's distinct answers that the rater graded. The curves are averaged over the questions."
        ),
        Message("Accuracy counts every response, the graded ones included.")
        if settings.all_responses
        else Message("Accuracy counts each distinct answer once, the graded ones included."),
        *corpus_paragraphs(simulation.corpus),
        Bullets([Message("{name}: {about}", name=name, about=METHODS[name]) for name in simulation.methods]),
    ]
    if not settings.embeddings:
        blocks.append(Message("Answers were compared by their wording alone, without sentence embeddings."))
    return blocks


def _questions(simulation: EffortSimulation) -> list[Block]:
    """Return the table with a row per question. Only the first method's stops are shown, to keep it readable."""
    methods = list(simulation.methods.values())
    stopping = [method for method in methods if method.stops][:1]
    headers: list[Text] = [Message("Question"), Message("Distinct answers"), *simulation.methods]
    for method in stopping:
        headers += [Message("{name} stops at", name=method.name), Message("Accuracy there")]
    rows: list[list[Text]] = [
        [
            question.item.id,
            Number(len(question.answers), 0),
            *(percent(method.curves[number].effort_for(0.9)) for method in methods),
            *(percent(figure) for method in stopping for figure in method.stops[number]),
        ]
        for number, question in enumerate(simulation.corpus.questions)
    ]
    return [ReportTable(Message("Effort for 90% accuracy"), headers, rows)]
