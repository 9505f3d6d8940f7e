"""What StemmingTokenizer and SomlibVectorizer do with the parameters that they share."""

import warnings
from abc import abstractmethod
from collections.abc import Iterator, Sequence

from sklearn.utils import Tags

from .._utils.base import Transformer, for_text
from .._utils.checks import check_flag, check_n_jobs, make_lasting
from .._utils.parameters import Snapshot
from .._utils.types import Document, Documents, State
from ..data.corpus import Origin, TokenizedCorpus
from ..text._analyzer import Analyzer
from ..text._documents import Chunk, Decoding
from ..text._rules import EDITION
from ..text._settings import PARAMETERS, check_same, check_settings, warn_of_languages
from ..text._stemmers import installed_version, package_of
from ..text._stop_words import warn_of_long_entries
from ..text.stop_lists import entries_of
from .hooks import Hook

# scikit-learn's vectorizers call these methods, so subclasses override them. Each has a parameter.
_HOOKS = {
    "build_analyzer": "analyzer",
    "build_preprocessor": "preprocessor",
    "build_tokenizer": "tokenizer",
    "get_stop_words": "stop_words",
}
SINCE_FORMAT_2 = {
    "analyzer": "word", "preprocessor": None, "numbers": True, "unstemmed": None, "synonyms": None,
    "edition": None,
}  # fmt: skip


class TextEstimator(Transformer):
    """An estimator that has the tokenizer's parameters, and hands them to an analyzer."""

    encoding: str
    decode_error: str
    n_jobs: int | None
    verbose: bool
    # What a subclass saved in format 1 has of its own, under names that are now parameters.
    _not_settings: Sequence[str] = ()

    def build_analyzer(self) -> Hook[list[str]]:
        """Give the function from a document to its terms."""
        return Hook("terms", self._analyzer(), self._decoding())

    def build_preprocessor(self) -> Hook[str]:
        """Give the function that applies ``preprocessor``, ``lowercase`` and ``strip_accents``."""
        return Hook("prepared", self._analyzer(), self._decoding())

    def build_tokenizer(self) -> Hook[list[str]]:
        """Give the function from a text to its words, before any is dropped or stemmed."""
        return Hook("words", self._analyzer(), self._decoding())

    def get_stop_words(self) -> frozenset[str] | None:
        """Give the stop words, or None if there are none."""
        settings = self._analyzer().settings
        words = settings.stop_words
        return entries_of(words, settings.edition) if isinstance(words, str) else words

    def token_spans(self, text: Document) -> list[tuple[int, int, str]]:
        """Find where each term of a text stands.

        Parameters
        ----------
        text : str, bytes, os.PathLike or open file
            One document.

        Returns
        -------
        list of (int, int, str)
            The start, the stop and the term of each token, in the order of ``build_analyzer()``.
            They count characters of the text as given or, with a ``preprocessor``, as that leaves
            it. A word that a user's function made up, and the text lacks, has an empty span.
        """
        analyzer = self._analyzer()
        return analyzer.spans(analyzer.text_of(text, self._decoding()))

    @abstractmethod
    def _analyzer(self) -> Analyzer:
        """Give the analyzer of the last fit or, if there was none, one for the parameters."""

    def _new_analyzer(self, tokens: Origin | None = None) -> Analyzer:
        """Check the parameters, for the newest text rules or those that `tokens` were made by."""
        make_lasting(self, "stop_words", "unstemmed")
        edition = tokens.settings["edition"] if tokens and tokens.settings else EDITION
        settings = check_settings(vars(self), edition)
        self._decoding().check()
        check_n_jobs(self.n_jobs)
        if not isinstance(self.verbose, int):
            check_flag("verbose", self.verbose)
        warn_of_languages(settings.stop_words)
        warn_of_long_entries(settings)
        for hook, parameter in _HOOKS.items():
            if getattr(type(self), hook) is not getattr(TextEstimator, hook):
                warnings.warn(
                    f"{type(self).__name__} overrides {hook}, which fit and transform never call. "
                    f"Use the parameter {parameter} instead.",
                    stacklevel=2,
                )
        return Analyzer(settings)

    def _decoding(self) -> Decoding:
        return Decoding(self.encoding, self.decode_error)

    def _read(self, analyzer: Analyzer, X: Documents) -> Iterator[Chunk]:
        return analyzer.read(X, self._decoding(), verbose=self.verbose)

    def _tokenize(self, analyzer: Analyzer, X: Documents) -> TokenizedCorpus:
        if type(X) is list and len(X) == 1 and type(X[0]) is str and not self.verbose:
            return analyzer.tokenize(Chunk(X, len(X[0])))
        return analyzer.analyse(self._read(analyzer, X), self.n_jobs).tokens

    def _altered(self, then: Snapshot) -> list[str]:
        names = then.changed(self)
        if not set(names).isdisjoint(PARAMETERS):  # "en" is "english", and a set may be a list
            try:
                old, new = (check_settings(given)._asdict() for given in (then.values, vars(self)))
            except ValueError:
                return names
            # The stemmer follows the language, and has changed only if its own parameter has.
            names = [name for name in names if name not in PARAMETERS or old[name] != new[name]]
        return names

    def _save_analyzer(self, analyzer: Analyzer) -> State:
        return save_analyzer(analyzer)

    def _restore_analyzer(self, fields: State) -> Analyzer:
        assert self._fitted_with is not None
        unset = {name: SINCE_FORMAT_2[name] for name in self._not_settings}
        parameters = self._fitted_with.values | (unset if fields["edition"] == 1 else {})
        return restore_analyzer(self, parameters, fields)

    @staticmethod
    def _migrate_analyzer(state: State) -> State:
        """Take what format 1 says of the analyzer out of `state`."""
        if names := [name for name in SINCE_FORMAT_2 if name in state]:
            state["_not_settings"] = names
        return {"edition": 1, "stemmer_version": state.pop("_stemmer_version", (None, None))[1]}

    def __sklearn_tags__(self) -> Tags:
        return for_text(super().__sklearn_tags__())


def analyzer_of(estimator: TextEstimator) -> Analyzer:
    """Give the analyzer that an estimator reads text with."""
    return estimator._analyzer()  # noqa: SLF001


def save_analyzer(analyzer: Analyzer) -> State:
    """Name what the terms depend on besides the parameters: the text rules and the stemmer."""
    package = package_of(analyzer.settings.stemmer)
    version = package and (analyzer.stemmed_with or installed_version(package))
    return {"edition": analyzer.settings.edition, "stemmer_version": version}


def restore_analyzer(owner: object, parameters: State, fields: State) -> Analyzer:
    """Undo `save_analyzer`, and warn if the stemmer is of another version now."""
    settings = check_settings(parameters, fields["edition"])
    package, version = package_of(settings.stemmer), fields["stemmer_version"]
    if package is None or version in (None, installed_version(package)):
        return Analyzer(settings)
    warnings.warn(
        f"This {type(owner).__name__} was saved with the stemmer of {package} {version}, and "
        f"is being loaded with {package} {installed_version(package)}. Some stems may "
        f"differ, and then miss the vocabulary. Fit again, or install {package}=={version}.",
        stacklevel=4,
    )
    return Analyzer(settings, version)


def check_tokens(analyzer: Analyzer, tokens: TokenizedCorpus) -> None:
    """Require tokens that `analyzer` would have made, as far as they say how they were made."""
    remedy = "Give both estimators the same settings, or pass the text itself."
    theirs, ours = tokens.origin.settings, analyzer.origin.settings
    check_same(theirs, ours, "This TokenizedCorpus was made", remedy)
