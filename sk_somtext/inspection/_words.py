"""The word that people would read for each term."""

from typing import Any

import numpy as np

from .._models import analyse, tokenizer_input
from .._utils.types import Array
from ..data.corpus import TokenizedCorpus
from ..data.strings import StringTable
from ..steps.text_estimator import analyzer_of


class Reading:
    """Documents as a model's tokenizer reads them: their `tokens`, and how those were written."""

    def __init__(self, model: Any, documents: Any) -> None:
        self._source = tokenizer_input(model, documents)
        self.tokens = analyse(*self._source)

    def words(self, terms: StringTable) -> Array:
        """Give the commonest written form of each of the distinct `terms`, or else the term."""
        words = terms.toarray()
        if isinstance(self._source[1], TokenizedCorpus):
            return words
        analyzer = analyzer_of(self._source[0])
        written = analyzer.analyse(analyzer.read(self._source[1]), spell=True).written
        # The two corpora match token for token, and each written form gives one term.
        term_of = np.full(len(written.table), -1)
        term_of[written.ids] = terms.find(self.tokens.table)[self.tokens.ids]
        forms = written.table.sort((term_of >= 0).nonzero()[0])
        forms = forms[np.argsort(-np.bincount(written.ids)[forms], kind="stable")]
        found, first = np.unique(term_of[forms], return_index=True)
        words[found] = written.table.take(forms[first]).toarray()
        return words
