"""Checking and scaling the rows of CSR matrices."""

import math

from .jit import Array, kernel, u

L1, L2, MAX = range(3)


@kernel
def count_disorder(indices: Array, indptr: Array) -> int:
    """Count the entries whose column is not above the one before it in the same row."""
    falls = 0
    for i in range(1, len(indices)):
        falls += indices[u(i)] <= indices[u(i - 1)]
    for row in range(1, len(indptr) - 1):
        start = indptr[row]
        if 0 < start < indptr[row + 1]:
            falls -= indices[u(start)] <= indices[u(start - 1)]
    return falls


@kernel
def add_columns(data: Array, indices: Array, df: Array, totals: Array) -> None:
    """Add up each column's entries, in number and in value."""
    for i in range(len(indices)):
        df[u(indices[i])] += 1
        totals[u(indices[i])] += data[i]


@kernel
def scale_columns(data: Array, indices: Array, factors: Array, out: Array) -> int:
    """Multiply each entry by its column's factor. Returns how many became zero."""
    zeros = 0
    for i in range(len(indices)):
        out[i] = data[i] * factors[u(indices[i])]
        zeros += out[i] == 0
    return zeros


@kernel
def scale_rows(data: Array, indptr: Array, norm: int, out: Array) -> int:
    """Divide each row by its norm. Returns how many entries became zero."""
    zeros = 0
    for row in range(len(indptr) - 1):
        start, stop = u(indptr[row]), u(indptr[row + 1])
        unit = 1.0
        length = 0.0
        if norm == L2:
            for i in range(start, stop):
                length += (data[i] + 0.0) * data[i]
        if not 1e-280 < length < 1e280:
            # Measuring in units of the largest entry keeps the sum from overflow and underflow.
            unit = length = 0.0
            for i in range(start, stop):
                unit = abs(data[i]) if abs(data[i]) > unit else unit
            for i in range(start, stop):
                share = abs(data[i]) / unit
                length += share * share if norm == L2 else share
        length = 1.0 if norm == MAX else math.sqrt(length) if norm == L2 else length
        for i in range(start, stop):
            out[i] = (data[i] if unit == 1.0 else data[i] / unit) / length
            zeros += out[i] == 0
    return zeros
