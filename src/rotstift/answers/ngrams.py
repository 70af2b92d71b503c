"""Sparse n-gram vectors of characters or words, and their dot products."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from rotstift.answers.method import Floats, Indices

# The positions of an n-gram's members, counted from its first: (0, 1, 2) is a trigram, (0, 3) a skip bigram.
Pattern = tuple[int, ...]

_HASH_FACTOR, _HASH_SHIFT = np.uint64(0x9E3779B97F4A7C15), np.uint64(29)
# A column is common when this share of the rows have it, as long as all such columns fit in this many cells.
_DENSE_SHARE = 0.04
_DENSE_CELLS = 25_000_000
_LEAST_EMPHASIS = 0.05


@dataclass(frozen=True, slots=True)
class Emphasis:
    """Weights for the common and the rare columns of a `Cosines`, and the rows' lengths under them."""

    common: Floats
    rare: Floats
    lengths: Floats


def contiguous(length: int) -> list[Pattern]:
    return [tuple(range(length))]


def character_ngrams(texts: Sequence[str], lengths: Iterable[int]) -> sparse.csr_array:
    """Mark the n-grams of each text, as texts × n-grams. A text's ends count as spaces, like those of a word."""
    padded = [f" {text} " for text in texts]
    symbols = np.frombuffer("".join(padded).encode("utf-32-le", "surrogatepass"), dtype="<u4")
    return _ngrams(symbols, [len(text) for text in padded], map(contiguous, lengths))


def word_ngrams(texts: Sequence[Sequence[str]], families: Iterable[Sequence[Pattern]]) -> sparse.csr_array:
    """Mark the n-grams of each text, as texts × n-grams. Within a family of patterns, the same words are one n-gram."""
    numbers: dict[str, int] = {}
    symbols = np.array([numbers.setdefault(word, len(numbers)) for text in texts for word in text], dtype=np.uint32)
    return _ngrams(symbols, [len(text) for text in texts], families)


def _ngrams(symbols: np.ndarray, lengths: list[int], families: Iterable[Sequence[Pattern]]) -> sparse.csr_array:
    """Mark the n-grams of texts whose symbols stand in one array. `lengths` says how many each text has."""
    owners = np.repeat(np.arange(len(lengths), dtype=np.int32), lengths)
    left_in_text = np.cumsum(lengths, dtype=np.intp)[owners] - np.arange(len(owners))
    blocks = []
    for patterns in families:
        rows, hashes = [], []
        for pattern in patterns:
            starts = np.flatnonzero(left_in_text > pattern[-1])
            hashed = np.zeros(len(starts), dtype=np.uint64)
            for offset in pattern:
                hashed = (hashed ^ (hashed >> _HASH_SHIFT) ^ symbols[starts + offset]) * _HASH_FACTOR
            rows.append(owners[starts])
            hashes.append(hashed)
        vocabulary, columns = np.unique(np.concatenate(hashes), return_inverse=True)
        cells = (np.concatenate(rows), columns.astype(np.int32))
        present = sparse.csr_array((np.ones(len(columns), dtype=bool), cells), shape=(len(lengths), len(vocabulary)))
        blocks.append(present.astype(np.float32))
    return sparse.hstack(blocks, format="csr")


def unit_rows(matrix: sparse.csr_array) -> sparse.csr_array:
    """Scale each row to length 1, so that dot products are cosines. An empty row stays empty."""
    lengths = np.sqrt(matrix.power(2).sum(axis=1))
    values = matrix.data / np.repeat(np.maximum(lengths, 1e-12), np.diff(matrix.indptr))
    return sparse.csr_array((values.astype(np.float32), matrix.indices, matrix.indptr), shape=matrix.shape)


def split_by_frequency(matrix: sparse.csr_array) -> tuple[Floats, sparse.csr_array]:
    """Split a matrix into its common columns, dense, and its rare ones, sparse. Products are far faster that way.

    Columns that only one row has are dropped: they add nothing to the product of two different rows.
    """
    height, width = matrix.shape
    frequency = np.bincount(matrix.indices, minlength=width)
    shared = np.flatnonzero(frequency > 1)
    shared = shared[np.argsort(-frequency[shared], kind="stable")]
    common = min(int(np.sum(frequency[shared] > _DENSE_SHARE * height)), _DENSE_CELLS // max(height, 1))
    return matrix[:, shared[:common]].toarray(), matrix[:, np.sort(shared[common:])]


def weighted(matrix: sparse.csr_array, weights: Floats) -> sparse.csr_array:
    """Multiply each column by its weight."""
    values = (matrix.data * weights[matrix.indices]).astype(np.float32)
    return sparse.csr_array((values, matrix.indices, matrix.indptr), shape=matrix.shape)


class Cosines:
    """The cosines among a matrix's rows, a few rows at a time: the full square may not fit in memory."""

    def __init__(self, matrix: sparse.csr_array) -> None:
        self._common, self._rare = split_by_frequency(unit_rows(matrix))
        self._rare_by_column = self._rare.T.tocsr()

    def rows(self, indices: Indices, emphasis: Emphasis | None = None) -> Floats:
        """Return the cosines of these rows with all rows."""
        common, rare = self._common[indices], self._rare[indices]
        if emphasis:
            common, rare = common * emphasis.common, weighted(rare, emphasis.rare)
        cosines: Floats = (rare @ self._rare_by_column).toarray()
        cosines += (self._common @ common.T).T
        if emphasis:
            cosines /= emphasis.lengths[indices, None] * emphasis.lengths
        cosines[np.arange(len(indices)), indices] = 1
        return cosines

    def telling(self, indices: Indices, labels: Indices) -> Emphasis:
        """Stress the columns that tell these rows' labels apart, by the square of their chi-square statistic."""
        classes = (labels[:, None] == np.unique(labels)).astype(np.float32)
        common, rare = (_association((part[indices] > 0).T @ classes, classes) for part in (self._common, self._rare))
        squares = np.einsum("ij,ij,j->i", self._common, self._common, common) + self._rare.power(2) @ rare
        return Emphasis(common, rare, np.sqrt(squares + 1e-9))


def _association(observed: Floats, classes: Floats) -> Floats:
    """Weigh each column by its chi-square statistic, from how many rows of each class have it."""
    rows, class_count = classes.shape
    shares, present = classes.mean(axis=0), observed @ np.ones(class_count, dtype=np.float32)
    deviation = (observed - present[:, None] * shares) ** 2 @ (1 / shares)
    chi_square = deviation / ((present + 0.5) * (1 - (present - 0.5) / rows))
    weights: Floats = (chi_square / max(class_count - 1, 1)) ** 2 + _LEAST_EMPHASIS
    return weights
