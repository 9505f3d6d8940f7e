"""Numbering the distinct pairs `(left[i], right[i])` by a counting sort on `left`.

A pair with a negative member does not exist. Sorting beats hashing here: it is linear for any
input, and its only table has one entry a word.
"""

from .jit import Array, kernel, u


@kernel
def count_pairs(left: Array, right: Array, sizes: Array) -> None:
    """Count the pairs that start with each left id."""
    for i in range(len(left)):
        if left[i] | right[i] >= 0:
            sizes[u(left[i])] += 1


@kernel
def scatter_pairs(left: Array, right: Array, cursors: Array, buckets: Array) -> None:
    """Append each right id to the bucket of its left id."""
    for i in range(len(left)):
        if left[i] | right[i] >= 0:
            at = cursors[u(left[i])]
            buckets[u(at)] = right[i]
            cursors[u(left[i])] = at + 1


@kernel
def number_buckets(
    buckets: Array, offsets: Array, latest: Array, n: int, distinct: Array, rights: Array
) -> int:
    """Replace each right id by the number of its pair, from `n` on. Returns the next number.

    `latest` holds the last number given to each right id. `distinct` gets the number of pairs in
    each bucket, and `rights` the right id of each pair.
    """
    for left in range(len(offsets) - 1):
        first = n
        for i in range(offsets[left], offsets[left + 1]):
            right = buckets[u(i)]
            number = latest[u(right)]
            new = number < first
            number = n if new else number
            rights[u(n)] = right
            n += new
            latest[u(right)] = number
            buckets[u(i)] = number
        distinct[left] = n - first
    return n


@kernel
def gather_pairs(left: Array, right: Array, cursors: Array, buckets: Array, out: Array) -> None:
    """Read each pair's number back from where `scatter_pairs` put it."""
    for i in range(len(left)):
        out[i] = -1
        if left[i] | right[i] >= 0:
            at = cursors[u(left[i])]
            out[i] = buckets[u(at)]
            cursors[u(left[i])] = at + 1


@kernel
def interleave(
    layers: Array, shifts: Array, offsets: Array, out: Array, at: int, ends: Array
) -> int:
    """Write each document's ids from each layer in turn, shifted, without the negative ones."""
    for document in range(len(offsets) - 1):
        for layer in range(len(shifts)):
            shift = shifts[layer]
            for i in range(offsets[document], offsets[document + 1]):
                value = layers[u(layer), u(i)]
                out[u(at)] = value + shift
                at += value >= 0
        ends[document] = at
    return at
