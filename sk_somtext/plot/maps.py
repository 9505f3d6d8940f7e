"""The picture of a document map."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from sklearn.base import BaseEstimator

from .._models import map_of
from .._utils.types import Array, Documents, Tokens
from ..inspection.terms import labels_and_units
from ._canvas import axes, draw_cells, fit_to_cells, ink_on, pyplot
from ._lettering import label, plain
from ._units import ClassMix, Column, class_mix, neighbour_distances

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.text import Text

# How much of its class's colour a pure unit has, so that black text can be read on it.
_PURE = 0.6
# The height of the bar of classes, in lines of text.
_BAR = 0.45


def _shade_by_distance(ax: Axes, distances: Array) -> Array:
    plt = pyplot()
    shades = plt.colormaps["YlGnBu"](np.linspace(0, 0.55, 256))
    mesh = draw_cells(ax, distances, plt.matplotlib.colors.ListedColormap(shades))
    ax.figure.colorbar(mesh, ax=ax, label="Cosine distance to the neighbours", pad=0.01, aspect=40)
    return np.asarray(mesh.to_rgba(distances.ravel()))


def _shade_by_class(ax: Axes, mix: ClassMix, purities: Array, shape: tuple[int, int]) -> Array:
    commonest = mix.colours[np.ravel(mix.counts.argmax(axis=1))]
    colours = 1 - _PURE * purities[:, None] * (1 - commonest)
    colours[purities == 0] = 0.96  # an empty unit is still part of the grid
    draw_cells(ax, colours.reshape(*shape, 3))
    patches = [pyplot().Rectangle((0, 0), 1, 1, color=colour) for colour in mix.colours]
    legend = ax.legend(
        patches, ["class"] * len(patches), title="Commonest class\n(paler where mixed)",
        frameon=False, loc="upper left", bbox_to_anchor=(1, 1), ncols=len(patches) // 40 + 1,
    )  # fmt: skip
    for text, name in zip(legend.get_texts(), [label(n, 30) for n in mix.names], strict=True):
        text.set(text=name, **plain(name))  # set here, or one like "_a" would be skipped
    return colours


def _draw_bars(ax: Axes, mix: ClassMix, width: int, thickness: float) -> None:
    """Draw each unit's classes along its foot, the commonest first."""
    counts, sizes = mix.counts.tocoo(), mix.counts.sum(axis=1)
    order = np.lexsort((-counts.data, counts.row))
    units = counts.row[order]
    shares = counts.data[order] / sizes[units]
    before = np.cumsum(shares) - shares
    left = units % width - 0.47 + 0.94 * (before - before[units.searchsorted(units)])
    right, foot = left + 0.94 * shares, units // width + 0.47
    top = foot - thickness
    corners = np.transpose([[left, foot], [right, foot], [right, top], [left, top]], (2, 0, 1))
    bars = pyplot().matplotlib.collections.PolyCollection(
        corners, facecolors=mix.colours[counts.col[order]], linewidths=0
    )
    ax.add_collection(bars, autolim=False)


def plot_map(
    model: BaseEstimator,
    documents: Documents | Tokens,
    classes: Column | None = None,
    *,
    n_words: int = 3,
    ax: Axes | None = None,
) -> Axes:
    """Draw a map's grid, with each unit's words and its number of documents.

    Parameters
    ----------
    model : Pipeline
        Fitted, and ending in a ``DocumentMap``.
    documents : iterable of documents, or tokens
        What the model takes.
    classes : array-like of shape (n_documents,), default=None
        With these, a unit gives the share of its commonest class, has that much of its colour, and
        shows all of its classes in a bar. Without, it is shaded by the distance to its neighbours,
        so that borders between topics are dark.
    n_words : int, default=3
        The number of words in a unit, from :func:`sk_somtext.inspection.unit_labels`.
    ax : matplotlib.axes.Axes, default=None
        Where to draw. By default a new figure, with about an inch for each column.

    Returns
    -------
    matplotlib.axes.Axes

    See Also
    --------
    map_page : The map as a web page, on which documents can be found and read.

    Examples
    --------
    >>> from sklearn.pipeline import make_pipeline
    >>> from sk_somtext import DocumentMap, SomlibVectorizer
    >>> from sk_somtext.plot import plot_map
    >>> documents = ["owls hunt", "owls sleep", "stocks rise", "stocks fall"]
    >>> model = make_pipeline(SomlibVectorizer(min_df=2), DocumentMap((1, 2))).fit(documents)
    >>> plot_map(model, documents).get_title()
    '4 documents on a 1 x 2 map'
    """
    pyplot()
    som = map_of(model)
    table, units = labels_and_units(model, documents, n_words)
    height, width = som.shape_
    mix = None if classes is None else class_mix(classes, units, height * width)
    sizes = np.bincount(units[units >= 0], minlength=height * width)
    captions = [f"({size:,})" for size in sizes]
    lines = n_words + 1.3 + (_BAR if mix else 0)
    ax = axes(ax, max(1.8 + 0.88 * width, 6), max(0.8 + 0.16 * lines * height, 2.8))
    if mix is None:
        colours = _shade_by_distance(ax, neighbour_distances(som))
    else:
        purities = mix.counts.max(axis=1).toarray().ravel() / np.maximum(sizes, 1)
        captions = [f"{share:.0%} of {size:,}" for share, size in zip(purities, sizes, strict=True)]
        colours = _shade_by_class(ax, mix, purities, som.shape_)
        _draw_bars(ax, mix, width, _BAR / lines)
    ax.set(xticks=range(width), yticks=range(height), xlabel="Column", ylabel="Row")
    n_empty = len(units) - sizes.sum()
    note = f"\n({n_empty:,} more are empty)" if n_empty else ""
    ax.set_title(f"{sizes.sum():,} documents on a {height} x {width} map{note}")

    def write(unit: int, line: int, text: str) -> Text:
        is_word = line < n_words
        return ax.text(
            unit % width, unit // width - 0.5 + (line + 0.7) / lines, text,
            ha="center", va="center", color=ink_on(colours[unit]), alpha=1 if is_word else 0.7,
            size=8.5 if is_word else 7, **plain(text, bold=not line),
        )  # fmt: skip

    words = zip(table.unit, table.groupby("unit").cumcount(), table.word, strict=True)
    texts = [write(unit, line, label(word, 14)) for unit, line, word in words]
    texts += [write(unit, n_words, captions[unit]) for unit in sizes.nonzero()[0].tolist()]
    fit_to_cells(ax, texts, lines)
    return ax
