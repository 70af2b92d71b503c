"""Single-pass clustering by cosine to the centroid (section 3.1 of the paper)."""

from bisect import bisect_left
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from rotstift.answers.method import Floats, Indices
from rotstift.answers.ngrams import split_by_frequency

# Answers are compared this many at a time.
_BLOCK = 1024
# Up to this many answers, the whole square of their cosines (64 MB) is kept for further passes.
_SQUARE_UP_TO = 4096
# The number of thresholds that a budget is searched among. Very large questions get the coarse search.
_FINE_STEPS, _COARSE_STEPS, _FINE_SEARCH_UP_TO = 100, 20, 10_000
# Rounding makes equally central answers tie, whatever the order of the sums.
_CENTRALITY_DIGITS = 5


@dataclass(frozen=True, slots=True)
class Clustering:
    """Each answer's cluster, numbered from 0, and its cosine to that cluster's final centroid."""

    labels: Indices
    centrality: Floats
    threshold: float

    @property
    def size(self) -> int:
        """The number of clusters, which is the rater's workload."""
        return int(self.labels.max(initial=-1)) + 1

    def central_members(self) -> Indices:
        """Return the answer nearest each cluster's centroid. Of equally near ones, as in any pair, the first."""
        order = np.lexsort((-self.centrality, self.labels))
        return order[np.searchsorted(self.labels[order], np.arange(self.size))]


class Clusterer:
    """Clusters rows of unit length, as `features` gives them, at any threshold and in any order."""

    def __init__(self, vectors: sparse.csr_array) -> None:
        self._count: int = vectors.shape[0]
        self._common, self._rare = split_by_frequency(vectors)
        self._square = self._among(np.arange(self._count)) if self._count <= _SQUARE_UP_TO else None

    def cluster(self, threshold: float, seed: int = 0) -> Clustering:
        """Cluster in one pass of random order. At threshold 0 there is one cluster, at 1 every answer has its own."""
        labels = self._single_pass(threshold, seed, self._count)
        return Clustering(labels, self._centrality(labels), threshold)

    def within_budget(self, budget: float, seed: int = 0) -> Clustering:
        """Cluster at the highest threshold that leaves at most this share of the answers to grade."""
        most = max(1, int(budget * self._count + 1e-9))
        steps = _FINE_STEPS if self._count <= _FINE_SEARCH_UP_TO else _COARSE_STEPS
        passes = {0: np.zeros(self._count, dtype=np.intp)}

        def too_many(step: int) -> bool:
            passes[step] = self._single_pass(step / steps, seed, most)
            return bool(passes[step].max(initial=0) >= most)

        step = bisect_left(range(1, steps + 1), True, key=too_many)
        return Clustering(passes[step], self._centrality(passes[step]), step / steps)

    def _single_pass(self, threshold: float, seed: int, most: int) -> Indices:
        """Return each answer's cluster, or give up once there are more than `most` clusters."""
        if threshold >= 1:
            return np.arange(self._count)
        order = np.random.default_rng(seed).permutation(self._count)
        labels = np.zeros(self._count, dtype=np.intp)
        lengths = np.ones(self._count, dtype=np.float32)
        sums = np.zeros_like(self._common)
        size = 0
        for start in range(0, self._count, _BLOCK):
            block, seen = order[start : start + _BLOCK], order[:start]
            products = np.zeros((len(block), size + len(block)), dtype=np.float32)
            if size and self._square is not None:
                products[:, :size] = (_membership(labels[seen], size) @ self._square[seen])[:, block].T
            elif size:
                rare_sums = _membership(labels[seen], size) @ self._rare[seen]
                products[:, :size] = (self._rare[block] @ rare_sums.T).toarray()
                products[:, :size] += self._common[block] @ sums[:size].T
            among = self._among(block) if self._square is None else self._square[block][:, block]
            labels[block], size = _assign(products, among, lengths, size, threshold)
            if size > most:
                break
            if self._square is None:
                sums[:size] += _membership(labels[block], size) @ self._common[block]
        return labels

    def _among(self, block: Indices) -> Floats:
        """Return the square of these answers' cosines."""
        common, rare = self._common[block], self._rare[block]
        cosines: Floats = common @ common.T + (rare @ rare.T).toarray()
        np.fill_diagonal(cosines, 1)
        return cosines

    def _centrality(self, labels: Indices) -> Floats:
        if self._square is not None:
            products = self._square.sum(axis=1, dtype=float, where=labels[:, None] == labels)
        else:
            members = _membership(labels, int(labels.max()) + 1)
            products = 1 + np.einsum("ij,ij->i", self._common, (members @ self._common)[labels] - self._common)
            cells = self._rare.tocoo()
            others = (members @ self._rare).sorted_indices()[labels[cells.row], cells.col] - cells.data
            products = products + np.bincount(cells.row, cells.data * others, self._count)
        centrality: Floats = np.round(products / np.sqrt(np.bincount(labels, products))[labels], _CENTRALITY_DIGITS)
        return centrality


def _membership(labels: Indices, size: int) -> sparse.csr_array:
    """Mark each cluster's members, as clusters × answers."""
    cells = (labels.astype(np.int32), np.arange(len(labels), dtype=np.int32))
    return sparse.csr_array((np.ones(len(labels), dtype=np.float32), cells), shape=(size, len(labels)))


def _assign(products: Floats, among: Floats, lengths: Floats, size: int, threshold: float) -> tuple[list[int], int]:
    """Place a block's answers in turn; return their clusters and the new number of clusters.

    A centroid points the same way as the sum of its members. `products` holds each answer's dot product with each
    sum and `lengths` the sums' lengths; both are kept up to date here.
    """
    labels = []
    for row, product in enumerate(products):
        cosines = product[:size] / lengths[:size]
        cluster = int(cosines.argmax()) if size else 0
        if size and cosines[cluster] >= threshold:
            lengths[cluster] = (float(lengths[cluster]) ** 2 + 2 * float(product[cluster]) + 1) ** 0.5
        else:
            cluster, size = size, size + 1
        products[row:, cluster] += among[row, row:]
        labels.append(cluster)
    return labels, size
