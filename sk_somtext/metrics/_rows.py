"""Matrices made ready for one of the built-in metrics, and their inverted index."""

import copy
from typing import Self

import numpy as np
import numpy.typing as npt

from .._kernels.overlap import (
    COSINE,
    JACCARD,
    WEIGHTED_JACCARD,
    Postings,
    Vectors,
    build_index,
    find_originals,
    row_sizes,
)
from .._utils.spans import offsets_of
from .._utils.types import Array, MatrixLike
from ..data.matrices import as_csr, column_counts, make_csr, with_data

CODES = {"cosine": COSINE, "jaccard": JACCARD, "weighted_jaccard": WEIGHTED_JACCARD}
_ALWAYS_NARROW = 1 << 16  # columns


class Rows:
    """A checked matrix, with the size of each row."""

    def __init__(self, X: MatrixLike, name: str) -> None:
        self.metric = CODES[name]
        self.matrix = X = as_csr(X, f"the {name} metric", non_negative=name == "weighted_jaccard")
        self.sizes = self._measure()
        if self.metric == JACCARD or X.nnz == 0:
            return
        filled = self.sizes[X.indptr[1:] > X.indptr[:-1]]
        if filled.min() > 1e-140 and filled.max() < 1e140:
            return
        if self.metric == WEIGHTED_JACCARD:
            if filled.max() > 1e280:
                raise ValueError("A row sums to more than 1e280. Scale the whole matrix down.")
            return
        # Products would overflow or underflow. Scaling rows by powers of two changes no cosine.
        lengths = np.diff(X.indptr)
        largest = np.maximum.reduceat(abs(X.data), X.indptr[:-1][lengths > 0])
        exponents = np.frexp(largest)[1].repeat(lengths[lengths > 0])
        self.matrix = with_data(X, np.ldexp(X.data, -exponents))
        self.sizes = self._measure()

    def _measure(self) -> Array:
        sizes = np.empty(self.matrix.shape[0])
        row_sizes(self.metric, self.matrix.data, self.matrix.indptr, sizes)
        return sizes

    def __len__(self) -> int:
        return len(self.sizes)

    def unit_scales(self, start: int = 0, stop: int | None = None) -> Array:
        """Give the factors that scale cosine rows to unit length. An empty row has 1."""
        sizes = self.sizes[start:stop]
        return 1 / np.sqrt(np.where(sizes > 0, sizes, 1))

    def arrays(self, start: int, stop: int) -> tuple[Array, Array, Array]:
        """Give a range of rows as kernels take it."""
        return self.matrix.data, self.matrix.indices, self.matrix.indptr[start : stop + 1]

    def vectors(self, start: int = 0, stop: int | None = None) -> Vectors:
        """Give a range of rows with their sizes."""
        stop = len(self) if stop is None else stop
        return Vectors(*self.arrays(start, stop), self.sizes[start:stop])

    def take(self, chosen: Array | slice) -> Self:
        """Give some of the rows."""
        part = copy.copy(self)
        part.matrix, part.sizes = self.matrix[chosen], self.sizes[chosen]
        return part

    def narrowed(self, columns: Array) -> Self:
        """Keep the entries in `columns`, in memory that follows the entries, and keep the sizes.

        That changes no distance to a row whose entries all lie in those columns.
        """
        X, part = self.matrix, copy.copy(self)
        places = columns.searchsorted(X.indices)
        kept = columns.take(places, mode="clip") == X.indices
        part.matrix = make_csr(X.data[kept], places[kept], offsets_of(kept)[X.indptr], len(columns))
        return part

    def few_columns(self, other_entries: int = 0) -> Array | None:
        """List the columns in use, if an array over all columns would outweigh the entries."""
        X = self.matrix
        is_wide = X.shape[1] > 2 * (X.nnz + other_entries) + _ALWAYS_NARROW
        return np.union1d(X.indices, [0]) if is_wide else None

    def originals(self) -> Array:
        """Give for each row the first one that the metric cannot tell from it."""
        table, out = np.full(2 << len(self).bit_length(), -1), np.empty(len(self), np.int64)
        find_originals(self.metric, self.vectors(), table, out)
        return out

    def shares(self, columns: Array) -> Array:
        """Estimate the part of the average row's size that lies in each of `columns`."""
        step = len(self) // 1000 + 1
        sample, sizes = self.matrix[::step][:, columns].astype(np.float64), self.sizes[::step]
        parts = sample.data**2 if self.metric == COSINE else sample.data
        parts = parts / sizes.repeat(np.diff(sample.indptr))
        return np.bincount(sample.indices, parts, len(columns)) / len(sizes)


def commonest(df: Array, least: float) -> Array:
    """List the columns with more than `least` entries, the commonest first."""
    common = (df > least).nonzero()[0]
    return common[(-df[common]).argsort(kind="stable")]


def _common_columns(df: Array, rows: Rows) -> tuple[Array, int]:
    """Choose the columns that are quicker to hold in full than as postings, and a padded width."""
    X, n = rows.matrix, max(len(rows), 1)
    common = commonest(df, 0.02 * n)
    if rows.metric == JACCARD:
        # A pass over the bits of 128 columns costs about as much as 0.4 postings a row.
        postings = np.add.reduceat((df[common] / n) ** 2, np.arange(0, len(common), 128))
        width = 128 * min(int(np.count_nonzero(postings > 0.4)), X.nnz // (2 * n))
        return common[:width], width
    # Bounds on the block prune well while it holds a small part of the average row's size.
    light = int(np.count_nonzero(rows.shares(common[:256]).cumsum() < 0.065))
    width = min(light, 2 * X.nnz // n) // 16 * 16
    return common[:width], width


def invert(
    rows: Rows, scales: Array, dtype: npt.DTypeLike, length: int, *, use_block: bool
) -> Postings:
    """Index scaled rows by column. What is held in full is padded to `length` rows."""
    X, binary = rows.matrix, rows.metric == JACCARD
    df, _ = column_counts(X)
    common, width = _common_columns(df, rows) if binary or use_block else (df[:0], 0)
    df[common] = 0
    starts = offsets_of(df)
    index = Postings(
        slots=np.full(X.shape[1], -1, np.int32),
        starts=starts,
        rows=np.empty(starts[-1], np.uint32),
        weights=np.empty(0 if binary else starts[-1], dtype),
        bits=np.zeros((width // 32 if binary else 0, length), np.uint32),
        block=np.zeros((length, 0 if binary else width), dtype),
    )
    index.slots[common] = np.arange(len(common))
    build_index(rows.vectors(), scales, starts.copy(), index)
    return index


def width_of(index: Postings) -> int:
    """Count the slots for common columns."""
    return 32 * len(index.bits) + index.block.shape[1]
