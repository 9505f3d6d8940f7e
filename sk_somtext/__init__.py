"""scikit-learn transformers that turn documents into vectors by the SOMLib method."""

from ._corpus import TokenizedCorpus
from ._map.estimator import DocumentMap
from ._normalizing import UnitNormalizer
from ._pruning import DFPruner
from ._search.neighbors import SparseNeighbors
from ._statistics import TermStatistics
from ._template import TemplateVectorizer
from ._text.tokenizer import StemmingTokenizer
from ._vectorizer import SomlibVectorizer
from ._weighting import SomlibTfidf

__version__ = "0.1.0"

__all__ = [
    "DFPruner",
    "DocumentMap",
    "SomlibTfidf",
    "SomlibVectorizer",
    "SparseNeighbors",
    "StemmingTokenizer",
    "TemplateVectorizer",
    "TermStatistics",
    "TokenizedCorpus",
    "UnitNormalizer",
]
