"""A stimulus above a response, word by word, as the grading page shows them."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rotstift.imitation import ImitationScore
from rotstift.imitation.results import Span


class WordColumn(NamedTuple):
    """A word of the stimulus and its counterpart. `notes` numbers the deviations that concern them, from 1."""

    stimulus: str
    response: str
    notes: list[int]
    in_target: bool
    doubtful: bool  # the recogniser may have misheard it


def aligned_columns(
    stimulus: str, response: str, score: ImitationScore, target: Span, doubtful: Sequence[Span] = ()
) -> Iterator[WordColumn]:
    for stimulus_span, response_span in score.columns:
        notes = [
            number
            for number, deviation in enumerate(score.deviations, 1)
            if _overlap(stimulus_span, deviation.stimulus_span) or _overlap(response_span, deviation.response_span)
        ]
        in_target = _overlap(stimulus_span, target)
        in_doubt = any(_overlap(response_span, span) for span in doubtful)
        yield WordColumn(_cut(stimulus, stimulus_span), _cut(response, response_span), notes, in_target, in_doubt)


def _overlap(word: Span | None, span: Span) -> bool:
    return word is not None and max(word[0], span[0]) < min(word[1], span[1])


def _cut(text: str, span: Span | None) -> str:
    return text[slice(*span)] if span else ""
