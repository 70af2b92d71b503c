"""Where a transcript differs from its stimulus, and how seldom learners differ in that way."""

import unicodedata
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import regex
from rapidfuzz.distance import Indel

from rotstift.language import Language
from rotstift.language.text import UNSPACED

_WORD = regex.compile(rf"(?={UNSPACED})\X|(?:(?!{UNSPACED})\w)+(?:['’](?:(?!{UNSPACED})\w)+)*")
# How many words on each side one difference may join: a word can be heard as two, and two as one.
_SHAPES = ((1, 1), (1, 0), (0, 1), (2, 1), (1, 2))
_SMALL_FROM = 5.5  # the Zipf frequency of articles, pronouns and prepositions
_STEM = 3  # letters


class Spoken(NamedTuple):
    """A word as it is written, and the spaces and punctuation that follow it."""

    written: str
    after: str = " "

    @property
    def key(self) -> str:
        return unicodedata.normalize("NFC", self.written).lower().replace("’", "'")


class Difference(NamedTuple):
    """The words from `start` to `end` of a transcript, and those of the stimulus that belong in their place."""

    start: int
    end: int
    expected: tuple[Spoken, ...]


class Odds(NamedTuple):
    """By how much the sound must speak for a difference before it is believed, as logarithms of odds.

    A `typical` error is another form of a word, a small word changed, or a word left out. Any `other` word needs more,
    and up to `alike` on top if it resembles the stimulus's, as mishearings do.
    """

    typical: float
    other: float
    alike: float


ODDS = Odds(typical=2.0, other=4.0, alike=6.0)


def spoken_words(text: str) -> list[Spoken]:
    found = list(_WORD.finditer(text))
    ends = [word.start() for word in found[1:]]
    return [Spoken(word[0], text[word.end() : end]) for word, end in zip(found, [*ends, None], strict=False)]


def keys(words: Sequence[Spoken]) -> tuple[str, ...]:
    return tuple(word.key for word in words)


def space_after(word: Spoken) -> str:
    return "" if regex.match(UNSPACED, word.written) else " "


def differences(said: Sequence[Spoken], stimulus: Sequence[Spoken]) -> list[Difference]:
    """Return the smallest differences, in their order."""
    blocks = Indel.opcodes(keys(said), keys(stimulus)).as_matching_blocks()
    found, start, first = list[Difference](), 0, 0
    for block in blocks:
        found += _divided(keys(said[start : block.a]), stimulus[first : block.b], start)
        start, first = block.a + block.size, block.b + block.size
    return found


def _divided(said: Sequence[str], expected: Sequence[Spoken], offset: int) -> Iterator[Difference]:
    """Pair the words of a stretch in which none agrees, by their letters."""
    best: dict[tuple[int, int], tuple[float, tuple[tuple[int, int], ...]]] = {(0, 0): (0, ((0, 0),))}
    wanted = keys(expected)
    for end in range(len(said) + 1):
        for last in range(len(wanted) + 1):
            ways = []
            for own, theirs in _SHAPES:
                if before := best.get((end - own, last - theirs)):
                    letters = Indel.distance("".join(said[end - own : end]), "".join(wanted[last - theirs : last]))
                    ways.append((before[0] + letters + (0 if own == theirs else 0.5), (*before[1], (end, last))))
            if ways:
                best[end, last] = min(ways)
    for (start, first), (end, last) in pairwise(best[len(said), len(wanted)][1]):
        yield Difference(offset + start, offset + end, tuple(expected[first:last]))


def rarity(said: Sequence[Spoken], stimulus: Sequence[Spoken], language: Language, odds: Odds) -> float:
    """Return how much less likely a learner is to say this than the stimulus, as a logarithm."""
    return sum(
        _rarity(keys(said[one.start : one.end]), keys(one.expected), language, odds)
        for one in differences(said, stimulus)
    )


def _rarity(said: Sequence[str], expected: Sequence[str], language: Language, odds: Odds) -> float:
    own, theirs = "".join(said), "".join(expected)
    if not said or (len(said) == len(expected) and _are_forms(own, theirs, language)):
        return odds.typical
    likeness = Indel.normalized_similarity(language.sound(own), language.sound(theirs))
    if likeness < 1 and len(said) + len(expected) <= 2 and _are_small([*said, *expected], language):
        return odds.typical
    return odds.other + odds.alike * likeness


def _are_small(words: Sequence[str], language: Language) -> bool:
    return all(word in language.listed or language.zipf(word) >= _SMALL_FROM for word in words)


def _are_forms(first: str, second: str, language: Language) -> bool:
    if language.base_form(first) == language.base_form(second):
        return True
    if language.endings:
        return first[:_STEM] == second[:_STEM] and language.differ_in_ending(first, second)
    shared = Indel.opcodes(first, second).as_matching_blocks()[0]
    return shared.a == shared.b == 0 and shared.size >= max(_STEM, max(len(first), len(second)) - 2)
