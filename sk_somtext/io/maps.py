"""A map's two files: the weights, and the units with their documents."""

import os
import re
from collections.abc import Iterator
from itertools import chain, pairwise
from typing import Any

import numpy as np
from sklearn.utils import Bunch

from .._models import apply_steps, map_of, steps_of
from .._utils.spans import offsets_of
from .._utils.types import Array
from .._utils.writing import FilePath, write_files
from ._files import BLANKS, Reader, as_texts, fields_of, header, reading
from ._rows import read_blocks, spell_numbers, to_float, vector_width

_NAME = re.compile(r"(.*?)(\.wgt|\.unit)?(\.gz)?\Z", re.DOTALL | re.IGNORECASE)
_GRID = {"GRID_LAYOUT": "rectangular", "GRID_TOPOLOGY": "planar"}


def _parts(path: FilePath) -> tuple[str, str, str]:
    stem, kind, gz = _NAME.findall(os.fspath(path))[0]
    return stem, kind.lower(), gz


def _grid_shape(reader: Reader) -> tuple[int, int]:
    if reader.count("$ZDIM", 1, 1) > 1:
        raise reader.error("only flat maps can be read, with $ZDIM 1.", reader.header["$ZDIM"][0])
    return reader.count("$YDIM", 1), reader.count("$XDIM", 1)


def _read_weights(path: FilePath, encoding: str) -> tuple[tuple[int, int], Array]:
    with reading(path, encoding) as reader:
        shape, width = _grid_shape(reader), vector_width(reader)
        blocks, names = [], []
        for rows, labels in read_blocks(reader, width, needs_labels=False):
            blocks.append(rows)
            names += labels
        reader.check_count(len(names), shape[0] * shape[1], "units")
        if any(names) and not names[-1]:
            raise reader.error(
                "the last unit has no name, as the others do. The file is cut short."
            )
    return shape, np.concatenate(blocks)


def _unit_blocks(reader: Reader) -> Iterator[dict[str, Any]]:
    """Yield each unit's keys, with their values and lines."""
    lines = reader.lines()
    unit: dict[str, Any] = {}
    for line in lines:
        key, *rest = BLANKS.split(line, maxsplit=1)
        if key == "$POS_X" and unit:
            yield unit
            unit = {}
        if key in ("$POS_X", "$POS_Y", "$NR_VEC_MAPPED"):
            unit[key] = reader.whole_number("".join(rest), key, 0)
        elif key == "$MAPPED_VECS":  # on the same line in version 1.0, and later one on each line
            below = zip(range(unit.get("$NR_VEC_MAPPED", 0)), lines, strict=False)
            unit[key] = fields_of(rest[0]) if rest else [label for _, label in below]
        elif key == "$MAPPED_VECS_DIST":
            unit[key] = [to_float(reader, field) for field in fields_of("".join(rest))]
        elif key[0] not in "$#":
            raise reader.error(
                f"expected a key, but found {key[:40]!r}. $NR_VEC_MAPPED may be wrong."
            )
    if unit:
        yield unit


def _read_units(path: FilePath, encoding: str, shape: tuple[int, int] | None) -> Bunch:
    labels: list[str] = []
    units: list[int] = []
    distances: list[float] = []
    with reading(path, encoding, stop="$POS_X") as reader:
        height, width = _grid_shape(reader)
        if shape not in (None, (height, width)):
            raise reader.error(f"the map is {height} by {width} here, but its weights are {shape}.")
        seen: set[tuple[int, int]] = set()
        for unit in _unit_blocks(reader):
            row, column = unit.get("$POS_Y", height), unit.get("$POS_X", width)
            if row >= height or column >= width or (row, column) in seen:
                raise reader.error("the unit above has no position of its own inside the map.")
            seen.add((row, column))
            mapped = unit.get("$MAPPED_VECS", [])
            # Old files give no distances. If earlier units had them, the file is cut short.
            measured = distances and not np.isnan(distances[0])
            far = unit.get("$MAPPED_VECS_DIST", [] if measured else [np.nan] * len(mapped))
            if not len(mapped) == len(far) == unit.get("$NR_VEC_MAPPED"):
                raise reader.error(
                    "the unit above does not list as many documents and distances as "
                    "$NR_VEC_MAPPED says."
                )
            labels += mapped
            units += [row * width + column] * len(mapped)
            distances += far
        reader.check_count(len(seen), height * width, "units")
    found = {"units": np.array(units, np.int64), "distances": np.array(distances)}
    return Bunch(shape=(height, width), labels=labels, **found)


def read_map(path: FilePath, *, encoding: str = "utf-8") -> Bunch:
    """Read a map from its weight file (``.wgt``) and the unit file (``.unit``) beside it.

    Parameters
    ----------
    path : str or os.PathLike
        Either file, or their common name without a suffix. Each may be gzipped, or absent.
    encoding : str, default="utf-8"
        The encoding of the labels.

    Returns
    -------
    Bunch
        ``shape`` is the grid's rows and columns. ``codebook`` has a row for each unit, numbered
        row by row. ``labels`` names the documents, unit by unit, and ``units`` and ``distances``
        give each one's unit and its distance to it (NaN if the file has none). What an absent file
        would give is ``None``.

    Examples
    --------
    >>> from sk_somtext import DocumentMap
    >>> from sk_somtext.io import read_map, write_map
    >>> X = [[1, 0, 0], [0, 0, 1]]
    >>> write_map("pets.wgt", DocumentMap((1, 2)).fit(X), X, ["cat", "dog"])
    >>> pets = read_map("pets.wgt")
    >>> pets.shape, pets.codebook.shape, sorted(pets.labels)
    ((1, 2), (2, 3), ['cat', 'dog'])
    """
    stem, given, gz = _parts(path)
    paths: dict[str, Any] = {
        kind: next(filter(os.path.exists, (stem + kind + end for end in (gz, "", ".gz"))), None)
        for kind in (".wgt", ".unit")
    }
    if given or not any(paths.values()):
        paths[given or ".wgt"] = path
    shape, codebook = _read_weights(paths[".wgt"], encoding) if paths[".wgt"] else (None, None)
    if paths[".unit"]:
        return Bunch(codebook=codebook, **_read_units(paths[".unit"], encoding, shape))
    return Bunch(codebook=codebook, shape=shape, labels=None, units=None, distances=None)


def _unit_lines(
    shape: tuple[int, int], labels: list[str], units: Array, distances: Array
) -> Iterator[str]:
    yield from header(TYPE="som", **_GRID, FILE_FORMAT_VERSION=1.2)
    yield from header(XDIM=shape[1], YDIM=shape[0], ZDIM=1)
    order = units.argsort(kind="stable")
    offsets = offsets_of(np.bincount(units, minlength=shape[0] * shape[1]))
    for unit, (start, stop) in enumerate(pairwise(offsets.tolist())):
        (row, column), mapped = divmod(unit, shape[1]), order[start:stop]
        total = float(distances[mapped].sum())
        yield from header(POS_X=column, POS_Y=row, POS_Z=0, UNIT_ID=f"map_({column}/{row}/0)")
        yield from header(QUANTERROR_UNIT=total, QUANTERROR_UNIT_AVG=total / max(len(mapped), 1))
        yield from header(NR_VEC_MAPPED=len(mapped))
        if len(mapped):
            yield "$MAPPED_VECS"
            yield from (labels[i] for i in mapped)
            yield from header(MAPPED_VECS_DIST=" ".join(spell_numbers(distances[mapped])))


def write_map(path: FilePath, model: Any, X: Any = None, labels: Any = None) -> None:
    """Write a map's weight file (``.wgt``) and its unit file (``.unit``).

    Parameters
    ----------
    path : str or os.PathLike
        Either file's name, or their common name without a suffix. ``.gz`` compresses both.
    model : DocumentMap, or a Pipeline that ends in one
        Fitted.
    X : matrix or documents, default=None
        What ``model`` takes. The unit file lists these, with their cosine distances. Without them
        its units are empty.
    labels : iterable of shape (n_documents,), default=None
        The names of the documents, by default their positions.

    Examples
    --------
    >>> from pathlib import Path
    >>> from sk_somtext import DocumentMap
    >>> from sk_somtext.io import write_map
    >>> X = [[1, 0], [0, 1]]
    >>> write_map("pets.wgt.gz", DocumentMap((2, 2)).fit(X), X, ["cat", "dog"])
    >>> sorted(path.name for path in Path().glob("pets.*.gz"))
    ['pets.unit.gz', 'pets.wgt.gz']
    """
    som = map_of(model)
    units, distances = np.empty(0, np.intp), np.empty(0)
    if X is not None:
        units, distances = som._units_and_distances(apply_steps(list(steps_of(model))[:-1], X))
    elif labels is not None:
        raise ValueError("labels names the rows of X. Pass X too.")
    labels = as_texts("label", range(len(units)) if labels is None else labels, len(units))
    (height, width), codebook = som.shape_, som.cluster_centers_
    lines = header(TYPE="som", **_GRID, XDIM=width, YDIM=height, ZDIM=1, VEC_DIM=codebook.shape[1])
    weights = (
        f"{' '.join(spell_numbers(values))} SOM_MAP_map_({unit % width}/{unit // width}/0)"
        for unit, values in enumerate(codebook)
    )
    stem, _, gz = _parts(path)
    if not os.path.basename(stem):
        raise ValueError(f"path must name the map, as in 'folder/map.wgt'; got {path!r}.")
    write_files(
        (f"{stem}.wgt{gz}", chain(lines, weights)),
        (f"{stem}.unit{gz}", _unit_lines(som.shape_, labels, units, distances)),
    )
