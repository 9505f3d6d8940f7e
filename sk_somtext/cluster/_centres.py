"""Centres, held so that a sparse document meets all of them at once."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np

from .._kernels.centres import add_squares, scale_centres, scale_documents
from .._kernels.products import Sparse, multiply
from .._utils.threads import map_threads
from .._utils.types import Array
from ..metrics._rows import Rows

R = TypeVar("R")

MAX_TABLE_BYTES = 2 << 30
# Terms are cut into blocks of this many numbers, whatever the number of threads, so that sums come
# out the same. A block fits the processor's cache.
BLOCK = 1 << 17
# Documents are also cut after this many entries, to keep threads even and Ctrl-C prompt.
_ENTRIES = 1 << 17


def aligned_empty(height: int, width: int, dtype: np.dtype) -> Array:
    """Allocate on the boundary of a cache line, where vector loads are a quarter faster."""
    size = height * width * dtype.itemsize
    memory = np.empty(size + 64, np.uint8)
    start = -memory.ctypes.data % 64
    return memory[start : start + size].view(dtype).reshape(height, width)


def check_table_size(rows: Rows, n_centres: int, subject: str, remedy: str) -> None:
    """Refuse centres that would take too much memory."""
    n_terms = rows.matrix.shape[1]
    size = n_centres * n_terms * rows.matrix.dtype.itemsize
    if size > MAX_TABLE_BYTES:
        raise ValueError(
            f"{subject} over {n_terms:,} terms needs a codebook of {size / 2**30:,.1f} GiB, and "
            f"the limit is {MAX_TABLE_BYTES >> 30} GiB. Use {remedy}, fewer terms (max_features "
            "or min_df), or dtype=np.float32."
        )


def inverse(values: Array) -> Array:
    """Give 1 / each value, and 0 for 0."""
    return np.divide(1, values, out=np.zeros(len(values)), where=values > 0)


def distances_of(cosines: Array) -> Array:
    """Turn cosines into distances."""
    return np.clip(1 - cosines, 0, 2)


def unit_rows(rows: Rows, dtype: np.dtype, block: slice | None = None) -> Sparse:
    """Give all rows, or a block of them, at unit length."""
    start, stop = (block.start, block.stop) if block else (0, len(rows))
    given = Sparse(*rows.arrays(start, stop))
    first, last = given.indptr[0], given.indptr[-1]
    data = np.empty(last - first, dtype)
    scale_documents(given, rows.unit_scales(start, stop), data)
    return Sparse(data, given.indices[first:last], given.indptr - first)


def part_of(rows: Sparse, block: slice) -> Sparse:
    """Give a block of rows, without a copy."""
    return Sparse(rows.data, rows.indices, rows.indptr[block.start : block.stop + 1])


def map_blocks(
    function: Callable[[slice], R], indptr: Array, width: int, n_jobs: int | None
) -> list[R]:
    """Call `function` on blocks of rows, each of which gives `width` numbers a row."""
    n_rows = len(indptr) - 1
    step = min(BLOCK // width, _ENTRIES * n_rows // max(int(indptr[-1]), 1)) + 1
    if n_rows <= step:
        return [function(slice(0, n_rows))]
    blocks = (slice(start, min(start + step, n_rows)) for start in range(0, n_rows, step))
    return list(map_threads(function, blocks, n_jobs))


def column_lengths(
    table: Array, n_jobs: int | None = None, fill: Callable[[slice], None] | None = None
) -> Array:
    """Measure the centres. `fill(terms)` can write each block first, which spares a pass."""
    step = BLOCK // table.shape[1] + 1

    def measure(start: int) -> Array:
        terms, squares = slice(start, min(start + step, len(table))), np.zeros(table.shape[1])
        if fill:
            fill(terms)
        add_squares(table[terms], squares)
        return squares

    return np.sqrt(sum(map_threads(measure, range(0, len(table), step), n_jobs)))


class Centres:
    """A codebook of terms x centres, which must not change from now on, and its lengths."""

    def __init__(self, codebook: Array, lengths: Array | None = None) -> None:
        self.codebook = codebook
        self.inverse_lengths = inverse(column_lengths(codebook) if lengths is None else lengths)

    def cosines(self, documents: Sparse) -> Array:
        """Rate documents of unit length, and of the codebook's dtype, against all centres."""
        codebook = self.codebook
        cosines = np.empty((len(documents.indptr) - 1, codebook.shape[1]), codebook.dtype)
        multiply(documents, codebook, cosines)
        scale_centres(cosines, self.inverse_lengths)
        return cosines

    def map_cosines(
        self, function: Callable[[Array], Array], rows: Rows, n_jobs: int | None
    ) -> Array:
        """Call `function` on blocks of the documents' cosines, and join the results."""

        def rate(block: slice) -> Array:
            return function(self.cosines(unit_rows(rows, self.codebook.dtype, block)))

        return np.concatenate(map_blocks(rate, rows.matrix.indptr, self.codebook.shape[1], n_jobs))

    def nearest(self, rows: Rows, n_jobs: int | None) -> Array:
        """Give each document's nearest centre, and -1 for an empty one."""
        labels = self.map_cosines(lambda cosines: cosines.argmax(axis=1), rows, n_jobs)
        labels[rows.sizes == 0] = -1
        return labels

    def ranking(self, rows: Rows, n_jobs: int | None) -> tuple[Array, Array, Array]:
        """Give what `nearest` gives, the distance to it (0 if there is none), and the runner-up."""

        def rank(cosines: Array) -> Array:
            best = np.arange(len(cosines)), cosines.argmax(axis=1)
            distances, cosines[best] = distances_of(cosines[best]), -np.inf
            return np.column_stack([best[1], distances, cosines.argmax(axis=1)])

        found = self.map_cosines(rank, rows, n_jobs)
        found[rows.sizes == 0] = -1, 0, -1
        return found[:, 0].astype(np.intp), found[:, 1], found[:, 2].astype(np.intp)
