"""A ceiling on the cosine of a query with each row, for rows with no negative value.

Weights are rounded up to one byte, and their products with the query are added in 16 bits, which
is several times quicker than floats. Each product loses less than 1 to rounding, and none becomes
0. So a ceiling of 0 means that the row has no positive product with the query.

A column is of one of three kinds:

- a *rare* one has postings;
- a *common* one is held in full, and added 64 rows at a time;
- the commonest, the *head*, are light under idf, and would take most of the time. They are held row
  by row, and count at first as the product of the two rows' lengths there, their *reaches*. Only
  for the rows that then look near does `tighten` put in the real product.
"""

import math
from typing import NamedTuple

from .jit import Array, inlined, kernel, prefetch, u
from .overlap import Vectors
from .simd import LANES, add_product, larger, largest, load, repeated, store, total

RARE, COMMON, HEAD = range(3)
TILE = 4 * LANES  # rows


class ByteIndex(NamedTuple):
    """Unit rows in 255ths."""

    columns: Array  # by column: a place in the array of its kind, and its length or else -kind
    postings: Array  # row << 8 | weight
    common: Array  # one column after another, in whole tiles; the first is the reaches
    head: Array  # by row, in whole lanes, and in 255ths of the row's reach
    longest: int  # the most entries in a row


class Batch(NamedTuple):
    """Queries that are worked on together. Each array has an entry for each of them."""

    scales: Array  # the ceiling that stands for a cosine of 1
    counts: Array  # by kind: how many columns it has
    terms: Array  # by kind and column: a place, a length, and what to multiply weights by
    head: Array  # what to multiply the head's weights by
    ceilings: Array  # by row, in whole tiles
    tops: Array  # by tile, in whole lanes: the highest ceiling


@kernel
def fill_index(vectors: Vectors, index: ByteIndex, cursors: Array, entries: Array) -> None:
    """Write each entry to its place. `cursors` begins as a copy of the index's `columns`.

    `entries` has room for the longest row for each kind. Sorting by kind spares a branch that the
    processor could not foresee.
    """
    data, indices, indptr, sizes = vectors
    _, postings, common, head, _ = index
    for row in range(len(sizes)):
        scale, n_rare, n_common, n_head = 255 / math.sqrt(sizes[row]), 0, 0, 0
        for i in range(indptr[row], indptr[row + 1]):
            length = cursors[u(indices[u(i)]), 1]
            entries[RARE, u(n_rare)] = entries[COMMON, u(n_common)] = entries[HEAD, u(n_head)] = i
            n_rare += length >= 0
            n_common += length == -COMMON
            n_head += length == -HEAD
        for at in range(n_rare):
            i = u(entries[RARE, at])
            column = u(indices[i])
            postings[u(cursors[column, 0])] = row << 8 | _byte(data[i] * scale)
            cursors[column, 0] += 1
            prefetch(postings, u(cursors[column, 0] + 8))
        for at in range(n_common):
            i = u(entries[COMMON, at])
            common[u(cursors[u(indices[i]), 0] + row)] = _byte(data[i] * scale)
        square = 0.0
        for at in range(n_head):
            square += (data[u(entries[HEAD, at])] * scale) ** 2
        reach = common[row] = _byte(math.sqrt(square))
        scale *= 255 / max(reach, 1)
        for at in range(n_head):
            i = u(entries[HEAD, at])
            head[row, u(cursors[u(indices[i]), 0])] = _byte(data[i] * scale)


@inlined
def _byte(value: float) -> int:
    return min(math.ceil(value), 255)


@inlined
def _factor(value: float) -> int:
    return max(math.ceil(value), 256)  # 8 bits of each product are dropped


@inlined
def plan(queries: Vectors, query: int, index: ByteIndex, batch: Batch, member: int) -> None:
    """Put a query in the batch, at the largest scale at which no ceiling can overflow."""
    data, indices, indptr, sizes = queries
    scales, counts, terms, head, _, _ = batch
    start, stop = indptr[query], indptr[query + 1]
    # A unit row's m values add up to at most sqrt(m), which bounds what rounding adds.
    m = min(stop - start, index.longest)
    scale = scales[member] = max(65000 - 256 * math.sqrt(m) - 3 * m, 0) / (1 + math.sqrt(m) / 255)
    unit = scale * (256 / 255) / math.sqrt(sizes[query])
    counts[member, RARE] = counts[member, COMMON] = counts[member, HEAD] = 0
    for i in range(start, stop if scale else start):
        column, value = u(indices[u(i)]), data[u(i)] * unit
        length = index.columns[column, 1]
        kind = u(max(-length, 0))
        at = u(counts[member, kind])
        terms[member, kind, at, 0], terms[member, kind, at, 1] = index.columns[column, 0], length
        terms[member, kind, at, 2] = _factor(value)
        counts[member, kind] += value > 0
    for at in range(0, head.shape[1], LANES):
        store(head, member * head.shape[1] + at, repeated(0))
    square = 0.0
    for at in range(counts[member, HEAD]):
        factor = head[member, u(terms[member, HEAD, at, 0])] = terms[member, HEAD, at, 2]
        square += factor * factor
    if square:  # the reaches are the last common column
        at = counts[member, COMMON]
        terms[member, COMMON, at, 0] = 0
        terms[member, COMMON, at, 2] = min(_factor(math.sqrt(square)), 65535)
        counts[member, COMMON] += 1


@kernel
def set_common(index: ByteIndex, batch: Batch, members: int) -> None:
    """Set the ceilings from the common columns. A tile stays in the cache for the whole batch."""
    common, terms, ceilings = index.common, batch.terms, batch.ceilings
    for first in range(0, ceilings.shape[1], TILE):
        for member in range(members):
            a = b = c = d = repeated(0)
            for i in range(batch.counts[member, COMMON]):
                at, factor = terms[member, COMMON, i, 0] + first, terms[member, COMMON, i, 2]
                for line in range(0, TILE, 64):
                    prefetch(common, u(at + 2 * TILE + line))
                a = add_product(a, load(common, at), repeated(factor))
                b = add_product(b, load(common, at + LANES), repeated(factor))
                c = add_product(c, load(common, at + 2 * LANES), repeated(factor))
                d = add_product(d, load(common, at + 3 * LANES), repeated(factor))
            at = member * ceilings.shape[1] + first
            store(ceilings, at, a)
            store(ceilings, at + LANES, b)
            store(ceilings, at + 2 * LANES, c)
            store(ceilings, at + 3 * LANES, d)


@kernel
def add_rare(index: ByteIndex, batch: Batch, member: int) -> None:
    """Complete one query's ceilings, and set their tops."""
    postings, terms, ceilings = index.postings, batch.terms[member, RARE], batch.ceilings[member]
    count = batch.counts[member, RARE]
    for i in range(count):
        for line in range(0, 128, 16):
            prefetch(postings, u(terms[min(i + 2, count - 1), 0] + line))
        at, stop, factor = u(terms[i, 0]), u(terms[i, 0] + terms[i, 1]), u(terms[i, 2])
        for j in range(at, stop):
            prefetch(postings, j + u(256))
            posting = u(postings[j])
            ceilings[posting >> u(8)] += (posting & u(255)) * factor >> u(8)
    for row in range(0 if batch.scales[member] else len(index.head)):
        ceilings[row] = 1  # the query is too long for 16 bits, so no row is ruled out
    for tile in range(len(ceilings) // TILE):
        at = tile * TILE
        near = larger(load(ceilings, at), load(ceilings, at + LANES))
        far = larger(load(ceilings, at + 2 * LANES), load(ceilings, at + 3 * LANES))
        batch.tops[member, tile] = largest(larger(near, far))


@inlined
def tighten(index: ByteIndex, batch: Batch, member: int, row: int) -> int:
    """Give a row's ceiling, of at least 1, with the head's product in place of the reaches'."""
    ceiling, width = int(batch.ceilings[member, u(row)]), index.head.shape[1]
    if not batch.counts[member, HEAD]:
        return ceiling
    sums, reach = repeated(0), int(index.common[u(row)])
    for at in range(0, width, LANES):
        weights, factors = load(index.head, row * width + at), load(batch.head, member * width + at)
        sums = add_product(sums, weights, factors)
    assumed = reach * batch.terms[member, COMMON, u(batch.counts[member, COMMON] - 1), 2] >> 8
    return max(min(ceiling, ceiling - assumed + total(sums) * reach // 255), 1)


@inlined
def needed(batch: Batch, member: int, cosine: float) -> int:
    """Give the ceiling below which a row has less than `cosine`, or no positive product."""
    counts = batch.counts
    rounding = counts[member, RARE] + counts[member, COMMON] + counts[member, HEAD] + 1
    return int(max(max(cosine, 0) * batch.scales[member] - rounding, 1))
