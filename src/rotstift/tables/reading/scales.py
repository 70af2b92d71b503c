"""What a file's scores show about its items' scales: where they end, and which end is the best."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace

from rotstift.language.text import answer_key
from rotstift.messages import Message
from rotstift.records import MAX_GRADES, Item, Kind, Scale
from rotstift.tables.reading.draft import Draft
from rotstift.tables.reading.table import off_scale
from rotstift.tables.summary import quoted

# Among this many scored responses, someone is taken to have full marks.
_ENOUGH_SCORED = 10
_SCHOOL_MARKS = (1.0, 2.0, 3.0, 4.0, 5.0, 6.0)
_WORST_AUSTRIAN_MARK = 5
_WIDEST_FILLED_SPAN = 10


@dataclass(slots=True)
class _ItemScores:
    """One item's scores: all, those of its reference answers, and those of blanks. None stands for no score."""

    given: Counter[float | None] = field(default_factory=Counter)
    of_references: set[float | None] = field(default_factory=set)
    of_blanks: set[float | None] = field(default_factory=set)

    @property
    def seen(self) -> set[float]:
        return _numbers([*self.given, *self.of_blanks])

    @property
    def show_full_marks(self) -> bool:
        """Whether the highest score is that of a right answer, and not merely the best so far."""
        top = max(self.seen, default=0)
        if top <= 0 or self.of_references == {None}:
            return False
        enough = None not in self.given or self.given.total() - self.given[None] >= _ENOUGH_SCORED
        return bool(self.of_references) or (enough and top >= 1)


def settle_scales(draft: Draft, default: Scale | None) -> None:
    """Check the file's scores against declared scales, and derive from the scores what is not declared."""
    for (name, score), (file, row) in draft.score_rows.items():
        scale = draft.items[name].scale or default
        if scale and score not in scale:
            raise off_scale(file, row, score, scale)
    scores = _scores_by_item(draft)
    guessed = _guessed_scales(draft, scores) if default is None else {}
    for name, item in draft.items.items():
        if item.kind not in (Kind.GAP, Kind.CLOSED):  # their worth is their maximum
            draft.items[name] = replace(item, scale=item.scale or default or guessed[name])
    _settle_directions(draft, scores)


def _numbers(scores: Iterable[float | None]) -> set[float]:
    return {score for score in scores if score is not None}


def _scores_by_item(draft: Draft) -> dict[str, _ItemScores]:
    scores: dict[str, _ItemScores] = defaultdict(_ItemScores)
    if not draft.score_rows:
        return scores
    references = {name: set(map(answer_key, item.references)) for name, item in draft.items.items()}
    for (name, text, score), count in Counter(zip(draft.item_ids, draft.texts, draft.scores, strict=True)).items():
        if not text:
            scores[name].of_blanks.add(score)
            continue
        scores[name].given[score] += count
        if references[name] and score not in scores[name].of_references and answer_key(text) in references[name]:
            scores[name].of_references.add(score)
    return scores


def _guessed_scales(draft: Draft, scores: Mapping[str, _ItemScores]) -> dict[str, Scale | None]:
    """Guess a scale for each item without one. Questions may differ in their top grade; imitations do not."""
    items = [item for item in draft.items.values() if item.scale is None]
    everywhere = {score for _, score in draft.score_rows}
    if _are_marks([scores[item.id] for item in items]):
        worst = max(everywhere)
        austrian = worst == _WORST_AUSTRIAN_MARK and any(worst in own.of_blanks for own in scores.values())
        marks = Scale.of(everywhere.union(_SCHOOL_MARKS[:_WORST_AUSTRIAN_MARK] if austrian else _SCHOOL_MARKS))
        return dict.fromkeys((item.id for item in items), marks)
    everywhere.add(0.0)
    tops = {name: max(own.seen) for name, own in scores.items() if own.show_full_marks}
    if max(everywhere) not in tops.values():
        everywhere.add(float(math.ceil(max(everywhere))))

    def scale(item: Item) -> Scale | None:
        top = tops.get(item.id, math.inf) if item.kind is Kind.SHORT_ANSWER else math.inf
        return _scale_through({grade for grade in everywhere if grade <= top})

    unsure = [item for item in items if item.kind is Kind.SHORT_ANSWER and item.included and item.id not in tops]
    if unsure and (widest := scale(unsure[0])):
        draft.notes.append(
            Message(
                "The scores do not show what a right answer gets. The scale {scale} is a guess for the items {items}.",
                scale=widest,
                items=quoted(item.id for item in unsure),
            )
        )
    return {item.id: scale(item) for item in items}


def _are_marks(scores: Collection[_ItemScores]) -> bool:
    """Return whether the scores are school marks: from 1 to 6, with 1 for references and more for others."""
    return (
        all(_SCHOOL_MARKS[0] <= score <= _SCHOOL_MARKS[-1] for own in scores for score in own.seen)
        and all(own.of_references <= {1, None} for own in scores)
        and any(1 in own.of_references and max(own.seen) > 1 for own in scores)
        and len(set().union(*(own.seen for own in scores))) < MAX_GRADES - len(_SCHOOL_MARKS)
    )


def _scale_through(grades: Collection[float]) -> Scale | None:
    """Return the scale with these grades, and with the whole numbers between them if those are few."""
    if all(grade.is_integer() for grade in grades) and max(grades) - min(grades) <= _WIDEST_FILLED_SPAN:
        grades = [float(grade) for grade in range(int(min(grades)), int(max(grades)) + 1)]
    return Scale.of(grades) if 2 <= len(grades) <= MAX_GRADES else None


def _settle_directions(draft: Draft, scores: Mapping[str, _ItemScores]) -> None:
    """Decide which end is the best, once for all items with the same school marks, and tell the user."""
    sharing: dict[Scale, list[str]] = defaultdict(list)
    for name, item in draft.items.items():
        if item.kind is Kind.SHORT_ANSWER and item.scale and item.scale.direction_unclear:
            sharing[item.scale].append(name)
    for scale, names in sharing.items():
        right = _numbers(score for name in names for score in scores[name].of_references)
        blank = _numbers(score for name in names for score in scores[name].of_blanks)
        lower = scale.lowest in right or scale.highest in blank
        higher = scale.highest in right or scale.lowest in blank
        if lower == higher:
            draft.notes.append(
                Message(
                    "Nothing shows whether {low} or {high} is the best grade in the items {items}, "
                    "so blanks have no grade yet. The scale {high}-{low} makes {low} the best.",
                    low=scale.lowest,
                    high=scale.highest,
                    items=quoted(names),
                )
            )
            continue
        directed = replace(scale, lower_is_better=lower)
        draft.items.update({name: replace(draft.items[name], scale=directed) for name in names})
        draft.notes.append(
            Message(
                "The scores show that {best} is the best grade in the items {items}, so a blank gets {worst}.",
                best=scale.lowest if lower else scale.highest,
                worst=directed.worst,
                items=quoted(names),
            )
        )
