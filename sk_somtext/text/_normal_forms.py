"""Making the different ways to write a word into one."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from typing import Literal

import numpy as np

from .._kernels import utf8
from .._kernels.kinds import INVISIBLE, MARK
from .._kernels.strings import PADDING
from .._kernels.utf8 import MAX_MARKS
from ..data.strings import StringTable, encode
from ._characters import APOSTROPHES, CharacterTable, kinds_table
from ._rules import JOINERS, LINE_SPACE, Rewrite, Rules

_TOO_MANY_MARKS = re.compile(b"%c{%d}(%c+)" % (MARK, MAX_MARKS, MARK))
_A_FEW_WORDS = re.compile(r".{1,64}[^\0]*", re.DOTALL)
_ACCENT = "\u0300-\u036f\u1ab0-\u1aff\u1dc0-\u1dff\ufe20-\ufe2f"
_ACCENTS = re.compile(
    "(?<=[A-Za-z\u00c0-\u02af\u0370-\u03ff\u1d00-\u1dbf\u1e00-\u1fff\u2c60-\u2c7f\ua720-\ua7ff])"
    f"[{_ACCENT}]+"
)
# These compose with what stands before them, or are stripped from it. The others that compose are
# in their composites' blocks.
_COMPOSING = re.compile(f"[{_ACCENT}\u1160-\u11ff\u3099\u309a]")


def _composed(form: Literal["NFC", "NFKC"], text: str) -> str:
    # Python composes a whole string if any of it needs that, and slowly. Most words do not.
    return "".join([unicodedata.normalize(form, words) for words in _A_FEW_WORDS.findall(text)])


def _plain_apostrophes(text: str) -> str:
    for apostrophe in APOSTROPHES[1:]:
        text = text.replace(apostrophe, "'")
    return text


def _without_accents(text: str) -> str:
    return _composed("NFC", _ACCENTS.sub("", unicodedata.normalize("NFD", text)))


@lru_cache(maxsize=64)
def _composing_in_block(block: int) -> str:
    letters = map(chr, range(128 * block, 128 * block + 128))
    return "".join([unicodedata.normalize("NFD", letter)[1:] for letter in letters])


class Rewriter:
    """Applies substitutions in turn, and skips those that cannot match."""

    def __init__(self, rewrites: Iterable[Rewrite]) -> None:
        self._steps = [(re.compile(r.pattern), r.replacement, r.triggers) for r in rewrites]
        ascii_ = "".join(map(chr, range(128)))
        self._for_ascii = [step for step in self._steps if step[2] or step[0].search(ascii_)]

    def __call__(self, text: str) -> str:
        for pattern, replacement, triggers in self._for_ascii if text.isascii() else self._steps:
            if len(triggers) != 1 or triggers in text:
                text = pattern.sub(replacement, text)
        return text


class NormalForm:
    """The rules that make a word's normal form. They apply to many words at once too."""

    def __init__(self, rules: Rules, *, lowercase: bool, strip_accents: bool) -> None:
        self._rules, self._lowercase, self._strip_accents = rules, lowercase, strip_accents
        self._kept = re.compile("|".join(rules.kept)) if rules.kept else None
        self._plain_capitals = not any(capital.isascii() for capital, _ in rules.capitals)
        self._before = Rewriter(rules.cased)
        self._after = Rewriter(rules.spellings + rules.joiners + rules.affixes)
        self._trim = Rewriter((Rewrite(f"[{LINE_SPACE} ]"),) * bool(rules.joiners) + rules.affixes)
        self._folding = CharacterTable(np.zeros(utf8.END_CODE, np.int64), 0, self._folding_entries)

    def _visible(self, text: str) -> str:
        """Remove invisible characters, and the marks beyond MAX_MARKS in a row."""
        codes, kinds = kinds_table().look_up(text)
        as_bytes = kinds.tobytes()
        if INVISIBLE not in as_bytes and bytes([MARK]) * (MAX_MARKS + 1) not in as_bytes:
            return text
        shown = kinds != INVISIBLE
        for match in self._kept.finditer(text) if self._kept else ():
            shown[match.start() : match.end()] = True
        codes, kept = codes[shown], np.ones(np.count_nonzero(shown), bool)
        for run in _TOO_MANY_MARKS.finditer(kinds[shown].tobytes()):
            kept[run.start(1) : run.end(1)] = False
        return codes[kept].tobytes().decode("utf-32-le", "surrogatepass")

    def _settle_capitals(self, text: str) -> str:
        for capital, small in self._rules.capitals:
            text = text.replace(capital, small)
        return text

    def _tidy(self, text: str) -> str:
        return text if text.isascii() else _plain_apostrophes(_composed("NFC", self._visible(text)))

    def readable(self, text: str) -> str:
        """Tidy `text` and lower its case, but leave its spelling: "Straße" gives "straße"."""
        if text.isascii() and self._plain_capitals:
            return text.lower() if self._lowercase else text
        text = self._tidy(text)
        return self._settle_capitals(text).lower() if self._lowercase else text

    def preprocessed(self, text: str) -> str:
        """Do what scikit-learn calls preprocessing: lower the case, and strip accents."""
        text = self.readable(text)
        return _without_accents(text) if self._strip_accents else text

    def written(self, words: str) -> str:
        """Make words readable, without the line ends and affixes that their normal forms lack."""
        return self._trim(self.readable(self._before(self._tidy(words))))

    def normal(self, text: str) -> str:
        """Give the normal form of `text`."""
        if text.isascii():
            return self._after(self.readable(self._before(text)))
        text = self._before(_composed("NFKC", self._visible(text)))
        if self._lowercase:
            # Python's own lower() leaves the dot of İ behind as a mark, so texts come with it.
            folded = self._settle_capitals(text).casefold().replace("i\u0307", "i")
            text = text if folded == text else _composed("NFKC", folded)
        if self._strip_accents:
            text = _without_accents(text)
        return self._after(_plain_apostrophes(text))

    def of_all(self, strings: StringTable) -> StringTable:
        """Give the normal form of each string, by a table wherever that is enough."""
        table, n = self._folding.cover(strings), len(strings)
        data = np.empty(2 * strings.n_bytes() + PADDING, np.uint8)
        offsets, hard = np.zeros(n + 1, np.int64), np.empty(n, np.int64)
        hard = hard[: utf8.fold(strings.data, strings.offsets, table, data, offsets[1:], hard)]
        folded = StringTable(data, offsets)
        return folded.replace(hard, strings.take(hard).apply(self.normal)) if len(hard) else folded

    def _folding_entries(self, block: str) -> list[int]:
        rules = self._rules
        rewrites = rules.cased + rules.spellings + rules.joiners + rules.affixes
        triggers = set("".join(rewrite.triggers for rewrite in rewrites))
        normals = StringTable.from_list(list(block)).apply(self.normal).tolist()
        kinds = kinds_table().look_up(block)[1].tolist()
        # What a character is at any stage of normalising may be a trigger.
        stages = [unicodedata.normalize("NFKC", character) for character in block]
        stages = [_plain_apostrophes(stage + stage.casefold()) for stage in stages]
        respelt = StringTable.from_list(stages).apply(Rewriter(rules.spellings)).tolist()
        sensitive = [not triggers.isdisjoint(a + b) for a, b in zip(stages, respelt, strict=True)]
        entries = []
        for character, normal, kind, triggering in zip(
            block, normals, kinds, sensitive, strict=True
        ):
            parts, spelt = unicodedata.normalize("NFKD", character), encode(normal)
            entry = utf8.KNOWN | utf8.IS_MARK * (kind <= MARK)
            if parts != character or kind <= MARK:  # an invisible one may stand between marks
                entry |= utf8.LOADED | utf8.STACKS * bool(unicodedata.combining(parts[0]))
            if (
                character in JOINERS
                or len(spelt) > min(4, 2 * len(encode(character)))
                or _COMPOSING.match(parts)
                or (parts[0] > "\x7f" and parts[0] in _composing_in_block(ord(parts[0]) // 128))
                or triggering
            ):
                entry |= utf8.HARD
            else:
                entry |= int.from_bytes(spelt, "little") | len(spelt) << utf8.SIZE_SHIFT
            entries.append(entry)
        return entries


normal_form = lru_cache(maxsize=32)(NormalForm)
