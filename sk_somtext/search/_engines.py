"""Two ways to list each query's candidates, in order of row, with their exact distances."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from .._kernels.candidates import LOWEST_SCORE, TILE, Scratch, Targets, find_candidates
from .._kernels.overlap import COSINE, WEIGHTED_JACCARD, some_distances
from .._utils.spans import offsets_of
from .._utils.types import Array, Matrix, MatrixLike
from ..data.matrices import as_csr
from ..metrics._rows import Rows, invert, width_of


class Hits(NamedTuple):
    """Rows and their distances. Those of query q are at `offsets[q]:offsets[q + 1]`."""

    offsets: Array
    rows: Array
    distances: Array


class IndexEngine:
    """Searches by a built-in metric."""

    def __init__(self, X: Matrix, name: str) -> None:
        self._name = name
        self.own = rows = Rows(X, name)
        # Scaled rows and counts suit float32, but weights can be of any magnitude.
        self._dtype = np.float64 if rows.metric == WEIGHTED_JACCARD else np.float32
        length = -(-len(rows) // TILE) * TILE
        scales, masses = self._scales_and_masses(rows, 0, len(rows))
        self._index = invert(rows, scales, self._dtype, length, use_block=True)
        self._masses = np.ones(length, self._dtype)
        self._masses[: len(rows)] = masses
        block = self._index.block
        is_cosine = rows.metric == COSINE
        self._reaches = np.sqrt(np.einsum("ij,ij->i", block, block)) if is_cosine else block.sum(1)
        self._signed = rows.metric == COSINE and X.data.min(initial=0) < 0
        self._spare: list[tuple[Scratch, Array]] = []
        self.block_size = max(1, min(1024, (1 << 24) // len(rows)))

    @staticmethod
    def _scales_and_masses(rows: Rows, start: int, stop: int) -> tuple[Array, Array]:
        if rows.metric == COSINE:
            return rows.unit_scales(start, stop), np.full(stop - start, 0.5)
        sizes = rows.sizes[start:stop]
        return np.ones(len(sizes)), np.where(sizes > 0, sizes, 1)  # empty rows score 0 anyway

    def prepare(self, X: MatrixLike) -> Rows:
        """Check queries."""
        return Rows(X, self._name)

    def _scratch(self) -> tuple[Scratch, Array]:
        try:
            return self._spare.pop()
        except IndexError:
            room = len(self.own) + (1 << 15)
            common, sums, tops, scores = (
                np.zeros(size, self._dtype)
                for size in (width_of(self._index), len(self._masses), TILE, room)
            )
            flags, found = np.empty(TILE, np.uint8), np.empty(room, np.int64)
            return Scratch(common, sums, tops, flags, scores, found), np.zeros(
                self.own.matrix.shape[1]
            )

    def search(
        self, queries: Rows, start: int, stop: int, k: int, radius: float, dtype: np.dtype
    ) -> Iterator[Hits]:
        """List at least the `k` nearest rows or, if `k` is 0, those within `radius`."""
        own, index, metric = self.own, self._index, self.own.metric
        least = 1 - radius if metric == COSINE else (1 - radius) / (2 - min(radius, 1))
        span = queries.matrix.indptr[[start, stop]]
        negative = queries.matrix.data[span[0] : span[1]].min(initial=0) < 0
        signed = bool(self._signed or (metric == COSINE and negative))
        scratch, dense = self._scratch()
        found, targets = scratch.found, Targets(index, self._reaches, self._masses, len(own))
        while start < stop:
            offsets = np.zeros(stop - start + 1, np.int64)
            block = queries.vectors(start, stop)
            done = find_candidates(
                metric, block, *self._scales_and_masses(queries, start, stop), targets, signed,
                max(float(least), LOWEST_SCORE), np.empty(k), scratch, offsets,
            )  # fmt: skip
            offsets = offsets[: done + 1]
            distances = np.empty(offsets[-1])
            some_distances(metric, block, own.vectors(), offsets, found, dense, distances)
            yield Hits(offsets, found[: offsets[-1]].copy(), distances.astype(dtype, copy=False))
            start += done
        self._spare.append((scratch, dense))


class _Queries(NamedTuple):
    matrix: Matrix


class BlockEngine:
    """Searches by any matrix function, a block of queries at a time."""

    def __init__(self, X: Matrix, pairwise: Callable[[Matrix, Matrix], Array]) -> None:
        self._pairwise = pairwise
        self.own = _Queries(X)
        self.block_size = max(1, min(X.shape[0] // 2, (1 << 22) // X.shape[0]))

    def prepare(self, X: MatrixLike) -> _Queries:
        """Check queries."""
        return _Queries(as_csr(X, "SparseNeighbors"))

    def search(
        self, queries: _Queries, start: int, stop: int, k: int, radius: float, dtype: np.dtype
    ) -> Iterator[Hits]:
        """List at least the `k` nearest rows or, if `k` is 0, those within `radius`."""
        distances = self._pairwise(queries.matrix[start:stop], self.own.matrix)
        near = distances <= (np.partition(distances, k - 1)[:, k - 1 : k] if k else radius)
        yield Hits(offsets_of(near.sum(axis=1)), near.nonzero()[1], distances[near])
