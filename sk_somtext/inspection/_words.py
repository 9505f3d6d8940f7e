"""The word that people would read for each term."""

from typing import Any

import numpy as np

from .._models import analyse, tokenizer_input
from .._utils.types import Array
from ..data.corpus import TokenizedCorpus
from ..data.strings import StringTable
from ..text._analyzer import SpellingAnalyzer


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
        written = analyse(*self._source, kind=SpellingAnalyzer)
        # The two corpora match token for token, and each written form gives one term.
        term_of = np.full(len(written._table), -1)
        term_of[written._ids] = terms.find(self.tokens._table)[self.tokens._ids]
        forms = written._table.sort((term_of >= 0).nonzero()[0])
        forms = forms[np.argsort(-np.bincount(written._ids)[forms], kind="stable")]
        found, first = np.unique(term_of[forms], return_index=True)
        words[found] = written._table.take(forms[first]).toarray()
        return words
