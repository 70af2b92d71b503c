"""Step 2, aligning: in order wherever possible, then words that moved, then words that took another's place."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from rotstift.imitation.matching import OTHER, SLIPS, Match, Relation
from rotstift.imitation.stimulus import Reading, Stimulus
from rotstift.imitation.vocabulary import CONTENT, STRUCTURAL, VERBS, Standing
from rotstift.imitation.words import Word
from rotstift.language.profile import WordClass

Pair = tuple[int, int]
_SURE_ENOUGH_TO_MOVE = 0.55


class Action(Enum):
    PAIRED = auto()
    OMITTED = auto()
    ADDED = auto()
    MOVED_FROM = auto()
    MOVED_TO = auto()


class Step(NamedTuple):
    """One column. `above` indexes the stimulus and `below` the response; an empty side has its next word's index.

    A moved word has two steps, where it was and where it is, and both hold its two indices.
    """

    action: Action
    above: int
    below: int
    match: Match


@lru_cache(maxsize=1 << 14)
def _paired(above: int, below: int, match: Match) -> Step:
    """Most steps are among a few hundred, and finding one again is quicker than making it."""
    return Step(Action.PAIRED, above, below, match)


def align(stimulus: Stimulus, words: Sequence[Word]) -> list[Step]:
    readings = [stimulus.read(word.key) for word in words]
    weights = [
        _after_comma(stimulus, reading) if "," in word.before else reading.weights
        for word, reading in zip(words, readings, strict=True)
    ]
    anchors = _heaviest_chain(weights)
    if moves := _moves(stimulus, readings, anchors):
        anchors = [pair for pair in anchors if pair[1] not in moves and pair[0] not in moves.values()]
    steps: list[Step] = []
    above = below = 0
    for next_above, next_below in (*anchors, (len(stimulus.keys), len(words))):
        if above < next_above or below < next_below:
            steps += _between(stimulus, readings, range(above, next_above), range(below, next_below), moves)
        if next_below < len(words):
            steps.append(_paired(next_above, next_below, readings[next_below].matches[next_above]))
        above, below = next_above + 1, next_below + 1
    return steps


def _after_comma(stimulus: Stimulus, reading: Reading) -> Mapping[int, float]:
    """Of two equal words, the one after the comma stands for the one after the comma."""
    return {i: weight + 0.03 * (stimulus.punctuation[i - 1] == ",") for i, weight in reading.weights.items()}


def _heaviest_chain(weights: Sequence[Mapping[int, float]]) -> list[Pair]:
    """The in-order pairs (i, j) with the greatest sum of `weights[j][i]`. Unbroken runs win a tie."""
    width = max([max(row) for row in weights if row], default=-1) + 1
    # best[i]: the heaviest chain within the first i stimulus words, as (weight, i, j, the chain before).
    empty = (0.0, -1, -1, None)
    best: list[tuple[float, int, int, object]] = [empty] * (width + 1)
    for j, row in enumerate(weights):
        for i in sorted(row, reverse=True) if len(row) > 1 else row:
            before = best[i]
            total = before[0] + row[i] + (0.02 if before[1] == i - 1 and before[2] == j - 1 else 0)
            link = (total, i, j, before)
            for later in range(i + 1, width + 1):
                if best[later][0] > total or (best[later][0] == total and later > i + 1):
                    break
                best[later] = link
    pairs = []
    chain = best[width]
    while chain is not empty:
        pairs.append((chain[1], chain[2]))
        chain = chain[3]  # type: ignore[assignment]
    return pairs[::-1]


def _moves(stimulus: Stimulus, readings: Sequence[Reading], anchors: Sequence[Pair]) -> dict[int, int]:
    """Response index to stimulus index, for words that are there but out of order."""
    # A doubtful pair gives way to a word that is plainly there: `er es` for `es er` is a swap, not two lookalikes.
    doubtful = Relation.LOOKALIKE
    firm = [(i, j) for i, j in anchors if readings[j].matches[i].relation is not doubtful]
    if len(firm) in (len(readings), len(stimulus.keys)):
        return {}
    taken, placed = {i for i, _ in firm}, {j for _, j in firm}
    offers = sorted(
        (-found.weight, abs(i - j), j, i)
        for j, reading in enumerate(readings)
        if j not in placed
        for i, found in reading.matches.items()
        if i not in taken and _can_move(found, stimulus.classes[i])
    )
    moves: dict[int, int] = {}
    for _, _, j, i in offers:
        if j not in moves and i not in taken:
            moves[j] = i
            taken.add(i)
    return {j: i for j, i in moves.items() if not _is_chance(stimulus, i, j, moves, firm)}


def _can_move(found: Match, word_class: WordClass) -> bool:
    if found.relation in SLIPS:
        return found.repeated > 0.9
    lexical = word_class in CONTENT or word_class in VERBS
    return lexical and found.relation is not Relation.LOOKALIKE and found.weight >= _SURE_ENOUGH_TO_MOVE


def _is_chance(stimulus: Stimulus, i: int, j: int, moves: Mapping[int, int], anchors: Sequence[Pair]) -> bool:
    """An article left out here and added far away has not moved."""
    if stimulus.classes[i] is not WordClass.DETERMINER or moves.get(j + 1, -1) > i:
        return False
    return sum((above < i) != (below < j) for above, below in anchors) > 1


def _between(
    stimulus: Stimulus, readings: Sequence[Reading], above: range, below: range, moves: Mapping[int, int]
) -> Iterator[Step]:
    """The steps for the words between two anchors."""
    origins = {i: j for j, i in moves.items()}
    lost = [i for i in above if i not in origins]
    new = [j for j in below if j not in moves]
    pairs = _replacements(lost, new, lambda i, j: _fit(stimulus.classes[i], readings[j], len(lost) == len(new) == 1))
    i, j = above.start, below.start
    for next_i, next_j in (*pairs, (above.stop, below.stop)):
        for index in range(i, next_i):
            if index in origins:
                yield Step(Action.MOVED_FROM, index, origins[index], readings[origins[index]].matches[index])
            else:
                yield Step(Action.OMITTED, index, j, OTHER)
        for index in range(j, next_j):
            if index in moves:
                yield Step(Action.MOVED_TO, moves[index], index, readings[index].matches[moves[index]])
            else:
                yield Step(Action.ADDED, next_i, index, OTHER)
        if next_i < above.stop:
            yield Step(Action.PAIRED, next_i, next_j, readings[next_j].matches.get(next_i, OTHER))
        i, j = next_i + 1, next_j + 1


def _replacements(lost: Sequence[int], new: Sequence[int], fit: Callable[[int, int], float]) -> list[Pair]:
    if not lost or not new:
        return []
    weights = [{place: weight for place, i in enumerate(lost) if (weight := fit(i, j))} for j in new]
    return [(lost[i], new[j]) for i, j in _heaviest_chain(weights)]


def _fit(word_class: WordClass, reading: Reading, only_choice: bool) -> float:
    """How readily a word is taken to replace one of this class."""
    classes = reading.entry.classes
    if reading.entry.standing is Standing.UNKNOWN:
        return 0.6 if word_class in CONTENT else 0.3
    if word_class in classes or (word_class in VERBS and classes[0] in VERBS):
        return 1.0
    if (word_class in STRUCTURAL) == (classes[0] in STRUCTURAL):
        return 0.5
    return 0.2 if only_choice else 0.0
