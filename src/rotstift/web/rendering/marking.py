"""What the grading page highlights, and which key gives which grade."""

from collections.abc import Iterator
from typing import NamedTuple

from rapidfuzz.distance import Indel

from rotstift.imitation.results import Span
from rotstift.language.text import answer_key, normalise, word_spans
from rotstift.records import Scale, format_number

# The letters that no other shortcut uses.
_SPARE_KEYS = "qwertyiodghlvbmz"


class Piece(NamedTuple):
    """A stretch of text, highlighted or not."""

    text: str
    marked: bool


def differences(text: str, other: str, exact: bool = False) -> Iterator[Piece]:
    """Yield `text` in pieces, with the words marked that `other` lacks in that place.

    With `exact`, or where the words are the same, capitals and signs count too. An empty piece marks a missing sign.
    """
    spans, other_spans = word_spans(text), word_spans(other)
    own = [answer_key(text[start:end]) for start, end in spans]
    theirs = [answer_key(other[start:end]) for start, end in other_spans]
    exact = exact or own == theirs
    if exact:
        spans, other_spans = _with_signs(text, spans), _with_signs(other, other_spans)
        own = [normalise(text[start:end]) for start, end in spans]
        theirs = [normalise(other[start:end]) for start, end in other_spans]
    done = 0
    for step in Indel.opcodes(own, theirs):
        if step.tag == "delete":
            start, end = spans[step.src_start][0], spans[step.src_end - 1][1]
        elif exact and step.tag == "insert" and not all(map(word_spans, theirs[step.dest_start : step.dest_end])):
            start = end = spans[step.src_start - 1][1] if step.src_start else 0
        else:
            continue
        yield Piece(text[done:start], False)
        yield Piece(text[start:end], True)
        done = end
    yield Piece(text[done:], False)


def _with_signs(text: str, words: list[Span]) -> list[Span]:
    """Return the spans of the words, and of each visible character between them."""
    in_words = {at for start, end in words for at in range(start, end)}
    signs = [(at, at + 1) for at, sign in enumerate(text) if at not in in_words and normalise(sign)]
    return sorted(words + signs)


def grade_keys(scale: Scale) -> dict[float, str]:
    """Return the key for each grade.

    A whole grade has its digit, and 0.5 has 5 where that is free. The others get letters, while those last.
    """
    keys = {grade: format_number(grade) for grade in scale if grade in range(10)}
    spare = iter(_SPARE_KEYS)
    for grade in scale:
        if grade not in keys:
            digit = format_number(grade)[2:3] if 0 < grade < 1 else ""
            keys[grade] = digit if digit and digit not in keys.values() else next(spare, "")
    return {grade: keys[grade] for grade in scale}
