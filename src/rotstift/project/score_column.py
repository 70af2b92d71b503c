"""A file's own scores as decisions, for users who ask for that."""

from collections import Counter
from collections.abc import Collection, Container, Iterator

from rotstift.errors import InputError
from rotstift.project import decisions
from rotstift.project.decisions import Act, Decision
from rotstift.project.raters import Rater
from rotstift.project.sheet import Sheet


def scores_as_decisions(
    sheet: Sheet,
    responses: Collection[int],
    rater: Rater,
    files: Collection[str],
    in_groups: Container[tuple[str, str]] = (),
) -> Iterator[Decision]:
    """An answer gets its most frequent score, and a response with another score keeps its own.

    What a person has decided in the project stays as it is. `files` are the raters that stand for files.
    `in_groups` is the sitting's `confirmed_in_groups`.
    """
    scores = {row: row.gold for row in sheet.rows if row.id in responses and row.gold is not None}
    if off := [score for score in scores.values() if score not in sheet.scale.grades]:
        raise InputError(
            "{file}: item {item} has the score {score}, which is not on its scale {scale}. "
            "Correct the score, or choose another scale or rubric.",
            file=rater.name,
            item=sheet.item.id,
            score=off[0],
            scale=sheet.scale,
        )
    shared: dict[int, float | None] = {}
    for answer in sheet.answers:
        opinions, counts = sheet.verdict(answer).opinions, Counter(scores[row] for row in answer.rows if row in scores)
        if counts and not opinions:
            shared[answer.index] = score = counts.most_common(1)[0][0]
            texts = (sheet.texts[row.text] for row in answer.rows if scores.get(row) == score)
            act = Act.GROUP if all((sheet.item.id, text) in in_groups for text in texts) else Act.GRADE
            yield decisions.new(act, rater.id, answer.id, score, sheet.terms)
        elif counts and opinions[0].rater in files:
            shared[answer.index] = opinions[0].grade
    for row, score in scores.items():
        given = sheet.by_text.get(row.text)
        usual = shared.get(given.index, score) if given else sheet.scale.worst
        if score != usual and row.id not in sheet.splits:
            yield decisions.new(Act.SETTLE, rater.id, row.text, score, sheet.terms)._replace(response=row.id)
