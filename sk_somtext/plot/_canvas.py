"""Axes, and grids of cells on them."""

from __future__ import annotations

from collections.abc import Sequence
from types import ModuleType
from typing import TYPE_CHECKING

from .._utils.checks import import_extra
from .._utils.types import Array

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.collections import QuadMesh
    from matplotlib.colors import Colormap
    from matplotlib.text import Text


def pyplot() -> ModuleType:
    """Import matplotlib."""
    return import_extra("matplotlib.pyplot", "notebook")


def axes(ax: Axes | None, width: float, height: float) -> Axes:
    """Give `ax`, or new axes in a figure of this many inches."""
    return pyplot().subplots(figsize=(width, height), layout="constrained")[1] if ax is None else ax


def ink_on(colour: Sequence[float] | Array) -> str:
    """Choose black or white, whichever can be read on `colour`."""
    return "black" if 0.3 * colour[0] + 0.59 * colour[1] + 0.11 * colour[2] > 0.5 else "white"


def draw_cells(
    ax: Axes, values: Array, cmap: Colormap | str | None = None, vmin: float | None = None
) -> QuadMesh:
    """Draw a grid of cells, each centred on its column and row, with row 0 at the top."""
    height, width = values.shape[:2]
    edges = ([i - 0.5 for i in range(n + 1)] for n in (width, height))
    cells = ax.pcolormesh(*edges, values, edgecolors="white", linewidth=1, cmap=cmap, vmin=vmin)
    ax.set(xlim=(-0.5, width - 0.5), ylim=(height - 0.5, -0.5))
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    return cells


def lay_out(ax: Axes) -> None:
    """Settle where everything is, so that it can be measured."""
    ax.figure.figure.draw_without_rendering()  # the first may be a subfigure, which cannot


def fit_to_cells(ax: Axes, texts: list[Text], lines: float) -> None:
    """Shrink each text that is too large for a cell with room for so many `lines`.

    Call it once all else is drawn, since that decides the size of the cells.
    """
    for text in texts:
        text.set_in_layout(False)
    lay_out(ax)
    (left, top), (right, bottom) = ax.transData.transform([(0, 0), (1, 1)])
    tallest = abs(top - bottom) / lines * 72 / ax.figure.dpi / 1.15
    for text in texts:
        room = 0.9 * abs(right - left) / max(text.get_window_extent().width, 1)
        text.set_fontsize(max(min(float(text.get_fontsize()) * min(room, 1), tallest), 1))
