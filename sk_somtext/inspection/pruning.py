"""What pruning kept, and what other thresholds would keep."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import product
from typing import TYPE_CHECKING, Any

import numpy as np

from .._models import analyse, kept_terms, selections_of, tokenizer_input
from .._utils.checks import check_some_documents, import_extra
from .._utils.spans import offsets_of
from .._utils.types import Array
from ..data.corpus import TokenizedCorpus
from ..data.counting import count_columns
from ..data.statistics import TermStatistics
from ..steps._selection import Selection, bounds_as_counts, check_bound, df_ranks
from ._words import Reading

if TYPE_CHECKING:
    import pandas


def term_report(model: Any, documents: Any) -> "pandas.DataFrame":
    """List every term, with what the model did to it and why.

    Parameters
    ----------
    model : SomlibVectorizer or Pipeline
        Fitted.
    documents : iterable of documents, or tokens
        What the model takes; usually what it was fitted on.

    Returns
    -------
    pandas.DataFrame
        A row for each term of the documents or of the model, by falling ``df``. ``word`` is the
        commonest written form of ``term``, ``share`` is ``df`` over the number of documents, and
        ``score`` is what ``max_features`` ranks by. ``status`` is ``"kept"`` for the model's
        terms, and else ``"too_rare"``, ``"too_common"``, ``"over_limit"`` (cut by
        ``max_features``) or, if nothing in these documents explains it, ``"unseen"``.

    Examples
    --------
    >>> from sk_somtext import SomlibVectorizer
    >>> from sk_somtext.inspection import term_report
    >>> documents = ["the babies", "the babies cry", "the baby", "the babies"]
    >>> term_report(SomlibVectorizer(min_df=2, max_df=1.0).fit(documents), documents)
       term    word  df  share  rank  score    status
    0  babi  babies   4   1.00   1.5      4      kept
    1   the     the   4   1.00   1.5      4      kept
    2   cri     cry   1   0.25   3.0      1  too_rare
    """
    return report_and_bounds(model, documents)[0]


def report_and_bounds(model: Any, documents: Any) -> tuple[Any, tuple[int, int] | None]:
    """Give the term report, and the model's bounds as counts of these documents, if it has any."""
    pandas = import_extra("pandas", "notebook")
    kept, reading = kept_terms(model), Reading(model, documents)
    n = len(reading.tokens)
    check_some_documents(n)
    seen = reading.tokens.tally().seen()
    terms = TermStatistics.from_tally(seen) + TermStatistics.from_tally(
        seen.take(np.arange(0)).over(kept)
    )  # with the model's terms that are absent
    terms.n_documents, df = n, terms.df
    status = np.full(len(terms), "unseen", object)
    selections, bounds = selections_of(model), None
    if selections:
        lows, highs = zip(*(s.bounds(df, n) for s in selections), strict=True)
        low, high = bounds = max(lows), min(highs)
        for selection in selections:
            status[_over_limit(selection, terms)] = "over_limit"
        status[df > high], status[df < low] = "too_common", "too_rare"
    status[kept.find(terms.table) >= 0] = "kept"
    columns = {
        "term": terms.terms,
        "word": reading.words(terms.table),
        "df": df,
        "share": df / n,
        "rank": df_ranks(df),
        "score": selections[-1].scores(df, terms.tf_total) if selections else df,
        "status": status,
    }
    order = np.argsort(-df, kind="stable")
    return pandas.DataFrame({name: values[order] for name, values in columns.items()}), bounds


def _over_limit(selection: Selection, terms: TermStatistics) -> Array:
    low, high = selection.bounds(terms.df, terms.n_documents)
    inside = (terms.df >= max(low, 1)) & (terms.df <= high)
    if inside.any():
        inside[replace(selection, keep=()).choose_terms(terms.to_tally()).chosen] = False
    return inside


def pruning_table(documents: Any, min_df: Any = 3, max_df: Any = 0.9) -> "pandas.DataFrame":
    """Show what each pair of thresholds would leave, from a single count.

    Parameters
    ----------
    documents : iterable of documents, or tokens
        Text is read by the default ``StemmingTokenizer``; for other settings, pass its tokens.
    min_df : int, float or list of them, default=3
        Lower bounds, as for ``DFPruner``.
    max_df : int, float or list of them, default=0.9
        Upper bounds.

    Returns
    -------
    pandas.DataFrame
        A row for each ``min_df`` and ``max_df``, with ``n_terms``, ``token_share`` (the share of
        all tokens that is kept) and ``n_emptied`` (the documents that lose all of their terms).

    Examples
    --------
    >>> from sk_somtext.inspection import pruning_table
    >>> pruning_table(["a b", "a b", "a c", "a d"], min_df=[1, 2], max_df=[0.9, 1.0])
       min_df  max_df  n_terms  token_share  n_emptied
    0       1     0.9        3         0.50          0
    1       1     1.0        4         1.00          0
    2       2     0.9        1         0.25          2
    3       2     1.0        2         0.75          0
    """
    pandas = import_extra("pandas", "notebook")
    pairs = list(product(_thresholds("min_df", min_df), _thresholds("max_df", max_df)))
    tokens = analyse(*tokenizer_input(None, documents))
    n = len(tokens)
    check_some_documents(n)
    low, high = np.array([bounds_as_counts(*pair, n) for pair in pairs]).T
    statistics = tokens.tally()
    # The thresholds cut the df that occur into bins, and each pair keeps bins first to last - 1.
    levels = np.unique(np.append(statistics.df.astype(np.int64), [0, n + 1]))
    low, above = (levels[levels.searchsorted(np.clip(x, 1, n + 1))] for x in (low, high + 1))
    cuts = np.unique([0, *levels[1:2], *low, *above])
    first: Any = cuts.searchsorted(low)
    last = np.maximum(cuts.searchsorted(above), first)
    bins = (cuts.searchsorted(statistics.df.astype(np.int64), "right") - 1).astype(np.int32)
    n_terms, n_tokens = (
        offsets_of(np.bincount(bins, weights, len(cuts)).astype(np.int64))
        for weights in (None, statistics.tf_total)
    )
    table = {
        name: pandas.Series(values, dtype=None if len(set(map(type, values))) == 1 else object)
        for name, values in zip(("min_df", "max_df"), zip(*pairs, strict=True), strict=True)
    }
    table["n_terms"] = n_terms[last] - n_terms[first]
    table["token_share"] = (n_tokens[last] - n_tokens[first]) / max(n_tokens[-1], 1)
    table["n_emptied"] = _count_emptied(tokens, bins, len(cuts), first, last)
    return pandas.DataFrame(table)


def _thresholds(name: str, values: Any) -> list[int | float]:
    listed = list(values) if isinstance(values, Iterable) else [values]
    if not listed:
        raise ValueError(f"{name} is empty. Give at least one threshold.")
    return [check_bound(name, value) for value in listed]


def _count_emptied(
    tokens: TokenizedCorpus, bins: Array, n_bins: int, first: Array, last: Array
) -> Array:
    """Count the documents in which the kept bins fall into a gap between the bins they have."""
    present = count_columns(
        bins[tokens.ids], tokens.offsets, np.arange(n_bins), n_bins, np.dtype(np.float32), None
    )
    filled = np.diff(present.indptr) > 0
    # A gap runs from one bin of a document to its next. Bin 0, of df 0, is in no document.
    starts = np.insert(present.indices, present.indptr[:-1][filled], 0)
    stops = np.insert(present.indices, present.indptr[1:][filled], n_bins)
    size = n_bins + 1
    gaps = np.bincount(starts.astype(np.int64) * size + stops, minlength=size**2).reshape(size, -1)
    covering = gaps.cumsum(axis=0)[:, ::-1].cumsum(axis=1)[:, ::-1]
    return covering[first - 1, last]
