"""The search for the partition of unit rows whose clusters' sums are longest in total."""

from functools import partial
from typing import Self

import numpy as np

from .._kernels.centres import Clusters, Scratch, add_documents, visit
from .._kernels.products import Sparse
from .._utils.spans import offsets_of
from .._utils.threads import map_threads
from .._utils.types import Array
from ._centres import MAX_TABLE_BYTES, aligned_empty, column_lengths, map_blocks

# The search starts from three times as many clusters as are wanted, within these bounds.
_MOST_EXTRA, _MOST_AT_FIRST = 120, 1024
# Once fewer than this share of the documents move in a round, most have settled.
_CALM = 0.5
# A document whose margin is below this may yet move, and is visited up to so often in a round.
_DOUBTFUL, _VISITS = 0.15, 3
# The sums are multiplied this many terms at a time, whatever the number of threads.
_TERMS = 4096


def merge(products: Array, n_clusters: int) -> Array:
    """Join the pair of clusters that loses least, until `n_clusters` are left.

    `products` are those of the sums with each other. Returns each cluster's new number.
    """
    products, groups = products.astype(float), np.arange(len(products))

    def losses_with(cluster: int) -> Array:
        squares = products.diagonal()
        joint = np.maximum(squares + squares[cluster] + 2 * products[cluster], 0)
        lengths = np.sqrt(abs(squares))
        is_other = (groups == np.arange(len(groups))) & (groups != cluster)
        return np.where(is_other, lengths + lengths[cluster] - np.sqrt(joint), np.inf)

    losses = np.array([losses_with(cluster) for cluster in range(len(groups))])
    for _ in range(len(groups) - n_clusters):
        kept, gone = divmod(int(losses.argmin()), len(groups))
        products[kept] += products[gone]
        products[:, kept] += products[:, gone]
        groups[groups == gone] = kept
        losses[gone] = losses[:, gone] = np.inf
        losses[kept] = losses[:, kept] = losses_with(kept)
    return np.unique(groups, return_inverse=True)[1]


def sum_clusters(documents: Sparse, labels: Array, n_terms: int, width: int) -> Array:
    """Give a table of terms x `width`, whose first columns are the clusters' sums."""
    sums = aligned_empty(n_terms, width, documents.data.dtype)
    sums.fill(0)
    add_documents(documents, labels, sums)
    return sums


class Search:
    """One run. `order` lists the documents that are not empty, as they are to be visited."""

    def __init__(self, documents: Sparse, n_terms: int, order: Array, n_jobs: int | None) -> None:
        self.documents, self.n_terms, self.order, self.n_jobs = documents, n_terms, order, n_jobs
        self.labels = np.full(len(documents.indptr) - 1, -1, np.intp)
        self.margins = np.zeros(len(self.labels))
        self.widest = MAX_TABLE_BYTES // (n_terms * documents.data.itemsize)
        self.length, self.n_rounds = 0.0, 0

    def run(self, n_clusters: int, max_iter: int, tol: float) -> Self:
        """Find `labels`, and the total `length` of their clusters' sums."""
        extra = min(2 * n_clusters, _MOST_EXTRA)
        at_first = min(n_clusters + extra, _MOST_AT_FIRST, len(self.order), self.widest)
        self.labels[self.order] = np.arange(len(self.order)) % max(at_first, n_clusters)
        if at_first > n_clusters:
            # These are only a start, and get the fewer rounds the more a round costs.
            n_rounds = min(max(_MOST_AT_FIRST // at_first, 3), 8)
            products = self._products(self._improve(n_rounds, tol).sums)
            groups = merge(products[:at_first, :at_first], n_clusters)
            self.labels[self.order] = groups[self.labels[self.order]]
        self.length = self._improve(max_iter, tol).lengths.sum()
        return self

    def _products(self, sums: Array) -> Array:
        blocks = (sums[start : start + _TERMS] for start in range(0, len(sums), _TERMS))
        parts = map_threads(lambda block: block.T @ block, blocks, self.n_jobs)
        return sum(parts, np.zeros((sums.shape[1], sums.shape[1])))

    def _improve(self, max_rounds: int, tol: float) -> Clusters:
        order, margins = self.order, self.margins
        sizes = np.bincount(self.labels[order])
        width = min(-(-len(sizes) // 16) * 16, self.widest)  # whole cache lines are read faster
        sums = sum_clusters(self.documents, self.labels, self.n_terms, width)
        clusters = Clusters(self.labels, sums, column_lengths(sums)[: len(sizes)], sizes)
        visit, few = partial(self._visit, clusters), tol * len(order)
        n_moves = len(order)
        for n_rounds in range(1, max_rounds + 1):
            self.n_rounds = n_rounds
            if n_moves > _CALM * len(order):
                n_moves = visit(order, move=True)
            else:
                # Moves come one after another, but threads can share the search for who may move.
                n_moves = latest = visit(np.sort(order), move=False)
                doubtful = order
                for _ in range(_VISITS):
                    if latest <= few:
                        break
                    doubtful = doubtful[margins[doubtful] < _DOUBTFUL]
                    latest = visit(doubtful, move=True)
            if n_moves <= few:
                break
        return clusters

    def _visit(self, clusters: Clusters, chosen: Array, *, move: bool) -> int:
        sums, indptr = clusters.sums, self.documents.indptr

        def visit_block(block: slice) -> int:
            products = np.empty((1, sums.shape[1]), sums.dtype)
            scratch = Scratch(products, np.empty_like(clusters.lengths))
            return visit(self.documents, chosen[block], clusters, self.margins, scratch, move)

        offsets = offsets_of(indptr[1:][chosen] - indptr[chosen])
        return sum(map_blocks(visit_block, offsets, sums.shape[1], 1 if move else self.n_jobs))
