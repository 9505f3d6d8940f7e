"""SphericalKMeans."""

from operator import attrgetter
from typing import Self

import numpy as np
from sklearn.utils import check_random_state

from .._kernels.centres import scale_centres
from .._kernels.products import Sparse
from .._utils.checks import check_integer, check_n_jobs, check_number, check_some_documents
from .._utils.threads import single_threaded_blas
from .._utils.types import Array, MatrixLike, Seed
from ..data.matrices import record_input
from ..metrics._rows import Rows
from ._centres import (
    Centres,
    check_table_size,
    column_lengths,
    distances_of,
    inverse,
    part_of,
    unit_rows,
)
from ._hartigan import Search, sum_clusters
from ._model import CentreModel


class SphericalKMeans(CentreModel):
    """Cluster documents by cosine.

    In sparse text a document's own weight in its centre holds it there, so that ``KMeans`` stops
    early. This moves one document at a time, with that weight taken out (Hartigan's rule). It
    starts from more clusters than are wanted, and merges them. No cluster is left empty, and an
    empty document is in none.

    Parameters
    ----------
    n_clusters : int, default=8
        The number of clusters. There must be as many documents that are not empty and differ in
        direction. The centres, of clusters x terms numbers, may take up to 2 GiB.
    n_init : int, default=1
        The number of runs from different starts. The best is kept.
    max_iter : int, default=100
        The most rounds over the documents in a run, once the clusters are merged.
    random_state : int, RandomState or None, default=None
        Seeds the first partition, and the order in which documents are visited.
    n_jobs : int, default=None
        The number of threads. The result does not depend on it.
    tol : float, default=0.002
        A run ends once no more than this share of the documents gain by moving.

    Attributes
    ----------
    cluster_centers_ : ndarray of shape (n_clusters, n_terms)
        The centres, of unit length. It is read-only, but another of the same shape can be assigned.
    labels_ : ndarray of shape (n_documents,)
        The nearest centre of each fitted document, and -1 for an empty one.
    inertia_ : float
        The sum of the cosine distances from the documents in clusters to their centres.
    n_iter_ : int
        The number of rounds that the best run took.
    n_features_in_ : int
        The number of terms.

    See Also
    --------
    DocumentMap : Clusters on a grid, where neighbours are alike.
    sk_somtext.inspection.top_terms : Name each cluster by its words.

    Examples
    --------
    >>> from sk_somtext import SphericalKMeans
    >>> X = [[1, 0, 0], [9, 1, 0], [0, 1, 5], [0, 0, 1], [0, 0, 0]]
    >>> model = SphericalKMeans(2, random_state=0).fit(X)
    >>> model.labels_.tolist() in ([0, 0, 1, 1, -1], [1, 1, 0, 0, -1])
    True
    >>> model.transform(X).shape
    (5, 2)
    """

    inertia_: float
    n_iter_: int

    def __init__(
        self,
        n_clusters: int = 8,
        n_init: int = 1,
        max_iter: int = 100,
        random_state: Seed = None,
        n_jobs: int | None = None,
        *,
        tol: float = 0.002,
    ) -> None:
        self.n_clusters = n_clusters
        self.n_init = n_init
        self.max_iter = max_iter
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.tol = tol

    def fit(self, X: MatrixLike, y: object = None) -> Self:
        """Find the clusters.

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
        for name in ("n_clusters", "n_init", "max_iter"):
            check_integer(name, getattr(self, name), 1)
        check_number("tol", self.tol, 0, 1)
        check_n_jobs(self.n_jobs)
        random, rows = check_random_state(self.random_state), Rows(X, "cosine")
        check_some_documents(len(rows))
        n_clusters, n_terms = int(self.n_clusters), rows.matrix.shape[1]
        filled = np.flatnonzero(rows.sizes)
        if len(filled) < n_clusters:
            raise ValueError(
                f"n_clusters={n_clusters} needs as many documents that are not empty, but of "
                f"n_samples={len(rows)} there are {len(filled)}. Lower n_clusters, or prune less."
            )
        check_table_size(rows, n_clusters, f"n_clusters={n_clusters}", "fewer clusters")
        documents = unit_rows(rows, rows.matrix.dtype)

        def run(order: Array) -> Search:
            search = Search(documents, n_terms, order, self.n_jobs)
            return search.run(n_clusters, self.max_iter, self.tol)

        orders = (random.permutation(filled) for _ in range(self.n_init))
        with single_threaded_blas():
            best = max(map(run, orders), key=attrgetter("length"))
        codebook = sum_clusters(documents, best.labels, n_terms, n_clusters)
        scale_centres(codebook, inverse(column_lengths(codebook, self.n_jobs)))
        centres, labels, distances = self._assign(rows, documents, codebook)
        record_input(self, X)
        return self._adopt(
            centres, labels_=labels, inertia_=float(distances.sum()), n_iter_=best.n_rounds
        )

    def _assign(
        self, rows: Rows, documents: Sparse, codebook: Array
    ) -> tuple[Centres, Array, Array]:
        """Give each document its nearest centre, and each idle centre the worst-served document."""
        n_terms, n_clusters = codebook.shape
        # A centre that is a document keeps that document, so each is replaced at most once.
        for _ in range(n_clusters + 1):
            centres = Centres(codebook, column_lengths(codebook, self.n_jobs))
            labels, distances, _ = centres.ranking(rows, self.n_jobs)
            sizes = np.bincount(labels[labels >= 0], minlength=n_clusters)
            idle = np.flatnonzero(sizes * centres.inverse_lengths == 0)  # opposites can cancel
            if not len(idle):
                return centres, labels, distances
            for cluster in idle:
                worst = int(distances.argmax())
                if distances[worst] < 16 * np.finfo(codebook.dtype).eps:
                    raise _too_alike(n_clusters)
                alone = part_of(documents, slice(worst, worst + 1))
                centre = sum_clusters(alone, np.zeros(1, np.intp), n_terms, 1)
                codebook[:, cluster] = centre[:, 0]
                cosines = Centres(centre).cosines(documents)[:, 0]
                distances = np.minimum(distances, distances_of(cosines))
        raise _too_alike(n_clusters)

    def score(self, X: MatrixLike, y: object = None) -> float:
        """Give minus the sum of the cosine distances from the documents to their nearest centres.

        It rises with ``n_clusters`` and with fewer terms. To choose those, use
        ``sk_somtext.metrics.cluster_scorer``.

        Parameters
        ----------
        X : matrix of shape (n_documents, n_terms)
            Sparse or dense. An empty document is at 1 from all centres.
        y : None
            Ignored.

        Returns
        -------
        float
        """
        rows = self._later_rows(X)
        nearest = self._state.map_cosines(lambda cosines: cosines.max(axis=1), rows, self.n_jobs)
        return -float(distances_of(nearest).sum(dtype=float))


def _too_alike(n_clusters: int) -> ValueError:
    return ValueError(
        f"n_clusters={n_clusters} needs as many documents that differ in direction, but there are "
        "fewer: the rest are copies or multiples of those. Lower n_clusters, or prune less."
    )
