"""Exact distances between sparse rows, from their overlap and their sizes.

For cosine the overlap is the dot product, for weighted Jaccard the sum of minima, and for Jaccard
the number of shared terms. A row's size is its overlap with itself. Every kernel here adds in
float64 and in column order, so they agree to the bit, and identical rows are at exactly 0.
"""

import math
from typing import NamedTuple

import numpy as np

from .jit import Array, count_bits, folded_product, inlined, kernel, u

COSINE, JACCARD, WEIGHTED_JACCARD = range(3)
_MIXERS = u(0x9E3779B97F4A7C15), u(0xD1B54A32D192ED03)


class Vectors(NamedTuple):
    """Rows in CSR form, with their sizes. `indptr` need not start at 0."""

    data: Array
    indices: Array
    indptr: Array
    sizes: Array


class Found(NamedTuple):
    """Rows and their distances. Those of query q are at `offsets[q]:offsets[q + 1]`."""

    offsets: Array
    rows: Array
    distances: Array


class Postings(NamedTuple):
    """For each column, its rows and their weights, at `starts[column]:starts[column + 1]`.

    A common column has a slot instead, and is held in full: in `bits` for Jaccard, else in `block`.
    """

    slots: Array
    starts: Array
    rows: Array
    weights: Array
    bits: Array
    block: Array


@inlined
def overlap(metric: int, x: float, y: float) -> float:
    """Give what one column adds to the overlap."""
    if metric == COSINE:
        return x * y
    if metric == JACCARD:
        return 1.0 if x != 0 else 0.0
    return x if x < y else y


@inlined
def _distance(metric: int, shared: float, size: float, other_size: float) -> float:
    whole = math.sqrt(size * other_size) if metric == COSINE else size + other_size - shared
    # Rounded once, 3 of 10 is exactly 0.3 and so within that radius; 1 - 7 / 10 is not.
    distance = (whole - shared) / whole if whole > 0 else 1.0
    return 0.0 if distance < 0 else 2.0 if distance > 2 else distance


@kernel
def row_sizes(metric: int, data: Array, indptr: Array, out: Array) -> None:
    """Write each row's size."""
    for row in range(len(out)):
        size = 0.0
        for i in range(indptr[row], indptr[row + 1]):
            size += overlap(metric, data[u(i)] + 0.0, data[u(i)] + 0.0)
        out[row] = size


@kernel
def find_originals(metric: int, vectors: Vectors, table: Array, out: Array) -> None:
    """Write for each row the first one that the metric cannot tell from it.

    `table` is all -1, and its length is a power of two above the number of rows.
    """
    data, indices, indptr, _ = vectors
    mask, has_values = u(len(table) - 1), metric != JACCARD
    for row in range(len(out)):
        start, stop, code = indptr[row], indptr[row + 1], u(0)
        for i in range(start, stop):
            bits = np.float64(data[u(i)] if has_values else 1).view(np.uint64)
            code += folded_product((u(indices[u(i)]) + u(1)) * _MIXERS[0], bits ^ _MIXERS[1])
        at = folded_product(code, _MIXERS[0]) & mask
        while table[at] >= 0:
            i, j, end = start, indptr[table[at]], indptr[table[at] + 1]
            if end - j == stop - start:
                while (
                    i < stop and indices[i] == indices[j] and (data[i] == data[j] or not has_values)
                ):
                    i, j = i + 1, j + 1
                if i == stop:
                    break
            at = (at + u(1)) & mask
        if table[at] < 0:
            table[at] = row
        out[row] = table[at]


@kernel
def build_index(vectors: Vectors, scales: Array, cursors: Array, index: Postings) -> None:
    """Append each scaled entry to its column's postings, unless the column has a slot.

    Entries of those common columns go to `bits` if that has any rows, and else to `block`.
    """
    data, indices, indptr, _ = vectors
    slots, _, rows, weights, bits, block = index
    for row in range(len(indptr) - 1):
        for i in range(indptr[row], indptr[row + 1]):
            column = u(indices[u(i)])
            slot = slots[column]
            if slot < 0:
                at = cursors[column]
                cursors[column] = at + 1
                rows[u(at)] = row
                if len(weights):
                    weights[u(at)] = data[u(i)] * scales[row]
            elif len(bits):
                bits[slot >> 5, row] |= 1 << (slot & 31)
            else:
                block[row, slot] = data[u(i)] * scales[row]


@inlined
def add_overlaps(
    metric: int,
    columns: Array,
    values: Array,
    scale: float,
    index: Postings,
    common: Array,
    sums: Array,
) -> None:
    """Add a query's overlap with each row to `sums`, as far as postings and `bits` hold it.

    Its scaled values in the common columns are left in `common`.
    """
    slots, starts, rows, weights, bits, _ = index
    number = sums.dtype.type
    for slot in range(len(common)):
        common[slot] = 0
    for i in range(len(columns)):
        column = u(columns[i])
        value = number(values[i] * scale)
        start, stop = u(starts[column]), u(starts[column + u(1)])
        if slots[column] >= 0:
            common[slots[column]] = 1 if metric == JACCARD else value  # which may round to 0
        elif metric == COSINE:
            for j in range(start, stop):
                sums[rows[j]] += value * weights[j]
        elif metric == JACCARD:
            for j in range(start, stop):
                sums[rows[j]] += number(1)
        else:
            for j in range(start, stop):
                sums[rows[j]] += value if value < weights[j] else weights[j]
    for word in range(0, len(bits), 4):  # four at a time, to pass over `sums` less often
        a = b = c = d = 0
        for bit in range(32):
            a |= (common[32 * word + bit] != 0) << bit
            b |= (common[32 * word + bit + 32] != 0) << bit
            c |= (common[32 * word + bit + 64] != 0) << bit
            d |= (common[32 * word + bit + 96] != 0) << bit
        for row in range(len(sums) if a | b | c | d else 0):
            shared = count_bits(bits[word, row] & a) + count_bits(bits[word + 1, row] & b)
            shared += count_bits(bits[word + 2, row] & c) + count_bits(bits[word + 3, row] & d)
            sums[row] += number(np.int32(shared))


@kernel
def all_distances(
    metric: int,
    queries: Vectors,
    sizes: Array,
    index: Postings,
    common: Array,
    sums: Array,
    out: Array,
) -> None:
    """Write the distance from each query to each indexed row. `sums` starts as zeros."""
    data, indices, indptr, query_sizes = queries
    for query in range(len(out)):
        start, stop = indptr[query], indptr[query + 1]
        add_overlaps(metric, indices[start:stop], data[start:stop], 1.0, index, common, sums)
        size = query_sizes[query]
        for row in range(len(sizes)):
            out[query, row] = _distance(metric, sums[row], size, sizes[row])
            sums[row] = 0


@inlined
def spread(queries: Vectors, query: int, dense: Array) -> None:
    """Write a query to `dense`, which has a 0 for each column."""
    for i in range(queries.indptr[query], queries.indptr[query + 1]):
        dense[u(queries.indices[u(i)])] = queries.data[u(i)]


@inlined
def wipe(queries: Vectors, query: int, dense: Array) -> None:
    """Undo `spread`."""
    for i in range(queries.indptr[query], queries.indptr[query + 1]):
        dense[u(queries.indices[u(i)])] = 0


@inlined
def distance_to(metric: int, dense: Array, size: float, vectors: Vectors, row: int) -> float:
    """Give the distance from a query of this size, spread in `dense`, to one row."""
    data, indices, indptr, sizes = vectors
    shared = 0.0
    for i in range(indptr[row], indptr[row + 1]):
        shared += overlap(metric, dense[u(indices[u(i)])], data[u(i)] + 0.0)
    return _distance(metric, shared, size, sizes[row])


@kernel
def some_distances(
    metric: int,
    queries: Vectors,
    vectors: Vectors,
    offsets: Array,
    chosen: Array,
    dense: Array,
    out: Array,
) -> None:
    """Write the distance from each query q to the rows `chosen[offsets[q]:offsets[q + 1]]`.

    `dense` has an entry for each column, and is all zero before and after.
    """
    for query in range(len(offsets) - 1):
        spread(queries, query, dense)
        for at in range(offsets[query], offsets[query + 1]):
            out[at] = distance_to(metric, dense, queries.sizes[query], vectors, chosen[at])
        wipe(queries, query, dense)
