"""The work of tokenising, arranged so that all but splitting is done once per distinct word."""

from collections import deque
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from .._kernels.tokens import remap
from .._utils.threads import map_threads
from .._utils.types import Array
from ..data.corpus import TokenizedCorpus
from ..data.strings import StringIndex, StringTable
from ._ngrams import GAP, form_ngrams, pair_code
from ._settings import Settings
from ._stemmers import stem
from ._stop_words import Phrases, stop_list
from ._words import are_pairs

_NONE = np.empty(0, np.int32)
_BLANK = StringTable.from_list([""])
# Stemmers hold the GIL, so they get few enough words at a time to let Ctrl-C through.
_STEM_BLOCK = 1 << 13
_FEW_WORDS = 1000
_SLAB = 1 << 23


def _extend(known: Array, new: Array) -> Array:
    return np.concatenate([known, new]) if len(known) else new


class _Lane:
    """The words that one thread has met, as written, and what each becomes."""

    def __init__(self) -> None:
        self.words = StringIndex()
        self.forms = _NONE
        self.codes = _NONE


class _Slabs:
    """Holds small arrays in large ones, whose memory goes back to the system when freed."""

    def __init__(self) -> None:
        self._free = _NONE
        self._total = 0

    def keep(self, ids: Array) -> Array:
        self._total += len(ids)
        if self._total < _SLAB // 16:
            return ids
        if len(ids) > len(self._free):
            self._free = np.empty(max(len(ids), _SLAB), np.int32)
        kept, self._free = self._free[: len(ids)], self._free[len(ids) :]
        kept[:] = ids
        return kept


class _Piece(NamedTuple):
    """A chunk, split into the words of a lane."""

    lane: _Lane
    ids: Array
    offsets: Array


class Analyzer:
    """Turns chunks of text into tokens, and remembers the words from call to call.

    After an error it is in no state to be used again.
    """

    def __init__(self, settings: Settings, n_jobs: int | None) -> None:
        self.settings = settings
        self._described: dict[str, Any] = settings.describe()
        self._n_jobs = n_jobs
        self._stop_list = stop_list(settings)
        self._phrases = self._stop_list.phrases if self._stop_list else None
        self._has_ngrams = settings.ngram_range[1] > 1
        self._lanes: list[_Lane] = []
        self._forms = StringIndex()
        self._terms = self._forms if settings.stemmer is None else StringIndex()
        self._term_of_form = _NONE

    def analyse(self, chunks: Iterable[list[str]]) -> TokenizedCorpus:
        """Tokenise the documents of all `chunks`."""
        pieces = self._split(chunks)
        self._learn_words()
        if self._phrases:
            self._drop_phrases(self._phrases, pieces)
        ids = np.empty(sum([len(piece.ids) for piece in pieces]), np.int32)
        offsets = np.zeros(sum([len(piece.offsets) - 1 for piece in pieces]) + 1, np.int64)
        lowest = -(1 << 31) if self._has_ngrams else 0
        at, document = 0, 1
        while pieces:
            lane, words, spans = pieces.popleft()
            at = remap(words, spans, lane.codes, lowest, ids, at, offsets[document:])
            document += len(spans) - 1
        table = self._terms.table()
        corpus = TokenizedCorpus._of(ids[:at], offsets, table, self._described, self._n_jobs)
        return form_ngrams(corpus, *self.settings.ngram_range) if self._has_ngrams else corpus

    def _split(self, chunks: Iterable[list[str]]) -> deque[_Piece]:
        breaks = self._has_ngrams or self._phrases is not None
        idle = self._lanes.copy()

        def split(documents: list[str]) -> _Piece:
            try:
                lane = idle.pop()
            except IndexError:
                self._lanes.append(lane := _Lane())
            piece = _Piece(lane, *self.settings.split(documents, lane.words, breaks))
            idle.append(lane)
            return piece

        # Threads gain nothing on code that holds the GIL, and a user's may not be thread-safe.
        pieces = map_threads(split, chunks, self._n_jobs if self.settings.uses_word_rule else 1)
        keep = _Slabs().keep
        return deque([_Piece(lane, keep(ids), offsets) for lane, ids, offsets in pieces])

    def _learn_words(self) -> None:
        """Work out the term of each word that is new."""
        new_words = [lane.words.table(len(lane.forms)) for lane in self._lanes]
        new_forms = [self._number_forms(words) for words in new_words]
        forms = self._forms.table(len(self._term_of_form))
        self._term_of_form = _extend(self._term_of_form, self._number_terms(forms))
        for lane, words, form_ids in zip(self._lanes, new_words, new_forms, strict=True):
            codes = self._terms_of(words, form_ids)
            if self._has_ngrams and self.settings.uses_word_rule:
                codes = np.where(are_pairs(words), pair_code(codes), codes)
            lane.forms, lane.codes = _extend(lane.forms, form_ids), _extend(lane.codes, codes)

    def _terms_of(self, words: StringTable, form_ids: Array) -> Array:
        return self._term_of_form.take(form_ids)

    def _number_forms(self, words: StringTable) -> Array:
        if len(words) < _FEW_WORDS:
            return self._forms.add(self.settings.normalise(words))
        # Python is many times faster on a string that is all ASCII.
        form_ids = np.empty(len(words), np.int32)
        plain = words.is_ascii()
        for group in (plain.nonzero()[0], (~plain).nonzero()[0]):
            form_ids[group] = self._forms.add(self.settings.normalise(words.take(group)))
        return form_ids

    def _number_terms(self, forms: StringTable) -> Array:
        """Drop stop words and short words, and stem the others."""
        kept = forms.sizes() > 0
        if self.settings.min_length > 1:
            kept &= np.fromiter(map(len, forms.tolist()), np.int64) >= self.settings.min_length
        if self._stop_list:
            kept &= ~self._stop_list.holds(forms)
        if self.settings.stemmer is None:  # the forms are the terms
            own_ids = np.arange(len(self._forms) - len(forms), len(self._forms), dtype=np.int32)
            return np.where(kept, own_ids, GAP)
        chosen = kept.nonzero()[0]
        if len(chosen) == len(forms) <= _STEM_BLOCK:
            return self._terms.add(stem(self.settings.stemmer, forms))
        terms = np.full(len(forms), GAP, np.int32)
        self._terms.reserve(len(chosen))
        for start in range(0, len(chosen), _STEM_BLOCK):
            block = chosen[start : start + _STEM_BLOCK]
            terms[block] = self._terms.add(stem(self.settings.stemmer, forms.take(block)))
        return terms

    def _drop_phrases(self, phrases: Phrases, pieces: Iterable[_Piece]) -> None:
        part_of_form = phrases.words.find(self._forms.table())
        parts = {lane: part_of_form[lane.forms] for lane in self._lanes}
        for lane, ids, offsets in pieces:
            phrases.blank_out(ids, offsets, parts[lane], int(lane.words.find(_BLANK)[0]))


class SpellingAnalyzer(Analyzer):
    """Gives the same tokens as Analyzer, each in its written form in place of its stem."""

    def __init__(self, settings: Settings, n_jobs: int | None) -> None:
        super().__init__(settings._replace(stemmer=None), n_jobs)
        self._terms = StringIndex()

    def _terms_of(self, words: StringTable, form_ids: Array) -> Array:
        written = self._terms.add(words.apply(self.settings.form.readable))
        return np.where(super()._terms_of(words, form_ids) == GAP, GAP, written).astype(np.int32)
