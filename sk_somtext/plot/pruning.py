"""The picture of pruning."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from sklearn.base import BaseEstimator

from .._utils.types import Array, Documents, Tokens
from ..inspection.pruning import report_and_bounds
from ._canvas import axes, lay_out, pyplot
from ._lettering import label, plain

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes

_STYLES = {
    "too_common": ("too common", "#d55e00"),
    "kept": ("kept", "#0072b2"),
    "over_limit": ("over the limit", "#cc79a7"),
    "unselected": ("not selected", "#e69f00"),
    "unseen": ("unseen in fit", "#009e73"),
    "too_rare": ("too rare", "#8c8c8c"),
}


def plot_pruning(
    model: BaseEstimator, documents: Documents | Tokens, *, ax: Axes | None = None
) -> Axes:
    """Draw document frequency against rank, with the bounds, the kept band and some words.

    Parameters
    ----------
    model : SomlibVectorizer or Pipeline
        Fitted.
    documents : iterable of documents, or tokens
        What the model takes; usually what it was fitted on.
    ax : matplotlib.axes.Axes, default=None
        Where to draw. By default a new figure.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> from sk_somtext import SomlibVectorizer
    >>> from sk_somtext.plot import plot_pruning
    >>> documents = ["the owl", "the owl hunts", "the fox hunts", "the fox sleeps"]
    >>> plot_pruning(SomlibVectorizer(min_df=2).fit(documents), documents).get_title()
    '3 of 5 terms kept'
    """
    pyplot()
    report, bounds = report_and_bounds(model, documents)
    report = report[report.df > 0]
    if report.empty:
        raise ValueError("These documents hold no terms, so there is nothing to draw.")
    ax = axes(ax, 8, 5)
    ranks, df, status = (
        np.arange(1, len(report) + 1),
        report.df.to_numpy(),
        report.status.to_numpy(),
    )
    # Far along the log axis many terms share a pixel, and one of them is enough.
    places = np.c_[np.log(ranks) * 300, np.log(df) * 300, np.unique(status, return_inverse=True)[1]]
    drawn = np.isin(ranks - 1, np.unique(places.astype(int), axis=0, return_index=True)[1])
    for name, (meaning, colour) in _STYLES.items():
        if n := np.count_nonzero(status == name):
            shown = drawn & (status == name)
            ax.plot(ranks[shown], df[shown], ".", color=colour, label=f"{meaning} ({n:,})")
    top = max(df[0], min(bounds[1], 10 * df[0]) if bounds else 0)
    ax.set(xscale="log", yscale="log", xlim=(0.8, 6 * len(df)), ylim=(0.7, 3 * top))
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_major_formatter("{x:,g}" if len(df) < 100 else "{x:,.0f}")
        axis.set_minor_formatter("")
    ax.set_xlabel("Rank of the term")
    ax.set_ylabel("Documents that hold it")
    ax.set_title(f"{np.count_nonzero(status == 'kept'):,} of {len(df):,} terms kept")
    ax.spines[["top", "right"]].set_visible(False)
    taken = _draw_bounds(ax, *bounds) if bounds else []
    taken.append(ax.legend(loc="center left", framealpha=1, markerscale=2))
    _mark_words(ax, report.word.to_numpy(), df, taken)
    return ax


def _draw_bounds(ax: Axes, low: int, high: int) -> list[Artist]:
    ax.axhspan(
        max(low, 0.1), max(high, low, 0.1), color=_STYLES["kept"][1], alpha=0.07, linewidth=0
    )
    notes: list[Artist] = []
    for name, count, x, side, edge in [
        ("min_df", low, 0.01, "left", "top"),
        ("max_df", high, 0.99, "right", "bottom"),
    ]:
        if ax.get_ylim()[0] < count < ax.get_ylim()[1]:
            ax.axhline(count, color="0.4", linestyle="--", linewidth=0.8)
            notes.append(
                ax.annotate(
                    f"{name}: {count:,}", (x, count), (0, -3 if edge == "top" else 3),
                    xycoords=ax.get_yaxis_transform(), textcoords="offset points",
                    ha=side, va=edge, color="0.3",
                )
            )  # fmt: skip
    return notes


def _mark_words(ax: Axes, words: Array, df: Array, others: list[Artist]) -> None:
    """Name terms along the curve, wherever a name is clear of all else."""
    lay_out(ax)
    taken = [artist.get_window_extent() for artist in others]
    rules = [
        ax.transData.transform((1, np.asarray(line.get_ydata())[0]))[1]
        for line in ax.lines
        if line.get_linestyle() == "--"
    ]
    for rank in np.unique(np.geomspace(1, len(df), 24).astype(int)).tolist():
        # Of the terms with this df, prefer a word to a number.
        equal = (df == df[rank - 1]).nonzero()[0].tolist()
        equal = [i for i in equal if words[i].isalpha()] or equal
        chosen = equal[len(equal) // 2]
        word = label(words[chosen])
        note = ax.annotate(
            word, (chosen + 1, df[chosen]), (5, 6), textcoords="offset points",
            fontsize=9, in_layout=False, **plain(word),
        )  # fmt: skip
        box = note.get_window_extent()
        crossed = any(box.y0 < y < box.y1 for y in rules) or box.x1 > ax.bbox.x1
        if crossed or box.padded(6).count_overlaps(taken):
            note.remove()
        else:
            taken.append(box)
