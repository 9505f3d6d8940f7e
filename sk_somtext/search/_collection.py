"""The documents of an index as they come in, and the way from a query's text to its weights."""

import math
from collections.abc import Sequence

import numpy as np

from .._utils.parameters import Snapshot
from .._utils.spans import slices
from .._utils.types import Array
from ..steps._stream import Stream
from ..text._documents import Chunk
from ._feedback import with_feedback
from ._fields import GRAMS, STOPS, WORDS, Reader, cut_subwords
from ._searcher import Queries, Searcher
from ._segments import Formula, Segment, pile_up

# So much of small batches may wait for the next search to merge them.
_ROOM = 1 << 16
_BATCH_COST = 1 << 8
# A search in one more segment takes as long as to merge this many postings.
_SEGMENT_COST = 1 << 11
# Feedback holds the terms of ten documents for each query, so it takes few queries at a time.
_FEEDBACK_BLOCK = 1 << 8


class Collection:
    """The state of a TextIndex. Threads may add to it and search it at once."""

    def __init__(self, reader: Reader, tokenizer: Snapshot | None, formula: Formula) -> None:
        self.reader, self.tokenizer, self.formula = reader, tokenizer, formula
        self._stream: Stream[tuple[Segment, ...], Sequence[Segment], Searcher] = Stream(
            (), self._fold, lambda _: _ROOM
        )
        # The segments that were last searched, their searcher, and how often it may yet be used.
        self._current: tuple[tuple[Segment, ...], Searcher, list[float]] | None = None

    def _fold(self, old: tuple[Segment, ...], new: list[Sequence[Segment]]) -> tuple[Segment, ...]:
        if (current := self._current) and current[0] is old:
            old = current[1].segments  # which may have been merged since
        return pile_up([*old, *[segment for batch in new for segment in batch]])

    def add(self, segment: Segment) -> None:
        """Take in documents."""
        self._stream.add([segment], segment.size + _BATCH_COST)

    def segments(self) -> tuple[Segment, ...]:
        """Give all documents so far."""
        return self._stream.total()

    def searcher(self, n_queries: int) -> Searcher:
        """Give a searcher of all documents so far.

        Its segments are merged into one once searching several has cost as much as that will.
        """
        segments, current = self._stream.total(), self._current
        if current is None or current[0] is not segments:
            budget = [sum([segment.size for segment in segments]) / _SEGMENT_COST + 16]
            current = self._current = segments, Searcher(segments), budget
        _, searcher, budget = current
        if len(searcher.segments) > 1:
            budget[0] -= (len(segments) - 1) * (1 + n_queries // 16)
            if budget[0] < 0:
                budget[0] = math.inf  # other threads search on meanwhile
                searcher = Searcher((Segment.merge(segments),))
                self._current = segments, searcher, budget
                self._stream.add([], 0)  # so that the next fold lets go of the old segments
        return searcher

    def weigh(self, searcher: Searcher, chunk: Chunk) -> tuple[Queries, Array]:
        """Give the queries of a chunk, and the offsets of their words that count."""
        reader = self.reader
        tokens = reader.content.tokenize(chunk)
        queries = searcher.queries(WORDS, tokens, recurs=reader.content.remembers(tokens.table))
        offsets = tokens.offsets
        if len(offsets) == 2 and len(tokens.ids) and not reader.subwords:
            return queries, offsets
        everyone = np.arange(len(tokens))
        parts = [(queries, everyone)]
        if len(wordless := (np.diff(offsets) == 0).nonzero()[0]):
            texts = chunk.texts()
            again = Chunk([texts[i] for i in wordless], chunk.size * len(wordless) // len(texts))
            stops = reader.everything.tokenize(again)
            parts.append((searcher.queries(STOPS, stops), wordless))
        if reader.subwords:
            words = reader.unstemmed.tokenize(chunk)
            grams = cut_subwords(words)
            ratios = np.diff(words.offsets) / np.diff(grams.offsets).clip(1)
            parts.append((searcher.queries(GRAMS, grams).scaled(ratios), everyone))
        return queries if len(parts) == 1 else Queries.gather(len(tokens), *parts), offsets

    def search(
        self,
        searcher: Searcher,
        chunks: list[Chunk],
        k: int,
        allowed: Array,
        n_jobs: int | None,
        *,
        feedback: bool,
    ) -> tuple[list[Array], list[Array]]:
        """Give the best scores and rows for each query of `chunks`."""
        if feedback:
            texts = [text for chunk in chunks for text in chunk.texts()]
            blocks = [texts[block] for block in slices(len(texts), _FEEDBACK_BLOCK)]
            chunks = [part for block in blocks for part in self.reader.content.read(block)]
        scores, rows = [], []
        for chunk in chunks:
            queries, words = self.weigh(searcher, chunk)
            if feedback:
                masses = np.diff(words) * (1 + self.reader.subwords)  # which weigh as the words do
                queries = with_feedback(searcher, queries, masses, allowed, n_jobs)
            found = searcher.rank_all(queries, k, allowed, n_jobs)
            scores += found[0]
            rows += found[1]
        return scores, rows
