"""Distances for sparse text that scikit-learn's estimators take as ``metric=``, and a scorer.

``jaccard`` and ``weighted_jaccard`` are :class:`Metric` objects. ``cosine`` is the string
``"cosine"``, which names scikit-learn's own.
"""

from .distances import cosine_distances, jaccard_distances, weighted_jaccard_distances
from .registry import Metric, jaccard, register_metric, weighted_jaccard
from .scorer import cluster_scorer

# A callable would send narrow dense data to a ball tree, which needs the triangle inequality.
cosine = "cosine"

__all__ = [
    "Metric",
    "cluster_scorer",
    "cosine",
    "cosine_distances",
    "jaccard",
    "jaccard_distances",
    "register_metric",
    "weighted_jaccard",
    "weighted_jaccard_distances",
]
