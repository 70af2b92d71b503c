"""The figures for each item, for learners' totals and for groups of learners."""

from dataclasses import dataclass

import numpy as np
from scipy.stats import rankdata

from rotstift.messages import Message
from rotstift.report.validity.figures.agreement import Comparison
from rotstift.report.validity.figures.metrics import NO_PAIRS, NO_SCORES, Figure, Figures
from rotstift.report.validity.figures.sample import Sample
from rotstift.stats.arrays import PRECISION, Floats, Labels, codes, means, ratio
from rotstift.stats.fairness import Norms, explained_by_group
from rotstift.stats.reliability import Consistency

MAX_GROUPS = 200
_FEWEST_TO_CORRELATE = 3
NO_LEARNERS = Message("The data do not say who gave which response.")
NO_ITEMS = Message("The data do not say to which item a response belongs.")
NO_DIRECTION = Message(
    "These grades may be school marks, and nobody has said which end is the best. "
    "Give --best lowest or --best highest, or answer on the project’s overview."
)


@dataclass(frozen=True, slots=True)
class ItemAnalysis:
    """The test's alpha and each item's difficulty and discrimination, by one set of scores.

    `test` is named human, machine or final, after that set.
    """

    test: Figures
    items: tuple[Figures, ...]

    @classmethod
    def of(cls, sample: Sample, name: str, scores: Floats) -> "ItemAnalysis":
        rows, count = np.flatnonzero(~np.isnan(scores)), len(sample.items.names)
        items = sample.items.codes[rows]
        shares = means(items, (sample.attained(scores) / sample.range)[rows], count)
        points = scores * sample.direction * sample.weights
        consistency = Consistency.of(sample.learners.codes[rows], items, points[rows], count)
        why = NO_LEARNERS if sample.ratings.students is None else NO_ITEMS if sample.ratings.items is None else None
        sizes = np.bincount(items, minlength=count).tolist()
        return cls(
            Figures.of(name, len(rows), Figure.of("alpha", consistency.alpha, why=why if len(rows) else NO_SCORES)),
            tuple(
                Figures.of(
                    "",
                    size,
                    Figure.of("difficulty", np.nan, why=NO_DIRECTION)
                    if scale.direction_unclear
                    else Figure.of("difficulty", share),
                    Figure.of("discrimination", discrimination, why=why if size else NO_SCORES),
                )
                for scale, size, share, discrimination in zip(
                    sample.item_scales, sizes, shares, consistency.discrimination, strict=True
                )
            ),
        )


def item_analyses(sample: Sample) -> tuple[ItemAnalysis, ...]:
    series = {"human": sample.gold, "machine": sample.machine} if sample.final is None else {"final": sample.final}
    return tuple(ItemAnalysis.of(sample, name, scores) for name, scores in series.items())


def item_agreement(sample: Sample) -> tuple[Figures, ...]:
    if sample.ratings.items is None:
        return ()
    keys = ("accuracy", "kappa", "qwk", "smd")
    return tuple(
        Figures.of(name, len(rows), *Comparison.of(sample, rows, intervals=False).figures(keys))
        for name, rows in zip(sample.items.names, sample.items.split(sample.compared), strict=True)
    )


@dataclass(frozen=True, slots=True)
class Totals:
    """Each learner's share of the attainable points, over their responses that have both scores.

    The shares are left out where a scale's direction is unclear.
    """

    figures: Figures
    human: tuple[float, ...]
    machine: tuple[float, ...]

    @classmethod
    def of(cls, sample: Sample) -> "Totals":
        known = sample.ratings.students is not None
        rows = sample.compared[(sample.weights[sample.compared] > 0) & known]
        learners = codes(sample.learners.codes[rows])
        # Plain sums would correlate merely because some learners answered more items than others.
        attainable = np.bincount(learners, (sample.range * sample.weights)[rows])
        human, machine = (
            ratio(np.bincount(learners, (sample.attained(scores) * sample.weights)[rows]), attainable).round(PRECISION)
            for scores in (sample.gold, sample.machine)
        )
        linear = by_rank = np.nan
        if len(human) >= _FEWEST_TO_CORRELATE and np.ptp(human) > 0 and np.ptp(machine) > 0:
            linear = np.corrcoef(human, machine)[0, 1]
            by_rank = np.corrcoef(rankdata(human), rankdata(machine))[0, 1]
        why = NO_LEARNERS if not known else None if len(rows) else NO_PAIRS
        correlations = Figures.of(
            "",
            len(human),
            Figure.of("totals_correlation", linear, why=why),
            Figure.of("totals_rank_correlation", by_rank, why=why),
        )
        if any(scale.direction_unclear for scale in sample.scales):
            return cls(correlations, (), ())
        return cls(correlations, tuple(human.tolist()), tuple(machine.tolist()))


@dataclass(frozen=True, slots=True)
class Groups:
    """The agreement per group, largest first. `explained` is the share of the machine's error that groups explain."""

    groups: tuple[Figures, ...]
    explained: Figures

    @classmethod
    def of(cls, sample: Sample, overall: Comparison) -> "Groups | Message":
        """Compare the groups, or say why there is nothing to compare. A response without a group is left out."""
        if sample.ratings.groups is None:
            return Message("The data have no groups, such as first language, so none were compared.")
        labels = Labels.of(sample.ratings.groups)
        split = zip(labels.names, labels.split(sample.compared), strict=True)
        members = sorted(((name, rows) for name, rows in split if name and len(rows)), key=lambda one: -len(one[1]))
        if not 2 <= len(members) <= MAX_GROUPS:
            return Message(
                "A comparison needs 2 to {most} groups with both scores; the data have {count}.",
                most=MAX_GROUPS,
                count=len(members),
            )
        norms, groups = Norms.of(overall.observed), []
        for name, rows in members:
            comparison = Comparison.of(sample, rows, among=sample.compared)
            figures = (*comparison.figures(("accuracy", "qwk")), comparison.figure("dsm", norms.dsm))
            groups.append(Figures.of(name, len(rows), *figures))

        rows = np.concatenate([rows for _, rows in members])
        human, member_of = sample.pooled(sample.gold, rows), labels.codes[rows]
        error = sample.pooled(sample.machine, rows) - human
        explained = Figures.of(
            "",
            len(rows),
            Figure.of("squared_error_r2", explained_by_group(error**2, member_of)),
            Figure.of("error_r2", explained_by_group(error, member_of)),
            Figure.of("conditional_error_r2", explained_by_group(error, member_of, beyond=human)),
        )
        return cls(tuple(groups), explained)
