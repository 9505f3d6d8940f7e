"""TermStatistics, and the counting and merging that make one."""

from collections.abc import Iterable
from typing import Any, Self

import numpy as np

from .._kernels.counting import tally_terms
from .._utils.checks import check_integer, check_strings
from .._utils.saving import read_state, write_state
from .._utils.threads import map_threads, row_blocks
from .._utils.types import Array
from .corpus import TokenizedCorpus, as_corpus
from .strings import StringIndex, StringTable

COLUMNS = ("df", "tf_total", "tf_min", "tf_max")


class TermStatistics:
    """SOMLib's template table: the terms of a collection, and how often each occurs.

    ``a + b`` gives the statistics of two collections together, with the terms sorted. A column
    that is unknown is ``None``, and stays so in a sum.

    Parameters
    ----------
    terms : iterable of str
        Distinct terms, in the order of the matrix columns.
    df : array-like of shape (n_terms,), default=None
        The number of documents that hold each term.
    tf_total : array-like of shape (n_terms,), default=None
        Each term's count over all documents.
    tf_min : array-like of shape (n_terms,), default=None
        Each term's lowest count among the documents that hold it.
    tf_max : array-like of shape (n_terms,), default=None
        Each term's highest count in one document.
    n_documents : int, default=None
        The number of documents, empty ones included.

    Examples
    --------
    >>> from sk_somtext import TermStatistics
    >>> a = TermStatistics.from_tokens([["owl", "owl", "fox"], ["fox"]])
    >>> b = TermStatistics.from_tokens([["owl", "bee"]])
    >>> a + b
    TermStatistics of 3 terms in 3 documents
    term  df  tf_total  tf_min  tf_max
    bee    1         1       1       1
    fox    2         2       1       1
    owl    2         3       1       2
    """

    df: Any
    tf_total: Any
    tf_min: Any
    tf_max: Any
    n_documents: Any
    _table: StringTable
    _terms: Array | None = None
    _vocabulary: dict[str, int] | None = None

    def __init__(
        self,
        terms: Iterable[str],
        df: Any = None,
        tf_total: Any = None,
        tf_min: Any = None,
        tf_max: Any = None,
        n_documents: int | None = None,
    ) -> None:
        self._table = distinct_terms("terms", terms)
        for name, values in zip(COLUMNS, (df, tf_total, tf_min, tf_max), strict=True):
            setattr(self, name, None if values is None else _as_counts(name, values, len(self)))
        if n_documents is not None:
            check_integer("n_documents", n_documents, 0)
        self.n_documents = None if n_documents is None else int(n_documents)

    @classmethod
    def from_tokens(cls, tokens: Any) -> "TermStatistics":
        """Count every term of a collection.

        Parameters
        ----------
        tokens : TokenizedCorpus or iterable of list of str
            The documents.

        Returns
        -------
        TermStatistics
            The terms that occur, sorted.
        """
        return count_terms(as_corpus(tokens))._seen()

    @classmethod
    def _of(cls, table: StringTable, columns: Iterable[Any], n_documents: int | None) -> Self:
        statistics = cls.__new__(cls)
        statistics._table, statistics.n_documents = table, n_documents
        vars(statistics).update(zip(COLUMNS, columns, strict=True))
        return statistics

    @property
    def terms(self) -> Array:
        """The terms, as a read-only array of ``str`` objects."""
        if self._terms is None:
            self._terms = self._table.toarray()
            self._terms.flags.writeable = False
        return self._terms

    def _columns(self) -> list[Any]:
        return [getattr(self, name) for name in COLUMNS]

    def _term_positions(self) -> dict[str, int]:
        if self._vocabulary is None:
            self._vocabulary = dict(zip(self._table.tolist(), range(len(self)), strict=True))
        return self._vocabulary

    def _take(self, chosen: Array, is_sorted: bool = False) -> Self:
        whole = is_sorted and self._table.is_sorted and len(chosen) == len(self)
        table = self._table if whole else self._table.take(chosen, is_sorted)
        columns = (None if c is None else c[chosen].astype(np.int64) for c in self._columns())
        return self._of(table, columns, self.n_documents)

    def _seen(self) -> Self:
        """Keep the terms that occur, sorted."""
        return self._take(self._table.sort(self.df.nonzero()[0]), is_sorted=True)

    def _over(self, table: StringTable) -> Self:
        """Give the statistics of the terms of `table`, with zeros for those that are not here."""
        places = table.find(self._table)
        here = (places >= 0).nonzero()[0]
        counts = np.zeros((len(COLUMNS), len(table)), np.int64)
        counts[:, places[here]] = [column[here] for column in self._columns()]
        return self._of(table, counts, self.n_documents)

    def __len__(self) -> int:
        return len(self._table)

    def __add__(self, other: "TermStatistics") -> "TermStatistics":
        if not isinstance(other, TermStatistics):
            return NotImplemented
        tally = Tally()
        tally.add(self)
        tally.add(other)
        merged = tally.statistics()
        return merged._take(merged._table.sort(np.arange(len(merged))), is_sorted=True)

    def __radd__(self, other: Any) -> "TermStatistics":
        return self if other == 0 else NotImplemented  # the start of sum()

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, TermStatistics):
            return NotImplemented
        return (
            self.n_documents == other.n_documents
            and np.array_equal(self.terms, other.terms)
            and all(map(np.array_equal, self._columns(), other._columns()))
        )

    def __repr__(self) -> str:
        head = self._take(np.arange(min(len(self), 8)))
        columns = [["term", *(term[:30] for term in head.terms)]]
        known = zip(COLUMNS, head._columns(), strict=True)
        columns += [[name, *map(str, values)] for name, values in known if values is not None]
        widths = [max(map(len, column)) for column in columns]
        documents = "" if self.n_documents is None else f" in {self.n_documents:,} documents"
        lines = [f"TermStatistics of {len(self):,} terms{documents}"]
        for term, *counts in zip(*columns, strict=True):
            cells = [term.ljust(widths[0]), *map(str.rjust, counts, widths[1:])]
            lines.append("  ".join(cells).rstrip())
        return "\n".join(lines + ["..."] * (len(self) > len(head)))

    def __getstate__(self) -> dict[str, Any]:
        known = [name for name in COLUMNS if getattr(self, name) is not None]
        counts = np.array([getattr(self, name) for name in known], np.int64)
        state = {"columns": known, "counts": counts, "n_documents": self.n_documents}
        return write_state({**state, "terms": self._table.save()})

    def __setstate__(self, state: dict[str, Any]) -> None:
        state, _ = read_state(state)
        self._table, self.n_documents = StringTable.load(state["terms"]), state["n_documents"]
        vars(self).update(dict.fromkeys(COLUMNS))
        vars(self).update(zip(state["columns"], state["counts"], strict=True))


def distinct_terms(name: str, terms: Any) -> StringTable:
    """Pack the terms that parameter `name` gives, and refuse a repeated one."""
    strings = check_strings(name, terms)
    table = StringTable.from_list(strings)
    repeats = (
        table.find(StringTable(table.data, table.offsets)) != np.arange(len(table))
    ).nonzero()
    if len(repeats[0]):
        raise ValueError(f"{name} holds {strings[repeats[0][0]]!r} twice. List each term once.")
    return table


def _as_counts(name: str, values: Any, n_terms: int) -> Array:
    counts = np.asarray(values)
    if counts.shape != (n_terms,):
        raise ValueError(f"{name} needs one entry for each of {n_terms} terms; got {counts.shape}.")
    if counts.dtype.kind not in "iuf" or not np.all(
        (counts >= 0) & (counts < 2.0**63) & (counts == np.floor(counts))
    ):
        raise ValueError(f"{name} must hold whole numbers of at least 0.")
    return counts.astype(np.int64)


def _merge_counts(ours: Array, theirs: Array) -> None:
    """Add `theirs` to `ours`. Both have the four COLUMNS as rows; a minimum of 0 means none."""
    ours[:2] += theirs[:2]
    np.copyto(ours[2], theirs[2], where=(theirs[2] > 0) & ((theirs[2] < ours[2]) | (ours[2] == 0)))
    np.maximum(ours[3], theirs[3], out=ours[3])


def count_terms(corpus: TokenizedCorpus) -> TermStatistics:
    """Count each term of the corpus's table, in the table's order, whether it occurs or not."""
    if corpus._counts is None:
        n_terms = len(corpus._table)
        dtype = np.uint32 if len(corpus._ids) < 1 << 32 else np.uint64

        def count(block: tuple[int, int]) -> Array:
            table = np.zeros((n_terms, len(COLUMNS)), dtype)
            offsets = corpus._offsets[block[0] : block[1] + 1]
            seen = np.empty(n_terms + 1, np.int32)
            tally_terms(corpus._ids, offsets, np.zeros(n_terms, dtype), seen, table)
            return table.T

        # A thread needs a table of its own, which pays only if tokens far outnumber terms.
        n_jobs = corpus._n_jobs if len(corpus._ids) > 25 * n_terms else 1
        tables = map_threads(count, row_blocks(corpus._offsets, n_jobs, 1 << 26), n_jobs)
        counts = next(tables)
        for table in tables:
            _merge_counts(counts, table)
        corpus._counts = counts
    return TermStatistics._of(corpus._table, corpus._counts, len(corpus))


class Tally:
    """A running sum of statistics, in which adding costs only as much as what is added."""

    def __init__(self) -> None:
        self._index = StringIndex()
        self._counts = np.zeros((0, len(COLUMNS)), np.int64)
        self._known = [True] * len(COLUMNS)
        self._n_documents: int | None = 0
        # The latest corpora, for as long as they share a table, add up with no term looked up.
        self._latest: TermStatistics | None = None

    def __len__(self) -> int:
        return len(self._index)

    def add(self, statistics: TermStatistics) -> None:
        """Add the statistics of more documents."""
        ids = self._index.add(statistics._table)
        if len(self) > len(self._counts):
            more = len(self) * 5 // 4 - len(self._counts)
            self._counts = np.pad(self._counts, ((0, more), (0, 0)))
        columns = statistics._columns()
        theirs = np.array([np.zeros(len(ids)) if c is None else c for c in columns], np.int64)
        ours = self._counts.take(ids, axis=0)
        _merge_counts(ours.T, theirs)
        self._counts[ids] = ours
        self._known = [k and c is not None for k, c in zip(self._known, columns, strict=True)]
        if self._n_documents is None or statistics.n_documents is None:
            self._n_documents = None
        else:
            self._n_documents += statistics.n_documents

    def add_tokens(self, corpus: TokenizedCorpus) -> None:
        """Add the terms of more documents."""
        counted, latest = count_terms(corpus._lean()), self._latest
        if latest is not None and latest._table is counted._table:
            counts = np.array(latest._columns(), np.int64)
            _merge_counts(counts, np.array(counted._columns(), np.int64))
            counted = counted._of(counted._table, counts, latest.n_documents + len(corpus))
        else:
            self._settle()
        self._latest = counted

    def _settle(self) -> None:
        if self._latest is not None:
            self.add(self._latest._take(self._latest.df.nonzero()[0]))
            self._latest = None

    def statistics(self) -> TermStatistics:
        """View the sum so far. It is in no order, and may list terms that do not occur."""
        if self._latest is not None and self._n_documents == 0:
            return self._latest
        self._settle()
        counts = self._counts[: len(self)].T
        columns = (c if known else None for c, known in zip(counts, self._known, strict=True))
        return TermStatistics._of(self._index.table(), columns, self._n_documents)
