"""Heat maps of a search's scores, and of the top terms."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np
from sklearn.base import BaseEstimator

from .._utils.checks import WrongKindError, is_integer
from ._canvas import axes, draw_cells, fit_to_cells, ink_on, pyplot
from ._lettering import label, plain

if TYPE_CHECKING:
    import pandas
    from matplotlib.axes import Axes

_MOST_TICKS = 20


def _searched_levels(
    candidates: Sequence[Mapping[str, float | str]], name: str
) -> tuple[list[str], list[int]]:
    """Give the labels of a threshold's values, shares first, and each candidate's place in them."""
    found = [
        next((v for k, v in candidate.items() if k.rpartition("__")[2] == name), None)
        for candidate in candidates
    ]
    # The count 1 and the share 1.0 are equal in Python, but not as thresholds.
    keys = [
        (0, 0) if v is None else (3 if isinstance(v, str) else 1 + is_integer(v), v) for v in found
    ]
    levels = sorted(set(keys))
    words = ["not searched", "{:.5}", "{:,}", "{}"]
    labels = [label(words[kind].format(float(v) if kind == 1 else v)) for kind, v in levels]
    return labels, [levels.index(key) for key in keys]


def plot_threshold_search(
    search: BaseEstimator, *, metric: str | None = None, ax: Axes | None = None
) -> Axes:
    """Draw a search's mean scores over ``min_df`` and ``max_df``, and mark the best.

    Where other parameters vary too, a cell shows the best of them. In a halving search, only the
    pairs that reached the last round have a score.

    Parameters
    ----------
    search : GridSearchCV, RandomizedSearchCV or a halving search
        Fitted.
    metric : str, default=None
        Which score to show, if the search has several. By default the one that it refits by.
    ax : matplotlib.axes.Axes, default=None
        Where to draw. By default a new figure.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> from sklearn.model_selection import GridSearchCV
    >>> from sklearn.naive_bayes import ComplementNB
    >>> from sklearn.pipeline import make_pipeline
    >>> from sk_somtext import SomlibVectorizer
    >>> from sk_somtext.plot import plot_threshold_search
    >>> grid = {"somlibvectorizer__min_df": [1, 2], "somlibvectorizer__max_df": [0.5, 1.0]}
    >>> search = GridSearchCV(make_pipeline(SomlibVectorizer(), ComplementNB()), grid, cv=2)
    >>> plot_threshold_search(search.fit(["owl", "fox"] * 4, [0, 1] * 4)).get_xlabel()
    'max_df'
    """
    plt = pyplot()
    if not hasattr(search, "cv_results_"):
        raise WrongKindError("Pass a fitted search, such as GridSearchCV(...).fit(documents, y).")
    # From scikit-learn 1.10, a halving search's cv_results_ is just the last round of these.
    results = getattr(search, "all_cv_results_", search.cv_results_)
    skipped = len(results["params"]) - len(search.cv_results_["params"])
    names = [key.removeprefix("mean_test_") for key in results if key.startswith("mean_test_")]
    refit = search.get_params(deep=False)["refit"]
    metric = metric or (refit if refit in names else names[0])
    if metric not in names:
        raise ValueError(f"metric must be one of {names}; got {metric!r}.")
    (lows, rows), (highs, columns) = (
        _searched_levels(results["params"], n) for n in ("min_df", "max_df")
    )
    if lows == highs == ["not searched"]:
        raise ValueError("This search varied neither min_df nor max_df. Put one in its grid.")
    scores = np.asarray(results[f"mean_test_{metric}"], float)
    rounds = results.get("iter", np.zeros(len(scores)))
    order = np.lexsort((-np.arange(len(scores)), np.nan_to_num(scores, nan=-np.inf), rounds))
    cells = {(rows[i], columns[i]): i for i in order}
    # Scores from the smaller samples of earlier rounds do not compare, so they get no colour.
    early = np.less(rounds, max(rounds))
    grid = np.full((len(lows), len(highs)), np.nan)
    grid[tuple(zip(*cells, strict=True))] = np.where(early, np.nan, scores)[list(cells.values())]

    ax = axes(ax, min(3 + 0.9 * len(highs), 12), min(1.8 + 0.55 * len(lows), 9))
    mesh = draw_cells(ax, grid, cmap="viridis")
    measure = f"Mean test {label(metric, 40)}"
    ax.figure.colorbar(mesh, ax=ax).set_label(measure, **plain(measure))
    for axis, labels in ((ax.xaxis, highs), (ax.yaxis, lows)):
        step = len(labels) // _MOST_TICKS + 1
        axis.set_ticks(range(0, len(labels), step), labels[::step], **plain(*labels))
    best = order[-1]
    if hasattr(search, "best_index_") and (len(names) == 1 or metric == refit):
        best = skipped + search.best_index_
    row, column = rows[best], columns[best]
    ax.add_patch(
        plt.Rectangle(
            (column - 0.5, row - 0.5), 1, 1, fill=False, color="#d62728", lw=3, clip_on=False
        )
    )
    ax.set(xlabel="max_df", ylabel="min_df")
    ax.set_title(f"Best: {scores[best]:.4g}\nat min_df {lows[row]}, max_df {highs[column]}")
    texts = []
    for (y, x), i in cells.items() if max(grid.shape) <= _MOST_TICKS else ():
        text = (
            f"out in round {rounds[i] + 1}"
            if early[i]
            else f"{scores[i]:.3f}".replace("nan", "failed")
        )
        ink = "0.4" if np.isnan(grid[y, x]) else ink_on(mesh.to_rgba(scores[i]))
        texts.append(ax.text(x, y, text, ha="center", va="center", color=ink))
    fit_to_cells(ax, texts, lines=1)
    return ax


def plot_top_terms(table: pandas.DataFrame, *, ax: Axes | None = None) -> Axes:
    """Draw each label's words in a row, shaded by their weight.

    Parameters
    ----------
    table : pandas.DataFrame
        What :func:`sk_somtext.inspection.top_terms` returned, or some of its rows.
    ax : matplotlib.axes.Axes, default=None
        Where to draw. By default a new figure.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> from sk_somtext import SomlibVectorizer
    >>> from sk_somtext.inspection import top_terms
    >>> from sk_somtext.plot import plot_top_terms
    >>> documents = ["the economy", "the baby"]
    >>> table = top_terms(SomlibVectorizer(min_df=1).fit(documents), documents, ["money", "home"])
    >>> [text.get_text() for text in plot_top_terms(table).texts]
    ['baby', 'economy']
    """
    pyplot()
    if not {"label", "word", "weight"} <= set(getattr(table, "columns", ())) or not len(table):
        raise WrongKindError(
            "Pass the table that inspection.top_terms gives, with at least one row."
        )
    rows, labels = table["label"].factorize(use_na_sentinel=False)
    columns = table["weight"].groupby(rows).rank(method="first", ascending=False).to_numpy(int) - 1
    grid = np.full((len(labels), columns.max() + 1), np.nan)
    grid[rows, columns] = table["weight"]
    ax = axes(ax, 2.6 + 1.05 * grid.shape[1], 1.4 + 0.36 * len(labels))
    mesh = draw_cells(ax, grid, cmap="Blues", vmin=0)
    ax.figure.colorbar(mesh, ax=ax, label="Weight", pad=0.02)
    names = [label(name, 30) for name in labels]
    ax.set_yticks(range(len(names)), names, **plain(*names))
    ax.set_xticks(range(grid.shape[1]), map(str, range(1, grid.shape[1] + 1)))
    ax.set(xlabel="Rank", title="Words that set each group apart")
    words, shades = [label(word, 20) for word in table["word"]], mesh.to_rgba(grid[rows, columns])
    texts = [
        ax.text(x, y, word, ha="center", va="center", color=ink_on(shade), **plain(word))
        for x, y, word, shade in zip(columns, rows, words, shades, strict=True)
    ]
    fit_to_cells(ax, texts, lines=1)
    return ax
