"""Counting documents that come a batch at a time, in memory that follows the vocabulary."""

import threading
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from ._base import Transformer
from ._corpus import TokenizedCorpus, concatenate
from ._statistics import Tally, TermStatistics
from ._text.analyzer import Analyzer
from ._text.documents import Chunk, read_chunks
from ._text.settings import Settings

# The number of characters to count at once. A batch costs some time for every term known so far,
# so it grows with the vocabulary.
BATCH_SIZE = 1 << 22
_PER_TERM = 16
_PER_TOKEN = 4


def _batch_size(tally: Tally) -> int:
    return max(BATCH_SIZE, _PER_TERM * len(tally))


def count_chunks(chunks: Iterable[Chunk], analyzer: Analyzer, tally: Tally) -> TokenizedCorpus:
    """Add all documents to `tally`, and give the tokens of the first batch as a sample."""
    chunks = iter(chunks)

    def batch(first: Chunk) -> Iterator[Chunk]:
        room = _batch_size(tally)
        for chunk in chain([first], chunks):
            yield chunk
            if (room := room - chunk.size) <= 0:
                return

    sample = TokenizedCorpus([])
    for first in chunks:
        corpus = analyzer.analyse(batch(first))
        tally.add_tokens(corpus)
        sample = sample or corpus
    return sample


class Stream:
    """All that `partial_fit` has seen. Small batches wait, and are counted together."""

    def __init__(self, counted: TermStatistics | None = None, described: Any = None) -> None:
        self.described = described  # the settings that the terms were made with
        self._tally = Tally()
        if counted is not None:
            self._tally.add(counted)
        self._texts: list[Chunk] = []
        self._tokens: list[TokenizedCorpus] = []
        self._waiting = 0
        self._made_with: Any = None
        self._analyzer: Analyzer | None = None
        self._lock = threading.Lock()

    def add_tokens(self, corpus: TokenizedCorpus) -> None:
        """Take in tokenised documents."""
        self._make_room()
        self._tokens.append(corpus)
        self._waiting += _PER_TOKEN * (len(corpus._ids) + len(corpus)) + 500

    def add_texts(self, chunks: Iterator[Chunk], settings: Settings, n_jobs: int | None) -> None:
        """Take in all of the documents or, if one of them fails, none."""
        self._make_room()
        self._made_with = settings, n_jobs
        read, size = [], 0
        for chunk in chunks:
            read.append(chunk)
            if (size := size + chunk.size) > BATCH_SIZE:
                break
        # A user's function can fail, and has to do so in the call that brought the document.
        if size > BATCH_SIZE or callable(settings.stemmer) or settings.tokenizer is not None:
            self._count_texts(chain(read, chunks))
        else:
            self._texts += read
            self._waiting += size

    def statistics(self) -> TermStatistics:
        """Count what is waiting, and view the statistics of every term so far."""
        with self._lock:
            if self._tokens:
                self._tally.add_tokens(concatenate(self._tokens))
                self._tokens = []
            if self._texts:
                texts = chain.from_iterable(self._texts)
                self._count_texts(read_chunks(texts, "utf-8", verbose=False))
                self._texts = []
            self._waiting = 0
            return self._tally.statistics()

    def _make_room(self) -> None:
        if self._waiting > 2 * _batch_size(self._tally):
            self.statistics()

    def _count_texts(self, chunks: Iterable[Chunk]) -> None:
        analyzer, self._analyzer = self._analyzer or Analyzer(*self._made_with), None
        tally = Tally()
        count_chunks(chunks, analyzer, tally)
        self._tally.add(tally.statistics())
        self._analyzer = analyzer  # only one that did not fail can be used again


class Streaming(Transformer):
    """An estimator that, in mid-stream, holds a Stream and saves it as plain data."""

    _stream: Stream | None = None

    def _open_stream(self, is_fitted: bool) -> Stream:
        if self._stream is None and is_fitted:
            raise ValueError(
                "partial_fit cannot follow fit, which has dropped the counts of the pruned words. "
                "Start from sklearn.base.clone(model), and pass every batch to partial_fit."
            )
        return self._stream or Stream()

    def __getstate__(self) -> dict[str, Any]:
        state = super().__getstate__()
        if self._stream is not None:
            state["_stream"] = [self._stream.statistics()._seen(), self._stream.described]
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if state.get("_stream") is not None:
            self._stream = Stream(*state["_stream"])
