"""Step 5: UnitNormalizer."""

from typing import Self

import numpy as np
import numpy.typing as npt
from sklearn.base import OneToOneFeatureMixin
from sklearn.utils import Tags

from .._kernels.rows import L1, L2, MAX, scale_rows
from .._utils.base import MatrixTransformer
from .._utils.checks import check_choice
from .._utils.threads import map_rows
from .._utils.types import Array, Matrix, MatrixLike
from ..data.matrices import fitting_input, later_input, record_input, with_data

NORMS = ("l2", "l1", "max", None)
_CODES = {"l2": L2, "l1": L1, "max": MAX}


class UnitNormalizer(OneToOneFeatureMixin, MatrixTransformer):
    """Scale each row to unit length, so that long and short documents compare.

    An empty row stays empty. It learns nothing but the width, so it needs no ``fit``.

    Parameters
    ----------
    norm : {"l2", "l1", "max"} or None, default="l2"
        How length is measured. ``None`` leaves the rows as they are.

    Attributes
    ----------
    n_features_in_ : int
        The number of terms.

    Examples
    --------
    >>> from sk_somtext import UnitNormalizer
    >>> UnitNormalizer().fit_transform([[3, 4], [0, 0]]).toarray()
    array([[0.6, 0.8],
           [0. , 0. ]])
    """

    def __init__(self, norm: str | None = "l2") -> None:
        self.norm = norm

    def fit(self, X: MatrixLike, y: object = None) -> Self:
        """Check the input, and note its width.

        Parameters
        ----------
        X : matrix of shape (n_documents, n_terms)
            Counts or weights.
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
        return normalize(self._fit(X), self.norm)

    def transform(self, X: MatrixLike) -> Matrix:
        """Scale the rows.

        Parameters
        ----------
        X : matrix of shape (n_documents, n_terms)
            Counts or weights.

        Returns
        -------
        sparse matrix of shape (n_documents, n_terms)
            Unit rows, in float32 if ``X`` is, and else in float64.
        """
        self._check_unchanged()
        check_choice("norm", self.norm, NORMS)
        return normalize(later_input(self, X), self.norm)

    def get_feature_names_out(self, input_features: npt.ArrayLike | None = None) -> Array:
        """Give the names of the columns, which this step leaves as they are."""
        if input_features is not None and not hasattr(self, "n_features_in_"):
            return np.asarray(input_features, dtype=object)
        return super().get_feature_names_out(input_features)

    def _fit(self, X: MatrixLike) -> Matrix:
        check_choice("norm", self.norm, NORMS)
        matrix = fitting_input(self, X)
        record_input(self, X)
        self._adopt()
        return matrix

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        return tags


def normalize(
    X: Matrix, norm: str | None, *, in_place: bool = False, n_jobs: int | None = None
) -> Matrix:
    """Scale the rows of a canonical matrix."""
    if norm is None:
        return X if in_place else with_data(X, X.data.copy())
    scaled = X if in_place else with_data(X, np.empty_like(X.data))

    def scale(start: int, stop: int) -> int:
        return scale_rows(X.data, X.indptr[start : stop + 1], _CODES[norm], scaled.data)

    if sum(map_rows(scale, X.indptr, n_jobs)):
        scaled.eliminate_zeros()
    return scaled
