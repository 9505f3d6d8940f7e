"""Making the different ways to write a word into one."""

import re
import unicodedata
from dataclasses import dataclass
from typing import Literal

import numpy as np

from .._kernels.scanning import INVISIBLE, MARK
from ._characters import APOSTROPHES, codes_and_kinds

# Python takes quadratic time to normalise a run of marks. Unicode's stream-safe format has the
# same limit, which is far above what any language needs.
MAX_MARKS = 30

_TOO_MANY_MARKS = re.compile(b"%c{%d}(%c+)" % (MARK, MAX_MARKS, MARK))
_A_FEW_WORDS = re.compile(r".{1,64}[^\0]*", re.DOTALL)
_ACCENTS = re.compile(
    "(?<=[A-Za-z\u00c0-\u02af\u0370-\u03ff\u1d00-\u1dbf\u1e00-\u1fff\u2c60-\u2c7f\ua720-\ua7ff])"
    "[\u0300-\u036f\u1ab0-\u1aff\u1dc0-\u1dff\ufe20-\ufe2f]+"
)


def _visible(text: str) -> str:
    """Remove invisible characters, and the marks beyond MAX_MARKS in a row."""
    codes, kinds = codes_and_kinds(text)
    as_bytes = kinds.tobytes()
    if INVISIBLE not in as_bytes and bytes([MARK]) * (MAX_MARKS + 1) not in as_bytes:
        return text
    codes = codes[kinds != INVISIBLE]
    kept = np.ones(len(codes), bool)
    for run in _TOO_MANY_MARKS.finditer(as_bytes.replace(bytes([INVISIBLE]), b"")):
        kept[run.start(1) : run.end(1)] = False
    return codes[kept].tobytes().decode("utf-32-le", "surrogatepass")


def _composed(form: Literal["NFC", "NFKC"], text: str) -> str:
    # Python composes a whole string if any of it needs that, and slowly. Most words do not.
    return "".join([unicodedata.normalize(form, words) for words in _A_FEW_WORDS.findall(text)])


def _plain_apostrophes(text: str) -> str:
    for apostrophe in APOSTROPHES[1:]:
        text = text.replace(apostrophe, "'")
    return text


@dataclass(frozen=True)
class NormalForm:
    """The rules that make a word's normal form. They apply to many words at once too."""

    lowercase: bool
    dotless_i: bool
    strip_accents: bool

    def _settle_i(self, text: str) -> str:
        text = text.replace("İ", "i")
        return text.replace("I", "ı") if self.dotless_i else text

    def readable(self, text: str) -> str:
        """Tidy `text` and lower its case, but leave its spelling: "Straße" gives "straße"."""
        if not text.isascii():
            text = _plain_apostrophes(_composed("NFC", _visible(text)))
        return self._settle_i(text).lower() if self.lowercase else text

    def normal(self, text: str) -> str:
        """Give the normal form of `text`."""
        if text.isascii():
            return self.readable(text)
        text = _composed("NFKC", _visible(text))
        if self.lowercase:
            # Python's own lower() leaves the dot of İ behind as a mark, so texts come with it.
            folded = self._settle_i(text).casefold().replace("i\u0307", "i")
            text = text if folded == text else _composed("NFKC", folded)
        if self.strip_accents:
            text = _composed("NFC", _ACCENTS.sub("", unicodedata.normalize("NFD", text)))
        return _plain_apostrophes(text)
