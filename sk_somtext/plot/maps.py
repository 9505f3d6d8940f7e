"""The picture of a document map."""

from typing import Any

import numpy as np

from .._models import map_of
from .._utils.checks import import_extra
from .._utils.types import Array
from ..cluster.document_map import DocumentMap
from ..inspection.terms import labels_and_units
from ._canvas import PLAIN, axes, draw_cells, fit_to_cells, ink_on, pyplot, shortened


def neighbour_distances(som: DocumentMap) -> Array:
    """Give each unit's mean cosine distance to the units above, below and beside it."""
    grid = som.cluster_centers_.T.reshape(-1, *som.shape_)
    inverse = som._inverse_lengths.reshape(som.shape_)
    totals, counts = np.zeros(som.shape_), np.zeros(som.shape_)
    for a, b in ((np.s_[..., 1:, :], np.s_[..., :-1, :]), (np.s_[..., 1:], np.s_[..., :-1])):
        distances = 1 - np.einsum("tij,tij->ij", grid[a], grid[b]) * inverse[a] * inverse[b]
        for side in (a, b):
            totals[side] += distances
            counts[side] += 1
    return totals / np.maximum(counts, 1)


def _colour_by_class(ax: Any, units: Array, classes: Any, shape: tuple[int, int]) -> Array:
    plt, pandas = pyplot(), import_extra("pandas", "notebook")
    codes, names = pandas.factorize(pandas.Series(classes), sort=True, use_na_sentinel=False)
    if len(codes) != len(units):
        raise ValueError(
            f"There are {len(codes)} classes for {len(units)} documents. Give one each."
        )
    palette = plt.colormaps["tab20"](np.r_[0:20:2, 1:20:2])
    if len(names) > len(palette):
        palette = plt.colormaps["turbo"](np.linspace(0.05, 0.95, len(names)))
    votes = np.zeros((shape[0] * shape[1], len(names)))
    np.add.at(votes, (units[units >= 0], codes[units >= 0]), 1)
    palette = 0.25 + 0.75 * palette[: len(names), :3]  # paler, under black text
    colours = np.where(votes.any(axis=1, keepdims=True), palette[votes.argmax(axis=1)], 1)
    draw_cells(ax, colours.reshape(*shape, 3))
    patches = [plt.Rectangle((0, 0), 1, 1, color=colour) for colour in palette]
    legend = ax.legend(
        patches, ["class"] * len(names), title="Commonest class", frameon=False,
        loc="upper left", bbox_to_anchor=(1, 1), ncols=len(names) // 40 + 1,
    )  # fmt: skip
    for text, name in zip(legend.get_texts(), names, strict=True):
        text.set(text=shortened(name, 30), **PLAIN)  # set here, or one like "_a" would be skipped
    return colours


def plot_map(
    model: Any, documents: Any, classes: Any = None, *, n_words: int = 3, ax: Any = None
) -> Any:
    """Draw a map's grid, with each unit's words and its number of documents.

    Parameters
    ----------
    model : Pipeline
        Fitted, and ending in a ``DocumentMap``.
    documents : iterable of documents, or tokens
        What the model takes.
    classes : array-like of shape (n_documents,), default=None
        With these, a unit has the colour of its commonest class. Without, it is shaded by the
        distance to its neighbours, so that borders between topics are dark.
    n_words : int, default=3
        The number of words in a unit, from :func:`sk_somtext.inspection.unit_labels`.
    ax : matplotlib.axes.Axes, default=None
        Where to draw. By default a new figure, with about an inch for each column.

    Returns
    -------
    matplotlib.axes.Axes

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
    ax = axes(ax, max(1.8 + 0.88 * width, 6), max(0.8 + 0.17 * (n_words + 1) * height, 2.8))
    if classes is None:
        distances = neighbour_distances(som)
        shades = pyplot().colormaps["YlGnBu"](np.linspace(0, 0.55, 256))
        mesh = draw_cells(ax, distances, cmap=pyplot().matplotlib.colors.ListedColormap(shades))
        label = "Cosine distance to the neighbours"
        ax.figure.colorbar(mesh, ax=ax, label=label, pad=0.01, aspect=40)
        colours = mesh.to_rgba(distances.ravel())
    else:
        colours = _colour_by_class(ax, units, classes, som.shape_)
    ax.set(xticks=range(width), yticks=range(height), xlabel="Column", ylabel="Row")
    n_empty = np.count_nonzero(units < 0)
    note = f"\n({n_empty:,} more are empty)" if n_empty else ""
    ax.set_title(f"{len(units) - n_empty:,} documents on a {height} x {width} map{note}")

    def write(unit: int, line: int, text: str, **style: Any) -> Any:
        y = unit // width - 0.5 + (line + 0.7) / (n_words + 1.3)
        style |= {"ha": "center", "va": "center", "color": ink_on(colours[unit]), **PLAIN}
        return ax.text(unit % width, y, text, **style)

    words = zip(table.unit, table.groupby("unit").cumcount(), table.word, strict=True)
    texts = [
        write(unit, line, shortened(word, 14), size=8.5, weight="normal" if line else "bold")
        for unit, line, word in words
    ]
    occupied = zip(*np.unique(units[units >= 0], return_counts=True), strict=True)
    texts += [write(unit, n_words, f"({n:,})", size=7, alpha=0.7) for unit, n in occupied]
    fit_to_cells(ax, texts, lines=n_words + 1.3)
    return ax
