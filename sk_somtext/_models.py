"""Finding our steps in a user's model: a SomlibVectorizer, or a Pipeline however nested."""

import os
from collections.abc import Iterator
from itertools import filterfalse, takewhile
from typing import Any, cast

from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import Normalizer
from sklearn.utils.validation import check_is_fitted

from ._utils.checks import STEP_ORDER, WrongKindError
from ._utils.columns import is_missing, iterate_column
from ._utils.types import Array, Matrix
from .data.corpus import TokenizedCorpus
from .data.strings import StringTable
from .steps._selection import Selection
from .steps.normalize import UnitNormalizer
from .steps.prune import DFPruner
from .steps.template import TemplateVectorizer
from .steps.text_estimator import TextEstimator as Tokenizing
from .steps.text_estimator import analyzer_of, check_tokens
from .steps.tokenize import StemmingTokenizer
from .steps.weight import SomlibTfidf
from .text._analyzer import Analyzer
from .text._documents import Decoding
from .vectorizer import SomlibVectorizer

HasTemplate = TemplateVectorizer | SomlibVectorizer


def steps_of(model: Any) -> Iterator[Any]:
    """Yield the estimators that a model applies, in order."""
    model = getattr(model, "best_estimator_", model)
    if isinstance(model, Pipeline):
        for _, step in model.steps:
            yield from steps_of(step)
    elif model not in (None, "passthrough"):
        yield model


def _text_or_tokens(documents: Any) -> list[Any] | TokenizedCorpus:
    if isinstance(documents, TokenizedCorpus):
        return documents
    documents = list(iterate_column(documents, "documents or tokens"))
    first = next(filterfalse(is_missing, documents), "")
    is_text = isinstance(first, str | bytes | bytearray | os.PathLike)
    return documents if is_text else TokenizedCorpus(documents)


def apply_steps(steps: list[Any], X: Any) -> Any:
    """Transform by each step in turn. Tokens pass a tokenizer that would have made them."""
    for step in steps:
        X = _text_or_tokens(X) if isinstance(step, Tokenizing) else X
        if isinstance(step, StemmingTokenizer) and isinstance(X, TokenizedCorpus):
            check_tokens(analyzer_of(step), X)
        else:
            X = step.transform(X)
    return X


def tokenizer_input(model: Any, documents: Any) -> tuple[Tokenizing, Any]:
    """Give the model's tokenizer, or else the default, and what it gets: a list or a corpus."""
    steps = list(steps_of(model))
    for position, step in enumerate(steps):
        if isinstance(step, Tokenizing):
            documents = _text_or_tokens(apply_steps(steps[:position], documents))
            if isinstance(documents, TokenizedCorpus):
                check_tokens(analyzer_of(step), documents)
            return step, documents
    documents = _text_or_tokens(documents)
    takes_tokens = any(isinstance(step, HasTemplate | DFPruner) for step in steps[:1])
    if takes_tokens and not isinstance(documents, TokenizedCorpus):
        raise WrongKindError(f"This model has no tokenizer, so pass tokens. {STEP_ORDER}")
    return StemmingTokenizer(), documents


def analyse(tokenizer: Tokenizing, documents: Any, **changes: Any) -> TokenizedCorpus:
    """Tokenise what `tokenizer_input` gave, unless it is tokens, with changes to the settings."""
    if isinstance(documents, TokenizedCorpus):
        return documents.lean()
    analyzer = Analyzer(analyzer_of(tokenizer).settings._replace(**changes))
    chunks = analyzer.read(documents, Decoding(tokenizer.encoding, tokenizer.decode_error))
    return analyzer.analyse(chunks, tokenizer.n_jobs).tokens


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
    return apply_steps(_vectorizing_steps(model), documents)


def kept_terms(model: Any) -> StringTable:
    """Give the terms that are the columns of the model's vectors."""
    terms = None
    for step in _vectorizing_steps(model):
        if isinstance(step, HasTemplate):
            check_is_fitted(step)
            terms = step.statistics_.table
        elif terms is not None and isinstance(step, DFPruner):
            terms = terms.take(step.get_support(indices=True))
    return cast(StringTable, terms)


def selections_of(model: Any) -> list[Selection]:
    """Give the rules by which the model prunes."""
    steps = _vectorizing_steps(model)
    pruners = [step for step in steps if isinstance(step, DFPruner | SomlibVectorizer)]
    return [Selection.of(step) for step in pruners if getattr(step, "vocabulary", None) is None]


def map_of(model: Any) -> Any:
    """Give the fitted map that a model ends in."""
    *_, last = steps_of(model)
    if not hasattr(last, "final_radius"):
        raise WrongKindError(
            f"model must be a Pipeline that ends in a DocumentMap, not in {last!r}."
        )
    check_is_fitted(last)
    return last


def units_of(model: Any, vectors: Matrix) -> Array:
    """Give the units of documents, from `vectors_of` them."""
    between = list(steps_of(model))[len(_vectorizing_steps(model)) : -1]
    return map_of(model).predict(apply_steps(between, vectors))
