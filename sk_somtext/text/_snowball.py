"""Snowball without Python's strings and without the GIL.

PyStemmer makes two strings for each word, and holds the GIL. But it is built round Snowball's own
C library, and on Linux and macOS the functions of that library's public header can be called.
"""

import ctypes
from functools import cache

import numpy as np
import Stemmer

from .._kernels.stemming import stem_all
from .._kernels.strings import PADDING
from ..data.strings import StringTable


class _Stemmers:
    """The library's stemmers for one algorithm. Each serves one thread at a time."""

    def __init__(self, library: ctypes.CDLL, algorithm: str) -> None:
        self._new, self._name = library.sb_stemmer_new, algorithm.encode()
        self._new.restype, self._new.argtypes = ctypes.c_void_p, [ctypes.c_char_p] * 2
        functions = library.sb_stemmer_stem, library.sb_stemmer_length
        self._stem, self._length = (ctypes.cast(f, ctypes.c_void_p).value or 0 for f in functions)
        self._idle: list[int] = []

    def stem(self, words: StringTable) -> StringTable | None:
        try:
            stemmer = self._idle.pop()
        except IndexError:
            if not (stemmer := self._new(self._name, b"UTF_8")):
                return None
        data = np.empty(2 * words.n_bytes() + 2 * PADDING, np.uint8)
        offsets, library = (
            np.zeros(len(words.offsets), np.int64),
            (self._stem, self._length, stemmer),
        )
        done = stem_all(library, words.data, words.offsets, data[:-PADDING], offsets[1:])
        self._idle.append(stemmer)
        return StringTable(data, offsets) if done else None


@cache
def _stemmers(algorithm: str) -> _Stemmers | None:
    try:
        return _Stemmers(ctypes.CDLL(Stemmer.__file__), algorithm)
    except (AttributeError, OSError):  # this build does not show them, as on Windows
        return None


def stem_in_place(algorithm: str, words: StringTable) -> StringTable | None:
    """Stem words that are valid UTF-8, or give None if PyStemmer itself has to."""
    stemmers = _stemmers(algorithm)
    return None if stemmers is None else stemmers.stem(words)
