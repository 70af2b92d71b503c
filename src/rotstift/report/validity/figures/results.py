"""Everything that the validity report says, as values."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from rotstift.messages import Message
from rotstift.report.page import Number, Numerals
from rotstift.report.ratings import Ratings
from rotstift.report.validity.figures.agreement import MEASURES, Comparison, RaterFigures, ScaleAgreement, by_scale
from rotstift.report.validity.figures.breakdowns import Groups, ItemAnalysis, Totals, item_agreement, item_analyses
from rotstift.report.validity.figures.deviations import Deviations
from rotstift.report.validity.figures.methods import Methods
from rotstift.report.validity.figures.metrics import Figures
from rotstift.report.validity.figures.sample import Sample, scale_name


@dataclass(frozen=True, slots=True)
class Counts:
    """How much data the report rests on. `people` and `items` are None where the data do not name them."""

    responses: int
    compared: int
    without_human_score: int
    without_machine_score: int
    people: int | None
    items: int | None


@dataclass(frozen=True, slots=True)
class ValidityFigures:
    """Every figure of the report.

    `groups` is a message where there are none to compare; `raters` is None where no response was rated twice.
    """

    source: str
    counts: Counts
    notes: tuple[Message, ...]
    agreement: Figures
    scales: tuple[ScaleAgreement, ...]
    raters: RaterFigures | None
    items: tuple[Figures, ...]
    analyses: tuple[ItemAnalysis, ...]
    totals: Totals
    groups: Groups | Message
    deviations: Deviations | None
    methods: Methods

    @classmethod
    def of(cls, ratings: Ratings) -> Self:
        sample = Sample(ratings)
        overall = Comparison.of(sample, sample.compared)
        raters, groups, deviations = RaterFigures.of(sample), Groups.of(sample, overall), Deviations.of(sample)
        counts = Counts(
            responses=sample.size,
            compared=len(sample.compared),
            without_human_score=int(np.isnan(sample.gold).sum()),
            without_machine_score=int(np.isnan(sample.machine).sum()),
            people=None if ratings.students is None else len(sample.learners.names),
            items=None if ratings.items is None else len(sample.items.names),
        )
        scales = by_scale(sample, overall)
        return cls(
            source=ratings.source,
            counts=counts,
            notes=(*ratings.notes, *_notes(sample, counts, len(scales))),
            agreement=Figures.of("", overall.size, *overall.figures(MEASURES)),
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
    """Return what a reader must know about responses that were left out, and about the scales."""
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
