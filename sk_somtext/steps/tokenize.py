"""Step 1: StemmingTokenizer."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Self

import numpy as np
from sklearn.utils import Tags

from .._utils.parameters import Snapshot, defaults_of
from .._utils.types import Array, Documents, State
from ..data.corpus import TokenizedCorpus
from ..text._analyzer import Analyzer
from ..text._documents import warning_of_file_names
from ..text._settings import Preprocessor, Splitting, check_settings
from ..text._stemmers import Algorithm
from ._fitting import warn_if_emptied
from .text_estimator import SINCE_FORMAT_2, TextEstimator


class StemmingTokenizer(TextEstimator):
    """Turn documents into their stems, in any language.

    It splits the text into words, normalises them, drops stop words and short words, stems the
    others, and forms n-grams. It learns nothing, so it needs no ``fit``.

    Parameters
    ----------
    language : str, default="english"
        A name in English or an ISO 639-1 code, in any letter case, with or without a region.
    stemmer : {"auto", "snowball", "porter", "lancaster", "somlib"}, callable or None, \
default="auto"
        ``"auto"`` is Snowball for the language, or no stemmer where Snowball has none.
        ``"somlib"`` takes off one of -ing, -ed and -s, if three letters remain. A callable gets
        each distinct word once. A word whose stem would be empty stays whole.
    stop_words : str or iterable of str, default=None
        A language, or the words to drop. They are matched before stemming. An entry of several
        words drops just that sequence.
    ngram_range : (int, int), default=(1, 1)
        The shortest and the longest run of stems that makes a term, up to 16. An n-gram spans no
        dropped word, no sentence or clause mark and no blank line.
    lowercase : bool, default=True
        Whether to fold letter case.
    strip_accents : bool, default=False
        Whether to remove the accents of Latin and Greek letters.
    min_length : int, default=1
        Words of fewer characters are dropped, before stemming.
    token_pattern : str, default=None
        A regular expression that matches a word, in place of the built-in rule.
    tokenizer : callable, default=None
        A function from a text to its words, in place of the built-in rule. Like
        ``token_pattern``, it sees lower-cased text.
    encoding : str, default="utf-8"
        The encoding of documents that are given as bytes or files, unless they start with a byte
        order mark. ``"auto"`` has charset-normalizer guess it for each.
    n_jobs : int, default=None
        The number of threads, here and in the steps that count the tokens. ``None`` is one,
        unless ``joblib.parallel_config`` says otherwise, and -1 is all cores.
    verbose : bool, default=False
        Whether to show a progress bar.
    analyzer : {"word", "char", "char_wb"} or callable, default="word"
        ``"char"`` gives the character n-grams of the text, and ``"char_wb"`` those of each word
        between spaces. A function gives a document's terms, which are taken as they are. The
        options for words, such as ``stop_words``, are then errors.
    preprocessor : callable or list of callable, default=None
        Functions from text to text, run first; see :mod:`sk_somtext.text`. Letter case is still
        folded afterwards.
    numbers : bool, default=True
        With False, words that hold a digit and no letter are dropped.
    unstemmed : iterable of str, default=None
        Words to leave whole, such as "engineering" to keep it apart from "engine".
    synonyms : mapping of str to str, default=None
        Each word, and every word of its stem, counts as the word that it maps to.
    edition : int, default=None
        The edition of the text rules and stop lists; by default the newest. Give an earlier one to
        match the terms that an earlier release made: 1 is that of release 0.1.
    decode_error : {"strict", "replace", "ignore"}, default="strict"
        What to do with bytes that are not in ``encoding``.

    See Also
    --------
    SomlibVectorizer : All five steps as one estimator.

    Examples
    --------
    >>> from sk_somtext import StemmingTokenizer
    >>> StemmingTokenizer().transform(["The dog's running", "Dogs ran"])
    TokenizedCorpus of 2 documents, 5 tokens
      0: ['the', 'dog', 'run']
      1: ['dog', 'ran']
    >>> german = StemmingTokenizer("de", stop_words="de", ngram_range=(1, 2))
    >>> german.transform(["die roten Häuser"])[0]
    ['rot', 'haus', 'rot haus']
    """

    _state: Analyzer | None = None
    _before_fit: tuple[Snapshot, Analyzer] | None = None  # never saved

    def __init__(  # noqa: PLR0917
        self,
        language: str = "english",
        stemmer: Algorithm = "auto",
        stop_words: str | Iterable[str] | None = None,
        ngram_range: tuple[int, int] = (1, 1),
        lowercase: bool = True,
        strip_accents: bool = False,
        min_length: int = 1,
        token_pattern: str | None = None,
        tokenizer: Splitting | None = None,
        encoding: str = "utf-8",
        n_jobs: int | None = None,
        verbose: bool = False,
        *,
        analyzer: str | Splitting = "word",
        preprocessor: Preprocessor | Sequence[Preprocessor] | None = None,
        numbers: bool = True,
        unstemmed: Iterable[str] | None = None,
        synonyms: Mapping[str, str] | None = None,
        edition: int | None = None,
        decode_error: str = "strict",
    ) -> None:
        self.language = language
        self.stemmer = stemmer
        self.stop_words = stop_words
        self.ngram_range = ngram_range
        self.lowercase = lowercase
        self.strip_accents = strip_accents
        self.min_length = min_length
        self.token_pattern = token_pattern
        self.tokenizer = tokenizer
        self.encoding = encoding
        self.n_jobs = n_jobs
        self.verbose = verbose
        self.analyzer = analyzer
        self.preprocessor = preprocessor
        self.numbers = numbers
        self.unstemmed = unstemmed
        self.synonyms = synonyms
        self.edition = edition
        self.decode_error = decode_error

    def fit(self, X: Documents, y: object = None) -> Self:
        """Check the parameters, and hold them until the next fit. The documents are not read.

        Parameters
        ----------
        X : iterable of str, bytes, os.PathLike or open files
            The documents.
        y : None
            Ignored.

        Returns
        -------
        self
        """
        analyzer = self._new_analyzer()
        analyzer.prepare()
        analyzer.read(X)
        return self._adopt(analyzer)

    def transform(self, X: Documents) -> TokenizedCorpus:
        """Tokenise documents.

        Parameters
        ----------
        X : iterable of str, bytes, os.PathLike or open files
            A list, generator, array, column or one-column frame. A path is read as a file.
            ``None``, NaN and NA are empty documents.

        Returns
        -------
        TokenizedCorpus
            The terms of each document.
        """
        return self._tokenize(self._analyzer(), X)

    def fit_transform(self, X: Documents, y: object = None) -> TokenizedCorpus:  # type: ignore[override]
        """Tokenise documents, and warn if more than 5% of them lose all of their words."""
        analyzer = self._new_analyzer()
        analysis = analyzer.analyse(warning_of_file_names(self._read(analyzer, X)), self.n_jobs)
        warn_if_emptied(analysis.losses, len(analysis.tokens))
        self._adopt(analyzer)
        return analysis.tokens

    def get_feature_names_out(self, input_features: object = None) -> Array:
        """Name the one column of the output ``"tokens"``."""
        return np.array(["tokens"], dtype=object)

    def _analyzer(self) -> Analyzer:
        if self._state is not None:
            self._check_unchanged()
            return self._state
        if self._before_fit is None or not self._before_fit[0].holds(self):
            analyzer = self._new_analyzer()
            self._before_fit = Snapshot(self), analyzer
        return self._before_fit[1]

    def _save(self) -> State:
        assert self._state is not None
        return self._save_analyzer(self._state)

    def _restore(self, fields: State) -> Analyzer:
        return self._restore_analyzer(fields)

    @classmethod
    def _migrate(cls, state: State, version: int) -> State:
        # Format 1 does not say whether a tokenizer was fitted, so a sound one is taken to be.
        fields = cls._migrate_analyzer(state)
        try:
            check_settings({**defaults_of(cls), **state, **SINCE_FORMAT_2})
        except ValueError:
            return {**state, "fitted": None}
        return {**state, "fitted": fields}

    def __getstate__(self) -> State:
        state = super().__getstate__()
        state.pop("_before_fit", None)
        return state

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        return tags
