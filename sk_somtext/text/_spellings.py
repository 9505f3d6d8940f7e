"""The way back from a term to the form in which it is most often written."""

import numpy as np

from .._utils.types import Array
from ..data.corpus import TokenizedCorpus
from ..data.strings import StringTable, join_pairs
from ..data.tally import COLUMNS, Tally

_SEPARATOR = "\x1f"  # white space, and so in no word of the word rule


def _written_forms(tokens: TokenizedCorpus, written: TokenizedCorpus) -> tuple[Array, Array, Array]:
    """Give the written forms that occur, with the term and the count of each."""
    # The two corpora match token for token, and each written form gives one term.
    term_of = np.empty(len(written.table), np.int32)
    term_of[written.ids] = tokens.ids
    counts = np.bincount(written.ids, minlength=len(term_of))
    forms = counts.nonzero()[0]
    return forms, term_of[forms].astype(np.int64), counts[forms]


def count_spellings(tokens: TokenizedCorpus, written: TokenizedCorpus) -> Tally:
    """Count each written form, under a name that holds its term too."""
    forms, terms, counts = _written_forms(tokens, written)
    names = join_pairs(written.table, forms, tokens.table, terms, _SEPARATOR)
    return Tally(names, counts[:, None].repeat(len(COLUMNS), axis=1), 0)


def commonest_spellings(spellings: Tally, terms: StringTable) -> StringTable:
    """Give the commonest written form of each of the distinct `terms`, or else the term."""
    parts = [name.rpartition(_SEPARATOR) for name in spellings.table.tolist()]
    places = terms.find(StringTable.from_list([term for _, _, term in parts]))
    chosen = spellings.table.sort((places >= 0).nonzero()[0])  # ties go to the first in order
    chosen = chosen[np.argsort(-spellings.tf_total[chosen], kind="stable")]
    found, first = np.unique(places[chosen], return_index=True)
    return terms.replace(
        found, StringTable.from_list([parts[i][0] for i in chosen[first].tolist()])
    )
