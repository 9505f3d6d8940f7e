"""Many strings in one buffer, so that millions of terms cost no Python object each."""

import secrets
from collections.abc import Callable, Sequence
from typing import Self

import numpy as np

from .._kernels.strings import AHEAD, PADDING, HashTable, copy_spans, intern, sort_keys
from .._utils.spans import offsets_of, slices, take_spans
from .._utils.types import Array, State

_SPARE, _BYTE = bytes(PADDING), np.dtype(np.uint8)
# Secret seeds keep anyone from writing words that collide. No result depends on them.
_SEEDS = np.frombuffer(secrets.token_bytes(16), np.uint64).copy()
_BLOCK = 1 << 22


def check_term_count(n: int) -> None:
    """Refuse more terms than 32-bit ids and hash slots can number."""
    if n >= 1 << 30:
        raise MemoryError(
            "There are too many distinct terms; the limit is about a billion. Use a shorter "
            "ngram_range, or fit on a sample."
        )


def encode(text: str) -> bytes:
    """Encode as UTF-8, letting lone surrogates through."""
    return text.encode("utf-8", "surrogatepass")


def padded(pieces: list[bytes], terminator: bytes) -> Array:
    """Join `pieces`, each with a terminator, into a buffer that the kernels can read."""
    return np.frombuffer(bytearray(terminator).join([*pieces, _SPARE]), _BYTE)


class StringTable:
    """A read-only list of strings. String i is UTF-8 from `offsets[i]` on, and ends in a NUL."""

    __slots__ = ("_index", "data", "is_sorted", "offsets", "source")

    def __init__(
        self, data: Array, offsets: Array, *, is_sorted: bool = False, source: object = None
    ) -> None:
        self.data = data
        self.offsets = offsets
        self.is_sorted = is_sorted
        self._index: StringIndex | None = None
        self.source = source  # shared by the views of all of one StringIndex

    @classmethod
    def from_list(cls, strings: Sequence[str]) -> Self:
        """Pack `strings`."""
        if len(strings):
            table = cls._from_joined(encode("\0".join(strings)))
            if len(table) == len(strings):
                return table
        pieces = list(map(encode, strings))  # some hold a NUL of their own
        return cls(padded(pieces, b"\0"), offsets_of([len(piece) + 1 for piece in pieces]))

    @classmethod
    def _from_joined(cls, joined: bytes) -> Self:
        data = padded([joined], b"\0")
        terminators = (data[: len(joined) + 1] == 0).nonzero()[0]
        offsets = np.zeros(len(terminators) + 1, np.int64)
        np.add(terminators, 1, out=offsets[1:])
        return cls(data, offsets)

    @classmethod
    def concatenate(cls, tables: Sequence["StringTable"]) -> Self:
        """Join tables end to end."""
        data = np.concatenate([*(t.used() for t in tables), np.zeros(PADDING, np.uint8)])
        offsets = np.zeros(sum(map(len, tables)) + 1, np.int64)
        at = 0
        for table in tables:
            shift = offsets[at] - table.offsets[0]
            np.add(table.offsets, shift, out=offsets[at : at + len(table) + 1])
            at += len(table)
        return cls(data, offsets)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def extends(self, other: "StringTable") -> bool:
        """Tell whether this table is known to start with the strings of `other`."""
        same_source = self.source is not None and self.source is other.source
        return self is other or (same_source and len(self) >= len(other))

    def used(self) -> Array:
        """View the bytes of all strings, with their terminators."""
        return self.data[self.offsets[0] : self.offsets[-1]]

    def n_bytes(self) -> int:
        """Give the size of all strings, with their terminators."""
        return self.offsets.item(-1) - self.offsets.item(0)

    def text(self) -> str:
        """Give all strings as one, each followed by a NUL."""
        return str(self.used().data, "utf-8", "surrogatepass")

    def tolist(self) -> list[str]:
        """Unpack the strings."""
        strings = self.text().split("\0")
        strings.pop()
        if len(strings) == len(self):
            return strings
        spans = zip(self.offsets[:-1].tolist(), (self.offsets[1:] - 1).tolist(), strict=True)
        return [str(self.data[a:b].data, "utf-8", "surrogatepass") for a, b in spans]

    def toarray(self) -> Array:
        """Unpack the strings into an array of objects."""
        return np.fromiter(self.tolist(), object, len(self))

    def sizes(self) -> Array:
        """Give each string's length in bytes."""
        return self.offsets[1:] - self.offsets[:-1] - 1

    def empty_ones(self) -> Array:
        """Give the positions of the empty strings."""
        return (self.offsets[1:] - self.offsets[:-1] == 1).nonzero()[0]

    def apply(self, function: Callable[[str], str]) -> "StringTable":
        """Map a function that leaves NULs alone over the strings, in a single call."""
        table = self._from_joined(encode(function(self.text())[:-1]))
        if len(table) == len(self):
            return table
        return self.from_list([function(string + "\0")[:-1] for string in self.tolist()])

    def take(self, chosen: Array, *, is_sorted: bool = False) -> "StringTable":
        """Copy the chosen strings to a table that holds nothing of the others."""
        return StringTable(
            *take_spans(self.data, self.offsets, chosen, PADDING), is_sorted=is_sorted
        )

    def replace(self, chosen: Array, others: "StringTable") -> "StringTable":
        """Put `others` in place of the chosen strings."""
        order = np.arange(len(self))
        order[chosen] = np.arange(len(self), len(self) + len(chosen))
        return self.concatenate([self, others]).take(order)

    def fill_empty(self, others: "StringTable") -> "StringTable":
        """Replace each empty string by the one at its position in `others`."""
        empty = self.empty_ones()
        return self.replace(empty, others.take(empty)) if len(empty) else self

    def sort(self, chosen: Array) -> Array:
        """Put the ascending ids `chosen`, of distinct strings, in the order of `sorted`."""
        if self.is_sorted:
            return chosen
        order = chosen.astype(np.int64)
        tied = np.arange(len(order))
        groups = np.zeros(len(order), np.uint64)
        depth = 0
        # Each round sorts the strings that still tie, by their group and their next few bytes.
        while len(tied) > 64 and depth < 128:
            members = order[tied]
            keys = np.empty(len(tied), np.uint64)
            sort_keys(self.data, self.offsets, members, depth, keys)
            width = 8 - (int(groups[-1]).bit_length() + 7) // 8
            if width < 8:
                keys = groups << np.uint64(8 * width) | keys >> np.uint64(64 - 8 * width)
            by_key = keys.argsort()
            order[tied], keys = members[by_key], keys[by_key]
            starts = np.append(True, keys[1:] != keys[:-1])
            unsettled = ~(starts & np.append(starts[1:], True))
            tied, groups = tied[unsettled], starts[unsettled].cumsum(dtype=np.uint64)
            depth += width
        members = order[tied]
        strings = self.take(members).tolist()
        order[tied] = members[sorted(range(len(strings)), key=strings.__getitem__)]
        return order

    def find(self, strings: "StringTable") -> Array:
        """Give the position of each of `strings` among these distinct ones, or -1."""
        if strings is self:
            return np.arange(len(self), dtype=np.int32)
        if self._index is None:
            self._index = StringIndex.of(self)
        return self._index.find(strings)

    def save(self) -> State:
        """Give the strings as plain data."""
        return {"utf8": self.used().tobytes(), "offsets": self.offsets - self.offsets[0]}

    def __getstate__(self) -> State:
        return self.save()

    def __setstate__(self, state: State) -> None:
        loaded = self.load(state)
        StringTable.__init__(self, loaded.data, loaded.offsets)

    @classmethod
    def load(cls, saved: State) -> Self:
        """Undo `save`."""
        offsets = np.array(saved["offsets"], np.int64)
        if (
            offsets[0] != 0
            or offsets[-1] != len(saved["utf8"])
            or (offsets[1:] <= offsets[:-1]).any()
        ):
            raise ValueError("The saved terms are damaged. Restore the file from a copy.")
        return cls(padded([saved["utf8"]], b""), offsets)


def join_pairs(
    heads: StringTable, lefts: Array, tails: StringTable, rights: Array, separator: str
) -> StringTable:
    """Join `heads[lefts[i]]` to `tails[rights[i]]` by one ASCII character, for each i."""
    head_sizes, tail_sizes = np.diff(heads.offsets), np.diff(tails.offsets)
    offsets = offsets_of(head_sizes.take(lefts) + tail_sizes.take(rights))
    data = np.zeros(offsets[-1] + PADDING, np.uint8)
    for block in slices(len(lefts), _BLOCK // 16 + 1):
        starts = offsets[:-1][block]
        middles = starts + head_sizes.take(lefts[block])
        copy_spans(heads.data, heads.offsets, lefts[block], data, starts)
        copy_spans(tails.data, tails.offsets, rights[block], data, middles)
        data[middles - 1] = ord(separator)
    return StringTable(data, offsets)


class StringIndex:
    """A growing set of strings, numbered in order of arrival. One thread may add at a time."""

    __slots__ = ("_hashes", "_identity", "_size", "_view")

    def __init__(self, capacity: int = 512) -> None:
        self._identity = object()
        self._allocate(capacity, 16 * capacity)

    @classmethod
    def of(cls, strings: StringTable) -> Self:
        """Index the distinct ones of `strings`."""
        index = cls(len(strings))
        index.add(strings)
        return index

    def _allocate(self, capacity: int, n_bytes: int) -> None:
        check_term_count(capacity := max(capacity, 1))
        spread = 4 if capacity <= 1 << 16 else 2  # fewer collisions, as far as the cache allows
        self._hashes = HashTable(
            seeds=_SEEDS,
            slots=np.zeros(spread << (capacity - 1).bit_length(), np.uint32),
            keys=np.empty(2 * capacity, np.uint64),
            data=np.empty(n_bytes + PADDING, np.uint8),
            offsets=np.empty(capacity + 1, np.int64),
        )
        self._hashes.offsets[0] = self._size = 0
        self._view: StringTable | None = None

    def reserve(self, n: int) -> None:
        """Make room for `n` more strings."""
        if self._size + n >= len(self._hashes.offsets):
            strings = self.table()
            capacity = self._size + max(n, self._size // 2)
            self._allocate(capacity, int(strings.offsets[-1]) + 16 * (capacity - self._size))
            self.add(strings)

    def __len__(self) -> int:
        return self._size

    def table(self, start: int = 0) -> StringTable:
        """View the strings from id `start` on. Later additions do not change the view."""
        if start:
            return StringTable(self._hashes.data, self._hashes.offsets[start : self._size + 1])
        view = self._view
        if view is None or len(view.offsets) <= self._size:
            offsets = self._hashes.offsets[: self._size + 1]
            view = self._view = StringTable(self._hashes.data, offsets, source=self._identity)
        return view

    def add(self, strings: StringTable) -> Array:
        """Give each string's id, adding the new ones."""
        if self._size == 0:
            self.reserve(len(strings))
        return self._number(strings.data, strings.offsets, 1, len(strings), insert=True)

    def add_spans(self, text: Array, edges: Array) -> Array:
        """Add the strings that `edges` marks in `text`, by a start and a stop each."""
        return self._number(text, edges, 2, len(edges) // 2, insert=True)

    def find(self, strings: StringTable) -> Array:
        """Give each string's id, or -1."""
        return self._number(strings.data, strings.offsets, 1, len(strings), insert=False)

    def _number(self, text: Array, edges: Array, step: int, n: int, *, insert: bool) -> Array:
        ids, hashed, done = np.empty(n, np.int32), np.empty(3 * AHEAD, np.uint64), 0
        while done < n:
            out = ids if n - done <= _BLOCK else ids[: done + _BLOCK]
            done, self._size = intern(
                text, edges, step, done, self._hashes[:], self._size, insert, hashed, out
            )
            if done == len(out):
                continue
            if self._size == len(self._hashes.offsets) - 1:
                growth = 8 if self._size < 1 << 16 else 4 if self._size < 1 << 18 else 2
                self.reserve(max((growth << self._size.bit_length() >> 1) - self._size, 1))
            else:
                data, needed = self._hashes.data, edges[done * step + 1] - edges[done * step] + 1
                data = np.append(data, np.empty(len(data) + needed, np.uint8))
                self._hashes = self._hashes._replace(data=data)
        return ids
