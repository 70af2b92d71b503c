"""Running a converted model: token numbers in, one vector per token out."""

import os
import threading
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rotstift.errors import ModelError
from rotstift.models.cache import converted_folder
from rotstift.models.catalogue import Pretrained
from rotstift.models.engine import load_engine
from rotstift.models.hub import WAYS_OUT, damaged, model_folder
from rotstift.records import Progress

Vectors = NDArray[np.float32]
MAX_TOKENS = 128
_TOKENS_PER_BATCH = 384
_WORKERS = min(os.cpu_count() or 1, 8)

# Without this, CTranslate2 hands its buffers back to the system after each step, which costs a tenth of its time.
os.environ.setdefault("CT2_CPU_ALLOCATOR_CACHE_MB", "256")


class _Loaded(NamedTuple):
    """A model's tokenizer and its CTranslate2 encoder."""

    tokenizer: Any
    encoder: Any


class Network:
    """A tokenizer and a converted model, fetched and loaded at first use. Threads may share it."""

    def __init__(self, model: Pretrained) -> None:
        self._model = model
        self._lock = threading.Lock()
        self._loaded: _Loaded | None = None

    def load(self) -> _Loaded:
        with self._lock:
            if self._loaded is None:
                self._loaded = _load(self._model)
            return self._loaded

    def tokens(self, text: str, *, ends: bool = True) -> list[int]:
        """Return the numbers of at most MAX_TOKENS tokens; with `ends`, between those for a text's start and end."""
        valid = text.encode(errors="replace").decode()
        ids: list[int] = self.load().tokenizer.encode(valid, add_special_tokens=ends).ids
        return ids

    def run(
        self,
        sequences: Sequence[Sequence[int]],
        reduce: Callable[[Vectors], Vectors] | None = None,
        progress: Progress | None = None,
    ) -> list[Vectors]:
        """Return for each sequence its tokens' vectors, or what `reduce` keeps of them."""
        encoder = self.load().encoder

        def forward(batch: list[int]) -> list[Vectors]:
            output = encoder.forward_batch([list(sequences[index]) for index in batch])
            return [reduce(states) if reduce else states for states in np.array(output.last_hidden_state)]

        results: dict[int, Vectors] = {}
        batches = list(_batches(sequences))
        pool = ThreadPoolExecutor(_WORKERS)
        try:
            for batch, outputs in zip(batches, pool.map(forward, batches), strict=True):
                results.update(zip(batch, outputs, strict=True))
                if progress is not None:
                    progress(len(results), len(sequences))
        finally:
            pool.shutdown(cancel_futures=True)
        return [results[index] for index in range(len(sequences))]


def _batches(sequences: Sequence[Sequence[int]]) -> Iterator[list[int]]:
    """Yield batches of indices of equally long sequences. Without padding, no result depends on its batch."""
    by_length = defaultdict(list)
    for index, sequence in enumerate(sequences):
        by_length[len(sequence)].append(index)
    for length, indices in by_length.items():
        size = max(1, _TOKENS_PER_BATCH // length)
        for start in range(0, len(indices), size):
            yield indices[start : start + size]


def _load(model: Pretrained) -> _Loaded:
    from tokenizers import BertWordPieceTokenizer, Tokenizer

    engine = load_engine()
    source = model_folder(model.name)
    try:
        path = str(source / model.tokenizer)
        tokenizer: Any = (
            Tokenizer.from_file(path)
            if path.endswith(".json")
            else BertWordPieceTokenizer(path, lowercase=False, strip_accents=False)
        )
    except Exception as error:  # The library raises nothing narrower.
        raise damaged(source) from error
    tokenizer.no_padding()
    tokenizer.enable_truncation(MAX_TOKENS)
    folder = converted_folder(model)
    try:
        encoder = engine.Encoder(str(folder), compute_type="int8", inter_threads=_WORKERS, intra_threads=1)
    except (RuntimeError, ValueError) as error:
        raise ModelError(
            "The model in {folder} does not run ({cause}). Delete that folder, and try again. {ways_out}",
            folder=folder,
            cause=error,
            ways_out=WAYS_OUT,
        ) from error
    return _Loaded(tokenizer, encoder)
