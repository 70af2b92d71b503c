"""The report's summary, for the page and for a terminal: the data, the main figures and the missed limits."""

from collections.abc import Iterable, Sequence

from rotstift.messages import Message
from rotstift.report.page import (
    Block,
    Bullets,
    Cell,
    Headlines,
    Number,
    Numerals,
    ReportTable,
    Section,
    Text,
    printable,
    shortened,
    translate,
)
from rotstift.report.validity.figures.breakdowns import Groups
from rotstift.report.validity.figures.metrics import Figure, Figures
from rotstift.report.validity.figures.results import ValidityFigures
from rotstift.tables.summary import listed

SERIES = {"human": Message("Human"), "machine": Message("Machine"), "final": Message("Final grades")}
_MOST_NAMED = 8


def overview(validity: ValidityFigures) -> Section:
    """Return the page's first section."""
    figures = [validity.agreement[key] for key in ("accuracy", "qwk", "kappa", "smd")]
    headlines = Headlines([(figure.label, figure.cell()) for figure in figures])
    conclusion, missed = missed_limits(validity)
    blocks: list[Block] = [extent(validity), *validity.notes, headlines, Bullets(missed, conclusion)]
    return Section(Message("Summary"), blocks)


def summary(validity: ValidityFigures, language: str) -> str:
    """Return the summary as text for a terminal."""
    tables = [figure_table(Message("Machine against human scores"), validity.agreement)]
    if raters := validity.raters:
        between = (raters.raters[key] for key in ("rater_accuracy", "rater_kappa", "rater_qwk", "fleiss_kappa"))
        figures = [*between, raters.shortfall["qwk_shortfall"], raters.true_scores["prmse"]]
        tables.append(figure_table(Message("Raters against each other"), figures))
    if validity.counts.people and validity.counts.items:
        tables.append(whole_test_table(validity))
    conclusion, missed = missed_limits(validity)
    settings = (Message("{name}: {value}", name=name, value=value) for name, value in validity.methods.settings)
    paragraphs = [
        _lines([extent(validity), *settings, *validity.notes], language),
        *(table.text(language) for table in tables),
        _lines([conclusion, *missed], language, indent="  "),
    ]
    return "\n\n".join(paragraphs)


def _lines(texts: Iterable[Text], language: str, indent: str = "") -> str:
    return f"\n{indent}".join(printable(translate(text, language)) for text in texts)


def extent(validity: ValidityFigures) -> Message:
    counts = validity.counts
    return Message(
        "Responses compared: {compared} of {responses}. People: {people}. Items: {items}.",
        compared=Number(counts.compared, 0),
        responses=Number(counts.responses, 0),
        people=Message("not named") if counts.people is None else Number(counts.people, 0),
        items=Message("not named") if counts.items is None else Number(counts.items, 0),
    )


def figure_table(caption: Text, figures: Iterable[Figure]) -> ReportTable:
    """Return a table with a row per figure. The columns for intervals and limits appear where a figure has one."""
    figures = list(figures)
    columns: dict[Message, Sequence[Cell | Text]] = {
        Message("Figure"): [figure.label for figure in figures],
        Message("Value"): [figure.cell(span=False) for figure in figures],
        Message("95% interval"): [figure.span() for figure in figures],
        Message("Customary limit"): [figure.limit() for figure in figures],
    }
    filled = {header: cells for header, cells in columns.items() if any(cells)}
    return ReportTable(caption, list(filled), list(zip(*filled.values(), strict=True)))


def whole_test_table(validity: ValidityFigures) -> ReportTable:
    rows: list[Sequence[Cell | Text]] = []
    for analysis in validity.analyses:
        alpha = analysis.test["alpha"]
        rows.append([Message("{name} ({scores})", name=alpha.label, scores=SERIES[analysis.test.name]), alpha.cell()])
    rows += [[figure.label, figure.cell()] for figure in validity.totals.figures]
    return ReportTable(Message("The test as a whole"), [Message("Figure"), Message("Value")], rows)


def missed_limits(validity: ValidityFigures) -> tuple[Message, list[Message]]:
    """Return a conclusion, and a sentence for each limit that is missed."""
    raters = validity.raters
    missed = [_missed(figure, figure.label) for figure in validity.agreement if figure.flagged]
    if raters:
        missed += [_missed(figure, figure.label) for figure in raters.shortfall if figure.flagged]
        missed += [
            _missed(figure, Message("{name} between raters", name=figure.label))
            for figure in raters.raters
            if figure.flagged
        ]
    for agreement in validity.scales:
        if scores := [score.name for score in agreement.scores if score["share_gap"].flagged]:
            missed.append(
                Message(
                    "The machine gives these scores too often or too rarely: {names} (scale {scale}).",
                    names=Numerals("; ".join(scores)),
                    scale=Numerals(shortened(agreement.overall.name, 60)),
                )
            )
    if len(validity.items) > 1 and (names := _flagged(validity.items)):
        missed.append(Message("Items outside a limit: {names}.", names=names))
    if isinstance(validity.groups, Groups) and (names := _flagged(validity.groups.groups)):
        missed.append(Message("Groups outside a limit: {names}.", names=names))
    if missed:
        return Message("Outside the customary limits:"), missed
    if any(figure.undefined for figure in validity.agreement if figure.limit()):
        return Message("Not all customary limits could be checked, because some figures are undefined."), []
    return Message("The figures are within the customary limits."), []


def _missed(figure: Figure, name: Message) -> Message:
    return Message("{name} is {value}; it should be {limit}.", name=name, value=figure.number(), limit=figure.limit())


def _flagged(parts: Iterable[Figures]) -> Text:
    names = list(dict.fromkeys(part.name for part in parts if any(figure.flagged for figure in part)))
    return listed([shortened(name, 40) for name in names], _MOST_NAMED, "; ") if names else ""
