"""Measure how much grading places learners as full grading would, with cuts at the quartiles of the true totals.

Effort is the share of the distinct answers that the rater graded. Identical responses share one grade, so full grading
gives them their most frequent gold grade; "Own gold" sets the same bands against each response's own instead.
"""

import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from rotstift.records import Scale
from rotstift.stats.placement import TOLERANCE, Placement, PlacementItem, bands_reached, place

from support.corpora import STAND_IN_ANSWERS, argument_parser, parse_options
from support.markdown import show
from support.simulated_sitting import SimulatedItem, StoredEncoder, short_answers

TARGET = 0.95
# From the target towards 1, in ever smaller steps.
RISING_TARGETS = (*(1 - np.geomspace(1 - TARGET, 0.0002, 50)), 1)
TIMED_PASSES = 9

Row = list[str]


class SimulatedSitting:
    """Questions that are being graded, and the bands that full grading would give their learners."""

    def __init__(self, questions: list[SimulatedItem]) -> None:
        self.questions = questions
        learners = np.unique([learner for question in questions for learner in question.learners])
        self.learners = [np.searchsorted(learners, question.learners) for question in questions]
        everyone = np.concatenate(self.learners)
        totals = np.bincount(everyone, np.concatenate([question.gold for question in questions]))
        own_totals = np.bincount(everyone, np.concatenate([question.own_gold for question in questions]))
        self.cuts = np.quantile(totals, [0.25, 0.5, 0.75]).tolist()
        self.true_bands, self.own_bands = bands_reached(totals, self.cuts), bands_reached(own_totals, self.cuts)
        self.items = [self._item(number) for number in range(len(questions))]

    def _item(self, number: int) -> PlacementItem:
        question = self.questions[number]
        probabilities, grades = question.grader.probabilities()[question.firsts], question.grades()[question.firsts]
        return PlacementItem(1, question.grader.scale, probabilities, grades, self.learners[number], question.answers)

    def placement(self) -> Placement:
        return place(self.items, self.cuts)

    def grade_until(self, target: float) -> None:
        for number, question in enumerate(self.questions):
            question.grade_until(target)
            self.items[number] = self._item(number)

    def follow_queue(self) -> Iterator[Placement]:
        """Yield the placement before each round, and at the end."""
        while True:
            placement = self.placement()
            yield placement
            if placement.done:
                return
            for check in placement.round():
                self.questions[check.item].decide(self.questions[check.item].firsts[check.answer])
            self.items[check.item] = self._item(check.item)

    def raise_targets(self) -> Iterator[Placement]:
        """Yield the placements without the queue: each question goes on in its own order, to ever higher targets."""
        for target in RISING_TARGETS:
            self.grade_until(target)
            placement = self.placement()
            yield placement
            if placement.done:
                return

    def right(self, placement: Placement) -> float:
        return float(np.mean(placement.bands == self.true_bands))

    def effort(self) -> float:
        return sum(one.decisions for one in self.questions) / sum(len(one.firsts) for one in self.questions)

    def row(self, label: str, placement: Placement) -> Row:
        return [
            label,
            str(sum(question.decisions for question in self.questions)),
            f"{self.effort():.1%}",
            f"{placement.expected_misplaced:.1f}",
            str(np.sum(placement.bands != self.true_bands)),
            f"{self.right(placement):.1%}",
            f"{np.mean(placement.bands == self.own_bands):.1%}",
        ]


def stops(name: str, sitting: SimulatedSitting, steps: Iterator[Placement]) -> list[Row]:
    """Return a row for where the stop rule ends the work, and one for where the gold grades would have."""
    hindsight = []
    for placement in steps:
        if not hindsight and sitting.right(placement) >= 1 - TOLERANCE:
            hindsight.append(sitting.row(f"{name}, first at 99% in hindsight", placement))
    return [sitting.row(f"{name}, until the rule stops", placement), *hindsight]


def halves(path: Path, encoder: StoredEncoder, count: int) -> Row:
    """Follow the queue in random halves of the learners, to see whether the stop rule holds in other sittings."""
    outcomes = []
    for seed in range(count):
        sitting = SimulatedSitting(short_answers(path, encoder, half=seed))
        sitting.grade_until(TARGET)
        *_, last = sitting.follow_queue()
        outcomes.append((sitting.effort(), sitting.right(last)))
    efforts, right = np.array(outcomes).T
    kept = f"{(right >= 1 - TOLERANCE).sum()} of {count}"
    return [path.stem, f"{efforts.mean():.1%}", f"{right.mean():.1%}", f"{right.min():.1%}", kept]


def speed(scale: Scale, learners: int, questions: int = 20) -> float:
    """Return the milliseconds of CPU for one pass over a sitting in which no answer is settled yet."""
    random, items = np.random.default_rng(0), []
    for _ in range(questions):
        probabilities = random.dirichlet(np.full(len(scale), 0.2), learners // 2)
        grades = np.array(scale.grades)[probabilities.argmax(axis=1)]
        answers = random.integers(len(grades), size=learners)
        items.append(PlacementItem(1, scale, probabilities, grades, np.arange(learners), answers))
    times = []
    for _ in range(TIMED_PASSES):
        start = time.process_time()
        place(items, [share * questions * scale.highest for share in (0.4, 0.5, 0.6)]).queue(10)
        times.append(time.process_time() - start)
    return 1000 * np.median(times)


def show_stops(path: Path, encoder: StoredEncoder) -> None:
    queued = SimulatedSitting(short_answers(path, encoder))
    queued.grade_until(TARGET)
    rows = [queued.row(f"Every question done at {TARGET:.0%}", queued.placement())]
    rows += stops("Then the queue", queued, queued.follow_queue())
    plain = SimulatedSitting(short_answers(path, encoder))
    rows += stops("No queue", plain, plain.raise_targets())
    headers = ["", "Decisions", "Effort", "Expected misplaced", "Misplaced", "Placed right", "Own gold"]
    show(f"{path.stem}: {len(queued.true_bands)} learners, cuts at {queued.cuts}", headers, rows)


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--corpora", nargs="+", default=["powergrading", "sails_learners"])
    parser.add_argument("--cache", type=Path, help="a folder in which to keep embeddings")
    parser.add_argument("--halves", type=int, default=0, metavar="N", help="also follow the queue in N random halves")
    parser.add_argument("--learners", type=int, default=5000, help="of the made-up sitting that is timed")
    options = parse_options(parser, corpora=[STAND_IN_ANSWERS], halves=1, learners=20)
    encoder = StoredEncoder(options.cache)
    paths = [options.data / "answers" / f"{name}.csv" for name in options.corpora]
    for path in paths:
        show_stops(path, encoder)
    if options.halves:
        headers = ["Corpus", "Effort", "Placed right", "Worst", "At 99% or more"]
        show("Random halves of the learners", headers, [halves(path, encoder, options.halves) for path in paths])
    scales = ("0-1", "0; 0.5; 1", "0-4", "0-10")
    rows = [[scale, f"{speed(Scale.parse(scale), options.learners):.0f}"] for scale in scales]
    show(f"Risks and queue for {options.learners:,} learners × 20 items", ["Scale", "CPU (ms)"], rows)


if __name__ == "__main__":
    main()
