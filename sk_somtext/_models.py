"""Finding our steps in a user's model: a SomlibVectorizer, or a Pipeline however nested."""

import os
from collections.abc import Iterator
from itertools import filterfalse, takewhile
from typing import Any, TypeVar, cast

from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import Normalizer
from sklearn.utils.validation import check_is_fitted

from ._checks import STEP_ORDER, WrongKindError
from ._columns import is_missing, iterate_column
from ._corpus import TokenizedCorpus
from ._kernels.jit import Array
from ._map.estimator import DocumentMap
from ._matrices import Matrix
from ._normalizing import UnitNormalizer
from ._pruning import DFPruner
from ._selection import Selection
from ._strings import StringTable
from ._template import HasTemplate
from ._text.analyzer import Analyzer
from ._text.documents import read_chunks
from ._text.settings import check_settings
from ._text.tokenizer import StemmingTokenizer, Tokenizing
from ._vectorizer import SomlibVectorizer
from ._weighting import SomlibTfidf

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
    """Give the model's tokenizer (for None, the default) and what it gets: a list or a corpus."""
    steps = list(steps_of(model))
    tokenizer = find_step(model, Tokenizing)
    if tokenizer is not None:
        documents = apply_steps(steps[: steps.index(tokenizer)], documents)
    if not isinstance(documents, TokenizedCorpus):
        documents = list(iterate_column(documents, "documents or tokens"))
        first = next(filterfalse(is_missing, documents), "")
        if not isinstance(first, str | bytes | bytearray | os.PathLike):
            documents = TokenizedCorpus(documents)
    elif isinstance(tokenizer, SomlibVectorizer):
        tokenizer._check_tokens(documents)
    if tokenizer is None and model is not None and not isinstance(documents, TokenizedCorpus):
        raise WrongKindError(f"This model has no tokenizer of ours, so pass tokens. {STEP_ORDER}")
    return tokenizer or StemmingTokenizer(), documents


def analyse(
    tokenizer: Tokenizing, documents: Any, kind: type[Analyzer] = Analyzer, **changes: Any
) -> TokenizedCorpus:
    """Tokenise what `tokenizer_input` gave, unless it is tokens, with changes to the settings."""
    if isinstance(documents, TokenizedCorpus):
        return documents._lean()
    analyzer = kind(check_settings(tokenizer)._replace(**changes), tokenizer.n_jobs)
    return analyzer.analyse(read_chunks(documents, tokenizer.encoding, verbose=False))


def _vectorizing_steps(model: Any) -> list[Any]:
    """Give the steps up to the last of the five, as far as each column is still a term."""
    steps = list(steps_of(model))
    stop = next((i + 1 for i, step in enumerate(steps) if isinstance(step, HasTemplate)), 0)
    if not stop:
        raise WrongKindError(
            "model must be a fitted SomlibVectorizer, or a Pipeline that holds one or a "
            f"TemplateVectorizer; got {model!r:.200}."
        )
    same_columns = (DFPruner, SomlibTfidf, UnitNormalizer, TfidfTransformer, Normalizer)
    return steps[:stop] + list(takewhile(lambda s: isinstance(s, same_columns), steps[stop:]))


def vectors_of(model: Any, documents: Any) -> Matrix:
    """Give the documents' vectors over `kept_terms(model)`."""
    steps = _vectorizing_steps(model)
    if isinstance(documents, TokenizedCorpus):
        steps = [step for step in steps if not isinstance(step, StemmingTokenizer)]
    return apply_steps(steps, documents)


def kept_terms(model: Any) -> StringTable:
    """Give the terms that are the columns of the model's vectors."""
    terms = None
    for step in _vectorizing_steps(model):
        if isinstance(step, HasTemplate):
            check_is_fitted(step)
            terms = step.statistics_._table
        elif terms is not None and isinstance(step, DFPruner):
            terms = terms.take(step.get_support(indices=True))
    return cast(StringTable, terms)


def selection_of(model: Any) -> Selection | None:
    """Give the rule by which the model prunes, if it does."""
    for step in _vectorizing_steps(model):
        if (
            isinstance(step, DFPruner | SomlibVectorizer)
            and getattr(step, "vocabulary", None) is None
        ):
            return Selection.of(step)
    return None


def map_of(model: Any) -> DocumentMap:
    """Give the fitted map that a model ends in."""
    *_, last = steps_of(model)
    if not isinstance(last, DocumentMap):
        raise WrongKindError(
            f"model must be a Pipeline that ends in a DocumentMap, not in {last!r}."
        )
    check_is_fitted(last)
    return last


def units_of(model: Any, vectors: Matrix) -> Array:
    """Give the units of documents, from `vectors_of` them."""
    between = list(steps_of(model))[len(_vectorizing_steps(model)) : -1]
    return map_of(model).predict(apply_steps(between, vectors))
