"""Step 2: DFPruner."""

from collections.abc import Iterable
from functools import partial
from typing import NamedTuple, Self, cast

import numpy.typing as npt
from sklearn.base import OneToOneFeatureMixin
from sklearn.utils import Tags

from .._utils.base import MatrixTransformer
from .._utils.checks import WrongKindError
from .._utils.parameters import Snapshot
from .._utils.types import Array, Matrix, MatrixLike, State, Tokens
from ..data.corpus import Origin, TokenizedCorpus, as_corpus, positions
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
from ..data.statistics import TermStatistics
from ..text._settings import UNRECORDED, check_same, check_spelt_alike
from ._columns import ColumnCounts, ColumnStream
from ._counted import Counted, TermStream
from ._fitting import (
    emptied_rows,
    final_model,
    learn_template,
    model_so_far,
    warn_if_emptied,
    warn_of_losses,
)
from ._selection import THRESHOLDS, Choice, LowerBound, Selection, saved_min_df
from ._stream import CLOSED


class _Terms(NamedTuple):
    statistics: TermStatistics
    min_df: int
    settings: State | None = None  # of the fitted tokens


class DFPruner(MatrixTransformer):
    """Drop the terms that occur in too few or too many documents.

    It takes tokens and gives tokens, or takes a count matrix and gives fewer columns, by the same
    rule. So it can stand before or after :class:`TemplateVectorizer`, or after
    ``CountVectorizer``. Before is faster, and leaves no pruned word in the fitted pipeline.

    Parameters
    ----------
    min_df : "auto", int or float, default="auto"
        The lowest document frequency that is kept. An int is a count, a float a share. ``"auto"``
        is the lowest of 1, 2 and 3 that leaves at most 15,000 terms, or ``max_features`` if that is
        smaller, and else 3. It needs three documents.
    max_df : int or float, default=0.9
        The highest document frequency that is kept. ``1.0`` means no bound.
    max_features : int, default=None
        Keep only this many of the terms inside the bounds, the best by ``ranking``. Ties go to
        the higher document frequency, and then to the earlier term.
    ranking : {"df", "frequency", "df_rank"}, default="df"
        Document frequency; total count; or document frequency times its rank among all terms
        seen, equal ones sharing their average rank.
    keep : iterable of str or of int, default=None
        Words or terms that are never pruned; for a matrix, column indices. They are kept besides
        the ``max_features`` best, if they occur in ``fit``. Plain lists of tokens take only terms.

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

    n_features_in_: int
    _state: _Terms | TermStream[_Terms] | ColumnStream | None = None

    def __init__(
        self,
        min_df: LowerBound = "auto",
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

    @property
    def min_df_(self) -> int:
        """The lowest document frequency that was kept, as a count."""
        return self._selected().min_df

    @property
    def statistics_(self) -> TermStatistics:
        """The kept terms, with their counts in the fitted documents. Only for tokens."""
        if not isinstance(kept := self._selected(), _Terms):
            raise AttributeError("A DFPruner that was fitted on a matrix has no statistics_.")
        return kept.statistics

    def fit(self, X: Tokens | MatrixLike, y: object = None) -> Self:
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

    def fit_transform(self, X: Tokens | MatrixLike, y: object = None) -> TokenizedCorpus | Matrix:  # type: ignore[override]
        """Do :meth:`fit` and :meth:`transform` in one pass."""
        selection = Selection.of(self)
        if holds_text(X):
            corpus = as_corpus(cast(Tokens, X))
            counted = Counted.of(corpus)
            kept, column_of, fates, min_df = learn_template(counted.tally, selection, corpus.origin)
            pruned = corpus.remap(column_of, kept.table, kept)
            warn_of_losses(counted, fates)
            for name in ("n_features_in_", "feature_names_in_"):
                vars(self).pop(name, None)
            self._adopt(
                _Terms(TermStatistics.from_tally(kept), min_df or 0, corpus.origin.settings)
            )
            return pruned
        counts = fitting_input(self, X, non_negative=True, floats=False)
        columns = ColumnCounts(*column_counts(counts), counts.shape[0])
        choice = selection.choose_columns(*columns)
        narrowed = take_columns(counts, choice.chosen)
        warn_if_emptied(emptied_rows(counts.indices, counts.indptr, choice.fates), counts.shape[0])
        record_input(self, X)
        self._adopt(ColumnStream(columns, choice))
        return narrowed

    def partial_fit(self, X: Tokens | MatrixLike, y: object = None) -> Self:
        """Add a batch of documents. All batches together give what one :meth:`fit` gives.

        The terms are chosen when they are first needed. On tokens, the model holds every word
        that it has seen until :meth:`finish`, and ``partial_fit`` cannot follow that or ``fit``.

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
        self._check_unchanged()
        if self._takes_tokens(X):
            if selection.keep:
                selection.kept_terms()
            self._add_tokens(X if isinstance(X, TokenizedCorpus) else as_corpus(cast(Tokens, X)))
            return self
        counts = as_csr(X, "DFPruner", non_negative=True, floats=False)
        if selection.keep:
            selection.kept_columns(counts.shape[1])
        if self._state is None:
            record_input(self, X)
            self._adopt_first(ColumnStream(ColumnCounts.none(counts.shape[1])))
        check_columns(self, X, counts)
        cast(ColumnStream, self._state).add(counts)
        return self

    def _add_tokens(self, corpus: TokenizedCorpus) -> None:
        stream = self._state or self._adopt_first(TermStream[_Terms](corpus.origin))
        if not isinstance(stream, TermStream):
            raise ValueError(CLOSED)
        remedy = "Tokenise all batches alike, or start again from sklearn.base.clone(model)."
        theirs, ours = stream.origin.settings, corpus.origin.settings
        check_same(theirs, ours, "The earlier batches were tokenised", remedy)
        if theirs is None:
            stream.origin = corpus.origin
        stream.add_tokens(corpus)

    def finish(self) -> Self:
        """End a stream. The model then equals one :meth:`fit`, and holds no pruned word.

        Returns
        -------
        self
        """
        self._check_fitted()
        state = self._state
        if isinstance(state, TermStream):
            learn = partial(self._learn, state)
            return self._adopt(state.batches.close(partial(final_model, learn=learn)))
        if isinstance(state, ColumnStream):
            state.finish(self)
        return self._adopt(state)

    def transform(self, X: Tokens | MatrixLike) -> TokenizedCorpus | Matrix:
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
        self._takes_tokens(X)
        if isinstance(kept, _Terms):
            corpus, table = as_corpus(cast(Tokens, X)), kept.statistics.table
            check_spelt_alike(kept.settings, corpus.origin, self)
            return corpus.remap(table.find(corpus.table), table)
        return take_columns(later_input(self, X, non_negative=True, floats=False), kept.chosen)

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
        if isinstance(kept, _Terms):
            raise ValueError(
                "This DFPruner was fitted on tokens, which have no columns. "
                "get_feature_names_out() gives the kept terms."
            )
        return kept.chosen.copy() if indices else positions(kept.chosen, self.n_features_in_) >= 0

    def get_feature_names_out(self, input_features: npt.ArrayLike | None = None) -> Array:
        """Give the kept terms or, for a matrix, the kept ones of ``input_features``."""
        kept = self._selected()
        if isinstance(kept, _Terms):
            return kept.statistics.terms.copy()
        return OneToOneFeatureMixin.get_feature_names_out(
            cast(OneToOneFeatureMixin, self), input_features
        )[kept.chosen]

    def _takes_tokens(self, X: Tokens | MatrixLike) -> bool:
        tokens = holds_text(X)
        if self._state is not None and tokens == isinstance(self._state, ColumnStream):
            got, fitted = ("tokens", "a matrix") if tokens else ("a matrix", "tokens")
            raise WrongKindError(
                f"This DFPruner was fitted on {fitted}, but got {got}. Pass {fitted}."
            )
        return tokens

    def _learn(self, stream: TermStream[_Terms], counted: Counted) -> tuple[_Terms, Array]:
        origin = stream.origin if stream.takes_words else Origin()
        kept, _, fates, min_df = learn_template(counted.tally, Selection.of(self), origin)
        return _Terms(TermStatistics.from_tally(kept), min_df or 0, stream.origin.settings), fates

    def _selected(self) -> _Terms | Choice:
        self._check_fitted()
        state = self._state
        if isinstance(state, TermStream):
            return model_so_far(state, self, partial(self._learn, state))
        return state.choice(self) if isinstance(state, ColumnStream) else cast(_Terms, state)

    def _altered(self, then: Snapshot) -> list[str]:
        state = self._state
        is_open = isinstance(state, TermStream) or (
            isinstance(state, ColumnStream) and state.is_open
        )
        return [name for name in then.changed(self) if not (is_open and name in THRESHOLDS)]

    def __sklearn_is_fitted__(self) -> bool:
        return self._state is not None

    def _save(self) -> State:
        state = self._state
        if isinstance(state, TermStream):
            return state.save() | {"settings": state.origin.settings}
        return state.save() if isinstance(state, ColumnStream) else cast(_Terms, state)._asdict()

    def _restore(self, fields: State) -> _Terms | TermStream[_Terms] | ColumnStream:
        if "stream" in fields:
            return TermStream(
                Origin(fields["settings"]),
                counted=Counted.load(fields["stream"]),
                takes_words=fields["takes_words"],
            )
        return ColumnStream.load(fields) if "df" in fields else _Terms(**fields)

    @classmethod
    def _migrate(cls, state: State, version: int) -> State:
        kept, columns, stream, is_open = (
            state.pop(name, None) for name in ("_kept", "_columns", "_stream", "_in_mid_stream")
        )
        fields: State | None = None
        if stream is not None:
            counts, settings = stream
            fields = {
                "stream": {"counts": counts},
                "takes_words": False,
                "settings": settings and {**settings, "edition": 1},
            }
        elif columns is not None:
            fields = dict(zip(ColumnCounts._fields, columns, strict=True))
            if not is_open:
                fields |= {"chosen": kept, "min_df": saved_min_df(state, fields["n_documents"])}
        elif kept is not None:
            fields = _Terms(kept, saved_min_df(state, kept.n_documents), UNRECORDED)._asdict()
        return {**state, "fitted": fields}

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.positive_only = True
        return tags
