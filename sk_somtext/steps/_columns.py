"""What DFPruner knows of count matrices."""

from typing import NamedTuple

import numpy as np

from .._kernels.rows import add_columns
from .._utils.types import Array, Matrix, State
from ._selection import Choice, Pruning, Selection
from ._stream import Stream, too_early

_PER_BATCH = 100


class ColumnCounts(NamedTuple):
    """Each column's number of entries and their sum, over `n_documents` rows."""

    df: Array
    totals: Array
    n_documents: int

    @classmethod
    def none(cls, width: int) -> "ColumnCounts":
        """Count no rows."""
        return cls(np.zeros(width, np.int64), np.zeros(width), 0)


class _Entries(NamedTuple):
    data: Array
    indices: Array
    n_documents: int


def _fold(counts: ColumnCounts, batches: list[_Entries]) -> ColumnCounts:
    df, totals = np.array(counts.df), np.array(counts.totals)
    for data, indices, _ in batches:
        add_columns(data, indices, df, totals)
    return ColumnCounts(df, totals, counts.n_documents + sum(b.n_documents for b in batches))


class ColumnStream:
    """The counts of all columns. They hold no word, so more rows may come even after a fit."""

    def __init__(self, counts: ColumnCounts, fitted: Choice | None = None) -> None:
        self._batches = Stream[ColumnCounts, _Entries, Choice](
            counts, _fold, lambda c: 4 * len(c.df)
        )
        self._fitted = None if fitted is None else (counts.n_documents, fitted)

    def add(self, counts: Matrix) -> None:
        """Take in more rows."""
        entries = _Entries(counts.data.copy(), counts.indices.copy(), counts.shape[0])
        self._batches.add(entries, counts.nnz + _PER_BATCH)

    def _final_choice(self) -> Choice | None:
        fitted = self._fitted
        return fitted[1] if fitted and fitted[0] == self._batches.total().n_documents else None

    @property
    def is_open(self) -> bool:
        """Whether rows have come since the last `fit` or `finish`."""
        return self._final_choice() is None

    def choice(self, estimator: Pruning) -> Choice:
        """Give the columns that are kept."""
        with too_early():
            return self._final_choice() or self._batches.model(
                estimator, lambda counts: Selection.of(estimator).choose_columns(*counts)
            )

    def finish(self, estimator: Pruning) -> None:
        """Settle the choice."""
        counts = self._batches.total()
        self._fitted = counts.n_documents, Selection.of(estimator).choose_columns(*counts)

    def save(self) -> State:
        """Give named fields."""
        fields, choice = self._batches.total()._asdict(), self._final_choice()
        return fields | ({"chosen": choice.chosen, "min_df": choice.min_df} if choice else {})

    @classmethod
    def load(cls, fields: State) -> "ColumnStream":
        """Undo `save`."""
        counts = ColumnCounts(fields["df"], fields["totals"], fields["n_documents"])
        if "chosen" not in fields:
            return cls(counts)
        return cls(counts, Choice(fields["chosen"], np.empty(0, np.uint8), fields["min_df"]))
