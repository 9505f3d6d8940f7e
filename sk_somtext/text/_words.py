"""Splitting documents into words, each given as its id in an index of the words as written.

With `breaks`, an empty word stands wherever an n-gram must stop, and at each document's end.
"""

import re
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from .._kernels import scanning
from .._utils.types import Array
from ..data.strings import StringIndex, StringTable, padded
from ._characters import KINDS, codes_and_kinds, learn
from ._normal_forms import NormalForm

_END = bytes([scanning.END_BYTE])
_MAX_EDGES = 1 << 17
_FIRST_STATE = np.zeros(6, np.int64)
_FIRST_STATE[[scanning.LAST_KIND, scanning.PAIR_START]] = scanning.END, -1


def split_by_rule(documents: list[str], index: StringIndex, breaks: bool) -> tuple[Array, Array]:
    """Apply the word rule. Returns the ids, and the documents' offsets in them."""
    text = padded([document.encode("utf-8", "surrogatepass") for document in documents], _END)
    edges = np.empty(min(2 * len(text), _MAX_EDGES), np.int64)
    offsets = np.zeros(len(documents) + 1, np.int64)
    ends = offsets[1:]
    state = _FIRST_STATE.copy()
    pieces: list[Array] = []
    done = n_words = 0
    while done < len(documents):
        n = scanning.find_words(text, KINDS, breaks, state, edges, ends)
        pieces.append(index.add_spans(text, edges[: 2 * n]))
        if n_words:
            ends[done : state[scanning.DOCUMENT]] += n_words
        done, n_words = state[scanning.DOCUMENT], n_words + n
        if state[scanning.WANTED]:
            learn(int(state[scanning.WANTED]))
    return pieces[0] if len(pieces) == 1 else np.concatenate(pieces), offsets


def split_by_function(
    function: Callable[[str], Iterable[str]] | re.Pattern[str],
    form: NormalForm,
    documents: list[str],
    index: StringIndex,
    breaks: bool,
) -> tuple[Array, Array]:
    """Apply a user's tokenizer or pattern in place of the word rule."""
    split: Any = function.findall if isinstance(function, re.Pattern) else function
    words: list[str] = []
    offsets = [0]
    for document in documents:
        found = split(form.readable(document))
        if type(found) is not list and (isinstance(found, str) or not isinstance(found, Iterable)):
            raise TypeError(f"tokenizer must return a list of str, not a {type(found).__name__}.")
        if breaks:
            words += filter(None, found)
            words.append("")
        else:
            words += found
        offsets.append(len(words))
    try:
        table = StringTable.from_list(words)
    except TypeError:
        wrong = next(word for word in words if not isinstance(word, str))
        raise TypeError(
            f"tokenizer must return a list of str, but one word is a {type(wrong).__name__}."
        ) from None
    return index.add(table), np.array(offsets, np.int64)


def are_pairs(words: StringTable) -> Array:
    """Tell which of the word rule's words are pairs of unspaced letters."""
    text = words.text()
    if text.isascii():
        return np.zeros(len(words), bool)
    codes, kinds = codes_and_kinds(text)
    letters = np.cumsum(kinds == scanning.UNSPACED)[codes == 0]
    return np.diff(letters, prepend=0) == 2
