"""The two halves of an epoch of a batch self-organising map.

The codebook has a row for each term and a column for each unit, so that a sparse document meets
it in contiguous rows.
"""

from .jit import Array, kernel, loose_kernel, u


@kernel
def sum_by_unit(data: Array, documents: Array, indptr: Array, units: Array, out: Array) -> None:
    """Add up each term's weights by the unit of their document. The matrix is in CSC form."""
    for term in range(len(out)):
        for unit in range(out.shape[1]):
            out[term, unit] = 0
        for i in range(indptr[term], indptr[term + 1]):
            out[term, u(units[u(documents[u(i)])])] += data[u(i)]


@kernel
def add_squares(codebook: Array, squares: Array) -> None:
    """Add the squares of each centre's column to `squares`."""
    for term in range(len(codebook)):
        for centre in range(len(squares)):
            squares[centre] += (codebook[term, centre] + 0.0) * codebook[term, centre]


@loose_kernel("contract")
def rate_units(
    data: Array,
    indices: Array,
    indptr: Array,
    scales: Array,
    codebook: Array,
    inverse_lengths: Array,
    out: Array,
) -> None:
    """Write the cosine of each document with each unit. `scales` makes the documents unit rows."""
    number = codebook.dtype.type
    for row in range(len(out)):
        sums, scale = out[row], scales[row]
        for unit in range(len(sums)):
            sums[unit] = 0
        i, stop = indptr[row] + 0, indptr[row + 1]
        while i + 4 <= stop:  # four terms at a time, to pass over `sums` less often
            a, b = number(data[u(i)] * scale), number(data[u(i + 1)] * scale)
            c, d = number(data[u(i + 2)] * scale), number(data[u(i + 3)] * scale)
            p, q, r, s = u(indices[i]), u(indices[i + 1]), u(indices[i + 2]), u(indices[i + 3])
            for unit in range(len(sums)):
                first = a * codebook[p, unit] + b * codebook[q, unit]
                sums[unit] += first + c * codebook[r, unit] + d * codebook[s, unit]
            i += 4
        for j in range(i, stop):
            a, p = number(data[j] * scale), u(indices[j])
            for unit in range(len(sums)):
                sums[unit] += a * codebook[p, unit]
        for unit in range(len(sums)):
            sums[unit] *= inverse_lengths[unit]
