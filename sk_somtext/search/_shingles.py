"""From words to sets of shingles, for just the documents that can have a near duplicate."""

import numpy as np

from .._kernels.shingles import Sets, find_recurring, hash_shingles, note_hashes
from .._kernels.strings import PADDING
from .._utils.spans import offsets_of, slices, take_spans
from .._utils.threads import map_rows, row_blocks
from .._utils.types import Array
from ..data.corpus import TokenizedCorpus, positions
from ..data.counting import count_columns
from ..data.strings import StringIndex
from ..data.tally import Tally

_BLOCK = 1 << 22


def as_bytes(tokens: TokenizedCorpus) -> Array:
    """Give the token ids as a buffer in which a StringIndex can number runs of them."""
    return np.concatenate([tokens.ids.view(np.uint8), np.zeros(PADDING, np.uint8)])


def number_runs(data: Array, starts: Array, stops: Array, index: StringIndex) -> Array:
    """Give equal runs of the tokens in `data` the same number."""
    return index.add_spans(data, 4 * np.stack([starts, stops], axis=1).ravel())


def _recurring(tokens: TokenizedCorpus, width: int, n_jobs: int | None) -> tuple[Array, Array]:
    """Tell of each shingle whether it may occur twice, and give the documents' offsets in them."""
    offsets = offsets_of((np.diff(tokens.offsets) - width + 1).clip(1))
    n_hashes = min(4 << int(offsets[-1]).bit_length(), 1 << 32)
    codes, sketch = np.empty(offsets[-1], np.uint32), np.zeros(n_hashes // 4, np.uint8)
    recurs = np.empty(len(codes), bool)

    def hash_rows(start: int, stop: int) -> None:
        spans = tokens.offsets[start : stop + 1]
        hash_shingles(tokens.ids, spans, width, n_hashes - 1, codes[offsets[start] :])

    def check_rows(start: int, stop: int) -> None:
        find_recurring(codes[offsets[start] : offsets[stop]], sketch, recurs[offsets[start] :])

    map_rows(hash_rows, offsets, n_jobs)
    for block in slices(len(codes), _BLOCK):
        note_hashes(codes[block], sketch)
    map_rows(check_rows, offsets, n_jobs)
    return recurs, offsets


def _count_by_row(flags: Array, offsets: Array) -> Array:
    """Count the flags of each row, none of which is empty."""
    counts = np.zeros(len(offsets) - 1, np.int64)
    for start, stop in row_blocks(offsets, largest=_BLOCK):
        part, starts = flags[offsets[start] : offsets[stop]], offsets[start:stop] - offsets[start]
        counts[start:stop] = np.add.reduceat(part, starts, dtype=np.int64)
    return counts


def shingle_sets(
    tokens: TokenizedCorpus, width: int, threshold: float, n_jobs: int | None
) -> tuple[Array, Sets]:
    """Give the rows that may reach `threshold` with another, by size, and their sets.

    No document may be empty. Members are numbered from the rarest up.
    """
    rows = np.arange(len(tokens))
    while True:
        recurs, offsets = _recurring(tokens, width, n_jobs)
        n_recurring, n_shingles = _count_by_row(recurs, offsets), np.diff(offsets)
        # A document's own shingles bound its similarity. When it goes, others have more of theirs.
        stays = n_recurring / n_shingles >= threshold
        if 2 * n_shingles[stays].sum() >= len(recurs):
            break
        rows, tokens = rows[stays], tokens[stays]

    recurs &= stays.repeat(n_shingles)
    index, data, parts = StringIndex(), as_bytes(tokens), [np.empty(0, np.int32)]
    for block in slices(len(recurs), _BLOCK):
        places = recurs[block].nonzero()[0] + block.start
        owners = offsets.searchsorted(places, "right") - 1
        starts = places + (tokens.offsets[owners] - offsets[owners])
        stops = np.minimum(starts + width, tokens.offsets[owners + 1])
        parts.append(number_runs(data, starts, stops, index))
    ids, offsets = np.concatenate(parts), offsets_of(n_recurring[stays])

    df = Tally.of(ids, offsets, index.table(), n_jobs).df
    ranks = positions(df.argsort(kind="stable"), len(df))
    sets = count_columns(ids, offsets, ranks, len(df), np.dtype(np.float32), n_jobs)
    sizes = np.diff(sets.indptr) + (n_shingles - n_recurring)[stays]
    order = sizes.argsort(kind="stable")
    members = take_spans(sets.indices, sets.indptr.astype(np.int64), order)
    return rows[stays][order], Sets(*members, sizes[order])
