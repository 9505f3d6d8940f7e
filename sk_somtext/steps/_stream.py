"""Counting documents that come a batch at a time, in memory that follows the vocabulary."""

import threading
from abc import abstractmethod
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from typing import Any, Self

from sklearn.exceptions import NotFittedError

from .._utils.legacy import Transformer
from ..data.corpus import TokenizedCorpus, concatenate
from ..data.statistics import Tally, TermStatistics
from ..text._analyzer import Analyzer
from ..text._documents import Chunk, read_chunks
from ..text._settings import Settings, check_same

# The number of characters to count at once. A batch costs some time for every term known so far,
# so it grows with the vocabulary.
BATCH_SIZE = 1 << 22
_PER_TERM = 16
_PER_TOKEN = 4
_SAMPLE_SIZE = 1 << 17


def _batch_size(tally: Tally) -> int:
    return max(BATCH_SIZE, _PER_TERM * len(tally))


class _Sample:
    """Documents at even steps through a stream: all of a single batch, or few enough to hold."""

    def __init__(self) -> None:
        self.corpus = TokenizedCorpus([])
        self._step, self._seen = 1, 0

    def add(self, batch: TokenizedCorpus) -> None:
        if self._seen:
            while len(self.corpus) > 1 and len(self.corpus._ids) + len(self.corpus) > _SAMPLE_SIZE:
                self.corpus, self._step = self.corpus[::2], 2 * self._step
            parts = self.corpus, batch[-self._seen % self._step :: self._step]
            self.corpus = concatenate([part._compact() for part in parts])
        else:
            self.corpus = batch
        self._seen += len(batch)


def count_chunks(chunks: Iterable[Chunk], analyzer: Analyzer, tally: Tally) -> TokenizedCorpus:
    """Add all documents to `tally`, and give the tokens of a sample of them."""
    chunks = iter(chunks)

    def batch(first: Chunk) -> Iterator[Chunk]:
        room = _batch_size(tally)
        for chunk in chain([first], chunks):
            yield chunk
            if (room := room - chunk.size) <= 0:
                return

    sample = _Sample()
    for first in chunks:
        corpus = analyzer.analyse(batch(first))
        tally.add_tokens(corpus)
        sample.add(corpus)
    return sample.corpus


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
        if size > BATCH_SIZE:
            self._count_texts(chain(read, chunks))
        elif callable(settings.stemmer) or settings.tokenizer is not None:
            # A user's function can fail, and has to do so in the call that brought the document.
            with self._analysing() as analyzer:
                corpus = analyzer.analyse(read)
            self.add_tokens(corpus)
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
        tally = Tally()
        with self._analysing() as analyzer:
            count_chunks(chunks, analyzer, tally)
        self._tally.add(tally.statistics())

    @contextmanager
    def _analysing(self) -> Iterator[Analyzer]:
        analyzer, self._analyzer = self._analyzer or Analyzer(*self._made_with), None
        yield analyzer
        self._analyzer = analyzer  # only one that did not fail can be used again


@contextmanager
def too_early() -> Iterator[None]:
    """Report a stream that leaves no terms yet as unfitted, which `hasattr` and reprs accept."""
    try:
        yield
    except ValueError as error:
        raise NotFittedError(str(error)) from None


class Streaming(Transformer):
    """An estimator that, in mid-stream, holds a Stream and saves it as plain data."""

    _stream: Stream | None = None

    def set_params(self, **params: Any) -> Self:
        """Set parameters. In mid-stream, the terms are then chosen by the new ones."""
        self._forget_selection()
        return super().set_params(**params)

    @abstractmethod
    def _forget_selection(self) -> None:
        """In mid-stream, drop the terms that were chosen when they were last needed."""

    def _open_stream(self, described: Any) -> Stream:
        if self._stream is None and self.__sklearn_is_fitted__():
            raise ValueError(
                "partial_fit cannot follow fit, which has dropped the counts of the pruned words. "
                "Start from sklearn.base.clone(model), and pass every batch to partial_fit."
            )
        stream = self._stream or Stream()
        remedy = "Set that back, or start again from sklearn.base.clone(model)."
        check_same(stream.described, described, "The earlier batches were tokenised", remedy)
        return stream

    def __getstate__(self) -> dict[str, Any]:
        state = super().__getstate__()
        if self._stream is not None:
            state["_stream"] = [self._stream.statistics()._seen(), self._stream.described]
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if state.get("_stream") is not None:
            self._stream = Stream(*state["_stream"])
