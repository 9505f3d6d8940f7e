"""The one rule that decides which terms are kept, for tokens, matrices, streams and reports."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal, NamedTuple, Protocol, Self, TypeAlias

import numpy as np

from .._utils.checks import (
    WrongKindError,
    check_choice,
    check_integer,
    check_some_documents,
    check_strings,
    is_integer,
    make_lasting,
)
from .._utils.types import Array, State
from ..data.strings import StringTable
from ..data.tally import Tally

LowerBound: TypeAlias = int | float | Literal["auto"]

RANKINGS = ("df", "frequency", "df_rank")
# These may change in mid-stream, since the terms are chosen only when they are needed.
THRESHOLDS = ("min_df", "max_df", "max_features", "ranking", "keep")
# "auto" prunes rare terms only as far as it must to reach a template of this size.
TEMPLATE_SIZE = 15_000
HIGHEST_AUTO = 3
# The fate of a term is its position here: the parameter that drops it, or weighs it 0.
FATES = ("", "max_df", "min_df", "max_features", "idf", "kept")
KEPT = FATES.index("kept")
_KEEP_ALL = 'min_df=1, max_df=1.0, idf="smooth"'


def check_bound(name: str, value: object) -> int | float:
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
    auto = "'auto', " * (name == "min_df")
    raise ValueError(
        f"{name} must be {auto}a number of documents (an int) or a share of them (a float from "
        f"0.0 to 1.0); got {value!r}."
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


class Pruning(Protocol):
    """An estimator with DFPruner's parameters."""

    min_df: LowerBound
    max_df: int | float
    max_features: int | None
    ranking: str

    @property
    def keep(self) -> Iterable[str] | Iterable[int] | None:
        """The terms or columns that are never pruned."""


class Choice(NamedTuple):
    """The positions of the kept terms, the fate of every term, and the count that `min_df` was."""

    chosen: Array
    fates: Array
    min_df: int


@dataclass(frozen=True)
class Selection:
    """The pruning parameters, checked."""

    min_df: LowerBound
    max_df: int | float
    max_features: int | None = None
    ranking: str = "df"
    keep: tuple[object, ...] = ()

    @classmethod
    def of(cls, estimator: Pruning) -> Self:
        """Check the parameters that `estimator` has in common with DFPruner."""
        low = estimator.min_df
        if not (isinstance(low, str) and low == "auto"):
            low = check_bound("min_df", low)
        high = check_bound("max_df", estimator.max_df)
        if estimator.max_features is not None:
            check_integer("max_features", estimator.max_features, 1)
        check_choice("ranking", estimator.ranking, RANKINGS)
        make_lasting(estimator, "keep")
        keep = estimator.keep
        if isinstance(keep, str) or not (keep is None or isinstance(keep, Iterable)):
            raise WrongKindError(f"keep must be a list of words, or of columns; got {keep!r}.")
        entries = () if keep is None else tuple(keep)
        return cls(low, high, estimator.max_features, estimator.ranking, entries)

    def bounds(self, df: Array, n: int) -> tuple[int, int]:
        """Give the lowest and the highest df that is kept, given those of all terms."""
        if self.min_df != "auto":
            return bounds_as_counts(self.min_df, self.max_df, n)
        _, high = bounds_as_counts(1, self.max_df, n)
        below = df[df <= min(high, n)]
        sizes = [np.count_nonzero(below >= low) for low in range(1, HIGHEST_AUTO + 1)]
        most = min(TEMPLATE_SIZE, self.max_features or TEMPLATE_SIZE)
        # Too many terms are better than none.
        low = 1 + sum(size > most and fewer > 0 for size, fewer in pairwise(sizes))
        return int(low), high

    def scores(self, df: Array, totals: Array) -> Array:
        """Give what `max_features` ranks by."""
        if self.ranking == "df_rank":
            return df * df_ranks(df)
        return totals if self.ranking == "frequency" else df

    def kept_terms(self) -> list[str]:
        """Give `keep` as words or terms."""
        return check_strings("For tokens, keep", self.keep)

    def kept_columns(self, n_columns: int) -> Array:
        """Give `keep` as a mask of columns."""
        mask = np.zeros(n_columns, bool)
        for column in self.keep:
            if not (is_integer(column) and 0 <= column < n_columns):
                raise ValueError(
                    f"For a matrix, keep must hold column indices from 0 to {n_columns - 1}; got "
                    f"{column!r}. To name terms, put DFPruner before TemplateVectorizer."
                )
            mask[column] = True
        return mask

    def choose_terms(self, tally: Tally, keep: StringTable | None = None) -> Choice:
        """Choose among terms, and list the kept ones in the order of their spelling."""
        df, seen = tally.df, tally.df > 0
        forced = seen & (False if keep is None else keep.find(tally.table) >= 0)
        return self._choose(df, tally.tf_total, tally.n_documents, seen, forced, tally.table.sort)

    def choose_columns(self, df: Array, totals: Array, n: int) -> Choice:
        """Choose among columns, and list the kept ones in order."""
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
    ) -> Choice:
        check_some_documents(n)
        if self.min_df == "auto" and n < HIGHEST_AUTO:
            raise ValueError(
                f"min_df='auto' needs at least {HIGHEST_AUTO} documents, and got {n} "
                f"(n_samples={n}): among so few, ln(N / df) erases all that they share. Fit on "
                f"more, or set {_KEEP_ALL}."
            )
        low, high = self.bounds(df, n)
        rare = df < min(low, n + 1)
        inside = exists & ~rare & (df <= min(high, n))
        chosen = in_order((inside | forced).nonzero()[0])
        if not len(chosen):
            raise ValueError(self._nothing_left(df[exists].astype(np.int64), n, low, high))
        fates = FATES.index("max_df") + rare.view(np.uint8)
        if self.max_features is not None:
            fates[chosen] = FATES.index("max_features")
            rivals = inside[chosen].nonzero()[0]
            ids = chosen[rivals]
            scores = self.scores(df, totals)[ids].astype(float)
            kept = forced[chosen]
            kept[rivals[np.lexsort((-df[ids].astype(float), -scores))[: self.max_features]]] = True
            chosen = chosen[kept]
        fates[chosen] = KEPT
        return Choice(chosen, fates, low)

    def _nothing_left(self, df: Array, n: int, low: int, high: int) -> str:
        if not df.any():
            return no_terms(n)
        rare, common = np.sum(df < low), np.sum((df >= low) & (df > high))
        return (
            f"Pruning left no terms. Of {len(df):,} terms in {n:,} documents, min_df={self.min_df} "
            f"(at least {low} documents) removed {rare:,}, and max_df={self.max_df} (at most "
            f"{high} documents) removed {common:,}. Lower min_df, raise max_df, or fit on more "
            f"documents; {_KEEP_ALL} keeps every term, with a weight above 0."
        )


def no_terms(n_documents: int) -> str:
    """Word the error for documents that are all empty."""
    return (
        f"The vocabulary is empty: none of the {n_documents:,} documents holds a term. Check that "
        "they have text, and that stop_words, min_length, ngram_range and token_pattern leave some."
    )


def saved_min_df(parameters: State, n_documents: int) -> int:
    """Give the count that `min_df` meant to a model of format 1, which did not record it."""
    try:
        return bounds_as_counts(check_bound("min_df", parameters["min_df"]), 1.0, n_documents)[0]
    except ValueError:  # it was spoilt after the fit
        return 0
