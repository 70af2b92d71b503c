"""The aligner and the rules of Chifligarov et al. (2025, section 4.2).

As in the paper, no rule covers plural formation, word order, missing structural elements, senseless sentences, or
changes of grammar that are still correct.
"""

from collections.abc import Iterator, Sequence
from itertools import filterfalse
from typing import NamedTuple

from rapidfuzz.distance import OSA

from rotstift.imitation.align.word_match import Relation
from rotstift.imitation.baselines.annotation import Token
from rotstift.imitation.baselines.prepared import PreparedPair
from rotstift.imitation.results import Category

MAX_DISTANCE = 3
_SUBJECT = "sb"
_FUNCTION_ERRORS = {"DET": Category.WRONG_FORM, "ADP": Category.WRONG_PREPOSITION}


class Fault(NamedTuple):
    """A deviation, with the indices of its words in the stimulus and in the response."""

    category: Category
    above: tuple[int, ...] = ()
    below: tuple[int, ...] = ()
    detail: str = ""


def align(target: Sequence[str], response: Sequence[str]) -> dict[int, int]:
    """Target index to response index. The nearest words pair first, wherever they stand.

    The paper's library for Damerau-Levenshtein computes the restricted form, which rapidfuzz calls OSA.
    """
    offers = sorted(
        (distance, abs(above - below), above, below)
        for above, expected in enumerate(target)
        for below, found in enumerate(response)
        if (distance := OSA.distance(expected, found, score_cutoff=MAX_DISTANCE)) <= MAX_DISTANCE
    )
    pairs: dict[int, int] = {}
    for _, _, above, below in offers:
        if above not in pairs and below not in pairs.values():
            pairs[above] = below
    return pairs


class Comparison:
    """An annotated response beside its stimulus. Each word falls under one rule at most."""

    def __init__(self, pair: PreparedPair, target: Sequence[Token], response: Sequence[Token]) -> None:
        self.pair, self.target, self.response = pair, target, response
        self.aligned = align(pair.stimulus.keys, pair.keys)
        self.substituted = self._substitutions()
        self.partners = self.aligned | self.substituted
        self.missing = [above for above in range(len(target)) if above not in self.partners]
        self.additional = [below for below in range(len(response)) if below not in self.partners.values()]

    def repeated(self) -> int:
        if not self.pair.stimulus.rubric.loss.repeated_correctly:
            return len(self.aligned)
        return sum(self._is_same(above, below) for above, below in self.aligned.items())

    def dependency_loss(self) -> float:
        """The share of the stimulus's dependencies that the response lacks, by label and by both words."""
        kept = sum(
            (self.response[below].dependency, self.response[below].head)
            == (self.target[above].dependency, self.partners.get(self.target[above].head))
            for above, below in self.partners.items()
        )
        return 1 - kept / len(self.target)

    def word_faults(self) -> Iterator[Fault]:
        """Every deviation but the omission of several words, which is judged as a whole."""
        for above, below in self.aligned.items():
            yield from self._spelling_faults(above, below)
        yield from self._transposed()
        for above, below in self.substituted.items():
            category = self._grammar_error(above, below) or Category.REPLACED_WORD
            yield Fault(category, (above,), (below,))
        if len(self.missing) < self.pair.stimulus.rubric.loss.several_omitted:
            for above in filterfalse(self._is_contracted, self.missing):
                structural = self.target[above].pos in _FUNCTION_ERRORS
                yield Fault(Category.MISSING_STRUCTURE if structural else Category.OMITTED_WORD, above=(above,))
        for below in self.additional:
            structural = self.response[below].pos in _FUNCTION_ERRORS
            yield Fault(Category.EXTRA_STRUCTURE if structural else Category.ADDED_WORD, below=(below,))

    def _substitutions(self) -> dict[int, int]:
        """A missing word and an additional one are a substitution where they have the same neighbour."""
        placed = {-1: -1, len(self.target): len(self.response)} | self.aligned
        for step in (1, -1):
            for above in range(len(self.target))[::step]:
                if above not in placed and above - step in placed:
                    below = placed[above - step] + step
                    if below not in placed.values():
                        placed[above] = below
        return {above: placed[above] for above in range(len(self.target)) if above in placed.keys() - self.aligned}

    def _spelling_faults(self, above: int, below: int) -> Iterator[Fault]:
        """A word spelt as in the stimulus is not tested for grammar: the tagger's doubts are not the learner's."""
        stimulus, word, key = self.pair.stimulus, self.pair.words[below], self.pair.keys[below]
        place, inside = ((above,), (below,)), above > 0 and below > 0
        same_capital = self.target[above].text == self.response[below].text
        if key != stimulus.keys[above]:
            match = stimulus.read(word.key).matches.get(above)
            typo = match is not None and match.relation is Relation.TYPO
            yield Fault(Category.TYPO if typo else self._grammar_error(above, below) or Category.SPELLING, *place)
        elif " " in word.text:
            yield Fault(Category.SPELLING, *place, "split")
        elif inside and key not in stimulus.language.either_capital and not same_capital:
            yield Fault(Category.CAPITALS, *place)
        if inside and not word.before:
            yield Fault(Category.TYPO, (above - 1, above), (below - 1, below), "space")

    def _transposed(self) -> Iterator[Fault]:
        """No rule judges word order, but only an exact repetition earns the top score."""
        aboves = sorted(above for above, below in self.aligned.items() if self._is_same(above, below))
        belows = [self.aligned[above] for above in aboves]
        moved = [place for place, (now, then) in enumerate(zip(belows, sorted(belows), strict=True)) if now != then]
        if moved:
            first, last = moved[0], moved[-1]
            spanned = sorted(belows[first : last + 1])
            yield Fault(Category.CHANGED_ORDER, tuple(range(aboves[first], aboves[last] + 1)), tuple(spanned))

    def _is_contracted(self, above: int) -> bool:
        """An article that went into the preposition before it is one fault with that: `beim` for `bei einem`."""
        if self.target[above].pos != "DET" or above - 1 not in self.aligned:
            return False
        return self.target[above - 1].pos == "ADP" and not self._is_same(above - 1, self.aligned[above - 1])

    def _is_same(self, above: int, below: int) -> bool:
        return self.pair.stimulus.keys[above] == self.pair.keys[below]

    def _grammar_error(self, above: int, below: int) -> Category | None:
        """Articles, prepositions, case, gender, and the agreement of a verb with its subject."""
        expected, found = self.target[above], self.response[below]
        if expected.pos in _FUNCTION_ERRORS:
            return _FUNCTION_ERRORS[expected.pos]
        if above in self.aligned and (_clash(expected.case, found.case) or _clash(expected.gender, found.gender)):
            return Category.WRONG_FORM
        disagrees = any(
            token.dependency == _SUBJECT
            and below in (index, token.head)
            and _clash(token.number, self.response[token.head].number)
            for index, token in enumerate(self.response)
        )
        return Category.WRONG_FORM if disagrees else None


def _clash(first: str, second: str) -> bool:
    return bool(first and second and first != second)
