"""The counts of terms, and the one way in which they are added up."""

from typing import Self

import numpy as np

from .._kernels.counting import DF, TF_MAX, TF_MIN, TF_TOTAL, tally_terms
from .._utils.threads import map_threads, row_blocks
from .._utils.types import Array
from .strings import StringIndex, StringTable

COLUMNS = ("df", "tf_total", "tf_min", "tf_max")


class Tally:
    """Distinct terms, in no order, with their counts. Some may not occur.

    `counts` has a row for each term of `table`, and the four COLUMNS. A Tally never changes:
    `plus` makes another, so an addition that fails or is interrupted leaves nothing behind.
    """

    def __init__(self, table: StringTable, counts: Array, n_documents: int) -> None:
        self.table, self.counts, self.n_documents = table, counts, n_documents
        self._spare_index: list[StringIndex] = []  # of `table`; whoever pops it may add to it

    @classmethod
    def empty(cls) -> Self:
        """Count no documents."""
        return cls(StringTable.from_list([]), np.zeros((0, len(COLUMNS)), np.int64), 0)

    @classmethod
    def of(cls, ids: Array, offsets: Array, table: StringTable, n_jobs: int | None) -> Self:
        """Count documents that are given as ids into `table`."""
        n_terms = len(table)
        dtype = np.uint32 if len(ids) < 1 << 32 else np.int64

        def count(block: tuple[int, int]) -> Array:
            counts = np.zeros((n_terms, len(COLUMNS)), dtype)
            spans, seen = offsets[block[0] : block[1] + 1], np.empty(n_terms + 1, np.int32)
            tally_terms(ids, spans, np.zeros(n_terms, dtype), seen, counts)
            return counts

        # A thread needs counts of its own, which pays only if tokens far outnumber terms.
        n_jobs = n_jobs if len(ids) > 25 * n_terms else 1
        parts = map_threads(count, row_blocks(offsets, n_jobs, 1 << 26), n_jobs)
        total = next(parts)
        for part in parts:
            _merge(total, part)
        return cls(table, total, len(offsets) - 1)

    @property
    def df(self) -> Array:
        """The number of documents that hold each term."""
        return self.counts[:, DF]

    @property
    def tf_total(self) -> Array:
        """Each term's count over all documents."""
        return self.counts[:, TF_TOTAL]

    def __len__(self) -> int:
        return len(self.table)

    def take(self, chosen: Array, *, is_sorted: bool = False) -> "Tally":
        """Copy the chosen terms to a Tally that holds nothing of the others."""
        whole = is_sorted and self.table.is_sorted and len(chosen) == len(self)
        table = self.table if whole else self.table.take(chosen, is_sorted=is_sorted)
        return Tally(table, self.counts.take(chosen, axis=0), self.n_documents)

    def seen(self) -> "Tally":
        """Keep the terms that occur, sorted."""
        return self.take(self.table.sort(self.df.nonzero()[0]), is_sorted=True)

    def over(self, table: StringTable) -> "Tally":
        """Give the counts of the terms of `table`, with zeros for those that are not here."""
        places = table.find(self.table)
        here = (places >= 0).nonzero()[0]
        counts = np.zeros((len(table), len(COLUMNS)), np.int64)
        counts[places[here]] = self.counts[here]
        return Tally(table, counts, self.n_documents)

    def plus(self, other: "Tally") -> "Tally":
        """Give the counts of these documents and those of `other` together."""
        n_documents = self.n_documents + other.n_documents
        small, large = sorted((self, other), key=len)
        if not len(small):
            return Tally(large.table, large.counts, n_documents)
        if large.table.extends(small.table):  # no term need be looked up
            counts = large.counts.astype(np.int64)
            _merge(counts[: len(small)], small.counts.astype(np.int64, copy=False))
            return Tally(large.table, counts, n_documents)
        try:
            index = self._spare_index.pop()
        except IndexError:
            index = StringIndex.of(self.table)
        ids = index.add(other.table)
        counts = np.zeros((len(index), len(COLUMNS)), np.int64)
        counts[: len(self)] = self.counts
        shared = counts.take(ids, axis=0)
        _merge(shared, other.counts.astype(np.int64, copy=False))
        counts[ids] = shared
        total = Tally(index.table(), counts, n_documents)
        total._spare_index.append(index)
        return total

    def __reduce__(self) -> tuple[type[Self], tuple[StringTable, Array, int]]:
        return type(self), (self.table, self.counts, self.n_documents)


def _merge(ours: Array, theirs: Array) -> None:
    """Add `theirs` to `ours`. A minimum of 0 means none."""
    for column in (DF, TF_TOTAL):
        ours[:, column] += theirs[:, column]
    low, other = ours[:, TF_MIN], theirs[:, TF_MIN]
    np.copyto(low, other, where=(other > 0) & ((other < low) | (low == 0)))
    np.maximum(ours[:, TF_MAX], theirs[:, TF_MAX], out=ours[:, TF_MAX])
