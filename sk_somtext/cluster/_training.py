"""The arithmetic of a batch self-organising map on sparse unit rows."""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from sklearn.utils.extmath import randomized_svd

from .._kernels.maps import rate_units, scale_units, sum_by_unit
from .._utils.threads import map_threads
from .._utils.types import Array, Matrix
from ..metrics._rows import Rows

R = TypeVar("R")

# Work is cut into blocks of this many numbers, whatever the number of threads, so that sums come
# out the same. A block fits the processor's cache.
_BLOCK = 1 << 17
# A unit far from all documents still gets a trace of each, and so never divides 0 by 0.
_FAINTEST = 1e-10


def aligned_empty(height: int, width: int, dtype: np.dtype) -> Array:
    """Allocate on the boundary of a cache line, where vector loads are a quarter faster."""
    size = height * width * dtype.itemsize
    memory = np.empty(size + 64, np.uint8)
    start = -memory.ctypes.data % 64
    return memory[start : start + size].view(dtype).reshape(height, width)


def unit_columns(rows: Rows) -> Matrix:
    """Copy the rows, scaled to unit length, in CSC form."""
    columns = rows.matrix.tocsc()
    scales = rows.unit_scales()
    for start in range(0, columns.nnz, _BLOCK):
        columns.data[start : start + _BLOCK] *= scales[columns.indices[start : start + _BLOCK]]
    return columns


def first_units(columns: Matrix, filled: Array, shape: tuple[int, int], random: Any) -> Array:
    """Spread the documents evenly over the grid, in the order of their leading singular vectors."""
    n_components = min(3, *columns.shape)
    left, values, _ = randomized_svd(
        columns, n_components, n_oversamples=13, n_iter=4, random_state=random
    )
    # Only directions matter. Among those of three vectors, take the plane of the widest spread.
    points = np.zeros((np.count_nonzero(filled), 3))
    points[:, :n_components] = (left * values)[filled]
    points /= np.linalg.norm(points, axis=1, keepdims=True) + 1e-30
    points -= points.sum(axis=0) / max(len(points), 1)
    narrow, wide = (points @ np.linalg.eigh(points.T @ points)[1][:, 1:]).T
    axes = (wide, narrow) if shape[0] > shape[1] else (narrow, wide)
    row, column = (
        ((axis.argsort(kind="stable").argsort() + 0.5) * side / len(points)).astype(np.intp)
        for axis, side in zip(axes, shape, strict=True)
    )
    units = np.zeros(len(filled), np.intp)
    units[filled] = row * shape[1] + column
    return units


def _neighbourhood(side: int, radius: float, dtype: Any) -> Array:
    steps = np.arange(side)
    distances = np.minimum(abs(steps[:, None] - steps) / radius, 10)
    return np.maximum(np.exp(-0.5 * distances**2), _FAINTEST).astype(dtype)


def update_codebook(
    codebook: Array,
    columns: Matrix,
    units: Array,
    filled: Array,
    shape: tuple[int, int],
    radius: float,
    n_jobs: int | None,
) -> Array:
    """Make each unit the mean of the documents round it. Returns 1 / each unit's length."""
    n_terms, n_units = codebook.shape
    # The Gaussian separates, so smoothing along each axis in turn gives the whole neighbourhood.
    down, across = (_neighbourhood(side, radius, codebook.dtype) for side in shape)
    weights = (down @ np.bincount(units[filled], minlength=n_units).reshape(shape) @ across).ravel()
    factors = _inverse(weights).astype(codebook.dtype)
    step = _BLOCK // n_units + 1

    def update(start: int) -> Array:
        block, squares = codebook[start : start + step], np.zeros(n_units)
        sum_by_unit(columns.data, columns.indices, columns.indptr[start:], units, block)
        grids = block.reshape(-1, *shape)
        np.matmul(down, (block.reshape(-1, shape[1]) @ across).reshape(grids.shape), out=grids)
        scale_units(block, factors, squares)
        return squares

    return _inverse(np.sqrt(sum(map_threads(update, range(0, n_terms, step), n_jobs))))


def _inverse(values: Array) -> Array:
    return np.divide(1, values, out=np.zeros(len(values)), where=values > 0)


def map_cosines(
    function: Callable[[Array, slice], R],
    rows: Rows,
    codebook: Array,
    inverse_lengths: Array,
    n_jobs: int | None,
) -> list[R]:
    """Call `function(cosines, documents)` on blocks of the documents' cosines with the units."""
    scales, step = rows.unit_scales(), _BLOCK // codebook.shape[1] + 1

    def rate(start: int) -> R:
        stop = min(start + step, len(rows))
        cosines = aligned_empty(stop - start, codebook.shape[1], codebook.dtype)
        rate_units(*rows.arrays(start, stop), scales[start:], codebook, inverse_lengths, cosines)
        return function(cosines, slice(start, stop))

    return list(map_threads(rate, range(0, max(len(rows), 1), step), n_jobs))
