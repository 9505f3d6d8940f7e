"""What `SparseNeighbors` searches with: an index for a built-in metric, or a user's function."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from .._kernels.overlap import Found
from .._utils.spans import offsets_of
from .._utils.types import Array, Matrix, MatrixLike
from ..data.matrices import as_csr
from ..metrics._rows import Rows
from ._finders import CeilingFinder, ScoreFinder
from ._found import by_row, nearest

# Copies are merged once the average entry is in this many identical rows.
_MANY_COPIES = 8


class Queries(NamedTuple):
    """Checked queries, and `search(start, stop, k, radius, dtype)` for a block of them.

    That yields what is found for consecutive parts of the block: each query's `k` nearest rows in
    order or, if `k` is 0, at least those within `radius`, in order of row.
    """

    matrix: Matrix
    search: Callable[[int, int, int, float, np.dtype], Iterator[Found]]


class _Copies:
    """The groups of identical rows, in order of their first."""

    def __init__(self, originals: Array, counts: Array) -> None:
        self.firsts = counts.nonzero()[0]
        self._counts = counts[self.firsts]
        self._starts, self._rows = offsets_of(self._counts), originals.argsort(kind="stable")

    def expand(self, found: Found, k: int) -> Found:
        """Turn groups that were found into their rows."""
        counts = np.minimum(self._counts[found.rows], k or len(self._rows))
        starts = offsets_of(counts)
        places = np.arange(starts[-1]) + (self._starts[found.rows] - starts[:-1]).repeat(counts)
        found = Found(starts[found.offsets], self._rows[places], found.distances.repeat(counts))
        return nearest(by_row(found), k) if k else by_row(found)


def _many_copies(rows: Rows) -> _Copies | None:
    """Find identical rows, if they are so many that comparing each would slow a search."""
    originals = rows.originals()
    counts = np.bincount(originals, minlength=len(rows))
    work = (counts.astype(np.float64) ** 2 * np.diff(rows.matrix.indptr)).sum()
    return _Copies(originals, counts) if work > _MANY_COPIES * rows.matrix.nnz else None


class IndexEngine:
    """Searches by a built-in metric, among the distinct rows and in the columns that they use."""

    def __init__(self, X: Matrix, name: str) -> None:
        self._name = name
        self._rows = rows = Rows(X, name)
        self.matrix = rows.matrix
        # Ctrl-C waits for a block, and at worst each of its queries reads every row and entry.
        self.block_size = max(1, min(1024, (1 << 31) // (64 * len(rows) + X.nnz)))
        self._copies = _many_copies(rows)
        if self._copies is not None:
            rows = rows.take(self._copies.firsts)
        self._columns = rows.few_columns()
        if self._columns is not None:
            rows = rows.narrowed(self._columns)
        self._finder = CeilingFinder(rows) if CeilingFinder.suits(rows) else ScoreFinder(rows)

    def prepare(self, X: MatrixLike | None) -> Queries:
        """Check queries, which are by default the indexed rows."""
        rows = self._rows if X is None else Rows(X, self._name)
        return Queries(rows.matrix, partial(self._search, rows))

    def _search(
        self, queries: Rows, start: int, stop: int, k: int, radius: float, dtype: np.dtype
    ) -> Iterator[Found]:
        if self._columns is not None:
            queries = queries.take(slice(start, stop)).narrowed(self._columns)
            start, stop = 0, len(queries)
        finder = self._finder
        while start < stop:
            found = finder.find(queries, start, stop, min(k, len(finder.rows)), radius, dtype)
            start += len(found.offsets) - 1
            yield found if self._copies is None else self._copies.expand(found, k)


class BlockEngine:
    """Searches by any matrix function, a block of queries at a time."""

    def __init__(self, X: Matrix, pairwise: Callable[[Matrix, Matrix], Array]) -> None:
        self._pairwise = pairwise
        self.matrix = X
        self.block_size = max(1, min(X.shape[0] // 2, (1 << 22) // X.shape[0]))

    def prepare(self, X: MatrixLike | None) -> Queries:
        """Check queries, which are by default the fitted rows."""
        matrix = self.matrix if X is None else as_csr(X, "SparseNeighbors")
        return Queries(matrix, partial(self._search, matrix))

    def _search(
        self, queries: Matrix, start: int, stop: int, k: int, radius: float, dtype: np.dtype
    ) -> Iterator[Found]:
        distances = self._pairwise(queries[start:stop], self.matrix)
        near = distances <= (np.partition(distances, k - 1)[:, k - 1 : k] if k else radius)
        found = Found(offsets_of(near.sum(axis=1)), near.nonzero()[1], distances[near])
        yield nearest(found, k) if k else found
