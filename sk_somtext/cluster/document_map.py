"""DocumentMap."""

from typing import Self

import numpy as np
from sklearn.utils import check_random_state

from .._utils.checks import (
    check_integer,
    check_n_jobs,
    check_number,
    check_some_documents,
    is_integer,
)
from .._utils.progress import progress_bar
from .._utils.threads import single_threaded_blas
from .._utils.types import Array, MatrixLike, Seed, State
from ..data.matrices import record_input
from ..metrics._rows import Rows
from ._batch_map import BatchMap
from ._centres import check_table_size
from ._model import CentreModel

MAX_SIDE = 1000


class DocumentMap(CentreModel):
    """Lay documents out on a grid, so that neighbouring units hold similar ones.

    This is a batch self-organising map that keeps sparse input sparse. It starts from the leading
    singular vectors. In each epoch every unit becomes the mean of the documents round it, and every
    document moves to the unit that is nearest by cosine once its own pull on that unit is taken
    out. An empty document is on no unit, and shapes nothing.

    Parameters
    ----------
    shape : (int, int), default=(10, 10)
        The rows and the columns of the grid, each up to 1,000. Units are numbered row by row. The
        codebook, of units x terms numbers, may take up to 2 GiB.
    n_epochs : int, default=10
        The number of passes over the documents.
    random_state : int, RandomState or None, default=None
        Seeds the search for the singular vectors.
    n_jobs : int, default=None
        The number of threads. The result does not depend on it.
    initial_radius : float, default=None
        The standard deviation of the Gaussian neighbourhood in the first epoch, in grid steps. By
        default it is 0.22 times the longer side, and at least ``final_radius``.
    final_radius : float, default=0.7
        The same in the last epoch; it shrinks geometrically. A smaller one fits the documents more
        closely, and a larger one orders the map better.
    verbose : bool, default=False
        Whether to show a progress bar.

    Attributes
    ----------
    cluster_centers_ : ndarray of shape (n_units, n_terms)
        The codebook: each unit's weighted mean of the documents, taken at unit length. It is
        read-only, but another of the same shape can be assigned.
    labels_ : ndarray of shape (n_documents,)
        The nearest unit of each fitted document, and -1 for an empty one.
        ``divmod(unit, shape[1])`` is the unit's row and column.
    quantization_error_ : float
        The mean cosine distance from a fitted document to its unit.
    topographic_error_ : float
        The share of fitted documents whose second-nearest unit is not one of the eight round their
        own. Neither error counts empty documents.
    shape_ : (int, int)
        The shape of the fitted grid.
    n_features_in_ : int
        The number of terms.

    See Also
    --------
    SphericalKMeans : Clusters without a grid.
    sk_somtext.plot.plot_map : Draw the map with each unit's words.

    Examples
    --------
    >>> from sk_somtext import DocumentMap
    >>> X = [[1, 0, 0], [1, 1, 0], [0, 1, 1], [0, 0, 1]]
    >>> som = DocumentMap(shape=(1, 4), random_state=0).fit(X)
    >>> som.labels_.tolist() in ([0, 1, 2, 3], [3, 2, 1, 0])
    True
    >>> som.transform(X).shape
    (4, 4)
    """

    shape_: tuple[int, int]
    quantization_error_: float
    topographic_error_: float

    def __init__(
        self,
        shape: tuple[int, int] = (10, 10),
        n_epochs: int = 10,
        random_state: Seed = None,
        n_jobs: int | None = None,
        *,
        initial_radius: float | None = None,
        final_radius: float = 0.7,
        verbose: bool = False,
    ) -> None:
        self.shape = shape
        self.n_epochs = n_epochs
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.initial_radius = initial_radius
        self.final_radius = final_radius
        self.verbose = verbose

    def fit(self, X: MatrixLike, y: object = None) -> Self:
        """Train the map.

        Parameters
        ----------
        X : matrix of shape (n_documents, n_terms)
            Sparse or dense. The rows need not have unit length.
        y : None
            Ignored.

        Returns
        -------
        self
        """
        shape, radii = self._check_parameters()
        random, rows = check_random_state(self.random_state), Rows(X, "cosine")
        check_some_documents(len(rows))
        check_table_size(rows, shape[0] * shape[1], f"A map of shape {shape}", "a smaller shape")
        if max(shape) > MAX_SIDE:
            raise ValueError(f"A map can have {MAX_SIDE:,} units a side; got shape {shape}.")
        epochs = BatchMap(rows, shape, self.n_jobs).train(radii, random)
        if self.verbose:
            epochs = progress_bar(iterable=epochs, total=len(radii), desc="Epochs")
        with single_threaded_blas():
            *_, centres = epochs
        units, distances, runners_up = centres.ranking(rows, self.n_jobs)
        steps = np.subtract(np.divmod(units, shape[1]), np.divmod(runners_up, shape[1]))
        n_filled = max(np.count_nonzero(rows.sizes), 1)
        record_input(self, X)
        return self._adopt(
            centres,
            labels_=units,
            shape_=shape,
            quantization_error_=float(distances.sum() / n_filled),
            topographic_error_=float(np.sum(abs(steps).max(axis=0) > 1) / n_filled),
        )

    def _check_parameters(self) -> tuple[tuple[int, int], Array]:
        shape = self.shape
        if not (
            isinstance(shape, tuple | list)
            and len(shape) == 2
            and all(is_integer(side) and side >= 1 for side in shape)
        ):
            raise ValueError(f"shape must be (rows, columns), such as (10, 15); got {shape!r}.")
        check_integer("n_epochs", self.n_epochs, 1)
        check_n_jobs(self.n_jobs)
        check_number("final_radius", self.final_radius, 0.01)
        first = self.initial_radius
        first = max(0.22 * max(shape), self.final_radius) if first is None else first
        check_number("initial_radius", first, self.final_radius)
        return (int(shape[0]), int(shape[1])), np.geomspace(
            self.final_radius, first, self.n_epochs
        )[::-1]

    @classmethod
    def _migrate(cls, state: State, version: int) -> State:
        centres = state.get("cluster_centers_")
        gone = ("cluster_centers_", "_inverse_lengths", "_n_features_out")
        kept = {name: value for name, value in state.items() if name not in gone}
        return {**kept, "fitted": None if centres is None else {"centres": centres}}
