"""Finding our steps in a user's model: a SomlibVectorizer, or a Pipeline however nested."""

import os
from collections.abc import Iterator
from typing import Any, TypeVar

from sklearn.pipeline import Pipeline

from ._columns import first_item, iterate_column
from ._corpus import TokenizedCorpus
from ._text.analyzer import Analyzer
from ._text.documents import read_chunks
from ._text.settings import check_settings
from ._text.tokenizer import StemmingTokenizer, Tokenizing
from ._vectorizer import SomlibVectorizer

T = TypeVar("T")


def steps_of(model: Any) -> Iterator[Any]:
    """Yield the estimators that a model applies, in order."""
    model = getattr(model, "best_estimator_", model)
    if isinstance(model, Pipeline):
        for _, step in model.steps:
            yield from steps_of(step)
    elif model not in (None, "passthrough"):
        yield model


def find_step(model: Any, kind: type[T]) -> T | None:
    """Give the model's first step of a kind."""
    return next((step for step in steps_of(model) if isinstance(step, kind)), None)


def apply_steps(steps: list[Any], X: Any) -> Any:
    """Transform by each step in turn."""
    for step in steps:
        X = step.transform(X)
    return X


def tokenizer_input(model: Any, documents: Any) -> tuple[Tokenizing, Any]:
    """Give the model's tokenizer, or the default one, and what it gets: a list or a corpus."""
    steps = list(steps_of(model))
    tokenizer = find_step(model, Tokenizing)
    if tokenizer is not None:
        documents = apply_steps(steps[: steps.index(tokenizer)], documents)
    if not isinstance(documents, TokenizedCorpus):
        documents = list(iterate_column(documents, "documents or tokens"))
        if not isinstance(first_item(documents), str | bytes | bytearray | os.PathLike | None):
            documents = TokenizedCorpus(documents)
    elif isinstance(tokenizer, SomlibVectorizer):
        tokenizer._check_tokens(documents)
    return tokenizer or StemmingTokenizer(), documents


def analyse(
    tokenizer: Tokenizing, documents: Any, kind: type[Analyzer] = Analyzer, **changes: Any
) -> TokenizedCorpus:
    """Tokenise what `tokenizer_input` gave, unless it is tokens, with changes to the settings."""
    if isinstance(documents, TokenizedCorpus):
        return documents._lean()
    analyzer = kind(check_settings(tokenizer)._replace(**changes), tokenizer.n_jobs)
    return analyzer.analyse(read_chunks(documents, tokenizer.encoding, verbose=False))
