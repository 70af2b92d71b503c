"""A file's own scores as decisions, for users who ask for that."""

from collections import Counter
from collections.abc import Iterator

from rotstift.errors import InputError
from rotstift.project import decisions
from rotstift.project.decisions import Act, Decision
from rotstift.project.sheet import Sheet
from rotstift.records import format_number


def scores_as_decisions(sheet: Sheet, rater: str, file: str) -> Iterator[Decision]:
    """An answer gets its most frequent score, and a response with another score keeps its own.

    What the project has decided already stays as it is.
    """
    shared: dict[int, float | None] = {}
    for answer in sheet.answers:
        scores = Counter(row.gold for row in answer.rows if row.gold is not None)
        if scores and not sheet.verdict(answer).opinions:
            shared[answer.index] = scores.most_common(1)[0][0]
            yield decisions.new(Act.GRADE, rater, answer.id, shared[answer.index], sheet.terms)
    for row in sheet.rows:
        if row.gold is None:
            continue
        if row.gold not in sheet.scale.grades:
            raise InputError(
                "{file}: item {item} has the score {score}, which is not on its scale {scale}. "
                "Correct the score, or choose another scale or rubric.",
                file=file,
                item=sheet.item.id,
                score=format_number(row.gold),
                scale=sheet.scale,
            )
        given = sheet.by_text.get(row.text)
        usual = shared.get(given.index, row.gold) if given else sheet.scale.lowest
        if row.gold != usual and row.id not in sheet.splits:
            yield decisions.new(Act.SETTLE, rater, row.text, row.gold, sheet.terms)._replace(response=row.id)
