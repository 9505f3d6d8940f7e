"""Exact search by cosine, which works out the distances only of rows whose ceiling is high."""

from typing import NamedTuple, cast

import numpy as np

from .ceilings import TILE, Batch, ByteIndex, add_rare, needed, plan, set_common, tighten
from .jit import Array, count_bits, inlined, kernel, lowest_bit, prefetch, u
from .overlap import COSINE, Found, Vectors, distance_to, spread, wipe
from .simd import LANES, at_least, load, repeated, store

# As NumPy's numbers, they spare numba from compiling the kernels again for each constant.
_NONE, _ABOVE_ALL = cast(int, np.int64(0)), cast(int, np.int64(65535))
_MARGIN = 1e-6  # more than rounding to float32 moves a distance


class Shortlist(NamedTuple):
    """The rows that look near to one query."""

    rows: Array
    ceilings: Array  # tightened, with a lane to spare
    chosen: Array  # those rows whose distance is worked out next


@kernel
def _reached_by(values: Array, count: int, k: int) -> int:
    """Give about the highest number, of at least 1, that `k` of the first `count` values reach."""
    found = 0
    for bit in range(15, 3, -1):
        reached = 0
        for at in range(0, count, LANES):
            flags = at_least(load(values, at), repeated(found | 1 << bit))
            reached += count_bits(flags) + count_bits(flags >> u(32))
        found |= (reached >= k) << bit
    return max(found, 1)


@kernel
def _extend(
    index: ByteIndex, batch: Batch, member: int, low: int, high: int, short: Shortlist, old: int
) -> int:
    """Add the rows with a ceiling from `low` to below `high` to the `old` ones; count them all."""
    ceilings, tops, rows, count = batch.ceilings[member], batch.tops[member], short.rows, old
    width = index.head.shape[1]
    for first in range(0, len(tops) if low < high else 0, LANES):
        tiles = at_least(load(tops, first), repeated(low))
        while tiles:
            start = (first + lowest_bit(tiles)) * TILE
            tiles &= tiles - u(1)
            for at in range(start, start + TILE, LANES):
                values = load(ceilings, at)
                flags = at_least(values, repeated(low)) & ~at_least(values, repeated(high))
                while flags:
                    row = rows[u(count)] = at + lowest_bit(flags)
                    for line in range(0, width, 64):
                        prefetch(index.head, u(row * width + line))
                    flags &= flags - u(1)
                    count += 1
    for i in range(old, count):
        short.ceilings[u(i)] = tighten(index, batch, member, rows[u(i)])
    store(short.ceilings, count, repeated(0))
    return count


@inlined
def _choose(short: Shortlist, count: int, low: int, high: int, vectors: Vectors) -> int:
    """Choose the listed rows with a ceiling from `low` to below `high`, and start to fetch them."""
    chosen = 0
    for i in range(count):
        short.chosen[u(chosen)] = short.rows[i]
        chosen += (short.ceilings[i] >= low) & (short.ceilings[i] < high)
    for i in range(min(chosen, 32)):
        row = u(short.chosen[i])
        start, stop = vectors.indptr[row], vectors.indptr[row + u(1)]
        prefetch(vectors.sizes, row)
        for at in range(start, min(stop, start + 128), 16):
            prefetch(vectors.data, u(at))
            prefetch(vectors.indices, u(at))
    return chosen


@inlined
def _is_after(distance: float, row: int, other_distance: float, other_row: int) -> bool:
    return (distance > other_distance) | ((distance == other_distance) & (row > other_row))


@kernel
def _offer(distances: Array, rows: Array, size: int, distance: float, row: int) -> None:
    """Let a row take the place of the last one, on top of the heap, unless it comes after that."""
    if _is_after(distance, row, distances[0], rows[0]):
        return
    at, child = u(0), u(1)
    while child < u(size):
        other = min(child + u(1), u(size - 1))
        child += u(_is_after(distances[other], rows[other], distances[child], rows[child]))
        if not _is_after(distances[child], rows[child], distance, row):
            break
        distances[at], rows[at] = distances[child], rows[child]
        at, child = child, child + child + u(1)
    distances[at], rows[at] = distance, row


@inlined
def _nearest(
    vectors: Vectors,
    index: ByteIndex,
    batch: Batch,
    member: int,
    short: Shortlist,
    dense: Array,
    size: float,
    distances: Array,
    rows: Array,
) -> None:
    """Fill `distances` and `rows` with one query's nearest, in order."""
    ceilings, number, k = batch.ceilings[member], distances.dtype.type, len(rows)
    for i in range(k):
        distances[i], rows[i] = np.inf, 0
    # Rows are listed from the highest ceilings down, until k of them stay higher when tightened.
    sample = batch.tops[member] if len(ceilings) >= 2 * k * TILE else ceilings
    listed, step, count, low = _ABOVE_ALL, _reached_by(sample, len(sample), k), _NONE, 1
    while low < listed:
        count, listed = _extend(index, batch, member, step, listed, short, count), step
        low = _reached_by(short.ceilings, count, k)
        step = max(low, listed - (listed >> 3) - 256)
    # The distances of those k then tell which others could be as near.
    high = _ABOVE_ALL
    for _ in range(2):
        count = _extend(index, batch, member, low, listed, short, count)
        for i in range(_choose(short, count, low, high, vectors)):
            row = short.chosen[i]
            _offer(distances, rows, k, number(distance_to(COSINE, dense, size, vectors, row)), row)
        low, high = needed(batch, member, 1 - _MARGIN - distances[0]), low
    for row in range(len(vectors.sizes)):  # those with a ceiling of 0 are at 1 or more
        if not _is_after(distances[0], rows[0], 1, row):
            break
        if ceilings[row] == 0:
            _offer(distances, rows, k, number(distance_to(COSINE, dense, size, vectors, row)), row)
    for last in range(k - 1, 0, -1):
        distance, row = distances[last], rows[last]
        distances[last], rows[last] = distances[0], rows[0]
        _offer(distances, rows, last, distance, row)


@kernel
def search_cosines(
    queries: Vectors,
    vectors: Vectors,
    index: ByteIndex,
    batch: Batch,
    short: Shortlist,
    dense: Array,
    k: int,
    radius: float,
    found: Found,
) -> int:
    """List each query's `k` nearest in order or, if `k` is 0, at least those within `radius`.

    The kernel stops when `found` may not hold another query's rows, and returns how many it did.
    """
    offsets, rows, distances = found
    n, n_queries = len(vectors.sizes), len(queries.sizes)
    for first in range(0, n_queries, len(batch.scales)):
        members = min(len(batch.scales), n_queries - first)
        for member in range(members):
            plan(queries, first + member, index, batch, member)
        set_common(index, batch, members)
        for member in range(members):
            query = first + member
            at, size, count = offsets[query], queries.sizes[query], k or n
            if at + count > len(rows):
                return query
            add_rare(index, batch, member)
            spread(queries, query, dense)
            if k:
                heap = distances[at : at + k], rows[at : at + k]
                _nearest(vectors, index, batch, member, short, dense, size, *heap)
            else:
                takes_all = radius >= 1 - _MARGIN
                if not takes_all:
                    low = needed(batch, member, 1 - _MARGIN - radius)
                    count = _extend(index, batch, member, low, _ABOVE_ALL, short, _NONE)
                    count = _choose(short, count, low, _ABOVE_ALL, vectors)
                for i in range(count):
                    row = rows[at + i] = i if takes_all else short.chosen[i]
                    distances[at + i] = distance_to(COSINE, dense, size, vectors, row)
            wipe(queries, query, dense)
            offsets[query + 1] = at + count
    return n_queries
