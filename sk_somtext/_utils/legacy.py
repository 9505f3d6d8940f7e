"""The estimator bases that predate `base.py`."""

from typing import Any

from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags

from .saving import read_state, write_state


class Transformer(TransformerMixin, BaseEstimator, auto_wrap_output_keys=None):  # type: ignore[call-arg]
    """A transformer whose output, being tokens or sparse, is never made into a data frame."""

    def __init_subclass__(cls, **options: Any) -> None:
        options.setdefault("auto_wrap_output_keys", None)
        super().__init_subclass__(**options)

    def __getstate__(self) -> dict[str, Any]:
        return write_state(super().__getstate__())

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(read_state(state)[0])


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
