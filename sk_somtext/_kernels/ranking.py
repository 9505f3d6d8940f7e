"""The best rows by BM25, found by MaxScore, a term at a time.

A query's terms are taken from the weightiest down. Once those that are left could not lift a new
row among the best, they are only looked up for the rows that are still in the running.

Each term's share of a score is rounded to a grid on which sums are exact. So a score does not
depend on the order of the terms, and neither rounding nor skipping can break a tie.
"""

import math
from typing import NamedTuple

from .inverting import HIGHEST_COUNT, HIGHEST_SHARE, Postings
from .jit import Array, inlined, kernel, u

# The grid is this many bits coarser than the precision of the highest possible score, so that it
# absorbs the rounding of shares that are equal on paper.
_COARSER = 8
# To look up one row by bisection costs as much as to pass so many postings.
_BISECTION = 16

# The columns of a plan, which has a row for each term of a query.
BOUND, TERM, WEIGHT, SLOPE, TIMES, NEXT, REST = range(7)
PLAN_WIDTH = 7


class Scratch(NamedTuple):
    """One thread's working memory. Rows are scored in windows of `len(sums)`, which is all zero."""

    sums: Array
    found: Array  # one longer than `sums`
    places: Array
    leaders: Array  # a heap's two columns, for partial scores
    plan: Array  # one row more than a query has terms


@inlined
def _is_worse(score: float, row: int, other_score: float, other_row: int) -> bool:
    return (score < other_score) | ((score == other_score) & (row > other_row))


@inlined
def _replace_worst(scores: Array, rows: Array, n: int, score: float, row: int) -> None:
    """Put a row in place of the root of a heap of `n`."""
    at, child = u(0), u(1)
    while child < u(n):
        other = child + u(child + u(1) < u(n))
        child += u(_is_worse(scores[other], rows[other], scores[child], rows[child]))
        if not _is_worse(scores[child], rows[child], score, row):
            break
        scores[at], rows[at] = scores[child], rows[child]
        at, child = child, u(2) * child + u(1)
    scores[at], rows[at] = score, row


@inlined
def _insert(scores: Array, rows: Array, at: int, score: float, row: int) -> None:
    """Add a row to a heap of `at`."""
    while at and _is_worse(score, row, scores[u(at - 1 >> 1)], rows[u(at - 1 >> 1)]):
        scores[u(at)], rows[u(at)] = scores[u(at - 1 >> 1)], rows[u(at - 1 >> 1)]
        at = at - 1 >> 1
    scores[u(at)], rows[u(at)] = score, row


@inlined
def _bisect(rows: Array, at: int, n: int, row: int) -> int:
    """Give the last of `n` places from `at` on that holds at most `row`, or else the first."""
    while n > 1:
        half = n >> 1
        at += half & -int(rows[u(at + half)] <= row)
        n -= half
    return at


@inlined
def _on_grid(share: float, rounder: float) -> float:
    return max(share + rounder - rounder, rounder * 2.0**-52)


@inlined
def _field_of(firsts: Array, term: int) -> int:
    field = 0
    while term >= firsts[field + 1]:
        field += 1
    return field


@kernel
def _make_plan(
    postings: Postings, terms: Array, weights: Array, norms: Array, rounder: float, plan: Array
) -> int:
    """List the distinct terms, from the highest bound on their share down, and give their number."""
    n = 0
    for i in range(len(terms)):
        term = terms[i]
        if term >= 0:
            slope, peak = norms[1 + _field_of(postings.firsts, term)], postings.peaks[term]
            drag = norms[0] / peak[HIGHEST_COUNT] + slope / peak[HIGHEST_SHARE]
            plan[n, BOUND] = _on_grid(weights[i] / (1 + drag) * (1 + 1e-6), rounder)
            plan[n, TERM], plan[n, WEIGHT], plan[n, SLOPE] = term, weights[i], slope
            n += 1
    gap = n
    while gap > 1:  # Shell's sort, since a whole document can be a query
        gap = (gap * 3 >> 3) | 1
        for i in range(gap, n):
            while i >= gap and _is_worse(
                plan[i - gap, BOUND], plan[i - gap, TERM], plan[i, BOUND], plan[i, TERM]
            ):
                for column in range(TIMES):
                    plan[i, column], plan[i - gap, column] = plan[i - gap, column], plan[i, column]
                i -= gap
    last = -1
    for i in range(n):
        if last < 0 or plan[i, TERM] != plan[last, TERM] or plan[i, WEIGHT] != plan[last, WEIGHT]:
            last += 1
            for column in range(TIMES):
                plan[last, column] = plan[i, column]
            plan[last, TIMES], plan[last, NEXT] = 0, postings.starts[int(plan[i, TERM])]
        plan[last, TIMES] += 1
    plan[last + 1, REST] = 0
    for i in range(last, -1, -1):
        plan[i, REST] = plan[i + 1, REST] + plan[i, BOUND] * plan[i, TIMES]
    return last + 1


@inlined
def _score_window(
    postings: Postings,
    n_terms: int,
    flat: float,
    rounder: float,
    first: int,
    allowed: Array,
    least: float,
    k: int,
    scratch: Scratch,
) -> tuple[int, float]:
    """Score the rows from `first` on that may reach `least`, and list them in `found`.

    Returns their number, and a score that `k` rows are known to reach.
    """
    starts, rows, counts, _, firsts, all_lengths = postings
    sums, found, places, leaders, plan = scratch
    tops, top_rows = leaders[0], leaders[1]
    last, n, is_open, takes_all = first + len(sums) - 1, 0, True, len(allowed) == 0
    for i in range(n_terms):
        if plan[i, REST] < least:
            listed, n, is_open, needed = n, 0, False, least - plan[i, REST]
            for j in range(listed):
                slot = u(found[j])
                stays = sums[slot] >= needed
                found[u(n)] = slot
                sums[slot] *= stays
                n += stays
            if n == 0:
                break
        term, start = int(plan[i, TERM]), int(plan[i, NEXT])
        stop = starts[term + 1]
        if start < stop and rows[start] < first:  # the term was skipped in an earlier window
            start = _bisect(rows, start, stop - start, first - 1) + 1
        if start == stop or rows[start] > last:
            continue
        if last < all_lengths.shape[1] - 1:
            stop = _bisect(rows, start, min(stop - start, len(sums)), last) + 1
        plan[i, NEXT] = stop
        weight, slope, times = plan[i, WEIGHT], plan[i, SLOPE], plan[i, TIMES]
        lengths = all_lengths[_field_of(firsts, term)]

        # The k best sums so far bound the k best scores from below.
        leads = k <= min(len(tops), stop - start if is_open else n) and i + 1 < n_terms
        bar = least if leads else math.inf
        for j in range(k if leads else 0):
            tops[j] = least
        if is_open:
            for at in range(start, stop):
                row, count = u(rows[u(at)]), float(counts[u(at)])
                if takes_all or allowed[row]:
                    share = weight * (count / (count + flat + slope * lengths[row]))
                    slot = row - u(first)
                    before = sums[slot]
                    found[u(n)] = slot
                    n += before == 0
                    sums[slot] = score = before + times * _on_grid(share, rounder)
                    if score > bar:
                        _replace_worst(tops, top_rows, k, score, 0)
                        bar = tops[0]
        else:
            size = stop - start
            bisects = n * _BISECTION < size
            for j in range(0 if bisects else size):
                places[u(rows[u(start + j)] - first)] = j
            for j in range(n):
                slot = u(found[j])
                row = slot + u(first)
                if bisects:
                    at = _bisect(rows, start, size, found[j] + first)
                else:  # `places` is never cleared, so what it says is checked
                    at = start + min(places[slot], size - 1)
                count = float(counts[u(at)])
                share = weight * (count / (count + flat + slope * lengths[row]))
                holds = u(rows[u(at)]) == row
                sums[slot] = score = sums[slot] + holds * times * _on_grid(share, rounder)
                if score > bar:
                    _replace_worst(tops, top_rows, k, score, 0)
                    bar = tops[0]
        least = bar if leads else least
    return n, least


@kernel
def rank(
    postings: Postings,
    first_row: int,
    terms: Array,
    weights: Array,
    offsets: Array,
    norms: Array,
    allowed: Array,
    scratch: Scratch,
    best: tuple[Array, Array, Array],
    is_last: bool,
) -> None:
    """Add the rows of `postings`, numbered from `first_row` on, to each query's best.

    Query q has `terms[offsets[q]:offsets[q + 1]]`, of which -1 is absent. A term's share is
    weight * count / (count + norms[0] + norms[1 + field] * length). `allowed` masks the rows,
    unless it is empty. `best` has each query's scores, rows and their number. They are heaps,
    until a call that `is_last` sorts them.
    """
    all_scores, all_rows, sizes = best
    sums, found, k = scratch.sums, scratch.found, all_scores.shape[1]
    for query in range(len(sizes)):
        scores, rows = all_scores[query], all_rows[query]
        size = sizes[query] if first_row else 0
        start, stop, highest = offsets[query], offsets[query + 1], 0.0
        for i in range(start, stop):
            highest += weights[i]
        rounder = math.ldexp(1.0, math.frexp(highest)[1] + _COARSER)
        n_terms = _make_plan(
            postings, terms[start:stop], weights[start:stop], norms, rounder, scratch.plan
        )
        least = scores[0] if size == k else 0.0
        for first in range(0, postings.lengths.shape[1], len(sums)):
            n, least = _score_window(
                postings, n_terms, norms[0], rounder, first, allowed, least, k, scratch
            )
            for j in range(n):
                slot = u(found[j])
                score, row = sums[slot], first_row + first + found[j]
                sums[slot] = 0
                if score < least:
                    continue
                if size < k:
                    _insert(scores, rows, size, score, row)
                    size += 1
                elif _is_worse(scores[0], rows[0], score, row):
                    _replace_worst(scores, rows, k, score, row)
                if size == k:
                    least = max(least, scores[0])
        sizes[query] = size
        for n in range(size - 1 if is_last else 0, 0, -1):
            score, row = scores[n], rows[n]
            scores[n], rows[n] = scores[0], rows[0]
            _replace_worst(scores, rows, n, score, row)
