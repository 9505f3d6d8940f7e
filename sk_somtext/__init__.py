"""scikit-learn transformers that turn documents into vectors by the SOMLib method."""

from .cluster.document_map import DocumentMap
from .cluster.kmeans import SphericalKMeans
from .data.corpus import TokenizedCorpus
from .data.statistics import TermStatistics
from .search.duplicates import near_duplicates
from .search.index import TextIndex
from .search.neighbors import SparseNeighbors
from .steps.normalize import UnitNormalizer
from .steps.prune import DFPruner
from .steps.template import TemplateVectorizer
from .steps.tokenize import StemmingTokenizer
from .steps.weight import SomlibTfidf
from .vectorizer import SomlibVectorizer

__version__ = "0.2.0"

__all__ = [
    "DFPruner",
    "DocumentMap",
    "SomlibTfidf",
    "SomlibVectorizer",
    "SparseNeighbors",
    "SphericalKMeans",
    "StemmingTokenizer",
    "TemplateVectorizer",
    "TermStatistics",
    "TextIndex",
    "TokenizedCorpus",
    "UnitNormalizer",
    "near_duplicates",
]
