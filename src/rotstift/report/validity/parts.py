"""The figures for each item, for people's totals and for groups of learners."""

from dataclasses import dataclass

import numpy as np

from rotstift.messages import Message
from rotstift.report.validity.agreement import Comparison
from rotstift.report.validity.metrics import NO_PAIRS, NO_SCORES, Figure, Figures
from rotstift.report.validity.sample import Labels, Sample
from rotstift.stats.arrays import Floats, codes, means, ranks, ratio
from rotstift.stats.fairness import Norms, explained_by_group
from rotstift.stats.reliability import Consistency

MAX_GROUPS = 200
NO_PEOPLE = Message("The data do not say who gave which response.")
NO_ITEMS = Message("The data do not say to which item a response belongs.")
NO_DIRECTION = Message(
    "These grades may be school marks, and nobody has said which end is the best. "
    "Give --best lowest or --best highest, or answer on the project’s overview."
)


@dataclass(frozen=True, slots=True)
class ItemAnalysis:
    """The test as one set of scores shows it. `test` is named human, machine or final; `items` follows the items."""

    test: Figures
    items: tuple[Figures, ...]

    @classmethod
    def of(cls, sample: Sample, name: str, scores: Floats) -> "ItemAnalysis":
        rows, count = np.flatnonzero(~np.isnan(scores)), len(sample.items.names)
        items = sample.items.codes[rows]
        shares = means(items, (sample.attained(scores) / sample.range)[rows], count)
        points = scores * sample.direction * sample.weights
        consistency = Consistency.of(sample.people.codes[rows], items, points[rows], count)
        why = NO_PEOPLE if sample.ratings.students is None else NO_ITEMS if sample.ratings.items is None else None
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
    """Each person's share of the attainable points, over their responses that have both scores.

    The shares are left out where a scale's direction is unclear.
    """

    figures: Figures
    human: tuple[float, ...]
    machine: tuple[float, ...]

    @classmethod
    def of(cls, sample: Sample) -> "Totals":
        known = sample.ratings.students is not None
        rows = sample.compared[(sample.weights[sample.compared] > 0) & known]
        people = codes(sample.people.codes[rows])
        # Plain sums would correlate merely because some people answered more items than others.
        attainable = np.bincount(people, (sample.range * sample.weights)[rows])
        human, machine = (
            ratio(np.bincount(people, (sample.attained(scores) * sample.weights)[rows]), attainable).round(9)
            for scores in (sample.gold, sample.machine)
        )
        varied = len(human) >= 3 and np.ptp(human) > 0 and np.ptp(machine) > 0
        why = NO_PEOPLE if not known else None if len(rows) else NO_PAIRS
        figures = (
            Figure.of(key, np.corrcoef(values(human), values(machine))[0, 1] if varied else np.nan, why=why)
            for key, values in (("totals_correlation", np.array), ("totals_rank_correlation", ranks))
        )
        correlations = Figures.of("", len(human), *figures)
        if any(scale.direction_unclear for scale in sample.scales):
            return cls(correlations, (), ())
        return cls(correlations, tuple(human.tolist()), tuple(machine.tolist()))


@dataclass(frozen=True, slots=True)
class Groups:
    """Largest first. `explained` is the share of the machine's error that the groups account for."""

    groups: tuple[Figures, ...]
    explained: Figures

    @classmethod
    def of(cls, sample: Sample, overall: Comparison) -> "Groups | Message":
        """Or the reason why there is nothing to compare. A response without a group is in none."""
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
