"""Rating a clustering of text without labels."""

from collections.abc import Iterator
from typing import cast

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, clone

from .._models import Flow, Reading, steps_of, trace
from .._utils.types import Array, Documents, Matrix, Tokens
from ..data.corpus import TokenizedCorpus, positions
from ..data.matrices import sum_by_group
from ..steps.normalize import UnitNormalizer
from ..steps.weight import SomlibTfidf
from ..text._analyzer import Analyzer
from ..text._stemmers import choose_algorithm

WORST = -1.0
_BLOCK = 1 << 22


def cluster_scorer(estimator: BaseEstimator, X: Documents | Tokens, y: object = None) -> float:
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
        alone in its cluster 0, and a result with fewer than two clusters -1 as a whole. One
        that pruning left empty, and so in no cluster, scores as the worst that is in one, and at
        most 0. One that has no word at all does not count.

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
        flow = trace(steps, X, spell=False)
        features = cast(Array, flow.output())
        labels = np.asarray(clusterer.predict(features))
        emptied = (labels < 0) & (np.asarray(abs(features).sum(axis=1)).ravel() == 0)
    else:
        flow, labels = _cluster_anew(steps, clusterer, X)
        emptied = np.zeros(len(labels), bool)
    fields = [stems for stems in map(_all_stems, _one_per_text(flow, X)) if len(stems.ids)]
    has_words = np.asarray(sum(np.diff(stems.offsets) for stems in fields)) > 0
    if not fields or len(np.unique(labels[has_words & (labels >= 0)])) < 2:
        return WORST
    labels, emptied = labels[has_words], emptied[has_words]
    scores = silhouettes(_space([stems[has_words] for stems in fields]), labels)
    # As noise, a few emptied documents would outweigh all else, since silhouettes of text are
    # small. Left out, they would reward pruning for dropping the hard ones.
    scores[emptied] = scores[labels >= 0].min(initial=0)
    return float(scores.mean())


def _cluster_anew(
    steps: list[BaseEstimator], clusterer: BaseEstimator, X: Documents | Tokens
) -> tuple[Flow, Array]:
    """Have a copy of the clusterer cluster `X` by itself."""
    if any("precomputed" in str(getattr(clusterer, name, "")) for name in ("affinity", "metric")):
        # The last step gives distances to the rows that it was fitted on, which must be these.
        flow = trace(steps[:-1], X, spell=False)
        features = clone(steps[-1]).fit_transform(flow.output())
    else:
        flow = trace(steps, X, spell=False)
        features = flow.output()
    return flow, np.asarray(clone(clusterer).fit_predict(features))


def _one_per_text(flow: Flow, X: Documents | Tokens) -> list[Reading]:
    """Give one reading of each text field, and where there is a choice, one of words."""
    chosen: list[Reading] = []
    readings = flow.readings or (Reading(None, X, spell=False),)
    for reading in sorted(readings, key=lambda r: not r.settings or r.settings.analyzer != "word"):
        if reading.texts is None or all(reading.texts != other.texts for other in chosen):
            chosen.append(reading)
    return chosen


def _all_stems(reading: Reading) -> TokenizedCorpus:
    """Give the single stems, none dropped, as far as tokens still hold them."""
    own = reading.settings
    if reading.texts is None:
        return _single(reading.tokens)
    if own is None:
        return Reading(None, reading.texts, spell=False).tokens
    settings = own._replace(ngram_range=(1, 1), stop_words=None, min_length=1, numbers=True)
    if own.analyzer in ("char", "char_wb"):
        stemmer = choose_algorithm("auto", own.language)
        settings = settings._replace(analyzer="word", stemmer=stemmer)
    if settings == own:
        return reading.tokens
    analyzer = Analyzer(settings._replace(preprocessor=()))
    return analyzer.analyse(analyzer.read(reading.texts), reading.tokens.origin.n_jobs).tokens


def _single(tokens: TokenizedCorpus) -> TokenizedCorpus:
    """Drop the n-grams of words, if the words are there too."""
    settings = tokens.origin.settings or {}
    low, high = settings.get("ngram_range", (1, 1))
    if not (low == 1 < high and settings.get("analyzer", "word") == "word"):
        return tokens
    single = [i for i, term in enumerate(tokens.table.tolist()) if " " not in term]
    chosen = np.array(single, np.int64)
    return tokens.remap(positions(chosen, len(tokens.table)), tokens.table.take(chosen))


def _space(fields: list[TokenizedCorpus]) -> Matrix:
    """Give unit vectors of tf x idf over the stems of all fields."""
    counts = [stems.count_matrix(stems.tally().seen().table) for stems in fields]
    weights = SomlibTfidf().fit_transform(sparse.hstack(counts, format="csr"))
    return UnitNormalizer().transform(weights)


def silhouettes(X: Matrix, labels: Array) -> Array:
    """Give the cosine silhouette of each unit or empty row, where negative labels are noise.

    The mean distance to a cluster is 1 minus the product with its mean, so no pair is needed.
    """
    scores, clustered = np.where(labels < 0, WORST, 0), (labels >= 0).nonzero()[0]
    X = sparse.csr_array(X[clustered])
    _, labels, sizes = np.unique(labels[clustered], return_inverse=True, return_counts=True)
    sums = sum_by_group(X, labels, len(sizes)).T.tocsr()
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
        scores[clustered[start : start + step][rated]] = (outside - inside)[rated] / larger[rated]
    return scores.clip(WORST, 1)
