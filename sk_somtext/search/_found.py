"""Ordering, cutting and joining what a search has found."""

import numpy as np

from .._kernels.overlap import Found
from .._utils.spans import offsets_of
from .._utils.types import Array


def queries_of(found: Found) -> Array:
    """Give the query that each row was found for."""
    counts = found.offsets[1:] - found.offsets[:-1]
    return np.arange(len(counts)).repeat(counts)


def _reordered(found: Found, *keys: Array) -> Found:
    # A block has few queries, and NumPy sorts 16 bits by radix.
    order = np.lexsort((*keys, queries_of(found).astype(np.uint16)))
    return Found(found.offsets, found.rows[order], found.distances[order])


def by_row(found: Found) -> Found:
    """Order each query's rows by their number."""
    return _reordered(found, found.rows)


def by_distance(found: Found) -> Found:
    """Order each query's rows by distance. Ties stay in their order."""
    return _reordered(found, found.distances)


def nearest(found: Found, k: int) -> Found:
    """Keep the `k` nearest rows of each query, in order. Ties go to the one listed first."""
    offsets, rows, distances = by_distance(found)
    kept = (offsets[:-1, None] + np.arange(k)).ravel()
    return Found(np.arange(len(offsets)) * k, rows[kept], distances[kept])


def select(found: Found, mask: Array) -> Found:
    """Keep the rows that `mask` marks."""
    kept = mask.nonzero()[0]
    return Found(kept.searchsorted(found.offsets), found.rows[kept], found.distances[kept])


def joined(parts: list[Found], dtype: np.dtype) -> Found:
    """Join what was found for consecutive blocks of queries."""
    if len(parts) == 1:
        return parts[0]
    nothing = Found(np.zeros(1, np.int64), np.empty(0, np.int64), np.empty(0, dtype))
    offsets, rows, distances = zip(nothing, *parts, strict=True)
    counts = np.concatenate([each[1:] - each[:-1] for each in offsets])
    return Found(offsets_of(counts), np.concatenate(rows), np.concatenate(distances))
