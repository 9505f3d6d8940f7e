"""Splitting chunks on several threads, each of which numbers the words that it meets."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import NamedTuple

import numpy as np

from .._kernels.tokens import remap
from .._utils.spans import Growing
from .._utils.threads import MIN_BLOCK, map_threads
from .._utils.types import Array
from ..data.strings import StringIndex, StringTable
from ._documents import Chunk

_SLAB = 1 << 23
_RUN = 16  # pieces that one thread joins in a row
# So many new words are worth working on at once, while the threads scan on.
_BATCH = 1 << 11


class Lane:
    """The words that one thread has met, as written, and what has been worked out of each."""

    def __init__(self) -> None:
        self.words = StringIndex()
        self.codes = Growing(np.int32)  # what stands for the word in the tokens
        self.fates = Growing(np.uint8)
        self.phrase_parts = Growing(np.int32)
        self.written = Growing(np.int32)


class Piece(NamedTuple):
    """A chunk, split into the words of a lane."""

    lane: Lane
    ids: Array
    offsets: Array


class _Slabs:
    """Holds small arrays in large ones, whose memory goes back to the system when freed."""

    def __init__(self) -> None:
        self._free: Array = np.empty(0, np.int32)
        self._total = 0

    def keep(self, ids: Array) -> Array:
        self._total += len(ids)
        if self._total < _SLAB // 64:
            return ids
        if len(ids) > len(self._free):
            self._free = np.empty(max(len(ids), _SLAB), np.int32)
        kept, self._free = self._free[: len(ids)], self._free[len(ids) :]
        kept[:] = ids
        return kept


class Lanes:
    """A lane for each thread."""

    def __init__(self) -> None:
        self.all = [Lane()]

    def __len__(self) -> int:
        return len(self.all[0].codes.values)  # small inputs, for which it is asked, use one lane

    def split(
        self,
        chunks: Iterable[Chunk],
        split: Callable[[Chunk, StringIndex], tuple[Array, Array]],
        learn: Callable[[Lane, StringTable, int | None], None],
        n_jobs: int | None,
    ) -> deque[Piece]:
        """Split all chunks, and have the calling thread `learn` each lane's new words.

        It does so while the others scan, and at the end with the number of threads that are free.
        """
        idle = self.all[::-1]

        def work(chunk: Chunk) -> tuple[Piece, StringTable]:
            try:
                lane = idle.pop()
            except IndexError:
                self.all.append(lane := Lane())
            found = Piece(lane, *split(chunk, lane.words)), lane.words.table()
            idle.append(lane)
            return found

        met: dict[Lane, StringTable] = {}

        def learn_some() -> bool:
            for lane, words in met.items():
                if len(words) - (known := len(lane.codes)) >= _BATCH:
                    learn(
                        lane, StringTable(words.data, words.offsets[known : known + _BATCH + 1]), 1
                    )
                    return True
            return False

        pieces: deque[Piece] = deque()
        keep = _Slabs().keep
        for (lane, ids, offsets), words in map_threads(work, chunks, n_jobs, learn_some):
            pieces.append(Piece(lane, keep(ids), offsets))
            met[lane] = max(words, met.get(lane, words), key=len)
        for lane in self.all:
            if len(lane.words) > len(lane.codes):
                learn(lane, lane.words.table(len(lane.codes)), n_jobs)
        return pieces

    def codes(self) -> dict[Lane, Array]:
        """Give the code of each word, lane by lane."""
        return {lane: lane.codes.values for lane in self.all}


def join(
    pieces: deque[Piece], codes: Mapping[Lane, Array], n_jobs: int | None, lowest: int = 0
) -> tuple[Array, Array]:
    """Give the codes of all words that are at least `lowest`, and the documents' offsets.

    `pieces` is used up, so that its memory is free as soon as can be.
    """
    ids = np.empty(sum([len(piece.ids) for piece in pieces]), np.int32)
    offsets = np.zeros(sum([len(piece.offsets) - 1 for piece in pieces]) + 1, np.int64)

    def write(run: deque[Piece], at: int, document: int) -> int:
        while run:
            lane, words, spans = run.popleft()
            at = remap(words, spans, codes[lane], lowest, ids, at, offsets[document:])
            document += len(spans) - 1
        return at

    if len(ids) < MIN_BLOCK or any(own.min(initial=0) < lowest for own in codes.values()):
        return ids[: write(pieces, 0, 1)], offsets

    # No word is dropped, so each piece's place is known before those in front are done.
    def runs() -> Iterator[tuple[deque[Piece], int, int]]:
        at, document = 0, 1
        while pieces:
            run = deque(pieces.popleft() for _ in range(min(len(pieces), _RUN)))
            place = at, document
            at += sum([len(piece.ids) for piece in run])
            document += sum([len(piece.offsets) - 1 for piece in run])
            yield run, *place

    deque(map_threads(lambda job: write(*job), runs(), n_jobs), maxlen=0)
    return ids, offsets
