"""The engines for character n-grams: of the whole text, and of each padded word."""

import re
from collections.abc import Iterable, Iterator
from functools import cache

import numpy as np

from .._kernels import grams
from .._kernels.strings import PADDING
from .._kernels.tokens import add_sizes, expand
from .._kernels.utf8 import END_BYTE
from .._utils.spans import Growing, offsets_of
from .._utils.threads import map_rows
from .._utils.types import Array
from ..data.corpus import Origin, TokenizedCorpus
from ..data.strings import StringIndex, StringTable
from ._characters import spacing_table
from ._documents import Chunk
from ._engine import Analysis, Engine
from ._lanes import Lane, Lanes, join
from ._offsets import character_offsets, trace
from ._rules import Rules
from ._settings import Settings
from ._splitting import RuleSplitter

_MAX_EDGES = 1 << 17
_SPACES = re.compile(r"\s\s+")


@cache
def _at_spaces() -> RuleSplitter:
    return RuleSplitter(spacing_table(), Rules())


class Cutter:
    """Cuts strings into n-grams. With `whole`, one that is too short for any is one itself."""

    def __init__(self, ngram_range: tuple[int, int], *, whole: bool) -> None:
        self._low, self._high = ngram_range
        self._whole = whole

    def _scan(self, strings: StringTable, ends: Array) -> Iterator[Array]:
        kinds, state = spacing_table().cover(strings), np.zeros(3, np.int64)
        edges = np.empty(min(2 * self._high * len(strings.used()), _MAX_EDGES), np.int64)
        done = n_grams = 0
        while done < len(strings):
            n = grams.find_grams(
                strings.data, strings.offsets, kinds, self._low, self._high, self._whole,
                state, edges, ends,
            )  # fmt: skip
            yield edges[: 2 * n]
            ends[done : state[grams.STRING]] += n_grams
            done, n_grams = state[grams.STRING], n_grams + n

    def cut(self, strings: StringTable, index: StringIndex) -> tuple[Array, Array]:
        """Give the ids of the n-grams, and the offsets of each string's."""
        offsets = np.zeros(len(strings) + 1, np.int64)
        ids = [index.add_spans(strings.data, edges) for edges in self._scan(strings, offsets[1:])]
        return np.concatenate([np.empty(0, np.int32), *ids]), offsets

    def locate(self, strings: StringTable) -> tuple[list[str], Array, Array]:
        """Give the n-grams, their spans in the characters of their strings, and those strings."""
        offsets, index = np.zeros(len(strings) + 1, np.int64), StringIndex()
        parts = [edges.copy() for edges in self._scan(strings, offsets[1:])]
        edges = np.concatenate([np.empty(0, np.int64), *parts])
        ids, owners = (
            index.add_spans(strings.data, edges),
            np.repeat(np.arange(len(strings)), np.diff(offsets)),
        )
        characters = character_offsets(strings.data)
        spans = characters[edges].reshape(-1, 2) - characters[strings.offsets[owners], None]
        return index.table().take(ids).tolist(), spans, owners


def pad(words: StringTable) -> StringTable:
    """Put a space before and after each word."""
    offsets = offsets_of(words.sizes() + 3)
    inside = np.ones(offsets[-1] + PADDING, bool)
    inside[offsets[:-1]] = inside[offsets[1:] - 2] = inside[offsets[-1] :] = False
    data = np.full(len(inside), ord(" "), np.uint8)
    data[inside] = words.used()
    return StringTable(data, offsets)


class TextGramEngine(Engine):
    """An Engine for `analyzer="char"`."""

    def __init__(self, settings: Settings) -> None:
        self._form, self._cutter = settings.form, Cutter(settings.ngram_range, whole=False)
        self._lanes, self._terms = Lanes(), StringIndex()

    def __len__(self) -> int:
        return len(self._lanes)

    def _normal(self, chunk: Chunk) -> StringTable:
        texts = self._form.of_all(chunk.table())
        grams.squeeze_spaces(texts.data, texts.offsets, spacing_table().cover(texts))
        return texts

    def _learn(self, lane: Lane, new: StringTable, n_jobs: int | None) -> None:
        lane.codes.extend(self._terms.add(new))

    def analyse(self, chunks: Iterable[Chunk], origin: Origin, *, spell: bool) -> Analysis:
        """Tokenise the documents of all `chunks`."""
        too_short: list[int] = []

        def split(chunk: Chunk, index: StringIndex) -> tuple[Array, Array]:
            texts = self._normal(chunk)
            ids, offsets = self._cutter.cut(texts, index)
            too_short.append(int(np.count_nonzero(texts.sizes()[np.diff(offsets) == 0])))
            return ids, offsets

        pieces = self._lanes.split(chunks, split, self._learn, origin.n_jobs)
        ids, offsets = join(pieces, self._lanes.codes(), origin.n_jobs)
        tokens = TokenizedCorpus.from_ids(ids, offsets, self._terms.table(), origin)
        return Analysis(tokens, {"ngram_range": sum(too_short)})

    def locate(self, text: str) -> tuple[list[str], Array]:
        """Give the terms of one text, and a row with the start and stop of each."""
        normal, sources = trace(text, self._form.normal)
        stays = np.ones(len(normal) + 1, bool)
        for run in _SPACES.finditer(normal):
            stays[run.start() + 1 : run.end()] = False
        terms, spans, _ = self._cutter.locate(self._normal(Chunk([text])))
        return terms, sources.spans(stays.nonzero()[0][spans])


class WordGramEngine(Engine):
    """An Engine for `analyzer="char_wb"`. It cuts each distinct word once."""

    def __init__(self, settings: Settings) -> None:
        self._form, self._cutter = settings.form, Cutter(settings.ngram_range, whole=True)
        self._lanes, self._words, self._terms = Lanes(), StringIndex(), StringIndex()
        self._grams, self._gram_offsets = Growing(np.int32), Growing(np.int64)
        self._gram_offsets.extend(np.zeros(1, np.int64))

    def __len__(self) -> int:
        return len(self._terms)

    def _split(self, chunk: Chunk, index: StringIndex) -> tuple[Array, Array]:
        texts = self._form.of_all(chunk.table())
        texts.data[texts.offsets[1:] - 1] = END_BYTE
        return _at_spaces().split_bytes(texts.data, len(texts), index, breaks=False)

    def _learn(self, lane: Lane, words: StringTable, n_jobs: int | None) -> None:
        known = len(self._words)
        lane.codes.extend(self._words.add(words))
        ids, offsets = self._cutter.cut(pad(self._words.table(known)), self._terms)
        self._gram_offsets.extend(offsets[1:] + len(self._grams))
        self._grams.extend(ids)

    def analyse(self, chunks: Iterable[Chunk], origin: Origin, *, spell: bool) -> Analysis:
        """Tokenise the documents of all `chunks`."""
        pieces = self._lanes.split(chunks, self._split, self._learn, origin.n_jobs)
        words, word_offsets = join(pieces, self._lanes.codes(), origin.n_jobs)
        parts, part_offsets = self._grams.values, self._gram_offsets.values
        sizes = np.empty(len(word_offsets) - 1, np.int64)
        add_sizes(words, word_offsets, part_offsets, sizes)
        offsets = offsets_of(sizes)
        ids = np.empty(offsets[-1], np.int32)

        def fill(start: int, stop: int) -> None:
            chosen = words[word_offsets[start] : word_offsets[stop]]
            expand(chosen, parts, part_offsets, ids[offsets[start] :])

        map_rows(fill, offsets, origin.n_jobs)
        return Analysis(TokenizedCorpus.from_ids(ids, offsets, self._terms.table(), origin), {})

    def locate(self, text: str) -> tuple[list[str], Array]:
        """Give the terms of one text, and a row with the start and stop of each, less padding."""
        normal, sources = trace(text, self._form.normal)
        index = StringIndex()
        ids, places = _at_spaces().locate(normal, index, breaks=False)
        terms, spans, owners = self._cutter.locate(pad(index.table().take(ids)))
        starts, stops = places[owners, :1], places[owners, 1:]
        return terms, sources.spans((spans - 1 + starts).clip(starts, stops))
