"""Stop words, split and normalised as the text is."""

import re
from collections.abc import Hashable
from functools import lru_cache, partial
from itertools import groupby, pairwise

import numpy as np

from .._kernels.tokens import blank_phrases
from .._utils.spans import offsets_of
from .._utils.types import Array
from ..data.strings import StringIndex, StringTable
from ._documents import Chunk
from ._settings import Settings
from ._splitting import splitter_of
from .stop_lists import entries_of

# Arabic and Hebrew write a word with or without its vowels, and lists have it without. Nor do
# they have the non-joiner that is kept for the Persian stemmer.
_ABJAD_LETTER = re.compile("[\u05d0-\u05ea\u0621-\u064a]")
_VOWEL_POINTS = re.compile("[\u05b0-\u05bd\u05bf\u05c1\u05c2\u05c7\u0640\u064b-\u0652\u0670\u200c]")


class Phrases:
    """The entries of several words, as a trie. An empty word stands for a clause mark."""

    def __init__(self, phrases: set[tuple[str, ...]]) -> None:
        self.words = StringTable.from_list(sorted({word for p in phrases for word in p}))
        number = {word: i for i, word in enumerate(self.words.tolist())}
        prefixes = {phrase[:n] for phrase in phrases for n in range(len(phrase) + 1)}
        nodes = sorted(prefixes, key=lambda prefix: (len(prefix), prefix))
        place = {prefix: i for i, prefix in enumerate(nodes)}
        parents = [place[prefix[:-1]] for prefix in nodes[1:]]
        self._children = 1 + offsets_of(np.bincount(parents, minlength=len(nodes)))
        self._labels = np.array([-1, *(number[prefix[-1]] for prefix in nodes[1:])])
        self._complete = np.array([prefix in phrases for prefix in nodes])

    def blank_out(self, ids: Array, offsets: Array, parts: Array, blank: int) -> None:
        """Overwrite every phrase in `ids`. `parts` maps an id to its place in `words`, or -1."""
        blank_phrases(ids, offsets, parts, self._children, self._labels, self._complete, blank)


class StopList:
    """The normal forms to drop: single `words`, and `phrases` if there are any."""

    def __init__(self, settings: Settings) -> None:
        given, form, splitter = settings.stop_words or (), settings.form, splitter_of(settings)
        entries = sorted(entries_of(given, settings.edition) if isinstance(given, str) else given)
        words: set[str] = set()
        phrases: set[tuple[str, ...]] = set()
        if not settings.uses_word_rule:
            # A pattern may find only "won" in "won't", and that must not drop "won".
            words.update(form.of_all(StringTable.from_list(entries)).tolist())
        index = StringIndex()
        ids, offsets = splitter.split(Chunk(entries or [""]), index, breaks=True)
        forms = form.of_all(index.table()).tolist()
        pairs = splitter.are_pairs(index.table())
        spelt_out = re.compile("|".join(settings.rules.spelt_out) or "(?!)")
        for start, stop in pairwise(offsets.tolist()):
            entry = [forms[i] for i in ids[start:stop]]
            found = list(filter(None, entry))
            if pairs[ids[start:stop]].any() and not (len(found) > 3 and spelt_out.match(found[0])):
                words.update(found[2:] if len(found) == 3 else ())  # only the term equal to it
            elif len(found) > 1:
                phrases.add(_phrase(entry))
            elif settings.uses_word_rule:
                words.update(found)
        self.words = StringTable.from_list(sorted(words))
        self.phrases = Phrases(phrases) if phrases else None
        self._is_abjad = bool(_ABJAD_LETTER.search(self.words.text()))

    def holds(self, forms: StringTable) -> Array:
        """Tell which normal forms are single stop words."""
        found = self.words.find(forms) >= 0
        if self._is_abjad:
            found |= self.words.find(forms.apply(partial(_VOWEL_POINTS.sub, ""))) >= 0
        return found


def _phrase(entry: list[str]) -> tuple[str, ...]:
    """Drop the breaks at the ends of an entry, and make each run of them inside it one."""
    words = [w for is_word, run in groupby(entry, bool) for w in (run if is_word else [""])]
    return tuple(words[not words[0] : len(words) - (not words[-1])])


_cached_stop_list = lru_cache(maxsize=16)(StopList)


def prepare_stop_list(settings: Settings) -> StopList | None:
    """Prepare the stop list, or reuse the one that an earlier call prepared."""
    if not settings.stop_words:
        return None
    prepare = _cached_stop_list if isinstance(settings.tokenizer, Hashable) else StopList
    return prepare(settings._replace(stemmer=None, preprocessor=()))
