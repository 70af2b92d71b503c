"""Sentence embeddings."""

from collections.abc import Sequence
from functools import cache
from typing import Protocol

import numpy as np

from rotstift.models.cache import FORMAT
from rotstift.models.catalogue import SENTENCE_MODEL
from rotstift.models.network import Network, Vectors
from rotstift.records import Progress

_DIMENSIONS = 384


class Encoder(Protocol):
    """A model that turns texts into vectors."""

    name: str
    """Identifies the weights: vectors may be cached under it."""

    def encode(self, texts: Sequence[str], progress: Progress | None = None) -> Vectors:
        """Return one row of unit length per text. No row depends on the other texts."""


class _MeanEncoder:
    """Embeds a text as the mean of its tokens' vectors."""

    def __init__(self) -> None:
        self.name = f"{SENTENCE_MODEL.name}@{SENTENCE_MODEL.revision[:8]}/{FORMAT}"
        self._network = Network(SENTENCE_MODEL)

    def encode(self, texts: Sequence[str], progress: Progress | None = None) -> Vectors:
        if not len(texts):
            return np.empty((0, _DIMENSIONS), np.float32)
        return np.stack(self._network.run([self._network.tokens(text) for text in texts], _unit_mean, progress))


def _unit_mean(states: Vectors) -> Vectors:
    total: Vectors = states.sum(axis=0)
    return total / np.float32(np.sqrt(np.square(total).sum()))


@cache
def sentence_encoder() -> Encoder:
    """Return the multilingual sentence model. It is fetched and loaded only when it first encodes."""
    return _MeanEncoder()
