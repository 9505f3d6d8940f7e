"""Ragged arrays: span i of one is `array[offsets[i]:offsets[i + 1]]`."""

from collections.abc import Sequence

import numpy as np
import numpy.typing as npt

from .._kernels.strings import copy_spans
from .types import Array


def offsets_of(lengths: Sequence[int] | Array) -> Array:
    """Turn the lengths of consecutive spans into their starts, and the end of the last."""
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.add.accumulate(lengths, out=offsets[1:], dtype=np.int64)
    return offsets


def slices(n: int, size: int) -> list[slice]:
    """Cut `n` items into blocks of `size`."""
    return [slice(start, start + size) for start in range(0, n, size)]


def take_spans(source: Array, offsets: Array, chosen: Array, spare: int = 0) -> tuple[Array, Array]:
    """Copy the chosen spans to a new array, and give it with its offsets."""
    chosen = chosen.astype(np.int64, copy=False)
    starts = offsets_of(offsets[1:][chosen] - offsets[chosen])
    out = np.zeros(starts[-1] + spare, source.dtype)
    copy_spans(source, offsets, chosen, out, starts)
    return out, starts


class Growing:
    """An array that is added to at its end. Its `values` so far never change."""

    def __init__(self, dtype: npt.DTypeLike) -> None:
        self._room: Array = np.empty(0, dtype)
        self.values = self._room

    def __len__(self) -> int:
        return len(self.values)

    def extend(self, more: Array) -> None:
        """Add values, in time that follows their number."""
        start, stop = len(self.values), len(self.values) + len(more)
        if stop > len(self._room):
            self._room = np.empty(stop + start, self._room.dtype)
            self._room[:start] = self.values
        self._room[start:stop] = more
        self.values = self._room[:stop]
