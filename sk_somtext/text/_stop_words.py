"""Stop words, split and normalised as the text is."""

import re
import warnings
from collections.abc import Hashable
from functools import cached_property, lru_cache, partial
from itertools import groupby, pairwise

import numpy as np

from .._kernels.tokens import blank_phrases
from .._utils.spans import offsets_of
from .._utils.types import Array
from ..data.strings import StringIndex, StringTable
from ._documents import Chunk
from ._languages import CODES
from ._normal_forms import NormalForm
from ._settings import Settings
from ._splitting import splitter_of
from .stop_lists import entries_of, has_list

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
        self._settings, self._entries = settings, entries
        self._spared = re.compile("|".join(settings.rules.spared))
        self.too_long: list[str] = []  # the entries that no letter or pair equals
        words: set[str] = set()
        phrases: set[tuple[str, ...]] = set()
        if not settings.uses_word_rule:
            # A pattern may find only "won" in "won't", and that must not drop "won".
            words.update(_forms(form, entries))
        index = StringIndex()
        ids, offsets = splitter.split(Chunk(entries or [""]), index, breaks=True)
        forms = form.of_all(index.table()).tolist()
        pairs = splitter.are_pairs(index.table())
        spelt_out = re.compile("|".join(settings.rules.spelt_out) or "(?!)")
        for row, (start, stop) in enumerate(pairwise(offsets.tolist())):
            entry = [forms[i] for i in ids[start:stop]]
            found = list(filter(None, entry))
            if pairs[ids[start:stop]].any() and not (len(found) > 3 and spelt_out.match(found[0])):
                if len(found) == 3:
                    words.add(found[2])  # only the term equal to it
                else:
                    self.too_long.append(entries[row])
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

    def spares(self, words: StringTable) -> Array:
        """Tell which of these stopped words only share their normal form with a function word.

        Such are "U.S." beside "us" and, under `strip_accents`, "maïs" beside "mais". One that the
        user has listed as it is written still goes.
        """
        settings = self._settings
        if not settings.rules.spared:  # the first edition spares nothing
            return np.zeros(len(words), bool)
        unlike = np.array([bool(self._spared.search(word)) for word in words.tolist()])
        if settings.strip_accents:
            with_accents = settings._replace(strip_accents=False).form.of_all(words).tolist()
            pairs = zip(with_accents, settings.form.of_all(words).tolist(), strict=True)
            unlike |= [word != bare and word not in self._with_accents for word, bare in pairs]
        if unlike.any() and not isinstance(settings.stop_words, str):
            forms = settings.form.of_all(words).tolist()
            unlike &= [form in self._only_function_words for form in forms]
        return unlike

    @cached_property
    def _function_words(self) -> list[str]:
        language, edition = self._settings.language, self._settings.edition
        return list(entries_of(language, edition)) if has_list(CODES[language]) else []

    @cached_property
    def _with_accents(self) -> set[str]:
        form = self._settings._replace(strip_accents=False).form
        return _forms(form, self._entries + self._function_words)

    @cached_property
    def _only_function_words(self) -> set[str]:
        """The forms of the language's own list, less those that the user has listed with dots."""
        form = self._settings.form
        dotted = [entry for entry in self._entries if self._spared.search(entry.upper())]
        return _forms(form, self._function_words) - _forms(form, dotted)


def _forms(form: NormalForm, entries: list[str]) -> set[str]:
    return set(form.of_all(StringTable.from_list(entries)).tolist())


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


def warn_of_long_entries(settings: Settings) -> None:
    """Warn of a user's stop words that can drop nothing, being longer than a pair of letters."""
    stop_list = prepare_stop_list(settings) if isinstance(settings.stop_words, frozenset) else None
    if stop_list and (entries := stop_list.too_long):
        warnings.warn(
            f"stop_words has {entries[0]!r:.80}, which drops nothing, since the terms of its "
            f"script are letters and pairs ({len(entries):,} such entries in all). List its pairs, "
            "remove it with a preprocessor, or pass a tokenizer that finds words.",
            stacklevel=2,
        )
