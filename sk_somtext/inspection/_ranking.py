"""Choosing the few terms that name each group of documents."""

import unicodedata
from itertools import pairwise

import numpy as np
from scipy import sparse

from .._models import Part
from .._utils.types import Array
from ..text._settings import settings_of
from ._words import words_in_groups

# A letter alone is seldom a word, and has the weight of all the pairs that it stands in.
_LETTER_SHARE = 0.2


def best_terms(
    parts: list[Part], members: sparse.csr_array, weights: sparse.coo_array, n: int
) -> tuple[Array, dict[str, Array]]:
    """Choose each group's `n` heaviest terms. Gives their groups, and the table's columns.

    `members` is groups x documents, and `weights` is groups x columns.
    """
    part_of, place_of = np.full((2, weights.shape[1]), -1)
    letters = np.full(weights.shape[1], "", object)
    for number, part in enumerate(parts):
        part_of[part.columns], place_of[part.columns] = number, np.arange(len(part.terms))
        letters[part.columns] = _letters(part)
    counting = (weights.data > 0) & (part_of[weights.col] >= 0)
    groups, columns, values = (a[counting] for a in (weights.row, weights.col, weights.data))
    sizes = np.fromiter(map(len, letters), np.int64, len(letters))
    order = np.lexsort((columns, -values * np.where(sizes == 1, _LETTER_SHARE, 1)[columns], groups))
    starts = groups[order].searchsorted(np.arange(weights.shape[0] + 1))
    if sizes.any():
        runs = (order[start:stop] for start, stop in pairwise(starts.tolist()))
        picked = [run[_without_repeats(letters[columns[run]], n)] for run in runs]
        best = np.concatenate(picked)
        best = best[np.lexsort((columns[best], -values[best], groups[best]))]
    else:
        best = order[np.arange(len(order)) - starts[groups[order]] < n]
    groups, columns = groups[best].astype(np.int64), columns[best]

    terms, words, sources = np.empty((3, len(best)), object)
    for number, part in enumerate(parts):
        assert part.reading is not None
        own = part_of[columns] == number
        places = place_of[columns[own]]
        terms[own], sources[own] = part.terms.take(places).toarray(), part.name
        words[own] = words_in_groups(part.reading, part.terms, members, groups[own], places)
    table = {"term": terms, "word": words, "weight": values[best]}
    return groups, table | ({"source": sources} if len(parts) > 1 else {})


def _letters(part: Part) -> list[str] | str:
    """Give each term that is a letter or a pair of Chinese, Japanese or Korean, and else ""."""
    reading = part.reading
    assert reading is not None
    settings = reading.settings
    if reading.texts is None:
        settings = settings_of(reading.tokens.origin)
    # The terms of a user's own splitter are whole words.
    if settings is None or not (
        settings.uses_word_rule or settings.analyzer in ("char", "char_wb")
    ):
        return ""
    return [
        term if len(term) <= 2 and all(map(_is_wide, term)) else "" for term in part.terms.tolist()
    ]


def _is_wide(character: str) -> bool:
    return character.isalpha() and unicodedata.east_asian_width(character) == "W"


def _without_repeats(candidates: Array, n: int) -> list[int]:
    """Take the first `n` that share no letter. A pair takes the place of its own letters."""
    chosen: dict[int, str] = {}
    used: dict[str, int] = {}
    halves: set[str] = set()  # of the pairs that were passed over, and no better without the rest
    for position, letters in enumerate(candidates):
        rivals = {used[letter] for letter in letters if letter in used}
        if letters in halves or any(len(chosen[rival]) >= len(letters) for rival in rivals):
            halves.update(letters)
            continue
        if len(chosen) - len(rivals) == n:
            break
        for rival in rivals:
            del chosen[rival]
        chosen[position] = letters
        used |= dict.fromkeys(letters, position)
    return list(chosen)
