"""What pruning kept, and what other thresholds would keep."""

from collections.abc import Iterable
from itertools import product
from typing import TYPE_CHECKING, Literal, TypeGuard, cast

import numpy as np
from sklearn.base import BaseEstimator

from .._models import Part, Reading, steps_of, trace
from .._utils.checks import check_some_documents, import_extra
from .._utils.spans import offsets_of
from .._utils.types import Array, Documents, Tokens
from ..data.corpus import TokenizedCorpus
from ..data.counting import count_columns
from ..data.tally import Tally
from ..steps._selection import LowerBound, Selection, check_bound, df_ranks
from ._frames import as_frame
from ._words import words_of

if TYPE_CHECKING:
    import pandas


def term_report(model: BaseEstimator, documents: Documents | Tokens) -> "pandas.DataFrame":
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
        ``max_features``), ``"unselected"`` (by a later selector) or, if nothing in these documents
        explains it, ``"unseen"``. With several vectorizers, each has its rows in turn, and
        ``source`` names its branch.

    Examples
    --------
    >>> from sk_somtext import SomlibVectorizer
    >>> from sk_somtext.inspection import term_report
    >>> documents = ["the babies", "the babies cry", "the baby", "the babies"]
    >>> term_report(SomlibVectorizer(min_df=2, max_df=1.0, idf=None).fit(documents), documents)
       term    word  df  share  rank  score    status
    0  babi  babies   4   1.00   1.5      4      kept
    1   the     the   4   1.00   1.5      4      kept
    2   cri     cry   1   0.25   3.0      1  too_rare
    """
    return report_and_bounds(model, documents)[0]


def report_and_bounds(
    model: BaseEstimator, documents: Documents | Tokens
) -> tuple["pandas.DataFrame", tuple[int, int] | None]:
    """Give the term report, and the bounds as counts of these documents, if all terms share any."""
    pandas = import_extra("pandas", "notebook")
    parts = trace(steps_of(model), documents).text_parts()
    tables, bounds = zip(*map(_report, parts), strict=True)
    frames = list(map(as_frame, tables))
    if len(parts) > 1:
        frames = [frame.assign(source=p.name) for frame, p in zip(frames, parts, strict=True)]
    report = pandas.concat(frames, ignore_index=True)
    return report, bounds[0] if len(set(bounds)) == 1 else None


def _report(part: Part) -> tuple[dict[str, Array], tuple[int, int] | None]:
    assert part.reading is not None
    seen = part.reading.tokens.tally().seen()
    terms = seen.plus(Tally.empty().over(part.terms))  # with the model's terms that are absent
    terms = terms.take(terms.table.sort(np.arange(len(terms))), is_sorted=True)
    df, totals, n = terms.df.astype(np.int64), terms.tf_total.astype(np.int64), terms.n_documents
    status, bounds = _statuses(part, terms)
    columns = {
        "term": terms.table.toarray(),
        "word": words_of(part.reading, terms.table),
        "df": df,
        "share": df / n,
        "rank": df_ranks(df),
        "score": _limiting(part.selections).scores(df, totals) if part.selections else df,
        "status": status,
    }
    order = np.argsort(-df, kind="stable")
    return {name: values[order] for name, values in columns.items()}, bounds


def _limiting(selections: tuple[Selection, ...]) -> Selection:
    return next((rule for rule in selections[::-1] if rule.max_features), selections[-1])


def _statuses(part: Part, terms: Tally) -> tuple[Array, tuple[int, int] | None]:
    df, totals, n = terms.df.astype(np.int64), terms.tf_total.astype(np.int64), terms.n_documents
    status, bounds = np.full(len(terms), "unseen", object), None
    left = df > 0
    for rule in part.selections:
        low, high = rule.bounds(df, n)
        bounds = (max(low, bounds[0]), min(high, bounds[1])) if bounds else (low, high)
        left &= (df >= low) & (df <= high)
        if rule.max_features is not None and left.sum() > rule.max_features:
            # Packages break ties in their own ways. The ties that won are marked as kept below.
            scores = rule.scores(df, totals)
            best_loser = np.sort(scores[left])[-rule.max_features - 1]
            status[left & (scores <= best_loser)] = "over_limit"
            left &= scores >= best_loser
    for dropped, pruning in part.dropped:
        if pruning is not None and pruning.max_features is not None:
            status[dropped.find(terms.table) >= 0] = "over_limit"
    if bounds is not None:
        status[df > bounds[1]], status[df < bounds[0]] = "too_common", "too_rare"
    for dropped, pruning in part.dropped:
        if pruning is None:
            status[dropped.find(terms.table) >= 0] = "unselected"
    status[part.terms.find(terms.table) >= 0] = "kept"
    return status, bounds


def pruning_table(
    documents: Documents | Tokens,
    min_df: LowerBound | Iterable[LowerBound] = "auto",
    max_df: int | float | Iterable[int | float] = 0.9,
) -> "pandas.DataFrame":
    """Show what each pair of thresholds would leave, from a single count.

    Parameters
    ----------
    documents : iterable of documents, or tokens
        Text is read by the default ``StemmingTokenizer``; for other settings, pass its tokens.
    min_df : "auto", int, float or list of them, default="auto"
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
    lows = [x if _is_auto(x) else check_bound("min_df", x) for x in _listed("min_df", min_df)]
    highs = [check_bound("max_df", x) for x in _listed("max_df", max_df)]
    pairs = list(product(lows, highs))
    tokens = Reading(None, documents, spell=False).tokens
    n = len(tokens)
    check_some_documents(n)
    statistics = tokens.tally()
    low, high = np.array([Selection(*pair).bounds(statistics.df, n) for pair in pairs]).T
    # The thresholds cut the df that occur into bins, and each pair keeps bins first to last - 1.
    levels = np.unique(np.append(statistics.df.astype(np.int64), [0, n + 1]))
    low, above = (levels[levels.searchsorted(np.clip(x, 1, n + 1))] for x in (low, high + 1))
    cuts = np.unique([0, *levels[1:2], *low, *above])
    first = np.asarray(cuts.searchsorted(low))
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


def _is_auto(value: object) -> TypeGuard[Literal["auto"]]:
    return isinstance(value, str) and value == "auto"


def _listed(name: str, values: object) -> list[object]:
    is_many = isinstance(values, Iterable) and not isinstance(values, str)
    listed = list(cast(Iterable[object], values)) if is_many else [values]
    if not listed:
        raise ValueError(f"{name} is empty. Give at least one threshold.")
    return listed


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
