"""Finding the few rows that can be among a query's neighbours.

Rows are rated by a score that falls as distance grows: overlap / (query's mass + row's mass). For
the Jaccard metrics a mass is a size; for cosine the rows are scaled to length 1 and masses add up
to 1. Scores are rough, so every comparison leaves a margin for their rounding.
"""

import math
from typing import NamedTuple

from .jit import Array, inlined, load64, loose_kernel, lowest_bit, u
from .overlap import COSINE, Postings, Vectors, add_overlaps, overlap

# Rows are tested this many at a time, so that the tests vectorise. Arrays are padded to suit.
TILE = 256
LOWEST_SCORE = -2.0


class Targets(NamedTuple):
    """The `n` rows to search among."""

    postings: Postings
    reaches: Array
    masses: Array
    n: int


class Scratch(NamedTuple):
    """One thread's working memory."""

    common: Array
    sums: Array
    tops: Array
    flags: Array
    scores: Array
    found: Array


@inlined
def _replace_least(heap: Array, score: float) -> None:
    at, child = 0, 1
    while child < len(heap):
        child += child + 1 < len(heap) and heap[u(child + 1)] < heap[u(child)]
        if heap[u(child)] >= score:
            break
        heap[u(at)] = heap[u(child)]
        at, child = child, 2 * child + 1
    heap[u(at)] = score


@inlined
def _start_heap(
    heap: Array, tops: Array, sums: Array, masses: Array, mass: float, slack: float, n: int
) -> None:
    """Fill the heap with a score that enough rows reach, so that few rows pass the first tests."""
    for i in range(TILE):
        tops[i] = LOWEST_SCORE
    for start in range(0, n - TILE + 1, TILE):
        for i in range(TILE):
            score = sums[u(start + i)] / (mass + masses[u(start + i)])
            tops[i] = score if score > tops[i] else tops[i]
    for i in range(len(heap)):
        heap[i] = LOWEST_SCORE
    for i in range(TILE):
        if tops[i] > heap[0]:
            _replace_least(heap, tops[i])
    for i in range(len(heap) - 1, -1, -1):
        heap[i] = heap[0] - slack


@loose_kernel("reassoc", "contract", "nnan", "nsz", "arcp")
def find_candidates(
    metric: int,
    queries: Vectors,
    scales: Array,
    query_masses: Array,
    targets: Targets,
    signed: bool,
    least: float,
    heap: Array,
    scratch: Scratch,
    offsets: Array,
) -> int:
    """List in `found`, in order, the rows that may score `least`, or be among the best len(heap).

    The overlap in the common columns, those of `block`, is worked out only where a bound
    on it could matter: the product of the two rows' reaches (their lengths there) for cosine, and
    else the smaller reach (their sums there). The kernel stops when `found` may
    not hold another query's rows, and returns how many queries it did.
    """
    data, indices, indptr, _ = queries
    index, reaches, masses, n = targets
    common, sums, tops, flags, scores, found = scratch
    block = index.block
    number = sums.dtype.type
    k, width = len(heap), block.shape[1]
    at = 0
    for query in range(len(offsets) - 1):
        if at + n > len(found):
            return query
        start, stop = indptr[query], indptr[query + 1]
        add_overlaps(
            metric, indices[start:stop], data[start:stop], scales[query], index, common, sums
        )
        size = 0.0
        for slot in range(width):
            size += overlap(metric, common[slot] + 0.0, common[slot] + 0.0)
        reach = number(math.sqrt(size) if metric == COSINE else size)
        mass = number(query_masses[query])
        margin = 3e-7 * (stop - start + width + 8)
        if k:
            # A head start costs a pass over the rows, and pays only where a test passed is costly.
            slack, surveyed = reach if signed else 0.0, n if width > 16 else 0
            _start_heap(heap, tops, sums, masses, mass, slack, surveyed)
            least = heap[0]
        # A row with no overlap is at distance 1. It loses to each of the first k rows, if no
        # distance can be above 1.
        skips_zeros = k > 0 and (not signed or start == stop)

        for first in range(0, n, TILE):
            floor = 1e-20 if skips_zeros and first >= k else LOWEST_SCORE
            cut = number(least - margin if least - margin > floor else floor)
            passed = False
            for i in range(TILE):
                row = u(first + i)
                other = reaches[row]
                bound = reach * other if metric == COSINE else reach if reach < other else other
                whole = number(1) if metric == COSINE else mass + masses[row]
                flag = sums[row] + bound >= cut * whole
                flags[i] = flag
                passed |= flag
            for group in range(0, TILE if passed else 0, 8):
                pending = load64(flags, group)
                while pending:
                    row = u(first + group + (lowest_bit(pending) >> 3))
                    pending &= pending - u(1)
                    if row >= u(n):
                        break
                    shared = sums[row]
                    if metric == COSINE:
                        for slot in range(width):
                            shared += common[slot] * block[row, slot]
                    else:
                        for slot in range(width):
                            x, y = common[slot], block[row, slot]
                            shared += x if x < y else y
                    score = shared / (mass + masses[row])
                    if score >= least - margin and score >= floor:
                        found[at], scores[at] = row, score
                        at += 1
                        if k and score > least:
                            _replace_least(heap, score)
                            least = heap[0]
            for i in range(TILE):
                sums[u(first + i)] = 0

        listed, at = at, offsets[query]
        for i in range(at, listed):
            found[at] = found[i]
            at += scores[i] >= least - margin
        offsets[query + 1] = at
    return len(offsets) - 1
