"""Fitting and transforming on Dask, with the same results as on one machine."""

import copy
from collections.abc import Callable, Iterable
from functools import partial, reduce
from typing import TYPE_CHECKING, TypeAlias, cast

import numpy as np
from sklearn.base import clone

from ._utils.checks import WrongKindError, import_extra, make_lasting
from ._utils.types import Document, Documents, Matrix
from .steps._counted import Counted, Partitioned
from .text._documents import name_files
from .vectorizer import SomlibVectorizer

if TYPE_CHECKING:
    import dask.array
    import dask.bag
    import dask.dataframe

Collection: TypeAlias = "dask.bag.Bag | dask.dataframe.Series | dask.dataframe.DataFrame"

__all__ = ["fit", "transform"]

_FAN_IN = 8


def _refuse_file_names(partition: Iterable[Document]) -> list[Document]:
    documents = list(partition)
    if name_files(documents):
        raise ValueError(
            "This Series holds the names of files, which is what Dask makes of paths. To read "
            "the files, pass series.to_bag().map(pathlib.Path)."
        )
    return documents


def _as_bag(vectorizer: SomlibVectorizer, documents: Collection) -> "dask.bag.Bag":
    if not isinstance(vectorizer, SomlibVectorizer):
        raise WrongKindError(f"vectorizer must be a SomlibVectorizer; got {vectorizer!r:.200}.")
    import_extra("dask.bag", "dask")
    from dask.bag import Bag

    if isinstance(documents, Bag):
        return documents
    if getattr(documents, "ndim", None) == 2 and len(getattr(documents, "columns", ())) == 1:
        documents = documents[documents.columns[0]]
    if not hasattr(documents, "to_bag") or getattr(documents, "ndim", None) != 1:
        raise WrongKindError(
            f"documents must be a Dask bag or Series, not a {type(documents).__name__}. Pass one "
            "column, or dask.bag.from_sequence(documents)."
        )
    return cast("dask.dataframe.Series", documents).to_bag().map_partitions(_refuse_file_names)


class _Partitions(Partitioned):
    def __init__(self, bag: "dask.bag.Bag") -> None:
        self._bag = bag

    def count(self, count_part: Callable[[Documents], Counted]) -> Counted:
        """Count each partition, and merge the counts in a tree."""
        return self._bag.reduction(
            partial(_count, count_part), _merge, split_every=_FAN_IN
        ).compute()


def _count(count_part: Callable[[Documents], Counted], partition: Documents) -> Counted:
    return count_part(partition).portable()


def _merge(parts: Iterable[Counted]) -> Counted:
    return reduce(Counted.plus, parts, Counted())


def _transform(
    partition: Documents, vectorizer: SomlibVectorizer, kind: Callable[[Matrix], Matrix]
) -> Matrix:
    return kind(vectorizer.transform(partition))  # a worker has its own sparse_interface setting


def fit(vectorizer: SomlibVectorizer, documents: Collection) -> SomlibVectorizer:
    """Fit on a Dask collection: count each partition, merge in a tree, and prune once.

    Parameters
    ----------
    vectorizer : SomlibVectorizer
        It gives the parameters, and is left as it is.
    documents : dask.bag.Bag or dask.dataframe.Series
        A bag of str, bytes or paths that the workers can read, or a Series of text.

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
    make_lasting(vectorizer, "stop_words", "unstemmed", "keep", "vocabulary")
    return clone(vectorizer).fit(_Partitions(bag))


def transform(vectorizer: SomlibVectorizer, documents: Collection) -> "dask.array.Array":
    """Turn a Dask collection into vectors, lazily. The model is one task, which all others share.

    Parameters
    ----------
    vectorizer : SomlibVectorizer
        Fitted. Later changes to it do not reach the result.
    documents : dask.bag.Bag or dask.dataframe.Series
        A bag of str, bytes or paths that the workers can read, or a Series of text.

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
    model = copy.deepcopy(vectorizer)
    if model.__sklearn_is_fitted__():  # else a vocabulary may stand in for the fit
        model.finish()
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
