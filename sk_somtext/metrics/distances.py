"""The matrix functions."""

import numpy as np

from .._kernels.overlap import all_distances
from .._utils.types import Array, MatrixLike
from ._rows import Rows, invert, width_of

_BLOCK = 1 << 22  # distances per kernel call


def _between(queries: Rows, rows: Rows) -> Array:
    if 64 * len(queries) < len(rows) and len(queries) <= 16:  # index the few, and not the many
        return np.ascontiguousarray(_between(rows, queries).T)
    if (columns := rows.few_columns(queries.matrix.nnz)) is not None:
        queries, rows = queries.narrowed(columns), rows.narrowed(columns)
    dtype = np.result_type(queries.matrix.dtype, rows.matrix.dtype)
    out = np.empty((len(queries), len(rows)), dtype)
    index = invert(rows, np.ones(len(rows)), np.float64, len(rows), use_block=False)
    common, sums = np.empty(width_of(index)), np.zeros(len(rows))
    step = _BLOCK // (len(rows) + 1) + 1
    for start in range(0, len(queries), step):
        block = queries.vectors(start, start + step)
        all_distances(
            rows.metric, block, rows.sizes, index, common, sums, out[start : start + step]
        )
    return out


def _distances(X: MatrixLike, Y: MatrixLike | None, name: str) -> Array:
    queries = Rows(X, name)
    if Y is None or Y is X:
        distances = _between(queries, queries)
        np.fill_diagonal(distances, 0)
        return distances
    rows = Rows(Y, name)
    if queries.matrix.shape[1] != rows.matrix.shape[1]:
        raise ValueError(
            f"X has {queries.matrix.shape[1]} columns and Y has {rows.matrix.shape[1]}. "
            "Transform both with the same fitted vectorizer."
        )
    return _between(queries, rows)


def jaccard_distances(X: MatrixLike, Y: MatrixLike | None = None) -> Array:
    """Compute 1 - shared terms / terms in either, for all pairs of rows.

    Any value but 0 counts as a term. An empty row is at 1 from every other row, empty ones too.

    Parameters
    ----------
    X : matrix of shape (n_x, n_terms)
        Sparse or dense.
    Y : matrix of shape (n_y, n_terms), default=None
        By default ``X``, and the diagonal is then 0.

    Returns
    -------
    ndarray of shape (n_x, n_y)
        In float32 if both inputs are, and else in float64.

    Examples
    --------
    >>> from sk_somtext.metrics import jaccard_distances
    >>> jaccard_distances([[2, 1, 0]], [[1, 0, 0], [5, 5, 0], [0, 0, 0]])
    array([[0.5, 0. , 1. ]])
    """
    return _distances(X, Y, "jaccard")


def weighted_jaccard_distances(X: MatrixLike, Y: MatrixLike | None = None) -> Array:
    """Compute 1 - sum of minima / sum of maxima, for all pairs of rows.

    An empty row is at 1 from every other row, empty ones too.

    Parameters
    ----------
    X : matrix of shape (n_x, n_terms)
        Sparse or dense, with no negative value.
    Y : matrix of shape (n_y, n_terms), default=None
        By default ``X``, and the diagonal is then 0.

    Returns
    -------
    ndarray of shape (n_x, n_y)
        In float32 if both inputs are, and else in float64.

    Examples
    --------
    >>> from sk_somtext.metrics import weighted_jaccard_distances
    >>> weighted_jaccard_distances([[3, 1, 0]], [[1, 0, 0], [3, 1, 0]])
    array([[0.75, 0.  ]])
    """
    return _distances(X, Y, "weighted_jaccard")


def cosine_distances(X: MatrixLike, Y: MatrixLike | None = None) -> Array:
    """Compute 1 - cosine, for all pairs of rows.

    Identical rows are at exactly 0. An empty row is at 1 from every other row, empty ones too.

    Parameters
    ----------
    X : matrix of shape (n_x, n_terms)
        Sparse or dense. The rows need not have unit length.
    Y : matrix of shape (n_y, n_terms), default=None
        By default ``X``, and the diagonal is then 0.

    Returns
    -------
    ndarray of shape (n_x, n_y)
        In float32 if both inputs are, and else in float64.

    Examples
    --------
    >>> from sk_somtext.metrics import cosine_distances
    >>> cosine_distances([[3, 4], [1, 0]])
    array([[0. , 0.4],
           [0.4, 0. ]])
    """
    return _distances(X, Y, "cosine")
