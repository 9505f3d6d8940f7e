"""Matrices made ready for one of the built-in metrics, and their inverted index."""

import numpy as np
import numpy.typing as npt

from .._kernels.overlap import (
    COSINE,
    JACCARD,
    WEIGHTED_JACCARD,
    Postings,
    Vectors,
    build_index,
    row_sizes,
)
from .._utils.spans import offsets_of
from .._utils.types import Array, MatrixLike
from ..data.matrices import as_csr, column_counts, with_data

CODES = {"cosine": COSINE, "jaccard": JACCARD, "weighted_jaccard": WEIGHTED_JACCARD}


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


def _common_columns(df: Array, rows: Rows) -> tuple[Array, int]:
    """Choose the columns that are quicker to hold in full than as postings, and a padded width."""
    X, n = rows.matrix, max(len(rows), 1)
    common = (df > 0.02 * n).nonzero()[0]
    common = common[(-df[common]).argsort(kind="stable")]
    if rows.metric == JACCARD:
        # A pass over the bits of 128 columns costs about as much as 0.4 postings a row.
        postings = np.add.reduceat((df[common] / n) ** 2, np.arange(0, len(common), 128))
        width = 128 * min(int(np.count_nonzero(postings > 0.4)), X.nnz // (2 * n))
        return common[:width], width
    # Bounds on the block prune well while it holds a small part of the average row's size.
    step = n // 1000 + 1
    sample, sizes = X[::step][:, common[:256]].astype(np.float64), rows.sizes[::step]
    shares = (sample.power(2) if rows.metric == COSINE else sample).T @ (1 / (sizes + 1e-300))
    width = (
        min(int(np.count_nonzero(shares.cumsum() < 0.065 * len(sizes))), 2 * X.nnz // n) // 16 * 16
    )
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
