"""Is a correct sentence still grammatical, and still meaningful, after one change?"""

from collections.abc import Sequence
from typing import NamedTuple

from rotstift.imitation.judge.probe import shipped_probe
from rotstift.imitation.judge.reading import as_sentences, read_change
from rotstift.imitation.score.features import logistic
from rotstift.models import MaskedModel

__all__ = ["Verdict", "judge_changes"]

_BATCH = 1000


class Verdict(NamedTuple):
    """Probabilities at even prior odds. `meaningful` takes for granted that the sentence is grammatical."""

    grammatical: float
    meaningful: float


def judge_changes(pairs: Sequence[tuple[Sequence[str], Sequence[str]]], model: MaskedModel) -> list[Verdict]:
    """Each pair is a correct sentence and its changed form, as words and punctuation marks, correctly spelt.

    The model reads each distinct sentence of a batch once, so pairs with one stimulus should stand together.
    """
    verdicts = []
    for start in range(0, len(pairs), _BATCH):
        batch = [as_sentences(*pair) for pair in pairs[start : start + _BATCH]]
        sentences = list(dict.fromkeys(words for pair in batch for words in pair))
        states = dict(zip(sentences, model.word_states(sentences), strict=True))
        for stimulus, changed in batch:
            both = states[stimulus], states[changed]
            odds = shipped_probe(model.language).log_odds(read_change(stimulus, changed, *both), *both)
            verdicts.append(Verdict(*(round(logistic(value), 5) for value in odds)))
    return verdicts
