"""SparseNeighbors."""

from typing import Self

import numpy as np
from sklearn.base import ClassNamePrefixFeaturesOutMixin
from sklearn.utils import Tags

from .._utils.base import MatrixTransformer
from .._utils.checks import check_choice, check_integer, check_n_jobs, check_number
from .._utils.threads import map_threads
from .._utils.types import Array, Matrix, MatrixLike, State
from ..data.matrices import check_columns, fitting_input, make_csr, record_input, with_data
from ..metrics import Metric
from ..metrics._rows import CODES
from ._engines import BlockEngine, IndexEngine
from ._found import Found, by_distance, joined, queries_of, select


class SparseNeighbors(ClassNamePrefixFeaturesOutMixin, MatrixTransformer):
    """Find the nearest rows of a sparse matrix, exactly and fast.

    It has the methods of ``NearestNeighbors``, and transforms as ``KNeighborsTransformer`` does.
    It never holds all distances at once. Ties go to the lower index, identical rows are at exactly
    0, and an empty row is at 1 from every row. Graphs store their zero distances.

    Parameters
    ----------
    n_neighbors : int or None, default=5
        The number of neighbours. With ``None``, :meth:`transform` gives the graph of those within
        ``radius``, which is what ``DBSCAN`` needs.
    radius : float, default=0.5
        The greatest distance for a radius search, inclusive.
    metric : {"cosine", "jaccard", "weighted_jaccard"} or Metric, default="cosine"
        One of :mod:`sk_somtext.metrics`, or what ``register_metric`` returned.
    n_jobs : int, default=None
        The number of threads. The result does not depend on it.

    Attributes
    ----------
    effective_metric_ : str or Metric
        The metric of the last fit.
    n_samples_fit_ : int
        The number of fitted rows.
    n_features_in_ : int
        The number of columns.

    Examples
    --------
    >>> from sk_somtext import SparseNeighbors
    >>> X = [[1, 1, 0], [1, 1, 1], [0, 0, 1]]
    >>> distances, rows = SparseNeighbors(n_neighbors=1, metric="jaccard").fit(X).kneighbors()
    >>> rows.ravel().tolist(), distances.ravel().round(2).tolist()
    ([1, 0, 1], [0.33, 0.33, 0.67])
    """

    _state: IndexEngine | BlockEngine
    effective_metric_: str | Metric
    n_features_in_: int
    n_samples_fit_: int

    def __init__(
        self,
        n_neighbors: int | None = 5,
        radius: float = 0.5,
        metric: str | Metric = "cosine",
        n_jobs: int | None = None,
    ) -> None:
        self.n_neighbors = n_neighbors
        self.radius = radius
        self.metric = metric
        self.n_jobs = n_jobs

    def fit(self, X: MatrixLike, y: object = None) -> Self:
        """Index a copy of the rows.

        Parameters
        ----------
        X : matrix of shape (n_samples, n_features)
            The rows to search among, sparse or dense.
        y : None
            Ignored.

        Returns
        -------
        self
        """
        if self.n_neighbors is not None:
            check_integer("n_neighbors", self.n_neighbors, 1)
        _check_radius(self.radius)
        check_n_jobs(self.n_jobs)
        if not isinstance(self.metric, Metric):
            check_choice("metric", self.metric, CODES, "a metric from register_metric")
        matrix = fitting_input(self, X)
        matrix = with_data(matrix, matrix.data.copy())
        engine = _make_engine(matrix, self.metric)
        record_input(self, X)
        return self._adopt(engine, effective_metric_=self.metric, n_samples_fit_=matrix.shape[0])

    def kneighbors(
        self,
        X: MatrixLike | None = None,
        n_neighbors: int | None = None,
        return_distance: bool = True,
    ) -> tuple[Array, Array] | Array:
        """Find each query's nearest rows, the nearest first.

        Parameters
        ----------
        X : matrix of shape (n_queries, n_features), default=None
            The queries. By default they are the fitted rows, and none is its own neighbour.
        n_neighbors : int, default=None
            How many to find, in place of the constructor's number.
        return_distance : bool, default=True
            Whether to give the distances too.

        Returns
        -------
        distances : ndarray of shape (n_queries, n_neighbors)
            Only with ``return_distance``.
        indices : ndarray of shape (n_queries, n_neighbors)
        """
        found, k = self._nearest(X, n_neighbors)
        indices = found.rows.reshape(-1, k)
        return (found.distances.reshape(-1, k), indices) if return_distance else indices

    def radius_neighbors(
        self,
        X: MatrixLike | None = None,
        radius: float | None = None,
        return_distance: bool = True,
        sort_results: bool = False,
    ) -> tuple[Array, Array] | Array:
        """Find the rows within a distance of each query.

        Parameters
        ----------
        X : matrix of shape (n_queries, n_features), default=None
            The queries. By default they are the fitted rows, and none is its own neighbour.
        radius : float, default=None
            The greatest distance, in place of the constructor's.
        return_distance : bool, default=True
            Whether to give the distances too.
        sort_results : bool, default=False
            Whether to order the rows by distance rather than by index.

        Returns
        -------
        distances : ndarray of shape (n_queries,), of arrays
            Only with ``return_distance``.
        indices : ndarray of shape (n_queries,), of arrays
        """
        found = self._within(X, radius, sort_results=sort_results)
        spans = list(map(slice, found.offsets[:-1].tolist(), found.offsets[1:].tolist()))

        def by_query(values: Array) -> Array:
            return np.fromiter(map(values.__getitem__, spans), object, len(spans))

        indices = by_query(found.rows)
        return (by_query(found.distances), indices) if return_distance else indices

    def kneighbors_graph(
        self,
        X: MatrixLike | None = None,
        n_neighbors: int | None = None,
        mode: str = "connectivity",
    ) -> Matrix:
        """Give what :meth:`kneighbors` finds as a sparse matrix, each row in order of distance.

        ``mode`` is ``"connectivity"`` for ones, or ``"distance"``.
        """
        check_choice("mode", mode, ("connectivity", "distance"))
        return self._graph(self._nearest(X, n_neighbors)[0], mode)

    def radius_neighbors_graph(
        self,
        X: MatrixLike | None = None,
        radius: float | None = None,
        mode: str = "connectivity",
        sort_results: bool = False,
    ) -> Matrix:
        """Give what :meth:`radius_neighbors` finds as a sparse matrix.

        ``mode`` is ``"connectivity"`` for ones, or ``"distance"``.
        """
        check_choice("mode", mode, ("connectivity", "distance"))
        return self._graph(self._within(X, radius, sort_results=sort_results), mode)

    def transform(self, X: MatrixLike) -> Matrix:
        """Give the graph of distances that estimators with ``metric="precomputed"`` take.

        Parameters
        ----------
        X : matrix of shape (n_queries, n_features)
            The queries.

        Returns
        -------
        sparse matrix of shape (n_queries, n_samples)
            Each row holds ``n_neighbors + 1`` distances, since a fitted row finds itself, or, if
            ``n_neighbors`` is ``None``, those within ``radius``. They are in rising order.
        """
        if self.n_neighbors is None:
            return self.radius_neighbors_graph(X, mode="distance", sort_results=True)
        return self.kneighbors_graph(X, int(self.n_neighbors) + 1, mode="distance")

    def _nearest(self, X: MatrixLike | None, n_neighbors: int | None) -> tuple[Found, int]:
        self._check_fitted()
        asked = self.n_neighbors if n_neighbors is None else n_neighbors
        check_integer("n_neighbors", asked, 1)
        k = int(asked or 0)
        if k + (X is None) > self.n_samples_fit_:
            raise ValueError(
                f"Cannot find {k} neighbours with n_samples_fit = {self.n_samples_fit_}. Lower "
                "n_neighbors; transform, and a search without X, need one row more than that."
            )

        return self._search(X, k + (X is None), 0.0), k

    def _within(self, X: MatrixLike | None, radius: float | None, *, sort_results: bool) -> Found:
        self._check_fitted()
        limit = _check_radius(self.radius if radius is None else radius)
        return self._search(X, 0, limit, sort=sort_results)

    def _search(self, X: MatrixLike | None, k: int, radius: float, *, sort: bool = False) -> Found:
        """Find the `k` nearest rows or, if `k` is 0, those within `radius`."""
        engine = self._state
        queries = engine.prepare(X)
        if X is not None:
            check_columns(self, X, queries.matrix)
        n = queries.matrix.shape[0]
        dtype = np.result_type(queries.matrix.dtype, engine.matrix.dtype)

        def search_block(start: int) -> list[Found]:
            parts, stop = [], min(start + engine.block_size, n)
            for found in queries.search(start, stop, k, radius, dtype):
                if not k:
                    found = select(found, found.distances <= radius)
                if X is None:
                    others = found.rows != start + queries_of(found)
                    if k:  # a query that k others come before has not found itself
                        others[k - 1 :: k] &= ~others.reshape(-1, k).all(axis=1)
                    found = select(found, others)
                parts.append(by_distance(found) if sort else found)
                start += len(found.offsets) - 1
            return parts

        blocks = map_threads(search_block, range(0, n, engine.block_size), self.n_jobs)
        return joined([part for block in blocks for part in block], dtype)

    def _graph(self, found: Found, mode: str) -> Matrix:
        data = found.distances if mode == "distance" else np.ones(len(found.rows))
        return make_csr(data, found.rows, found.offsets, self.n_samples_fit_)

    @property
    def _n_features_out(self) -> int:
        return self.n_samples_fit_

    def _save(self) -> State:
        X = self._state.matrix
        return {"data": X.data, "indices": X.indices, "indptr": X.indptr}

    def _restore(self, fields: State) -> IndexEngine | BlockEngine:
        matrix = make_csr(fields["data"], fields["indices"], fields["indptr"], self.n_features_in_)
        return _make_engine(matrix, self.effective_metric_)

    @classmethod
    def _migrate(cls, state: State, version: int) -> State:
        if "_rows" not in state:
            return {**state, "fitted": None}
        del state["_n_features_out"]
        fields = dict(zip(("data", "indices", "indptr"), state.pop("_rows"), strict=True))
        # Format 1 searched by the metric of the fit, whatever was set afterwards.
        return {**state, "metric": state["effective_metric_"], "fitted": fields}

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.positive_only = _built_in_name(self.metric) == "weighted_jaccard"
        return tags


def _check_radius(radius: float) -> float:
    if radius != np.inf:
        check_number("radius", radius, 0)
    return float(radius)


def _built_in_name(metric: str | Metric) -> str | None:
    return (metric.name if metric.is_built_in else None) if isinstance(metric, Metric) else metric


def _make_engine(X: Matrix, metric: str | Metric) -> IndexEngine | BlockEngine:
    if isinstance(metric, Metric) and not metric.is_built_in:
        return BlockEngine(X, metric.pairwise)
    return IndexEngine(X, str(metric))
