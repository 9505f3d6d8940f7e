"""Segments: the postings of some documents in a row. They never change, but they merge."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
import numpy.typing as npt
from scipy import sparse

from .._kernels.inverting import Postings, count_postings, fill_impacts, fill_postings
from .._kernels.strings import copy_spans
from .._utils.spans import offsets_of
from .._utils.threads import map_rows, map_threads, row_blocks
from .._utils.types import Array, State
from ..data.corpus import positions
from ..data.matrices import index_dtype
from ..data.strings import StringIndex, StringTable
from ._fields import STOPS, WORDS, Field

_SAVED = "starts", "rows", "counts", "lengths"
_BLOCK = 1 << 25
_COMMON = 8  # a term in one of so many documents gets a strip
_SHORTEST_STRIP = 1 << 9
_SMALL = 1 << 12  # a segment below this size merges about as fast as an empty one


class Formula(NamedTuple):
    """The parameters of BM25."""

    k1: float
    b: float

    def norms(self, total_lengths: Array, n_documents: int) -> Array:
        """Give what is added to a count to saturate it: a constant, and a slope for each field."""
        slopes = [
            self.k1 * self.b * n_documents / max(total, 1) for total in total_lengths.tolist()
        ]
        return np.array([self.k1 * (1 - self.b), *slopes])


def _count_type(highest: int) -> npt.DTypeLike:
    return np.uint16 if highest < 1 << 16 else np.uint32


def _frozen(array: Array) -> Array:
    """View an array as read-only, so that one compiled kernel serves however it was made."""
    view = np.require(array, requirements=["C", "A", "E"]).view()
    view.flags.writeable = False
    return view


class _Inversion:
    """Turns one field into postings. Once made it has counted them, and `fill` writes them."""

    def __init__(self, field: Field, n_jobs: int | None) -> None:
        self._tokens, self._n_jobs = field.tokens, n_jobs
        self._term_of, self._width = field.term_of + np.int32(1), len(field.terms) + 1
        self._blocks = row_blocks(field.tokens.offsets, n_jobs, _BLOCK)
        self.lengths = np.empty(len(field.tokens), np.int32)
        self._parts = list(map_threads(self._count, self._blocks, n_jobs))
        self._df = sum(self._parts, np.zeros(self._width, np.int64))
        self._df[0] = 0
        used = self._df.nonzero()[0]
        self.terms, self.df = field.terms.take(used - 1), self._df[used]

    def _count(self, block: tuple[int, int]) -> Array:
        start, stop = block
        df, spans = np.zeros(self._width, np.int32), self._tokens.offsets[start : stop + 1]
        stamps = np.zeros(self._width, np.int32)
        count_postings(self._tokens.ids, spans, self._term_of, stamps, df, self.lengths[start:])
        return df

    def fill(self, rows: Array, counts: Array) -> None:
        def work(job: tuple[tuple[int, int], Array]) -> None:
            (start, stop), places = job
            tally, seen = np.zeros((2, self._width), np.int32)
            ids, spans = self._tokens.ids, self._tokens.offsets[start : stop + 1]
            fill_postings(ids, spans, self._term_of, start, places, tally, seen, rows, counts)

        places = [offsets_of(self._df)[:-1]]
        for part in self._parts[:-1]:
            places.append(places[-1] + part)
        list(map_threads(work, zip(self._blocks, places, strict=True), self._n_jobs))


class Segment:
    """The `postings` of `n` documents, and the `terms` of each field, all of which occur."""

    def __init__(
        self,
        formula: Formula,
        terms: list[StringTable],
        starts: Array,
        rows: Array,
        counts: Array,
        lengths: Array,
        n_jobs: int | None = None,
    ) -> None:
        if counts.dtype != np.uint16:
            counts = counts.astype(_count_type(counts.max(initial=0)), copy=False)
        self.formula, self.terms, self.n = formula, terms, lengths.shape[1]
        self.size = len(rows) + self.n
        self.total_lengths = lengths.sum(axis=1, dtype=np.int64)
        firsts = offsets_of(list(map(len, terms)))
        common = ((starts[1:] - starts[:-1]) * _COMMON >= max(self.n, _SHORTEST_STRIP)).nonzero()[0]
        self.postings = Postings(
            starts=_frozen(starts),
            rows=_frozen(rows),
            counts=_frozen(counts),
            firsts=_frozen(firsts),
            lengths=_frozen(lengths),
            norms=formula.norms(self.total_lengths, self.n),
            impacts=np.empty(len(rows), np.uint8),
            strips=np.zeros((len(common), self.n), np.uint8),
            strip_of=positions(common, len(starts) - 1),
        )
        for field in range(len(terms)):
            self._fill_impacts(field, n_jobs)

    def _fill_impacts(self, field: int, n_jobs: int | None) -> None:
        starts, rows, counts, firsts, lengths, norms, impacts, strips, strip_of = self.postings
        starts, strip_of = starts[firsts[field] : firsts[field + 1] + 1], strip_of[firsts[field] :]
        drags = norms[0] + norms[1 + field] * lengths[field]

        def work(start: int, stop: int) -> None:
            spans = starts[start : stop + 1]
            fill_impacts(spans, rows, counts, drags, strip_of[start:], impacts, strips)

        map_rows(work, starts - starts[0], n_jobs)

    @classmethod
    def of(cls, formula: Formula, fields: list[Field], n_jobs: int | None) -> Self:
        """Index documents."""
        parts = [_Inversion(field, n_jobs) for field in fields]
        lengths = np.array([part.lengths for part in parts])
        lengths[STOPS] = np.diff(fields[STOPS].tokens.offsets)
        starts = offsets_of(np.concatenate([part.df for part in parts]))
        rows = np.empty(starts[-1], np.int32)
        counts = np.empty(starts[-1], _count_type(lengths.max(initial=0)))
        at = 0
        for part in parts:
            part.fill(rows[at:], counts[at:])
            at += part.df.sum()
        return cls(formula, [part.terms for part in parts], starts, rows, counts, lengths, n_jobs)

    @classmethod
    def merge(cls, segments: Sequence["Segment"]) -> "Segment":
        """Join segments end to end."""
        if len(segments) == 1:
            return segments[0]
        tables, numbers, n_terms = [], [], 0
        for parts in zip(*[segment.terms for segment in segments], strict=True):
            index = StringIndex()
            numbers.append([index.add(part) + n_terms for part in parts])
            tables.append(index.table().take(np.arange(len(index))))
            n_terms += len(index)
        mappings = list(map(np.concatenate, zip(*numbers, strict=True)))
        sizes = [np.diff(segment.postings.starts) for segment in segments]
        df = np.bincount(np.concatenate(mappings), np.concatenate(sizes), n_terms)
        starts = offsets_of(df.astype(np.int64))
        kind = np.result_type(*{segment.postings.counts.dtype for segment in segments})
        rows, counts = np.empty(starts[-1], np.int32), np.empty(starts[-1], kind)
        places, first_row = starts.copy(), 0
        for segment, mapping, size in zip(segments, mappings, sizes, strict=True):
            old, terms, at = segment.postings, np.arange(len(mapping)), places[mapping]
            shifted = _frozen(old.rows + np.int32(first_row)) if first_row else old.rows
            copy_spans(shifted, old.starts, terms, rows, at)
            copy_spans(old.counts, old.starts, terms, counts, at)
            places[mapping] += size
            first_row += segment.n
        lengths = np.concatenate([segment.postings.lengths for segment in segments], axis=1)
        return cls(segments[0].formula, tables, starts, rows, counts, lengths)

    def find(self, field: int, terms: StringTable) -> tuple[Array, Array]:
        """Give the number of each term among the postings, or -1, and its document frequency."""
        found, starts = self.terms[field].find(terms), self.postings.starts
        occurs = found >= 0
        found[occurs] += self.postings.firsts[field]
        return found, (starts[found + 1] - starts[found]) * occurs

    @cached_property
    def by_document(self) -> sparse.csr_array:
        """The counts of WORDS, with a row for each document. Only feedback needs them."""
        starts = self.postings.starts[: len(self.terms[WORDS]) + 1]
        starts = starts.astype(index_dtype(int(starts[-1])))
        arrays = self.postings.counts[: starts[-1]], self.postings.rows[: starts[-1]], starts
        return sparse.csc_array(arrays, shape=(self.n, len(starts) - 1)).tocsr()

    def save(self) -> State:
        """Give named fields."""
        arrays = {name: getattr(self.postings, name) for name in _SAVED}
        return {"terms": [table.save() for table in self.terms], **arrays}

    @classmethod
    def load(cls, formula: Formula, fields: State) -> Self:
        """Undo `save`."""
        terms = list(map(StringTable.load, fields["terms"]))
        starts, rows, counts, lengths = (fields[name] for name in _SAVED)
        if (
            (len(starts), len(lengths)) != (sum(map(len, terms)) + 1, len(terms))
            or (starts[0], starts[-1], len(counts)) != (0, len(rows), len(rows))
            or (np.diff(starts) <= 0).any()
            or min(rows.min(initial=0), lengths.min(initial=0)) < 0
            or rows.max(initial=-1) >= lengths.shape[1]
            or not _ascend(rows, starts)
        ):
            raise ValueError("The saved index is damaged. Restore the file, or fit again.")
        return cls(formula, terms, starts, rows, counts, lengths)


def _ascend(rows: Array, starts: Array) -> bool:
    """Tell whether each term's rows ascend, which keeps the kernel inside its arrays."""
    rises = rows[1:] > rows[:-1]
    rises[starts[1:-1] - 1] = True
    return bool(rises.all())


def pile_up(segments: list[Segment]) -> tuple[Segment, ...]:
    """Merge the last segments, so that each is over twice as large as all later ones together.

    There are then few, and a posting is copied only a logarithmic number of times.
    """
    every = [segment for segment in segments if segment.n] or segments[:1]
    later = 0
    cut = len(every)
    for place in reversed(range(len(every))):
        if later and every[place].size <= max(2 * later, _SMALL):
            cut = place
        later += every[place].size
    return (*every[:cut], Segment.merge(every[cut:])) if cut < len(every) else tuple(every)
