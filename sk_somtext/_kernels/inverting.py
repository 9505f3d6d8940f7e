"""From the tokens of each document to the documents of each term.

`term_of` maps a token to its term, from 1 on, or to 0 to ignore it.
"""

from typing import NamedTuple

from .jit import Array, kernel, u

HIGHEST_COUNT, HIGHEST_SHARE = range(2)


class Postings(NamedTuple):
    """Term t is in the ascending `rows[starts[t]:starts[t + 1]]`, each `counts` times.

    The terms of field f start at `firsts[f]`, and `lengths[f]` holds each row's length there.
    `peaks` has a row for each term: its highest count, and its highest count / length.
    """

    starts: Array
    rows: Array
    counts: Array
    peaks: Array
    firsts: Array
    lengths: Array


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
def find_peaks(starts: Array, rows: Array, counts: Array, lengths: Array, peaks: Array) -> None:
    """Write the `peaks` of some terms of one field."""
    for term in range(len(starts) - 1):
        highest, part, whole = 0, 0, 1
        for at in range(starts[term], starts[term + 1]):
            count, length = int(counts[u(at)]), int(lengths[u(rows[u(at)])])
            highest = count if count > highest else highest
            if count * whole > part * length:
                part, whole = count, length
        peaks[term, HIGHEST_COUNT], peaks[term, HIGHEST_SHARE] = highest, part / whole
