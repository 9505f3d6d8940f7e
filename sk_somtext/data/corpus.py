"""TokenizedCorpus, and how plain lists of tokens become one."""

import operator
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, pairwise
from types import MappingProxyType
from typing import Any, Self

import numpy as np

from .._kernels.tokens import remap
from .._utils.checks import STEP_ORDER, WrongKindError
from .._utils.columns import is_missing, iterate_column
from .._utils.saving import read_state, write_state
from .._utils.spans import offsets_of, take_spans
from .._utils.threads import row_blocks
from .._utils.types import Array
from .strings import StringIndex, StringTable


class TokenizedCorpus(Sequence[list[str]]):
    """Tokenised documents: a read-only sequence of ``list[str]``, held as integer ids.

    :class:`StemmingTokenizer` returns one. It takes integer, slice, array and mask keys, so
    scikit-learn's splitters cut it as they cut an array. Every step that takes one also takes
    plain lists of tokens, with the same result.

    Parameters
    ----------
    documents : iterable of list of str
        The tokens of each document. ``None`` and NaN are empty documents.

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

    _ids: Array
    _offsets: Array
    _table: StringTable  # distinct terms, of which not all need occur
    _settings: dict[str, Any] | None = None
    # The later steps have no n_jobs, and count with as many threads as the tokenizer had.
    _n_jobs: int | None = None
    _counts: Array | None = None  # kept by `count_terms`, so that two steps need one count

    def __init__(self, documents: Iterable[Iterable[str]]) -> None:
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
        self._ids, self._offsets = np.concatenate(pieces), offsets_of(lengths)
        self._table = index.table()

    @classmethod
    def _of(
        cls,
        ids: Array,
        offsets: Array,
        table: StringTable,
        settings: dict[str, Any] | None = None,
        n_jobs: int | None = None,
    ) -> Self:
        corpus = cls.__new__(cls)
        corpus._ids, corpus._offsets, corpus._table = ids, offsets, table
        corpus._settings, corpus._n_jobs = settings, n_jobs
        return corpus

    def _like(self, ids: Array, offsets: Array, table: StringTable) -> Self:
        return self._of(ids, offsets, table, self._settings, self._n_jobs)

    @property
    def shape(self) -> tuple[int]:
        """The number of documents, as a 1-tuple."""
        return (len(self),)

    @property
    def settings(self) -> Mapping[str, Any] | None:
        """The tokenizer's settings that shaped the terms, or ``None`` for tokens given by hand."""
        return None if self._settings is None else MappingProxyType(self._settings)

    def __len__(self) -> int:
        return len(self._offsets) - 1

    def __getitem__(self, key: Any) -> Any:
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
            return self._table.take(self._ids[self._offsets[row] : self._offsets[row + 1]]).tolist()
        return self._like(*take_spans(self._ids, self._offsets, self._rows(key)), self._table)

    def _rows(self, key: Any) -> Array:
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
        corpus = self._lean()
        terms = corpus._table.toarray()
        for start, stop in pairwise(corpus._offsets.tolist()):
            yield terms[corpus._ids[start:stop]].tolist()

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, TokenizedCorpus | list):
            return NotImplemented
        return len(self) == len(other) and all(map(operator.eq, self, other))

    def __hash__(self) -> int:
        return hash(self._offsets.tobytes())

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.fromiter(self, object, len(self))

    def __repr__(self) -> str:
        lines = [f"TokenizedCorpus of {len(self):,} documents, {len(self._ids):,} tokens"]
        for row, (start, stop) in enumerate(pairwise(self._offsets[:6].tolist())):
            tokens = self._table.take(self._ids[start : min(stop, start + 8)]).tolist()
            shown = [repr(token if len(token) < 30 else token[:27] + "...") for token in tokens]
            lines.append(f"  {row}: [{', '.join(shown + ['...'] * (stop - start > 8))}]")
        return "\n".join(lines + ["  ..."] * (len(self) > 5))

    def _remap(self, mapping: Array, table: StringTable) -> Self:
        """Give each token the id that `mapping` has for it in `table`; -1 drops it."""
        ids, offsets = np.empty(len(self._ids), np.int32), np.zeros(len(self) + 1, np.int64)
        at = 0
        for start, stop in row_blocks(self._offsets):
            spans = self._offsets[start : stop + 1]
            at = remap(self._ids, spans, mapping, 0, ids, at, offsets[start + 1 :])
        return self._like(ids[:at], offsets, table)

    def _lean(self) -> Self:
        """Cut the table down if it dwarfs the tokens, so that a small slice is quick to use."""
        return self if len(self._table) <= 16 * len(self._ids) else self._compact()

    def _compact(self) -> Self:
        """Cut the table down to the terms that occur."""
        used, ids = np.unique(self._ids, return_inverse=True)
        table = self._table.take(used, self._table.is_sorted)
        return self._like(ids.astype(np.int32), self._offsets, table)

    def __getstate__(self) -> dict[str, Any]:
        # Only the terms that occur are saved, and in sorted order, so that equal corpora pickle
        # alike however they were made.
        corpus = self._lean()
        occurs = np.zeros(len(corpus._table), bool)
        occurs[corpus._ids] = True
        used = corpus._table.sort(occurs.nonzero()[0])
        corpus = corpus._remap(positions(used, len(occurs)), corpus._table.take(used))
        state = {"ids": corpus._ids, "offsets": corpus._offsets, "terms": corpus._table.save()}
        return write_state({**state, "settings": self._settings})

    def __setstate__(self, state: dict[str, Any]) -> None:
        state, _ = read_state(state)
        ids = self._ids = np.require(state["ids"], np.int32, ["C", "W", "E"])
        offsets = self._offsets = np.array(state["offsets"], np.int64)
        self._table, self._settings = StringTable.load(state["terms"]), state["settings"]
        self._table.is_sorted = True
        if (
            (offsets[0], offsets[-1]) != (0, len(ids))
            or (np.diff(offsets) < 0).any()
            or (len(ids) and ids.view(np.uint32).max() >= len(self._table))
        ):
            raise ValueError("The saved tokens are damaged. Tokenise the documents again.")


def positions(chosen: Array, n: int) -> Array:
    """Map each of `n` ids to its position in `chosen`, or to -1."""
    mapping = np.full(n, -1, np.int32)
    mapping[chosen] = np.arange(len(chosen), dtype=np.int32)
    return mapping


def as_corpus(X: Any) -> TokenizedCorpus:
    """Take a TokenizedCorpus or plain lists of tokens."""
    return X._lean() if isinstance(X, TokenizedCorpus) else TokenizedCorpus(X)


def concatenate(corpora: Sequence[TokenizedCorpus]) -> TokenizedCorpus:
    """Join corpora end to end."""
    if len(corpora) == 1:
        return corpora[0]
    table = max((corpus._table for corpus in corpora), key=len)
    if all(table.extends(corpus._table) for corpus in corpora):
        ids = [corpus._ids for corpus in corpora]
    else:
        index = StringIndex()
        ids = [index.add(corpus._table)[corpus._ids] for corpus in map(as_corpus, corpora)]
        table = index.table()
    lengths = np.concatenate([corpus._offsets[1:] - corpus._offsets[:-1] for corpus in corpora])
    return corpora[0]._like(np.concatenate(ids), offsets_of(lengths), table)


def _token_batches(documents: Any) -> Iterator[list[Any]]:
    batch: list[Any] = []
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
