"""Noticing that an estimator's parameters are no longer those that it was fitted with."""

import inspect
import operator
from collections.abc import Callable, Mapping
from functools import cache
from numbers import Real

import numpy as np

from .checks import is_integer
from .types import State

# These say how a model is run or asked, and nothing about what it has learnt.
FREE = ("n_jobs", "verbose", "encoding", "decode_error", "n_neighbors", "radius")
_MUTABLE = (list, set, dict, np.ndarray)


def _defaults_of(kind: type) -> State:
    """Give the parameters of a class and of its bases, which a subclass may set, with defaults."""
    return {
        name: parameter.default
        for base in reversed(kind.__mro__[:-1])
        if "__init__" in vars(base)
        for name, parameter in list(inspect.signature(vars(base)["__init__"]).parameters.items())[
            1:
        ]
        if parameter.kind not in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD)
    }


defaults_of: Callable[[type], State] = cache(_defaults_of)


def _same(name: str, a: object, b: object) -> bool:
    if a is b:
        return True
    if isinstance(a, Real) and isinstance(b, Real):
        # Among bounds, 1 is a count and 1.0 a share.
        return a == b and (is_integer(a) == is_integer(b) or not name.endswith("_df"))
    if isinstance(a, list | tuple | np.ndarray) and isinstance(b, list | tuple | np.ndarray):
        return list(a) == list(b)
    return (a == b) is True


class Snapshot:
    """The parameters that shape a model, as they were at one moment."""

    def __init__(self, estimator: object, earlier: Mapping[str, object] | None = None) -> None:
        now = vars(estimator)
        given = {n: now[n] for n in defaults_of(type(estimator)) if n in now and n not in FREE}
        given.update(earlier or {})
        self._objects = tuple(given.values())
        self._sizes = [(v, len(v)) for v in self._objects if isinstance(v, _MUTABLE)]
        self.values: State = {
            name: value.copy() if isinstance(value, _MUTABLE) else value
            for name, value in given.items()
        }

    def is_current(self, estimator: object) -> bool:
        """Tell, in constant time, that the estimator has these very objects, at the same sizes."""
        now = map(vars(estimator).get, self.values)
        return all(map(operator.is_, now, self._objects)) and (
            not self._sizes or all(len(value) == size for value, size in self._sizes)
        )

    def holds(self, estimator: object) -> bool:
        """Tell that the estimator has these very objects, and that none was changed in place."""
        return self.is_current(estimator) and not (self._sizes and self.changed(estimator))

    def changed(self, estimator: object) -> list[str]:
        """Name the parameters whose values differ now."""
        return [
            name
            for name, value in self.values.items()
            if not _same(name, value, getattr(estimator, name))
        ]
