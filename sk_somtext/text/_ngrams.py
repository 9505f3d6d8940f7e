"""Forming n-grams from a stream of stems.

In the stream, GAP stands where an n-gram must stop. Lower values are pairs of unspaced letters,
which n-grams step over: `pair_code(term)`, where the term is GAP for a pair that was dropped.
"""

import numpy as np

from .._kernels import ngrams as kernels
from .._utils.spans import offsets_of, slices
from .._utils.threads import row_blocks
from .._utils.types import Array
from ..data.corpus import TokenizedCorpus
from ..data.strings import StringIndex, StringTable, check_term_count, join_pairs

GAP = -1
_BLOCK = 1 << 18


def pair_code(terms: Array) -> Array:
    """Turn terms into their codes as pairs, or such codes back into terms."""
    return -3 - terms


def _number_pairs(
    left: Array, right: Array, n_left: int, n_right: int, out: Array
) -> tuple[Array, Array]:
    """Write a number for each distinct `(left[i], right[i])`, and give each number's members."""
    blocks = slices(len(left), _BLOCK)
    sizes = np.zeros(n_left, np.int64)
    for block in blocks:
        kernels.count_pairs(left[block], right[block], sizes)
    offsets = offsets_of(sizes)
    buckets, cursors = np.empty(offsets[-1], np.int32), offsets.copy()
    for block in blocks:
        kernels.scatter_pairs(left[block], right[block], cursors, buckets)
    rights, latest = np.empty(len(buckets), np.int32), np.full(n_right, -1, np.int32)
    n = 0
    for start, stop in row_blocks(offsets):
        spans = offsets[start : stop + 1]
        n = kernels.number_buckets(buckets, spans, latest, n, sizes[start:], rights)
        check_term_count(n)
    for block in blocks:
        kernels.gather_pairs(left[block], right[block], offsets, buckets, out[block])
    return np.repeat(np.arange(n_left), sizes), rights[:n].astype(np.int64)


def _layers(
    stream: Array, words: StringTable, low: int, high: int
) -> list[tuple[Array, StringTable]]:
    """For each length, give the id of the term that ends at each position, and the terms."""
    # While n-grams are formed, a pair's position repeats the one before it, so they step over it.
    pairs = (stream < GAP).nonzero()[0]
    pair_terms = pair_code(stream[pairs])
    stream[pairs] = stream[pairs - 1]
    layers = [(stream, words)]
    for _n in range(2, high + 1):
        (heads, table), grams = layers[-1], np.empty(len(stream), np.int32)
        grams[:1] = GAP
        lefts, rights = _number_pairs(heads[:-1], stream[1:], len(table), len(words), grams[1:])
        grams[pairs] = grams[pairs - 1]
        layers.append((grams, join_pairs(table, lefts, words, rights, " ")))
    for grams, _ in layers:
        grams[pairs] = GAP
    layers[1][0][pairs - 1] = GAP  # the pair is this bigram already
    if low > 1:
        stream[:] = GAP
    stream[pairs] = pair_terms
    return layers[:1] + layers[max(low - 1, 1) :]


def form_ngrams(stems: TokenizedCorpus, low: int, high: int) -> TokenizedCorpus:
    """List each document's n-grams, the shorter ones first. Each document ends in a GAP.

    `stems` is used up.
    """
    layers, tables = zip(*_layers(stems.ids, stems.table, low, high), strict=True)
    shifts = offsets_of([len(table) for table in tables[:-1]])
    table = StringTable.concatenate(tables)
    del tables
    check_term_count(len(table))
    ids = np.empty(sum(np.count_nonzero(layer >= 0) for layer in layers) + 1, np.int32)
    offsets = np.zeros(len(stems) + 1, np.int64)
    at = 0
    for start, stop in row_blocks(stems.offsets, largest=1 << 17):
        spans = stems.offsets[start : stop + 1]
        block = np.array([layer[spans[0] : spans[-1]] for layer in layers], np.int32)
        at = kernels.interleave(block, shifts, spans - spans[0], ids, at, offsets[start + 1 :])
    corpus = TokenizedCorpus.from_ids(ids[:at], offsets, table, stems.origin)
    if " " in stems.table.text():  # a word with a space can be spelt like an n-gram
        index = StringIndex()
        return corpus.remap(index.add(table), index.table())
    return corpus
