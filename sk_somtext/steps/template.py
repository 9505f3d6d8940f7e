"""Step 3: TemplateVectorizer."""

from collections.abc import Iterable, Mapping
from itertools import pairwise
from typing import Any, Self

import numpy as np
from sklearn.utils.validation import check_is_fitted

from .._kernels.counting import count_distinct, count_rows
from .._utils.checks import check_some_documents, check_strings, is_integer, lasting
from .._utils.legacy import TextTransformer
from .._utils.threads import map_rows
from .._utils.types import Array
from ..data.corpus import TokenizedCorpus, as_corpus
from ..data.matrices import FLOATS, Matrix, as_csr, index_dtype, make_csr
from ..data.statistics import TermStatistics, count_terms, distinct_terms
from ..data.strings import StringTable
from ._selection import no_terms


class HasTemplate(TextTransformer):
    """An estimator whose columns are the terms of its `statistics_`."""

    statistics_: Any

    @property
    def vocabulary_(self) -> dict[str, int]:
        """The column of each term."""
        check_is_fitted(self)
        return self.statistics_._term_positions()

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """Give the term of each column. ``input_features`` is ignored."""
        check_is_fitted(self)
        return self.statistics_.terms.copy()

    def inverse_transform(self, X: Any) -> list[Array]:
        """Give the terms that each row holds.

        Parameters
        ----------
        X : matrix of shape (n_documents, n_terms)
            Counts or weights.

        Returns
        -------
        list of ndarray of str
            Each row's terms, once each and in the order of the columns.
        """
        terms = self.get_feature_names_out()
        X = as_csr(X, "inverse_transform")
        if X.shape[1] != len(terms):
            raise ValueError(f"X has {X.shape[1]} columns, but the model has {len(terms)} terms.")
        found = terms[X.indices]
        return [found[start:stop] for start, stop in pairwise(X.indptr.tolist())]


class TemplateVectorizer(HasTemplate):
    """Count each document's tokens over the template: the list of terms that are the columns.

    Parameters
    ----------
    vocabulary : iterable of str, dict or TermStatistics, default=None
        The template, in its own order; a dict maps each term to its column, and a set is sorted.
        By default it is the terms seen in ``fit``, sorted.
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

    def __init__(
        self,
        vocabulary: Iterable[str] | Mapping[str, int] | TermStatistics | None = None,
        dtype: Any = np.float64,
    ) -> None:
        self.vocabulary = vocabulary
        self.dtype = dtype

    def fit(self, X: Any, y: Any = None) -> Self:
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
        check_dtype(self.dtype)
        self.statistics_ = learn_template(count_terms(as_corpus(X)), given_template(self))
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Matrix:
        """Do :meth:`fit` and :meth:`transform`, reading the documents once."""
        dtype, template, corpus = check_dtype(self.dtype), given_template(self), as_corpus(X)
        statistics = learn_template(count_terms(corpus), template)
        counts = count_matrix(corpus, statistics._table, dtype)
        self.statistics_ = statistics
        return counts

    def transform(self, X: Any) -> Matrix:
        """Count the template's terms, and ignore all others.

        Parameters
        ----------
        X : TokenizedCorpus or iterable of list of str
            The tokens of each document.

        Returns
        -------
        sparse matrix of shape (n_documents, n_terms)
        """
        if not hasattr(self, "statistics_"):
            check_is_fitted(self)
        return count_matrix(as_corpus(X), self.statistics_._table, check_dtype(self.dtype))


def check_dtype(dtype: Any, floats_only: bool = False) -> np.dtype:
    """Require a type that SciPy's sparse matrices can count in."""
    try:
        checked = np.dtype(dtype)
        if checked in FLOATS or (checked.kind in "iu" and not floats_only):
            return checked
    except TypeError:
        pass
    also = "" if floats_only else ", or an integer type"
    raise ValueError(f"dtype must be np.float64 or np.float32{also}; got {dtype!r}.")


def given_template(estimator: Any) -> StringTable | None:
    """Check the `vocabulary` parameter, and give its terms in the order of the columns."""
    vocabulary = lasting(estimator, "vocabulary")
    if vocabulary is None:
        return None
    if isinstance(vocabulary, Mapping):
        columns = list(vocabulary.values())
        if not all(map(is_integer, columns)) or sorted(columns) != list(range(len(columns))):
            raise ValueError(
                f"A dict as vocabulary must give each of the columns 0 to {len(columns) - 1} to "
                "one term. Or pass a list of the terms."
            )
        vocabulary = sorted(vocabulary, key=vocabulary.__getitem__)
    elif isinstance(vocabulary, set | frozenset):
        vocabulary = sorted(check_strings("vocabulary", vocabulary))
    is_table = isinstance(vocabulary, TermStatistics)
    table = vocabulary._table if is_table else distinct_terms("vocabulary", vocabulary)
    if not len(table):
        raise ValueError("vocabulary is empty. Give at least one term, or None to learn them.")
    return table


def learn_template(statistics: TermStatistics, template: StringTable | None) -> TermStatistics:
    """Give the statistics of the given template, or else of all terms that occur, sorted."""
    check_some_documents(statistics.n_documents)
    if template is not None:
        return statistics._over(template)
    if not statistics.df.any():
        raise ValueError(no_terms(statistics.n_documents))
    return statistics._seen()


def count_matrix(corpus: TokenizedCorpus, template: StringTable, dtype: np.dtype) -> Matrix:
    """Count the terms of `template` in each document."""
    return count_columns(corpus, template.find(corpus._table), len(template), dtype)


def count_columns(corpus: TokenizedCorpus, column_of: Array, width: int, dtype: np.dtype) -> Matrix:
    """Count each document's tokens in the column that `column_of` gives them, if not -1."""
    # The kernels count over just the columns that can occur, so that the cost of one document
    # does not grow with the vocabulary. Rank 0 collects the other tokens.
    used = (column_of >= 0).nonzero()[0]
    used = used[column_of[used].argsort()]
    n_ranks = len(used) + 1
    ranks, columns = np.zeros(len(column_of), np.int32), np.zeros(n_ranks, np.int32)
    ranks[used], columns[1:] = np.arange(1, n_ranks), column_of[used]
    ids, offsets = corpus._ids, corpus._offsets
    indptr = np.zeros(len(offsets), np.int64)

    def measure(start: int, stop: int) -> None:
        stamps = np.zeros(n_ranks, index_dtype(stop - start + 1))
        count_distinct(ids, offsets[start : stop + 1], ranks, stamps, indptr[start + 1 :])

    def count(start: int, stop: int) -> None:
        counts = np.zeros(n_ranks, index_dtype(int(offsets[stop] - offsets[start])))
        bitmaps = [np.zeros((n_ranks >> shift) + 1, np.uint64) for shift in (6, 12, 18)]
        spans, at = offsets[start : stop + 1], indptr[start]
        count_rows(ids, spans, ranks, columns, counts, *bitmaps, indices[at:], data[at:])

    map_rows(measure, offsets, corpus._n_jobs)
    np.add.accumulate(indptr, out=indptr)
    indices = np.empty(indptr[-1], index_dtype(int(indptr[-1]), width))
    data = np.empty(indptr[-1], dtype if dtype.kind == "f" else np.int64)
    map_rows(count, offsets, corpus._n_jobs)
    if dtype.kind != "f" and data.max(initial=0) > np.iinfo(dtype).max:
        raise ValueError(
            f"A term occurs {data.max()} times in one document, and dtype={dtype} holds at most "
            f"{np.iinfo(dtype).max}. Use a wider dtype, such as np.int32 or np.float32."
        )
    return make_csr(data.astype(dtype, copy=False), indices, indptr, width)
