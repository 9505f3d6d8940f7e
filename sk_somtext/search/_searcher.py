"""BM25 over the segments that an index had at one moment."""

from collections.abc import Iterable
from typing import NamedTuple, TypeAlias

import numpy as np

from .._kernels.ranking import PLAN_WIDTH, Scratch, rank
from .._utils.checks import WrongKindError
from .._utils.spans import Growing, offsets_of
from .._utils.threads import map_threads, row_blocks
from .._utils.types import Array
from ..data.corpus import TokenizedCorpus
from ..data.strings import StringTable
from ..steps.weight import IDF_SCHEMES
from ._segments import Segment

Among: TypeAlias = Iterable[int] | Iterable[bool] | None
ALL_ROWS = np.empty(0, bool)

_WINDOW = 1 << 17  # the ceilings of so many rows stay in the processor's cache
_SHORT = 1 << 8  # a query of more terms needs wider ceilings
_TABLES = 32  # the analyzers have a table for each thread that has used them at once
_WORK = 1 << 21  # about so many postings in one call of the kernel, so that Ctrl-C gets through
_idle: dict[bool, list[Scratch]] = {True: [], False: []}  # for short queries, and for others


class Queries(NamedTuple):
    """Query q has the terms `offsets[q]:offsets[q + 1]`. `terms` has a row for each segment."""

    terms: Array
    weights: Array
    offsets: Array

    @classmethod
    def gather(cls, n: int, *parts: tuple["Queries", Array]) -> "Queries":
        """Make `n` queries from parts, each given with the queries that it adds its terms to."""
        owners = np.concatenate([to.repeat(np.diff(part.offsets)) for part, to in parts])
        order = owners.argsort(kind="stable")
        return cls(
            np.concatenate([part.terms for part, _ in parts], axis=1).take(order, axis=1),
            np.concatenate([part.weights for part, _ in parts])[order],
            offsets_of(np.bincount(owners, minlength=n)),
        )

    def scaled(self, factors: Array) -> "Queries":
        """Multiply the weights of each query by its factor."""
        return self._replace(weights=self.weights * factors.repeat(np.diff(self.offsets)))


def as_mask(among: Among, n: int) -> Array:
    """Turn a mask or a list of some of `n` rows into a mask that the kernel takes."""
    if among is None:
        return ALL_ROWS
    is_array = hasattr(among, "__array__") or not isinstance(among, Iterable)
    given = np.asarray(among if is_array else list(among))
    if given.ndim != 1 or (given.size and given.dtype.kind not in "biu"):
        raise WrongKindError(
            "among must be a list of rows, as ints, or a mask of True and False with no missing "
            f"value; got {among!r:.80}."
        )
    if given.dtype == bool:
        if len(given) != n:
            raise ValueError(
                f"among is a mask of {len(given):,} entries, but the index has {n:,} documents. "
                "Pass an entry for each, or a list of rows."
            )
        return np.require(given, requirements=["C", "W", "E"])
    if len(given) == n > 2 and 0 <= given.min() <= given.max() <= 1:
        raise ValueError(
            "among has a 0 or 1 for each document, but ints are taken as rows. To give a mask, "
            "pass np.asarray(among, bool)."
        )
    if given.size and not 0 <= given.min() <= given.max() < n:
        raise ValueError(
            f"among has rows from {given.min()} to {given.max()}, but the index has {n:,} "
            "documents. Rows count from 0, in order of arrival."
        )
    mask = np.zeros(n, bool)
    mask[given.astype(np.int64)] = True
    return mask


def _new_scratch(kind: type[np.unsignedinteger]) -> Scratch:
    return Scratch(
        ceilings=np.empty((3, _WINDOW), kind),
        found=np.zeros((3, _WINDOW), np.int32),
        sums=np.empty(_WINDOW),
        plan=np.empty((_SHORT, PLAN_WIDTH)),
    )


class Searcher:
    """Ranks the `n` documents of at least one segment. Any number of threads may use it."""

    def __init__(self, segments: tuple[Segment, ...]) -> None:
        self.segments, self.k1 = segments, segments[0].formula.k1
        self.first_rows = offsets_of([segment.n for segment in segments]).tolist()
        self.n: int = self.first_rows[-1]
        totals = np.sum([segment.total_lengths for segment in segments], axis=0)
        self.norms = segments[0].formula.norms(totals, self.n)
        self._known: dict[object, tuple[Growing, Growing]] = {}

    def look_up(self, field: int, terms: StringTable) -> tuple[Array, Array]:
        """Give the terms' numbers in each segment, and their weights: 0 if they are in none."""
        numbers, counts = zip(*[s.find(field, terms) for s in self.segments], strict=True)
        df = sum(counts[1:], counts[0])
        return np.array(numbers), (df > 0) * (self.k1 + 1) * IDF_SCHEMES["bm25"](df, self.n)

    def queries(self, field: int, tokens: TokenizedCorpus, *, recurs: bool = False) -> Queries:
        """Weigh tokens. If their table `recurs`, each of its terms is looked up only once."""
        table = tokens.table
        if not recurs or len(self.segments) > 1:
            tokens = tokens.lean()
            terms, weights = self.look_up(field, tokens.table)
            return Queries(terms.take(tokens.ids, axis=1), weights[tokens.ids], tokens.offsets)
        known = self._known.pop(table.source, None) or (Growing(np.int32), Growing(np.float64))
        if len(table.offsets) > (done := len(known[0].values)) + 1:
            terms, weights = self.look_up(field, StringTable(table.data, table.offsets[done:]))
            known[0].extend(terms[0])
            known[1].extend(weights)
            if len(self._known) >= _TABLES:
                self._known.clear()
        terms, weights = known[0].values.take(tokens.ids), known[1].values.take(tokens.ids)
        self._known[table.source] = known
        return Queries(terms[None], weights, tokens.offsets)

    def _rank(self, queries: Queries, k: int, allowed: Array) -> tuple[Array, Array, Array]:
        """Give a row of `k` scores and one of `k` rows for each query, and how many are filled."""
        terms, weights, offsets = queries
        n, longest = len(offsets) - 1, len(weights)
        best = np.empty((n, k)), np.empty((n, k), np.int64), np.empty(n, np.int64)
        if longest > _SHORT:
            longest = np.diff(offsets).max()
        idle = _idle[is_short := bool(longest <= _SHORT)]
        try:
            scratch = idle.pop()
        except IndexError:
            scratch = _new_scratch(np.uint16 if is_short else np.uint32)
        used = scratch if is_short else scratch._replace(plan=np.empty((longest, PLAN_WIDTH)))
        for i, segment in enumerate(self.segments):
            first, is_last = self.first_rows[i], i + 1 == len(self.segments)
            rank(
                tuple(segment.postings), first, terms[i], weights, offsets, self.norms,
                allowed[first:] if first else allowed, tuple(used), best, is_last,
            )  # fmt: skip
        idle.append(scratch)
        return best

    def rank_one(self, query: Queries, k: int, allowed: Array) -> tuple[Array, Array]:
        """Give one query's best scores and rows."""
        scores, rows, sizes = self._rank(query, k if k <= self.n else self.n + 1, allowed)
        if (size := sizes.item()) == k:
            return scores[0], rows[0]
        return scores[0, :size].copy(), rows[0, :size].copy()

    def rank_all(
        self, queries: Queries, k: int, allowed: Array, n_jobs: int | None
    ) -> tuple[list[Array], list[Array]]:
        """Give each query's best scores and rows."""
        k = min(k, self.n + 1)

        def work(block: tuple[int, int]) -> list[list[Array]]:
            part = queries._replace(offsets=queries.offsets[block[0] : block[1] + 1])
            *columns, sizes = self._rank(part, k, allowed)
            if sizes.min(initial=k) == k:
                return list(map(list, columns))
            filled, ends = np.arange(k) < sizes[:, None], offsets_of(sizes).tolist()
            spans = list(map(slice, ends, ends[1:]))
            return [list(map(column[filled].__getitem__, spans)) for column in columns]

        scores, rows = [], []
        for part in map_threads(work, self._blocks(queries.offsets, k, n_jobs), n_jobs):
            scores += part[0]
            rows += part[1]
        return scores, rows

    def _blocks(self, offsets: Array, k: int, n_jobs: int | None) -> list[tuple[int, int]]:
        # A term is in few of the rows, and a place among the best costs far more than a row.
        costs = offsets * (self.n // 32 + 16) + np.arange(len(offsets)) * 2 * k
        return row_blocks(costs, n_jobs, _WORK)
