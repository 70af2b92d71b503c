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
from rotstift.imitation.classify.certain_changes import Detail
from rotstift.imitation.results import Category

MAX_DISTANCE = 3
_SUBJECT = "sb"
_FUNCTION_ERRORS = {"DET": Category.WRONG_FORM, "ADP": Category.WRONG_PREPOSITION}


class PaperChange(NamedTuple):
    """A change that one of the paper's rules finds, with the indices of its words in both sentences."""

    category: Category
    stimulus_indices: tuple[int, ...] = ()
    response_indices: tuple[int, ...] = ()
    detail: Detail = Detail.NONE


def align(target: Sequence[str], response: Sequence[str]) -> dict[int, int]:
    """Pair words, from stimulus index to response index. The nearest words pair first, wherever they stand.

    The paper's library for Damerau-Levenshtein computes the restricted form, which rapidfuzz calls OSA.
    """
    offers = sorted(
        (distance, abs(stimulus_index - response_index), stimulus_index, response_index)
        for stimulus_index, expected in enumerate(target)
        for response_index, found in enumerate(response)
        if (distance := OSA.distance(expected, found, score_cutoff=MAX_DISTANCE)) <= MAX_DISTANCE
    )
    pairs: dict[int, int] = {}
    for _, _, stimulus_index, response_index in offers:
        if stimulus_index not in pairs and response_index not in pairs.values():
            pairs[stimulus_index] = response_index
    return pairs


class PaperComparison:
    """An annotated response beside its stimulus. Each word falls under one rule at most."""

    def __init__(self, pair: PreparedPair, target: Sequence[Token], response: Sequence[Token]) -> None:
        self.pair, self.target, self.response = pair, target, response
        self.aligned = align(pair.stimulus.keys, pair.keys)
        self.substituted = self._substitutions()
        self.partners = self.aligned | self.substituted
        self.missing = [index for index in range(len(target)) if index not in self.partners]
        self.additional = [index for index in range(len(response)) if index not in self.partners.values()]

    def repeated(self) -> int:
        """Count the stimulus's words that are repeated."""
        if not self.pair.stimulus.rubric.loss.repeated_correctly:
            return len(self.aligned)
        return sum(self._is_same(*indices) for indices in self.aligned.items())

    def dependency_loss(self) -> float:
        """Return the share of the stimulus's dependencies that the response lacks, by label and by both words."""
        kept = sum(
            (self.response[response_index].dependency, self.response[response_index].head)
            == (self.target[stimulus_index].dependency, self.partners.get(self.target[stimulus_index].head))
            for stimulus_index, response_index in self.partners.items()
        )
        return 1 - kept / len(self.target)

    def word_changes(self) -> Iterator[PaperChange]:
        """Yield every change but the omission of several words, which is judged as a whole."""
        for stimulus_index, response_index in self.aligned.items():
            yield from self._spelling_changes(stimulus_index, response_index)
        yield from self._transposed()
        for stimulus_index, response_index in self.substituted.items():
            category = self._grammar_error(stimulus_index, response_index) or Category.REPLACED_WORD
            yield PaperChange(category, (stimulus_index,), (response_index,))
        if len(self.missing) < self.pair.stimulus.rubric.loss.several_omitted:
            for stimulus_index in filterfalse(self._is_contracted, self.missing):
                structural = self.target[stimulus_index].pos in _FUNCTION_ERRORS
                yield PaperChange(
                    Category.MISSING_STRUCTURE if structural else Category.OMITTED_WORD,
                    stimulus_indices=(stimulus_index,),
                )
        for response_index in self.additional:
            structural = self.response[response_index].pos in _FUNCTION_ERRORS
            yield PaperChange(
                Category.EXTRA_STRUCTURE if structural else Category.ADDED_WORD, response_indices=(response_index,)
            )

    def _substitutions(self) -> dict[int, int]:
        """Pair a missing word with an additional one where they have the same neighbour."""
        placed = {-1: -1, len(self.target): len(self.response)} | self.aligned
        for step in (1, -1):
            for stimulus_index in range(len(self.target))[::step]:
                if stimulus_index not in placed and stimulus_index - step in placed:
                    response_index = placed[stimulus_index - step] + step
                    if response_index not in placed.values():
                        placed[stimulus_index] = response_index
        return {index: placed[index] for index in range(len(self.target)) if index in placed.keys() - self.aligned}

    def _spelling_changes(self, stimulus_index: int, response_index: int) -> Iterator[PaperChange]:
        """Yield the changes of a paired word. One spelt as in the stimulus is not tested, since the tagger errs."""
        stimulus, word, key = self.pair.stimulus, self.pair.words[response_index], self.pair.keys[response_index]
        place, inside = ((stimulus_index,), (response_index,)), stimulus_index > 0 and response_index > 0
        same_capital = self.target[stimulus_index].text == self.response[response_index].text
        if key != stimulus.keys[stimulus_index]:
            match = stimulus.read(word.key).matches.get(stimulus_index)
            typo = match is not None and match.relation is Relation.TYPO
            yield PaperChange(
                Category.TYPO if typo else self._grammar_error(stimulus_index, response_index) or Category.SPELLING,
                *place,
            )
        elif " " in word.text:
            yield PaperChange(Category.SPELLING, *place, Detail.WRITTEN_APART)
        elif inside and key not in stimulus.language.either_capital and not same_capital:
            yield PaperChange(Category.CAPITALS, *place)
        if inside and not word.before:
            yield PaperChange(
                Category.TYPO,
                (stimulus_index - 1, stimulus_index),
                (response_index - 1, response_index),
                Detail.MISSING_SPACE,
            )

    def _transposed(self) -> Iterator[PaperChange]:
        """Yield a change of order, if any. No rule judges it, but only an exact repetition earns the top score."""
        in_stimulus = sorted(index for index, partner in self.aligned.items() if self._is_same(index, partner))
        in_response = [self.aligned[index] for index in in_stimulus]
        moved = [
            place for place, (now, then) in enumerate(zip(in_response, sorted(in_response), strict=True)) if now != then
        ]
        if moved:
            first, last = moved[0], moved[-1]
            spanned = sorted(in_response[first : last + 1])
            yield PaperChange(
                Category.CHANGED_ORDER, tuple(range(in_stimulus[first], in_stimulus[last] + 1)), tuple(spanned)
            )

    def _is_contracted(self, stimulus_index: int) -> bool:
        """Tell whether a missing article went into the preposition before it: `beim` for `bei einem`."""
        if self.target[stimulus_index].pos != "DET" or stimulus_index - 1 not in self.aligned:
            return False
        return self.target[stimulus_index - 1].pos == "ADP" and not self._is_same(
            stimulus_index - 1, self.aligned[stimulus_index - 1]
        )

    def _is_same(self, stimulus_index: int, response_index: int) -> bool:
        return self.pair.stimulus.keys[stimulus_index] == self.pair.keys[response_index]

    def _grammar_error(self, stimulus_index: int, response_index: int) -> Category | None:
        """Return the category of an error of article, preposition, case, gender or a verb's agreement, if any."""
        expected, found = self.target[stimulus_index], self.response[response_index]
        if expected.pos in _FUNCTION_ERRORS:
            return _FUNCTION_ERRORS[expected.pos]
        if stimulus_index in self.aligned and (
            _clash(expected.case, found.case) or _clash(expected.gender, found.gender)
        ):
            return Category.WRONG_FORM
        disagrees = any(
            token.dependency == _SUBJECT
            and response_index in (index, token.head)
            and _clash(token.number, self.response[token.head].number)
            for index, token in enumerate(self.response)
        )
        return Category.WRONG_FORM if disagrees else None


def _clash(first: str, second: str) -> bool:
    return bool(first and second and first != second)
