"""Following documents through a model, as far as the columns are still terms."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Generic, TypeVar, cast

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator

from .._utils.checks import WrongKindError, check_some_documents
from .._utils.types import Array, Matrix, MatrixLike
from ..data.corpus import positions
from ..data.strings import StringTable
from ..steps._selection import Pruning, Selection
from ..steps.tokenize import StemmingTokenizer
from ..text._documents import copy_of_file
from .reading import Reading, Shelf
from .steps import Branch, Input, apply_steps, branches_of, own_terms, reads

T = TypeVar("T")


class _Later(Generic[T]):
    """A value that is made when first called for, and then lets go of what it was made from."""

    def __init__(self, make: Callable[[], T]) -> None:
        self._make: Callable[[], T] | None = make

    def __call__(self) -> T:
        if self._make is not None:
            self._value, self._make = self._make(), None
        return self._value


@dataclass(frozen=True)
class Part:
    """The columns that come from one vectorizer or, with no `reading`, from anything but text."""

    reading: Reading | None
    terms: StringTable
    columns: Array  # of each term
    selections: tuple[Selection, ...] = ()
    # The terms that later steps dropped, each time with the step's rule, if it is one of pruning.
    dropped: tuple[tuple[StringTable, Selection | None], ...] = ()
    name: str = ""  # of the branch

    def narrowed(self, column_of: Array, rule: Selection | None) -> "Part":
        """Give each column the place that `column_of` has for it; -1 drops it."""
        columns = column_of[self.columns]
        kept, gone = (columns >= 0).nonzero()[0], (columns < 0).nonzero()[0]
        return replace(
            self,
            terms=self.terms.take(kept),
            columns=columns[kept],
            selections=self.selections + ((rule,) if rule else ()),
            dropped=(*self.dropped, (self.terms.take(gone), rule)),
        )


@dataclass(frozen=True)
class Flow:
    """Documents after some steps. `parts` describes `vectors`, the last matrix over terms."""

    output: Callable[[], Input]
    vectors: Callable[[], Input] | None = None
    parts: tuple[Part, ...] = ()
    mixer: BaseEstimator | None = None  # the step since which `output` is no longer `vectors`
    readings: tuple[Reading, ...] = ()
    selections: tuple[Selection, ...] = ()  # of tokens, which have no columns yet
    spell: bool = True
    shelf: Shelf = field(default_factory=dict)
    columns: tuple[str, ...] = ()  # of the input, as the branches so far have chosen them

    def text_parts(self) -> list[Part]:
        """Give the parts that are terms, and require one, and some documents."""
        parts = [part for part in self.parts if part.reading is not None]
        if not parts:
            raise WrongKindError(
                "model must be a fitted SomlibVectorizer, or a Pipeline that holds one, a "
                "TemplateVectorizer or another vectorizer that can name its terms."
            )
        check_some_documents(len(self.readings[0]))
        return parts

    def matrix(self) -> sparse.csr_array:
        """Give `vectors` as a sparse matrix of doubles."""
        assert self.vectors is not None
        return as_rows(self.vectors())


def as_rows(X: Input) -> sparse.csr_array:
    """Give a step's output, be it sparse, dense or a frame, as a sparse matrix of doubles."""
    given = X if sparse.issparse(X) else np.asarray(X, np.float64)
    return sparse.csr_array(cast(Matrix, given)).astype(np.float64, copy=False)


def trace(steps: Iterable[BaseEstimator], documents: Input, *, spell: bool = True) -> Flow:
    """Lead documents through the steps. Nothing is tokenised or transformed until it is needed."""
    return _follow(Flow(lambda: documents, spell=spell), steps)


def _follow(flow: Flow, steps: Iterable[BaseEstimator]) -> Flow:
    for step in steps:
        if flow.mixer is not None:
            flow = replace(flow, output=_after(flow, step))
        elif (branches := branches_of(step)) and (flow.readings or reads(step)):
            flow = _side_by_side(flow, branches, dense=not getattr(step, "sparse_output_", True))
        elif flow.vectors is not None:
            flow = _on_columns(flow, step)
        elif flow.readings:
            flow = _on_tokens(flow, step, _after(flow, step))
        elif reads(step):
            flow = _read(flow, step)
        else:
            flow = replace(flow, output=_after(flow, step))
    return flow


def _after(flow: Flow, step: BaseEstimator) -> Callable[[], Input]:
    before = flow.output
    return _Later(lambda: apply_steps([step], before()))


def _read(flow: Flow, step: BaseEstimator) -> Flow:
    reading = Reading(step, flow.output(), spell=flow.spell, shelf=flow.shelf, columns=flow.columns)
    flow = replace(flow, readings=(reading,), output=lambda: reading.tokens)
    if isinstance(step, StemmingTokenizer):
        return flow
    if not hasattr(step, "build_analyzer"):
        return _on_tokens(flow, step, _after(flow, step))
    output = _Later(reading.transformed)
    if not hasattr(step, "get_feature_names_out"):  # as when terms are hashed
        return replace(flow, output=output, mixer=step)
    return _vectorized(flow, step, output)


def _on_tokens(flow: Flow, step: BaseEstimator, output: Callable[[], Input]) -> Flow:
    if hasattr(step, "vocabulary_") or hasattr(step, "vocabulary"):
        return _vectorized(flow, step, output)
    return replace(flow, output=output, selections=flow.selections + _rules_of(step))


def _vectorized(flow: Flow, step: BaseEstimator, output: Callable[[], Input]) -> Flow:
    assert hasattr(step, "get_feature_names_out")
    terms = own_terms(step)  # the names of its columns may be words
    if terms is None:
        terms = StringTable.from_list(list(map(str, step.get_feature_names_out())))
    part = Part(flow.readings[0], terms, np.arange(len(terms)), flow.selections + _rules_of(step))
    return replace(flow, output=output, vectors=output, parts=(part,))


def _rules_of(step: object) -> tuple[Selection, ...]:
    """Give the rule by which a step prunes, if it does, with "auto" as the count that it was."""
    if not (hasattr(step, "min_df") and hasattr(step, "max_df")):
        return ()
    if getattr(step, "vocabulary", None) is not None:
        return ()
    pruner = cast(Pruning, step)
    if not hasattr(step, "ranking"):  # as in scikit-learn
        limit = getattr(step, "max_features", None)
        return (Selection(pruner.min_df, pruner.max_df, limit, "frequency"),)
    rule = Selection.of(pruner)
    if rule.min_df == "auto":
        rule = replace(rule, min_df=getattr(step, "min_df_", "auto"))
    return (rule,)


def _on_columns(flow: Flow, step: BaseEstimator) -> Flow:
    output, width = _after(flow, step), sum(len(part.terms) for part in flow.parts)
    chosen = _columns_kept(step, width, flow.output, output)
    if chosen is None:
        return replace(flow, output=output, mixer=step)
    parts, rules = flow.parts, _rules_of(step)
    if rules or not np.array_equal(chosen, np.arange(width)):
        column_of = positions(chosen, width)
        parts = tuple(part.narrowed(column_of, rules[0] if rules else None) for part in parts)
    return replace(flow, output=output, vectors=output, parts=parts)


def _columns_kept(
    step: BaseEstimator, width: int, before: Callable[[], Input], after: Callable[[], Input]
) -> Array | None:
    """Give the column that each one of a step's output comes from, or None if it mixes them."""
    if hasattr(step, "get_support"):
        return np.flatnonzero(step.get_support())
    if not hasattr(step, "transform") or hasattr(step, "predict"):
        return None
    if hasattr(step, "get_feature_names_out"):
        given = getattr(step, "feature_names_in_", [f"x{i}" for i in range(width)])
        names = np.asarray(step.get_feature_names_out(np.asarray(given, object))).tolist()
        place = dict(zip(given, range(width), strict=False))
        chosen = np.array([place.get(name, -1) for name in names], np.int64)
        return chosen if (chosen >= 0).all() and len(set(names)) == len(names) else None
    # A function, such as a logarithm or one that makes the matrix dense, shows only by its result.
    old, new = as_rows(before()), as_rows(after())
    same = old.shape == new.shape and not (abs(old.sign()) - abs(new.sign())).count_nonzero()
    return np.arange(width) if same else None


def _side_by_side(flow: Flow, branches: list[Branch], *, dense: bool) -> Flow:
    if flow.vectors is None and isinstance(documents := flow.output(), Iterator):
        listed = cast(Input, list(map(copy_of_file, documents)))
        flow = replace(flow, output=lambda: listed)
    ends = [_along(flow, branch) for branch in branches]
    parts: list[Part] = []
    for branch, end in zip(branches, ends, strict=True):
        start = sum(len(part.terms) for part in parts)
        for part in end.parts:
            name = f"{branch.name}__{part.name}" if part.name else branch.name
            parts.append(replace(part, columns=part.columns + start, name=name))
    weights = [branch.weight for branch in branches]
    mixer = next((end.mixer for end in ends if end.mixer is not None), None)
    vectors = _joined([end.vectors for end in ends], weights, dense=dense)
    output = (
        vectors if mixer is None else _joined([end.output for end in ends], weights, dense=dense)
    )
    readings = tuple(dict.fromkeys(reading for end in ends for reading in end.readings))
    return replace(
        flow, output=output, vectors=vectors, parts=tuple(parts), mixer=mixer, readings=readings
    )


def _along(flow: Flow, branch: Branch) -> Flow:
    whole = flow.output
    flow = replace(flow, output=_Later(lambda: branch.input_from(whole())))
    if branch.columns is not None:
        flow = _choosing(flow, cast(Array, branch.columns))
    end = _follow(flow, branch.steps)
    if end.vectors is not None or end.mixer is not None:
        return end
    names = _names_of(branch, end.output())
    part = Part(None, StringTable.from_list(names), np.arange(len(names)))
    return replace(end, vectors=end.output, parts=(part,))


def _choosing(flow: Flow, columns: Array) -> Flow:
    """Note the columns that a branch takes: of a table of documents, or else of the vectors."""
    if flow.vectors is None:
        return replace(flow, columns=(*flow.columns, *map(str, np.ravel(columns))))
    width = sum(len(part.terms) for part in flow.parts)
    column_of = positions(np.arange(width)[columns], width)
    parts = tuple(part.narrowed(column_of, None) for part in flow.parts)
    return replace(flow, vectors=flow.output, parts=parts)


def _names_of(branch: Branch, output: Input) -> list[str]:
    """Name the columns of a branch that are no terms."""
    names = None
    for step in branch.steps:
        names = (
            step.get_feature_names_out(names) if hasattr(step, "get_feature_names_out") else None
        )
    names = getattr(output, "columns", ()) if names is None else names
    width = np.shape(cast(Array, output))[1]
    return list(map(str, names)) if len(names) == width else [f"x{i}" for i in range(width)]


def _joined(
    blocks: list[Callable[[], Input] | None], weights: list[float], *, dense: bool
) -> Callable[[], Input]:
    def join() -> MatrixLike:
        made = [(block(), weight) for block, weight in zip(blocks, weights, strict=True) if block]
        joined = sparse.hstack([as_rows(X) * weight for X, weight in made], format="csr")
        if all(getattr(X, "dtype", None) == np.float32 for X, _ in made):
            joined = joined.astype(np.float32)  # some later steps take only the type of their fit
        is_sparse = not dense and any(sparse.issparse(X) for X, _ in made)
        return sparse.csr_matrix(joined) if is_sparse else joined.toarray()

    return _Later(join)
