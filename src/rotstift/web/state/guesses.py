"""What a rater is likely to decide on the answer on their screen. A wrong guess costs time, and changes nothing."""

from collections.abc import Collection, Sequence

from rotstift.project.grading.answers import Answer
from rotstift.project.grading.sheet import Sheet
from rotstift.project.kinds.inference import Guess, Lesson

# Each guess that is worked out holds an estimate of the whole item.
MOST_GUESSES = 10
# A rater mostly goes on as they have begun, singly or in groups. This is the weight of any other way.
_CHANGE_OF_HABIT = 0.25


def guesses(
    sheet: Sheet, answer: Answer, groups: Sequence[Sequence[Answer]], skip: Collection[Answer] | None
) -> list[Guess]:
    """Return the likeliest key presses, the likeliest first: each grade with each of these groups.

    The first group is the rater's habit, and an empty one stands for the answer alone.
    `skip` is what `Sheet.next` will be given, and None if the next answer comes from a queue.
    """
    if sheet.verdict(answer).standing:
        return []
    earlier = {index: lesson for index, lesson in sheet.lessons.items() if index != answer.index}
    skipped = None if skip is None else {other.index for other in (*skip, *sheet.put_off)}
    chances = sheet.inference.estimate.probabilities[answer.index].tolist()
    presses = {
        (grade, tuple(group)): chance * (_CHANGE_OF_HABIT if place else 1)
        for place, group in enumerate(groups)
        for grade, chance in zip(sheet.scale.grades, chances, strict=True)
    }
    likeliest = sorted(presses, key=lambda press: -presses[press])[:MOST_GUESSES]

    def lessons_after(grade: float, group: Sequence[Answer]) -> dict[int, Lesson]:
        confirmed = {other.index: Lesson(grade, group=True) for other in group}
        return earlier | {answer.index: Lesson(grade)} | sheet.ledger.checks | confirmed

    return [Guess(lessons_after(*press), skipped) for press in likeliest]
