"""Step 3: TemplateVectorizer."""

from itertools import pairwise
from typing import Self

import numpy as np
import numpy.typing as npt
from sklearn.utils import Tags

from .._utils.base import Transformer, for_text
from .._utils.checks import make_lasting
from .._utils.types import Array, Matrix, MatrixLike, State, Tokens
from ..data.corpus import TokenizedCorpus, as_corpus
from ..data.matrices import FLOATS, as_csr
from ..data.statistics import TermStatistics
from ..text._settings import UNRECORDED, check_spelt_alike
from ._entries import VocabularyLike, check_vocabulary
from ._fitting import learn_template


class TemplateVectorizer(Transformer):
    """Count each document's tokens over the template: the list of terms that are the columns.

    Parameters
    ----------
    vocabulary : iterable of str, dict or TermStatistics, default=None
        The template, in its own order; a dict maps each term to its column, and a set is sorted.
        By default it is the terms seen in ``fit``, sorted. With tokens from
        :class:`StemmingTokenizer`, an entry that is no term of theirs is read as a word.
    dtype : dtype, default=np.float64
        The type of the counts. One that does not fit is an error.

    Attributes
    ----------
    statistics_ : TermStatistics
        The template, with each term's counts in the fitted documents.

    See Also
    --------
    SomlibVectorizer : All five steps as one estimator.

    Examples
    --------
    >>> from sk_somtext import TemplateVectorizer
    >>> vectorizer = TemplateVectorizer(dtype=int)
    >>> vectorizer.fit_transform([["owl", "fox", "owl"], ["bee"]]).toarray()
    array([[0, 1, 2],
           [1, 0, 0]])
    >>> vectorizer.vocabulary_
    {'bee': 0, 'fox': 1, 'owl': 2}
    """

    statistics_: TermStatistics
    _state: State | None = None  # the settings of the fitted tokens

    def __init__(
        self,
        vocabulary: VocabularyLike | None = None,
        dtype: npt.DTypeLike = np.float64,
    ) -> None:
        self.vocabulary = vocabulary
        self.dtype = dtype

    def fit(self, X: Tokens, y: object = None) -> Self:
        """Learn the template and its statistics.

        Parameters
        ----------
        X : TokenizedCorpus or iterable of list of str
            The tokens of each document.
        y : None
            Ignored.

        Returns
        -------
        self
        """
        corpus = as_corpus(X)
        return self._adopt(corpus.origin.settings, statistics_=self._learn(corpus))

    def fit_transform(self, X: Tokens, y: object = None) -> Matrix:  # type: ignore[override]
        """Do :meth:`fit` and :meth:`transform`, reading the documents once."""
        corpus = as_corpus(X)
        statistics = self._learn(corpus)
        counts = corpus.count_matrix(statistics.table, self.dtype)
        self._adopt(corpus.origin.settings, statistics_=statistics)
        return counts

    def transform(self, X: Tokens) -> Matrix:
        """Count the template's terms, and ignore all others.

        Parameters
        ----------
        X : TokenizedCorpus or iterable of list of str
            The tokens of each document.

        Returns
        -------
        sparse matrix of shape (n_documents, n_terms)
        """
        self._check_fitted()
        corpus = as_corpus(X)
        check_spelt_alike(self._state, corpus.origin, self)
        return corpus.count_matrix(self.statistics_.table, self.dtype)

    @property
    def vocabulary_(self) -> dict[str, int]:
        """The column of each term."""
        self._check_fitted()
        return self.statistics_.positions

    def get_feature_names_out(self, input_features: object = None) -> Array:
        """Give the term of each column. ``input_features`` is ignored."""
        self._check_fitted()
        return self.statistics_.terms.copy()

    def inverse_transform(self, X: MatrixLike) -> list[Array]:
        """Give the terms that each row holds, once each and in the order of the columns."""
        return names_by_row(X, self.get_feature_names_out())

    def _learn(self, corpus: TokenizedCorpus) -> TermStatistics:
        check_dtype(self.dtype)
        make_lasting(self, "vocabulary")
        template = learn_template(corpus.tally(), check_vocabulary(self.vocabulary), corpus.origin)
        return TermStatistics.from_tally(template.kept)

    def _save(self) -> State:
        return {"settings": self._state}

    def _restore(self, fields: State) -> State | None:
        return fields["settings"]

    @classmethod
    def _migrate(cls, state: State, version: int) -> State:
        return {**state, "fitted": {"settings": UNRECORDED} if "statistics_" in state else None}

    def __sklearn_tags__(self) -> Tags:
        return for_text(super().__sklearn_tags__())


def names_by_row(X: MatrixLike, names: Array) -> list[Array]:
    """Give the names of the columns that each row holds."""
    rows = as_csr(X, "inverse_transform")
    if rows.shape[1] != len(names):
        raise ValueError(f"X has {rows.shape[1]} columns, but the model has {len(names)} terms.")
    found = names[rows.indices]
    return [found[start:stop] for start, stop in pairwise(rows.indptr.tolist())]


def check_dtype(dtype: npt.DTypeLike, *, floats_only: bool = False) -> np.dtype:
    """Require a type that SciPy's sparse matrices can count in."""
    try:
        checked = np.dtype(dtype)
        if checked in FLOATS or (checked.kind in "iu" and not floats_only):
            return checked
    except TypeError:
        pass
    also = "" if floats_only else ", or an integer type"
    raise ValueError(f"dtype must be np.float64 or np.float32{also}; got {dtype!r}.")
