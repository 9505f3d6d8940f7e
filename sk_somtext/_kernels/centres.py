"""Summing documents into centres, and rating documents against centres that they are part of.

A table of centres has a row for each term and a column for each centre, so that a sparse document
meets it in contiguous rows. Documents have unit length.
"""

import math
from typing import NamedTuple

from .jit import Array, inlined, kernel, prefetch, u
from .products import Sparse, multiply

# A move must gain more than rounding could, or a document might go to and fro for ever.
LEAST_GAIN = 1e-6


class Clusters(NamedTuple):
    """A partition of documents, with each cluster's sum, the sum's length, and its size."""

    labels: Array
    sums: Array
    lengths: Array
    sizes: Array


class Scratch(NamedTuple):
    """Room for one document's products with the sums, as one row, and for its gains."""

    products: Array
    gains: Array


@kernel
def scale_documents(rows: Sparse, scales: Array, out: Array) -> None:
    """Multiply each row by its scale. `out` begins at the first row's first entry."""
    data, _, indptr = rows
    for row in range(len(indptr) - 1):
        scale, first = scales[row], u(indptr[0])
        for i in range(u(indptr[row]), u(indptr[row + 1])):
            out[i - first] = data[i] * scale


@kernel
def add_squares(table: Array, squares: Array) -> None:
    """Add the squares of each centre's column to `squares`."""
    for term in range(len(table)):
        for centre in range(len(squares)):
            squares[centre] += (table[term, centre] + 0.0) * table[term, centre]


@kernel
def scale_centres(table: Array, factors: Array) -> None:
    """Multiply each centre's column by its factor."""
    for row in range(len(table)):
        for centre in range(len(factors)):
            table[row, centre] *= factors[centre]


@kernel
def sum_by_unit(columns: Sparse, units: Array, out: Array) -> None:
    """Add up each term's weights by the unit of their document. `columns` has a row a term."""
    data, documents, indptr = columns
    for term in range(len(out)):
        for unit in range(out.shape[1]):
            out[term, unit] = 0
        for i in range(u(indptr[term]), u(indptr[term + 1])):
            out[term, u(units[u(documents[i])])] += data[i]


@kernel
def take_out(
    cosines: Array, units: Array, down: Array, across: Array, reach: Array, weights: Array
) -> None:
    """Turn each cosine into that with the unit less the document's own share in it.

    As a part of the unit's length, that share is `down * across * reach`. `weights` is scratch.
    """
    one, floor = cosines.dtype.type(1), cosines.dtype.type(1e-4)
    height, width = down.shape[1], across.shape[1]
    for document in range(len(cosines)):
        row, column = divmod(units[document], len(across))
        for i in range(height):
            weight = down[u(row), i]
            for j in range(width):
                weights[u(i * width + j)] = weight * across[u(column), j]
        for unit in range(len(reach)):
            cosine, share = cosines[document, unit], weights[unit] * reach[unit]
            left = one + share * (share - cosine - cosine)
            cosines[document, unit] = (cosine - share) / math.sqrt(left if left > floor else floor)


@inlined
def _add_document(rows: Sparse, row: int, sign: int, sums: Array, cluster: int) -> None:
    data, indices, indptr = rows
    factor = sums.dtype.type(sign)
    for i in range(u(indptr[row]), u(indptr[row + 1])):
        sums[u(indices[i]), u(cluster)] += factor * data[i]


@kernel
def add_documents(rows: Sparse, labels: Array, sums: Array) -> None:
    """Add each document to the sum of its cluster, if it has one."""
    for row in range(len(labels)):
        if labels[row] >= 0:
            _add_document(rows, row, 1, sums, labels[row])


@inlined
def _length_with(length: float, product: float) -> float:
    """Give |S + x| from |S| and x·S."""
    square = length * length + 2 * product + 1
    return math.sqrt(square if square > 0 else 0.0)


@kernel
def visit(
    rows: Sparse, chosen: Array, clusters: Clusters, margins: Array, scratch: Scratch, move: bool
) -> int:
    """Apply Hartigan's rule to the chosen documents in turn. Returns how many it would move.

    A document's margin is the gap between what its cluster and the best other one gain by it, as a
    share of the first. It is negative if the document wants to move. Unless `move` is set, only
    margins are written, so that threads can share the clusters. No cluster's last document leaves.
    """
    data, indices, indptr = rows
    labels, sums, lengths, sizes = clusters
    products, gains = scratch
    n_moves = 0
    for turn, row in enumerate(chosen):
        following = chosen[min(turn + 1, len(chosen) - 1)]
        for i in range(indptr[following], indptr[following + 1], 16):
            prefetch(data, u(i))
            prefetch(indices, u(i))
        own = labels[row]
        if sizes[own] == 1:
            margins[row] = math.inf
            continue
        multiply(Sparse(data, indices, indptr[row:]), sums, products)
        for cluster in range(len(lengths)):
            gains[cluster] = _length_with(lengths[cluster], products[0, cluster]) - lengths[cluster]
        loss = lengths[own] - _length_with(lengths[own], -products[0, own])
        gains[own] = gain = -math.inf
        best = own
        for cluster in range(len(lengths)):
            if gains[cluster] > gain:
                best, gain = cluster, gains[cluster]
        margins[row] = (loss - gain) / (abs(loss) + LEAST_GAIN)
        if gain > loss + LEAST_GAIN:
            n_moves += 1
            if move:
                _add_document(rows, row, -1, sums, own)
                _add_document(rows, row, 1, sums, best)
                lengths[own] -= loss
                lengths[best] += gain
                sizes[own] -= 1
                sizes[best] += 1
                labels[row] = best
    return n_moves
