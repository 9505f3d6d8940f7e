"""SomlibVectorizer: the five steps as one estimator."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple, Self

import numpy as np
from sklearn.utils.validation import check_is_fitted

from ._utils.checks import check_choice
from ._utils.types import Array, Matrix
from .data.corpus import TokenizedCorpus, positions
from .data.statistics import TermStatistics, count_terms
from .steps._selection import Selection, warn_if_emptied
from .steps._stream import Streaming, too_early
from .steps.normalize import NORMS, normalize
from .steps.prune import prune_statistics
from .steps.template import (
    HasTemplate,
    check_dtype,
    count_columns,
    count_matrix,
    given_template,
    learn_template,
)
from .steps.tokenize import Tokenizing
from .steps.weight import check_weighting, learn_weights, weigh
from .text._documents import read_chunks
from .text._settings import Settings, check_settings
from .text._stop_words import stop_list


class _Model(NamedTuple):
    statistics: TermStatistics
    idf: Array
    mean_length: float


class SomlibVectorizer(Streaming, Tokenizing, HasTemplate):
    """Turn documents into SOMLib vectors: tokenise, prune, count, weight and scale.

    It gives the same matrix as a pipeline of :class:`StemmingTokenizer`, :class:`DFPruner`,
    :class:`TemplateVectorizer`, :class:`SomlibTfidf` and :class:`UnitNormalizer`, in less memory.
    Those classes describe the parameters in full.

    Parameters
    ----------
    language : str, default="english"
        A name in English or an ISO 639-1 code.
    stemmer : str, callable or None, default="auto"
        Snowball for the language, ``"porter"``, ``"lancaster"``, ``"somlib"`` or a function.
    stop_words : str or iterable of str, default=None
        A language, or the words to drop.
    ngram_range : (int, int), default=(1, 1)
        The shortest and the longest run of stems that makes a term.
    lowercase : bool, default=True
        Whether to fold letter case.
    strip_accents : bool, default=False
        Whether to remove the accents of Latin and Greek letters.
    min_length : int, default=1
        Words of fewer characters are dropped.
    token_pattern : str, default=None
        A regular expression that matches a word, in place of the built-in rule.
    tokenizer : callable, default=None
        A function from a text to its words, in place of the built-in rule.
    encoding : str, default="utf-8"
        The encoding of documents that are given as bytes or paths.
    min_df : int or float, default=3
        The lowest document frequency that is kept, as a count or a share. For search, use 1.
    max_df : int or float, default=0.9
        The highest document frequency that is kept, as a count or a share.
    max_features : int, default=None
        Keep only this many of the terms inside the bounds.
    ranking : {"df", "frequency", "df_rank"}, default="df"
        What ``max_features`` ranks by.
    keep : iterable of str, default=None
        Terms, that is stems, that are never pruned.
    vocabulary : iterable of str, dict or TermStatistics, default=None
        A fixed template. It turns pruning off.
    dtype : {np.float64, np.float32}, default=np.float64
        The type of the matrix.
    tf : {"raw", "binary", "relative", "log", "augmented", "bm25"}, default="raw"
        The weight of a count.
    idf : {"log", "inverse", "smooth", "bm25"}, callable or None, default="log"
        The weight of a term.
    k1 : float, default=1.2
        How slowly BM25's tf saturates.
    b : float, default=0.75
        How far BM25's tf discounts long documents.
    norm : {"l2", "l1", "max"} or None, default="l2"
        How a row's length is measured.
    n_jobs : int, default=None
        The number of threads. The result does not depend on it.
    verbose : bool, default=False
        Whether to show a progress bar.

    Examples
    --------
    >>> from sk_somtext import SomlibVectorizer
    >>> documents = ["The cats sleep.", "The cat runs.", "The dogs are running.", "The dog slept."]
    >>> vectorizer = SomlibVectorizer(min_df=2)
    >>> vectorizer.fit_transform(documents).toarray().round(2)
    array([[1.  , 0.  , 0.  ],
           [0.71, 0.  , 0.71],
           [0.  , 0.71, 0.71],
           [0.  , 1.  , 0.  ]])
    >>> vectorizer.vocabulary_
    {'cat': 0, 'dog': 1, 'run': 2}
    """

    # The fields of _Model, as a plain tuple. After `partial_fit` it is None until it is needed.
    _model: tuple[Any, ...] | None = None

    def __init__(
        self,
        language: str = "english",
        *,
        stemmer: str | Callable[[str], str] | None = "auto",
        stop_words: str | Iterable[str] | None = None,
        ngram_range: tuple[int, int] = (1, 1),
        lowercase: bool = True,
        strip_accents: bool = False,
        min_length: int = 1,
        token_pattern: str | None = None,
        tokenizer: Callable[[str], Iterable[str]] | None = None,
        encoding: str = "utf-8",
        min_df: int | float = 3,
        max_df: int | float = 0.9,
        max_features: int | None = None,
        ranking: str = "df",
        keep: Iterable[str] | None = None,
        vocabulary: Iterable[str] | Mapping[str, int] | TermStatistics | None = None,
        dtype: Any = np.float64,
        tf: str = "raw",
        idf: str | Callable[[Array, int], Any] | None = "log",
        k1: float = 1.2,
        b: float = 0.75,
        norm: str | None = "l2",
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> None:
        self.language = language
        self.stemmer = stemmer
        self.stop_words = stop_words
        self.ngram_range = ngram_range
        self.lowercase = lowercase
        self.strip_accents = strip_accents
        self.min_length = min_length
        self.token_pattern = token_pattern
        self.tokenizer = tokenizer
        self.encoding = encoding
        self.min_df = min_df
        self.max_df = max_df
        self.max_features = max_features
        self.ranking = ranking
        self.keep = keep
        self.vocabulary = vocabulary
        self.dtype = dtype
        self.tf = tf
        self.idf = idf
        self.k1 = k1
        self.b = b
        self.norm = norm
        self.n_jobs = n_jobs
        self.verbose = verbose

    @property
    def statistics_(self) -> TermStatistics:
        """The kept terms, with their counts in the fitted documents."""
        return self._fitted().statistics

    @property
    def idf_(self) -> Array:
        """Each term's inverse document frequency."""
        return self._fitted().idf

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn the terms and their weights, reading the documents once and in batches.

        Parameters
        ----------
        X : iterable of str, bytes or os.PathLike, or TokenizedCorpus
            The documents. A TokenizedCorpus must have been made with this estimator's settings.
        y : None
            Ignored.

        Returns
        -------
        self
        """
        self._check_parameters()
        template = given_template(self)
        if isinstance(X, TokenizedCorpus):
            sample = self._tokens(X)
            counted = count_terms(sample)
        else:
            counted, sample = self._count(X)
        model = self._learn(counted, template)
        if template is None:
            kept = model.statistics._table
            pruned = sample._remap(kept.find(sample._table), kept)
            warn_if_emptied(sample._offsets, pruned._offsets, counted.n_documents)
        return self._adopt(model)

    def fit_transform(self, X: Any, y: Any = None) -> Matrix:
        """Do :meth:`fit` and :meth:`transform`, tokenising the documents once."""
        self._check_parameters()
        template, dtype = given_template(self), np.dtype(self.dtype)
        corpus = self._tokens(X)
        counted = count_terms(corpus)
        if template is None:
            chosen = Selection.of(self).choose_terms(counted)
            model = self._with_weights(counted._take(chosen, is_sorted=True))
            column_of = positions(chosen, len(counted))
            # Let go of the pruned terms before the matrix takes its space.
            corpus = corpus._like(corpus._ids, corpus._offsets, model.statistics._table)
            del counted
            counts = count_columns(corpus, column_of, len(chosen), dtype)
            warn_if_emptied(corpus._offsets, counts.indptr)
        else:
            model = self._learn(counted, template)
            counts = count_matrix(corpus, template, dtype)
        vectors = self._weigh(counts, model)
        self._adopt(model)
        return vectors

    def partial_fit(self, X: Any, y: Any = None) -> Self:
        """Add a batch of documents. All batches together give what one :meth:`fit` gives.

        The terms are chosen when they are first needed, so columns can change with each batch. A
        batch that fails changes nothing. The model holds every word that it has seen, and
        ``partial_fit`` cannot follow ``fit``.

        Parameters
        ----------
        X : iterable of str, bytes or os.PathLike, or TokenizedCorpus
            The documents.
        y : None
            Ignored.

        Returns
        -------
        self
        """
        settings = self._check_parameters()
        described = settings.describe()
        stream = self._open_stream(described)
        if self._stream is None:
            given_template(self)
        if isinstance(X, TokenizedCorpus):
            self._check_tokens(X)
            stream.add_tokens(X)
        else:
            stream.add_texts(read_chunks(X, self.encoding, self.verbose), settings, self.n_jobs)
        stream.described = described
        self._model, self._stream = None, stream
        return self

    def transform(self, X: Any) -> Matrix:
        """Turn documents into vectors.

        Parameters
        ----------
        X : iterable of str, bytes or os.PathLike, or TokenizedCorpus
            The documents. ``None``, NaN and NA are empty documents.

        Returns
        -------
        sparse matrix of shape (n_documents, n_terms)
        """
        model = self._fitted()
        dtype = self._check_output_parameters()
        return self._weigh(count_matrix(self._tokens(X), model.statistics._table, dtype), model)

    def _check_output_parameters(self) -> np.dtype:
        check_weighting(self)
        check_choice("norm", self.norm, NORMS)
        return check_dtype(self.dtype, floats_only=True)

    def _check_parameters(self) -> Settings:
        settings = check_settings(self)
        stop_list(settings)
        selection = Selection.of(self)
        if selection.keep:
            selection.kept_terms()
        self._check_output_parameters()
        return settings

    def _tokens(self, X: Any) -> TokenizedCorpus:
        if not isinstance(X, TokenizedCorpus):
            return self._tokenize(X)
        self._check_tokens(X)
        corpus = X._lean()
        return X._of(corpus._ids, corpus._offsets, corpus._table, None, self.n_jobs)

    def _learn(self, counted: TermStatistics, template: Any) -> _Model:
        """Make the model from the statistics of all terms."""
        if template is None:
            return self._with_weights(prune_statistics(counted, Selection.of(self)))
        return self._with_weights(learn_template(counted, template))

    def _with_weights(self, kept: TermStatistics) -> _Model:
        return _Model(kept, *learn_weights(self.idf, kept.df, kept.tf_total, kept.n_documents))

    def _adopt(self, model: _Model) -> Self:
        self._model, self._stream = tuple(model), None
        self._forget_stemmer()
        return self

    def _fitted(self) -> _Model:
        if self._model is None and self._stream is not None:
            with too_early():
                self._model = tuple(self._learn(self._stream.statistics(), given_template(self)))
        if self._model is None:
            check_is_fitted(self)
        return _Model._make(self._model or ())

    def _weigh(self, counts: Matrix, model: _Model) -> Matrix:
        weights = weigh(counts, self, model.idf, model.mean_length, True, self.n_jobs)
        return normalize(weights, self.norm, True, self.n_jobs)

    def _forget_selection(self) -> None:
        if self._stream is not None:
            self._model = None

    def __sklearn_is_fitted__(self) -> bool:
        return self._model is not None or self._stream is not None
