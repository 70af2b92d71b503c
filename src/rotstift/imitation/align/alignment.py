"""Step 2, aligning: in order wherever possible, then words that moved, then words that took another's place."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum, auto

from rotstift.imitation.align.word_match import OTHER, SLIPS, Relation, WordMatch
from rotstift.imitation.text.stimulus import NO_WORD, Reading, Stimulus
from rotstift.imitation.text.tokens import Word
from rotstift.language import Familiarity, LexicalEntry, WordClass
from rotstift.language.entries import CONTENT, STRUCTURAL, VERBS

Pair = tuple[int, int]
_SURE_ENOUGH_TO_MOVE = 0.55
_DOUBTFUL = Relation.LOOKALIKE


class Action(StrEnum):
    PAIRED = auto()
    OMITTED = auto()
    ADDED = auto()
    MOVED_FROM = auto()
    MOVED_TO = auto()


# The steps that show a word of the stimulus, and those that show one of the response.
IN_STIMULUS = frozenset({Action.PAIRED, Action.OMITTED, Action.MOVED_FROM})
IN_RESPONSE = frozenset({Action.PAIRED, Action.ADDED, Action.MOVED_TO})


@dataclass(slots=True, eq=False)
class Step:
    """One column. `above` indexes the stimulus and `below` the response; an empty side has its next word's index.

    A moved word has two steps, where it was and where it is, and both hold its two indices.
    """

    action: Action
    stimulus_index: int
    response_index: int
    match: WordMatch


def align(stimulus: Stimulus, words: Sequence[Word]) -> list[Step]:
    readings = [stimulus.read(word.key) for word in words]
    if (anchors := _favourites_in_order(readings)) is None:
        weights = [
            _after_comma(stimulus, reading) if "," in word.before else reading.weights
            for word, reading in zip(words, readings, strict=True)
        ]
        anchors = _heaviest_chain(weights)
        moves = _moves(stimulus, readings, anchors)
        anchors = [(i, j) for i, j in anchors if j not in moves and i not in moves.values()] if moves else anchors
    else:
        moves = {}
    steps: list[Step] = []
    above = below = 0
    for i, j in anchors:
        if above < i or below < j:
            steps += _between(stimulus, readings, range(above, i), range(below, j), moves)
        steps.append(Step(Action.PAIRED, i, j, readings[j].matches[i]))
        above, below = i + 1, j + 1
    if above < len(stimulus.keys) or below < len(words):
        steps += _between(stimulus, readings, range(above, len(stimulus.keys)), range(below, len(words)), moves)
    return steps


def _favourites_in_order(readings: Sequence[Reading]) -> list[Pair] | None:
    """Where each word can have its favourite, no chain is heavier and no word has moved."""
    pairs = []
    last = NO_WORD
    for j, reading in enumerate(readings):
        if (i := reading.favourite) != NO_WORD:
            if i is None or i <= last:
                return None
            pairs.append((i, j))
            last = i
    return pairs


def _after_comma(stimulus: Stimulus, reading: Reading) -> dict[int, float]:
    """Of two equal words, the one after the comma stands for the one after the comma."""
    return {i: weight + 0.03 * (stimulus.punctuation[i - 1] == ",") for i, weight in reading.weights.items()}


def _heaviest_chain(weights: Sequence[dict[int, float]]) -> list[Pair]:
    """The in-order pairs (i, j) with the greatest sum of `weights[j][i]`. Unbroken runs win a tie.

    The keys of each row rise.
    """
    width = max(map(max, filter(None, weights)), default=-1) + 1
    # best[i]: the heaviest chain within the first i stimulus words, as (weight, i, j, the chain before).
    empty = (0.0, -1, -1, None)
    best: list[tuple[float, int, int, object]] = [empty] * (width + 1)
    for j, row in enumerate(weights):
        for i, weight in reversed(row.items()):
            before = best[i]
            total = before[0] + weight + (0.02 if before[1] == i - 1 and before[2] == j - 1 else 0)
            if best[i + 1][0] <= total:
                end = bisect_left(best, (total,), i + 2)  # The weights in `best` never fall.
                best[i + 1 : end] = [(total, i, j, before)] * (end - i - 1)
    pairs = []
    chain = best[width]
    while chain is not empty:
        pairs.append((chain[1], chain[2]))
        chain = chain[3]  # type: ignore[assignment]
    return pairs[::-1]


def _moves(stimulus: Stimulus, readings: Sequence[Reading], anchors: Sequence[Pair]) -> dict[int, int]:
    """Response index to stimulus index, for words that are there but out of order."""
    # A doubtful pair gives way to a word that is plainly there: `er es` for `es er` is a swap, not two lookalikes.
    firm = [(i, j) for i, j in anchors if readings[j].matches[i].relation is not _DOUBTFUL]
    if len(firm) in (len(readings), len(stimulus.keys)):
        return {}
    taken, placed = {i for i, _ in firm}, {j for _, j in firm}
    offers = [
        (-found.weight, abs(i - j), j, i)
        for j, reading in enumerate(readings)
        if j not in placed
        for i, found in reading.matches.items()
        if i not in taken and _can_move(found, stimulus.classes[i])
    ]
    moves: dict[int, int] = {}
    for _, _, j, i in sorted(offers):
        if j not in moves and i not in taken:
            moves[j] = i
            taken.add(i)
    return {j: i for j, i in moves.items() if not _is_chance(stimulus, i, j, moves, firm)}


def _can_move(found: WordMatch, word_class: WordClass) -> bool:
    if found.relation in SLIPS:
        return found.repeated > 0.9
    lexical = word_class in CONTENT or word_class in VERBS
    return lexical and found.relation is not _DOUBTFUL and found.weight >= _SURE_ENOUGH_TO_MOVE


def _is_chance(stimulus: Stimulus, i: int, j: int, moves: Mapping[int, int], anchors: Sequence[Pair]) -> bool:
    """An article left out here and added far away has not moved."""
    if stimulus.classes[i] is not WordClass.DETERMINER or moves.get(j + 1, -1) > i:
        return False
    return sum((above < i) != (below < j) for above, below in anchors) > 1


def _between(
    stimulus: Stimulus, readings: Sequence[Reading], above: range, below: range, moves: Mapping[int, int]
) -> list[Step]:
    """The steps for the words between two anchors."""
    if not below and not moves:
        return [Step(Action.OMITTED, i, below.start, OTHER) for i in above]
    origins = {i: j for j, i in moves.items()}
    lost = [i for i in above if i not in origins]
    new = [j for j in below if j not in moves]
    steps = []
    i, j = above.start, below.start
    for next_i, next_j in (*_replacements(stimulus, readings, lost, new), (above.stop, below.stop)):
        for index in range(i, next_i):
            if index in origins:
                steps.append(Step(Action.MOVED_FROM, index, origins[index], readings[origins[index]].matches[index]))
            else:
                steps.append(Step(Action.OMITTED, index, j, OTHER))
        for index in range(j, next_j):
            if index in moves:
                steps.append(Step(Action.MOVED_TO, moves[index], index, readings[index].matches[moves[index]]))
            else:
                steps.append(Step(Action.ADDED, next_i, index, OTHER))
        if next_i < above.stop:
            steps.append(Step(Action.PAIRED, next_i, next_j, readings[next_j].matches.get(next_i, OTHER)))
        i, j = next_i + 1, next_j + 1
    return steps


def _replacements(
    stimulus: Stimulus, readings: Sequence[Reading], lost: Sequence[int], new: Sequence[int]
) -> list[Pair]:
    if not lost or not new:
        return []
    if len(lost) == len(new) == 1:
        return [(lost[0], new[0])]
    classes = [stimulus.classes[i] for i in lost]
    weights = [{place: fit for place, own in enumerate(classes) if (fit := _fit(own, readings[j].entry))} for j in new]
    return [(lost[i], new[j]) for i, j in _heaviest_chain(weights)]


def _fit(word_class: WordClass, found: LexicalEntry) -> float:
    """How readily a word is taken to replace one of this class."""
    classes = found.classes
    if found.familiarity is Familiarity.UNKNOWN:
        return 0.6 if word_class in CONTENT else 0.3
    if word_class in classes or (word_class in VERBS and classes[0] in VERBS):
        return 1.0
    return 0.5 if (word_class in STRUCTURAL) == (classes[0] in STRUCTURAL) else 0.0
