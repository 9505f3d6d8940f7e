"""The kind of every Unicode character, worked out as text calls for it."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from functools import cache

import numpy as np

from .._kernels import kinds as kind
from .._kernels.utf8 import END_CODE, find_missing
from .._utils.types import Array
from ..data.strings import StringTable

APOSTROPHES = "'\u2018\u2019\u02bc\uff07"

# Besides the format characters: the grapheme joiner, fillers and variation selectors.
_INVISIBLE = re.compile(
    "[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u3164\ufe00-\ufe0f\uffa0\U000e0100-\U000e01ef]"
)
_UNSPACED = re.compile(
    "[\u0e00-\u0eff"  # Thai, Lao
    "\u1000-\u109f\ua9e0-\ua9ff\uaa60-\uaa7f"  # Myanmar
    "\u1780-\u17ff"  # Khmer
    "\u3040-\u30ff\u31f0-\u31ff\U0001aff0-\U0001b16f"  # kana
    "\u3005-\u3007\u3021-\u303c\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff]"  # Han
)
# Unicode's names say which punctuation ends a sentence or a clause, in any script.
_CLAUSE_NAME = re.compile(
    "FULL STOP|COMMA$|COLON|QUESTION MARK|EXCLAMATION MARK|INTERROBANG|DANDA|ELLIPSIS|EM DASH"
    "|HORIZONTAL BAR|^MIDDLE DOT|SOF PASUQ|SHAD$|SECTION$|KHAN$|BARIYOOSAN|ANGKHANKHU|KHOMUT"
)
_BLOCK = 128


class CharacterTable:
    """A number for each code point. All would take seconds, so blocks are filled in on sight."""

    def __init__(self, entries: Array, missing: int, fill: Callable[[str], Sequence[int]]) -> None:
        self.entries, self._missing, self._fill = entries, missing, fill
        self.learn(0)

    def learn(self, code: int) -> None:
        """Fill in the block that holds `code`."""
        start = code - code % _BLOCK
        block = "".join(map(chr, range(start, start + _BLOCK)))
        self.entries[start : start + _BLOCK] = self._fill(block)

    def cover(self, strings: StringTable) -> Array:
        """Give the entries, filled in for every character of `strings`."""
        i, stop = strings.offsets.item(0), strings.offsets.item(-1)
        while True:
            i, code = find_missing(strings.data, i, stop, self.entries, self._missing)
            if not code:
                return self.entries
            self.learn(code)

    def look_up(self, text: str) -> tuple[Array, Array]:
        """Give the code point and the entry of each character."""
        codes = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4")
        found = self.entries.take(codes)
        if (missing := found == self._missing).any():
            for block in np.unique(codes[missing] // _BLOCK).tolist():
                self.learn(block * _BLOCK)
            found = self.entries.take(codes)
        return codes, found


def _classify(character: str) -> int:
    category = unicodedata.category(character)
    plain = unicodedata.normalize("NFKC", character)
    if character in APOSTROPHES:
        return kind.APOSTROPHE
    if character == "\u200b":
        return kind.SEPARATOR
    if category == "Cf" or _INVISIBLE.match(character):
        return kind.INVISIBLE
    if category[0] == "M" or character in "\uff9e\uff9f":  # the half-width voicing marks
        return kind.MARK
    # Text taken from PDFs often has a radical, which is a symbol, for the letter that looks alike.
    radical = "\u2e80" <= character <= "\u2fdf" and plain != character
    if category[0] == "L" or category == "Nl" or radical:
        return kind.UNSPACED if _UNSPACED.match(plain[-1]) else kind.LETTER
    if category[0] == "N":
        return kind.DIGIT
    if plain in (".", ","):
        return kind.POINT
    if character in "\n\r\x85\u2028":
        return kind.NEWLINE
    if character == "\u2029" or (
        category in ("Po", "Pd") and _CLAUSE_NAME.search(unicodedata.name(plain[0], ""))
    ):
        return kind.CLAUSE
    return kind.SPACE if character.isspace() else kind.SEPARATOR


@cache
def kinds_table(exceptions: tuple[tuple[str, int], ...] = ()) -> CharacterTable:
    """Give each character the kind that Unicode implies, or that of its last class here."""
    patterns = [(re.compile(f"[{characters}]"), given) for characters, given in exceptions]

    def fill(block: str) -> list[int]:
        kinds = list(map(_classify, block))
        for pattern, given in patterns:
            for match in pattern.finditer(block):
                kinds[match.start()] = given
        return kinds

    return CharacterTable(_no_kinds(), kind.UNKNOWN, fill)


@cache
def spacing_table() -> CharacterTable:
    """Tell only white space and marks from letters, as character n-grams do."""

    def fill(block: str) -> list[int]:
        marks = kinds_table().look_up(block)[1] == kind.MARK
        return [
            kind.SPACE if character.isspace() else kind.MARK if is_mark else kind.LETTER
            for character, is_mark in zip(block, marks.tolist(), strict=True)
        ]

    return CharacterTable(_no_kinds(), kind.UNKNOWN, fill)


def _no_kinds() -> Array:
    entries = np.full(END_CODE + 1, kind.UNKNOWN, np.uint8)
    entries[END_CODE] = kind.END
    return entries
