"""What all estimators share: how they take on a fitted model, guard it, and save it."""

from inspect import Parameter
from typing import Self, TypeVar

from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.exceptions import NotFittedError
from sklearn.utils import Tags, TransformerTags

from .parameters import Snapshot, defaults_of
from .saving import FORMAT_VERSION, read_state, write_state
from .types import State

T = TypeVar("T")


class Estimator(BaseEstimator):
    """An estimator that keeps all that is private in `_state`, and saves it as named fields.

    A subclass ends `fit` with `_adopt`, and starts every use with `_check_fitted`. If it has a
    `_state`, it defines `_save` and `_restore`. If its saved form has changed, it defines
    `_migrate`. A parameter that saved state lacks takes its default, with no migration.
    """

    _state: object = None
    _fitted_with: Snapshot | None = None

    def _adopt(self, state: object = None, **attributes: object) -> Self:
        """Take on a model and its public attributes, in one step that nothing can interrupt."""
        vars(self).update(attributes, _state=state, _fitted_with=Snapshot(self))
        return self

    def _adopt_first(self, state: T) -> T:
        """Take on `state` unless another thread was first, and give whichever holds."""
        if self._state is None:
            self._fitted_with = Snapshot(self)
        return vars(self).setdefault("_state", state)

    def _check_fitted(self) -> None:
        """Require a model, and the parameters that it was fitted with."""
        if not self.__sklearn_is_fitted__():
            raise NotFittedError(f"This {type(self).__name__} is not fitted yet. Call fit first.")
        self._check_unchanged()

    def _check_unchanged(self) -> None:
        """Require the parameters of the last fit, if there was one."""
        then = self._fitted_with
        if then is not None and not then.is_current(self) and (names := self._altered(then)):
            changes = "; ".join(
                f"{name} from {then.values[name]!r:.80} to {getattr(self, name)!r:.80}"
                for name in names
            )
            raise NotFittedError(
                f"Since this {type(self).__name__} was fitted, its parameters have changed: "
                f"{changes}. Fit again, or set them back."
            )

    def _altered(self, then: Snapshot) -> list[str]:
        """Name the changed parameters that would give another model."""
        return then.changed(self)

    def __sklearn_is_fitted__(self) -> bool:
        return self._fitted_with is not None

    def _save(self) -> State:
        """Give the `_state` of a fitted estimator as named fields."""
        return {}

    def _restore(self, fields: State) -> object:
        """Make `_state` from what `_save` gave. Parameters and public attributes are in place."""
        return None

    @classmethod
    def _migrate(cls, state: State, version: int) -> State:
        """Bring what an earlier `version` saved to the form that `__getstate__` gives."""
        is_fitted = any(name.endswith("_") for name in state)
        return {**state, "fitted": {} if is_fitted else None}

    def __getstate__(self) -> State:
        state = dict(super().__getstate__())
        state.pop("_state", None)
        state["fitted"] = self._save() if self.__sklearn_is_fitted__() else None
        if (then := state.pop("_fitted_with", None)) and (names := then.changed(self)):
            state["fitted_with"] = {name: then.values[name] for name in names}
        return write_state(state)

    def __setstate__(self, state: State) -> None:
        state, version = read_state(state)
        if version < FORMAT_VERSION:
            state = self._migrate(state, version)
        fields, earlier = state.pop("fitted"), state.pop("fitted_with", None)
        defaults = {n: v for n, v in defaults_of(type(self)).items() if v is not Parameter.empty}
        super().__setstate__({**defaults, **state})
        if fields is not None:
            self._fitted_with = Snapshot(self, earlier)
            self._state = self._restore(fields)


class Transformer(TransformerMixin, Estimator, auto_wrap_output_keys=None):
    """A transformer. Output that is tokens or sparse is never made into a data frame."""

    _wrapped: tuple[str, ...] | None = None  # the methods that `set_output` applies to

    def __init_subclass__(cls, **options: object) -> None:
        super().__init_subclass__(**{"auto_wrap_output_keys": cls._wrapped, **options})


def for_text(tags: Tags) -> Tags:
    """Tag a transformer of documents or tokens."""
    tags.input_tags.string = True
    tags.input_tags.two_d_array = False
    tags.transformer_tags = TransformerTags(preserves_dtype=[])
    return tags


class MatrixTransformer(Transformer):
    """A transformer of sparse or dense matrices."""

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.transformer_tags = TransformerTags(preserves_dtype=["float64", "float32"])
        return tags
