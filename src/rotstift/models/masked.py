"""Masked language models, which give each word a vector in the context of its sentence."""

from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import chain
from typing import Protocol

import numpy as np

from rotstift.errors import ModelError
from rotstift.models.cache import converted_folder
from rotstift.models.catalogue import MASKED_MODELS, Pretrained
from rotstift.models.network import Network, Vectors

# Together these stay within the model's 512 positions.
MAX_WORDS = 60
_MOST_PIECES = 8
_PUNCTUATION = frozenset(",;:.!?")
_REMEMBERED_WORDS = 1 << 14


class MaskedModel(Protocol):
    """A model that turns the words of sentences into vectors."""

    name: str
    language: str

    def fetch(self) -> None:
        """Download and convert the model now, unless that is done."""

    def word_states(self, sentences: Sequence[Sequence[str]]) -> list[Vectors]:
        """Return per sentence, of up to MAX_WORDS words, a vector for its start, each word and its end."""


class _Bert:
    """A masked model whose vector for a word is the mean over the word's pieces."""

    def __init__(self, model: Pretrained, language: str) -> None:
        self.name = model.name
        self.language = language
        self._model = model
        self._network = Network(model)
        self._pieces = lru_cache(_REMEMBERED_WORDS)(self._split)

    def fetch(self) -> None:
        converted_folder(self._model)

    def word_states(self, sentences: Sequence[Sequence[str]]) -> list[Vectors]:
        start, end = self._network.tokens("")
        pieces = [[[start], *map(self._pieces, words), [end]] for words in sentences]
        states = self._network.run([list(chain.from_iterable(words)) for words in pieces])
        return [_word_means(vectors, list(map(len, words))) for vectors, words in zip(states, pieces, strict=True)]

    def _split(self, word: str) -> list[int]:
        """Return a word's pieces as they are in running text, where a space comes before all but punctuation."""
        if word in _PUNCTUATION:
            return self._network.tokens(word, ends=False)[-1:]
        # Of a very long word the end is kept, where the inflection is.
        return self._network.tokens(f" {word}", ends=False)[-_MOST_PIECES:] or self._pieces("?")


def _word_means(vectors: Vectors, lengths: list[int]) -> Vectors:
    sums: Vectors = np.add.reduceat(vectors, np.cumsum([0, *lengths[:-1]]))
    return sums / np.array(lengths, np.float32)[:, None]


@cache
def masked_model(language: str) -> MaskedModel:
    """Return the masked model of a language. It is fetched and loaded only when it is first asked."""
    if language not in MASKED_MODELS:
        raise ModelError(
            "There is no grammar model for the language “{language}”, only for: {known}. Use --scorer rules.",
            language=language,
            known=", ".join(MASKED_MODELS),
        )
    return _Bert(MASKED_MODELS[language], language)
