"""A masked language model: what each token means in its sentence, and which token belongs in a place."""

from collections.abc import Sequence
from functools import cache, cached_property, lru_cache
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from rotstift.errors import ModelError
from rotstift.models.cache import damaged
from rotstift.models.catalogue import MASKED_MODELS, Pretrained
from rotstift.models.convert import HEAD_FILE, quantised
from rotstift.models.hub import Progress
from rotstift.models.network import Network, Vectors

MASK = "[MASK]"


class MaskedModel(Protocol):
    name: str
    language: str

    def pieces(self, word: str) -> tuple[int, ...]:
        """The word's tokens; one for `MASK`."""

    def states(self, sentences: Sequence[Sequence[int]], progress: Progress | None = None) -> list[Vectors]:
        """Per sentence of tokens, a vector for its start, for each token, and for its end."""

    def logits(self, states: Vectors, tokens: Sequence[int] | None = None) -> Vectors:
        """Per vector, a score for each of the tokens (by default all); their softmax is the model's guess."""


class _DistilBert:
    def __init__(self, model: Pretrained, language: str) -> None:
        self.name = model.name
        self.language = language
        self._network = Network(model)
        self._pieces = lru_cache(maxsize=50_000)(self._tokenise)

    def pieces(self, word: str) -> tuple[int, ...]:
        return self._pieces(word)

    def _tokenise(self, word: str) -> tuple[int, ...]:
        tokenizer = self._network.load().tokenizer
        ids = tokenizer.encode(word.encode(errors="replace").decode(), add_special_tokens=False).ids
        return tuple(ids) or (tokenizer.token_to_id("[UNK]"),)

    def states(self, sentences: Sequence[Sequence[int]], progress: Progress | None = None) -> list[Vectors]:
        start, end = self.pieces("[CLS]"), self.pieces("[SEP]")
        return self._network.run([(*start, *tokens, *end) for tokens in sentences], progress=progress)

    def logits(self, states: Vectors, tokens: Sequence[int] | None = None) -> Vectors:
        head = self._head
        hidden = _gelu(_product(states, head["transform.weight"], head["transform.step"]) + head["transform.bias"])
        hidden -= hidden.mean(axis=1, keepdims=True)
        hidden = hidden / np.sqrt(hidden.var(axis=1, keepdims=True) + 1e-12) * head["norm.weight"] + head["norm.bias"]
        rows = slice(None) if tokens is None else np.asarray(tokens)
        scores = _product(hidden, head["projector.weight"][rows], head["projector.step"][rows])
        scores += head["projector.bias"][rows]
        return scores

    @cached_property
    def _head(self) -> dict[str, NDArray[Any]]:
        from safetensors import SafetensorError
        from safetensors.numpy import load_file

        folder = self._network.load().folder
        try:
            return {name: value.astype(np.float32) for name, value in load_file(folder / HEAD_FILE).items()}
        except (OSError, SafetensorError) as error:
            raise damaged(folder) from error


def _product(rows: Vectors, weights: Vectors, steps: Vectors) -> Vectors:
    """Both sides are 8-bit whole numbers, whose sums are exact in 32-bit floats, so batching cannot change them."""
    values, row_steps = quantised(rows)
    product = values @ weights.T
    product *= row_steps[:, None]
    product *= steps
    return product


def _gelu(values: Vectors) -> Vectors:
    result: Vectors = 0.5 * values * (1 + np.tanh(0.7978846 * (values + 0.044715 * values * values * values)))
    return result


@cache
def masked_model(language: str) -> MaskedModel:
    """The masked model of a language. It is fetched and loaded only when it is first asked."""
    if language not in MASKED_MODELS:
        raise ModelError(
            "There is no grammar model for the language “{language}”, only for: {known}. Use --scorer rules.",
            language=language,
            known=", ".join(MASKED_MODELS),
        )
    return _DistilBert(MASKED_MODELS[language], language)
