"""Step 2: DFPruner."""

from collections.abc import Iterable
from typing import Any, Self

import numpy as np
from sklearn.base import OneToOneFeatureMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from .._kernels.rows import add_columns
from .._utils.checks import WrongKindError
from .._utils.legacy import MatrixTransformer
from .._utils.types import Array, Matrix
from ..data.corpus import TokenizedCorpus, as_corpus, positions
from ..data.matrices import (
    as_csr,
    check_columns,
    column_counts,
    fitting_input,
    holds_text,
    later_input,
    record_input,
    take_columns,
)
from ..data.statistics import TermStatistics, count_terms
from ._selection import Selection, warn_if_emptied
from ._stream import Streaming


class DFPruner(Streaming, MatrixTransformer):
    """Drop the terms that occur in too few or too many documents.

    It takes tokens and gives tokens, or takes a count matrix and gives fewer columns, by the same
    rule. So it can stand before or after :class:`TemplateVectorizer`, or after
    ``CountVectorizer``. Before is faster, and leaves no pruned word in the fitted pipeline.

    Parameters
    ----------
    min_df : int or float, default=3
        The lowest document frequency that is kept. An int is a count, a float a share.
    max_df : int or float, default=0.9
        The highest document frequency that is kept. ``1.0`` means no bound.
    max_features : int, default=None
        Keep only this many of the terms inside the bounds, the best by ``ranking``. Ties go to
        the higher document frequency, and then to the earlier term.
    ranking : {"df", "frequency", "df_rank"}, default="df"
        Document frequency; total count; or document frequency times its rank among all terms
        seen, equal ones sharing their average rank.
    keep : iterable of str or of int, default=None
        Terms that are never pruned, spelt as the tokenizer gives them; for a matrix, column
        indices. They are kept besides the ``max_features`` best, if they occur in ``fit``.

    Attributes
    ----------
    n_features_in_ : int
        The number of columns, if fitted on a matrix.

    Examples
    --------
    >>> from sk_somtext import DFPruner
    >>> tokens = [["the", "owl", "fox"], ["the", "owl"], ["the", "fox", "bee"]]
    >>> list(DFPruner(min_df=2).fit_transform(tokens))
    [['owl', 'fox'], ['owl'], ['fox']]
    >>> DFPruner(min_df=2).fit([[1, 1, 0], [1, 2, 1], [3, 0, 1]]).get_support()
    array([False,  True,  True])
    """

    # What is kept: terms or columns. After `partial_fit` it is None until it is needed.
    _kept: TermStatistics | Array | None = None
    _columns: tuple[Array, Array, int] | None = None  # df, totals and N of a matrix
    _in_mid_stream = False  # of matrices

    def __init__(
        self,
        min_df: int | float = 3,
        max_df: int | float = 0.9,
        max_features: int | None = None,
        ranking: str = "df",
        keep: Iterable[str] | Iterable[int] | None = None,
    ) -> None:
        self.min_df = min_df
        self.max_df = max_df
        self.max_features = max_features
        self.ranking = ranking
        self.keep = keep

    def fit(self, X: Any, y: Any = None) -> Self:
        """Choose the terms to keep. It warns if more than 5% of the documents lose all of theirs.

        Parameters
        ----------
        X : TokenizedCorpus, iterable of list of str, or matrix of shape (n_documents, n_terms)
            Tokens or counts.
        y : None
            Ignored.

        Returns
        -------
        self
        """
        self.fit_transform(X)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> TokenizedCorpus | Matrix:
        """Do :meth:`fit` and :meth:`transform` in one pass."""
        selection = Selection.of(self)
        if holds_text(X):
            kept, pruned = prune_tokens(as_corpus(X), selection)
            for name in ("n_features_in_", "feature_names_in_"):
                self.__dict__.pop(name, None)
            self._kept, self._columns, self._stream = kept, None, None
            self._in_mid_stream = False
            return pruned
        counts = fitting_input(self, X, non_negative=True, floats=False)
        columns = (*column_counts(counts), counts.shape[0])
        chosen = selection.choose_columns(*columns)
        narrowed = take_columns(counts, chosen)
        warn_if_emptied(counts.indptr, narrowed.indptr)
        record_input(self, X)
        self._kept, self._columns, self._stream = chosen, columns, None
        self._in_mid_stream = False
        return narrowed

    def partial_fit(self, X: Any, y: Any = None) -> Self:
        """Add a batch of documents. All batches together give what one :meth:`fit` gives.

        The terms are chosen when they are first needed. On tokens, the model holds every word
        that it has seen, and ``partial_fit`` cannot follow ``fit``.

        Parameters
        ----------
        X : TokenizedCorpus, iterable of list of str, or matrix of shape (n_documents, n_terms)
            Tokens or counts, as in the earlier batches.
        y : None
            Ignored.

        Returns
        -------
        self
        """
        selection = Selection.of(self)
        if self._takes_tokens(X):
            corpus = X if isinstance(X, TokenizedCorpus) else as_corpus(X)
            stream = self._open_stream(corpus._settings)
            if selection.keep:
                selection.kept_terms()
            stream.add_tokens(corpus)
            stream.described = stream.described or corpus._settings
            self._kept, self._stream = None, stream
            return self
        counts = as_csr(X, "DFPruner", non_negative=True, floats=False)
        if selection.keep:
            selection.kept_columns(counts.shape[1])
        if self._columns is None:
            record_input(self, X)
            self._columns = (*column_counts(counts), counts.shape[0])
        else:
            check_columns(self, X, counts)
            # In place, so that a small batch costs nothing for the columns that it lacks.
            df, totals = (np.require(sums, requirements="W") for sums in self._columns[:2])
            add_columns(counts.data, counts.indices, df, totals)
            self._columns = df, totals, self._columns[2] + counts.shape[0]
        self._kept = None
        self._in_mid_stream = True
        return self

    def transform(self, X: Any) -> TokenizedCorpus | Matrix:
        """Drop every term that is not kept.

        Parameters
        ----------
        X : TokenizedCorpus, iterable of list of str, or matrix of shape (n_documents, n_terms)
            Tokens or counts, as in ``fit``.

        Returns
        -------
        TokenizedCorpus or sparse matrix of shape (n_documents, n_kept)
            The same kind as ``X``.
        """
        kept = self._selected()
        if self._takes_tokens(X):
            corpus = as_corpus(X)
            return corpus._remap(kept._table.find(corpus._table), kept._table)
        return take_columns(later_input(self, X, non_negative=True, floats=False), kept)

    def get_support(self, indices: bool = False) -> Array:
        """Tell which columns of a matrix are kept.

        Parameters
        ----------
        indices : bool, default=False
            Whether to give the indices of the kept columns in place of a mask.

        Returns
        -------
        ndarray of shape (n_terms,) or (n_kept,)
        """
        kept = self._selected()
        if isinstance(kept, TermStatistics):
            raise ValueError(
                "This DFPruner was fitted on tokens, which have no columns. "
                "get_feature_names_out() gives the kept terms."
            )
        return kept.copy() if indices else positions(kept, self.n_features_in_) >= 0

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """Give the kept terms or, for a matrix, the kept ones of ``input_features``."""
        kept = self._selected()
        if isinstance(kept, TermStatistics):
            return kept.terms.copy()
        return OneToOneFeatureMixin.get_feature_names_out(self, input_features)[kept]

    def _takes_tokens(self, X: Any) -> bool:
        tokens = holds_text(X)
        if self.__sklearn_is_fitted__() and tokens != (self._columns is None):
            got, fitted = ("tokens", "a matrix") if tokens else ("a matrix", "tokens")
            raise WrongKindError(
                f"This DFPruner was fitted on {fitted}, but got {got}. Pass {fitted}."
            )
        return tokens

    def _selected(self) -> Any:
        if self._kept is None:
            check_is_fitted(self)
            if self._stream is not None:
                self._kept = prune_statistics(self._stream.statistics(), Selection.of(self))
            elif self._columns is not None:
                self._kept = Selection.of(self).choose_columns(*self._columns)
        return self._kept

    def _forget_selection(self) -> None:
        if self._stream is not None or self._in_mid_stream:
            self._kept = None

    def __sklearn_is_fitted__(self) -> bool:
        return any(state is not None for state in (self._kept, self._columns, self._stream))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.positive_only = True
        return tags


def prune_statistics(statistics: TermStatistics, selection: Selection) -> TermStatistics:
    """Give the statistics of the kept terms, sorted."""
    return statistics._take(selection.choose_terms(statistics), is_sorted=True)


def prune_tokens(
    corpus: TokenizedCorpus, selection: Selection
) -> tuple[TermStatistics, TokenizedCorpus]:
    """Give the statistics of the kept terms, and the corpus without the others."""
    statistics = count_terms(corpus)
    chosen = selection.choose_terms(statistics)
    kept = statistics._take(chosen, is_sorted=True)
    pruned = corpus._remap(positions(chosen, len(statistics)), kept._table)
    pruned._counts = np.array(kept._columns())
    warn_if_emptied(corpus._offsets, pruned._offsets)
    return kept, pruned
