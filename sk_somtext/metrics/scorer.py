"""Rating a clustering of text without labels."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import clone

from .._models import analyse, apply_steps, steps_of, tokenizer_input
from .._utils.types import Array, Matrix
from ..data.corpus import TokenizedCorpus, positions
from ..data.matrices import sum_by_group
from ..vectorizer import SomlibVectorizer

WORST = -1.0
_BLOCK = 1 << 22


def cluster_scorer(estimator: Any, X: Any, y: Any = None) -> float:
    """Rate a text pipeline that ends in a clusterer. Pass it as ``scoring=``.

    The score is the mean cosine silhouette in one fixed space: all single stems of the scored
    documents, weighted by tf x idf. So it compares pruning thresholds fairly, where a score in the
    pipeline's own space prefers a vocabulary of one word.

    Parameters
    ----------
    estimator : Pipeline
        Fitted. If the clusterer has no ``predict``, a copy of it clusters the scored documents.
    X : iterable of documents, TokenizedCorpus or iterable of list of str
        What the pipeline takes.
    y : None
        Ignored.

    Returns
    -------
    float
        From -1 to 1, and higher is better. A document labelled as noise scores -1, one that is
        alone in its cluster 0, and a result with fewer than two clusters -1 as a whole.

    Examples
    --------
    >>> from sklearn.cluster import KMeans
    >>> from sklearn.pipeline import make_pipeline
    >>> from sk_somtext import SomlibVectorizer
    >>> from sk_somtext.metrics import cluster_scorer
    >>> documents = ["owls hunt", "owls sleep", "stocks rise", "stocks fall"]
    >>> model = make_pipeline(SomlibVectorizer(min_df=2), KMeans(2)).fit(documents)
    >>> round(cluster_scorer(model, documents), 2)
    0.2
    """
    X = list(X) if isinstance(X, Iterator) else X
    *steps, clusterer = steps_of(estimator)
    if not hasattr(clusterer, "predict") and not hasattr(clusterer, "fit_predict"):
        raise TypeError(
            f"cluster_scorer rates a Pipeline that ends in a clusterer, not in {clusterer!r}."
        )
    if hasattr(clusterer, "predict"):
        labels = clusterer.predict(apply_steps(steps, X))
    else:
        labels = clone(clusterer).fit_predict(_own_features(steps, clusterer, X))
    labels = np.asarray(labels)
    tokens = _all_stems(estimator, X)
    if len(np.unique(labels[labels >= 0])) < 2 or not len(tokens.ids):
        return WORST
    return mean_silhouette(SomlibVectorizer(min_df=1, max_df=1.0).fit_transform(tokens), labels)


def _all_stems(estimator: Any, X: Any) -> TokenizedCorpus:
    """Give the single stems, none dropped, as far as tokens still hold them."""
    source = tokenizer_input(estimator, X)
    tokens = analyse(*source, ngram_range=(1, 1), stop_words=None, min_length=1)
    low, high = tokens.settings["ngram_range"] if tokens.settings else (1, 1)
    if low == 1 < high:
        single = [i for i, term in enumerate(tokens.table.tolist()) if " " not in term]
        chosen = np.array(single, np.int64)
        tokens = tokens.remap(positions(chosen, len(tokens.table)), tokens.table.take(chosen))
    return tokens.from_ids(tokens.ids, tokens.offsets, tokens.table)  # to suit any vectorizer


def _own_features(steps: list[Any], clusterer: Any, X: Any) -> Any:
    """Give the features on which the clusterer can cluster `X` by itself."""
    if "precomputed" in str(getattr(clusterer, "affinity", "")) + str(
        getattr(clusterer, "metric", "")
    ):
        # The last step gives distances to the rows that it was fitted on, which must be these.
        return clone(steps[-1]).fit_transform(apply_steps(steps[:-1], X))
    return apply_steps(steps, X)


def mean_silhouette(X: Matrix, labels: Array) -> float:
    """Give the cosine silhouette of unit or empty rows, where negative labels are noise.

    The mean distance to a cluster is 1 minus the product with its mean, so no pair is needed.
    """
    n_documents, clustered = len(labels), (labels >= 0).nonzero()[0]
    X = sparse.csr_array(X[clustered])
    _, labels, sizes = np.unique(labels[clustered], return_inverse=True, return_counts=True)
    sums = sum_by_group(X, labels, len(sizes)).T.tocsr()
    total = WORST * (n_documents - len(labels))
    step = _BLOCK // len(sizes) + 1
    for start in range(0, len(labels), step):
        rows, own = X[start : start + step], labels[start : start + step]
        products, at = (rows @ sums).toarray(), (np.arange(len(own)), own)
        with_itself = np.diff(rows.indptr) > 0
        inside = 1 - (products[at] - with_itself) / np.maximum(sizes[own] - 1, 1)
        products[at] = -np.inf
        outside = 1 - (products / sizes).max(axis=1)
        larger = np.maximum(inside, outside)
        rated = (sizes[own] > 1) & (larger > 1e-12)  # below that, both are rounding errors
        total += np.sum((outside - inside)[rated] / larger[rated])
    return float(np.clip(total / n_documents, WORST, 1))
