"""Fitting and transforming on Dask, with the same results as on one machine."""

import copy
from collections.abc import Iterable
from typing import Any

import numpy as np
from sklearn.base import clone

from ._utils.checks import WrongKindError, import_extra
from ._utils.types import Matrix
from .data.statistics import Tally, TermStatistics
from .steps.template import given_template
from .steps.tokenize import StemmingTokenizer
from .vectorizer import SomlibVectorizer

__all__ = ["fit", "transform"]

_FAN_IN = 8


def _as_bag(vectorizer: Any, documents: Any) -> Any:
    if not isinstance(vectorizer, SomlibVectorizer):
        raise WrongKindError(f"vectorizer must be a SomlibVectorizer; got {vectorizer!r:.200}.")
    bag = import_extra("dask.bag", "dask")
    if getattr(documents, "ndim", None) == 2 and len(getattr(documents, "columns", ())) == 1:
        documents = documents[documents.columns[0]]
    if hasattr(documents, "to_bag") and documents.ndim == 1:
        documents = documents.to_bag()
    if not isinstance(documents, bag.Bag):
        raise WrongKindError(
            f"documents must be a Dask bag or Series, not a {type(documents).__name__}. Pass one "
            "column, or dask.bag.from_sequence(documents)."
        )
    return documents


class _Counter:
    """Counts a partition. It carries only the tokenizer's parameters to the workers."""

    def __init__(self, vectorizer: SomlibVectorizer) -> None:
        names = StemmingTokenizer().get_params()
        self.tokenizer = StemmingTokenizer(**{name: getattr(vectorizer, name) for name in names})

    def __call__(self, partition: Iterable[Any]) -> TermStatistics:
        counted, _ = self.tokenizer._count(partition)
        return counted._take(counted.df.nonzero()[0])


def _merge(parts: Iterable[TermStatistics]) -> TermStatistics:
    tally = Tally()
    for part in parts:
        tally.add(part)
    return tally.statistics()


def _transform(partition: Iterable[Any], vectorizer: SomlibVectorizer, kind: type) -> Matrix:
    return kind(vectorizer.transform(partition))  # a worker has its own sparse_interface setting


def fit(vectorizer: SomlibVectorizer, documents: Any) -> SomlibVectorizer:
    """Fit on a Dask collection: count each partition, merge in a tree, and prune once.

    Parameters
    ----------
    vectorizer : SomlibVectorizer
        It gives the parameters, and is left as it is.
    documents : dask.bag.Bag or dask.dataframe.Series
        A bag of str, bytes or paths that the workers can read, or a Series of text. Dask turns a
        Series of paths into their names, so use a bag for those.

    Returns
    -------
    SomlibVectorizer
        An ordinary fitted copy.

    Examples
    --------
    >>> import dask.bag
    >>> from sk_somtext import SomlibVectorizer, distributed
    >>> bag = dask.bag.from_sequence(["owl fox", "fox", "owl bee", "bee"], npartitions=2)
    >>> with dask.config.set(scheduler="threads"):
    ...     distributed.fit(SomlibVectorizer(min_df=2), bag).vocabulary_
    {'bee': 0, 'fox': 1, 'owl': 2}
    """
    bag = _as_bag(vectorizer, documents)
    vectorizer._check_parameters()
    template, fitted = given_template(vectorizer), clone(vectorizer)
    counted = bag.reduction(_Counter(fitted), _merge, split_every=_FAN_IN).compute()
    return fitted._adopt(fitted._learn(counted, template))


def transform(vectorizer: SomlibVectorizer, documents: Any) -> Any:
    """Turn a Dask collection into vectors, lazily. The model is one task, which all others share.

    Parameters
    ----------
    vectorizer : SomlibVectorizer
        Fitted. Later changes to it do not reach the result.
    documents : dask.bag.Bag or dask.dataframe.Series
        A bag of str, bytes or paths that the workers can read, or a Series of text. Dask turns a
        Series of paths into their names, so use a bag for those.

    Returns
    -------
    dask.array.Array of shape (nan, n_terms)
        A CSR block for each partition. ``compute_chunk_sizes()`` finds the numbers of rows.

    Examples
    --------
    >>> import dask.bag
    >>> from sk_somtext import SomlibVectorizer, distributed
    >>> documents = ["owl fox", "fox", "owl bee", "bee"]
    >>> model = SomlibVectorizer(min_df=2).fit(documents)
    >>> X = distributed.transform(model, dask.bag.from_sequence(documents, npartitions=2))
    >>> X.compute(scheduler="threads").shape
    (4, 3)
    """
    bag = _as_bag(vectorizer, documents)
    dask, array = import_extra("dask", "dask"), import_extra("dask.array", "dask")
    model = clone(vectorizer)._adopt(copy.deepcopy(vectorizer._fitted()))
    empty = model.transform([])
    shared = dask.delayed(model, traverse=False)
    blocks = [
        array.from_delayed(
            dask.delayed(_transform)(part, shared, type(empty)),
            (np.nan, empty.shape[1]),
            meta=empty,
        )
        for part in bag.to_delayed()
    ]
    return array.concatenate(blocks)
