"""Checks of parameters, with errors that say what to change."""

import difflib
import importlib
import math
from collections.abc import Collection, Iterable, Iterator
from numbers import Integral, Real
from types import ModuleType
from typing import TypeGuard, cast

import numpy as np

STEP_ORDER = (
    "The order of the steps is StemmingTokenizer, DFPruner, TemplateVectorizer, SomlibTfidf, "
    "UnitNormalizer; DFPruner may also follow TemplateVectorizer."
)


class WrongKindError(TypeError, ValueError):
    """Input of the wrong kind. scikit-learn raises either base for that, so callers expect both."""


def is_integer(value: object) -> TypeGuard[int]:
    """Tell whether `value` is an int of Python's or NumPy's, and no bool."""
    return type(value) is int or (isinstance(value, Integral) and not isinstance(value, bool))


def suggestion(value: object, options: Iterable[str | None]) -> str:
    """Word a guess at the option that was meant, if one is close."""
    close = difflib.get_close_matches(str(value).lower(), [o for o in options if type(o) is str], 1)
    return f" Did you mean {close[0]!r}?" if close else ""


def check_choice(name: str, value: object, options: Collection[str | None], also: str = "") -> None:
    """Require one of `options`. `also` names what else the caller accepts."""
    if not (value is None or isinstance(value, str)) or value not in options:
        allowed = ", ".join(map(repr, options)) + (f", or {also}" if also else "")
        raise ValueError(
            f"{name} must be one of {allowed}; got {value!r}.{suggestion(value, options)}"
        )


def check_integer(name: str, value: object, lowest: int) -> None:
    """Require an int of at least `lowest`."""
    if not is_integer(value) or value < lowest:
        raise ValueError(f"{name} must be an int of at least {lowest}; got {value!r}.")


def check_number(name: str, value: object, lowest: float, highest: float = math.inf) -> None:
    """Require a finite number within inclusive bounds."""
    is_number = isinstance(value, float | int | Real) and not isinstance(value, bool)
    number = float(cast(float, value)) if is_number else math.nan
    if not (lowest <= number <= highest and math.isfinite(number)):
        span = f"of at least {lowest}" if highest == math.inf else f"from {lowest} to {highest}"
        raise ValueError(f"{name} must be a finite number {span}; got {value!r}.")


def check_flag(name: str, value: object) -> None:
    """Require True or False, or 1 or 0."""
    if not isinstance(value, int | np.bool_) or value not in (0, 1):
        raise ValueError(f"{name} must be True or False; got {value!r}.")


def check_n_jobs(value: object) -> None:
    """Require a number of threads as joblib reads it."""
    if value is not None and (not is_integer(value) or value == 0):
        raise ValueError(
            f"n_jobs must be None, a number of threads, or -1 for all cores; got {value!r}."
        )


def check_some_documents(n_documents: int) -> None:
    """Refuse to work on nothing."""
    if n_documents == 0:
        raise ValueError(
            "There are no documents. Pass at least one; if you passed a generator, it may have "
            "been used up."
        )


def make_lasting(estimator: object, *names: str) -> None:
    """Replace each of these parameters that is an iterator, which a second use would find empty."""
    for name in names:
        if (value := getattr(estimator, name)) is not None and isinstance(value, Iterator):
            setattr(estimator, name, list(value))


def check_strings(name: str, value: object) -> list[str]:
    """Require a collection of strings, and list it."""
    if isinstance(value, str | bytes) or not isinstance(value, Iterable):
        raise WrongKindError(f"{name} must be a list of strings; got {value!r}.")
    strings = list(value)
    for kind in set(map(type, strings)):
        if not issubclass(kind, str):
            raise WrongKindError(f"{name} must hold only strings, but holds a {kind.__name__}.")
    return strings


def import_extra(module: str, extra: str) -> ModuleType:
    """Import an optional dependency."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        package = module.partition(".")[0]
        raise ImportError(
            f"This needs {package}. Install it with `pip install {package}`, or install "
            f"sk_somtext with its extra: sk_somtext[{extra}]."
        ) from error
