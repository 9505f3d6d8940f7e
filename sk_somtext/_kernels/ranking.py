"""The best rows by BM25, in two stages.

First every row gets a ceiling: a small integer that its score cannot pass, added up from one byte
for each posting. Common terms have such a byte for every row, so that their sums vectorise. Then
only the few rows whose ceilings are high enough are scored exactly.

Each term's share of a score is rounded to a grid on which sums are exact. So a score does not
depend on the order of the terms, and rounding does not break a tie.
"""

import math
from collections.abc import Callable
from typing import NamedTuple, SupportsInt, cast

import numpy as np

from .heaps import offer, sort_heap
from .inverting import FULL_IMPACT, Postings
from .jit import Array, inlined, kernel, u

# The grid is this many bits coarser than the precision of the highest possible score, so that it
# absorbs the rounding of shares that are equal on paper.
_COARSER = 8
# To find one row by bisection costs as much as to pass so many postings.
_BISECTION = 8
_UP = 1.001
_EPSILON = 2.0**-52
_signed = cast(Callable[[SupportsInt], int], np.int64)

# The columns of a plan, which has a row for each term of a query. An impact times FACTOR is the
# term's part of a ceiling, and its postings in the present window are from START to STOP.
TERM, FIELD, WEIGHT, TIMES, FACTOR, START, STOP = range(7)
PLAN_WIDTH = 7


class Scratch(NamedTuple):
    """One thread's working memory, for a window of `len(sums)` rows, which is a power of two."""

    ceilings: Array  # three rows: the window's ceilings, and two for some of them
    found: Array  # three rows: some of the window's rows, and two for their places in postings
    sums: Array
    plan: Array


@inlined
def _bisect(rows: Array, at: int, n: int, row: int) -> int:
    """Give the last of `n` places from `at` on that holds at most `row`, or else the first."""
    while n > 1:
        half = n >> 1
        at += half & -_signed(rows[u(at + half)] <= row)
        n -= half
    return at


@inlined
def _kth_highest(values: Array, n: int, k: int, low: int, high: int) -> int:
    """Give a number from `low` to `high` that `k` of `n` values reach, and few more; or `low`."""
    while high - low > 1 + (low >> 8):
        middle, count = values.dtype.type(low + high + 1 >> 1), np.int32(0)
        for i in range(n):
            count = np.int32(count + (values[u(i)] >= middle))
        if count == k:
            return _signed(middle)
        low, high = (_signed(middle), high) if count > k else (low, _signed(middle))
    return low


@inlined
def _make_plan(
    postings: Postings, terms: Array, weights: Array, norms: Array, scratch: Scratch
) -> tuple[int, float]:
    """List a query's terms. Gives their number, and the units of a ceiling in a score of 1."""
    plan, recent = scratch.plan, scratch.found[1]
    n, total = 0, 0.0
    for i in range(len(terms)):
        term = terms[i]
        if term < 0:
            continue
        # A repeated term is mostly found here. If it is listed twice, that only costs time.
        slot = u(term & len(recent) - 1)
        j = recent[slot]
        if not (0 <= j < n and plan[j, TERM] == term and plan[j, WEIGHT] == weights[i]):
            j, field = n, 0
            while term >= postings.firsts[field + 1]:
                field += 1
            plan[j, TERM], plan[j, FIELD], plan[j, WEIGHT] = term, field, weights[i]
            plan[j, TIMES], plan[j, FACTOR], plan[j, STOP] = 0, 0, postings.starts[term]
            recent[slot] = j
            n += 1
        # The impacts were worked out for the mean length of this segment alone.
        then, now = postings.norms[1 + int(plan[j, FIELD])], norms[1 + int(plan[j, FIELD])]
        highest = weights[i] * then / now if then > now else weights[i]
        plan[j, TIMES] += 1
        plan[j, FACTOR] += highest
        total += highest
    # Factors are rounded up, and even so no ceiling may overflow.
    scale = (np.iinfo(scratch.ceilings.dtype).max // FULL_IMPACT - n * _UP - 1) / (total + 1e-30)
    for j in range(n):
        plan[j, FACTOR] = math.floor(plan[j, FACTOR] * scale + _UP)
    return n, scale * FULL_IMPACT


@kernel
def _add_ceilings(postings: Postings, plan: Array, first: int, ceilings: Array) -> None:
    """Write the ceilings of the rows from `first` on, and move the plan's spans on to them."""
    starts, rows, impacts = postings.starts, postings.rows, postings.impacts
    last, number = first + len(ceilings) - 1, ceilings.dtype.type
    for i in range(len(ceilings)):
        ceilings[i] = 0
    for j in range(len(plan)):
        term, factor = int(plan[j, TERM]), number(plan[j, FACTOR])
        start, stop = int(plan[j, STOP]), starts[term + 1]
        if start < stop and last < postings.lengths.shape[1] - 1:
            stop = _bisect(rows, start, min(stop - start, len(ceilings)), last)
            stop += rows[stop] <= last
        plan[j, START], plan[j, STOP] = start, stop
        if postings.strip_of[term] >= 0:
            strip = postings.strips[postings.strip_of[term], first:]
            for i in range(len(ceilings)):
                ceilings[i] += strip[u(i)] * factor
        else:
            for at in range(start, stop):
                ceilings[u(rows[u(at)] - first)] += impacts[u(at)] * factor


@kernel
def _find_rows(
    ceilings: Array, low: int, k: int, tops: Array, values: Array, found: Array
) -> tuple[int, int]:
    """List the rows whose ceilings reach a cut that about `k` do, or `low` if that is higher.

    Gives their number and the cut. `tops[i]` gets the highest of `ceilings[i::len(tops)]`.
    """
    high = ceilings.dtype.type(0)
    for i in range(len(tops)):
        tops[i] = 0
    for start in range(0, len(ceilings), len(tops)):
        for i in range(min(len(tops), len(ceilings) - start)):
            tops[u(i)] = max(tops[u(i)], ceilings[u(start + i)])
    for i in range(len(tops)):
        high = max(high, tops[i])
    cut = _kth_highest(tops, len(tops), k, low, _signed(high)) if len(tops) >= k else low
    n = _list_between(ceilings, tops, cut, _signed(high), found)
    if n > 2 * k:
        for i in range(n):
            values[u(i)] = ceilings[u(found[u(i)])]
        listed, n, cut = n, 0, _kth_highest(values, n, k, cut, _signed(high))
        for i in range(listed):
            found[u(n)] = found[u(i)]
            n += values[u(i)] >= cut
    return n, cut


@kernel
def _list_between(ceilings: Array, tops: Array, low: int, high: int, found: Array) -> int:
    """List the rows whose ceilings are from `low` to `high`, and give their number."""
    n = 0
    for lane in range(len(tops) if low <= high else 0):
        if tops[lane] >= low:
            slot = lane
            while slot < len(ceilings):
                found[u(n)] = slot
                n += u(ceilings[u(slot)] - low) <= u(high - low)
                slot += len(tops)
    return n


@kernel
def _score(
    postings: Postings,
    plan: Array,
    norms: Array,
    rounder: float,
    first: int,
    n: int,
    scratch: Scratch,
) -> None:
    """Write to `sums` the exact score of each of the `n` rows `first + found[i]`."""
    found, places, place_of = scratch.found[0], scratch.found[1], scratch.found[2]
    lengths, sums, grid = postings.lengths, scratch.sums, rounder * _EPSILON
    for i in range(n):
        sums[i] = 0
    for j in range(len(plan) if n else 0):
        start, size = int(plan[j, START]), int(plan[j, STOP] - plan[j, START])
        if size == 0:
            continue
        rows, counts = postings.rows[start:], postings.counts[start:]
        if n * _BISECTION > size:
            for at in range(size):
                place_of[u(rows[at] - first)] = at
            for i in range(n):  # `place_of` is never cleared, so it can be wrong
                places[i] = min(place_of[u(found[i])], size - 1)
        else:
            # All rows are bisected in step, so that none waits for its own last read.
            for i in range(n):
                places[i] = 0
            while size > 1:
                half = size >> 1
                for i in range(n):
                    places[i] += half * (rows[u(places[i] + half)] <= first + found[i])
                size -= half
        field, weight, times = u(plan[j, FIELD]), plan[j, WEIGHT], plan[j, TIMES]
        flat, slope = norms[0], norms[field + u(1)]
        for i in range(n):
            row, at = first + found[i], u(places[i])
            count = float(counts[at])
            share = weight * (count / (count + flat + slope * lengths[field, u(row)]))
            sums[i] += (rows[at] == row) * times * max(share + rounder - rounder, grid)


@kernel
def rank(
    segment: tuple[Array, ...],
    first_row: int,
    terms: Array,
    weights: Array,
    offsets: Array,
    norms: Array,
    allowed: Array,
    memory: tuple[Array, ...],
    best: tuple[Array, Array, Array],
    is_last: bool,
) -> None:
    """Add the rows of a segment, numbered from `first_row` on, to each query's best.

    Query q has `terms[offsets[q]:offsets[q + 1]]`, of which -1 is absent. A term's share is
    weight * count / (count + norms[0] + norms[1 + field] * length). `allowed` masks the rows,
    unless it is empty. `best` has each query's scores, rows and their number. They are heaps,
    until a call that `is_last` sorts them. The Postings and the Scratch come as plain tuples,
    whose types numba checks in half the time.
    """
    postings, scratch = Postings(*segment), Scratch(*memory)
    all_scores, all_rows, sizes = best
    found, sums = scratch.found[0], scratch.sums
    k, n_rows = all_scores.shape[1], postings.lengths.shape[1]
    n_lanes = (int(math.sqrt(min(n_rows, len(found)))) // 32 + 1) * 128
    tops, values = scratch.ceilings[1, :n_lanes], scratch.ceilings[2]
    for query in range(len(sizes)):
        scores, rows = all_scores[query], all_rows[query]
        size = sizes[query] if first_row else 0
        start, stop, highest = offsets[query], offsets[query + 1], 0.0
        for i in range(start, stop):
            highest += weights[i]
        rounder = math.ldexp(1.0, math.frexp(highest)[1] + _COARSER)
        n_terms, scale = _make_plan(
            postings, terms[start:stop], weights[start:stop], norms, scratch
        )
        plan, margin = scratch.plan[:n_terms], (stop - start) * rounder * _EPSILON
        for first in range(0, n_rows if n_terms else 0, len(found)):
            ceilings = scratch.ceilings[0, : min(len(found), n_rows - first)]
            _add_ceilings(postings, plan, first, ceilings)
            for i in range(len(ceilings) if len(allowed) else 0):
                ceilings[i] *= allowed[u(first + i)]
            # The rows with the highest ceilings set a bar, which a few more may then reach.
            cut = 0
            for _ in range(2):
                low = int(min(max((scores[0] - margin) * scale, 1), 2**32)) if size == k else 1
                if cut == 0:
                    n, cut = _find_rows(ceilings, low, k, tops, values, found)
                else:
                    n = _list_between(ceilings, tops, low, cut - 1, found)
                _score(postings, plan, norms, rounder, first, n, scratch)
                for i in range(n):
                    size = offer(scores, rows, size, sums[i], first_row + first + found[i])
        sizes[query] = size
        if is_last:
            sort_heap(scores, rows, size)
