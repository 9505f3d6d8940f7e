"""SomlibVectorizer: the five steps as one estimator."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Self
from weakref import WeakKeyDictionary

import numpy as np
import numpy.typing as npt
from sklearn.exceptions import NotFittedError

from ._utils.checks import check_choice, make_lasting
from ._utils.parameters import Snapshot
from ._utils.types import Array, Document, Documents, Matrix, MatrixLike, State
from .data.corpus import TokenizedCorpus
from .data.counting import count_columns
from .data.statistics import TermStatistics
from .steps._counted import Counted, Counting, Partitioned, TermStream, count_documents
from .steps._eli5 import Eli5Weights, spans_for_eli5
from .steps._entries import VocabularyLike, check_vocabulary
from .steps._fitting import final_model, model_so_far, warn_of_losses
from .steps._given import model_with_idf, model_without_idf
from .steps._model import Method, Model
from .steps._selection import THRESHOLDS, LowerBound, Selection, saved_min_df
from .steps._stream import CLOSED
from .steps.normalize import NORMS, normalize
from .steps.template import check_dtype, names_by_row
from .steps.text_estimator import TextEstimator, check_tokens
from .steps.weight import Idf, check_weighting, weigh
from .text._analyzer import Analyzer
from .text._documents import Decoding, warning_of_file_names
from .text._settings import Preprocessor, Splitting, check_same
from .text._stemmers import Algorithm

# The models of unfitted vectorizers that have a vocabulary. Using one is no fit, and is not saved.
_GIVEN: "WeakKeyDictionary[SomlibVectorizer, tuple[Snapshot, Model]]" = WeakKeyDictionary()


class SomlibVectorizer(TextEstimator):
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
        The encoding of bytes and files that have no byte order mark, or ``"auto"``.
    decode_error : {"strict", "replace", "ignore"}, default="strict"
        What to do with bytes that are not in ``encoding``.
    analyzer : {"word", "char", "char_wb"} or callable, default="word"
        Words, character n-grams, or a function from a document to its terms.
    preprocessor : callable or list of callable, default=None
        Functions from text to text, run first.
    numbers : bool, default=True
        Whether to keep words that hold a digit and no letter.
    unstemmed : iterable of str, default=None
        Words to leave whole.
    synonyms : mapping of str to str, default=None
        Words that count as other words, matched by stem.
    edition : int, default=None
        The edition of the text rules; by default the newest, or that of the fitted tokens.
    min_df : "auto", int or float, default="auto"
        The lowest document frequency that is kept, as a count or a share. ``"auto"`` is the lowest
        of 1, 2 and 3 that leaves at most 15,000 terms, and else 3.
    max_df : int or float, default=0.9
        The highest document frequency that is kept, as a count or a share.
    max_features : int, default=None
        Keep only this many of the terms inside the bounds.
    ranking : {"df", "frequency", "df_rank"}, default="df"
        What ``max_features`` ranks by.
    keep : iterable of str, default=None
        Words or terms that are never pruned.
    vocabulary : iterable of str, dict or TermStatistics, default=None
        A fixed template of words or terms. It turns pruning off. A template of terms names its
        columns without ``fit`` and, with ``idf=None``, transforms too.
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
    feature_names : {"terms", "words"}, default="terms"
        With ``"words"``, a column is named by its term's commonest written form in the fitted
        text: "movie" and not "movi". Tokens and statistics have no text, and give the terms.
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

    _state: Model | TermStream[Model] | None = None

    def __init__(
        self,
        language: str = "english",
        *,
        stemmer: Algorithm = "auto",
        stop_words: str | Iterable[str] | None = None,
        ngram_range: tuple[int, int] = (1, 1),
        lowercase: bool = True,
        strip_accents: bool = False,
        min_length: int = 1,
        token_pattern: str | None = None,
        tokenizer: Splitting | None = None,
        encoding: str = "utf-8",
        decode_error: str = "strict",
        analyzer: str | Splitting = "word",
        preprocessor: Preprocessor | Sequence[Preprocessor] | None = None,
        numbers: bool = True,
        unstemmed: Iterable[str] | None = None,
        synonyms: Mapping[str, str] | None = None,
        edition: int | None = None,
        min_df: LowerBound = "auto",
        max_df: int | float = 0.9,
        max_features: int | None = None,
        ranking: str = "df",
        keep: Iterable[str] | None = None,
        vocabulary: VocabularyLike | None = None,
        dtype: npt.DTypeLike = np.float64,
        tf: str = "raw",
        idf: str | Idf | None = "log",
        k1: float = 1.2,
        b: float = 0.75,
        norm: str | None = "l2",
        feature_names: str = "terms",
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
        self.decode_error = decode_error
        self.analyzer = analyzer
        self.preprocessor = preprocessor
        self.numbers = numbers
        self.unstemmed = unstemmed
        self.synonyms = synonyms
        self.edition = edition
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
        self.feature_names = feature_names
        self.n_jobs = n_jobs
        self.verbose = verbose

    @property
    def statistics_(self) -> TermStatistics:
        """The kept terms, with their counts in the fitted documents."""
        return self._model().statistics

    @property
    def vocabulary_(self) -> dict[str, int]:
        """The column of each term."""
        return self._model_or_given(weighs=False).statistics.positions

    @property
    def fixed_vocabulary_(self) -> bool:
        """Whether the terms were given as ``vocabulary``."""
        self._check_unchanged()
        return self.vocabulary is not None

    @property
    def min_df_(self) -> int | None:
        """The lowest document frequency that was kept, as a count; None with a ``vocabulary``."""
        return self._model().min_df

    @property
    def idf_(self) -> Array:
        """Each term's inverse document frequency, in ``dtype``.

        It can be assigned, after ``fit`` or, given a ``vocabulary`` of terms, in its place.
        """
        exact = self._model().idf
        idf = exact.astype(self.dtype, copy=False)
        if idf is not exact:  # a change to this copy would be lost
            idf.flags.writeable = False
        return idf

    @idf_.setter
    def idf_(self, values: npt.ArrayLike) -> None:
        if isinstance(self._state, TermStream):
            raise ValueError("The next batch would replace this idf_. Call finish() first.")
        if self._state is None and self.vocabulary is not None:
            self._adopt(model_with_idf(self._method(), values))
        else:
            self._state = self._model().with_idf(values)

    def fit(
        self, X: Documents | TokenizedCorpus | TermStatistics | Partitioned, y: object = None
    ) -> Self:
        """Learn the terms and their weights, reading the documents once and in batches.

        It warns if more than 5% of the documents have words and end up all zero.

        Parameters
        ----------
        X : iterable of str, bytes, os.PathLike or open files, TokenizedCorpus or TermStatistics
            The documents. A TokenizedCorpus must have been made with this estimator's settings.
            Statistics, such as a ``.tv`` file's, stand for the documents that they describe, and
            the terms keep their order.
        y : None
            Ignored.

        Returns
        -------
        self
        """
        method = self._method(X)
        if isinstance(X, TermStatistics):
            return self._adopt(method.learn_from_statistics(X))
        if isinstance(X, TokenizedCorpus):
            counted = Counted.of(self._own(method.analyzer, X))
        elif isinstance(X, Partitioned):
            counted = X.count(partial(count_documents, self._counting(method)))
        else:
            counted = count_documents(self._counting(method), X)
        return self._adopt(final_model(counted, method.learn))

    def fit_transform(self, X: Documents | TokenizedCorpus, y: object = None) -> Matrix:  # type: ignore[override]
        """Do :meth:`fit` and :meth:`transform`, tokenising the documents once."""
        method = self._method(X)
        if isinstance(X, TokenizedCorpus):
            counted = Counted.of(self._own(method.analyzer, X))
        else:
            chunks = warning_of_file_names(self._read(method.analyzer, X))
            counted = Counted.of(method.analyzer.analyse(chunks, self.n_jobs, spell=method.spell))
        model, fates, column_of = method.learn_with_columns(counted)
        warn_of_losses(counted, fates)
        assert counted.sample is not None  # which, for one batch, is all of it
        ids, offsets = counted.sample.tokens.ids, counted.sample.tokens.offsets
        del counted, fates  # let go of the pruned terms before the matrix takes its space
        dtype, width = np.dtype(self.dtype), len(model.idf)
        vectors = self._weigh(
            count_columns(ids, offsets, column_of, width, dtype, self.n_jobs), model
        )
        self._adopt(model)
        return vectors

    def partial_fit(self, X: Documents | TokenizedCorpus, y: object = None) -> Self:
        """Add a batch of documents. All batches together give what one :meth:`fit` gives.

        The terms are chosen when they are first needed, so columns can change with each batch. A
        batch that fails or is interrupted counts whole or not at all, and other threads may add
        and transform meanwhile. The model holds every word that it has seen until :meth:`finish`,
        and ``partial_fit`` cannot follow that or ``fit``.

        Parameters
        ----------
        X : iterable of str, bytes, os.PathLike or open files, or TokenizedCorpus
            The documents.
        y : None
            Ignored.

        Returns
        -------
        self
        """
        stream, is_first = self._state, self._state is None
        if stream is None:
            method = self._method(X)
            stream = self._new_stream(method.analyzer, Counted())
        elif not isinstance(stream, TermStream):
            raise ValueError(CLOSED)
        elif self._fitted_with is not None and not self._fitted_with.is_current(self):
            remedy = "Set that back, or start again from sklearn.base.clone(model)."
            ours = self._method_with(self._new_analyzer(stream.origin)).analyzer.origin.settings
            check_same(stream.origin.settings, ours, "The earlier batches were tokenised", remedy)
            self._check_unchanged()
        assert stream.analyzer is not None
        if isinstance(X, TokenizedCorpus):
            check_tokens(stream.analyzer, X)
            stream.add_tokens(X)
        else:
            chunks = self._read(stream.analyzer, X)
            stream.add_texts(warning_of_file_names(chunks) if is_first else chunks, self.n_jobs)
        if is_first and (earlier := self._adopt_first(stream)) is not stream:
            earlier.batches.add(stream.batches.total(), 0)  # another thread began meanwhile
        return self

    def finish(self) -> Self:
        """End a stream. The model then equals one :meth:`fit`, and holds no pruned word.

        Returns
        -------
        self
        """
        self._check_fitted()
        if isinstance(stream := self._state, TermStream):
            self._adopt(stream.batches.close(partial(final_model, learn=self._learn_so_far)))
        return self

    def transform(self, X: Documents | TokenizedCorpus) -> Matrix:
        """Turn documents into vectors.

        Parameters
        ----------
        X : iterable of str, bytes, os.PathLike or open files, or TokenizedCorpus
            The documents. ``None``, NaN and NA are empty documents.

        Returns
        -------
        sparse matrix of shape (n_documents, n_terms)
        """
        model = self._model_or_given(weighs=True)
        if isinstance(X, TokenizedCorpus):
            tokens = self._own(model.analyzer, X)
        else:
            tokens = self._tokenize(model.analyzer, X)
        return self._weigh(model.count(tokens, np.dtype(self.dtype)), model)

    def get_feature_names_out(self, input_features: object = None) -> Array:
        """Name each column, as ``feature_names`` says. ``input_features`` is ignored."""
        model = self._model_or_given(weighs=False)
        return model.statistics.terms.copy() if model.words is None else model.words.toarray()

    def inverse_transform(self, X: MatrixLike) -> list[Array]:
        """Give the names of the columns that each row holds, once each and in order."""
        return names_by_row(X, self.get_feature_names_out())

    def get_doc_weighted_spans(
        self,
        doc: Document,
        feature_weights: Eli5Weights,
        feature_fn: Callable[[str], str | None] | None = None,
    ) -> tuple[dict[tuple[str, int], float], object]:
        """Say where the weighted features stand in a document. eli5 calls this, to shade them."""
        analyzer, columns = self._analyzer(), self.vocabulary_
        text, names = analyzer.text_of(doc, self._decoding()), self.get_feature_names_out()
        spans = [(i, j, names[columns[t]]) for i, j, t in analyzer.spans(text) if t in columns]
        are_letters = self.analyzer in ("char", "char_wb")
        return spans_for_eli5(text, spans, feature_weights, feature_fn, are_letters=are_letters)

    def _method(self, X: object = None) -> Method:
        """Check all parameters. The text rules are those of the tokens, or else the newest."""
        analyzer = self._new_analyzer(X.origin if isinstance(X, TokenizedCorpus) else None)
        analyzer.prepare()
        return self._method_with(analyzer)

    def _method_with(self, analyzer: Analyzer) -> Method:
        selection = Selection.of(self)
        selection.kept_terms()
        make_lasting(self, "vocabulary")
        check_weighting(self)
        check_choice("norm", self.norm, NORMS)
        check_choice("feature_names", self.feature_names, ("terms", "words"))
        check_dtype(self.dtype, floats_only=True)
        rule = check_vocabulary(self.vocabulary) or selection
        return Method(analyzer, rule, self.idf, self.tf, spell=self.feature_names == "words")

    def _counting(self, method: Method) -> Counting:
        decoding = Decoding(self.encoding, self.decode_error)
        return Counting(method.analyzer.settings, decoding, self.n_jobs, self.verbose, method.spell)

    def _own(self, analyzer: Analyzer, tokens: TokenizedCorpus) -> TokenizedCorpus:
        check_tokens(analyzer, tokens)
        tokens, origin = tokens.lean(), analyzer.origin._replace(n_jobs=self.n_jobs)
        return tokens.from_ids(tokens.ids, tokens.offsets, tokens.table, origin)

    def _new_stream(
        self, analyzer: Analyzer, counted: Counted, *, takes_words: bool = True
    ) -> TermStream[Model]:
        lasting = analyzer.copy(remembers_all=True)
        return TermStream(
            lasting.origin,
            lasting,
            counted,
            spell=self.feature_names == "words",
            takes_words=takes_words,
        )

    def _learn_so_far(self, counted: Counted) -> tuple[Model, Array]:
        takes_words = not isinstance(self._state, TermStream) or self._state.takes_words
        return replace(self._method_with(self._analyzer()), takes_words=takes_words).learn(counted)

    def _model(self) -> Model:
        self._check_fitted()
        state = self._state
        assert state is not None
        return state if isinstance(state, Model) else model_so_far(state, self, self._learn_so_far)

    def _model_or_given(self, *, weighs: bool) -> Model:
        """Give the fitted model or else, if no document is needed, that of the `vocabulary`."""
        if self._state is not None or self.vocabulary is None:
            return self._model()
        if weighs and (self.idf is not None or self.tf == "bm25"):
            raise NotFittedError(
                f"This {type(self).__name__} is not fitted yet, and tf={self.tf!r} with "
                f"idf={self.idf!r} needs documents. Call fit first, or use tf='raw', idf=None."
            )
        if (given := _GIVEN.get(self)) and given[0].is_current(self):
            return given[1]
        model = model_without_idf(self._method())
        _GIVEN[self] = Snapshot(self), model
        return model

    def _analyzer(self) -> Analyzer:
        if self._state is None or self._state.analyzer is None:
            return self._new_analyzer()
        self._check_unchanged()
        return self._state.analyzer

    def _weigh(self, counts: Matrix, model: Model) -> Matrix:
        n_jobs = self.n_jobs
        weights = weigh(counts, self, model.idf, model.mean_length, in_place=True, n_jobs=n_jobs)
        return normalize(weights, self.norm, in_place=True, n_jobs=n_jobs)

    def _altered(self, then: Snapshot) -> list[str]:
        free = (*THRESHOLDS, "vocabulary") if isinstance(self._state, TermStream) else ()
        return [name for name in super()._altered(then) if name not in free]

    def __sklearn_is_fitted__(self) -> bool:
        return self._state is not None

    def _save(self) -> State:
        state = self._state
        assert state is not None
        assert state.analyzer is not None
        return state.save() | self._save_analyzer(state.analyzer)

    def _restore(self, fields: State) -> Model | TermStream[Model]:
        analyzer = self._restore_analyzer(fields)
        if "stream" in fields:
            return self._new_stream(
                analyzer, Counted.load(fields["stream"]), takes_words=fields["takes_words"]
            )
        return Model.load(analyzer, fields)

    @classmethod
    def _migrate(cls, state: State, version: int) -> State:
        fields = cls._migrate_analyzer(state)
        model, stream = state.pop("_model", None), state.pop("_stream", None)
        if stream is not None:
            return {
                **state,
                "fitted": fields | {"stream": {"counts": stream[0]}, "takes_words": False},
            }
        if model is None:
            return {**state, "fitted": None}
        fields |= dict(zip(("statistics", "idf", "mean_length"), model, strict=True))
        if state["vocabulary"] is None:
            fields["min_df"] = saved_min_df(state, fields["statistics"].n_documents)
        return {**state, "fitted": fields}
