"""Splitting documents into words, each given as its id in an index of the words as written.

With `breaks`, an empty word stands wherever an n-gram must stop, and at each document's end.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import Protocol

import numpy as np

from .._kernels import joining, skimming
from .._kernels import kinds as kind
from .._kernels.scanning import Grammar, find_words
from .._utils.types import Array
from ..data.strings import StringIndex, StringTable
from ._characters import CharacterTable, kinds_table
from ._documents import Chunk
from ._offsets import character_offsets, trace
from ._rules import Rules, rules_of
from ._settings import Settings, Splitting

_MAX_EDGES = 1 << 17
_FIRST_STATE = np.zeros(6, np.int64)
_FIRST_STATE[[joining.LAST_KIND, joining.PAIR_START]] = kind.END, -1


class Splitter(Protocol):
    """One way to find words."""

    def split(self, chunk: Chunk, index: StringIndex, *, breaks: bool) -> tuple[Array, Array]:
        """Give the ids of the words, and the documents' offsets in them."""

    def locate(self, text: str, index: StringIndex, *, breaks: bool) -> tuple[Array, Array]:
        """Give the ids of one text's words, and a row with the start and stop of each."""

    def are_pairs(self, words: StringTable) -> Array:
        """Tell which words are pairs of unspaced letters."""


def _sets(table: CharacterTable) -> Array:
    """Give the sets of ASCII characters that skimming tells apart, as ranges."""
    kinds = table.entries[:128]
    members = {
        skimming.WORDS: kinds & 1 == 1,
        skimming.JOINERS: kinds >= kind.APOSTROPHE,
        skimming.SIGNS: (kinds == kind.PLUS) | (kinds == kind.SHARP),
        skimming.CLAUSES: (kinds == kind.CLAUSE) | (kinds >= kind.CLAUSE_LINK),
        skimming.NEWLINES: kinds == kind.NEWLINE,
    }
    sets = np.zeros((len(members), 129), np.uint8)
    for row, inside in members.items():
        edges = np.diff(inside, prepend=False, append=False).nonzero()[0]
        edges[1::2] -= 1
        sets[row, : len(edges) + 1] = len(edges) // 2, *edges
    return sets


class RuleSplitter:
    """Applies the word rule."""

    def __init__(self, kinds: CharacterTable, rules: Rules) -> None:
        bridges = np.zeros((kind.N_KINDS, kind.N_KINDS), np.int64)
        for before, middle, after in rules.bridges:
            bridges[middle, before] |= 1 << after
        keys = [
            int.from_bytes(bytes(byte | 0x20 for byte in spelling.encode()), "little")
            for spelling in rules.listed
        ]
        self._kinds = kinds
        self._grammar = Grammar(kinds.entries, bridges, np.array(keys, np.uint64), _sets(kinds))[:]

    def scan(self, text: Array, ends: Array, *, breaks: bool) -> Iterator[Array]:
        """Yield the edges of the words in `text`, some at a time, and fill in `ends`."""
        edges = np.empty(min(2 * len(text) + 4 * skimming.WIDTH, _MAX_EDGES), np.int64)
        state = _FIRST_STATE.copy()
        done = n_words = 0
        while done < len(ends):
            n = find_words(text, self._grammar, breaks, state, edges, ends)
            yield edges[: 2 * n]
            if n_words:
                ends[done : state[joining.DOCUMENT]] += n_words
            done, n_words = state.item(joining.DOCUMENT), n_words + n
            if wanted := state.item(joining.WANTED):
                self._kinds.learn(wanted)

    def split_bytes(
        self, text: Array, n: int, index: StringIndex, *, breaks: bool
    ) -> tuple[Array, Array]:
        """Split `n` documents that are ready for the scanner."""
        offsets = np.zeros(n + 1, np.int64)
        ids = [
            index.add_spans(text, edges) for edges in self.scan(text, offsets[1:], breaks=breaks)
        ]
        return ids[0] if len(ids) == 1 else np.concatenate(ids), offsets

    def split(self, chunk: Chunk, index: StringIndex, *, breaks: bool) -> tuple[Array, Array]:
        """Give the ids of the words, and the documents' offsets in them."""
        return self.split_bytes(chunk.for_scanner(), len(chunk), index, breaks=breaks)

    def locate(self, text: str, index: StringIndex, *, breaks: bool) -> tuple[Array, Array]:
        """Give the ids of one text's words, and a row with the start and stop of each."""
        data = Chunk([text]).for_scanner()
        found = self.scan(data, np.zeros(1, np.int64), breaks=breaks)
        edges = np.concatenate([edges.copy() for edges in found])
        spans = edges if text.isascii() else character_offsets(data)[edges]
        return index.add_spans(data, edges), spans.reshape(-1, 2)

    def are_pairs(self, words: StringTable) -> Array:
        """Tell which words are pairs of unspaced letters."""
        text = words.text()
        if text.isascii():
            return np.zeros(len(words), bool)
        codes, kinds = self._kinds.look_up(text)
        letters = np.cumsum(kinds == kind.UNSPACED)[codes == 0]
        return np.diff(letters, prepend=0) == 2


class FunctionSplitter:
    """Applies a user's function or pattern, the setting called `name`, to the prepared text."""

    def __init__(
        self, name: str, function: Splitting | re.Pattern[str], prepare: Callable[[str], str] | None
    ) -> None:
        self._name, self._function, self._prepare = name, function, prepare

    def split(self, chunk: Chunk, index: StringIndex, *, breaks: bool) -> tuple[Array, Array]:
        """Give the ids of the words, and the documents' offsets in them."""
        function, texts = self._function, chunk.texts()
        find = function.findall if isinstance(function, re.Pattern) else function
        words: list[str] = []
        offsets = [0]
        for found in map(find, map(self._prepare, texts) if self._prepare else texts):
            if type(found) is not list and (
                isinstance(found, str) or not isinstance(found, Iterable)
            ):
                raise TypeError(
                    f"{self._name} must return a list of str, not a {type(found).__name__}."
                )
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
                f"{self._name} must return a list of str, but gave a {type(wrong).__name__} in it."
            ) from None
        return index.add(table), np.array(offsets, np.int64)

    def locate(self, text: str, index: StringIndex, *, breaks: bool) -> tuple[Array, Array]:
        """Give the ids of one text's words, and a row with the start and stop of each.

        A function's words are looked for in the text, in order. One that is not there is empty.
        """
        ids, _ = self.split(Chunk([text]), index, breaks=breaks)
        prepared, sources = trace(text, self._prepare or str)
        if isinstance(self._function, re.Pattern):
            matches = self._function.finditer(prepared)
            spans = [match.span(self._function.groups) for match in matches]
            spans = [s for s in spans if s[0] < s[1]] + [(0, 0)] if breaks else spans
        else:
            spans = _find_in_order(index.table().take(ids).tolist(), prepared)
        return ids, sources.spans(np.array(spans, np.int64).reshape(-1, 2).clip(0))

    def are_pairs(self, words: StringTable) -> Array:
        """Tell which words are pairs of unspaced letters: none."""
        return np.zeros(len(words), bool)


def _find_in_order(words: list[str], text: str) -> list[tuple[int, int]]:
    lowered = text.lower()
    if len(lowered) == len(text):
        words, text = [word.lower() for word in words], lowered
    spans, start, stop = [], 0, 0
    for word in words:
        # Words may overlap. One that the function made up must not cost a search of the whole text.
        at = text.find(word, stop, stop + len(word) + 1000)
        at = at if at >= 0 else text.find(word, start, stop + len(word))
        start, stop = (at, at + len(word)) if at >= 0 else (stop, stop)
        spans.append((start, stop))
    return spans


@cache
def _rule_splitter(language: str, edition: int) -> RuleSplitter:
    rules = rules_of(language, edition)
    return RuleSplitter(kinds_table(rules.kinds), rules)


def splitter_of(settings: Settings) -> Splitter:
    """Choose how words are found."""
    if callable(settings.analyzer):
        return FunctionSplitter("analyzer", settings.analyzer, None)
    function = settings.token_pattern if settings.tokenizer is None else settings.tokenizer
    if function is None:
        return _rule_splitter(settings.language, settings.edition)
    return FunctionSplitter("tokenizer", function, settings.form.readable)
