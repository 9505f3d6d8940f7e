"""The matrix functions."""

import numpy as np
from scipy import sparse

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


def _place_of_slice(part: Rows, whole: Rows, name: str) -> int | None:
    """Tell where `part` begins in `whole`, if it is a slice that fits in just one place."""
    originals = Rows(sparse.vstack([whole.matrix, part.matrix], format="csr"), name).originals()
    ours, theirs = np.split(originals, [len(whole)])
    anchor = part.sizes.argmax()
    starts = (ours[anchor : anchor + len(whole) - len(part) + 1] == theirs[anchor]).nonzero()[0]
    places = (at for at in starts.tolist() if np.array_equal(ours[at : at + len(part)], theirs))
    first = next(places, None)
    return first if next(places, None) is None else None


def _mark_own_rows(distances: Array, part: Rows, whole: Rows, name: str) -> None:
    """Put each empty row of a slice at 0 from itself in the whole, as on a diagonal.

    scikit-learn cuts a matrix into slices for threads and to save memory. A sparse slice is a
    copy, so only its content tells where it came from.
    """
    empty = (part.sizes == 0).nonzero()[0]
    could_be_slice = 0 < len(empty) < len(part) < len(whole) and not whole.sizes.all()
    if could_be_slice and (start := _place_of_slice(part, whole, name)) is not None:
        distances[empty, start + empty] = 0


def distances_by(name: str, X: MatrixLike, Y: MatrixLike | None, *, sliced: bool = False) -> Array:
    """Compute a built-in metric for all pairs. With `sliced`, one may be a slice of the other."""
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
    distances = _between(queries, rows)
    if sliced:
        _mark_own_rows(distances, queries, rows, name)
        _mark_own_rows(distances.T, rows, queries, name)
    return distances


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
    return distances_by("jaccard", X, Y)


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
    return distances_by("weighted_jaccard", X, Y)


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
    return distances_by("cosine", X, Y)
