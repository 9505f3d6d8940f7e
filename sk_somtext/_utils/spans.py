"""Ragged arrays: span i of one is `array[offsets[i]:offsets[i + 1]]`."""

from typing import Any

import numpy as np

from .._kernels.strings import copy_spans
from .types import Array


def offsets_of(lengths: Any) -> Array:
    """Turn the lengths of consecutive spans into their starts, and the end of the last."""
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.add.accumulate(lengths, out=offsets[1:], dtype=np.int64)
    return offsets


def take_spans(source: Array, offsets: Array, chosen: Array, spare: int = 0) -> tuple[Array, Array]:
    """Copy the chosen spans to a new array, and give it with its offsets."""
    chosen = chosen.astype(np.int64, copy=False)
    starts = offsets_of(offsets[1:][chosen] - offsets[chosen])
    out = np.zeros(starts[-1] + spare, source.dtype)
    copy_spans(source, offsets, chosen, out, starts)
    return out, starts
