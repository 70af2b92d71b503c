"""What the grading page highlights, and which key gives which grade."""

from collections.abc import Iterator
from typing import NamedTuple

from rapidfuzz.distance import Indel

from rotstift.imitation import Deviation, ImitationScore
from rotstift.language.text import answer_key, word_spans
from rotstift.records import Scale, format_number

# The letters that no other shortcut uses.
_SPARE_KEYS = "qwertyiosdfghlvbm"


class Piece(NamedTuple):
    text: str
    marked: bool


class Column(NamedTuple):
    """A word of the stimulus above its counterpart. `notes` numbers the deviations that concern them, from 1."""

    stimulus: str
    response: str
    notes: list[int]


def differences(text: str, other: str) -> Iterator[Piece]:
    """`text` in pieces, with the words marked that `other` lacks in that place."""
    spans = word_spans(text)
    own = [answer_key(text[start:end]) for start, end in spans]
    theirs = [answer_key(other[start:end]) for start, end in word_spans(other)]
    done = 0
    for step in Indel.opcodes(own, theirs):
        if step.tag == "delete":
            start, end = spans[step.src_start][0], spans[step.src_end - 1][1]
            yield Piece(text[done:start], False)
            yield Piece(text[start:end], True)
            done = end
    yield Piece(text[done:], False)


def columns(stimulus: str, response: str, scored: ImitationScore) -> Iterator[Column]:
    def concerns(deviation: Deviation, above: tuple[int, int] | None, below: tuple[int, int] | None) -> bool:
        pairs = ((above, deviation.stimulus_span), (below, deviation.response_span))
        return any(word and max(word[0], span[0]) < min(word[1], span[1]) for word, span in pairs)

    for above, below in scored.columns:
        notes = [number for number, deviation in enumerate(scored.deviations, 1) if concerns(deviation, above, below)]
        yield Column(stimulus[slice(*above)] if above else "", response[slice(*below)] if below else "", notes)


def grade_keys(scale: Scale) -> dict[float, str]:
    """A whole grade is its digit, and 0.5 is 5 where that is free. The others get letters, while those last."""
    keys = {grade: format_number(grade) for grade in scale if grade in range(10)}
    spare = iter(_SPARE_KEYS)
    for grade in scale:
        if grade not in keys:
            digit = format_number(grade)[2:3] if 0 < grade < 1 else ""
            keys[grade] = digit if digit and digit not in keys.values() else next(spare, "")
    return {grade: keys[grade] for grade in scale}
