"""TokenizedCorpus, and how plain lists of tokens become one."""

import operator
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, pairwise
from types import EllipsisType, MappingProxyType
from typing import NamedTuple, Self, TypeAlias, overload

import numpy as np
import numpy.typing as npt

from .._kernels.tokens import remap
from .._utils.checks import STEP_ORDER, WrongKindError
from .._utils.columns import is_missing, iterate_column
from .._utils.saving import read_state, write_state
from .._utils.spans import offsets_of, take_spans
from .._utils.threads import row_blocks
from .._utils.types import Array, Matrix, State, Tokens
from .counting import count_columns
from .strings import StringIndex, StringTable
from .tally import Tally

Rows: TypeAlias = slice | Sequence[int] | Array | EllipsisType


class Origin(NamedTuple):
    """What tokens remember of the tokenizer that made them. Only `settings` is saved."""

    settings: State | None = None
    # The functions that `settings` only names.
    functions: Mapping[str, object] = {}
    # The later steps have no n_jobs, and count with as many threads as the tokenizer had.
    n_jobs: int | None = None


_BY_HAND = Origin()


class TokenizedCorpus(Sequence[list[str]]):
    """Tokenised documents: a read-only sequence of ``list[str]``, held as integer ids.

    :class:`StemmingTokenizer` returns one. It takes integer, slice, array and mask keys, so
    scikit-learn's splitters cut it as they cut an array. Every step that takes one also takes
    plain lists of tokens, with the same result.

    Parameters
    ----------
    documents : iterable of list of str
        The tokens of each document. ``None`` and NaN are empty documents.

    Attributes
    ----------
    ids : ndarray of int32
        All tokens, as positions in ``table``.
    offsets : ndarray of int64
        Document ``d`` is ``ids[offsets[d]:offsets[d + 1]]``.
    table : StringTable
        Distinct terms, packed into one buffer. Not all need occur.
    origin : Origin
        What the tokens remember of their tokenizer.

    Examples
    --------
    >>> from sk_somtext import TokenizedCorpus
    >>> corpus = TokenizedCorpus([["owl", "fox"], [], ["bee"]])
    >>> corpus[0], corpus.shape
    (['owl', 'fox'], (3,))
    >>> corpus[[2, 0]]
    TokenizedCorpus of 2 documents, 3 tokens
      0: ['bee']
      1: ['owl', 'fox']
    """

    ids: Array
    offsets: Array
    table: StringTable
    origin = _BY_HAND
    _tally: Tally | None = None  # kept, so that two steps need one count

    def __init__(self, documents: Tokens) -> None:
        index = StringIndex()
        pieces = [np.empty(0, np.int32)]
        lengths: list[int] = []
        for batch in _token_batches(documents):
            try:
                pieces.append(index.add(StringTable.from_list(list(chain.from_iterable(batch)))))
            except TypeError:
                position, token = next(
                    (i, t) for i, row in enumerate(batch) for t in row if not isinstance(t, str)
                )
                raise WrongKindError(
                    f"Tokens must be strings, but document {len(lengths) + position} holds a "
                    f"token of type {type(token).__name__}. {STEP_ORDER}"
                ) from None
            lengths += map(len, batch)
        self.ids, self.offsets = np.concatenate(pieces), offsets_of(lengths)
        self.table = index.table()

    @classmethod
    def from_ids(
        cls,
        ids: Array,
        offsets: Array,
        table: StringTable,
        origin: Origin = _BY_HAND,
        tally: Tally | None = None,
    ) -> Self:
        """Wrap arrays as they are, with no check: every id must be a position in ``table``."""
        corpus = cls.__new__(cls)
        corpus.ids, corpus.offsets, corpus.table, corpus.origin = ids, offsets, table, origin
        corpus._tally = tally  # noqa: SLF001
        return corpus

    @property
    def shape(self) -> tuple[int]:
        """The number of documents, as a 1-tuple."""
        return (len(self),)

    @property
    def settings(self) -> Mapping[str, object] | None:
        """The tokenizer's settings that shaped the terms, or ``None`` for tokens given by hand."""
        return None if self.origin.settings is None else MappingProxyType(self.origin.settings)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @overload
    def __getitem__(self, key: int | np.integer) -> list[str]: ...

    @overload
    def __getitem__(self, key: Rows) -> Self: ...

    def __getitem__(self, key: object) -> list[str] | Self:
        if isinstance(key, tuple):
            if len(key) not in (1, 2) or (len(key) == 2 and key[1] is not Ellipsis):
                raise IndexError("A TokenizedCorpus has one axis: use corpus[rows].")
            key = key[0]
        if key is Ellipsis:
            return self
        if isinstance(key, int | np.integer):
            if not -len(self) <= key < len(self):
                raise IndexError(f"There is no document {key} among {len(self)}.")
            row = operator.index(key) % len(self)
            return self.table.take(self.ids[self.offsets[row] : self.offsets[row + 1]]).tolist()
        return self.from_ids(
            *take_spans(self.ids, self.offsets, self._rows(key)), self.table, self.origin
        )

    def _rows(self, key: object) -> Array:
        n = len(self)
        if isinstance(key, slice):
            return np.arange(*key.indices(n))
        rows = np.asarray(key)
        if rows.ndim != 1 or (rows.size and rows.dtype.kind not in "biu"):
            raise IndexError(
                "Index a TokenizedCorpus by an int, a slice, a list of ints or a mask."
            )
        if rows.dtype == bool:
            if len(rows) != n:
                raise IndexError(f"The mask has {len(rows)} entries for {n} documents.")
            return rows.nonzero()[0]
        if rows.size and not -n <= rows.min() <= rows.max() < n:
            raise IndexError(f"Rows {rows.min()} to {rows.max()} are not all among {n} documents.")
        return rows.astype(np.int64) % max(n, 1)

    def __iter__(self) -> Iterator[list[str]]:
        corpus = self.lean()
        terms = corpus.table.toarray()
        for start, stop in pairwise(corpus.offsets.tolist()):
            yield terms[corpus.ids[start:stop]].tolist()

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, TokenizedCorpus | list):
            return NotImplemented
        return len(self) == len(other) and all(map(operator.eq, self, other))

    def __hash__(self) -> int:
        return hash(self.offsets.tobytes())

    def __array__(self, dtype: npt.DTypeLike | None = None, copy: bool | None = None) -> Array:
        return np.fromiter(self, object, len(self))

    def __repr__(self) -> str:
        lines = [f"TokenizedCorpus of {len(self):,} documents, {len(self.ids):,} tokens"]
        for row, (start, stop) in enumerate(pairwise(self.offsets[:6].tolist())):
            tokens = self.table.take(self.ids[start : min(stop, start + 8)]).tolist()
            shown = [repr(token if len(token) < 30 else token[:27] + "...") for token in tokens]
            lines.append(f"  {row}: [{', '.join(shown + ['...'] * (stop - start > 8))}]")
        return "\n".join(lines + ["  ..."] * (len(self) > 5))

    def tally(self) -> Tally:
        """Count each term of ``table``, in its order, whether it occurs or not."""
        if self._tally is None:
            self._tally = Tally.of(self.ids, self.offsets, self.table, self.origin.n_jobs)
        return self._tally

    def count_matrix(self, template: StringTable, dtype: npt.DTypeLike = np.float64) -> Matrix:
        """Count the terms of ``template`` in each document, and ignore all others."""
        column_of, n_jobs = template.find(self.table), self.origin.n_jobs
        return count_columns(
            self.ids, self.offsets, column_of, len(template), np.dtype(dtype), n_jobs
        )

    def remap(self, mapping: Array, table: StringTable, tally: Tally | None = None) -> Self:
        """Give each token the position in ``table`` that ``mapping`` has for its id; -1 drops it.

        ``tally`` is what :meth:`tally` would give for the result, if that is known.
        """
        if len(mapping) != len(self.table) or mapping.max(initial=-1) >= len(table):
            raise ValueError("mapping must lead from each term of this table into the new one.")
        ids, offsets = np.empty(len(self.ids), np.int32), np.zeros(len(self) + 1, np.int64)
        at = 0
        for start, stop in row_blocks(self.offsets):
            spans = self.offsets[start : stop + 1]
            at = remap(self.ids, spans, mapping, 0, ids, at, offsets[start + 1 :])
        return self.from_ids(ids[:at], offsets, table, self.origin, tally)

    def lean(self) -> Self:
        """Cut ``table`` down if it dwarfs the tokens, so that a small slice is quick to use."""
        return self if len(self.table) <= 16 * len(self.ids) else self.compact()

    def compact(self) -> Self:
        """Cut ``table`` down to the terms that occur."""
        if len(self.table) > 16 * len(self.ids):
            used, ids = np.unique(self.ids, return_inverse=True)
        else:
            occurs = np.zeros(len(self.table), bool)
            occurs[self.ids] = True
            used = occurs.nonzero()[0]
            ids = positions(used, len(occurs)).take(self.ids)
        table = self.table.take(used, is_sorted=self.table.is_sorted)
        return self.from_ids(ids.astype(np.int32, copy=False), self.offsets, table, self.origin)

    def __getstate__(self) -> State:
        # Only the terms that occur are saved, and in sorted order, so that equal corpora pickle
        # alike however they were made.
        corpus = self.compact()
        order = corpus.table.sort(np.arange(len(corpus.table)))
        corpus = corpus.remap(positions(order, len(order)), corpus.table.take(order))
        state = {"ids": corpus.ids, "offsets": corpus.offsets, "terms": corpus.table.save()}
        return write_state({**state, "settings": self.origin.settings})

    def __setstate__(self, state: State) -> None:
        state, version = read_state(state)
        settings = state["settings"]
        if version == 1 and settings is not None:
            settings = {**settings, "edition": 1}
        ids = self.ids = np.require(state["ids"], np.int32, ["C", "W", "E"])
        offsets = self.offsets = np.array(state["offsets"], np.int64)
        self.table, self.origin = StringTable.load(state["terms"]), Origin(settings)
        self.table.is_sorted = True
        if (
            (offsets[0], offsets[-1]) != (0, len(ids))
            or (np.diff(offsets) < 0).any()
            or (len(ids) and ids.view(np.uint32).max() >= len(self.table))
        ):
            raise ValueError("The saved tokens are damaged. Tokenise the documents again.")


def positions(chosen: Array, n: int) -> Array:
    """Map each of `n` ids to its position in `chosen`, or to -1."""
    mapping = np.full(n, -1, np.int32)
    mapping[chosen] = np.arange(len(chosen), dtype=np.int32)
    return mapping


def as_corpus(X: Tokens) -> TokenizedCorpus:
    """Take a TokenizedCorpus or plain lists of tokens."""
    return X.lean() if isinstance(X, TokenizedCorpus) else TokenizedCorpus(X)


def concatenate(corpora: Sequence[TokenizedCorpus]) -> TokenizedCorpus:
    """Join corpora end to end."""
    if len(corpora) == 1:
        return corpora[0]
    table = max((corpus.table for corpus in corpora), key=len)
    if all(table.extends(corpus.table) for corpus in corpora):
        ids = [corpus.ids for corpus in corpora]
    else:
        index = StringIndex()
        ids = [index.add(corpus.table)[corpus.ids] for corpus in map(as_corpus, corpora)]
        table = index.table()
    lengths = np.concatenate([corpus.offsets[1:] - corpus.offsets[:-1] for corpus in corpora])
    return TokenizedCorpus.from_ids(
        np.concatenate(ids), offsets_of(lengths), table, corpora[0].origin
    )


def _token_batches(documents: Tokens) -> Iterator[list[list[str]]]:
    batch: list[list[str]] = []
    size = 0
    if isinstance(documents, np.ndarray) and documents.ndim == 2 and documents.dtype.kind == "U":
        documents = documents.tolist()
    for position, tokens in enumerate(iterate_column(documents, "lists of tokens")):
        if type(tokens) is not list:
            if is_missing(tokens):
                tokens = []
            elif isinstance(tokens, str | bytes | Mapping) or not isinstance(tokens, Iterable):
                raise WrongKindError(
                    f"Expected lists of tokens, but document {position} is of type "
                    f"{type(tokens).__name__}. {STEP_ORDER}"
                )
            tokens = list(tokens)
        batch.append(tokens)
        size += len(tokens) + 1
        if size > 1 << 15:
            yield batch
            batch, size = [], 0
    yield batch
