"""The arithmetic of a batch self-organising map on sparse unit rows."""

from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

import numpy as np
from scipy import sparse

from .._kernels.centres import scale_centres, sum_by_unit, take_out
from .._kernels.products import Sparse, multiply
from .._utils.types import Array
from ..metrics._rows import Rows
from ._centres import (
    Centres,
    aligned_empty,
    column_lengths,
    inverse,
    map_blocks,
    part_of,
    unit_rows,
)

Shape: TypeAlias = tuple[int, int]

# A unit far from all documents still gets a trace of each, and so never divides 0 by 0.
_FAINTEST = 1e-10
# A wide neighbourhood blurs all finer detail, so this many units to a radius are enough.
_UNITS_PER_RADIUS = 1.2
# This share of its own pull. The rest keeps a document in place if no other has any of its terms.
_TAKEN_OUT = 0.99


class Epoch(NamedTuple):
    """The centres on one grid, and how the units of the grid before weigh in them.

    A document at (row, column) of that grid has the weights
    `outer(down[row], across[column]) * factors`.
    """

    centres: Centres
    down: Array
    across: Array
    factors: Array


def _neighbourhood(side: int, before: int, after: int, radius: float) -> Array:
    """Give the Gaussian between two grids that are both laid over `side` units."""
    old, new = ((np.arange(n) + 0.5) * (side / n) for n in (before, after))
    distances = np.minimum(abs(old[:, None] - new) / radius, 10)
    return np.maximum(np.exp(-0.5 * distances**2), _FAINTEST)


class BatchMap:
    """Documents on their way to their units. `units` are on `grid`, which grows to `shape`."""

    def __init__(self, rows: Rows, shape: Shape, n_jobs: int | None) -> None:
        self.shape = self.grid = shape
        self.n_jobs, self.dtype, self.filled = n_jobs, rows.matrix.dtype, rows.sizes > 0
        self.documents = unit_rows(rows, self.dtype)
        by_term = sparse.csr_array(self.documents, shape=rows.matrix.shape).tocsc()
        self.terms = Sparse(by_term.data, by_term.indices, by_term.indptr)
        self.units = np.zeros(len(rows), np.intp)
        self._memory = aligned_empty(by_term.shape[1], shape[0] * shape[1], self.dtype)

    def _product(self, rows: Sparse, table: Array) -> Array:
        out = aligned_empty(len(rows.indptr) - 1, table.shape[1], self.dtype)
        map_blocks(
            lambda block: multiply(part_of(rows, block), table, out[block]),
            rows.indptr,
            table.shape[1],
            self.n_jobs,
        )
        return out

    def train(self, radii: Array, random: np.random.RandomState) -> Iterator[Centres]:
        """Yield the centres after each epoch. Only the latest are valid; the last have `shape`."""
        grids = [*map(self._grid_for, radii[:-1]), self.shape]
        self._spread(grids[0], random)
        for number, (grid, radius) in enumerate(zip(grids, radii, strict=True), 1):
            epoch = self.average(grid, radius)
            if number < len(radii):
                self.move(epoch)
            yield epoch.centres

    def _grid_for(self, radius: float) -> Shape:
        """Give the coarsest grid that can stand for the map under so wide a neighbourhood."""
        if np.count_nonzero(self.filled) < self.shape[0] * self.shape[1]:
            return self.shape  # documents that once shared a unit might never part again
        # With sides that 4 divides, each term's row of the codebook is whole cache lines.
        height, width = (
            min(side, 4 * max(1, round(side * _UNITS_PER_RADIUS / radius / 4)))
            for side in self.shape
        )
        return height, width

    def leading_components(self, random: np.random.RandomState) -> Array:
        """Project the documents on three leading singular vectors, found by subspace iteration."""
        basis = aligned_empty(len(self.units), min(16, len(self.units)), self.dtype)
        basis[:] = random.uniform(-1, 1, basis.shape)
        for _ in range(5):
            loadings = self._product(self.terms, basis)
            basis[:] = np.linalg.qr(self._product(self.documents, loadings))[0]
        loadings = self._product(self.terms, basis)
        squares, vectors = np.linalg.eigh(loadings.T @ loadings)
        leading = (vectors * np.sqrt(abs(squares)))[:, :-4:-1]
        return np.pad(basis @ leading, [(0, 0), (0, 3 - leading.shape[1])]).astype(float)

    def _spread(self, grid: Shape, random: np.random.RandomState) -> None:
        """Spread the documents evenly over `grid`, in the order of their leading components."""
        # Only directions matter. Among those of three vectors, take the plane of the widest spread.
        points = self.leading_components(random)[self.filled]
        points /= np.linalg.norm(points, axis=1, keepdims=True) + 1e-30
        points -= points.sum(axis=0) / max(len(points), 1)
        narrow, wide = (points @ np.linalg.eigh(points.T @ points)[1][:, 1:]).T
        axes = (wide, narrow) if self.shape[0] > self.shape[1] else (narrow, wide)
        row, column = (
            ((axis.argsort(kind="stable").argsort() + 0.5) * side / len(points)).astype(np.intp)
            for axis, side in zip(axes, grid, strict=True)
        )
        self.units[self.filled], self.grid = row * grid[1] + column, grid

    def average(self, grid: Shape, radius: float) -> Epoch:
        """Make each unit of `grid` the mean of the documents round it. It reuses the memory."""
        before, n_terms = self.grid, len(self._memory)
        # The Gaussian separates, so smoothing along each axis in turn gives the neighbourhood.
        down, across = (
            _neighbourhood(*sides, radius).astype(self.dtype)
            for sides in zip(self.shape, before, grid, strict=True)
        )
        sizes = np.bincount(self.units[self.filled], minlength=before[0] * before[1])
        factors = inverse((down.T @ sizes.reshape(before) @ across).ravel()).astype(self.dtype)
        codebook = self._memory.ravel()[: n_terms * len(factors)].reshape(n_terms, -1)
        upward = np.ascontiguousarray(down.T)

        def fill(terms: slice) -> None:
            block = codebook[terms]
            sums = np.empty((len(block), len(sizes)), self.dtype)
            sum_by_unit(part_of(self.terms, terms), self.units, sums)
            half = (sums.reshape(-1, before[1]) @ across).reshape(len(block), before[0], -1)
            np.matmul(upward, half, out=block.reshape(-1, *grid))
            scale_centres(block, factors)

        centres = Centres(codebook, column_lengths(codebook, self.n_jobs, fill))
        return Epoch(centres, down, across, factors)

    def move(self, epoch: Epoch) -> None:
        """Move each document to the unit that is nearest once its own pull is taken out."""
        centres, down, across, factors = epoch
        reach = (_TAKEN_OUT * factors * centres.inverse_lengths).astype(self.dtype)

        def move_block(block: slice) -> None:
            cosines = centres.cosines(part_of(self.documents, block))
            take_out(cosines, self.units[block], down, across, reach, np.empty_like(reach))
            self.units[block] = cosines.argmax(axis=1)

        map_blocks(move_block, self.documents.indptr, len(reach), self.n_jobs)
        self.grid = down.shape[1], across.shape[1]
