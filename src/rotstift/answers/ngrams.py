"""Sparse n-gram vectors of characters or words, and their dot products."""

from collections.abc import Iterable, Sequence

import numpy as np
from scipy import sparse

from rotstift.answers.method import Floats, Indices

# The positions of an n-gram's members, counted from its first: (0, 1, 2) is a trigram, (0, 3) a skip bigram.
Pattern = tuple[int, ...]

_HASH_FACTOR = np.uint64(0x9E3779B97F4A7C15)
_DENSE_SHARE = 0.04
_DENSE_CELLS = 25_000_000


def contiguous(length: int) -> list[Pattern]:
    return [tuple(range(length))]


def character_ngrams(texts: Sequence[str], lengths: Iterable[int]) -> sparse.csr_array:
    """Texts × n-grams, 1 where one occurs. Spaces at both ends make the edges of a text look like those of a word."""
    padded = [f" {text} " for text in texts]
    symbols = np.frombuffer("".join(padded).encode("utf-32-le", "surrogatepass"), dtype="<u4")
    return _ngrams(symbols, [len(text) for text in padded], map(contiguous, lengths))


def word_ngrams(texts: Sequence[Sequence[str]], families: Iterable[Sequence[Pattern]]) -> sparse.csr_array:
    """Texts × n-grams, 1 where one occurs. Within a family, the same words are the same n-gram in any pattern."""
    numbers: dict[str, int] = {}
    symbols = np.array([numbers.setdefault(word, len(numbers)) for text in texts for word in text], dtype=np.uint32)
    return _ngrams(symbols, [len(text) for text in texts], families)


def _ngrams(symbols: np.ndarray, lengths: list[int], families: Iterable[Sequence[Pattern]]) -> sparse.csr_array:
    owners = np.repeat(np.arange(len(lengths), dtype=np.int32), lengths)
    room = np.cumsum(lengths, dtype=np.intp)[owners] - np.arange(len(owners))
    blocks = []
    for patterns in families:
        rows, hashes = [], []
        for pattern in patterns:
            starts = np.flatnonzero(room > pattern[-1])
            hashed = np.zeros(len(starts), dtype=np.uint64)
            for offset in pattern:
                hashed = (hashed ^ (hashed >> np.uint64(29)) ^ symbols[starts + offset]) * _HASH_FACTOR
            rows.append(owners[starts])
            hashes.append(hashed)
        vocabulary, columns = np.unique(np.concatenate(hashes), return_inverse=True)
        cells = (np.concatenate(rows), columns.astype(np.int32))
        present = sparse.csr_array((np.ones(len(columns), dtype=bool), cells), shape=(len(lengths), len(vocabulary)))
        blocks.append(present.astype(np.float32))
    return sparse.hstack(blocks, format="csr")


def unit_rows(matrix: sparse.csr_array) -> sparse.csr_array:
    """Each row at length 1, so that dot products are cosines. An empty row stays empty."""
    lengths = np.sqrt(matrix.power(2).sum(axis=1))
    values = matrix.data / np.repeat(np.maximum(lengths, 1e-12), np.diff(matrix.indptr))
    return sparse.csr_array((values.astype(np.float32), matrix.indices, matrix.indptr), shape=matrix.shape)


def split_by_frequency(matrix: sparse.csr_array) -> tuple[Floats, sparse.csr_array]:
    """The common columns as a dense matrix and the rare ones as a sparse one; products are far faster that way.

    Columns that only one row has are dropped: they add nothing to the product of two different rows.
    """
    height, width = matrix.shape
    frequency = np.bincount(matrix.indices, minlength=width)
    shared = np.flatnonzero(frequency > 1)
    shared = shared[np.argsort(-frequency[shared], kind="stable")]
    common = min(int(np.sum(frequency[shared] > _DENSE_SHARE * height)), _DENSE_CELLS // max(height, 1))
    return matrix[:, shared[:common]].toarray(), matrix[:, np.sort(shared[common:])]


class Cosines:
    """The cosines among a matrix's rows, a few rows at a time: the full square may not fit in memory."""

    def __init__(self, matrix: sparse.csr_array) -> None:
        self._common, self._rare = split_by_frequency(unit_rows(matrix))
        self._rare_by_column = self._rare.T.tocsr()

    def rows(self, indices: Indices) -> Floats:
        cosines: Floats = (self._rare[indices] @ self._rare_by_column).toarray()
        cosines += self._common[indices] @ self._common.T
        cosines[np.arange(len(indices)), indices] = 1
        return cosines
