"""An analysis in words, tables and plots."""

import math
from collections.abc import Iterator, Sequence

from rotstift.messages import Message
from rotstift.report.analysis import charts
from rotstift.report.analysis.figures import MIN_LEARNERS, MOST_INFIT, ItemFlag, ScoreAnalysis, SumFigures
from rotstift.report.document import Document
from rotstift.report.page import Block, Bullets, Cell, Headlines, Number, ReportTable, Section, Text, shortened
from rotstift.stats.intervals import Bounded

# Below this many learners, item statistics move a lot from one group to the next.
_STEADY_FROM = 100
_LEAST_ALPHA = 0.8
_NAME_CHARACTERS = 60

_ADVICE = {
    ItemFlag.EASY: Message("Nearly everyone gets it right, so it says little."),
    ItemFlag.HARD: Message("Hardly anyone gets it right. Check the key, and whether it can be solved."),
    ItemFlag.CONSTANT: Message("Everyone got the same score, so it says nothing."),
    ItemFlag.REVERSED: Message("Weak learners do better on it than strong ones. Check the key."),
    ItemFlag.WEAK: Message("It barely tells strong learners from weak ones."),
    ItemFlag.ERRATIC: Message("Its scores are more erratic than the others'. It may measure something else."),
}


def document(analysis: ScoreAnalysis) -> Document:
    sections = [
        Section(Message("Totals and reliability"), list(_totals(analysis))),
        Section(Message("Items"), list(_items(analysis))),
    ]
    if compared := list(_own_columns(analysis)):
        sections.append(Section(Message("Your own columns"), compared))
    rasch = Section(Message("Rasch model"), list(_rasch(analysis)))
    return Document(Message("Analysis of the test"), analysis.title, sections, [rasch])


def _bounded(figure: Bounded, digits: int = 2, *, percent: bool = False) -> Cell:
    value, low, high = (Number(number, digits, percent=percent) for number in figure)
    return Cell(value, "" if math.isnan(figure.low) else Message("{low} to {high}", low=low, high=high))


def _count(count: int) -> Number:
    return Number(count, 0)


def _totals(analysis: ScoreAnalysis) -> Iterator[Block]:
    test, everyone = analysis.test, len(analysis.abilities)
    yield Headlines(
        [
            (Message("Learners with a total"), Cell(_count(test.learners))),
            (Message("Mean total"), Cell(Number(test.mean, 1), Message("SD {sd}", sd=Number(test.sd, 1)))),
            (Message("Reliability (alpha)"), _bounded(test.alpha)),
            (Message("Standard error of measurement"), Cell(Number(test.sem, 1), Message("in points"))),
        ]
    )
    if math.isnan(test.alpha.value):
        yield Message("Reliability needs at least two items, and learners whose totals differ.")
    else:
        yield Message(
            "A total typically lies {sem} points from what the learner would average over many such tests, and in "
            "one case of twenty more than {twice}.",
            sem=Number(test.sem, 1),
            twice=Number(1.96 * test.sem, 1),
        )
    if test.alpha.value < _LEAST_ALPHA:
        yield Message("Placing single learners usually asks for at least {least}.", least=Number(_LEAST_ALPHA))
    if test.learners < everyone:
        yield Message(
            "Learners without a total, as a score is missing or ungraded: {n}. The scores that they have count for "
            "the reliability and the items.",
            n=everyone - test.learners,
        )
    yield from analysis.notes
    if test.learners:
        yield charts.totals_plot(analysis)
    if analysis.parts:
        yield _sums(Message("Parts"), Message("Part"), analysis.parts)
    if analysis.occasions:
        yield _sums(Message("Occasions"), Message("Occasion"), analysis.occasions)
        yield ReportTable(
            Message("Gains of those who have both totals"),
            [Message("Occasions"), Message("Learners"), Message("Mean gain"), Message("Correlation")],
            [
                [f"{gain.before} → {gain.after}", _count(gain.learners), _bounded(gain.gain, 1), _bounded(gain.pearson)]
                for gain in analysis.gains
            ],
        )
    yield Message("Ranges are 95% intervals.")


def _sums(caption: Message, header: Message, sums: Sequence[SumFigures]) -> ReportTable:
    headers = [header, Message("Learners"), Message("Items"), Message("Mean"), Message("SD")]
    headers += [Message("Reliability (alpha)"), Message("Standard error of measurement")]
    rows: list[list[Cell | Text]] = []
    for own in sums:
        counted: list[Cell | Text] = [own.name, _count(own.learners), _count(own.items)]
        rows.append([*counted, Number(own.mean, 1), Number(own.sd, 1), _bounded(own.alpha), Number(own.sem, 1)])
    return ReportTable(caption, headers, rows)


def _items(analysis: ScoreAnalysis) -> Iterator[Block]:
    most = max(item.learners for item in analysis.items)
    advice = [
        Message("{item}: {advice}", item=shortened(item.item, _NAME_CHARACTERS), advice=_ADVICE[item.flag])
        for item in analysis.items
        if item.flag
    ]
    if most < MIN_LEARNERS:
        yield Message("With fewer than {n} learners, no item is flagged: chance alone would decide.", n=MIN_LEARNERS)
    else:
        yield Bullets(advice, Message("Items to look at")) if advice else Message("No item stands out as poor.")
        if most < _STEADY_FROM:
            yield Message("With fewer than {n} learners, these figures are rough.", n=_STEADY_FROM)
    headers = [Message("Item"), Message("Learners"), Message("Difficulty (share of points earned)")]
    headers += [Message("Discrimination"), Message("Alpha without it")]
    rows: list[list[Cell | Text]] = [
        [
            Cell(shortened(item.item, _NAME_CHARACTERS), item.part),
            _count(item.learners),
            Cell(Number(item.difficulty, 0, percent=True), flag=item.flag in (ItemFlag.EASY, ItemFlag.HARD)),
            Cell(Number(item.discrimination), flag=item.flag in (ItemFlag.REVERSED, ItemFlag.WEAK)),
            Number(item.alpha_without),
        ]
        for item in analysis.items
    ]
    yield ReportTable(Message("Every item"), headers, rows)
    yield Message(
        "Discrimination is an item's correlation with the rest of the test. The gaps of one text count as one item."
    )


def _labelled(column: str, occasion: str) -> str:
    return f"{column} ({occasion})" if occasion else column


def _own_columns(analysis: ScoreAnalysis) -> Iterator[Block]:
    if analysis.correlations:
        yield ReportTable(
            Message("Correlations with the total"),
            [Message("Column"), Message("Learners"), Message("Pearson's r"), Message("Spearman's rho")],
            [
                [_labelled(own.column, own.occasion), _count(own.learners), _bounded(own.pearson), Number(own.spearman)]
                for own in analysis.correlations
            ],
        )
    headers = [Message("Group"), Message("Learners"), Message("Mean total"), Message("SD")]
    headers += [Message("Difference from the others"), Message("Cohen's d")]
    for compared in dict.fromkeys((own.column, own.occasion) for own in analysis.groups):
        rows: list[list[Cell | Text]] = []
        for own in (own for own in analysis.groups if (own.column, own.occasion) == compared):
            described: list[Cell | Text] = [own.group, _count(own.learners), _bounded(own.mean, 1), Number(own.sd, 1)]
            rows.append([*described, _bounded(own.difference, 1), Number(own.effect)])
        yield ReportTable(_labelled(*compared), headers, rows)
    for column in dict.fromkeys(own.column for own in analysis.conditions):
        yield ReportTable(
            column,
            [Message("Group"), Message("Items"), Message("Difficulty (share of points earned)")],
            [
                [own.condition, _count(own.items), _bounded(own.difficulty, 0, percent=True)]
                for own in analysis.conditions
                if own.column == column
            ],
        )


def _rasch(analysis: ScoreAnalysis) -> Iterator[Block]:
    fitted = [(item.item, item.rasch, item.flag) for item in analysis.items if item.rasch]
    if not fitted:
        yield Message(
            "No model was fitted. It needs {n} learners, two items whose scores vary, and scores that do not all "
            "follow one order.",
            n=MIN_LEARNERS,
        )
        return
    yield Message(
        "The partial credit model puts learners and items on one scale, where the average learner is at 0. "
        "It ignores weights. The abilities have a reliability of {separation}.",
        separation=Number(analysis.separation),
    )
    yield charts.wright_map(analysis)
    headers = [Message("Item"), Message("Difficulty in logits"), Message("Standard error")]
    rows = [
        [
            Cell(shortened(name, _NAME_CHARACTERS)),
            *(Cell(Number(figure)) for figure in (item.difficulty, item.error)),
            Cell(Number(item.infit), flag=flag is ItemFlag.ERRATIC),
            Cell(Number(item.outfit)),
        ]
        for name, item, flag in fitted
    ]
    yield ReportTable(Message("Item fit"), [*headers, Message("Infit"), Message("Outfit")], rows)
    yield Message(
        "A fit near 1 is as the model expects. An infit above {most} is flagged where chance does not explain it.",
        most=MOST_INFIT,
    )
