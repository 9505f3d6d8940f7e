"""Text to tokens by one set of settings: the door to this package."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, compress, islice

import numpy as np

from .._utils.types import Array, Document, Documents
from ..data.corpus import Origin, TokenizedCorpus
from ..data.strings import StringIndex, StringTable
from ._documents import Chunk, Decoding, read_chunks
from ._engine import Analysis, Engine
from ._grams import TextGramEngine, WordGramEngine
from ._settings import Settings
from ._splitting import splitter_of
from ._words import WordEngine

# Small inputs share an engine, and so skip the words that it knows, until it knows this many.
_MEMORY = 1 << 17
_SMALL = 1 << 16
_UTF8 = Decoding()
_LETTER = re.compile(r"[^\W_]")


def _have_letters(documents: list[str]) -> Array:
    """Tell which documents are text with a letter or a digit."""
    try:
        return np.fromiter(map(bool, map(_LETTER.search, documents)), bool, len(documents))
    except TypeError:  # some are objects for a user's function
        return _have_letters([text if isinstance(text, str) else "" for text in documents])


class Analyzer:
    """Tokenises by `settings`. Any number of threads may use it, and an error does it no harm.

    With `remembers_all` it works on no word twice, however many there are, as a stream should not.
    """

    def __init__(
        self, settings: Settings, stemmed_with: str | None = None, *, remembers_all: bool = False
    ) -> None:
        self.settings, self._remembers_all = settings, remembers_all
        self.stemmed_with = stemmed_with  # the stemmer's version at fit, if it was another
        self.origin = Origin(settings.describe(), settings.functions)  # for tokens to remember
        self._any_kind = bool(settings.preprocessor) or callable(settings.analyzer)
        self._idle: list[Engine] = []  # an engine is put back only after it has done its job
        self._last_source: object = None

    def copy(self, *, remembers_all: bool = False) -> "Analyzer":
        """Make an analyzer of the same settings that has met no word."""
        return Analyzer(self.settings, self.stemmed_with, remembers_all=remembers_all)

    def _new_engine(self) -> Engine:
        if self.settings.analyzer == "char":
            return TextGramEngine(self.settings)
        if self.settings.analyzer == "char_wb":
            return WordGramEngine(self.settings)
        return WordEngine(self.settings)

    def _take_engine(self) -> Engine:
        try:
            return self._idle.pop()
        except IndexError:
            return self._new_engine()

    def _put_back(self, engine: Engine) -> None:
        if self._remembers_all or len(engine) < _MEMORY:
            self._idle.append(engine)

    def remembers(self, terms: StringTable) -> bool:
        """Tell whether later small inputs are likely to number their terms as `terms` does."""
        return terms.source is not None and terms.source is self._last_source

    def prepare(self) -> None:
        """Raise the errors that only the stop list and the other lists of words can show."""
        self._put_back(self._take_engine())

    def read(
        self, X: Documents, decoding: Decoding = _UTF8, *, verbose: bool = False
    ) -> Iterator[Chunk]:
        """Read documents, of any kind that these settings can take."""
        return read_chunks(X, decoding, verbose=verbose, any_kind=self._any_kind)

    def analyse(
        self, chunks: Iterable[Chunk], n_jobs: int | None = None, *, spell: bool = False
    ) -> Analysis:
        """Tokenise the documents of all `chunks`. With `spell`, give their written forms too."""
        letters: list[Array] = []
        is_users = self.settings.preprocessor or self.settings.splits_by
        chunks = self._noting_letters(chunks, letters) if is_users else iter(chunks)
        first = list(islice(chunks, 2))
        is_small = len(first) == 1 and first[0].size < _SMALL and not spell
        reuse = is_small or self._remembers_all
        engine = self._take_engine() if reuse else self._new_engine()
        origin = self.origin if n_jobs is None else self.origin._replace(n_jobs=n_jobs)
        analysis = engine.analyse(chain(first, chunks), origin, spell=spell)
        if reuse:
            self._last_source = analysis.tokens.table.source
            self._put_back(engine)
        return self._with_users_losses(analysis, np.hstack(letters)) if letters else analysis

    def _noting_letters(self, chunks: Iterable[Chunk], letters: list[Array]) -> Iterator[Chunk]:
        """Preprocess chunks, and note which documents have letters, and which have lost them."""
        for given in chunks:
            chunk = self.preprocess_chunk(given) if self.settings.preprocessor else given
            kept = _have_letters(chunk.texts())
            lost = ~kept
            if lost.any():
                lost[~kept] = _have_letters(list(compress(given.texts(), lost.tolist())))
            letters.append(np.array([kept, lost]))
            yield chunk

    def _with_users_losses(self, analysis: Analysis, letters: Array) -> Analysis:
        """Add the documents that had letters, and that a user's function or pattern emptied."""
        offsets, losses = analysis.tokens.offsets, analysis.losses
        kept, lost = letters[:, offsets[1:] == offsets[:-1]].sum(axis=1).tolist()
        if name := self.settings.splits_by:
            losses = losses | {name: max(kept - sum(losses.values()), 0)}
        return analysis._replace(losses=losses | {"preprocessor": lost})

    def tokenize(self, chunk: Chunk) -> TokenizedCorpus:
        """Give just the tokens of one chunk. This is the quick way for a query."""
        if chunk.size >= _SMALL:
            return self.analyse([chunk]).tokens
        chunk = self.preprocess_chunk(chunk) if self.settings.preprocessor else chunk
        engine = self._take_engine()
        tokens = engine.tokenize(chunk, self.origin)
        self._last_source = tokens.table.source
        self._put_back(engine)
        return tokens

    def preprocess_chunk(self, chunk: Chunk) -> Chunk:
        """Apply the user's preprocessors to each document."""
        return Chunk(list(map(self.preprocess, chunk.texts())), chunk.size)

    def preprocess(self, text: str) -> str:
        """Apply the user's preprocessors."""
        for function in self.settings.preprocessor:
            text = function(text)
            if not isinstance(text, str):
                raise TypeError(f"preprocessor must return a str, not a {type(text).__name__}.")
        return text

    def prepared(self, document: Document, decoding: Decoding = _UTF8) -> str:
        """Apply the user's preprocessors, and then lower the case and strip accents if so set."""
        text = self.text_of(document, decoding)
        return text if callable(self.settings.analyzer) else self.settings.form.preprocessed(text)

    def text_of(self, document: Document, decoding: Decoding = _UTF8) -> str:
        """Read and preprocess one document."""
        return self.preprocess(next(self.read([document], decoding)).texts()[0])

    def terms(self, document: Document, decoding: Decoding = _UTF8) -> list[str]:
        """Give the terms of one document."""
        if type(document) is str:
            return self.tokenize(Chunk([document], len(document)))[0]
        return self.tokenize(next(self.read([document], decoding)))[0]

    def words(self, document: Document, decoding: Decoding = _UTF8) -> list[str]:
        """Give the words of a document, before anything is done to them."""
        index = StringIndex()
        chunk = next(read_chunks([document], decoding))
        ids, _ = splitter_of(self.settings).split(chunk, index, breaks=False)
        return index.table().take(ids).tolist()

    def spans(self, text: str) -> list[tuple[int, int, str]]:
        """Give the start, stop and term of each token of a text that is preprocessed already."""
        engine = self._take_engine()
        terms, spans = engine.locate(text)
        self._put_back(engine)
        return list(zip(*spans.T.tolist(), terms, strict=True))
