"""The validity report as a page, with a function for each section."""

from collections.abc import Callable, Iterator, Sequence

from rotstift.messages import Message
from rotstift.report.page import (
    Block,
    Bullets,
    Cell,
    Number,
    Numerals,
    ReportTable,
    Section,
    SideBySide,
    Text,
    render_page,
    shortened,
)
from rotstift.report.plots import confusion_plot
from rotstift.report.validity.figures.agreement import RaterFigures, ScaleAgreement
from rotstift.report.validity.figures.breakdowns import NO_ITEMS, Groups
from rotstift.report.validity.figures.deviations import MOST_FREQUENT, Deviations, Frequency, FrequentDeviations
from rotstift.report.validity.figures.metrics import METRICS, Figures
from rotstift.report.validity.figures.results import ValidityFigures
from rotstift.report.validity.rendering import charts
from rotstift.report.validity.rendering.overview import SERIES, figure_table, overview, whole_test_table
from rotstift.stats.resampling import MIN_LEARNERS

# Nobody reads a longer table; the JSON has every row.
MOST_ROWS = 300
_LARGEST_MATRIX = 15

Row = Sequence[Cell | Text]


def render_validity(validity: ValidityFigures, language: str = "en") -> str:
    """Return the report as one HTML page that needs no other file and makes no request."""
    sections = [
        overview(validity),
        Section(Message("Agreement"), [*_agreement(validity)]),
        Section(Message("Raters"), [*_raters(validity.raters)]),
        Section(Message("Items"), [*_items(validity)]),
        Section(Message("Totals"), [*_totals(validity)]),
        Section(Message("Groups"), [*_groups(validity.groups)]),
    ]
    if validity.deviations:
        sections.append(Section(Message("Deviations"), [*_deviations(validity.deviations)]))
    sections.append(Section(Message("Methods"), [*_methods(validity, language)]))
    return render_page(Message("Validity report"), sections, language, validity.source)


def _table(caption: Text, headers: Sequence[Text], rows: Sequence[Row]) -> Iterator[Block]:
    """Yield a table of at most MOST_ROWS rows, and a note if it was cut short."""
    yield ReportTable(caption, headers, rows[:MOST_ROWS])
    if len(rows) > MOST_ROWS:
        yield Message(
            "These are the first {shown} of {count} rows. The command “rotstift evaluate --json” gives them all.",
            shown=MOST_ROWS,
            count=Number(len(rows), 0),
        )


def _parts_table(
    caption: Text, header: Text, parts: Sequence[Figures], name: Callable[[str], Text] = shortened
) -> Iterator[Block]:
    """Yield a table with a row per part, such as an item or a group, and a column per figure."""
    rows: list[Row] = [[name(part.name), Number(part.size, 0), *_cells(part)] for part in parts]
    return _table(caption, [header, Message("Responses"), *(figure.label for figure in parts[0])], rows)


def _cells(figures: Figures) -> list[Cell]:
    return [figure.cell() for figure in figures]


def _agreement(validity: ValidityFigures) -> Iterator[Block]:
    yield Message(
        "Kappa is the agreement beyond chance. QWK, its quadratic weighted form, counts a wide miss more than a near "
        "one. Adjacent scores are at most one step of the scale apart. The standardised mean difference (SMD) is "
        "above 0 when the machine is the more generous. Small print under a figure is its 95% interval, and ▲ marks "
        "a figure outside its customary limit."
    )
    yield figure_table(Message("Machine against human scores"), validity.agreement)
    if len(validity.scales) > 1:
        yield from _parts_table(
            Message("By scale"), Message("Scale"), [one.overall for one in validity.scales], Numerals
        )
    for scale in validity.scales:
        yield from _scale(scale)


def _scale(one: ScaleAgreement) -> Iterator[Block]:
    caption = Message("Score by score, on the scale {scale}", scale=Numerals(shortened(one.overall.name, 60)))
    yield from _parts_table(caption, Message("Score"), one.scores, Numerals)
    plots = [charts.shares_plot(one.scores)]
    if len(one.scores) <= _LARGEST_MATRIX:
        labels = [score.name for score in one.scores]
        caption = Message("Responses by human and machine score. The diagonal is agreement.")
        plots.insert(0, confusion_plot(caption, one.confusion, labels, SERIES["human"], SERIES["machine"]))
    yield SideBySide(plots)
    headers = [Message("Scored by"), *(figure.label for figure in one.distributions[0])]
    yield ReportTable(
        Message("Distribution of scores"), headers, [[SERIES[by.name], *_cells(by)] for by in one.distributions]
    )


def _raters(raters: RaterFigures | None) -> Iterator[Block]:
    if raters is None:
        yield Message(
            "No response was rated twice, so the agreement between raters, the machine’s shortfall against it and "
            "PRMSE are undefined. Have a random sample rated again, blind, to get them."
        )
        return
    yield Message("Raters disagree too. Their agreement is the fair standard for the machine.")
    caption = Message("First against second rating (responses: {count})", count=Number(raters.raters.size, 0))
    yield figure_table(caption, raters.raters)
    if len(raters.pairs) > 1:
        yield from _parts_table(Message("Each pair of raters"), Message("Raters"), raters.pairs)
    rows: list[Row] = [
        [machine.label, Cell(human.number(), note=human.undefined), machine.cell(), gap.cell(), gap.limit()]
        for human, machine, gap in zip(raters.benchmark, raters.machine, raters.shortfall, strict=False)
    ]
    yield ReportTable(
        Message("Agreement with the first rating (responses: {count})", count=Number(raters.shortfall.size, 0)),
        [
            Message("Figure"),
            Message("Second rating"),
            SERIES["machine"],
            Message("Shortfall"),
            Message("Customary limit"),
        ],
        rows,
    )
    yield Message(
        "A true score is the mean that very many raters would give. PRMSE is the part of its variance that the machine "
        "predicts: 0 is no better than guessing the mean, 1 is perfect. It and the disattenuated correlation are "
        "estimates, which can exceed 1."
    )
    figures = [*raters.true_scores, raters.shortfall["disattenuated_correlation"]]
    yield figure_table(Message("Machine against true scores"), figures)


def _items(validity: ValidityFigures) -> Iterator[Block]:
    if not validity.items:
        yield NO_ITEMS
        return
    yield Message(
        "Difficulty is the mean score as a share of the scale, so a high value is an easy item. Discrimination is the "
        "item’s correlation with the rest of the test. With few responses, an item’s figures are rough."
    )
    if sum(item["qwk"].value is not None for item in validity.items) > 1:
        yield charts.items_plot(validity.items)
    keys, analyses = ("difficulty", "discrimination"), validity.analyses
    if validity.counts.compared:
        yield from _parts_table(Message("Agreement by item"), Message("Item"), validity.items)
    headers = [
        Message("{name} ({scores})", name=METRICS[key].label, scores=SERIES[analysis.test.name])
        for key in keys
        for analysis in analyses
    ]
    rows: list[Row] = [
        [shortened(item.name), *(analysis.items[number][key].cell() for key in keys for analysis in analyses)]
        for number, item in enumerate(validity.items)
    ]
    yield from _table(Message("Difficulty and discrimination"), [Message("Item"), *headers], rows)


def _totals(validity: ValidityFigures) -> Iterator[Block]:
    yield Message(
        "Alpha says how consistently the items measure one ability. A person’s total is their share of the attainable "
        "points, over their responses that have both scores."
    )
    yield whole_test_table(validity)
    if len(validity.totals.human) > 1:
        yield charts.totals_plot(validity.totals)


def _groups(groups: Groups | Message) -> Iterator[Block]:
    if isinstance(groups, Message):
        yield groups
        return
    yield Message(
        "The difference of standardised means (DSM) is above 0 when the machine scores a group higher than raters do. "
        "A small group can miss the limit by chance. Groups of fewer than {least} people get no interval.",
        least=MIN_LEARNERS,
    )
    if groups.groups[0]["dsm"].value is not None:
        yield charts.groups_plot(groups.groups)
    yield from _parts_table(Message("Agreement by group"), Message("Group"), groups.groups)
    yield figure_table(Message("How much of the machine’s error the groups explain (adjusted R²)"), groups.explained)


def _deviations(deviations: Deviations) -> Iterator[Block]:
    yield Message("The most frequent deviations from the stimulus, and in how many responses each occurs.")
    ranks = [Message("Most frequent"), Message("Second"), Message("Third")]
    yield from _table(Message("By item"), [Message("Item"), *ranks], list(map(_deviations_row, deviations.items)))
    if deviations.learners:
        caption = Message("By learner, each with an example")
        yield from _table(caption, [Message("Learner"), *ranks], list(map(_deviations_row, deviations.learners)))


def _deviations_row(counted: FrequentDeviations) -> Row:
    cells = [
        Cell(
            Message("{kind} ({count}/{total})", kind=one.category.label, count=one.responses, total=counted.responses),
            _example(one),
        )
        for one in counted.most_frequent
    ]
    return [shortened(counted.name), *cells, *[""] * (MOST_FREQUENT - len(cells))]


def _example(frequency: Frequency) -> Text:
    expected, found = shortened(frequency.expected, 60), shortened(frequency.found, 60)
    if expected and found:
        return Message("“{found}” for “{expected}”", found=found, expected=expected)
    if expected:
        return Message("“{expected}” left out", expected=expected)
    return Message("“{found}” added", found=found) if found else ""


def _methods(validity: ValidityFigures, language: str) -> Iterator[Block]:
    methods = validity.methods
    yield methods.paragraph(language)
    software = (Message("Software"), ", ".join(f"{name} {number}" for name, number in methods.versions))
    yield ReportTable(Message("Settings"), [Message("Setting"), Message("Value")], [*methods.settings, software])
    yield Bullets(methods.references, Message("References"))
