"""The judge: a language model's view of whether a sentence is still grammatical and meaningful after one change."""

from collections.abc import Sequence
from typing import NamedTuple

from rotstift.imitation.judge.probe import shipped_probe
from rotstift.imitation.judge.reading import Words, as_sentences, read_change
from rotstift.imitation.score.features import logistic
from rotstift.models import MaskedModel
from rotstift.models.network import Vectors

__all__ = ["Judgement", "SentenceStates", "judge_changes"]

SentenceStates = dict[Words, Vectors]
_BATCH = 1000
_DECIMALS = 5


class Judgement(NamedTuple):
    """Probabilities at even prior odds. `meaningful` takes for granted that the sentence is grammatical."""

    grammatical: float
    meaningful: float


def judge_changes(
    pairs: Sequence[tuple[Sequence[str], Sequence[str]]],
    model: MaskedModel,
    stimulus_states: SentenceStates | None = None,
) -> list[Judgement]:
    """Judge pairs of a correct sentence and its changed form, each as correctly spelt words and punctuation marks.

    The model reads each distinct sentence of a batch once, so pairs with one stimulus should stand together.
    Calls that are given the same dictionary as `stimulus_states` also read each stimulus only once between them.
    """
    judgements = []
    for start in range(0, len(pairs), _BATCH):
        batch = [as_sentences(*pair) for pair in pairs[start : start + _BATCH]]
        states = dict(stimulus_states or {})
        unread = list(dict.fromkeys(words for pair in batch for words in pair if words not in states))
        states.update(zip(unread, model.word_states(unread), strict=True))
        for stimulus, changed in batch:
            if stimulus_states is not None:
                stimulus_states[stimulus] = states[stimulus]
            both = states[stimulus], states[changed]
            log_odds = shipped_probe(model.language).log_odds(read_change(stimulus, changed, *both), *both)
            judgements.append(Judgement(*(round(logistic(value), _DECIMALS) for value in log_odds)))
    return judgements
