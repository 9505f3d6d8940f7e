"""Documents as a model reads them."""

import copy
from functools import cached_property
from typing import cast

from sklearn.base import BaseEstimator

from .._utils.checks import STEP_ORDER, WrongKindError
from .._utils.columns import iterate_column
from .._utils.types import Documents, MatrixLike
from ..data.corpus import TokenizedCorpus
from ..steps.text_estimator import TextEstimator, analyzer_of, check_tokens
from ..steps.tokenize import StemmingTokenizer
from ..text._analyzer import Analyzer
from ..text._documents import Decoding, copy_of_file
from ..text._settings import Settings
from .steps import Input, apply_steps, branches_of, reads, steps_of, text_or_tokens

# What has been read, by the identity of the input and its decoding. Holding the input keeps its
# identity from being used again.
Shelf = dict[tuple[int, Decoding], tuple[Input, list[str]]]


def _first_reader(steps: list[BaseEstimator], X: Input) -> tuple[BaseEstimator | None, Input]:
    """Give the first step that takes text or tokens, and what it gets."""
    for position, step in enumerate(steps):
        if reads(step):
            X = apply_steps(steps[:position], X)
            for branch in branches_of(step):
                if any(map(reads, branch.steps)):
                    return _first_reader(branch.steps, branch.input_from(X))
            return step, X
    return None, X


def tokenizer_input(model: object, documents: Input) -> tuple[BaseEstimator, Input]:
    """Give the step that tokenises for a model, or else the default, and what that gets."""
    step, X = _first_reader(list(steps_of(model)), documents)
    if isinstance(step, TextEstimator):
        if isinstance(X := text_or_tokens(step, X), TokenizedCorpus):
            check_tokens(analyzer_of(step), X)
        return step, X
    if step is not None and hasattr(step, "build_analyzer"):
        return step, X
    X = text_or_tokens(step, X)
    if step is not None and not isinstance(X, TokenizedCorpus):
        raise WrongKindError(f"This model has no tokenizer, so pass tokens. {STEP_ORDER}")
    return StemmingTokenizer(), X


class Reading:
    """Documents as the first tokenizer of a model reads them: once, and tokenised when needed.

    `texts` has been through the `preprocessor` of this package's steps. It is None for tokens, and
    for objects that only a user's analyzer understands. `settings` is None unless the terms are
    made here, by this package. Readings with one `shelf` share the text of the same input.
    `columns` names the part of a table that the documents are.
    """

    def __init__(
        self,
        model: object,
        documents: Input,
        *,
        spell: bool = True,
        shelf: Shelf | None = None,
        columns: tuple[str, ...] = (),
    ) -> None:
        self.columns = columns
        self.tokenizer, given = tokenizer_input(model, documents)
        self.settings: Settings | None = None
        self._spell, step = spell, self.tokenizer
        self._documents: list[str] | TokenizedCorpus
        if not isinstance(step, TextEstimator):
            self._documents = self._decode_elsewhere(given)
        elif isinstance(given, TokenizedCorpus):
            self._documents = given.lean()
        else:
            analyzer, shelf = analyzer_of(step), {} if shelf is None else shelf
            key = id(documents), Decoding(step.encoding, step.decode_error)
            if key not in shelf:
                chunks = analyzer.read(cast(Documents, given), key[1])
                shelf[key] = documents, [text for chunk in chunks for text in chunk.texts()]
            self.settings, texts = analyzer.settings, shelf[key][1]
            preprocess = self.settings.preprocessor
            self._documents = list(map(analyzer.preprocess, texts)) if preprocess else texts
        read = self._documents
        is_text = isinstance(read, list) and all(issubclass(t, str) for t in set(map(type, read)))
        self.texts = cast(list[str], read) if is_text else None

    def _decode_elsewhere(self, given: Input) -> list[str]:
        """Read documents for another package's vectorizer, and have that take them as read."""
        items = iterate_column(given, "documents")
        decode = getattr(self.tokenizer, "decode", None)
        if (kind := getattr(self.tokenizer, "input", "content")) != "content":
            self.tokenizer = copy.copy(self.tokenizer).set_params(input="content")
        if kind == "file":
            items = map(copy_of_file, items)
        return cast(list[str], list(items if decode is None else map(decode, items)))

    @cached_property
    def shown_texts(self) -> list[str] | None:
        """`texts`, less what the `preprocessor` of another package's vectorizer removes."""
        theirs = None if self.settings else getattr(self.tokenizer, "preprocessor", None)
        return list(map(theirs, self.texts)) if theirs and self.texts else self.texts

    def __len__(self) -> int:
        return len(self._documents)

    @property
    def tokens(self) -> TokenizedCorpus:
        """The terms of each document, before any pruning."""
        return self._analysis[0]

    @property
    def written(self) -> TokenizedCorpus:
        """The same tokens, each as it was written, or as its term where that is all there is."""
        return self._analysis[1]

    @property
    def has_spellings(self) -> bool:
        """Whether `written` can differ from `tokens`."""
        return self._spell and self.settings is not None and self.settings.analyzer == "word"

    @cached_property
    def _analysis(self) -> tuple[TokenizedCorpus, TokenizedCorpus]:
        step, documents = self.tokenizer, self._documents
        if isinstance(documents, TokenizedCorpus):
            return documents, documents
        if not isinstance(step, TextEstimator):
            assert hasattr(step, "build_analyzer")
            tokens = TokenizedCorpus(map(step.build_analyzer(), documents))
            return tokens, tokens
        ours = analyzer_of(step)
        analyzer = Analyzer(ours.settings._replace(preprocessor=()))
        chunks = analyzer.read(documents)
        tokens, _, written = analyzer.analyse(chunks, step.n_jobs, spell=self.has_spellings)
        origin = ours.origin._replace(n_jobs=step.n_jobs)
        tokens = tokens.from_ids(tokens.ids, tokens.offsets, tokens.table, origin)
        return tokens, tokens if written is None else written

    def transformed(self) -> MatrixLike:
        """Give what the step that reads these documents makes of them."""
        is_ours = isinstance(self.tokenizer, TextEstimator)
        return apply_steps([self.tokenizer], self.tokens if is_ours else self._documents)
