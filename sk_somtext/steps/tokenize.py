"""Step 1: StemmingTokenizer."""

import warnings
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any, Self

import numpy as np
from sklearn.utils import Tags

from .._utils.legacy import TextTransformer
from .._utils.types import Array
from ..data.corpus import TokenizedCorpus
from ..data.statistics import Tally, TermStatistics
from ..text._analyzer import Analyzer
from ..text._documents import read_chunks
from ..text._languages import language_name
from ..text._settings import check_same, check_settings
from ..text._stemmers import choose_algorithm, installed_version, package_of
from ..text._stop_words import stop_list
from ._stream import count_chunks


class Tokenizing(TextTransformer):
    """An estimator with the tokenizer's parameters. It notices a change of stemmer on loading."""

    def _tokenize(self, X: Any) -> TokenizedCorpus:
        analyzer = Analyzer(check_settings(self), self.n_jobs)
        return analyzer.analyse(read_chunks(X, self.encoding, self.verbose))

    def _count(self, X: Any) -> tuple[TermStatistics, TokenizedCorpus]:
        """Count all terms, a batch at a time. Also gives the tokens of a sample."""
        analyzer, tally = Analyzer(check_settings(self), self.n_jobs), Tally()
        sample = count_chunks(read_chunks(X, self.encoding, self.verbose), analyzer, tally)
        return tally.statistics(), sample

    def _check_tokens(self, corpus: TokenizedCorpus) -> None:
        remedy = "Give both estimators the same settings, or pass the text itself."
        ours = check_settings(self).describe()
        check_same(corpus._settings, ours, "This TokenizedCorpus was made", remedy)

    def _forget_stemmer(self) -> None:
        """Let the installed stemmer count as the one that the model was fitted with."""
        self.__dict__.pop("_stemmer_version", None)

    def __getstate__(self) -> dict[str, Any]:
        state = super().__getstate__()
        with suppress(ValueError):  # a wrong parameter is for `fit` to report
            language = language_name(self.language, "language")
            if package := package_of(choose_algorithm(self.stemmer, language)):
                state.setdefault("_stemmer_version", [package, installed_version(package)])
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        package, version = state.get("_stemmer_version", (None, None))
        if package is None or installed_version(package) == version:
            self._forget_stemmer()
            return
        warnings.warn(
            f"This {type(self).__name__} was saved with the stemmer of {package} {version}, and "
            f"is being loaded with {package} {installed_version(package)}. Some stems may "
            f"differ, and then miss the vocabulary. Fit again, or install {package}=={version}.",
            stacklevel=2,
        )


class StemmingTokenizer(Tokenizing):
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
        The encoding of documents that are given as bytes or paths.
    n_jobs : int, default=None
        The number of threads, here and in the steps that count the tokens. ``None`` is one,
        unless ``joblib.parallel_config`` says otherwise, and -1 is all cores.
    verbose : bool, default=False
        Whether to show a progress bar.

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

    def __init__(
        self,
        language: str = "english",
        stemmer: str | Callable[[str], str] | None = "auto",
        stop_words: str | Iterable[str] | None = None,
        ngram_range: tuple[int, int] = (1, 1),
        lowercase: bool = True,
        strip_accents: bool = False,
        min_length: int = 1,
        token_pattern: str | None = None,
        tokenizer: Callable[[str], Iterable[str]] | None = None,
        encoding: str = "utf-8",
        n_jobs: int | None = None,
        verbose: bool = False,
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

    def fit(self, X: Any, y: Any = None) -> Self:
        """Check the parameters. The documents are not read.

        Parameters
        ----------
        X : iterable of str, bytes or os.PathLike
            The documents.
        y : None
            Ignored.

        Returns
        -------
        self
        """
        stop_list(check_settings(self))
        read_chunks(X, self.encoding, verbose=False)
        self._forget_stemmer()
        return self

    def transform(self, X: Any) -> TokenizedCorpus:
        """Tokenise documents.

        Parameters
        ----------
        X : iterable of str, bytes or os.PathLike
            A list, generator, array, column or one-column frame. A path is read as a file.
            ``None``, NaN and NA are empty documents.

        Returns
        -------
        TokenizedCorpus
            The terms of each document.
        """
        return self._tokenize(X)

    def fit_transform(self, X: Any, y: Any = None) -> TokenizedCorpus:
        """Tokenise documents, as :meth:`transform` does."""
        tokens = self._tokenize(X)
        self._forget_stemmer()
        return tokens

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """Name the one column of the output ``"tokens"``."""
        return np.array(["tokens"], dtype=object)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        return tags
