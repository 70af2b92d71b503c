"""A file's own scores as decisions, for users who ask for that."""

from collections import defaultdict
from collections.abc import Collection, Container, Iterator, Mapping
from statistics import mode

from rotstift.errors import InputError
from rotstift.project.grading import decisions
from rotstift.project.grading.answers import Answer
from rotstift.project.grading.decisions import Act, Decision
from rotstift.project.grading.sheet import Sheet
from rotstift.project.raters import Rater
from rotstift.project.storage.items import Row


def scores_as_decisions(
    sheet: Sheet,
    responses: Collection[int],
    rater: Rater,
    files: Collection[str],
    in_groups: Container[tuple[str, str]] = (),
) -> Iterator[Decision]:
    """Yield decisions that give these responses their scores from the file.

    Each spelling of an answer gets its most frequent score, and a response with another score keeps its own. What a
    rater has decided in the project stays as it is. `files` are the raters that stand for files, and `in_groups` is the
    sitting's `confirmed_in_groups`.
    """
    scores = {row: row.gold for row in sheet.rows if row.id in responses and row.gold is not None}
    if off_scale := [score for score in scores.values() if score not in sheet.scale.grades]:
        raise InputError(
            "{file}: item {item} has the score {score}, which is not on its scale {scale}. "
            "Correct the score, or choose another scale or rubric.",
            file=rater.name,
            item=sheet.item.id,
            score=off_scale[0],
            scale=sheet.scale,
        )
    shared: dict[Row, float | None] = {}
    for answer in sheet.answers:
        opinions = sheet.verdict(answer).opinions
        if opinions:
            if opinions[0].rater in files:
                shared |= dict.fromkeys(answer.rows, opinions[0].grade)
            continue
        for score, rows in _by_usual_score(sheet, answer, scores).items():
            shared |= dict.fromkeys(rows, score)
            texts = {row.text for row in rows if scores[row] == score}
            act = Act.GROUP if all((sheet.item.id, sheet.texts[text]) in in_groups for text in texts) else Act.GRADE
            yield decisions.new(act, rater.id, min(texts), score, sheet.terms).on(min(texts), texts)
    for row, score in scores.items():
        usual = shared.get(row, score) if row.text in sheet.by_text else sheet.scale.worst
        if score != usual and row.id not in sheet.splits:
            yield decisions.new(Act.SETTLE, rater.id, row.text, score, sheet.terms)._replace(response=row.id)


def _by_usual_score(sheet: Sheet, answer: Answer, scores: Mapping[Row, float]) -> dict[float, list[Row]]:
    """Return the answer's scored responses, under the most frequent score of their spelling."""
    by_spelling: dict[str, list[Row]] = defaultdict(list)
    for row in answer.rows:
        if row in scores:
            by_spelling[sheet.merged.merging.spelling(sheet.texts[row.text])].append(row)
    by_score: dict[float, list[Row]] = defaultdict(list)
    for rows in by_spelling.values():
        by_score[mode(scores[row] for row in rows)] += rows
    return by_score
