"""Metrics that scikit-learn computes a block at a time.

scikit-learn calls a plain callable once for each pair. But it first looks the metric up in its
table of matrix functions, and that table takes any hashable key. So a Metric is a callable, which
passes validation, and is also a key of that table.
"""

import hashlib
import pickle
from collections.abc import Callable
from functools import partial, total_ordering
from typing import Self, cast, overload

import cloudpickle
import numpy as np
import sklearn.neighbors  # noqa: F401 (it copies the table on import, and should not see our keys)
from scipy import sparse
from sklearn.metrics.pairwise import distance_metrics

from .._utils.checks import check_flag
from .._utils.saving import read_state, write_state
from .._utils.types import Array, Matrix, MatrixLike, State
from .distances import distances_by

_Pairwise = Callable[..., MatrixLike]
_BUILT_IN = {
    name: partial(distances_by, name, sliced=True) for name in ("jaccard", "weighted_jaccard")
}


def _shaped(X: MatrixLike) -> Array | Matrix:
    return cast(Matrix, X) if sparse.issparse(X) else np.asarray(X)


@total_ordering
class Metric:
    """A distance to pass as ``metric=``. :func:`register_metric` makes one.

    Called with two rows it gives their distance, and with one matrix the distances between all of
    its rows.

    Attributes
    ----------
    name : str
        What it prints as.
    true_metric : bool
        Whether it keeps the triangle inequality.
    is_built_in : bool
        Whether it is ``jaccard`` or ``weighted_jaccard``, rather than a user's.

    Examples
    --------
    >>> from sklearn.neighbors import NearestNeighbors
    >>> from scipy.sparse import csr_array
    >>> from sk_somtext.metrics import jaccard
    >>> X = csr_array([[1, 1, 0], [1, 1, 1], [0, 0, 1]])
    >>> NearestNeighbors(n_neighbors=1, metric=jaccard).fit(X).kneighbors()[1].ravel().tolist()
    [1, 0, 1]
    >>> jaccard([1, 1, 0], [1, 0, 0])
    0.5
    """

    def __init__(self, name: str, function: _Pairwise, *, true_metric: bool, digest: str) -> None:
        self.name, self.true_metric = name, true_metric
        self._function = function
        self._digest = digest  # of a user's function, so that a redefinition is another metric
        distance_metrics().setdefault(self, self.pairwise)

    @property
    def is_built_in(self) -> bool:
        """Whether the metric is one of this package's."""
        return not self._digest

    def pairwise(self, X: MatrixLike, Y: MatrixLike | None = None, **parameters: object) -> Array:
        """Give the distance from each row of ``X`` to each row of ``Y``, by default ``X``."""
        Y = X if Y is None else Y
        result = self._function(X, Y, **parameters)
        if self.is_built_in:
            return np.asarray(result)
        given = _shaped(result)
        distances = given if isinstance(given, np.ndarray) else given.toarray()
        shape = (_shaped(X).shape[0], _shaped(Y).shape[0])
        if distances.shape != shape or np.isnan(distances).any():
            raise ValueError(
                f"The function of metric {self.name!r} must return an array of shape {shape} "
                f"without NaN; it gave one of shape {distances.shape}."
            )
        return distances if distances.dtype.kind == "f" else distances.astype(np.float64)

    @overload
    def __call__(self, X: MatrixLike, Y: None = None, **parameters: object) -> Array: ...
    @overload
    def __call__(self, X: MatrixLike, Y: MatrixLike, **parameters: object) -> float: ...
    def __call__(
        self, X: MatrixLike, Y: MatrixLike | None = None, **parameters: object
    ) -> Array | float:
        """Give the distance between two rows, or the distances within one matrix."""
        if Y is None:
            return self.pairwise(X, None, **parameters)
        if not self.true_metric:
            raise ValueError(
                f"Metric {self.name!r} was called on a single pair, as a ball tree does, whose "
                'results need the triangle inequality. Pass algorithm="brute" to the estimator, '
                "or register the metric with true_metric=True if it keeps that inequality."
            )
        x, y = _shaped(X), _shaped(Y)
        if any(row.ndim > 1 and row.shape[0] != 1 for row in (x, y)):
            raise ValueError(f"Pass two single rows, or use {self.name}.pairwise(X, Y).")
        return float(self.pairwise(x.reshape((1, -1)), y.reshape((1, -1)), **parameters)[0, 0])

    def _key(self) -> tuple[str, str, bool]:
        return self.name, self._digest, self.true_metric

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Metric) and self._key() == other._key()

    def __hash__(self) -> int:
        return hash(self._key())

    def __lt__(self, other: object) -> bool:
        # scikit-learn sorts the table's keys. Ours come after its strings.
        if isinstance(other, Metric):
            return self._key() < other._key()
        return False if isinstance(other, str) else NotImplemented

    def __repr__(self) -> str:
        return self.name

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __getstate__(self) -> State:
        function = None if self.is_built_in else cloudpickle.dumps(self._function)
        state = {"name": self.name, "true_metric": self.true_metric, "digest": self._digest}
        return write_state({**state, "function": function})

    def __setstate__(self, state: State) -> None:
        state, _ = read_state(state)
        saved = state.pop("function")
        function = _BUILT_IN[state["name"]] if saved is None else pickle.loads(saved)
        Metric.__init__(self, function=function, **state)


def register_metric(name: str, pairwise: _Pairwise, true_metric: bool = False) -> Metric:
    """Make a metric from a matrix function, for scikit-learn's estimators and SparseNeighbors.

    The function is saved through cloudpickle, so one from a notebook loads elsewhere. Using a name
    again makes a new metric, and leaves earlier models as they were.

    Parameters
    ----------
    name : str
        What the metric prints as.
    pairwise : callable
        ``pairwise(X, Y)`` gives the array of distances from the rows of ``X`` to those of ``Y``.
        They are sparse if the estimator's input is, and always in ``SparseNeighbors``.
    true_metric : bool, default=False
        Whether the distance keeps the triangle inequality. Only then may a ball tree use it.

    Returns
    -------
    Metric

    Examples
    --------
    >>> from sk_somtext import SparseNeighbors
    >>> from sk_somtext.metrics import jaccard_distances, register_metric
    >>> def dice_distances(X, Y):
    ...     distances = jaccard_distances(X, Y)
    ...     return distances / (2 - distances)
    >>> dice = register_metric("dice", dice_distances)
    >>> SparseNeighbors(1, metric=dice).fit([[1, 1, 1], [0, 0, 1]]).kneighbors()[0].ravel().round(2)
    array([0.5, 0.5])
    """
    if not (isinstance(name, str) and name and callable(pairwise)):
        raise TypeError(
            "Call register_metric(name, pairwise) with a name and a function of (X, Y)."
        )
    check_flag("true_metric", true_metric)
    # A module's function pickles by name alone, so its code is added, for when it is reloaded.
    definition = cloudpickle.dumps((pairwise, getattr(pairwise, "__code__", None)))
    if getattr(pairwise, "__module__", None) == "__main__":
        pairwise, _ = pickle.loads(definition)  # a copy, whose globals no later cell can change
    digest = hashlib.sha256(definition).hexdigest()
    return Metric(name, pairwise, true_metric=bool(true_metric), digest=digest)


jaccard, weighted_jaccard = (
    Metric(*item, true_metric=True, digest="") for item in _BUILT_IN.items()
)
