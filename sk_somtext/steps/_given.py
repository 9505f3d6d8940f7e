"""Models of a `vocabulary` alone, as scikit-learn's vectorizers can be used without a fit."""

import numpy as np
import numpy.typing as npt
from sklearn.exceptions import NotFittedError

from ..data.statistics import TermStatistics
from ..data.tally import Tally
from ._entries import Vocabulary, terms_of
from ._model import Method, Model

# In seven languages, a stemmer changed at most 14% of its own stems, and at least 38% of words.
_RESTEMMED = 0.25
_IF_TERMS = "If all entries are terms, pass TermStatistics(terms) as vocabulary."


def _unweighted(method: Method) -> tuple[Model, list[str]]:
    """Give the model of the entries as terms, and those entries that the tokenizer would change."""
    rule = method.rule
    assert isinstance(rule, Vocabulary)
    entries = rule.entries
    terms = terms_of(rule._replace(is_set=True), Tally.empty(), method.analyzer.origin)
    statistics = TermStatistics.from_tally(Tally.empty().over(entries), known=())
    statistics.n_documents = None
    model = Model(method.analyzer, statistics, np.ones(len(entries)), 0.0)
    return model, entries.take((terms.find(entries) < 0).nonzero()[0]).tolist()


def model_without_idf(method: Method) -> Model:
    """Give the model of a vocabulary in which every entry is surely a term."""
    model, words = _unweighted(method)
    if words:
        raise NotFittedError(
            f"This SomlibVectorizer is not fitted yet, and {words[0]!r:.80} in vocabulary may be a "
            f"word or a term. Call fit first. {_IF_TERMS}"
        )
    return model


def model_with_idf(method: Method, idf: npt.ArrayLike) -> Model:
    """Give the model of another model's terms and weights."""
    if method.tf == "bm25":
        raise ValueError("tf='bm25' needs the mean length of a document. Fit, then set idf_.")
    model, words = _unweighted(method)
    if len(words) > _RESTEMMED * len(model.idf):
        raise ValueError(
            f"vocabulary seems to hold words, such as {words[0]!r:.80}, which no term would "
            f"match. Set stemmer=None, or fit before assigning idf_. {_IF_TERMS}"
        )
    return model.with_idf(idf)
