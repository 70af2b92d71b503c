"""Align a response with its stimulus: words in order first, then those that moved, then those that replace another.

Throughout, `i` is the index of a stimulus word and `j` that of a response word. An anchor is a pair (i, j) of words
that match and stand in order.
"""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum, auto

from rotstift.imitation.align.word_match import OTHER, SLIPS, Relation, WordMatch
from rotstift.imitation.text.stimulus import Reading, Stimulus
from rotstift.imitation.text.tokens import Word
from rotstift.language import Familiarity, LexicalEntry, WordClass
from rotstift.language.entries import CONTENT, STRUCTURAL, VERBS

IndexPair = tuple[int, int]
# A chain of pairs: its weight, its last i and j, and the chain before that pair.
_Chain = tuple[float, int, int, "_Chain | None"]

_LEAST_WEIGHT_TO_MOVE = 0.55
# What settles a tie: a pair that continues a run, and a pair of words that both follow a comma.
_RUN_BONUS, _COMMA_BONUS = 0.02, 0.03
# How readily a word is taken to replace an unrelated one.
_SAME_CLASS_FIT, _SIMILAR_CLASS_FIT = 1.0, 0.5
_UNKNOWN_FOR_CONTENT_FIT, _UNKNOWN_FOR_OTHER_FIT = 0.6, 0.3


class Action(StrEnum):
    """What became of a word."""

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
    """One column of an alignment. A side without a word has the index of its next word.

    A moved word has two steps, where it was and where it is, and both hold its two indices.
    """

    action: Action
    stimulus_index: int
    response_index: int
    match: WordMatch


def align(stimulus: Stimulus, words: Sequence[Word]) -> list[Step]:
    """Return the columns that show the stimulus and the response side by side, each in its own order."""
    readings = [stimulus.read(word.key) for word in words]
    weights = [
        _weights_after_comma(stimulus, reading) if "," in word.before else reading.weights
        for word, reading in zip(words, readings, strict=True)
    ]
    anchors = _heaviest_chain(weights)
    moves = _moves(stimulus, readings, anchors)
    steps: list[Step] = []
    next_i = next_j = 0
    for i, j in anchors:
        if j in moves or i in moves.values():
            continue
        if next_i < i or next_j < j:
            steps += _between(stimulus, readings, range(next_i, i), range(next_j, j), moves)
        steps.append(Step(Action.PAIRED, i, j, readings[j].matches[i]))
        next_i, next_j = i + 1, j + 1
    if next_i < len(stimulus.keys) or next_j < len(words):
        steps += _between(stimulus, readings, range(next_i, len(stimulus.keys)), range(next_j, len(words)), moves)
    return steps


def _weights_after_comma(stimulus: Stimulus, reading: Reading) -> dict[int, float]:
    """Favour the stimulus words that follow a comma too."""
    return {
        i: weight + _COMMA_BONUS if stimulus.punctuation[i - 1] == "," else weight
        for i, weight in reading.weights.items()
    }


def _heaviest_chain(weights: Sequence[dict[int, float]]) -> list[IndexPair]:
    """Return the pairs (i, j) in order with the greatest sum of `weights[j][i]`. The keys of each row must rise."""
    width = max(map(max, filter(None, weights)), default=-1) + 1
    # best[i] is the heaviest chain within the first i stimulus words, so the weights in `best` never fall.
    best: list[_Chain] = [(0.0, -1, -1, None)] * (width + 1)
    for j, row in enumerate(weights):
        for i, weight in reversed(row.items()):
            before = best[i]
            total, last_i, last_j, _ = before
            total += weight
            if last_i == i - 1 and last_j == j - 1:
                total += _RUN_BONUS
            if best[i + 1][0] <= total:
                end = bisect_left(best, (total,), i + 2)
                best[i + 1 : end] = [(total, i, j, before)] * (end - i - 1)
    pairs = []
    _, i, j, rest = best[width]
    while rest is not None:
        pairs.append((i, j))
        _, i, j, rest = rest
    return pairs[::-1]


def _moves(stimulus: Stimulus, readings: Sequence[Reading], anchors: Sequence[IndexPair]) -> dict[int, int]:
    """Map j to i for the words that are there but out of order."""
    # A lookalike gives way to a word that is plainly there: `er es` for `es er` is a swap, not two lookalikes.
    lookalike = Relation.LOOKALIKE
    firm = [(i, j) for i, j in anchors if readings[j].matches[i].relation is not lookalike]
    if len(firm) in (len(readings), len(stimulus.keys)):
        return {}
    taken, placed = {i for i, _ in firm}, {j for _, j in firm}
    offers = [
        (-match.weight, abs(i - j), j, i)
        for j, reading in enumerate(readings)
        if j not in placed
        for i, match in reading.matches.items()
        if i not in taken and _can_move(match, stimulus.classes[i])
    ]
    moves: dict[int, int] = {}
    for _, _, j, i in sorted(offers):
        if j not in moves and i not in taken:
            moves[j] = i
            taken.add(i)
    moves = {j: i for j, i in moves.items() if not _is_coincidence(stimulus, i, j, moves, firm)}
    return moves | _other_verb(stimulus, readings, anchors, moves) if moves else moves


def _other_verb(
    stimulus: Stimulus, readings: Sequence[Reading], anchors: Sequence[IndexPair], moves: Mapping[int, int]
) -> dict[int, int]:
    """In a reordered sentence, map the only new verb to the only lost one, unless it stands in that one's place."""
    taken, placed = {*moves.values(), *(i for i, _ in anchors)}, {*moves, *(j for _, j in anchors)}
    lost = [i for i, word_class in enumerate(stimulus.classes) if word_class is WordClass.VERB and i not in taken]
    new = [j for j, reading in enumerate(readings) if j not in placed and WordClass.VERB in reading.entry.classes]
    if len(lost) == len(new) == 1 and any((i < lost[0]) != (j < new[0]) for i, j in anchors):
        return {new[0]: lost[0]}
    return {}


def _can_move(match: WordMatch, word_class: WordClass) -> bool:
    if match.relation in SLIPS:
        return match.surely_repeated
    lexical = word_class in CONTENT or word_class in VERBS
    return lexical and match.relation is not Relation.LOOKALIKE and match.weight >= _LEAST_WEIGHT_TO_MOVE


def _is_coincidence(stimulus: Stimulus, i: int, j: int, moves: Mapping[int, int], anchors: Sequence[IndexPair]) -> bool:
    """Tell whether a move is only an article that was left out here and added far away."""
    if stimulus.classes[i] is not WordClass.DETERMINER or moves.get(j + 1, -1) > i:
        return False
    words_passed = sum((other_i < i) != (other_j < j) for other_i, other_j in anchors)
    return words_passed > 1


def _between(
    stimulus: Stimulus, readings: Sequence[Reading], stimulus_gap: range, response_gap: range, moves: Mapping[int, int]
) -> list[Step]:
    """Return the steps for the words between two anchors."""
    origins = {i: j for j, i in moves.items()}
    lost = [i for i in stimulus_gap if i not in origins]
    new = [j for j in response_gap if j not in moves]
    steps = []
    start_i, start_j = stimulus_gap.start, response_gap.start
    for end_i, end_j in (*_replacements(stimulus, readings, lost, new), (stimulus_gap.stop, response_gap.stop)):
        for i in range(start_i, end_i):
            if i in origins:
                steps.append(Step(Action.MOVED_FROM, i, origins[i], readings[origins[i]].matches.get(i, OTHER)))
            else:
                steps.append(Step(Action.OMITTED, i, start_j, OTHER))
        for j in range(start_j, end_j):
            if j in moves:
                steps.append(Step(Action.MOVED_TO, moves[j], j, readings[j].matches.get(moves[j], OTHER)))
            else:
                steps.append(Step(Action.ADDED, end_i, j, OTHER))
        if end_i < stimulus_gap.stop:
            steps.append(Step(Action.PAIRED, end_i, end_j, readings[end_j].matches.get(end_i, OTHER)))
        start_i, start_j = end_i + 1, end_j + 1
    return steps


def _replacements(
    stimulus: Stimulus, readings: Sequence[Reading], lost: Sequence[int], new: Sequence[int]
) -> list[IndexPair]:
    """Pair lost words with the new ones that took their places. A single one does so whatever its class."""
    if not lost or not new:
        return []
    if len(lost) == len(new) == 1:
        return [(lost[0], new[0])]
    weights = []
    for j in new:
        fits = [_fit(stimulus.classes[i], readings[j].entry) for i in lost]
        weights.append({place: fit for place, fit in enumerate(fits) if fit})
    return [(lost[i], new[j]) for i, j in _heaviest_chain(weights)]


def _fit(word_class: WordClass, found: LexicalEntry) -> float:
    """Return how readily a word is taken to replace one of this class."""
    if found.familiarity is Familiarity.UNKNOWN:
        return _UNKNOWN_FOR_CONTENT_FIT if word_class in CONTENT else _UNKNOWN_FOR_OTHER_FIT
    if word_class in found.classes or (word_class in VERBS and found.classes[0] in VERBS):
        return _SAME_CLASS_FIT
    return _SIMILAR_CLASS_FIT if (word_class in STRUCTURAL) == (found.classes[0] in STRUCTURAL) else 0.0
