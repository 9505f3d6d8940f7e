"""The coefficients of a linear model, checked against what it really decides."""

from collections.abc import Callable
from typing import NamedTuple, cast

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from .._models import Input, as_rows
from .._utils.checks import WrongKindError
from .._utils.types import Array

_TOLERANCE = 1e-4  # float32 sums differ by this much


class Decision(NamedTuple):
    """One linear decision: `coefficients` times a vector, plus `intercept`."""

    coefficients: Array
    intercept: float
    label: object = None
    rival: object = None  # the other class, if there are two


def decision_of(estimator: BaseEstimator, X: Input, label: object) -> Decision:
    """Give the decision for `label` on the one row of `X`."""
    check_is_fitted(estimator)
    is_bayes = hasattr(estimator, "feature_log_prob_")
    rows, decide = _coefficients(estimator), _deciding(estimator, is_bayes=is_bayes)
    if rows is None:
        raise _not_linear(estimator)
    x, scores, intercepts = as_rows(X), decide(X), decide(cast(Array, X) * 0)
    size = abs(x) @ abs(rows).T + abs(intercepts)
    classes = np.asarray(getattr(estimator, "classes_", range(len(scores)))).tolist()
    if (
        rows.shape[0] != len(scores)
        or len(classes) not in (len(scores), 2)
        or (abs(x @ rows.T + intercepts - scores) > _TOLERANCE * size).any()
    ):
        raise _not_linear(estimator)
    if label is not None and label not in classes:
        raise ValueError(f"label must be one of {classes!r:.200}; got {label!r:.80}.")
    if len(classes) == 1:  # a regressor
        return Decision(rows[0], float(intercepts[0]))
    is_pair = len(classes) == 2 and (len(scores) == 1 or is_bayes)
    default = 1 if is_pair else int(scores.argmax())
    chosen = default if label is None else classes.index(label)
    if len(scores) == 1:
        mix = np.array([1.0 if chosen else -1.0])
    else:
        # Log probabilities are all below 0, and only their differences decide.
        mix = np.full(len(scores), -is_bayes / (len(scores) - 1))
        mix[chosen] = 1
    rival = classes[1 - chosen] if is_pair else None
    return Decision(mix @ rows, float(mix @ intercepts), classes[chosen], rival)


def _coefficients(estimator: object) -> Array | None:
    """Give a row for each of the model's decisions."""
    for name in ("feature_log_prob_", "coef_"):
        if (rows := getattr(estimator, name, None)) is not None:
            return np.atleast_2d(rows.toarray() if hasattr(rows, "toarray") else rows)
    if hasattr(estimator, "label_binarizer_") and hasattr(estimator, "estimators_"):
        each = [_coefficients(one) for one in estimator.estimators_]  # one against the rest
        if all(rows is not None for rows in each):
            return np.vstack(cast(list[Array], each))
    return None


def _deciding(estimator: BaseEstimator, *, is_bayes: bool) -> Callable[[Input], Array]:
    name = "predict_joint_log_proba" if is_bayes else "decision_function"
    name = name if hasattr(estimator, name) else "predict"
    if name == "predict" and hasattr(estimator, "classes_"):
        raise _not_linear(estimator)
    return lambda X: np.asarray(getattr(estimator, name)(X), np.float64).ravel()


def _not_linear(estimator: object) -> WrongKindError:
    return WrongKindError(
        f"The decision of {estimator!r:.200} is no sum of a weight for each term and class. "
        "Explain a linear model, such as LogisticRegression, LinearSVC or MultinomialNB, or pass "
        "model[:-1] for the weights of the vector."
    )
