"""What the public classes share: their names in pickles, and the version of their saved state."""

from collections.abc import Callable
from typing import Any, TypeVar

from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags

T = TypeVar("T")

# Raise this when saved state changes, and migrate the older versions in `read_state`.
FORMAT_VERSION = 1


def public(module: str = "sk_somtext") -> Callable[[T], T]:
    """Make pickles name a class or function by its public path, so that its file can move."""

    def rename(definition: T) -> T:
        definition.__module__ = module
        return definition

    return rename


def write_state(state: dict[str, Any]) -> dict[str, Any]:
    """Copy state for saving, with the format's version."""
    return {**state, "_format_version": FORMAT_VERSION}


def read_state(state: dict[str, Any]) -> dict[str, Any]:
    """Copy saved state for use."""
    state = dict(state)
    version = state.pop("_format_version")
    if version > FORMAT_VERSION:
        raise ValueError(
            f"This object was saved in format {version}, and this sk_somtext reads formats up to "
            f"{FORMAT_VERSION}. Upgrade sk_somtext."
        )
    return state


class Transformer(TransformerMixin, BaseEstimator, auto_wrap_output_keys=None):  # type: ignore[call-arg]
    """A transformer whose output, being tokens or sparse, is never made into a data frame."""

    def __init_subclass__(cls, **options: Any) -> None:
        options.setdefault("auto_wrap_output_keys", None)
        super().__init_subclass__(**options)

    def __getstate__(self) -> dict[str, Any]:
        return write_state(super().__getstate__())

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(read_state(state))


class TextTransformer(Transformer):
    """A transformer of documents or tokens."""

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = True
        tags.input_tags.two_d_array = False
        tags.transformer_tags.preserves_dtype = []
        return tags


class MatrixTransformer(Transformer):
    """A transformer of sparse or dense matrices."""

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags
