"""What becomes of each distinct word: its normal form, and then its term or its reason to go."""

import math
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from .._kernels import kinds as kind
from .._utils.spans import Growing, slices
from .._utils.threads import map_threads
from .._utils.types import Array
from ..data.strings import StringIndex, StringTable
from ._characters import kinds_table
from ._documents import Chunk
from ._ngrams import GAP
from ._normal_forms import Rewriter
from ._settings import Settings
from ._splitting import splitter_of
from ._stemmers import is_compiled, stem, without_possessives
from ._stop_words import StopList, prepare_stop_list

# The fate of a word is its position here. A document's is the highest of its words'.
FATES = ("blank", "stop_words", "numbers", "min_length", "kept")
KEPT, _STOPPED = FATES.index("kept"), FATES.index("stop_words")
_ALL_KEPT = np.array([KEPT], np.uint8)
# Few enough words to share out among threads, and to let Ctrl-C through.
_STEM_BLOCK = 1 << 12


class Stemming:
    """From normal forms to terms, by the stemmer and the user's exceptions to it."""

    def __init__(self, settings: Settings) -> None:
        self._settings, rewrites = settings, settings.rules.for_stemmer
        self._for_stemmer = Rewriter(rewrites) if rewrites else None
        self._whole: StringTable | None = None
        self._synonyms: tuple[StringTable, StringTable] | None = None
        if settings.unstemmed and settings.stemmer is not None:
            forms = self._forms("unstemmed", settings.unstemmed)
            self._whole = StringIndex.of(without_possessives(settings.stemmer, forms)).table()
        if settings.synonyms:
            self._synonyms = self._resolve(settings.synonyms)
        self.changes_forms = settings.stemmer is not None or self._synonyms is not None

    def terms(self, forms: StringTable) -> StringTable:
        """Give the term of each form."""
        algorithm, terms = self._settings.stemmer, forms
        if algorithm is not None:
            given = forms.apply(self._as_expected) if self._for_stemmer else forms
            terms = stem(algorithm, given, is_valid=self._settings.uses_word_rule)
        if self._whole is not None:
            bare = without_possessives(algorithm, forms)
            chosen = (self._whole.find(bare) >= 0).nonzero()[0]
            terms = terms.replace(chosen, bare.take(chosen))
        if self._synonyms is not None:
            sources, targets = self._synonyms
            places = sources.find(terms)
            chosen = (places >= 0).nonzero()[0]
            terms = terms.replace(chosen, targets.take(places[chosen]))
        return terms

    def _as_expected(self, words: str) -> str:
        assert self._for_stemmer is not None
        return self._for_stemmer("\0" + words)[1:]  # a pattern is far quicker from a fixed start

    def _forms(self, name: str, entries: Sequence[str]) -> StringTable:
        """Give the normal form of each entry, which must be one word or one pair of letters."""
        splitter, index = splitter_of(self._settings), StringIndex()
        ids, offsets = splitter.split(Chunk(list(entries)), index, breaks=False)
        pairs = splitter.are_pairs(index.table())
        for entry, (start, stop) in zip(entries, pairwise(offsets.tolist()), strict=True):
            if stop - start != 1 and not (stop - start == 3 and pairs[ids[stop - 1]]):
                found = index.table().take(ids[start:stop]).tolist()
                raise ValueError(
                    f"{name} takes single words, but the tokenizer reads {entry!r:.80} as "
                    f"{found!r:.200}. To replace a phrase, use a preprocessor."
                )
        return self._settings.form.of_all(index.table().take(ids[offsets[1:] - 1]))

    def _resolve(self, synonyms: Sequence[tuple[str, str]]) -> tuple[StringTable, StringTable]:
        """Give the terms to replace, and the term at the end of the chain from each."""
        sides = [self.terms(self._forms("synonyms", side)) for side in zip(*synonyms, strict=True)]
        follows: dict[str, str] = {}
        for pair, source, target in zip(synonyms, *(s.tolist() for s in sides), strict=True):
            if source != target and follows.setdefault(source, target) != target:
                raise ValueError(
                    f"synonyms gives {pair[0]!r} and another word of the stem {source!r} different "
                    "synonyms. Give them the same, or list one of them in unstemmed."
                )
        for source in follows:
            chain = {source: None}
            while (target := follows[next(reversed(chain))]) in follows:
                if target in chain:
                    raise ValueError(
                        f"synonyms leads in a circle through {list(chain)!r:.200}. Map the others "
                        "to one of them, and that one to nothing."
                    )
                chain[target] = None
            follows.update(dict.fromkeys(chain, target))
        return StringTable.from_list(list(follows)), StringTable.from_list(list(follows.values()))


class Lexicon:
    """The distinct normal forms so far, each with its fate and its term, or GAP."""

    def __init__(self, settings: Settings) -> None:
        self._settings, self._form = settings, settings.form
        self._stemming = Stemming(settings)
        self.stop_list = prepare_stop_list(settings)
        self.forms = StringIndex()
        self.terms = StringIndex() if self._stemming.changes_forms else self.forms
        self._term_of_form, self._fate_of_form = Growing(np.int32), Growing(np.uint8)

    def add(self, words: StringTable, n_jobs: int | None = 1) -> tuple[Array, Array, Array]:
        """Give each word's form, term and fate. Only new forms are worked on."""
        as_they_are = callable(self._settings.analyzer)
        known = len(self.forms)
        if len(words) > _STEM_BLOCK:
            self.forms.reserve(len(words))
        form_ids = self.forms.add(words if as_they_are else self._form.of_all(words))
        if len(self.forms) > known:
            new = self.forms.table(known)
            fates = _ALL_KEPT.repeat(len(new)) if as_they_are else self._fates(new, self.stop_list)
            self._fate_of_form.extend(fates)
            self._term_of_form.extend(self._number_terms(new, (fates == KEPT).nonzero()[0], n_jobs))
        terms, fates = self._term_of_form.values[form_ids], self._fate_of_form.values[form_ids]
        if self.stop_list and len(stopped := (fates == _STOPPED).nonzero()[0]):
            spared = stopped[self.stop_list.spares(words.take(stopped))]
            if len(spared):
                forms = self.forms.table().take(form_ids[spared])
                fates[spared] = self._fates(forms, None)
                kept = (fates[spared] == KEPT).nonzero()[0]
                terms[spared[kept]] = self.terms.add(self._stemming.terms(forms.take(kept)))
        return form_ids, terms, fates

    def _fates(self, forms: StringTable, stop_list: StopList | None) -> Array:
        fates = _ALL_KEPT.repeat(len(forms))
        if self._settings.min_length > 1:
            lengths = np.fromiter(map(len, forms.tolist()), np.int64, len(forms))
            fates[lengths < self._settings.min_length] = FATES.index("min_length")
        if not self._settings.numbers:
            fates[_are_numbers(forms)] = FATES.index("numbers")
        if stop_list:
            fates[stop_list.holds(forms)] = _STOPPED
        fates[forms.empty_ones()] = FATES.index("blank")
        return fates

    def _number_terms(self, forms: StringTable, kept: Array, n_jobs: int | None) -> Array:
        if self.terms is not self.forms and len(kept) == len(forms) <= _STEM_BLOCK:
            return self.terms.add(self._stemming.terms(forms))
        terms = np.full(len(forms), GAP, np.int32)
        if self.terms is self.forms:
            terms[kept] = kept + len(self._term_of_form)
        else:
            self.terms.reserve(len(kept))
            forms = forms if len(kept) == len(forms) else forms.take(kept)
            # An even number of equal blocks, so that two threads finish together.
            n_blocks = 2 * math.ceil(len(kept) / (2 * _STEM_BLOCK)) or 1
            blocks = slices(len(kept), len(kept) // n_blocks + 1)
            parts = [StringTable(forms.data, forms.offsets[b.start : b.stop + 1]) for b in blocks]
            n_jobs = n_jobs if is_compiled(self._settings.stemmer) else 1  # others hold the GIL
            stems = map_threads(self._stemming.terms, parts, n_jobs)
            for block, found in zip(blocks, stems, strict=True):
                terms[kept[block]] = self.terms.add(found)
        return terms


def _are_numbers(forms: StringTable) -> Array:
    """Tell which forms hold a digit and no letter."""
    kinds = kinds_table().look_up(forms.text())[1]
    ends = np.cumsum((forms.used() & 0xC0) != 0x80)[forms.offsets[1:] - forms.offsets[0] - 1] - 1
    digits, letters = (
        np.diff(np.cumsum(chosen)[ends], prepend=0)
        for chosen in (kinds == kind.DIGIT, (kinds == kind.LETTER) | (kinds == kind.UNSPACED))
    )
    return (digits > 0) & (letters == 0)
