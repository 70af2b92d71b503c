"""What a platform's mark for a whole Cloze question proves about its gaps."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

Filled = tuple[str, ...]  # what one attempt has in the gaps
_Marked = Mapping[tuple[Filled, float], int]  # how many attempts have these texts and this mark
_Worth = list[dict[str, float]]  # for each gap, the points that a text is known to earn

# Reports round a mark and its maximum to two decimals.
_ROUNDING = 0.0101
# Weights are believed if this share of the attempts agrees with them. The rest may have been marked by hand.
_AGREEING = 0.8


class GapMarks(NamedTuple):
    """Each gap's maximum and right answers, and its points in each attempt. None stands where nothing is proved."""

    maxima: Sequence[float]
    keys: Sequence[tuple[str, ...]]
    points: Sequence[Sequence[float | None]]


def divide_marks(
    attempts: Sequence[Filled], marks: Sequence[float | None], maximum: float, keys: Sequence[Sequence[str]]
) -> GapMarks:
    """Divide each attempt's mark among its gaps. `keys` has the right answers that are known for each gap."""
    marked = Counter((texts, mark) for texts, mark in zip(attempts, marks, strict=True) if mark is not None)
    for maxima in _weightings(marked, maximum, keys):
        if (worth := _proved(marked, maxima, keys)) is not None:
            break
    else:
        maxima = [maximum / len(keys)] * len(keys)
        worth = _given(maxima, keys)
    divided = {attempt: _divided(*attempt, worth, maxima) for attempt in marked}
    unknown = [None] * len(keys)
    points = [unknown if mark is None else divided[texts, mark] for texts, mark in zip(attempts, marks, strict=True)]
    return GapMarks(maxima, _right_answers(marked, worth, maxima, keys), points)


def _weightings(marked: _Marked, maximum: float, keys: Sequence[Sequence[str]]) -> Iterator[list[float]]:
    """Yield the gaps' likely maxima: those that explain the marks by the keys alone, then equal ones."""
    unit = maximum / len(keys)
    if marked and all(keys):
        import numpy as np

        matches = np.array([[text in key for text, key in zip(texts, keys, strict=True)] for texts, _ in marked], float)
        marks = np.array([mark for _, mark in marked])
        fitted, _, rank, _ = np.linalg.lstsq(np.vstack([matches, np.ones(len(keys))]), np.append(marks, maximum))
        # Weights are whole numbers, and the lightest is taken to be 1.
        if rank == len(keys) < len(set(map(bytes, matches))) and fitted.min() > _ROUNDING:
            weights = np.round(fitted / fitted.min())
            weights *= maximum / weights.sum()
            if np.mean(abs(matches @ weights - marks) <= _ROUNDING) >= _AGREEING:
                yield weights.tolist()
    whole = sum(count for (_, mark), count in marked.items() if abs(mark - unit * round(mark / unit)) <= _ROUNDING)
    if unit > 2 * _ROUNDING and whole >= _AGREEING * sum(marked.values()):
        yield [unit] * len(keys)


def _given(maxima: Sequence[float], keys: Sequence[Sequence[str]]) -> _Worth:
    return [{"": 0.0} | dict.fromkeys(key, most) for key, most in zip(keys, maxima, strict=True)]


def _proved(marked: _Marked, maxima: Sequence[float], keys: Sequence[Sequence[str]]) -> _Worth | None:
    """Return what the texts earn, or None if the marks contradict these maxima."""
    given = _given(maxima, keys)
    worth = _deduced(marked, maxima, given)
    # By default, Moodle ignores capitals. That is believed unless a mark speaks against it.
    if (caseless := _ignoring_case(marked, worth)) is not None:
        caseless = _deduced(marked, maxima, caseless)
        if _contradicted(marked, maxima, caseless) <= _contradicted(marked, maxima, worth):
            worth = caseless
    contradicted = _contradicted(marked, maxima, worth)
    if sum(marked[attempt] for attempt in contradicted) > (1 - _AGREEING) * sum(marked.values()):
        return None
    # A mark that was changed by hand proves nothing, and shows in the other attempts with the same text.
    support: Counter[tuple[int, str]] = Counter()
    for attempt in marked if contradicted else ():
        for filled in enumerate(attempt[0]):
            support[filled] += -marked[attempt] if attempt in contradicted else marked[attempt]
    for (gap, text), net in support.items():
        if net <= 0 and text not in given[gap]:
            worth[gap].pop(text, None)
    return worth


def _deduced(marked: _Marked, maxima: Sequence[float], known: _Worth) -> _Worth:
    """Add what follows from attempts whose unknown texts must be all wrong or all right, or that have only one."""
    worth, waiting = [dict(own) for own in known], sorted(marked, key=marked.__getitem__, reverse=True)
    while True:
        unsolved = []
        for texts, mark in waiting:
            unknown, rest = _rest(texts, mark, worth)
            most = sum(maxima[gap] for gap in unknown)
            if abs(rest) <= _ROUNDING or abs(rest - most) <= _ROUNDING:
                for gap in unknown:
                    worth[gap][texts[gap]] = maxima[gap] if rest > _ROUNDING else 0.0
            elif len(unknown) == 1 and 0 < rest < most:
                worth[unknown[0]][texts[unknown[0]]] = round(rest, 2)
            else:
                unsolved.append((texts, mark))
        if len(unsolved) == len(waiting):
            return worth
        waiting = unsolved


def _rest(texts: Filled, mark: float, worth: _Worth) -> tuple[list[int], float]:
    """Return the gaps whose texts are of unknown worth, and the part of the mark that is left for them."""
    points = list(map(dict.get, worth, texts))
    return [gap for gap, own in enumerate(points) if own is None], mark - sum(filter(None, points))


def _ignoring_case(marked: _Marked, worth: _Worth) -> _Worth | None:
    """Give unknown texts the points of those that differ from them only in capitals. None if there are none."""
    wider = []
    for own, texts in zip(worth, zip(*(texts for texts, _ in marked), strict=True), strict=False):
        earning = {text.lower(): points for text, points in own.items() if points}
        wider.append({text: earning[text.lower()] for text in set(texts) if text.lower() in earning} | own)
    return wider if marked and wider != worth else None


def _contradicted(marked: _Marked, maxima: Sequence[float], worth: _Worth) -> set[tuple[Filled, float]]:
    return {attempt for attempt in marked if not _fits(*attempt, worth, maxima)}


def _fits(texts: Filled, mark: float, worth: _Worth, maxima: Sequence[float]) -> bool:
    unknown, rest = _rest(texts, mark, worth)
    return -_ROUNDING <= rest <= sum(maxima[gap] for gap in unknown) + _ROUNDING


def _divided(texts: Filled, mark: float, worth: _Worth, maxima: Sequence[float]) -> Sequence[float | None]:
    if all(texts) and abs(mark - sum(maxima)) <= _ROUNDING:
        return maxima
    return list(map(dict.get, worth, texts)) if _fits(texts, mark, worth, maxima) else [None] * len(texts)


def _right_answers(
    marked: _Marked, worth: _Worth, maxima: Sequence[float], keys: Sequence[Sequence[str]]
) -> list[tuple[str, ...]]:
    """Return each gap's keys, then the other texts with all points, the commonest first and in one case only."""
    found = []
    for gap, (own, most, key) in enumerate(zip(worth, maxima, keys, strict=True)):
        counts = Counter(texts[gap] for texts, _ in marked if own.get(texts[gap]) == most)
        spellings = {text.lower(): text for text in key}
        for text, _ in counts.most_common():
            spellings.setdefault(text.lower(), text)
        found.append(tuple(dict.fromkeys((*key, *spellings.values()))))
    return found
