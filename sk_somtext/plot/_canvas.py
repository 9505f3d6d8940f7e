"""Axes, and users' words on them."""

from typing import Any

from .._utils.checks import import_extra

# Users' text must not be read as mathtext or TeX.
PLAIN = {"parse_math": False, "usetex": False}


def pyplot() -> Any:
    """Import matplotlib."""
    return import_extra("matplotlib.pyplot", "notebook")


def axes(ax: Any, width: float, height: float) -> Any:
    """Give `ax`, or new axes in a figure of this many inches."""
    return pyplot().subplots(figsize=(width, height), layout="constrained")[1] if ax is None else ax


def shortened(text: Any, limit: int = 16) -> str:
    """Cut a text that would not fit its place."""
    text = " ".join(str(text).split())
    return text if len(text) <= limit else text[: limit - 1] + "…"


def ink_on(colour: Any) -> str:
    """Choose black or white, whichever can be read on `colour`."""
    return "black" if 0.3 * colour[0] + 0.59 * colour[1] + 0.11 * colour[2] > 0.5 else "white"


def draw_cells(ax: Any, values: Any, **options: Any) -> Any:
    """Draw a grid of cells, each centred on its column and row, with row 0 at the top."""
    height, width = values.shape[:2]
    edges = ([i - 0.5 for i in range(n + 1)] for n in (width, height))
    cells = ax.pcolormesh(*edges, values, edgecolors="white", linewidth=1, **options)
    ax.set(xlim=(-0.5, width - 0.5), ylim=(height - 0.5, -0.5))
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    return cells


def fit_to_cells(ax: Any, texts: list[Any], lines: float) -> None:
    """Shrink each text that is too large for a cell with room for so many `lines`.

    Call it once all else is drawn, since that decides the size of the cells.
    """
    for text in texts:
        text.set_in_layout(False)
    ax.figure.draw_without_rendering()
    (left, top), (right, bottom) = ax.transData.transform([(0, 0), (1, 1)])
    tallest = abs(top - bottom) / lines * 72 / ax.figure.dpi / 1.15
    for text in texts:
        room = 0.9 * abs(right - left) / max(text.get_window_extent().width, 1)
        text.set_fontsize(max(min(text.get_fontsize() * min(room, 1), tallest), 1))
