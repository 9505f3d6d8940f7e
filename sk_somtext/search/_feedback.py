"""Pseudo-relevance feedback: a second query, with the terms of the first one's best documents."""

import numpy as np
from scipy import sparse

from .._utils.spans import offsets_of
from .._utils.types import Array
from ..data.corpus import positions
from ..data.strings import StringIndex, StringTable
from ._fields import WORDS
from ._searcher import Queries, Searcher

N_DOCUMENTS = 10
N_TERMS = 20
TEMPERATURE = 3


def _counts_of(searcher: Searcher, rows: Array) -> tuple[sparse.csr_array, Array, StringTable]:
    """Give the counts and lengths of ascending rows, and their terms, in sorted order."""
    index, parts, ids, lengths = StringIndex(), [], [], []
    cuts = rows.searchsorted(searcher.first_rows)
    for i, segment in enumerate(searcher.segments):
        if len(chosen := rows[cuts[i] : cuts[i + 1]] - searcher.first_rows[i]):
            parts.append(segment.by_document[chosen])
            ids.append(index.add(segment.terms[WORDS].take(parts[-1].indices)))
            lengths.append(segment.postings.lengths[WORDS, chosen])
    order = index.table().sort(np.arange(len(index)))
    arrays = (
        np.concatenate([part.data for part in parts], dtype=np.float64),
        positions(order, len(order))[np.concatenate(ids)],
        offsets_of(np.concatenate([np.diff(part.indptr) for part in parts])),
    )
    counts = sparse.csr_array(arrays, shape=(len(rows), len(order)))
    return counts, np.concatenate(lengths), index.table().take(order)


def _heaviest(weights: sparse.csr_array) -> tuple[Array, Array, Array]:
    """Give the columns and values of each row's N_TERMS heaviest entries, and the rows' offsets."""
    sizes = np.diff(weights.indptr)
    order = np.lexsort((weights.indices, -weights.data, np.arange(len(sizes)).repeat(sizes)))
    chosen = order[np.arange(len(order)) - weights.indptr[:-1].repeat(sizes) < N_TERMS]
    return weights.indices[chosen], weights.data[chosen], offsets_of(sizes.clip(max=N_TERMS))


def with_feedback(
    searcher: Searcher, queries: Queries, masses: Array, allowed: Array, n_jobs: int | None
) -> Queries:
    """Give half of each query's mass to the terms of its best documents, if it has any mass."""
    scores, best = searcher.rank_all(queries, N_DOCUMENTS, allowed, n_jobs)
    for i in (masses == 0).nonzero()[0]:
        scores[i], best[i] = scores[i][:0], best[i][:0]
    n, sizes = len(best), list(map(len, best))
    if not any(sizes):
        return queries
    rows, columns = np.unique(np.concatenate(best), return_inverse=True)
    votes = np.exp(np.concatenate([found - found[:1] for found in scores]) / TEMPERATURE)
    ballots = sparse.csr_array((votes, columns, offsets_of(sizes)), shape=(n, len(rows)))

    weights, lengths, table = _counts_of(searcher, rows)
    terms, idf = searcher.look_up(WORDS, table)
    drags = searcher.norms[0] + searcher.norms[1 + WORDS] * lengths
    weights.data *= idf[weights.indices] / (weights.data + drags.repeat(np.diff(weights.indptr)))
    chosen, shares, offsets = _heaviest(ballots @ weights)

    everyone = np.arange(n)
    totals = np.bincount(everyone.repeat(np.diff(offsets)), shares, n)
    added = Queries(terms.take(chosen, axis=1), shares * idf[chosen], offsets)
    added = added.scaled(masses / 2 / np.where(totals > 0, totals, 1))
    kept = queries.scaled(np.where(totals > 0, 0.5, 1))
    return Queries.gather(n, (kept, everyone), (added, everyone))
