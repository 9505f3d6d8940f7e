"""Two indexes, each of which rules out most rows roughly and gives the others' exact distances.

`find` answers as an engine does, for as many of the queries as its memory holds, and at least one.
"""

import math

import numpy as np
import numpy.typing as npt

from .._kernels import candidates, ceilings
from .._kernels.candidates import LOWEST_SCORE, Scratch, Targets, find_candidates
from .._kernels.ceilings import COMMON, HEAD, Batch, ByteIndex, fill_index
from .._kernels.cosines import Shortlist, search_cosines
from .._kernels.overlap import COSINE, WEIGHTED_JACCARD, Found, some_distances
from .._kernels.simd import LANES
from .._utils.spans import offsets_of
from .._utils.types import Array
from ..data.matrices import column_counts
from ..metrics._rows import Rows, commonest, invert, width_of
from ._found import nearest

_ROOM = 1 << 15  # for found rows, besides one query's
# Adding a column in full costs as much as postings for this share of the rows. The head is cheaper.
_COMMON_SHARE, _HEAD_SHARE = 0.045, 0.03


def _whole(n: int, step: int) -> int:
    return -(-n // step) * step


def _aligned_zeros(shape: tuple[int, ...], dtype: npt.DTypeLike) -> Array:
    """Make an array that begins with a cache line, so that no lane lies across two."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    memory = np.zeros(size + 64, np.uint8)
    return memory[-memory.ctypes.data % 64 :][:size].view(dtype).reshape(shape)


def _head_width(rows: Rows, common: Array) -> int:
    """Choose how many of the commonest columns are so light that their reach rules rows out."""
    shares = rows.shares(common[: 4 * LANES]).cumsum()[LANES - 1 :: LANES]
    # The first lane saves the most, and is the quickest to tighten a ceiling by.
    return LANES * max(int((shares < 0.07).sum()), int((shares[:1] < 0.14).sum()))


class CeilingFinder:
    """Searches by cosine, through ceilings in 16 bits."""

    @staticmethod
    def suits(rows: Rows) -> bool:
        """Tell whether ceilings would be tight: no value is negative, and few are shared."""
        X = rows.matrix
        length = X.nnz / len(rows)
        shares_few = length <= 256 or length <= min(1024, X.shape[1] / 2)
        return rows.metric == COSINE and shares_few and X.data.min(initial=0) >= 0

    def __init__(self, rows: Rows) -> None:
        self.rows, n = rows, len(rows)
        self._length = _whole(n, ceilings.TILE)
        df, _ = column_counts(rows.matrix)
        columns = commonest(df, _HEAD_SHARE * self._length)
        head, common = np.split(columns, [_head_width(rows, columns)])
        common = common[df[common] > _COMMON_SHARE * self._length]
        busy = df[common].sum() > 8 * n  # only then is a tile read by many queries of a batch
        self._batch_size = min(max(len(common) * n >> 20, 1), len(common) // 4, 64) if busy else 1
        df[head] = df[common] = 0
        starts = offsets_of(df)
        places = np.column_stack([starts[:-1], df])
        places[head, 0], places[head, 1] = np.arange(len(head)), -HEAD
        places[common, 0], places[common, 1] = np.arange(1, len(common) + 1) * self._length, -COMMON
        self._index = ByteIndex(
            columns=places,
            postings=np.empty(starts[-1], np.uint32 if n <= 1 << 24 else np.uint64),
            common=_aligned_zeros(((len(common) + 1) * self._length,), np.uint8),
            head=_aligned_zeros((n, len(head)), np.uint8),
            longest=int(np.diff(rows.matrix.indptr).max()),
        )
        entries = np.empty((3, self._index.longest), np.int64)
        fill_index(rows.vectors(), self._index, places.copy(), entries)
        self._spare: list[tuple[Batch, Shortlist, Array]] = []

    def _workspace(self) -> tuple[Batch, Shortlist, Array]:
        try:
            return self._spare.pop()
        except IndexError:
            size, n = self._batch_size, len(self.rows)
            batch = Batch(
                scales=np.empty(size),
                counts=np.empty((size, 3), np.int64),
                terms=np.empty((size, 3, 0, 3), np.int64),
                head=_aligned_zeros((size, self._index.head.shape[1]), np.uint16),
                ceilings=_aligned_zeros((size, self._length), np.uint16),
                tops=np.zeros((size, _whole(self._length // ceilings.TILE, LANES)), np.uint16),
            )
            rows, chosen = np.empty((2, n), np.int64)
            short = Shortlist(rows, np.empty(n + LANES, np.uint16), chosen)
            return batch, short, np.zeros(self.rows.matrix.shape[1])

    def find(
        self, queries: Rows, start: int, stop: int, k: int, radius: float, dtype: np.dtype
    ) -> Found:
        """Search for the queries from `start` on."""
        block, (batch, short, dense) = queries.vectors(start, stop), self._workspace()
        longest = (block.indptr[1:] - block.indptr[:-1]).max()
        if longest > batch.terms.shape[2]:
            batch = batch._replace(terms=np.empty((self._batch_size, 3, longest, 3), np.int64))
        room = k * (stop - start) or len(self.rows) + _ROOM
        offsets, rows = np.zeros(stop - start + 1, np.int64), np.empty(room, np.int64)
        found = Found(offsets, rows, np.empty(room, dtype))
        done = search_cosines(
            block, self.rows.vectors(), self._index, batch, short, dense, k, radius, found
        )
        self._spare.append((batch, short, dense))
        return Found(offsets[: done + 1], rows[: offsets[done]], found.distances[: offsets[done]])


def _scales_and_masses(rows: Rows, start: int, stop: int) -> tuple[Array, Array]:
    if rows.metric == COSINE:
        return rows.unit_scales(start, stop), np.full(stop - start, 0.5)
    sizes = rows.sizes[start:stop]
    return np.ones(len(sizes)), np.where(sizes > 0, sizes, 1)  # empty rows score 0 anyway


class ScoreFinder:
    """Searches by any built-in metric, through scores in floating point."""

    def __init__(self, rows: Rows) -> None:
        self.rows, is_cosine = rows, rows.metric == COSINE
        # Scaled rows and counts suit float32, but weights can be of any magnitude.
        self._dtype = np.float64 if rows.metric == WEIGHTED_JACCARD else np.float32
        length = _whole(len(rows), candidates.TILE)
        scales, masses = _scales_and_masses(rows, 0, len(rows))
        index = invert(rows, scales, self._dtype, length, use_block=True)
        block = index.block
        reaches = np.sqrt(np.einsum("ij,ij->i", block, block)) if is_cosine else block.sum(1)
        self._targets = Targets(index, reaches, np.ones(length, self._dtype), len(rows))
        self._targets.masses[: len(rows)] = masses
        self._signed = is_cosine and rows.matrix.data.min(initial=0) < 0
        self._spare: list[tuple[Scratch, Array]] = []

    def _workspace(self) -> tuple[Scratch, Array]:
        try:
            return self._spare.pop()
        except IndexError:
            room, tile, targets = len(self.rows) + _ROOM, candidates.TILE, self._targets
            common, sums, tops, scores = (
                np.zeros(size, self._dtype)
                for size in (width_of(targets.postings), len(targets.masses), tile, room)
            )
            flags, rows = np.empty(tile, np.uint8), np.empty(room, np.int64)
            dense = np.zeros(self.rows.matrix.shape[1])
            return Scratch(common, sums, tops, flags, scores, rows), dense

    def find(
        self, queries: Rows, start: int, stop: int, k: int, radius: float, dtype: np.dtype
    ) -> Found:
        """Search for the queries from `start` on."""
        metric, block = self.rows.metric, queries.vectors(start, stop)
        least = 1 - radius if metric == COSINE else (1 - radius) / (2 - min(radius, 1))
        values = block.data[block.indptr[0] : block.indptr[-1]]
        signed = bool(self._signed or (metric == COSINE and values.min(initial=0) < 0))
        scratch, dense = self._workspace()
        offsets = np.zeros(stop - start + 1, np.int64)
        done = find_candidates(
            metric, block, *_scales_and_masses(queries, start, stop), self._targets, signed,
            max(float(least), LOWEST_SCORE), np.empty(k), scratch, offsets,
        )  # fmt: skip
        offsets = offsets[: done + 1]
        rows, distances = scratch.found[: offsets[-1]].copy(), np.empty(offsets[-1])
        some_distances(metric, block, self.rows.vectors(), offsets, rows, dense, distances)
        self._spare.append((scratch, dense))
        found = Found(offsets, rows, distances.astype(dtype, copy=False))
        return nearest(found, k) if k else found
