"""What the picture of a map and its page both show of each unit."""

import colorsys
from collections.abc import Iterable
from typing import NamedTuple, TypeAlias

import numpy as np
from scipy import sparse

from .._models import Map
from .._utils.checks import WrongKindError, import_extra
from .._utils.columns import is_missing, iterate_column
from .._utils.types import Array, Table

Column: TypeAlias = Iterable[object] | Table

# Each can be told from the others when it is pale too, as in a mixed unit.
_COLOURS = """
2b7bd6 f28118 2fa84f e0393e 9559d1 e6c300 17b8c9 ee62b4 96603a 93bf1f
3d3fa8 7d8794 0b7a6b a81e62 ffa98a 86c5ff 7c7a12 63dfab d29bff 31424f
"""


def neighbour_distances(som: Map) -> Array:
    """Give each unit's mean cosine distance to the units above, below and beside it."""
    grid = som.cluster_centers_.T.reshape(-1, *som.shape_)
    lengths = np.sqrt(np.einsum("tij,tij->ij", grid, grid))
    lengths[lengths == 0] = 1
    totals, counts = np.zeros(som.shape_), np.zeros(som.shape_)
    for a, b in ((np.s_[..., 1:, :], np.s_[..., :-1, :]), (np.s_[..., 1:], np.s_[..., :-1])):
        distances = 1 - np.einsum("tij,tij->ij", grid[a], grid[b]) / lengths[a] / lengths[b]
        for side in (a, b):
            totals[side] += distances
            counts[side] += 1
    return totals.clip(0) / np.maximum(counts, 1)


def one_each(values: Column, name: str, n_documents: int) -> list[object]:
    """List a column that must have an item for each document."""
    if isinstance(values, str | bytes):
        raise WrongKindError(f"{name} is a single string. Give a list, with one for each document.")
    listed = list(iterate_column(values, name))
    if len(listed) != n_documents:
        raise ValueError(
            f"There are {len(listed)} {name} for {n_documents} documents. Give one each."
        )
    return listed


class ClassMix(NamedTuple):
    """The classes, each document's place among them, and their counts as units x classes."""

    names: list[str]
    colours: Array
    codes: Array
    counts: sparse.csr_array


def class_mix(classes: Column, units: Array, n_units: int) -> ClassMix:
    """Count the classes of each unit's documents. Those in unit -1 count nowhere."""
    pandas = import_extra("pandas", "notebook")
    column = pandas.Series(one_each(classes, "classes", len(units)), dtype=object)
    try:
        codes, found = pandas.factorize(column, sort=True, use_na_sentinel=False)
    except TypeError as error:
        raise WrongKindError(
            f"classes must give each document one class, such as a str ({error}). Choose one of a "
            "document's tags, or join them."
        ) from None
    placed = units >= 0
    votes = np.ones(placed.sum(), np.int64), (units[placed], codes[placed])
    names = ["(no class)" if is_missing(name) else str(name) for name in found]
    colours = _palette(len(names))
    colours[[is_missing(name) for name in found]] = 0.75  # grey
    return ClassMix(names, colours, codes, sparse.csr_array(votes, (n_units, len(names))))


def _palette(n: int) -> Array:
    """Give `n` colours as red, green and blue from 0 to 1."""
    chosen = np.frombuffer(bytes.fromhex(_COLOURS), np.uint8).reshape(-1, 3) / 255
    # Steps of the golden ratio never return to a hue.
    more = [
        colorsys.hls_to_rgb(0.618 * i % 1, 0.4 + i % 3 / 10, 0.6) for i in range(len(chosen), n)
    ]
    return np.array([*chosen[:n], *more])
