"""Reading a collection, in whatever container it comes, as one column of items."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import chain
from operator import methodcaller
from typing import cast

import numpy as np
from scipy import sparse

from .checks import STEP_ORDER, WrongKindError
from .types import Array, Table


def is_missing(item: object) -> bool:
    """Tell whether `item` is None, NaN, or pandas' NA or NaT."""
    if isinstance(item, float | np.floating):
        return bool(item != item)
    return item is None or item is np.ma.masked or type(item).__name__ in ("NAType", "NaTType")


def _in_slices(X: Table, convert: Callable[[Table], Iterable[object]]) -> Iterator[object]:
    """Make Python objects of a few rows at a time, so that a large column is never copied whole."""
    rows = cast(Array, getattr(X, "iloc", X))
    return chain.from_iterable(convert(rows[i : i + 4096]) for i in range(0, len(X), 4096))


def iterate_column(X: object, what: str) -> Iterable[object]:
    """Give the items of a list, generator, array, series or one-column frame of `what`."""
    if type(X) is list:
        return X
    if isinstance(X, str | bytes | os.PathLike):
        raise WrongKindError(
            f"Expected a collection of {what}, but got a single {type(X).__name__}. Pass a list: "
            "[document] for one document, or sorted(Path(folder).glob('*.txt')) for a folder."
        )
    if isinstance(X, Mapping):
        raise WrongKindError(
            f"Expected a collection of {what}, but got a {type(X).__name__}, whose keys would be "
            "read. Pass its .values(), or the entry that holds the documents."
        )
    shape: tuple[int, ...] = getattr(X, "shape", ())
    numeric = getattr(getattr(X, "dtype", None), "kind", "O") in "biuf"
    if sparse.issparse(X) or (len(shape) == 2 and numeric and shape[1] > 1):
        raise WrongKindError(f"Expected {what}, but got a matrix of numbers. {STEP_ORDER}")
    if len(shape) > 1:
        if shape[1:] != (1,):
            raise WrongKindError(
                f"Expected one column of {what}, but got a table of shape {shape}. Pass the "
                "column, as in frame['text'], or use a ColumnTransformer for several."
            )
        return _in_slices(cast(Table, X), lambda rows: np.asarray(rows, dtype=object)[:, 0])
    for method in ("to_pylist", "to_list"):  # Arrow; pandas and polars
        if hasattr(X, method):
            return _in_slices(cast(Table, X), methodcaller(method))
    if not isinstance(X, Iterable) or getattr(X, "ndim", 1) == 0:
        raise WrongKindError(f"Expected a list of {what}, but got a {type(X).__name__}.")
    return X


def first_item(X: Iterable[object]) -> object:
    """Give the first item that is not missing or empty, or None. `X` must be no iterator."""
    for item in X:
        if not is_missing(item) and not (hasattr(item, "__len__") and len(item) == 0):
            return item
    return None
