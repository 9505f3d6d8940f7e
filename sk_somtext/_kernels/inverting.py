"""From the tokens of each document to the documents of each term.

`term_of` maps a token to its term, from 1 on, or to 0 to ignore it.
"""

from typing import NamedTuple

from .jit import Array, kernel, u

# An impact times the factor of its term, summed over a query, has to fit in 16 bits.
FULL_IMPACT = 63


class Postings(NamedTuple):
    """Term t is in the ascending `rows[starts[t]:starts[t + 1]]`, each `counts` times.

    The terms of field f start at `firsts[f]`, and `lengths[f]` holds each row's length there.

    An impact is count / (count + norms[0] + norms[1 + field] * length), rounded up to a share of
    FULL_IMPACT. A common term also has the impacts of all rows in `strips[strip_of[term]]`.
    """

    starts: Array
    rows: Array
    counts: Array
    firsts: Array
    lengths: Array
    norms: Array
    impacts: Array
    strips: Array
    strip_of: Array


@kernel
def count_postings(
    ids: Array, offsets: Array, term_of: Array, stamps: Array, df: Array, lengths: Array
) -> None:
    """Count each term's documents and each document's terms. `stamps` and `df` start as zeros."""
    for document in range(len(offsets) - 1):
        length = 0
        for i in range(offsets[document], offsets[document + 1]):
            term = u(term_of[u(ids[u(i)])])
            df[term] += stamps[term] != document + 1
            stamps[term] = document + 1
            length += term != 0
        lengths[document] = length


@kernel
def fill_postings(
    ids: Array,
    offsets: Array,
    term_of: Array,
    first_row: int,
    places: Array,
    tally: Array,
    seen: Array,
    rows: Array,
    counts: Array,
) -> None:
    """Write each term's rows and counts, from its entry of `places` on.

    `tally` is all zero before and after. `seen` has room for all terms and one more.
    """
    for document in range(len(offsets) - 1):
        n = 0
        for i in range(offsets[document], offsets[document + 1]):
            term = u(term_of[u(ids[u(i)])])
            count = tally[term]
            seen[u(n)] = term
            n += (count == 0) & (term != 0)
            tally[term] = count + 1
        for i in range(n):
            term = u(seen[i])
            at = u(places[term])
            rows[at], counts[at] = first_row + document, tally[term]
            places[term] += 1
            tally[term] = 0
        tally[0] = 0


@kernel
def fill_impacts(
    starts: Array,
    rows: Array,
    counts: Array,
    drags: Array,
    strip_of: Array,
    impacts: Array,
    strips: Array,
) -> None:
    """Write the impacts of some terms of one field, as count / (count + drags[row])."""
    for at in range(starts[0], starts[-1]):
        count = float(counts[u(at)])
        impacts[u(at)] = int(count / (count + drags[u(rows[u(at)])]) * (FULL_IMPACT - 1e-12)) + 1
    for term in range(len(starts) - 1):
        if strip_of[term] >= 0:
            strip = strips[strip_of[term]]
            for at in range(starts[term], starts[term + 1]):
                strip[u(rows[u(at)])] = impacts[u(at)]
