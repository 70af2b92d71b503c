"""How much grading places learners as full grading would? Cuts lie at the quartiles of the true totals.

Effort is the share of the distinct answers that the rater graded. Identical answers share one grade, so full grading
gives them their most frequent gold grade; "own gold" sets the same levels against each response's own instead.
"""

import time

import numpy as np
from simulated_sitting import Question, StoredEncoder, arguments, percent, short_answers, show

from rotstift.records import Scale
from rotstift.report.page import Number
from rotstift.stats.placement import Placement, PlacementItem, levels, place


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

    def follow_queue(self) -> None:
        while queue := self.placement().queue(1):
            question = self.questions[queue[0].item]
            question.decide(question.firsts[queue[0].answer])
            self.items[queue[0].item] = self._item(queue[0].item)

    def row(self, label: str) -> list[str | Number]:
        placement = self.placement()
        decisions = sum(question.decisions for question in self.questions)
        return [
            label,
            Number(decisions, 0),
            percent(decisions / sum(len(question.firsts) for question in self.questions)),
            Number(placement.expected_misplaced, 1),
            Number(int((placement.levels != self.true_levels).sum()), 0),
            percent(np.mean(placement.levels == self.true_levels)),
            percent(np.mean(placement.levels == self.own_levels)),
        ]


def without_queue(sitting: Sitting) -> list[list[str | Number]]:
    """Raise every question's target, in the grader's own order, until the levels are right and until that is known."""
    rows = {}
    for target in [*np.arange(950, 1000, 2) / 1000, 0.999, 0.9995, 1]:
        sitting.grade_until(target)
        placement = sitting.placement()
        if np.mean(placement.levels == sitting.true_levels) >= 0.99:
            rows.setdefault("hindsight", sitting.row("no queue, stopped at 99% by knowing the gold"))
        if placement.done:
            return [*rows.values(), sitting.row("no queue, stopped by the queue's rule")]
    return list(rows.values())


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
    options = arguments(__doc__, ("powergrading", "sails_learners"))
    encoder = StoredEncoder(options.cache)
    headers = ["", "decisions", "effort", "expected misplaced", "misplaced", "placed right", "own gold"]
    for name in options.corpora:
        queued, plain = (Sitting(short_answers(options.data / "answers" / f"{name}.csv", encoder)) for _ in range(2))
        queued.grade_until(0.95)
        rows = [queued.row("every question done at 95%")]
        queued.follow_queue()
        rows += [queued.row("then the queue, until it is empty"), *without_queue(plain)]
        show(f"{name}: {len(queued.true_levels)} learners, cuts at {queued.cuts}", headers, rows)
    scales = map(Scale.parse, ("0-1", "0; 0.5; 1", "0-4", "0-10"))
    show("Risks and queue for 5,000 people × 20 items", ["scale", "ms"], [[str(one), speed(one)] for one in scales])


if __name__ == "__main__":
    main()
