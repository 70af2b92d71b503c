"""Write a response's numbers and spellings as the stimulus does. Nobody can hear `11:30`, or the u of `colour`."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from rotstift.imitation.text.stimulus import Stimulus
from rotstift.imitation.text.tokens import Word, split_pieces
from rotstift.language.numbers import run_together

_MOST_PIECES = 16  # of one number
_THOUSANDS = 3
_DIGIT = re.compile(r"\d")
_REMEMBERED_STIMULI = 64


class _Stretch(NamedTuple):
    """Some pieces in a row, `run_together`."""

    letters: str
    pieces: Sequence[Word]


class _Variants(NamedTuple):
    """A stimulus's pieces: by the other ways to write them, by their own letters, and by their standard spelling."""

    others: Mapping[str, Sequence[Word]]
    stretches: Mapping[str, Sequence[Word]]
    standard: Mapping[str, Word]


def written_as_stimulus(typed: list[Word], raw: str, stimulus: Stimulus) -> list[Word]:
    """Replace what the stimulus only writes differently by its own pieces, each in the place of what was typed."""
    variants = _variants(stimulus)
    if not (variants.others or stimulus.language.has_spelling_rules or _DIGIT.search(raw)):
        return typed
    words: list[Word] = []
    index = 0
    while index < len(typed):
        count, own = _first_variant(typed[index : index + _MOST_PIECES], variants, stimulus)
        words += _in_place_of(typed[index : index + count], own) if own else [typed[index]]
        index += count
    return words


def _in_place_of(typed: Sequence[Word], own: Sequence[Word]) -> list[Word]:
    """Return the stimulus's words, placed where others were typed for them."""
    start, end = typed[0].span[0], typed[-1].span[1]
    head = Word(own[0].text, own[0].key, (start, end), typed[0].before)
    return [head, *(Word(word.text, word.key, (end, end), word.before) for word in own[1:])]


def _first_variant(typed: Sequence[Word], variants: _Variants, stimulus: Stimulus) -> tuple[int, Sequence[Word]]:
    """Return how many of these pieces are a variant, and of which in the stimulus; or 1 and nothing."""
    first, language = typed[0].key, stimulus.language
    has_digits = first[0].isdigit() and stimulus.rubric.preparation.digits_for_numbers
    for stretch in reversed(list(_stretches(typed))) if variants.others or has_digits else ():
        if stretch.letters in variants.stretches:
            if len(stretch.pieces) > 1 and has_digits:
                return len(stretch.pieces), variants.stretches[stretch.letters]
            continue
        if own := variants.others.get(stretch.letters):
            return len(stretch.pieces), own
        if has_digits and (digits := _digits(stretch.pieces)):
            names = sorted(language.numbers.names(digits), key=lambda name: (-len(name), name))
            found = (variants.stretches.get(name) or variants.others.get(name) for name in names)
            if own := next(filter(None, found), None):
                return len(stretch.pieces), own
    same = None if first in stimulus.known else variants.standard.get(language.standard_spelling(first))
    return 1, [same] if same and same.key != first else []


def _digits(pieces: Sequence[Word]) -> str:
    """Return the number that these pieces are, which may have spaces between its thousands as in `20 000`."""
    first, *rest = (piece.key for piece in pieces)
    grouped = all(key.isdigit() and len(key) == _THOUSANDS for key in rest)
    return first + "".join(rest) if first[0].isdigit() and grouped else ""


def _stretches(pieces: Sequence[Word]) -> Iterator[_Stretch]:
    """Yield the first piece, the first two, and so on."""
    letters = ""
    for count, piece in enumerate(pieces[:_MOST_PIECES], start=1):
        # A comma within digits is a part of the number.
        letters += piece.key if piece.key[0].isdigit() else run_together(piece.key)
        yield _Stretch(letters, pieces[:count])


@lru_cache(_REMEMBERED_STIMULI)
def _variants(stimulus: Stimulus) -> _Variants:
    rules, language = stimulus.rubric.preparation, stimulus.language
    pieces = split_pieces(stimulus.text, rules, language)
    stretches = {own.letters: own.pieces for start in range(len(pieces)) for own in _stretches(pieces[start:])}
    others: dict[str, Sequence[Word]] = {}
    for own in stretches.values() if rules.digits_for_numbers else ():
        if digits := _digits(own):
            others |= dict.fromkeys(language.numbers.names(digits), own)
    for group in language.spellings:
        spellings = [run_together(language.fold(spelling)) for spelling in group]
        if own_spelling := next(filter(stretches.__contains__, spellings), None):
            others |= dict.fromkeys(spellings, stretches[own_spelling])
    return _Variants(others, stretches, {language.standard_spelling(piece.key): piece for piece in pieces})
