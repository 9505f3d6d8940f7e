"""The word that people would read for each term."""

import numpy as np
from scipy import sparse

from .._models import Reading
from .._utils.types import Array
from ..data.corpus import positions
from ..data.counting import count_columns
from ..data.strings import StringTable

__all__ = ["Reading", "words_in_groups", "words_of"]


def words_of(reading: Reading, terms: StringTable) -> Array:
    """Give the commonest written form of each of the distinct `terms`, or else the term."""
    everyone, n = sparse.csr_array(np.ones((1, len(reading)))), len(terms)
    return words_in_groups(reading, terms, everyone, np.zeros(n, np.int64), np.arange(n))


def words_in_groups(
    reading: Reading, terms: StringTable, members: sparse.csr_array, groups: Array, places: Array
) -> Array:
    """Give the commonest form of each term `places[i]` in group `groups[i]`, or else the term.

    `members` has a row for each group, with the weight of each document in it.
    """
    used, places = np.unique(places, return_inverse=True)
    terms = terms.take(used)
    words = terms.toarray()[places]
    if not reading.has_spellings:
        return words
    tokens, written = reading.tokens, reading.written
    # The two corpora match token for token, and each written form gives one term.
    term_of = np.full(len(written.table), -1, np.int32)
    term_of[written.ids] = terms.find(tokens.table)[tokens.ids]
    forms = written.table.sort((term_of >= 0).nonzero()[0])
    if not len(forms):
        return words
    column_of, n_jobs = positions(forms, len(term_of)), tokens.origin.n_jobs
    counts = count_columns(
        written.ids, written.offsets, column_of, len(forms), np.dtype(float), n_jobs
    )
    found = sparse.coo_array(members @ counts)
    keys = found.row.astype(np.int64) * len(terms) + term_of[forms[found.col]]
    wanted = groups.astype(np.int64) * len(terms) + places
    asked = np.isin(keys, wanted)
    keys, columns = keys[asked], found.col[asked]
    order = np.lexsort((columns, -found.data[asked], keys))  # ties go to the first in order
    occurs = np.isin(wanted, keys)
    best = columns[order[keys[order].searchsorted(wanted[occurs])]]
    words[occurs] = written.table.take(forms[best]).toarray()
    return words
