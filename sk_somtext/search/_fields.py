"""Text to the three kinds of term that an index holds."""

from collections.abc import Iterable
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from .._utils.spans import Growing, take_spans
from .._utils.types import Array
from ..data.corpus import TokenizedCorpus
from ..data.strings import StringIndex, StringTable
from ..text._analyzer import Analyzer
from ..text._documents import Chunk
from ..text._grams import Cutter, pad
from ..text._lanes import Lane, Lanes, join
from ..text._languages import CODES
from ..text._lexicon import Lexicon
from ..text._splitting import splitter_of
from ..text._stop_words import prepare_stop_list
from ..text.stop_lists import entries_of, has_list

# WORDS has the terms of all but the stop words. STOPS has every token with the term of a stop
# word, and lengths that count all tokens. GRAMS has the subwords.
FIELDS = WORDS, STOPS, GRAMS = range(3)

_CUTTER = Cutter((4, 4), whole=True)


class Field(NamedTuple):
    """Documents whose tokens stand for `terms` by `term_of`, in which -1 is none."""

    tokens: TokenizedCorpus
    term_of: Array
    terms: StringTable

    @classmethod
    def of(cls, tokens: TokenizedCorpus) -> "Field":
        """Take each token as a term."""
        return cls(tokens, np.arange(len(tokens.table), dtype=np.int32), tokens.table)


def cut_subwords(words: TokenizedCorpus) -> TokenizedCorpus:
    """Put each word's padded 4-grams in its place."""
    words, index = words.lean(), StringIndex()
    ids, starts = take_spans(*_CUTTER.cut(pad(words.table), index), words.ids)
    return TokenizedCorpus.from_ids(ids, starts[words.offsets], index.table())


class Reader:
    """Tokenises as `given` does, but for the stop words, which it sets apart.

    With `own_stop_words` they are those of `given`, even if it has none, and else the language's.
    """

    def __init__(self, given: Analyzer, *, own_stop_words: bool, subwords: bool) -> None:
        settings = given.settings
        if not own_stop_words and settings.analyzer == "word":
            has_stop_words = has_list(CODES[settings.language])
            settings = settings._replace(stop_words=settings.language if has_stop_words else None)
        unstemmed = settings._replace(stemmer=None, unstemmed=(), synonyms=(), ngram_range=(1, 1))
        self.subwords = subwords
        self.content = Analyzer(settings, given.stemmed_with)
        self.everything = Analyzer(settings._replace(stop_words=None))
        self.unstemmed = Analyzer(unstemmed)
        self._stop_list = prepare_stop_list(settings)
        # Where a word's neighbours have no say in its term, one pass over the text is enough.
        self._goes_by_word = (
            settings.analyzer == "word"
            and settings.ngram_range == (1, 1)
            and not (self._stop_list and self._stop_list.phrases)
        )

    @cached_property
    def _stop_terms(self) -> StringTable:
        settings = self.everything.settings._replace(preprocessor=())
        if not (words := self.content.settings.stop_words):
            return StringTable.from_list([])
        entries = entries_of(words, settings.edition) if isinstance(words, str) else words
        return Analyzer(settings).analyse([Chunk(sorted(entries))]).tokens.compact().table

    def fields(self, chunks: Iterable[Chunk], n_jobs: int | None) -> list[Field]:
        """Give the FIELDS of documents, less GRAMS if there are no subwords."""
        if self._goes_by_word:
            return self._in_one_pass(chunks, n_jobs)
        chunks = list(chunks)
        content = everything = self.content.analyse(chunks, n_jobs).tokens.lean()
        if self._stop_list:
            everything = self.everything.analyse(chunks, n_jobs).tokens.lean()
        fields = [Field.of(content), self._stops(Field.of(everything))]
        if self.subwords:
            fields.append(Field.of(cut_subwords(self.unstemmed.analyse(chunks, n_jobs).tokens)))
        return fields

    def _in_one_pass(self, chunks: Iterable[Chunk], n_jobs: int | None) -> list[Field]:
        """Split the text into words as they are written, and work out each distinct one twice."""
        settings, lanes, words = self.content.settings, Lanes(), StringIndex()
        stems, forms = Lexicon(self.everything.settings), Lexicon(self.unstemmed.settings)
        stem_of, form_of = Growing(np.int32), Growing(np.int32)  # a stop word has no form

        def learn(lane: Lane, new: StringTable, n_jobs: int | None) -> None:
            ids = words.add(new)
            if len(new := words.table(len(stem_of))):
                stem_of.extend(stems.add(new, n_jobs)[1])
                form_of.extend(forms.add(new)[1])
            lane.codes.extend(np.where(stem_of.values[ids] < 0, -1, ids))

        if settings.preprocessor:
            chunks = map(self.content.preprocess_chunk, chunks)
        split = partial(splitter_of(settings).split, breaks=False)
        pieces = lanes.split(chunks, split, learn, n_jobs if settings.uses_word_rule else 1)
        tokens = TokenizedCorpus.from_ids(*join(pieces, lanes.codes(), n_jobs), words.table())
        everything = Field(tokens, stem_of.values, stems.terms.table())
        content = everything._replace(term_of=np.where(form_of.values < 0, -1, stem_of.values))
        fields = [content, self._stops(everything)]
        if self.subwords:
            fields.append(Field.of(cut_subwords(tokens.remap(form_of.values, forms.terms.table()))))
        return fields

    def _stops(self, everything: Field) -> Field:
        tokens, term_of, terms = everything
        places = np.append(self._stop_terms.find(terms), np.int32(-1))
        return Field(tokens, places[term_of], self._stop_terms)
