"""Centres, held so that a sparse document meets all of them at once."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np

from .._kernels.centres import add_squares, rate_units
from .._utils.threads import map_threads
from .._utils.types import Array
from ..metrics._rows import Rows

R = TypeVar("R")

# Work is cut into blocks of this many numbers, whatever the number of threads, so that sums come
# out the same. A block fits the processor's cache.
BLOCK = 1 << 17


def aligned_empty(height: int, width: int, dtype: np.dtype) -> Array:
    """Allocate on the boundary of a cache line, where vector loads are a quarter faster."""
    size = height * width * dtype.itemsize
    memory = np.empty(size + 64, np.uint8)
    start = -memory.ctypes.data % 64
    return memory[start : start + size].view(dtype).reshape(height, width)


def inverse(values: Array) -> Array:
    """Give 1 / each value, and 0 for 0."""
    return np.divide(1, values, out=np.zeros(len(values)), where=values > 0)


class Centres:
    """A codebook of terms x centres, which nothing may change from now on, and its lengths."""

    def __init__(self, codebook: Array) -> None:
        self.codebook = codebook
        step, squares = BLOCK // codebook.shape[1] + 1, np.zeros(codebook.shape[1])
        for start in range(0, len(codebook), step):
            part = np.zeros_like(squares)
            add_squares(codebook[start : start + step], part)
            squares += part
        self.inverse_lengths = inverse(np.sqrt(squares))

    def map_cosines(
        self, function: Callable[[Array, slice], R], rows: Rows, n_jobs: int | None
    ) -> list[R]:
        """Call `function(cosines, documents)` on blocks of the documents' cosines."""
        codebook, scales = self.codebook, rows.unit_scales()
        step = BLOCK // codebook.shape[1] + 1

        def rate(start: int) -> R:
            stop = min(start + step, len(rows))
            cosines = aligned_empty(stop - start, codebook.shape[1], codebook.dtype)
            arrays = rows.arrays(start, stop)
            rate_units(*arrays, scales[start:], codebook, self.inverse_lengths, cosines)
            return function(cosines, slice(start, stop))

        return list(map_threads(rate, range(0, max(len(rows), 1), step), n_jobs))

    def nearest(self, rows: Rows, n_jobs: int | None) -> Array:
        """Give each document's nearest centre, and -1 for an empty one."""
        labels = np.concatenate(self.map_cosines(lambda c, _: c.argmax(axis=1), rows, n_jobs))
        labels[rows.sizes == 0] = -1
        return labels


def distances_of(cosines: Array) -> Array:
    """Turn cosines into distances."""
    return np.clip(1 - cosines, 0, 2)
