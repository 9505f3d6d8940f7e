"""The kind of every Unicode character, worked out as text calls for it."""

import re
import unicodedata

import numpy as np

from .._kernels import scanning as kind
from .._utils.types import Array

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

# Classifying all of Unicode would take a second, so blocks are filled in on first sight.
KINDS = np.full(kind.END_CODE + 1, kind.UNKNOWN, np.uint8)
KINDS[kind.END_CODE] = kind.END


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


def learn(code: int) -> None:
    """Fill in `KINDS` for the block that holds `code`."""
    start = code - code % _BLOCK
    KINDS[start : start + _BLOCK] = [_classify(chr(c)) for c in range(start, start + _BLOCK)]


def codes_and_kinds(text: str) -> tuple[Array, Array]:
    """Give the code point and the kind of each character."""
    codes = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4")
    kinds = KINDS.take(codes)
    if kind.UNKNOWN in kinds.tobytes():
        for block in np.unique(codes[kinds == kind.UNKNOWN] // _BLOCK).tolist():
            learn(block * _BLOCK)
        kinds = KINDS.take(codes)
    return codes, kinds


learn(0)
