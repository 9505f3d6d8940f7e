"""From token ids to a matrix of counts."""

import numpy as np

from .._kernels.counting import Bitmaps, count_distinct, count_rows
from .._utils.spans import Growing
from .._utils.threads import map_rows
from .._utils.types import Array, Matrix
from .matrices import index_dtype, make_csr
from .strings import StringTable


def _bitmaps(n_ranks: int) -> Bitmaps:
    bits, summary, outline = (np.zeros((n_ranks >> shift) + 1, np.uint64) for shift in (6, 12, 18))
    return bits, summary, outline


class FewTokenCounter:
    """Counts small inputs whose ids are of one growing table, and looks each term up only once.

    It serves one caller at a time.
    """

    def __init__(self, template: StringTable, source: object) -> None:
        self._template, self.source = template, source
        self._ranks = Growing(np.int32)  # column + 1
        self._columns = np.arange(-1, len(template), dtype=np.int32)
        self._counts = np.zeros(len(template) + 1, np.int32)
        self._bitmaps = _bitmaps(len(template) + 1)

    def count(self, ids: Array, offsets: Array, table: StringTable, dtype: np.dtype) -> Matrix:
        """Count each document's terms. `table` is a view of `source`, and `dtype` a float."""
        if len(table) > len(self._ranks):
            new = StringTable(table.data, table.offsets[len(self._ranks) :])
            self._ranks.extend(self._template.find(new) + 1)
        indices, data = np.empty(len(ids), np.int32), np.empty(len(ids), dtype)
        indptr = np.zeros(len(offsets), np.int64)
        count_rows(
            ids, offsets, self._ranks.values, self._columns, self._counts, self._bitmaps,
            indices, data, 0, indptr[1:],
        )  # fmt: skip
        n = indptr.item(-1)
        return make_csr(data[:n], indices[:n], indptr, len(self._template))


def count_columns(
    ids: Array, offsets: Array, column_of: Array, width: int, dtype: np.dtype, n_jobs: int | None
) -> Matrix:
    """Count each document's ids in the column that `column_of` gives them, if not -1.

    `column_of` has an entry for every id, and gives no two ids the same column.
    """
    # The kernels count over just the columns that can occur, so that the cost of one document
    # does not grow with the vocabulary. Rank 0 collects the other tokens.
    used = (column_of >= 0).nonzero()[0]
    used = used[column_of[used].argsort()]
    n_ranks = len(used) + 1
    ranks, columns = np.zeros(len(column_of), np.int32), np.zeros(n_ranks, np.int32)
    ranks[used], columns[1:] = np.arange(1, n_ranks), column_of[used]
    indptr = np.zeros(len(offsets), np.int64)

    def measure(start: int, stop: int) -> None:
        stamps = np.zeros(n_ranks, index_dtype(stop - start + 1))
        count_distinct(ids, offsets[start : stop + 1], ranks, stamps, indptr[start + 1 :])

    def count(start: int, stop: int) -> None:
        counts = np.zeros(n_ranks, index_dtype(int(offsets[stop] - offsets[start])))
        spans, at = offsets[start : stop + 1], indptr[start]
        ends = np.empty(stop - start, np.int64)  # known already, and read by other threads
        count_rows(ids, spans, ranks, columns, counts, _bitmaps(n_ranks), indices, data, at, ends)

    map_rows(measure, offsets, n_jobs)
    np.add.accumulate(indptr, out=indptr)
    indices = np.empty(indptr[-1], index_dtype(int(indptr[-1]), width))
    data = np.empty(indptr[-1], dtype if dtype.kind == "f" else np.int64)
    map_rows(count, offsets, n_jobs)
    if dtype.kind != "f" and data.max(initial=0) > np.iinfo(dtype).max:
        raise ValueError(
            f"A term occurs {data.max()} times in one document, and dtype={dtype} holds at most "
            f"{np.iinfo(dtype).max}. Use a wider dtype, such as np.int32 or np.float32."
        )
    return make_csr(data.astype(dtype, copy=False), indices, indptr, width)
