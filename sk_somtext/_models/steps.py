"""The steps of a model, however they are nested, and what each of them takes."""

import os
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple, Protocol, TypeAlias, cast

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.frozen import FrozenEstimator
from sklearn.utils import _safe_indexing  # public, in spite of its name
from sklearn.utils.validation import check_is_fitted

from .._utils.checks import WrongKindError
from .._utils.columns import is_missing, iterate_column
from .._utils.types import Array, Documents, MatrixLike, Tokens
from ..data.corpus import TokenizedCorpus
from ..data.statistics import TermStatistics
from ..data.strings import StringTable
from ..steps.text_estimator import TextEstimator, analyzer_of, check_tokens
from ..steps.tokenize import StemmingTokenizer

# What goes into a step, or comes out of one.
Input: TypeAlias = Documents | Tokens | MatrixLike


class Map(Protocol):
    """A fitted map, such as a DocumentMap."""

    shape_: tuple[int, int]

    @property
    def cluster_centers_(self) -> Array:
        """The codebook, with a row for each unit."""

    def predict(self, X: MatrixLike) -> Array:
        """Give each row's unit, or -1."""

    def transform(self, X: MatrixLike) -> Array:
        """Give the cosine distance from each row to each unit."""


def steps_of(model: object) -> Iterator[BaseEstimator]:
    """Yield the estimators that a model applies to new documents, in order."""
    if isinstance(model, FrozenEstimator):  # no protocol shows it, since it passes for its content
        yield from steps_of(model.estimator)
    elif hasattr(model, "best_estimator_"):
        yield from steps_of(model.best_estimator_)
    elif isinstance(steps := getattr(model, "steps", None), list | tuple):
        for _, step in steps:
            yield from steps_of(step)
    elif not (model is None or isinstance(model, str) or hasattr(model, "fit_resample")):
        yield cast(BaseEstimator, model)


def map_of(model: object) -> Map:
    """Give the fitted map that a model ends in."""
    *_, last = None, *steps_of(model)
    if last is not None and hasattr(last, "fit"):
        if hasattr(last, "shape_") and hasattr(last, "cluster_centers_"):
            return cast(Map, last)
        if hasattr(last, "shape"):
            check_is_fitted(last)
    raise WrongKindError(
        f"model must be a Pipeline that ends in a DocumentMap, not in {last!r:.200}."
    )


class Branch(NamedTuple):
    """One of the transformers that a FeatureUnion or a ColumnTransformer sets side by side."""

    name: str
    steps: list[BaseEstimator]
    weight: float
    columns: object = None  # of the input; None is all

    def input_from(self, X: Input) -> Input:
        """Give this branch's share of the input."""
        if self.columns is None:
            return X
        table = X if hasattr(X, "shape") else np.asarray(X, dtype=object)
        return _safe_indexing(table, self.columns, axis=1)


def branches_of(step: object) -> list[Branch]:
    """Give the branches of a step that has any, in the order of their columns."""
    listed: list[tuple[str, object, object]]
    if hasattr(step, "transformer_list"):
        listed = [(name, branch, None) for name, branch in step.transformer_list]
    elif hasattr(step, "transformers_") and hasattr(step, "output_indices_"):
        listed = [
            (name, branch, _by_name(step, columns))
            for name, branch, columns in step.transformers_
            if (given := step.output_indices_[name]).stop > given.start
        ]
    else:
        if hasattr(step, "transformers"):
            check_is_fitted(step)
        return []
    weights = getattr(step, "transformer_weights", None) or {}
    return [
        Branch(name, list(steps_of(branch)), weights.get(name, 1), columns)
        for name, branch, columns in listed
        if branch != "drop"
    ]


def _by_name(step: object, columns: Array) -> object:
    """Name columns that are given by position, since a later frame may have another order."""
    names = getattr(step, "feature_names_in_", None)
    if names is None or np.asarray(columns).dtype.kind not in "biu":
        return columns
    return np.asarray(names[columns]).tolist()


def own_terms(step: object) -> StringTable | None:
    """Give the terms that a fitted step of this package keeps."""
    statistics = getattr(step, "statistics_", None)
    return statistics.table if isinstance(statistics, TermStatistics) else None


def reads(step: object) -> bool:
    """Tell whether a step, or one inside it, takes text or tokens."""
    inside = (inner for branch in branches_of(step) for inner in branch.steps)
    return hasattr(step, "build_analyzer") or own_terms(step) is not None or any(map(reads, inside))


def text_or_tokens(step: object, X: Input) -> Documents | TokenizedCorpus:
    """Give tokens as a corpus, and documents as they are. It uses up no iterator of documents."""
    if isinstance(X, TokenizedCorpus):
        return X
    if isinstance(step, TextEstimator):
        settings = analyzer_of(step).settings
        if settings.preprocessor or callable(settings.analyzer):  # these take anything
            return cast(Documents, X)
    items, head = iter(iterate_column(X, "documents or tokens")), []
    for item in items:
        head.append(item)
        if not is_missing(item):
            break
    whole = chain(head, items) if isinstance(X, Iterator) else X
    first = head[-1] if head else None
    is_text = isinstance(first, str | bytes | bytearray | os.PathLike) or hasattr(first, "read")
    if is_text or not isinstance(first, Iterable):
        return cast(Documents, whole)
    return TokenizedCorpus(cast(Tokens, whole))


def apply_steps(steps: Iterable[BaseEstimator], X: Input) -> MatrixLike:
    """Transform by each step in turn. Tokens pass a tokenizer that would have made them."""
    for step in steps:
        X = text_or_tokens(step, X) if isinstance(step, TextEstimator) else X
        if isinstance(step, StemmingTokenizer) and isinstance(X, TokenizedCorpus):
            check_tokens(analyzer_of(step), X)
        elif hasattr(step, "transform"):
            X = step.transform(X)
        else:
            raise WrongKindError(f"{step!r:.200} has no transform, so no step can follow it.")
    return cast(MatrixLike, X)
