"""What a rater is likely to decide on the answer on their screen. A wrong guess costs time, and changes nothing."""

from collections.abc import Collection, Sequence

import numpy as np

from rotstift.project.grading.answers import Answer
from rotstift.project.grading.sheet import Sheet
from rotstift.project.kinds.inference import Guess, Lesson

# Each guess that is worked out holds an estimate of the whole item.
MOST_GUESSES = 10


def guesses(
    sheet: Sheet, answer: Answer, groups: Sequence[Sequence[Answer]], skip: Collection[Answer] | None
) -> list[Guess]:
    """Return the likeliest key presses, the likeliest first: each grade alone, and for each of these groups.

    `skip` is what `Sheet.next` will be given, and None if the next answer comes from a queue.
    """
    if sheet.verdict(answer).standing:
        return []
    earlier = {index: lesson for index, lesson in sheet.lessons.items() if index != answer.index}
    skipped = None if skip is None else {other.index for other in (*skip, *sheet.put_off)}
    likeliest = np.argsort(-sheet.inference.estimate.probabilities[answer.index], kind="stable")
    presses = [(sheet.scale.grades[at], group) for at in likeliest for group in groups]

    def lessons_after(grade: float, group: Sequence[Answer]) -> dict[int, Lesson]:
        confirmed = {other.index: Lesson(grade, group=True) for other in group}
        return earlier | {answer.index: Lesson(grade)} | sheet.ledger.checks | confirmed

    return [Guess(lessons_after(*press), skipped) for press in presses[:MOST_GUESSES]]
