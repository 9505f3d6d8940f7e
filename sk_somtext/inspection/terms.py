"""The words that describe clusters, classes and the units of a map."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator

from .._models import as_rows, map_of, steps_of, trace
from .._utils.checks import check_integer, import_extra
from .._utils.types import Array, Documents, MatrixLike, Tokens
from ..data.matrices import as_csr
from ._frames import as_frame, as_series
from ._ranking import best_terms
from .units import units_of

if TYPE_CHECKING:
    import pandas


def top_terms(
    model: BaseEstimator,
    documents: Documents | Tokens,
    labels: Iterable[object] | MatrixLike,
    n: int = 10,
) -> "pandas.DataFrame":
    """List the terms that set each cluster, class or topic apart.

    Parameters
    ----------
    model : SomlibVectorizer or Pipeline
        Fitted.
    documents : iterable of documents, or tokens
        What the model takes. Only text gives written words; for tokens they are the terms.
    labels : array-like of shape (n_documents,) or (n_documents, n_topics)
        Each document's cluster or class, or its weight of at least 0 in each topic, as ``NMF``
        gives it. Topics are numbered from 0, or named by the columns of a frame.
    n : int, default=10
        The greatest number of terms for a label.

    Returns
    -------
    pandas.DataFrame
        ``label``, ``term``, ``word`` and ``weight``, by label and falling weight. The weight is the
        term's mean in the label's vectors minus its mean in all others; only those above 0 count.
        For a topic, the means are weighted. ``word`` is the term's commonest written form under
        that label. With several vectorizers, ``source`` names each term's branch.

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
    import_extra("pandas", "notebook")
    check_integer("n", n, 1)
    flow = trace(steps_of(model), documents)
    parts, X = flow.text_parts(), flow.matrix()
    members, names = _members(labels)
    if members.shape[1] != X.shape[0]:
        raise ValueError(
            f"There are {members.shape[1]} labels for {X.shape[0]} documents. Give one each."
        )
    weights, sizes = sparse.coo_array(members @ X), members.sum(axis=1)
    others = np.bincount(weights.col, weights.data)[weights.col] - weights.data
    n_others = (sizes.sum() - sizes)[weights.row]
    weights.data = weights.data / sizes[weights.row] - others / np.where(n_others, n_others, 1)
    groups, columns = best_terms(parts, members, weights, n)
    return as_frame({"label": names[groups], **columns})


def _members(labels: Iterable[object] | MatrixLike) -> tuple[sparse.csr_array, Array]:
    """Give the weight of each document in each group, and the names of the groups."""
    pandas = import_extra("pandas", "notebook")
    if isinstance(labels, list) and labels and isinstance(labels[0], list | np.ndarray):
        labels = np.asarray(labels)
    shape: tuple[int, ...] = getattr(labels, "shape", ())
    if len(shape) == 2 and (shape[1] > 1 or sparse.issparse(labels)):
        weights = as_csr(labels, "top_terms")
        if weights.data.min(initial=0) < 0:
            raise ValueError(
                "The weights of topics must be at least 0, as those of NMF and LDA are. For "
                "others, pass each document's strongest topic, or weights.clip(0)."
            )
        names = pandas.Index(getattr(labels, "columns", range(shape[1])))
        return as_rows(weights.T), names
    column = as_series(np.asarray(labels)[:, 0] if len(shape) == 2 else labels)
    groups, names = pandas.factorize(column, sort=True, use_na_sentinel=False)
    return _one_group_each(groups, len(names)), names


def _one_group_each(groups: Array, n_groups: int) -> sparse.csr_array:
    inside = (groups >= 0).nonzero()[0]
    entries = np.ones(len(inside)), (groups[inside], inside)
    return sparse.csr_array(entries, shape=(n_groups, len(groups)))


def unit_labels(
    model: BaseEstimator, documents: Documents | Tokens, n: int = 3
) -> "pandas.DataFrame":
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
        ``word`` is the term's commonest written form in the unit.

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


def labels_and_units(
    model: BaseEstimator, documents: Documents | Tokens, n: int
) -> tuple["pandas.DataFrame", Array]:
    """Give the table of unit labels, and each document's unit, or -1 for an empty one."""
    import_extra("pandas", "notebook")
    check_integer("n", n, 1)
    som = map_of(model)
    height, width = som.shape_
    flow = trace(list(steps_of(model))[:-1], documents)
    parts, X, units = flow.text_parts(), flow.matrix(), units_of(som, flow)
    members = _one_group_each(units, height * width)
    weights, squares = sparse.coo_array(members @ X), members @ X.power(2)
    sums, size, n_placed = weights.data, members.sum(axis=1)[weights.row], members.nnz
    squares.sort_indices()  # for looking up
    evenness = sums**2 / (size * squares[weights.row, weights.col]) if weights.nnz else 0
    usual = np.bincount(weights.col, sums)[weights.col] / max(n_placed, 1) * (size < n_placed)
    weights.data = (sums / size - usual) * evenness
    groups, columns = best_terms(parts, members, weights, n)
    places = {"unit": groups, "row": groups // width, "column": groups % width}
    return as_frame({**places, **columns}), units
