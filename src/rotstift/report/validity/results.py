"""Everything that the validity report says, as values."""

import json
from dataclasses import asdict, dataclass

import numpy as np

from rotstift.messages import Message
from rotstift.report.page import Number, Numerals, translate
from rotstift.report.ratings import Ratings
from rotstift.report.validity.agreement import Comparison, RaterAgreement, ScaleAgreement, by_scale
from rotstift.report.validity.deviations import Deviations
from rotstift.report.validity.methods import Methods
from rotstift.report.validity.metrics import AGREEMENT, Figures
from rotstift.report.validity.overview import summary
from rotstift.report.validity.parts import Groups, ItemAnalysis, Totals, item_agreement, item_analyses
from rotstift.report.validity.sample import Sample, scale_name


@dataclass(frozen=True, slots=True)
class Counts:
    """`people` and `items` are None where the data do not name them."""

    responses: int
    compared: int
    without_human_score: int
    without_machine_score: int
    people: int | None
    items: int | None


@dataclass(frozen=True, slots=True)
class Validity:
    """`groups` is a message where there are none to compare; `raters` is None where no response was rated twice."""

    source: str
    counts: Counts
    notes: tuple[Message, ...]
    agreement: Figures
    scales: tuple[ScaleAgreement, ...]
    raters: RaterAgreement | None
    items: tuple[Figures, ...]
    analyses: tuple[ItemAnalysis, ...]
    totals: Totals
    groups: Groups | Message
    deviations: Deviations | None
    methods: Methods

    def summary(self, language: str = "en") -> str:
        """The main figures, for a terminal."""
        return summary(self, language)

    def to_json(self, language: str = "en") -> str:
        """Strict JSON in ASCII. An undefined figure is null, with its reason under `undefined` beside it."""

        def plain(value: object) -> object:
            if isinstance(value, Figures):
                return value.plain(language)
            return value.text(language) if isinstance(value, Message) else asdict(value)  # type: ignore[call-overload]

        raters, groups = self.raters, self.groups
        document = self.agreement.plain(language) | {
            "source": self.source,
            "counts": self.counts,
            "notes": self.notes,
            "scales": [
                {
                    "grades": one.scale.grades,
                    "agreement": one.overall,
                    "distributions": one.distributions,
                    "scores": one.scores,
                    "confusion": one.confusion,
                }
                for one in self.scales
            ],
            "raters": raters and {name: getattr(raters, name) for name in raters.__slots__},
            "items": [
                item.plain(language) | {analysis.test.name: analysis.items[number] for analysis in self.analyses}
                for number, item in enumerate(self.items)
            ],
            "test": {analysis.test.name: analysis.test for analysis in self.analyses} | {"totals": self.totals.figures},
            "groups": groups.groups if isinstance(groups, Groups) else None,
            "explained_by_group": groups.explained if isinstance(groups, Groups) else None,
            "deviations": self.deviations,
            "methods": {
                "paragraph": self.methods.paragraph(language),
                "settings": {translate(name, language): value for name, value in self.methods.settings},
                "versions": dict(self.methods.versions),
                "references": self.methods.references,
            },
        }
        return json.dumps(document, default=plain, allow_nan=False, indent=2)


def evaluate(ratings: Ratings) -> Validity:
    """Compute every figure that these ratings allow. The same ratings always give the same report."""
    sample = Sample(ratings)
    overall = Comparison.of(sample, sample.compared)
    raters, groups, deviations = RaterAgreement.of(sample), Groups.of(sample, overall), Deviations.of(sample)
    counts = Counts(
        responses=sample.size,
        compared=len(sample.compared),
        without_human_score=int(np.isnan(sample.gold).sum()),
        without_machine_score=int(np.isnan(sample.machine).sum()),
        people=None if ratings.students is None else len(sample.people.names),
        items=None if ratings.items is None else len(sample.items.names),
    )
    scales = by_scale(sample, overall)
    return Validity(
        source=ratings.source,
        counts=counts,
        notes=(*ratings.notes, *_notes(sample, counts, len(scales))),
        agreement=Figures.of("", overall.size, *overall.figures((*AGREEMENT, "rmse", "r2"))),
        scales=scales,
        raters=raters,
        items=item_agreement(sample),
        analyses=item_analyses(sample),
        totals=Totals.of(sample),
        groups=groups,
        deviations=deviations,
        methods=Methods.of(
            sample, rated_twice=bool(raters), grouped=isinstance(groups, Groups), imitation=bool(deviations)
        ),
    )


def _notes(sample: Sample, counts: Counts, scale_count: int) -> list[Message]:
    notes = []
    if counts.compared < counts.responses:
        notes.append(
            Message(
                "Responses left out of the comparison: {count} (no human score: {human}; no machine score: {machine}).",
                count=Number(counts.responses - counts.compared, 0),
                human=Number(counts.without_human_score, 0),
                machine=Number(counts.without_machine_score, 0),
            )
        )
    if sample.inferred and counts.compared:
        scale = Numerals(scale_name(sample.inferred))
        notes.append(Message("No scale was stated; the scores suggest {scale}.", scale=scale))
        rows, highest = sample.compared, np.full(len(sample.items.names), np.nan)
        np.fmax.at(highest, sample.items.codes[rows], np.maximum(sample.gold, sample.machine)[rows])
        if scale_count == 1 and len(sample.inferred) > 2 and np.nanmin(highest) < sample.inferred.highest:
            notes.append(
                Message(
                    "Some items never reach the highest score. If their scales differ, state them: "
                    "on one shared scale, the overall QWK and correlation tend to come out too high."
                )
            )
    notes += [
        Message(
            "On the scale {scale}, the lowest grade is the best. Difficulty, totals and figures across scales count "
            "from the worst grade; in the other figures, higher means worse.",
            scale=Numerals(scale_name(scale)),
        )
        for scale in sample.scales
        if scale.lower_is_better
    ]
    if scale_count > 1:
        notes.append(
            Message("The items have different scales. Figures across scales take each score as a share of its scale.")
        )
    return notes
