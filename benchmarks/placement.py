"""How much grading places learners as full grading would? Cuts lie at the quartiles of the true totals.

Effort is the share of the distinct answers that the rater graded. Identical answers share one grade, so full grading
gives them their most frequent gold grade; "own gold" sets the same levels against each response's own instead.
"""

import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from simulated_sitting import Question, StoredEncoder, arguments, percent, short_answers, show

from rotstift.records import Scale
from rotstift.report.page import Number
from rotstift.stats.placement import TOLERANCE, Placement, PlacementItem, levels, place

TARGET = 0.95

Row = list[str | Number]


class Sitting:
    def __init__(self, questions: list[Question]) -> None:
        self.questions = questions
        students = np.unique([student for question in questions for student in question.students])
        self.people = [np.searchsorted(students, question.students) for question in questions]
        everyone = np.concatenate(self.people)
        totals = np.bincount(everyone, np.concatenate([question.gold for question in questions]))
        own_totals = np.bincount(everyone, np.concatenate([question.own_gold for question in questions]))
        self.cuts = np.quantile(totals, [0.25, 0.5, 0.75]).tolist()
        self.true_levels, self.own_levels = levels(totals, self.cuts), levels(own_totals, self.cuts)
        self.items = [self._item(number) for number in range(len(questions))]

    def _item(self, number: int) -> PlacementItem:
        question = self.questions[number]
        probabilities, grades = question.grader.probabilities()[question.firsts], question.grades()[question.firsts]
        return PlacementItem(1, question.grader.scale, probabilities, grades, self.people[number], question.answers)

    def placement(self) -> Placement:
        return place(self.items, self.cuts)

    def grade_until(self, target: float) -> None:
        for number, question in enumerate(self.questions):
            question.grade_until(target)
            self.items[number] = self._item(number)

    def follow_queue(self) -> Iterator[Placement]:
        """Yields the placement before each round, and at the end."""
        while True:
            yield (placement := self.placement())
            if placement.done:
                return
            for check in placement.round():
                self.questions[check.item].decide(self.questions[check.item].firsts[check.answer])
            self.items[check.item] = self._item(check.item)

    def raise_targets(self) -> Iterator[Placement]:
        """Without the queue: every question goes on in its grader's own order, to ever higher targets."""
        for target in [*(1 - np.geomspace(1 - TARGET, 0.0002, 50)), 1]:
            self.grade_until(target)
            yield (placement := self.placement())
            if placement.done:
                return

    def right(self, placement: Placement) -> float:
        return float(np.mean(placement.levels == self.true_levels))

    def effort(self) -> float:
        return sum(one.decisions for one in self.questions) / sum(len(one.firsts) for one in self.questions)

    def row(self, label: str, placement: Placement) -> Row:
        return [
            label,
            Number(sum(question.decisions for question in self.questions), 0),
            percent(self.effort()),
            Number(placement.expected_misplaced, 1),
            Number(int((placement.levels != self.true_levels).sum()), 0),
            percent(self.right(placement)),
            percent(np.mean(placement.levels == self.own_levels)),
        ]


def stops(name: str, sitting: Sitting, steps: Iterator[Placement]) -> list[Row]:
    """Where the stopping rule ends the work, and where someone who knew the gold grades could have ended it."""
    hindsight = []
    for placement in steps:
        if not hindsight and sitting.right(placement) >= 1 - TOLERANCE:
            hindsight.append(sitting.row(f"{name}, first at 99% in hindsight", placement))
    return [sitting.row(f"{name}, until the rule stops", placement), *hindsight]


def halves(path: Path, encoder: StoredEncoder, count: int) -> Row:
    """Does the stopping rule keep its promise in other sittings too?"""
    outcomes = []
    for seed in range(count):
        sitting = Sitting(short_answers(path, encoder, half=seed))
        sitting.grade_until(TARGET)
        *_, last = sitting.follow_queue()
        outcomes.append((sitting.effort(), sitting.right(last)))
    efforts, right = np.array(outcomes).T
    kept = f"{(right >= 1 - TOLERANCE).sum()} of {count}"
    return [path.stem, percent(efforts.mean()), percent(right.mean()), percent(right.min()), kept]


def speed(scale: Scale, people: int = 5000, questions: int = 20) -> Number:
    """Milliseconds of CPU for one pass over a sitting in which no answer is settled yet."""
    random, items = np.random.default_rng(0), []
    for _ in range(questions):
        probabilities = random.dirichlet(np.full(len(scale), 0.2), people // 2)
        grades = np.array(scale.grades)[probabilities.argmax(axis=1)]
        answers = random.integers(len(grades), size=people)
        items.append(PlacementItem(1, scale, probabilities, grades, np.arange(people), answers))
    times = []
    for _ in range(9):
        start = time.process_time()
        place(items, [share * questions * scale.highest for share in (0.4, 0.5, 0.6)]).queue(10)
        times.append(time.process_time() - start)
    return Number(1000 * np.median(times), 0)


def main() -> None:
    parser = arguments(__doc__, ("powergrading", "sails_learners"))
    parser.add_argument("--halves", type=int, metavar="N", help="instead, follow the queue in N random halves of each")
    options = parser.parse_args()
    encoder, paths = StoredEncoder(options.cache), [options.data / "answers" / f"{one}.csv" for one in options.corpora]
    if options.halves:
        headers = ["corpus", "effort", "placed right", "worst", "at 99% or more"]
        show("Random halves of the learners", headers, [halves(path, encoder, options.halves) for path in paths])
        return
    headers = ["", "decisions", "effort", "expected misplaced", "misplaced", "placed right", "own gold"]
    for path in paths:
        queued, plain = (Sitting(short_answers(path, encoder)) for _ in range(2))
        queued.grade_until(TARGET)
        rows = [queued.row("every question done at 95%", queued.placement())]
        rows += stops("then the queue", queued, queued.follow_queue()) + stops("no queue", plain, plain.raise_targets())
        show(f"{path.stem}: {len(queued.true_levels)} learners, cuts at {queued.cuts}", headers, rows)
    scales = ("0-1", "0; 0.5; 1", "0-4", "0-10")
    rows = [[scale, speed(Scale.parse(scale))] for scale in scales]
    show("Risks and queue for 5,000 people × 20 items", ["scale", "ms"], rows)


if __name__ == "__main__":
    main()
