"""What the estimators that give each document its nearest centre have in common."""

import numpy as np
import numpy.typing as npt
from sklearn.base import ClassNamePrefixFeaturesOutMixin, ClusterMixin
from sklearn.utils import Tags, TransformerTags, check_array

from .._utils.base import MatrixTransformer
from .._utils.types import Array, MatrixLike, State
from ..data.matrices import FLOATS, check_columns
from ..metrics._rows import Rows
from ._centres import Centres, distances_of


class CentreModel(ClassNamePrefixFeaturesOutMixin, ClusterMixin, MatrixTransformer):
    """A clusterer whose whole model is its centres."""

    n_jobs: int | None
    labels_: Array
    _state: Centres
    _wrapped = ("transform",)

    @property
    def cluster_centers_(self) -> Array:
        """The centres, one a row. To change them, assign a whole array of the same shape."""
        if not self.__sklearn_is_fitted__():
            self._check_fitted()
        # Their lengths are kept, so that one document is rated without a pass over all terms. An
        # edit in place would leave those behind.
        centres = self._state.codebook.T
        centres.flags.writeable = False
        return centres

    @cluster_centers_.setter
    def cluster_centers_(self, centres: npt.ArrayLike) -> None:
        fitted = self.cluster_centers_.shape
        given = check_array(
            centres, dtype=FLOATS, order="F", copy=True, input_name="cluster_centers_"
        )
        if given.shape != fitted:
            raise ValueError(
                f"cluster_centers_ must keep the shape {fitted} that was fitted; got "
                f"{given.shape}. Fit a model with as many centres and terms, and assign to that."
            )
        self._state = Centres(given.T)

    @property
    def _n_features_out(self) -> int:
        return len(self.cluster_centers_)

    def predict(self, X: MatrixLike) -> Array:
        """Give each document's nearest centre by cosine. Ties go to the lower number.

        Parameters
        ----------
        X : matrix of shape (n_documents, n_terms)
            Sparse or dense.

        Returns
        -------
        ndarray of shape (n_documents,)
            Rows of ``cluster_centers_``, and -1 for an empty document.
        """
        rows = self._later_rows(X)
        return self._state.nearest(rows, self.n_jobs)

    def transform(self, X: MatrixLike) -> Array:
        """Give the cosine distance from each document to each centre.

        Parameters
        ----------
        X : matrix of shape (n_documents, n_terms)
            Sparse or dense.

        Returns
        -------
        ndarray of shape (n_documents, n_centres)
            An empty document is at 1 from all.
        """
        rows = self._later_rows(X)
        return self._state.map_cosines(distances_of, rows, self.n_jobs)

    def _later_rows(self, X: MatrixLike) -> Rows:
        self._check_fitted()
        rows = Rows(X, "cosine")
        check_columns(self, X, rows.matrix)
        if rows.matrix.shape[1] != len(self._state.codebook):  # the kernels check no bounds
            raise ValueError("n_features_in_ is not the width of cluster_centers_. Fit again.")
        return rows

    def _save(self) -> State:
        return {"centres": self._state.codebook.T}

    def _restore(self, fields: State) -> Centres:
        return Centres(np.ascontiguousarray(fields["centres"].T))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        # ClusterMixin clears them.
        tags.transformer_tags = TransformerTags(preserves_dtype=["float64", "float32"])
        return tags
