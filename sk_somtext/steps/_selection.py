"""The one rule that decides which terms are kept, for tokens, matrices, streams and reports."""

import math
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from .._utils.checks import (
    WrongKindError,
    check_choice,
    check_integer,
    check_some_documents,
    check_strings,
    is_integer,
    lasting,
)
from .._utils.types import Array
from ..data.statistics import TermStatistics
from ..data.strings import StringTable

RANKINGS = ("df", "frequency", "df_rank")
EMPTIED_SHARE = 0.05


def check_bound(name: str, value: Any) -> int | float:
    """Require a count or a share of documents."""
    if is_integer(value) and value == 1 and name == "max_df":
        raise ValueError(
            "max_df=1 is a count, and would keep only the words of a single document. "
            "For no upper bound, use the share max_df=1.0."
        )
    if is_integer(value) and value >= (2 if name == "max_df" else 0):
        return int(value)
    if isinstance(value, float | np.floating) and 0 <= value <= 1:
        return float(str(value))  # float32(0.07) means 0.07
    raise ValueError(
        f"{name} must be a number of documents (an int) or a share of them (a float from 0.0 to "
        f"1.0); got {value!r}."
    )


def bounds_as_counts(min_df: int | float, max_df: int | float, n: int) -> tuple[int, int]:
    """Give the lowest and the highest df that is kept, among `n` documents."""
    # 0.07 * 100 is not 7, but 7 / 100 is 0.07: so the product only says where to look.
    low, high = min_df, max_df
    if isinstance(low, float):
        low = next(df for df in range(max(math.floor(low * n) - 1, 0), n + 1) if df / n >= low)
    if isinstance(high, float):
        high = next(df for df in range(math.ceil(high * n) + 1, -1, -1) if df / n <= high)
    return int(low), int(high)


def df_ranks(df: Array) -> Array:
    """Rank terms by falling df from 1. Equal ones share their average rank."""
    levels, level_of, sizes = np.unique(df, return_inverse=True, return_counts=True)
    return (len(df) - sizes.cumsum() + (sizes + 1) / 2)[level_of] if len(levels) else np.empty(0)


@dataclass(frozen=True)
class Selection:
    """The pruning parameters, checked."""

    min_df: int | float
    max_df: int | float
    max_features: int | None
    ranking: str
    keep: list[Any]

    @classmethod
    def of(cls, estimator: Any) -> Self:
        """Check the parameters that `estimator` has in common with DFPruner."""
        low, high = check_bound("min_df", estimator.min_df), check_bound("max_df", estimator.max_df)
        if estimator.max_features is not None:
            check_integer("max_features", estimator.max_features, 1)
        check_choice("ranking", estimator.ranking, RANKINGS)
        keep = lasting(estimator, "keep")
        if isinstance(keep, str) or not (keep is None or hasattr(keep, "__iter__")):
            raise WrongKindError(f"keep must be a list of terms, or of columns; got {keep!r}.")
        keep = [] if keep is None else list(keep)
        return cls(low, high, estimator.max_features, estimator.ranking, keep)

    def scores(self, df: Array, totals: Array) -> Array:
        """Give what `max_features` ranks by."""
        if self.ranking == "df_rank":
            return df * df_ranks(df)
        return totals if self.ranking == "frequency" else df

    def kept_terms(self) -> StringTable:
        """Give `keep` as terms."""
        return StringTable.from_list(sorted(set(check_strings("For tokens, keep", self.keep))))

    def kept_columns(self, n_columns: int) -> Array:
        """Give `keep` as a mask of columns."""
        for column in self.keep:
            if not (is_integer(column) and 0 <= column < n_columns):
                raise ValueError(
                    f"For a matrix, keep must hold column indices from 0 to {n_columns - 1}; got "
                    f"{column!r}. To name terms, put DFPruner before TemplateVectorizer."
                )
        return np.isin(np.arange(n_columns), self.keep)

    def choose_terms(self, statistics: TermStatistics) -> Array:
        """Give the positions of the kept terms, in the order of their spelling."""
        table, seen = statistics._table, statistics.df > 0
        forced = seen & (self.kept_terms().find(table) >= 0 if self.keep else False)
        counts = statistics.df, statistics.tf_total, statistics.n_documents
        return self._choose(*counts, seen, forced, table.sort)

    def choose_columns(self, df: Array, totals: Array, n: int) -> Array:
        """Give the kept columns, in order."""
        every = np.ones(len(df), bool)
        return self._choose(df, totals, n, every, self.kept_columns(len(df)), lambda ids: ids)

    def _choose(
        self,
        df: Array,
        totals: Array,
        n: int,
        exists: Array,
        forced: Array,
        in_order: Callable[[Array], Array],
    ) -> Array:
        check_some_documents(n)
        low, high = bounds_as_counts(self.min_df, self.max_df, n)
        inside = exists & (df >= min(low, n + 1)) & (df <= min(high, n))
        chosen = in_order((inside | forced).nonzero()[0])
        if not len(chosen):
            raise ValueError(self._nothing_left(df[exists].astype(np.int64), n, low, high))
        if self.max_features is None:
            return chosen
        rivals = inside[chosen].nonzero()[0]
        ids = chosen[rivals]
        best_first = np.lexsort(
            (-df[ids].astype(float), -self.scores(df, totals)[ids].astype(float))
        )
        kept = forced[chosen]
        kept[rivals[best_first[: self.max_features]]] = True
        return chosen[kept]

    def _nothing_left(self, df: Array, n: int, low: int, high: int) -> str:
        if not df.any():
            return no_terms(n)
        rare, common = np.sum(df < low), np.sum((df >= low) & (df > high))
        return (
            f"Pruning left no terms. Of {len(df):,} terms in {n:,} documents, min_df={self.min_df} "
            f"(at least {low} documents) removed {rare:,}, and max_df={self.max_df} (at most "
            f"{high} documents) removed {common:,}. Lower min_df, raise max_df, or fit on more "
            "documents; min_df=1, max_df=1.0 keeps every term."
        )


def no_terms(n_documents: int) -> str:
    """Word the error for documents that are all empty."""
    return (
        f"The vocabulary is empty: none of the {n_documents:,} documents holds a term. Check that "
        "they have text, and that stop_words, min_length, ngram_range and token_pattern leave some."
    )


def warn_if_emptied(before: Array, after: Array, n_fitted: int | None = None) -> None:
    """Warn if pruning left many documents with nothing. The arguments are offsets of rows."""
    n = len(before) - 1
    emptied = np.count_nonzero(np.diff(before)) - np.count_nonzero(np.diff(after))
    if emptied > EMPTIED_SHARE * n:
        sample = "" if n_fitted in (None, n) else "a sample of "
        warnings.warn(
            f"Pruning emptied {emptied:,} of {sample}{n:,} documents, whose vectors will be all "
            "zero. Lower min_df, or raise max_df or max_features.",
            stacklevel=4,
        )
