"""What each grade of a rubric means, put into words from its settings."""

from typing import NamedTuple

from rotstift.imitation.results import Category
from rotstift.imitation.rubric.model import Rubric
from rotstift.imitation.structure.outcomes import TargetOutcome
from rotstift.imitation.structure.reasons import OUTCOME_LABELS
from rotstift.messages import Message

_EXACT = Message("Exact repetition")
_BY_MEANING = (
    Message("One word at most, or nothing intelligible"),
    Message("About half of the sentence or less"),
    Message("Most of the sentence, but its meaning is affected"),
    Message("The meaning is kept, whether grammatical or not"),
    _EXACT,
)


class LevelDescriptions(NamedTuple):
    """What leads to each grade, from the highest down, and the deviations by what they cost."""

    grades: dict[float, list[Message]]
    costs: dict[float, list[Message]]


def describe_levels(rubric: Rubric) -> LevelDescriptions:
    falling = rubric.scale.grades[::-1]
    if rubric.method == "meaning":
        return LevelDescriptions(
            {grade: [text] for grade, text in zip(falling, reversed(_BY_MEANING), strict=True)}, {}
        )
    if rubric.method == "structure":
        labels = {
            grade: [OUTCOME_LABELS[one] for one in TargetOutcome if one.grade(rubric) == grade] for grade in falling
        }
        return LevelDescriptions({grade: found for grade, found in labels.items() if found}, {})
    if rubric.method == "levels":
        return LevelDescriptions({grade: _leading_to(grade, rubric) for grade in falling}, {})
    costs = {
        cost: [category.label for category, own in rubric.costs.items() if own == cost]
        for cost in sorted(set(rubric.costs.values()))
    }
    return LevelDescriptions({grade: [_by_points(grade, rubric)] for grade in falling}, costs)


def _leading_to(grade: float, rubric: Rubric) -> list[Message]:
    found = [_with_limit(category, rubric) for category, level in rubric.levels.items() if level == grade]
    above = next((other for other in rubric.scale if other > grade), None)
    if above is None:
        return [_EXACT, *found]
    if above in rubric.accumulation.levels:
        found.append(Message("{count} or more of those under {level}", count=rubric.accumulation.count, level=above))
    return found or [Message("No deviation leads to this grade")]


def _with_limit(category: Category, rubric: Rubric) -> Message:
    match category:
        case Category.TYPO:
            return Message("Typos, up to {most}", most=rubric.typos.tolerated)
        case Category.SEVERAL_OMITTED:
            return Message("{count} or more words left out", count=rubric.loss.several_omitted)
        case Category.MUCH_LOST:
            return Message("Much of the meaning or structure is lost")
        case Category.TOO_LITTLE:
            return Message("Less than {percent}% of the words repeated", percent=100 * rubric.loss.least_repeated)
    return category.label


def _by_points(grade: float, rubric: Rubric) -> Message:
    scale = rubric.scale
    if grade == scale.highest:
        return Message("No deviation that costs anything")
    if grade == scale.lowest:
        return Message("Deviations that cost more than {cost} in all", cost=round(scale.highest - scale.grades[1], 6))
    return Message("Deviations that cost up to {cost} in all", cost=round(scale.highest - grade, 6))
