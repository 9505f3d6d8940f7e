"""The way back from bytes, and from a normalised text, to the text as it was given."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np

from .._kernels.kinds import MARK
from .._utils.spans import offsets_of
from .._utils.types import Array
from ._characters import kinds_table

# No character's normal form depends on one that is further away than this.
_REACH = 64


def character_offsets(utf8: Array) -> Array:
    """Give the number of characters before each byte."""
    return offsets_of((utf8 & 0xC0) != 0x80)


class Sources(NamedTuple):
    """Where each character of a changed text starts and stops in the original, and its end."""

    starts: Array
    stops: Array

    def spans(self, spans: Array) -> Array:
        """Turn rows of a start and a stop in the changed text into such rows in the original."""
        starts, stops = self.starts[spans[:, 0]], self.stops[spans[:, 1] - 1]
        return np.stack([starts, np.where(spans[:, 0] < spans[:, 1], stops, starts)], axis=1)


def trace(text: str, change: Callable[[str], str]) -> tuple[str, Sources]:
    """Apply a change that works letter by letter, and tell where each character came from."""
    changed = change(text)
    if text.isascii() and len(changed) == len(text):
        starts = np.arange(len(text) + 1)
        return changed, Sources(starts, np.minimum(starts + 1, len(text)))
    # A sigma is the one letter whose lower case depends on what follows it.
    wanted, change_piece = changed.replace("ς", "σ"), cache(lambda s: change(s).replace("ς", "σ"))
    letters = (kinds_table().look_up(text)[1][1:] > MARK).nonzero()[0] + 1
    sources: list[tuple[int, int]] = []
    start = 0
    for stop in letters.tolist():
        piece = change_piece(text[start:stop])
        after = len(sources) + len(piece)
        # A joiner that stays does so only between its neighbours, so they make one piece.
        fits = wanted.startswith(piece, len(sources)) and not wanted.startswith("\u200d", after)
        if fits or stop - start > _REACH:
            sources += [(start, stop)] * len(piece)
            start = stop
    sources += [(start, len(text))] * (len(changed) - len(sources))
    sources[len(changed) :] = [(len(text), len(text))]
    return changed, Sources(*np.array(sources, np.int64).T)
