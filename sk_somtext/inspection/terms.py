"""The words that describe clusters, classes and the units of a map."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy import sparse

from .._models import kept_terms, map_of, units_of, vectors_of
from .._utils.checks import check_integer, check_some_documents, import_extra
from .._utils.types import Array, Matrix
from ..data.matrices import sum_by_group
from ._words import Reading

if TYPE_CHECKING:
    import pandas


def top_terms(model: Any, documents: Any, labels: Any, n: int = 10) -> "pandas.DataFrame":
    """List the terms that set each cluster or class apart.

    Parameters
    ----------
    model : SomlibVectorizer or Pipeline
        Fitted.
    documents : iterable of documents, or tokens
        What the model takes. Only text gives written words; for tokens they are the terms.
    labels : array-like of shape (n_documents,)
        Each document's cluster or class.
    n : int, default=10
        The greatest number of terms for a label.

    Returns
    -------
    pandas.DataFrame
        ``label``, ``term``, ``word`` and ``weight``, by label and falling weight. The weight is the
        term's mean in the label's vectors minus its mean in all others; only those above 0 count.

    Examples
    --------
    >>> from sk_somtext import SomlibVectorizer
    >>> from sk_somtext.inspection import top_terms
    >>> documents = ["the economy", "the economy grows", "a baby", "the baby cries"]
    >>> model = SomlibVectorizer(min_df=2).fit(documents)
    >>> top_terms(model, documents, ["money", "money", "home", "home"], n=1).round(2)
       label     term     word  weight
    0   home     babi     baby    0.96
    1  money  economi  economy    0.92
    """
    pandas = import_extra("pandas", "notebook")
    documents, X = _vectors(model, documents, n)
    labels = pandas.Series(labels)
    if len(labels) != X.shape[0]:
        raise ValueError(
            f"There are {len(labels)} labels for {X.shape[0]} documents. Give one each."
        )
    groups, names = pandas.factorize(labels, sort=True, use_na_sentinel=False)
    sums, sizes = sum_by_group(X, groups, len(names)).tocoo(), np.bincount(groups)
    others = np.bincount(sums.col, sums.data)[sums.col] - sums.data
    weights = sums.data / sizes[sums.row] - others / np.maximum(len(groups) - sizes[sums.row], 1)
    rows, columns = _best(model, documents, sums, weights, n)
    return pandas.DataFrame({"label": names[rows], **columns})


def unit_labels(model: Any, documents: Any, n: int = 3) -> "pandas.DataFrame":
    """Name each unit of a map by the terms that weigh heavily, and evenly, in its documents.

    As in LabelSOM, a term that is heavy in just one of a unit's documents is a poor name for it.

    Parameters
    ----------
    model : Pipeline
        Fitted, and ending in a ``DocumentMap``.
    documents : iterable of documents, or tokens
        What the model takes.
    n : int, default=3
        The greatest number of terms for a unit.

    Returns
    -------
    pandas.DataFrame
        ``unit``, ``row``, ``column``, ``term``, ``word`` and ``weight``, by unit and falling
        weight. The weight is the term's mean in the unit, less its mean in the collection, times
        its evenness: the squared mean over the mean square. Empty documents do not count.

    Examples
    --------
    >>> from sklearn.pipeline import make_pipeline
    >>> from sk_somtext import DocumentMap, SomlibVectorizer
    >>> from sk_somtext.inspection import unit_labels
    >>> documents = ["the economy", "economy grows", "a baby", "the baby cries"]
    >>> model = make_pipeline(SomlibVectorizer(min_df=2, stop_words="en"), DocumentMap((1, 2)))
    >>> sorted(unit_labels(model.fit(documents), documents).word)
    ['baby', 'economy']
    """
    return labels_and_units(model, documents, n)[0]


def labels_and_units(model: Any, documents: Any, n: int) -> tuple[Any, Array]:
    """Give the table of unit labels, and each document's unit, or -1 for an empty one."""
    pandas = import_extra("pandas", "notebook")
    height, width = map_of(model).shape_
    documents, X = _vectors(model, documents, n)
    filled = np.diff(X.indptr) > 0  # empty documents land on unit 0, but say nothing of it
    every_unit = np.where(filled, units_of(model, X), -1)
    X, units = X[filled], every_unit[filled]
    sums = sum_by_group(X, units, height * width).tocoo()
    squares = sum_by_group(X.power(2), units, height * width)
    size = np.bincount(units)[sums.row]
    evenness = sums.data**2 / (size * squares[sums.row, sums.col]) if sums.nnz else 0
    usual = np.bincount(sums.col, sums.data)[sums.col] / max(len(units), 1) * (size < len(units))
    rows, columns = _best(model, documents, sums, (sums.data / size - usual) * evenness, n)
    places = {"unit": rows, "row": rows // width, "column": rows % width}
    return pandas.DataFrame({**places, **columns}), every_unit


def _vectors(model: Any, documents: Any, n: int) -> tuple[Any, Matrix]:
    check_integer("n", n, 1)
    documents = list(documents) if isinstance(documents, Iterator) else documents
    X = sparse.csr_array(vectors_of(model, documents), dtype=np.float64)
    check_some_documents(X.shape[0])
    return documents, X


def _best(
    model: Any, documents: Any, entries: Any, weights: Array, n: int
) -> tuple[Array, dict[str, Array]]:
    """Choose each row's `n` heaviest entries. Gives their rows, and the table's columns."""
    order = np.lexsort((entries.col, -weights, entries.row))
    order = order[weights[order] > 0]
    rows = entries.row[order].astype(np.int64)
    best = np.arange(len(rows)) - rows.searchsorted(rows) < n
    used, place = np.unique(entries.col[order[best]], return_inverse=True)
    terms = kept_terms(model).take(used)
    words = Reading(model, documents).words(terms)
    columns = {"term": terms.toarray()[place], "word": words[place], "weight": weights[order[best]]}
    return rows[best], columns
