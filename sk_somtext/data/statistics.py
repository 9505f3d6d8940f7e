"""TermStatistics."""

from collections.abc import Iterable
from functools import cached_property
from typing import Self

import numpy as np
import numpy.typing as npt

from .._utils.checks import check_integer, check_strings
from .._utils.saving import read_state, write_state
from .._utils.types import Array, State, Tokens
from .corpus import as_corpus
from .strings import StringTable
from .tally import COLUMNS, Tally


class TermColumns(dict[str, int]):
    """A fitted ``vocabulary_``. As another model's ``vocabulary``, it is not stemmed again."""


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

    Attributes
    ----------
    table : StringTable
        The terms, packed into one buffer.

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

    df: Array | None
    tf_total: Array | None
    tf_min: Array | None
    tf_max: Array | None
    n_documents: int | None
    table: StringTable

    def __init__(
        self,
        terms: Iterable[str],
        df: npt.ArrayLike | None = None,
        tf_total: npt.ArrayLike | None = None,
        tf_min: npt.ArrayLike | None = None,
        tf_max: npt.ArrayLike | None = None,
        n_documents: int | None = None,
    ) -> None:
        self.table = distinct_terms("terms", terms)
        for name, values in zip(COLUMNS, (df, tf_total, tf_min, tf_max), strict=True):
            setattr(self, name, None if values is None else _as_counts(name, values, len(self)))
        if n_documents is not None:
            check_integer("n_documents", n_documents, 0)
        self.n_documents = None if n_documents is None else int(n_documents)

    @classmethod
    def from_tokens(cls, tokens: Tokens) -> Self:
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
        return cls.from_tally(as_corpus(tokens).tally().seen())

    @classmethod
    def from_tally(cls, tally: Tally, known: Iterable[str] = COLUMNS) -> Self:
        """Show the package's own counts as statistics, with the ``known`` columns."""
        statistics = cls.__new__(cls)
        statistics.table, statistics.n_documents = tally.table, tally.n_documents
        for name, column in zip(COLUMNS, tally.counts.T, strict=True):
            setattr(statistics, name, column.astype(np.int64) if name in known else None)
        return statistics

    def to_tally(self) -> Tally:
        """Undo :meth:`from_tally`. What is unknown becomes 0."""
        counts = np.zeros((len(self), len(COLUMNS)), np.int64)
        for name, column in self.columns.items():
            counts[:, COLUMNS.index(name)] = column
        return Tally(self.table, counts, self.n_documents or 0)

    @cached_property
    def terms(self) -> Array:
        """The terms, as a read-only array of ``str`` objects."""
        terms = self.table.toarray()
        terms.flags.writeable = False
        return terms

    @cached_property
    def positions(self) -> dict[str, int]:
        """The position of each term."""
        return TermColumns(zip(self.table.tolist(), range(len(self)), strict=True))

    @property
    def columns(self) -> dict[str, Array]:
        """The columns that are known, by name."""
        return {name: c for name in COLUMNS if (c := getattr(self, name)) is not None}

    def __len__(self) -> int:
        return len(self.table)

    def __add__(self, other: "TermStatistics") -> "TermStatistics":
        if not isinstance(other, TermStatistics):
            return NotImplemented
        tally = self.to_tally().plus(other.to_tally())
        tally = tally.take(tally.table.sort(np.arange(len(tally))), is_sorted=True)
        total = self.from_tally(tally, self.columns.keys() & other.columns.keys())
        if self.n_documents is None or other.n_documents is None:
            total.n_documents = None
        return total

    def __radd__(self, other: int) -> "TermStatistics":
        return self if other == 0 else NotImplemented  # the start of sum()

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, TermStatistics):
            return NotImplemented
        return self.n_documents == other.n_documents and all(
            np.array_equal(getattr(self, name), getattr(other, name))
            for name in ("terms", *COLUMNS)
        )

    def __repr__(self) -> str:
        n = min(len(self), 8)
        columns = [["term", *(term[:30] for term in self.table.take(np.arange(n)).tolist())]]
        columns += [[name, *map(str, values[:n])] for name, values in self.columns.items()]
        widths = [max(map(len, column)) for column in columns]
        documents = "" if self.n_documents is None else f" in {self.n_documents:,} documents"
        lines = [f"TermStatistics of {len(self):,} terms{documents}"]
        for term, *counts in zip(*columns, strict=True):
            cells = [term.ljust(widths[0]), *map(str.rjust, counts, widths[1:])]
            lines.append("  ".join(cells).rstrip())
        return "\n".join(lines + ["..."] * (len(self) > n))

    def __getstate__(self) -> State:
        known = self.columns
        state = {"columns": list(known), "counts": np.array(list(known.values()), np.int64)}
        return write_state({**state, "n_documents": self.n_documents, "terms": self.table.save()})

    def __setstate__(self, state: State) -> None:
        state, _ = read_state(state)
        self.table, self.n_documents = StringTable.load(state["terms"]), state["n_documents"]
        vars(self).update(dict.fromkeys(COLUMNS))
        vars(self).update(zip(state["columns"], state["counts"], strict=True))


def distinct_terms(name: str, terms: object) -> StringTable:
    """Pack the terms that parameter `name` gives, and refuse a repeated one."""
    strings = check_strings(name, terms)
    table = StringTable.from_list(strings)
    repeats = (
        table.find(StringTable(table.data, table.offsets)) != np.arange(len(table))
    ).nonzero()
    if len(repeats[0]):
        raise ValueError(f"{name} holds {strings[repeats[0][0]]!r} twice. List each term once.")
    return table


def _as_counts(name: str, values: npt.ArrayLike, n_terms: int) -> Array:
    counts = np.asarray(values)
    if counts.shape != (n_terms,):
        raise ValueError(f"{name} needs one entry for each of {n_terms} terms; got {counts.shape}.")
    if counts.dtype.kind not in "iuf" or not np.all(
        (counts >= 0) & (counts < 2.0**63) & (counts == np.floor(counts))
    ):
        raise ValueError(f"{name} must hold whole numbers of at least 0.")
    return counts.astype(np.int64)
