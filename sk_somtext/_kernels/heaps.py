"""A heap of the best scores and their rows, with the worst at its root. Lower rows win ties."""

from .jit import Array, inlined, u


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
def offer(scores: Array, rows: Array, n: int, score: float, row: int) -> int:
    """Add a row to a heap of `n`, or let it oust the worst of a full one. Gives the new size."""
    if n == len(scores):
        if _is_worse(scores[0], rows[0], score, row):
            _replace_worst(scores, rows, n, score, row)
        return n
    at = n
    while at and _is_worse(score, row, scores[u(at - 1 >> 1)], rows[u(at - 1 >> 1)]):
        scores[u(at)], rows[u(at)] = scores[u(at - 1 >> 1)], rows[u(at - 1 >> 1)]
        at = at - 1 >> 1
    scores[u(at)], rows[u(at)] = score, row
    return n + 1


@inlined
def sort_heap(scores: Array, rows: Array, n: int) -> None:
    """Put a heap of `n` in order, from the best down."""
    for last in range(n - 1, 0, -1):
        score, row = scores[last], rows[last]
        scores[last], rows[last] = scores[0], rows[0]
        _replace_worst(scores, rows, last, score, row)
