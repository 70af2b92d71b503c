"""Which earlier item is which of today's, judged by their questions, references, ids and answers."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from rapidfuzz import fuzz
from scipy.sparse import csr_array

from rotstift.answers.method import Floats
from rotstift.language.text import answer_key, normalise
from rotstift.project.kinds import KINDS
from rotstift.project.storage.bank import MatchEvidence
from rotstift.records import Item

# The likeness of two items' answers runs from 0 to 1. Two questions on one picture reach 0.99, so answers alone
# never make more than a guess.
_UNLIKE = 0.5
_ALIKE = 0.6
_MUCH_ALIKE = 0.75
_LEAD = 0.1  # over the next best item
_FEWEST_RESPONSES = 3
_FAVOURITE_SHARE = 0.3
_REWORDED = 90  # percent likeness of two questions
_PIECE = 4  # characters
_ANSWERS_COMPARED = 300
_CHARACTERS_COMPARED = 300


class KnownItem(NamedTuple):
    """An item in each version that is known of it, the present one first, and how often each answer was given."""

    versions: Sequence[Item]
    answers: Mapping[str, int]


class _Described(NamedTuple):
    """What is compared of an item's definition. Sets are empty where it says nothing."""

    item: Item
    prompts: set[str]
    references: set[str]

    @classmethod
    def of(cls, known: KnownItem) -> "_Described":
        items, kind = known.versions, KINDS[known.versions[0].kind]
        prompts = {normalise(kind.prompt(items[0]))} if kind.has_rubric else map(answer_key, map(kind.prompt, items))
        references = {answer_key(reference) for item in items for reference in item.references}
        return cls(items[0], set(prompts) - {""}, references - {""})


@dataclass(frozen=True, slots=True)
class _Pair:
    """What speaks for an item of today being an earlier one. Both are given by position."""

    here: int
    earlier: int
    likeness: float
    same_id: bool
    same_prompt: bool
    same_references: bool
    repeated: bool  # a stimulus, which is all there is to such an item
    conflicting: bool  # in their kinds, questions or references
    other_favourite: bool  # the answer that many gave then is rare now
    thin: bool

    @property
    def texts(self) -> tuple[bool, bool]:
        return self.same_prompt, self.same_references

    def rivals(self, other: "_Pair") -> bool:
        """Whether the other pair claims one of the two items with about as much right."""
        return other.texts >= self.texts and other.likeness > self.likeness - _LEAD


def propose(here: Sequence[KnownItem], earlier: Sequence[KnownItem]) -> dict[int, tuple[int, MatchEvidence]]:
    """Return, by an earlier item's position, the position of the item that it is or resembles, and the evidence.

    No item occurs twice.
    """
    if not here or not earlier:
        return {}
    likeness, then = _likeness(here, earlier), list(map(_Described.of, earlier))
    pairs = [
        _compare((at, other), (wording, then[other]), (here[at], earlier[other]), float(likeness[at, other]))
        for at, wording in enumerate(map(_Described.of, here))
        for other in range(len(earlier))
    ]
    pairs = [pair for pair in pairs if any(pair.texts) or pair.likeness >= _UNLIKE]
    pairs.sort(key=lambda pair: (pair.texts, pair.repeated and pair.same_id, pair.likeness, pair.same_id), reverse=True)
    possible = [pair for pair in pairs if not pair.conflicting]
    found: dict[int, tuple[int, MatchEvidence]] = {}
    taken: set[int] = set()
    settled: set[_Pair] = set()
    for pair in [*possible, *(pair for pair in pairs if pair.conflicting)]:
        if pair.here in taken or pair.earlier in found:
            continue
        others = [other for other in possible if (other.here == pair.here) != (other.earlier == pair.earlier)]
        heres, earliers = {done.here for done in settled}, {done.earlier for done in settled}
        still_open = [other for other in others if other.here not in heres and other.earlier not in earliers]
        evidence = _judge(pair, others, still_open)
        found[pair.earlier] = pair.here, evidence
        taken.add(pair.here)
        if evidence.matched:
            settled.add(pair)
    return found


def _judge(pair: _Pair, others: Sequence[_Pair], still_open: Sequence[_Pair]) -> MatchEvidence:
    """Weigh a pair against the others that claim one of its items."""
    if pair.conflicting:
        return MatchEvidence.UNCLEAR
    if pair.repeated:
        return MatchEvidence.SAME
    if any(pair.texts) and all(other.texts < pair.texts for other in others):
        if pair.other_favourite:
            return MatchEvidence.GUESS if all(pair.texts) else MatchEvidence.UNCLEAR
        if all(pair.texts) or (pair.likeness >= _MUCH_ALIKE and (pair.same_prompt or pair.same_id)):
            return MatchEvidence.SAME
        if pair.same_prompt or pair.same_id:
            return MatchEvidence.GUESS
    supported = pair.same_id or any(pair.texts)
    enough = pair.likeness >= _ALIKE if supported else pair.likeness >= _MUCH_ALIKE and not pair.thin
    return MatchEvidence.GUESS if enough and not any(map(pair.rivals, still_open)) else MatchEvidence.UNCLEAR


def _compare(
    positions: tuple[int, int],
    wordings: tuple[_Described, _Described],
    both: tuple[KnownItem, KnownItem],
    likeness: float,
) -> _Pair:
    new, old = wordings
    same_prompt, same_references = bool(new.prompts & old.prompts), bool(new.references & old.references)
    stimulus = KINDS[old.item.kind].has_rubric
    reworded = not stimulus and any(fuzz.ratio(a, b) >= _REWORDED for a in new.prompts for b in old.prompts)
    conflicting = (
        (new.item.kind != old.item.kind)
        or (bool(new.prompts and old.prompts) and not (same_prompt or reworded))
        or (bool(new.references and old.references) and not same_references and not stimulus)
    )
    thin = min(sum(known.answers.values()) for known in both) < _FEWEST_RESPONSES
    counts = both[1].answers.values()
    other_favourite = same_prompt or same_references
    other_favourite &= not thin and likeness < _UNLIKE and max(counts) >= _FAVOURITE_SHARE * sum(counts)
    same_id = new.item.id == old.item.id or "" != new.item.platform_id == old.item.platform_id
    repeated = stimulus and same_prompt
    return _Pair(
        *positions, likeness, same_id, same_prompt, same_references, repeated, conflicting, other_favourite, thin
    )


def _likeness(here: Sequence[KnownItem], earlier: Sequence[KnownItem]) -> Floats:
    """Return the cosine between the pieces of text in the answers to each item here and each earlier one."""
    columns: dict[str, int] = {}
    rows, places, weights = [], [], []
    for row, known in enumerate([*here, *earlier]):
        pieces = _pieces(known.answers)
        length = float(np.linalg.norm(list(pieces.values())))
        rows += [row] * len(pieces)
        places += [columns.setdefault(piece, len(columns)) for piece in pieces]
        weights += [weight / length for weight in pieces.values()]
    vectors = csr_array((weights, (rows, places)), shape=(len(here) + len(earlier), len(columns) + 1), dtype=float)
    cosines: Floats = (vectors[: len(here)] @ vectors[len(here) :].T).toarray()
    return cosines


def _pieces(answers: Mapping[str, int]) -> dict[str, float]:
    """Return the weight of each run of characters in the commonest answers. Every response weighs the same."""
    weights: dict[str, float] = {}
    for text, count in Counter(answers).most_common(_ANSWERS_COMPARED):
        padded = f" {answer_key(text[:_CHARACTERS_COMPARED])} "
        pieces = dict.fromkeys(padded[at : at + _PIECE] for at in range(max(1, len(padded) - _PIECE + 1)))
        for piece in pieces:
            weights[piece] = weights.get(piece, 0) + count / len(pieces)
    return weights
