"""The arithmetic of a batch self-organising map on sparse unit rows."""

import numpy as np
from scipy import sparse
from sklearn.utils.extmath import randomized_svd

from .._kernels.centres import sum_by_unit
from .._utils.threads import map_threads
from .._utils.types import Array
from ..metrics._rows import Rows
from ._centres import BLOCK, inverse

# A unit far from all documents still gets a trace of each, and so never divides 0 by 0.
_FAINTEST = 1e-10


def unit_columns(rows: Rows) -> sparse.csc_array:
    """Copy the rows, scaled to unit length, in CSC form."""
    columns = sparse.csc_array(rows.matrix)
    scales = rows.unit_scales()
    for start in range(0, columns.nnz, BLOCK):
        columns.data[start : start + BLOCK] *= scales[columns.indices[start : start + BLOCK]]
    return columns


def first_units(
    columns: sparse.csc_array, filled: Array, shape: tuple[int, int], random: np.random.RandomState
) -> Array:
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


def _neighbourhood(side: int, radius: float, dtype: np.dtype) -> Array:
    steps = np.arange(side)
    distances = np.minimum(abs(steps[:, None] - steps) / radius, 10)
    return np.maximum(np.exp(-0.5 * distances**2), _FAINTEST).astype(dtype)


def update_codebook(
    codebook: Array,
    columns: sparse.csc_array,
    units: Array,
    filled: Array,
    shape: tuple[int, int],
    radius: float,
    n_jobs: int | None,
) -> None:
    """Make each unit the mean of the documents round it."""
    n_terms, n_units = codebook.shape
    # The Gaussian separates, so smoothing along each axis in turn gives the whole neighbourhood.
    down, across = (_neighbourhood(side, radius, codebook.dtype) for side in shape)
    weights = (down @ np.bincount(units[filled], minlength=n_units).reshape(shape) @ across).ravel()
    factors = inverse(weights).astype(codebook.dtype)
    step = BLOCK // n_units + 1

    def update(start: int) -> None:
        block = codebook[start : start + step]
        sum_by_unit(columns.data, columns.indices, columns.indptr[start:], units, block)
        grids = block.reshape(-1, *shape)
        np.matmul(down, (block.reshape(-1, shape[1]) @ across).reshape(grids.shape), out=grids)
        block *= factors

    list(map_threads(update, range(0, n_terms, step), n_jobs))
