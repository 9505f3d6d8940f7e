"""What `SparseNeighbors` searches with: an index for a built-in metric, or a user's function.

An engine's `search` yields what it finds for consecutive parts of a block of queries. That is each
query's `k` nearest rows in order or, if `k` is 0, at least those within `radius`, in order of row.
"""

from collections.abc import Callable, Iterator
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


class _Copies:
    """The groups of identical rows, in order of their first."""

    def __init__(self, originals: Array, counts: Array) -> None:
        self.firsts = counts.nonzero()[0]
        self._counts = counts[self.firsts]
        self._starts, self._rows = offsets_of(self._counts), originals.argsort(kind="stable")

    def expand(self, found: Found, k: int) -> Found:
        """Turn groups that were found into their rows."""
        counts = self._counts[found.rows].clip(max=k or None)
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
        self.own = rows = Rows(X, name)
        self.block_size = max(1, min(1024, (1 << 25) // len(rows)))
        self._copies = _many_copies(rows)
        if self._copies is not None:
            rows = rows.take(self._copies.firsts)
        self._columns = rows.few_columns()
        if self._columns is not None:
            rows = rows.narrowed(self._columns)
        self._finder = CeilingFinder(rows) if CeilingFinder.suits(rows) else ScoreFinder(rows)

    def prepare(self, X: MatrixLike) -> Rows:
        """Check queries."""
        return Rows(X, self._name)

    def search(
        self, queries: Rows, start: int, stop: int, k: int, radius: float, dtype: np.dtype
    ) -> Iterator[Found]:
        """Search for the queries from `start` to `stop`."""
        if self._columns is not None:
            queries = queries.take(slice(start, stop)).narrowed(self._columns)
            start, stop = 0, len(queries)
        finder = self._finder
        while start < stop:
            found = finder.find(queries, start, stop, min(k, len(finder.rows)), radius, dtype)
            start += len(found.offsets) - 1
            yield found if self._copies is None else self._copies.expand(found, k)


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
    ) -> Iterator[Found]:
        """Search for the queries from `start` to `stop`."""
        distances = self._pairwise(queries.matrix[start:stop], self.own.matrix)
        near = distances <= (np.partition(distances, k - 1)[:, k - 1 : k] if k else radius)
        found = Found(offsets_of(near.sum(axis=1)), near.nonzero()[1], distances[near])
        yield nearest(found, k) if k else found
