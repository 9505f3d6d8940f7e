"""The work of tokenising, arranged so that all but splitting is done once per distinct word."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from .._corpus import TokenizedCorpus
from .._kernels.jit import Array
from .._kernels.tokens import remap
from .._strings import StringIndex, StringTable
from .._threads import map_threads
from .ngrams import GAP, form_ngrams, pair_code
from .settings import Settings
from .stemmers import stem
from .stop_words import stop_list
from .words import are_pairs

_NONE = np.empty(0, np.int32)
_BLANK = StringTable.from_list([""])
# Stemmers hold the GIL, so they get few enough words at a time to let Ctrl-C through.
_STEM_BLOCK = 1 << 13


def _extend(known: Array, new: Array) -> Array:
    return np.concatenate([known, new]) if len(known) else new


class _Lane:
    """The words that one thread has met, as written, and what each becomes."""

    def __init__(self) -> None:
        self.words = StringIndex()
        self.forms = _NONE
        self.codes = _NONE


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
        self._terms = StringIndex()
        self._term_of_form = _NONE

    def analyse(self, chunks: Iterable[list[str]]) -> TokenizedCorpus:
        """Tokenise the documents of all `chunks`."""
        ids, segments = self._split(chunks)
        self._learn_words()
        if self._phrases:
            self._drop_phrases(self._phrases, ids, segments)
        offsets = np.zeros(sum(len(spans) - 1 for _, spans in segments) + 1, np.int64)
        lowest = -(1 << 31) if self._has_ngrams else 0
        at, document = 0, 1
        for lane, spans in segments:
            at = remap(ids, spans, lane.codes, lowest, ids, at, offsets[document:])
            document += len(spans) - 1
        table = self._terms.table()
        corpus = TokenizedCorpus._of(ids[:at], offsets, table, self._described, self._n_jobs)
        return form_ngrams(corpus, *self.settings.ngram_range) if self._has_ngrams else corpus

    def _split(self, chunks: Iterable[list[str]]) -> tuple[Array, list[tuple[_Lane, Array]]]:
        """Give all word ids, and for each chunk the lane that they refer to and their offsets."""
        breaks = self._has_ngrams or self._phrases is not None
        idle = self._lanes.copy()

        def split(documents: list[str]) -> tuple[_Lane, Array, Array]:
            try:
                lane = idle.pop()
            except IndexError:
                self._lanes.append(lane := _Lane())
            ids, ends = self.settings.split(documents, lane.words, breaks)
            idle.append(lane)
            return lane, ids, ends

        # Threads gain nothing on code that holds the GIL, and a user's may not be thread-safe.
        n_jobs = self._n_jobs if self.settings.uses_word_rule else 1
        stream = bytearray()  # grows in place, where joining pieces would need the space twice
        segments = []
        for lane, ids, ends in map_threads(split, chunks, n_jobs):
            spans = np.full(len(ends) + 1, len(stream) // 4)
            spans[1:] += ends
            segments.append((lane, spans))
            stream += ids.data
        return np.frombuffer(stream, np.int32), segments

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
        if len(words) < 1000:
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
            kept &= self._stop_list.words.find(forms) < 0
        chosen = kept.nonzero()[0]
        if len(chosen) == len(forms) <= _STEM_BLOCK:
            return self._terms.add(stem(self.settings.stemmer, forms))
        terms = np.full(len(forms), GAP, np.int32)
        self._terms.reserve(len(chosen))
        for start in range(0, len(chosen), _STEM_BLOCK):
            block = chosen[start : start + _STEM_BLOCK]
            terms[block] = self._terms.add(stem(self.settings.stemmer, forms.take(block)))
        return terms

    def _drop_phrases(self, phrases: Any, ids: Array, segments: list[tuple[_Lane, Array]]) -> None:
        part_of_form = phrases.words.find(self._forms.table())
        for lane in self._lanes:
            parts, blank = part_of_form[lane.forms], int(lane.words.find(_BLANK)[0])
            for owner, spans in segments:
                if owner is lane:
                    phrases.blank_out(ids, spans, parts, blank)


class SpellingAnalyzer(Analyzer):
    """Gives the same tokens as Analyzer, each in its written form in place of its stem."""

    def __init__(self, settings: Settings, n_jobs: int | None) -> None:
        super().__init__(settings._replace(stemmer=None), n_jobs)

    def _terms_of(self, words: StringTable, form_ids: Array) -> Array:
        written = self._terms.add(words.apply(self.settings.form.readable))
        return np.where(super()._terms_of(words, form_ids) == GAP, GAP, written).astype(np.int32)
