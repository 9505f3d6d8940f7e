"""Step 4: SomlibTfidf."""

from collections.abc import Callable
from typing import Protocol, Self, TypeAlias

import numpy as np
import numpy.typing as npt
from sklearn.base import OneToOneFeatureMixin
from sklearn.utils import Tags

from .._kernels.rows import scale_columns
from .._utils.base import MatrixTransformer
from .._utils.checks import check_choice, check_number
from .._utils.threads import map_threads, row_blocks
from .._utils.types import Array, Matrix, MatrixLike
from ..data.matrices import column_counts, fitting_input, later_input, record_input, with_data
from ._fitting import emptied_rows, warn_if_emptied
from ._selection import FATES, KEPT

Idf: TypeAlias = Callable[[Array, int], npt.ArrayLike]

TF_SCHEMES = ("raw", "binary", "relative", "log", "augmented", "bm25")
IDF_SCHEMES: dict[str | None, Idf] = {
    "log": lambda df, n: np.log(n / df),
    "inverse": lambda df, n: 1 / df,
    "smooth": lambda df, n: np.log((1 + n) / (1 + df)) + 1,
    "bm25": lambda df, n: np.log1p((n - df + 0.5) / (df + 0.5)),
    None: lambda df, n: np.ones(len(df)),
}


class SomlibTfidf(OneToOneFeatureMixin, MatrixTransformer):
    """Weight counts by term frequency times inverse document frequency.

    Unlike ``TfidfTransformer`` it does not scale the rows; :class:`UnitNormalizer` does that.
    Below, n is a count, N the number of fitted documents and df the number that hold the term.

    Parameters
    ----------
    tf : {"raw", "binary", "relative", "log", "augmented", "bm25"}, default="raw"
        In that order: n; 1; n / row sum; 1 + ln n; 0.5 + 0.5 n / row maximum; and
        n (k1 + 1) / (n + k1 (1 - b + b row sum / mean row sum)).
    idf : {"log", "inverse", "smooth", "bm25"}, callable or None, default="log"
        In that order: ln(N / df); 1 / df; ln((1 + N) / (1 + df)) + 1, as in scikit-learn;
        ln(1 + (N - df + 0.5) / (df + 0.5)); ``f(df, N)`` on the array of the df above 0; and 1.
        A term with df = 0 always weighs 0.
    k1 : float, default=1.2
        How slowly BM25's tf saturates.
    b : float, default=0.75
        How far BM25's tf discounts long documents, from 0 to 1.

    Attributes
    ----------
    idf_ : ndarray of shape (n_terms,)
        Each term's inverse document frequency.
    mean_length_ : float
        The mean row sum of the fitted counts.
    n_features_in_ : int
        The number of terms.

    Examples
    --------
    >>> from sk_somtext import SomlibTfidf
    >>> SomlibTfidf().fit_transform([[2, 1, 0], [0, 3, 1]]).toarray().round(3)
    array([[1.386, 0.   , 0.   ],
           [0.   , 0.   , 0.693]])
    >>> SomlibTfidf(tf="relative", idf=None).fit_transform([[3, 1]]).toarray()
    array([[0.75, 0.25]])
    """

    idf_: Array
    mean_length_: float

    def __init__(
        self,
        tf: str = "raw",
        idf: str | Idf | None = "log",
        k1: float = 1.2,
        b: float = 0.75,
    ) -> None:
        self.tf = tf
        self.idf = idf
        self.k1 = k1
        self.b = b

    def fit(self, X: MatrixLike, y: object = None) -> Self:
        """Learn the idf and the mean length. It warns if the idf empties over 5% of the rows.

        Parameters
        ----------
        X : matrix of shape (n_documents, n_terms)
            Counts.
        y : None
            Ignored.

        Returns
        -------
        self
        """
        self._fit(X)
        return self

    def fit_transform(self, X: MatrixLike, y: object = None) -> Matrix:  # type: ignore[override]
        """Do :meth:`fit` and :meth:`transform`, checking the input once."""
        return weigh(self._fit(X), self, self.idf_, self.mean_length_)

    def transform(self, X: MatrixLike) -> Matrix:
        """Weight counts.

        Parameters
        ----------
        X : matrix of shape (n_documents, n_terms)
            Counts.

        Returns
        -------
        sparse matrix of shape (n_documents, n_terms)
            Weights, in float32 if ``X`` is, and else in float64.
        """
        self._check_fitted()
        return weigh(later_input(self, X, non_negative=True), self, self.idf_, self.mean_length_)

    def _fit(self, X: MatrixLike) -> Matrix:
        check_weighting(self)
        counts = fitting_input(self, X, non_negative=True)
        idf, mean_length = learn_weights(self.idf, *column_counts(counts), counts.shape[0])
        losses = emptied_rows(counts.indices, counts.indptr, fates_by_weight(idf))
        warn_if_emptied(losses, counts.shape[0])
        record_input(self, X)
        self._adopt(idf_=idf, mean_length_=mean_length)
        return counts

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.positive_only = True
        return tags


class Weighting(Protocol):
    """An estimator with SomlibTfidf's parameters."""

    tf: str
    idf: str | Idf | None
    k1: float
    b: float


def check_weighting(estimator: Weighting) -> None:
    """Check the parameters that `estimator` has in common with SomlibTfidf."""
    check_choice("tf", estimator.tf, TF_SCHEMES)
    if not callable(estimator.idf):
        check_choice("idf", estimator.idf, IDF_SCHEMES, "a function of (df, N)")
    check_number("k1", estimator.k1, 0)
    check_number("b", estimator.b, 0, 1)


def learn_weights(
    scheme: str | Idf | None, df: Array, totals: Array, n: int
) -> tuple[Array, float]:
    """Give each term's idf, and the mean length of a document."""
    seen = df > 0
    weights = np.asarray((scheme if callable(scheme) else IDF_SCHEMES[scheme])(df[seen], n))
    fits = weights.shape in ((), (np.count_nonzero(seen),)) and weights.dtype.kind in "biuf"
    if not (fits and np.isfinite(weights).all()):
        raise ValueError("The idf function must return one finite number for each df in its array.")
    idf = np.zeros(len(df))
    idf[seen] = weights
    return idf, float(totals.sum() / n)


def fates_by_weight(idf: Array) -> Array:
    """Give the fate of each kept term: one of weight 0 is as good as dropped."""
    return np.where(idf == 0, FATES.index("idf"), KEPT).astype(np.uint8)


def _term_frequencies(n: Array, indptr: Array, scheme: Weighting, mean_length: float) -> Array:
    if scheme.tf == "raw":
        return n
    if scheme.tf == "binary":
        return np.ones_like(n)
    if scheme.tf == "log":
        return 1 + np.log(n)
    sizes = np.diff(indptr)
    starts, sizes = indptr[:-1][sizes > 0] - indptr[0], sizes[sizes > 0]
    if scheme.tf == "augmented":
        return 0.5 + 0.5 * n / np.maximum.reduceat(n, starts).repeat(sizes)
    lengths = np.add.reduceat(n, starts, dtype=np.float64)
    if scheme.tf == "relative":
        return n / lengths.repeat(sizes)
    # With a mean length of 0, every idf is 0 too.
    damping = scheme.k1 * (1 - scheme.b + scheme.b * lengths / (mean_length or 1))
    return n * (scheme.k1 + 1) / (n + damping.repeat(sizes))


def weigh(
    counts: Matrix,
    scheme: Weighting,
    idf: Array,
    mean_length: float,
    *,
    in_place: bool = False,
    n_jobs: int | None = None,
) -> Matrix:
    """Weight canonical counts by the tf, k1 and b of `scheme`."""
    if len(idf) != counts.shape[1]:
        raise ValueError(f"idf_ has {len(idf)} entries for {counts.shape[1]} terms. Fit again.")
    weights = counts if in_place else with_data(counts, np.empty_like(counts.data))

    def weigh_rows(block: tuple[int, int]) -> int:
        indptr = counts.indptr[block[0] : block[1] + 1]
        span = slice(indptr[0], indptr[-1])
        tf = _term_frequencies(counts.data[span], indptr, scheme, mean_length)
        return scale_columns(tf, counts.indices[span], idf, weights.data[span])

    blocks = row_blocks(counts.indptr, largest=1 << 18)
    if weigh_rows(blocks[0]) if len(blocks) == 1 else sum(map_threads(weigh_rows, blocks, n_jobs)):
        weights.eliminate_zeros()
    return weights
