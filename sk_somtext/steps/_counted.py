"""The one accumulator: all that a fit needs to know of the documents that it has seen."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import reduce
from itertools import chain, groupby
from typing import Generic, NamedTuple, TypeAlias, TypeVar

from .._utils.types import Documents, State
from ..data.corpus import Origin, TokenizedCorpus, concatenate
from ..data.statistics import TermStatistics
from ..data.tally import Tally
from ..text._analyzer import Analyzer
from ..text._documents import Chunk, Decoding, warning_of_file_names
from ..text._engine import Analysis
from ..text._settings import Settings
from ..text._spellings import count_spellings
from ._stream import Stream

# The number of characters to count at once. A batch costs some time for every term known so far,
# so it grows with the vocabulary.
BATCH_SIZE = 1 << 22
_PER_TERM = 16
_PER_TOKEN = 4
_PER_BATCH = 500
_SAMPLE_SIZE = 1 << 17

Model = TypeVar("Model")


class Sample(NamedTuple):
    """Every `step`-th of `n_documents` documents: all of one batch, or few enough to hold."""

    tokens: TokenizedCorpus
    step: int
    n_documents: int

    def thinned(self) -> "Sample":
        """Make it small, and let go of the terms that it lacks."""
        tokens, step = self.tokens, 1
        while step < len(tokens) and len(tokens.ids) + len(tokens) > step * _SAMPLE_SIZE:
            step *= 2
        return Sample(tokens[::step].compact(), self.step * step, self.n_documents)

    def plus(self, other: "Sample") -> "Sample":
        """Give a sample of these documents and those of `other` together."""
        if not self.n_documents or not other.n_documents:
            return self if self.n_documents else other
        parts = self.thinned(), other.thinned()
        step = max(part.step for part in parts)
        starts = 0, -self.n_documents % step // parts[1].step
        tokens = [p.tokens[at :: step // p.step] for p, at in zip(parts, starts, strict=True)]
        return Sample(concatenate(tokens), step, self.n_documents + other.n_documents)


_NO_TERMS = Tally.empty()


class Counted(NamedTuple):
    """Counted documents. It never changes: `plus` makes another."""

    tally: Tally = _NO_TERMS
    # Which documents pruning empties shows only once all are counted, so some are held until then.
    sample: Sample | None = None
    # The documents that the tokenizer emptied, by the parameter that did it.
    losses: dict[str, int] = {}  # noqa: RUF012
    # The written forms of the terms, if they are wanted.
    spellings: Tally = _NO_TERMS

    @classmethod
    def of(cls, documents: Analysis | TokenizedCorpus) -> "Counted":
        """Count one batch."""
        tokens, losses, written = (
            documents if isinstance(documents, Analysis) else Analysis(documents.lean(), {})
        )
        spellings = _NO_TERMS if written is None else count_spellings(tokens, written)
        return cls(tokens.tally(), Sample(tokens, 1, len(tokens)), losses, spellings)

    def plus(self, other: "Counted") -> "Counted":
        """Give the counts of these documents and those of `other` together."""
        ours, theirs = self.sample, other.sample
        return Counted(
            self.tally.plus(other.tally),
            ours.plus(theirs) if ours and theirs else ours or theirs,
            dict(Counter(self.losses) + Counter(other.losses)),
            self.spellings.plus(other.spellings),
        )

    def portable(self) -> "Counted":
        """Leave out what need not travel to another process."""
        tally = self.tally.take(self.tally.df.nonzero()[0])
        return self._replace(tally=tally, sample=self.sample and self.sample.thinned())

    def save(self) -> State:
        """Give the counts as named fields. The sample, being whole documents, is left out."""
        return {
            "counts": TermStatistics.from_tally(self.tally.seen()),
            "losses": self.losses,
            "spellings": TermStatistics.from_tally(self.spellings.seen()),
        }

    @classmethod
    def load(cls, fields: State) -> "Counted":
        """Undo `save`."""
        spellings = fields["spellings"].to_tally() if "spellings" in fields else _NO_TERMS
        return cls(fields["counts"].to_tally(), None, fields.get("losses", {}), spellings)


def _batch_size(counted: Counted) -> int:
    return max(BATCH_SIZE, _PER_TERM * len(counted.tally))


def count_chunks(
    chunks: Iterable[Chunk], analyzer: Analyzer, n_jobs: int | None, *, spell: bool
) -> Counted:
    """Count documents a batch at a time, in memory that follows the vocabulary."""
    chunks, counted = iter(chunks), Counted()

    def batch(first: Chunk) -> Iterator[Chunk]:
        room = _batch_size(counted)
        for chunk in chain([first], chunks):
            yield chunk
            if (room := room - chunk.size) <= 0:
                return

    for first in chunks:
        counted = counted.plus(Counted.of(analyzer.analyse(batch(first), n_jobs, spell=spell)))
    return counted


class Counting(NamedTuple):
    """All that it takes to count documents, in a form that can travel to another process."""

    settings: Settings
    decoding: Decoding
    n_jobs: int | None
    verbose: bool
    spell: bool


def count_documents(how: Counting, documents: Documents) -> Counted:
    """Read and count a collection."""
    analyzer = Analyzer(how.settings, remembers_all=True)
    chunks = warning_of_file_names(analyzer.read(documents, how.decoding, verbose=how.verbose))
    return count_chunks(chunks, analyzer, how.n_jobs, spell=how.spell)


class Partitioned(ABC):
    """Documents that lie elsewhere, in parts that are counted where they lie."""

    @abstractmethod
    def count(self, count_part: Callable[[Documents], Counted]) -> Counted:
        """Add up `count_part` of every part."""


class _Texts(NamedTuple):
    documents: list[str]
    n_jobs: int | None


_Batch: TypeAlias = _Texts | Analysis | TokenizedCorpus | Counted


class TermStream(Generic[Model]):
    """All the text and tokens that `partial_fit` has seen. Small batches are counted together."""

    def __init__(
        self,
        origin: Origin,
        analyzer: Analyzer | None = None,
        counted: Counted | None = None,
        *,
        spell: bool = False,
        takes_words: bool = True,
    ) -> None:
        self.takes_words = takes_words  # in `keep` and `vocabulary`; a stream of format 1 does not
        self.origin, self.analyzer, self._spell = origin, analyzer, spell
        self.batches = Stream[Counted, _Batch, Model](counted or Counted(), self._fold, _room)
        self.has_warned = False

    def save(self) -> State:
        """Give the counts, and how entries are read, as named fields."""
        return {"stream": self.batches.total().save(), "takes_words": self.takes_words}

    def add_tokens(self, tokens: TokenizedCorpus) -> None:
        """Take in tokenised documents."""
        self.batches.add(tokens, _size_of(tokens))

    def add_texts(self, chunks: Iterator[Chunk], n_jobs: int | None) -> None:
        """Take in all of the documents or, if one of them fails, none."""
        assert self.analyzer is not None
        read, size = [], 0
        for chunk in chunks:
            read.append(chunk)
            if (size := size + chunk.size) > BATCH_SIZE:
                counted = count_chunks(
                    chain(read, chunks), self.analyzer, n_jobs, spell=self._spell
                )
                self.batches.add(counted, 2 * _batch_size(counted) + 1)
                return
        if self.origin.functions:
            # A user's function can fail, and has to do so in the call that brought the document.
            analysis = self.analyzer.analyse(read, n_jobs, spell=self._spell)
            self.batches.add(analysis, _size_of(analysis.tokens))
        else:
            texts = [text for chunk in read for text in chunk.texts()]
            self.batches.add(_Texts(texts, n_jobs), size + _PER_BATCH)

    def _fold(self, counted: Counted, batches: list[_Batch]) -> Counted:
        for _, group in groupby(batches, type):
            counted = counted.plus(self._count(list(group)))
        return counted

    def _count(self, batches: list[_Batch]) -> Counted:
        """Count batches that are all of one kind."""
        if texts := [batch for batch in batches if isinstance(batch, _Texts)]:
            assert self.analyzer is not None
            chunks = self.analyzer.read([text for batch in texts for text in batch.documents])
            return count_chunks(chunks, self.analyzer, texts[-1].n_jobs, spell=self._spell)
        if tokens := [batch for batch in batches if isinstance(batch, TokenizedCorpus)]:
            return Counted.of(concatenate(tokens))
        if parts := [batch for batch in batches if isinstance(batch, Analysis)]:
            written = [part.written for part in parts if part.written is not None]
            losses = sum((Counter(part.losses) for part in parts if part.losses), Counter[str]())
            joined = concatenate([part.tokens for part in parts])
            return Counted.of(Analysis(joined, losses, concatenate(written) if written else None))
        return reduce(Counted.plus, [batch for batch in batches if isinstance(batch, Counted)])


def _room(counted: Counted) -> int:
    return 2 * _batch_size(counted)


def _size_of(tokens: TokenizedCorpus) -> int:
    return _PER_TOKEN * (len(tokens.ids) + len(tokens)) + _PER_BATCH
