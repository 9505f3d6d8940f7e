"""The documents on the units of a map."""

from typing import TYPE_CHECKING, cast

import numpy as np
from sklearn.base import BaseEstimator

from .._models import Flow, Map, as_rows, map_of, steps_of, trace
from .._utils.checks import check_integer, import_extra
from .._utils.threads import row_blocks
from .._utils.types import Array, Documents, MatrixLike, Tokens
from ..steps.normalize import UnitNormalizer

if TYPE_CHECKING:
    import pandas

_BLOCK = 1 << 18


def unit_documents(
    model: BaseEstimator, documents: Documents | Tokens | MatrixLike, n: int = 10
) -> "pandas.DataFrame":
    """List the most typical documents of each unit of a map.

    Parameters
    ----------
    model : Pipeline or DocumentMap
        Fitted, and ending in a ``DocumentMap``.
    documents : iterable of documents, tokens or matrix
        What the model takes.
    n : int, default=10
        The greatest number of documents for a unit.

    Returns
    -------
    pandas.DataFrame
        ``row``, ``column``, ``document`` and ``similarity``, by unit and falling similarity.
        ``document`` is a position in ``documents``, and ``similarity`` its cosine with the unit.
        Ties go to the earlier document. An empty one is on no unit.

    Examples
    --------
    >>> from sklearn.pipeline import make_pipeline
    >>> from sk_somtext import DocumentMap, SomlibVectorizer
    >>> from sk_somtext.inspection import unit_documents
    >>> documents = ["owls hunt", "owls", "stocks", "stocks fall", "owls", "stocks", ""]
    >>> model = make_pipeline(SomlibVectorizer(), DocumentMap((1, 2))).fit(documents)
    >>> sorted(unit_documents(model, documents, n=1).document)
    [1, 2]
    """
    pandas = import_extra("pandas", "notebook")
    check_integer("n", n, 1)
    som = map_of(model)
    flow = trace(list(steps_of(model))[:-1], documents, spell=False)
    units = units_of(som, flow)
    similarities = similarities_to_units(som, flow, units)
    order = np.lexsort((-similarities, units))
    order = order[units[order] >= 0]
    best = order[np.arange(len(order)) - units[order].searchsorted(units[order]) < n]
    rows, columns = np.divmod(units[best], som.shape_[1])
    return pandas.DataFrame(
        {"row": rows, "column": columns, "document": best, "similarity": similarities[best]}
    )


def units_of(som: Map, flow: Flow) -> Array:
    """Give the unit of each document that has come as far as the map, or -1."""
    return np.asarray(som.predict(cast(MatrixLike, flow.output())), np.int64)


def similarities_to_units(som: Map, flow: Flow, units: Array) -> Array:
    """Give each document's cosine with its own unit, without rating it against the others."""
    X, centres = as_rows(flow.output()), som.cluster_centers_
    lengths = np.sqrt(np.einsum("ij,ij->i", centres, centres, dtype=np.float64))
    products = np.zeros(len(units))
    for start, stop in row_blocks(X.indptr, largest=_BLOCK):
        rows = UnitNormalizer().transform(X[start:stop]).tocoo()
        terms = rows.data * centres[units[start:stop][rows.row], rows.col]
        products[start:stop] = np.bincount(rows.row, terms, stop - start)
    return (products / np.where(lengths, lengths, 1)[units]).clip(-1, 1)
