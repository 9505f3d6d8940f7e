"""The engine for words: split, map each distinct word, and then work on the sequences."""

from collections import deque
from collections.abc import Iterable, Mapping
from functools import partial

import numpy as np

from .._kernels.tokens import best_fates, remap
from .._utils.types import Array
from ..data.corpus import Origin, TokenizedCorpus
from ..data.strings import StringIndex, StringTable
from ._documents import Chunk
from ._engine import Analysis, Engine
from ._lanes import Lane, Lanes, Piece, join
from ._lexicon import FATES, KEPT, Lexicon
from ._ngrams import GAP, form_ngrams, pair_code
from ._settings import Settings
from ._splitting import splitter_of

_BLANK = StringTable.from_list([""])


class WordEngine(Engine):
    """An Engine for words, and for the terms of a user's function."""

    def __init__(self, settings: Settings) -> None:
        self._settings, self._splitter = settings, splitter_of(settings)
        self._lexicon, self._lanes = Lexicon(settings), Lanes()
        self._written = StringIndex()
        stop_list = self._lexicon.stop_list
        self._phrases = stop_list.phrases if stop_list else None
        self._low, self._high = settings.ngram_range
        self._breaks = self._high > 1 or self._phrases is not None
        self._split = partial(self._splitter.split, breaks=self._breaks)
        self._can_empty = (
            bool(stop_list) or settings.min_length > 1 or not settings.numbers or self._low > 1
        )

    def __len__(self) -> int:
        return len(self._lanes)

    def analyse(self, chunks: Iterable[Chunk], origin: Origin, *, spell: bool) -> Analysis:
        """Tokenise the documents of all `chunks`."""
        # Threads gain nothing on code that holds the GIL, and a user's may not be thread-safe.
        n_jobs = origin.n_jobs if self._settings.uses_word_rule else 1
        pieces = self._lanes.split(chunks, self._split, self._learn, n_jobs)
        fates = self._fates_of_documents(pieces) if self._can_empty else None
        self._drop_phrases(pieces)
        written = self._spell(pieces.copy(), origin) if spell else None
        tokens = self._sequences(pieces, self._lanes.codes(), self._lexicon.terms.table(), origin)
        return Analysis(tokens, {} if fates is None else self._losses(fates, tokens), written)

    def tokenize(self, chunk: Chunk, origin: Origin) -> TokenizedCorpus:
        """Give just the tokens of one chunk, at the lowest fixed cost."""
        if self._breaks:
            return super().tokenize(chunk, origin)
        lane = self._lanes.all[0]
        ids, offsets = self._splitter.split(chunk, lane.words, breaks=False)
        if len(lane.words) > (known := len(lane.codes.values)):
            self._learn(lane, lane.words.table(known))
        ends = np.zeros(len(offsets), np.int64)
        n = remap(ids, offsets, lane.codes.values, 0, ids, 0, ends[1:])
        return TokenizedCorpus.from_ids(ids[:n], ends, self._lexicon.terms.table(), origin)

    def locate(self, text: str) -> tuple[list[str], Array]:
        """Give the terms of one text, and a row with the start and stop of each."""
        lane, origin = self._lanes.all[0], Origin()
        ids, spans = self._splitter.locate(text, lane.words, breaks=self._breaks)
        self._learn(lane, lane.words.table(len(lane.codes)))
        piece = Piece(lane, ids, np.array([0, len(ids)]))
        self._drop_phrases([piece])
        terms = self._sequences(
            deque([piece]), self._lanes.codes(), self._lexicon.terms.table(), origin
        )
        # With each word spelt as its position, an n-gram is spelt as the positions of its words.
        places = np.arange(len(ids), dtype=np.int32)
        codes = {lane: _recoded(lane.codes.values[ids], places)}
        table = StringTable.from_list(list(map(str, range(len(ids)))))
        spelt = self._sequences(deque([piece._replace(ids=places)]), codes, table, origin)[0]
        firsts = np.array([gram.partition(" ")[0] for gram in spelt], np.int64)
        lasts = np.array([gram.rpartition(" ")[2] for gram in spelt], np.int64)
        starts = spans[firsts, 0]
        return terms[0], np.stack([starts, np.maximum(spans[lasts, 1], starts)], axis=1)

    def _learn(self, lane: Lane, words: StringTable, n_jobs: int | None = 1) -> None:
        forms, codes, fates = self._lexicon.add(words, n_jobs)
        if self._high > 1:
            codes = np.where(self._splitter.are_pairs(words), pair_code(codes), codes)
        if self._can_empty:
            lane.fates.extend(fates)
        if self._phrases is not None:
            spelt = self._lexicon.forms.table().take(forms)
            lane.phrase_parts.extend(self._phrases.words.find(spelt))
        lane.codes.extend(codes)

    def _drop_phrases(self, pieces: Iterable[Piece]) -> None:
        if self._phrases is None:
            return
        for lane, ids, offsets in pieces:
            blank = int(lane.words.find(_BLANK)[0])
            self._phrases.blank_out(ids, offsets, lane.phrase_parts.values, blank)

    def _sequences(
        self, pieces: deque[Piece], codes: Mapping[Lane, Array], table: StringTable, origin: Origin
    ) -> TokenizedCorpus:
        """Put each word's code, a position in `table`, in its place, and form the n-grams."""
        if self._high == 1:
            return TokenizedCorpus.from_ids(*join(pieces, codes, origin.n_jobs), table, origin)
        stems = TokenizedCorpus.from_ids(
            *join(pieces, codes, origin.n_jobs, -(1 << 31)), table, origin
        )
        return form_ngrams(_lean(stems), self._low, self._high)

    def _spell(self, pieces: deque[Piece], origin: Origin) -> TokenizedCorpus:
        """Give the same tokens, each in its written form in place of its term."""
        for lane in self._lanes.all:
            known = len(lane.written)
            words = lane.words.table(known)
            if not callable(self._settings.analyzer):
                words = words.apply(self._settings.form.written)
            lane.written.extend(_recoded(lane.codes.values[known:], self._written.add(words)))
        codes = {lane: lane.written.values for lane in self._lanes.all}
        return self._sequences(pieces, codes, self._written.table(), origin)

    def _fates_of_documents(self, pieces: Iterable[Piece]) -> Array:
        parts = [np.empty(0, np.uint8)]
        for lane, ids, offsets in pieces:
            parts.append(np.empty(len(offsets) - 1, np.uint8))
            best_fates(ids, offsets, lane.fates.values, KEPT, parts[-1])
        return np.concatenate(parts)

    def _losses(self, fates: Array, tokens: TokenizedCorpus) -> dict[str, int]:
        counts = np.bincount(fates[np.diff(tokens.offsets) == 0], minlength=len(FATES)).tolist()
        losses = dict(zip(FATES[1:KEPT], counts[1:KEPT], strict=True))
        # Words that are kept can still go, as part of a phrase or for want of an n-gram.
        cause = "ngram_range" if self._low > 1 else "stop_words"
        losses[cause] = losses.get(cause, 0) + counts[KEPT]
        return losses


def _lean(stems: TokenizedCorpus) -> TokenizedCorpus:
    """Cut the table down if it dwarfs the tokens, since n-grams cost some time for each term."""
    codes = stems.ids
    if len(stems.table) <= 4 * len(codes):
        return stems
    terms = np.where(codes < GAP, pair_code(codes), codes).clip(0)
    used, ids = np.unique(terms, return_inverse=True)
    return stems.from_ids(_recoded(codes, ids), stems.offsets, stems.table.take(used), stems.origin)


def _recoded(codes: Array, ids: Array) -> Array:
    """Put other ids in place of the terms, and keep what marks a gap or a pair."""
    dropped = (codes == GAP) | (codes == pair_code(np.array(GAP)))
    return np.where(dropped, codes, np.where(codes < GAP, pair_code(ids), ids)).astype(np.int32)
