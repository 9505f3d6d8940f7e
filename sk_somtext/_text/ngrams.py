"""Forming n-grams from a stream of stems.

In the stream, GAP stands where an n-gram must stop. Lower values are pairs of unspaced letters,
which n-grams step over: `pair_code(term)`, where the term is GAP for a pair that was dropped.
"""

import numpy as np

from .._corpus import TokenizedCorpus
from .._kernels import ngrams as kernels
from .._kernels.jit import Array
from .._kernels.strings import PADDING, copy_spans
from .._strings import StringIndex, StringTable, offsets_of
from .._threads import MAX_BLOCK, row_blocks

GAP = -1


def pair_code(terms: Array) -> Array:
    """Turn terms into their codes as pairs, or such codes back into terms."""
    return -3 - terms


def _number_pairs(
    left: Array, right: Array, n_left: int, n_right: int, out: Array
) -> tuple[Array, Array]:
    """Write a number for each distinct `(left[i], right[i])`, and give each number's members."""
    blocks = [slice(start, start + MAX_BLOCK) for start in range(0, len(left), MAX_BLOCK)]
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
    for block in blocks:
        kernels.gather_pairs(left[block], right[block], offsets, buckets, out[block])
    return np.repeat(np.arange(n_left), sizes), rights[:n].astype(np.int64)


def _spell(heads: StringTable, lefts: Array, words: StringTable, rights: Array) -> StringTable:
    """Join each head to its last word by a space."""
    head_sizes = np.diff(heads.offsets)[lefts]
    offsets = offsets_of(head_sizes + np.diff(words.offsets)[rights])
    data = np.zeros(offsets[-1] + PADDING, np.uint8)
    middles = offsets[:-1] + head_sizes
    copy_spans(heads.data, heads.offsets, lefts, data, offsets)
    copy_spans(words.data, words.offsets, rights, data, middles)
    data[middles - 1] = ord(" ")
    return StringTable(data, offsets)


def _layers(
    stream: Array, words: StringTable, low: int, high: int
) -> list[tuple[Array, StringTable]]:
    """For each length, give the id of the term that ends at each position, and the terms."""
    has_pairs = stream.min(initial=0) < GAP
    if has_pairs:
        is_word = stream >= GAP
        stems = stream[is_word]
        layers = [(np.where(is_word, stream if low == 1 else GAP, pair_code(stream)), words)]
    else:
        stems = stream
        layers = [(stream, words)] if low == 1 else []
    grams, table = stems, words
    for n in range(2, high + 1):
        heads, grams = grams, np.empty(len(stems), np.int32)
        grams[:1] = GAP
        lefts, rights = _number_pairs(heads[:-1], stems[1:], len(table), len(words), grams[1:])
        table = _spell(table, lefts, words, rights)
        if n < low:
            continue
        layer = grams
        if has_pairs:
            layer = np.full(len(stream), GAP, np.int32)
            layer[is_word] = grams
            if n == 2:  # the pair that follows is this bigram already
                layer[:-1][~is_word[1:]] = GAP
        layers.append((layer, table))
    return layers


def form_ngrams(stems: TokenizedCorpus, low: int, high: int) -> TokenizedCorpus:
    """List each document's n-grams, the shorter ones first. Each document ends in a GAP."""
    layers, tables = zip(*_layers(stems._ids, stems._table, low, high), strict=True)
    shifts = offsets_of([len(table) for table in tables[:-1]])
    table = StringTable.concatenate(tables)
    del tables
    ids = np.empty(sum(np.count_nonzero(layer >= 0) for layer in layers) + 1, np.int32)
    offsets = np.zeros(len(stems) + 1, np.int64)
    at = 0
    for start, stop in row_blocks(stems._offsets, largest=1 << 17):
        spans = stems._offsets[start : stop + 1]
        block = np.array([layer[spans[0] : spans[-1]] for layer in layers], np.int32)
        at = kernels.interleave(block, shifts, spans - spans[0], ids, at, offsets[start + 1 :])
    corpus = stems._like(ids[:at], offsets, table)
    if " " in stems._table.text():  # a word with a space can be spelt like an n-gram
        index = StringIndex()
        return corpus._remap(index.add(table), index.table())
    return corpus
