"""Matrices on their way in and out: checked, and in canonical CSR form."""

import copy
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from numbers import Number
from typing import cast

import numpy as np
from scipy import sparse
from sklearn import get_config
from sklearn.base import BaseEstimator
from sklearn.utils import check_array
from sklearn.utils.validation import validate_data

from .._kernels.rows import add_columns, count_disorder
from .._utils.checks import STEP_ORDER, WrongKindError, check_some_documents
from .._utils.columns import first_item, iterate_column
from .._utils.types import Array, Matrix

FLOATS = (np.float64, np.float32)


def index_dtype(*sizes: int) -> type[np.signedinteger]:
    """Choose int32 wherever it can hold `sizes`."""
    return np.int32 if max(sizes) < 1 << 31 else np.int64


def make_csr(data: Array, indices: Array, indptr: Array, n_columns: int) -> Matrix:
    """Wrap arrays as a matrix or an array, by scikit-learn's `sparse_interface` setting."""
    arrays = get_config().get("sparse_interface") == "sparray"
    kind, shape = sparse.csr_array if arrays else sparse.csr_matrix, (len(indptr) - 1, n_columns)
    dtype = index_dtype(len(data), *shape)
    indices, indptr = indices.astype(dtype, copy=False), indptr.astype(dtype, copy=False)
    if shape[0] != 1:
        return kind((data, indices, indptr), shape=shape)
    # SciPy's checks would take as long as all else that is done for one document.
    row = cast(Matrix, object.__new__(kind))
    vars(row).update(vars(_empty_row(kind, n_columns)), data=data, indices=indices, indptr=indptr)
    return row


@lru_cache(maxsize=16)
def _empty_row(kind: Callable[[tuple[int, int]], Matrix], n_columns: int) -> Matrix:
    return kind((1, n_columns))


def with_data(X: Matrix, data: Array) -> Matrix:
    """Make a matrix with the entries of `X` and other values, sharing no memory with `X`."""
    return make_csr(data, X.indices.copy(), X.indptr.copy(), X.shape[1])


def holds_text(X: object) -> bool:
    """Tell documents and tokens from a matrix of numbers."""
    if isinstance(X, Iterator | str | bytes) or hasattr(X, "tally"):  # the last is a corpus
        return True
    if sparse.issparse(X) or getattr(getattr(X, "dtype", None), "kind", "O") in "biufc":
        return False
    shape: tuple[int, ...] = getattr(X, "shape", ())
    if len(shape) == 2 and shape[1] != 1:  # a table, of numbers or of tokens
        return isinstance(
            first_item(np.asarray(cast(Array, X)[:100], dtype=object).flat), str | bytes | list
        )
    if not isinstance(X, Iterable) and not shape:
        return False
    item = first_item(iterate_column(X, "tokens"))
    if isinstance(item, Iterable) and not isinstance(item, str | bytes | Iterator):
        item = next(iter(item))
        return item is not None and not isinstance(item, Number | np.bool_ | list | np.ndarray)
    return not isinstance(item, Number | np.bool_)


def _is_below(indices: Array, limit: int) -> bool:
    # Seen as unsigned, a negative index is a huge one.
    return not len(indices) or indices.view(indices.dtype.str.replace("i", "u")).max() < limit


def _fault_in(X: Matrix | sparse.csc_array | sparse.coo_array) -> str | None:
    if X.format == "coo":
        fits = (
            c.shape == X.data.shape and _is_below(c, n)
            for c, n in zip(X.coords, X.shape, strict=True)
        )
        return None if all(fits) else "each entry needs a row and a column inside the shape"
    n_major, n_minor = X.shape if X.format == "csr" else X.shape[::-1]
    indptr, indices = X.indptr, X.indices
    if not (indptr.dtype.kind == indices.dtype.kind == "i" and indices.ndim == X.data.ndim == 1):
        return "indices and indptr must be one-dimensional arrays of signed integers"
    if indptr.shape != (n_major + 1,) or indptr[0] != 0 or (indptr[1:] < indptr[:-1]).any():
        return f"indptr must have {n_major + 1} entries, and rise from 0"
    if len(indices) != len(X.data) or indptr[-1] > len(indices):
        return "data and indices must both be as long as indptr says"
    if not _is_below(indices[: indptr[-1]], n_minor):
        return f"indices must lie from 0 to {n_minor - 1}"
    return None


def _check_structure(X: object) -> None:
    """Refuse index arrays that would lead compiled code, ours or SciPy's, out of bounds."""
    indexed = getattr(X, "format", "") in ("csr", "csc", "coo") and np.ndim(cast(Array, X)) == 2
    if indexed and (fault := _fault_in(cast(Matrix, X))):
        raise ValueError(
            f"The sparse matrix is malformed: {fault}. Build it again from its entries."
        )


def _in_native_order(X: Matrix) -> Matrix:
    """Give sparse values in this machine's byte order, the only one that SciPy can convert."""
    if not sparse.issparse(X) or X.dtype.isnative:
        return X
    native = copy.copy(X)
    native.data = X.data.astype(X.dtype.newbyteorder("="))
    return native


def as_csr(
    given: object,
    who: str,
    *,
    non_negative: bool = False,
    floats: bool = True,
    allow_nan: bool = False,
) -> Matrix:
    """Check a matrix, and give it with sorted indices and no repeats or stored zeros.

    The result may share memory with the one given, so it must not be changed.
    """
    X = cast(Matrix, given)
    if sparse.issparse(given):
        _check_structure(X)
    elif holds_text(X):
        raise WrongKindError(f"{who} takes a matrix of numbers, not text or tokens. {STEP_ORDER}")
    if not (
        sparse.issparse(X)
        and X.format == "csr"
        and X.ndim == 2
        and X.dtype in FLOATS
        and X.shape[1]
    ):
        lenient = {"ensure_all_finite": False, "ensure_min_samples": 0}
        X = check_array(
            _in_native_order(X),
            accept_sparse=True,
            dtype=FLOATS if floats else "numeric",
            **lenient,
        )
        X = sparse.csr_array(X if X.dtype in FLOATS or X.dtype.kind in "biu" else X.astype(float))
        _check_structure(X)
    n = X.indptr[-1]
    data, indices, indptr = map(np.ascontiguousarray, (X.data[:n], X.indices[:n], X.indptr))
    X = make_csr(data, indices, indptr, X.shape[1])
    if count_disorder(X.indices, X.indptr):
        X = with_data(X, X.data.copy())
        X.sum_duplicates()
    if X.nnz:
        values = X.data[~np.isnan(X.data)] if allow_nan else X.data
        lowest, highest = values.min(initial=1), values.max(initial=1)
        if not (np.isfinite(lowest) and np.isfinite(highest)):
            raise ValueError(f"The input to {who} holds NaN or infinity. Replace them, as by 0.")
        if non_negative and lowest < 0:
            raise ValueError(
                f"Negative values in data passed to {who}, which takes counts or weights of at "
                "least 0. Pass it the matrix from before any step that centres or projects."
            )
        if lowest <= 0 and not X.data.all():
            X = with_data(X, X.data.copy())
            X.eliminate_zeros()
    return X


def fitting_input(estimator: BaseEstimator, X: object, **options: bool) -> Matrix:
    """Check a matrix to fit on, leaving the estimator as it is."""
    matrix = as_csr(X, type(estimator).__name__, **options)
    check_some_documents(matrix.shape[0])
    return matrix


def record_input(estimator: BaseEstimator, X: object) -> None:
    """Note the width and column names of `X`. Call it once nothing else in `fit` can fail."""
    validate_data(estimator, X, skip_check_array=True)


def check_columns(estimator: BaseEstimator, X: object, matrix: Matrix) -> None:
    """Require the columns that the estimator was fitted on. `matrix` is `X` as CSR."""
    as_fitted = matrix.shape[1] == getattr(estimator, "n_features_in_", matrix.shape[1])
    if not (sparse.issparse(X) and as_fitted) or hasattr(estimator, "feature_names_in_"):
        validate_data(estimator, X, skip_check_array=True, reset=False)


def later_input(estimator: BaseEstimator, X: object, **options: bool) -> Matrix:
    """Check a matrix for a fitted estimator."""
    matrix = as_csr(X, type(estimator).__name__, **options)
    check_columns(estimator, X, matrix)
    return matrix


def column_counts(X: Matrix) -> tuple[Array, Array]:
    """Give each column's number of entries and their sum."""
    df, totals = np.zeros(X.shape[1], np.int64), np.zeros(X.shape[1])
    add_columns(X.data, X.indices, df, totals)
    return df, totals


def take_columns(X: Matrix, chosen: Array) -> Matrix:
    """Keep the chosen columns, which are in ascending order."""
    narrowed = X[:, chosen]
    return make_csr(narrowed.data, narrowed.indices, narrowed.indptr, len(chosen))


def sum_by_group(X: Matrix, groups: Array, n_groups: int) -> Matrix:
    """Add up the rows of each group."""
    entries = np.ones(len(groups)), (groups, np.arange(len(groups)))
    return sparse.csr_array(entries, shape=(n_groups, len(groups))) @ X
