"""Unit files, which list the documents of each unit of a map."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, pairwise

import numpy as np
from sklearn.utils import Bunch

from .._utils.types import Array
from .._utils.writing import FilePath
from ._files import BLANKS, Reader, fields_of, header, reading
from ._rows import spell_numbers, to_float

GRID = {"GRID_LAYOUT": "rectangular", "GRID_TOPOLOGY": "planar"}


def read_grid(reader: Reader) -> Bunch:
    """Give the shape, layout and topology that either file of a map states."""
    if reader.count("$ZDIM", 1, 1) > 1:
        raise reader.error("only flat maps can be read, with $ZDIM 1.", reader.header["$ZDIM"][0])
    layout, topology = (reader.value(f"${key}") or None for key in GRID)
    shape = reader.count("$YDIM", 1), reader.count("$XDIM", 1)
    return Bunch(shape=shape, layout=layout, topology=topology)


@dataclass
class _Unit:
    """What a unit's block states. None is a key that it lacks."""

    column: int | None = None
    row: int | None = None
    size: int | None = None
    labels: list[str] | None = None
    distances: list[float] | None = None


_COUNTS = {"$POS_X": "column", "$POS_Y": "row", "$NR_VEC_MAPPED": "size"}


def _unit_blocks(reader: Reader) -> Iterator[_Unit]:
    lines, unit = reader.lines(), _Unit()
    for line in lines:
        key, *rest = BLANKS.split(line, maxsplit=1)
        if key == "$POS_X" and unit != _Unit():
            yield unit
            unit = _Unit()
        if key in _COUNTS:
            setattr(unit, _COUNTS[key], reader.whole_number("".join(rest), key, 0))
        elif key == "$MAPPED_VECS":  # on the same line in version 1.0, and later one on each line
            unit.labels = fields_of(rest[0]) if rest else list(islice(lines, unit.size or 0))
        elif key == "$MAPPED_VECS_DIST":
            unit.distances = [to_float(reader, field) for field in fields_of("".join(rest))]
        elif key[0] not in "$#":
            raise reader.error(
                f"expected a key, but found {key[:40]!r}. $NR_VEC_MAPPED may be wrong."
            )
    if unit != _Unit():
        yield unit


def read_units(path: FilePath, encoding: str, shape: tuple[int, int] | None = None) -> Bunch:
    """Give the grid, and the documents' labels, units and distances. `shape` is the weights'."""
    labels: list[str] = []
    units: list[int] = []
    distances: list[float] = []
    with reading(path, encoding, stop="$POS_X") as reader:
        grid = read_grid(reader)
        height, width = grid.shape
        if shape not in (None, grid.shape):
            raise reader.error(f"the map is {height} by {width} here, but its weights are {shape}.")
        seen: set[tuple[int, int]] = set()
        for unit in _unit_blocks(reader):
            row = height if unit.row is None else unit.row
            column = width if unit.column is None else unit.column
            if row >= height or column >= width or (row, column) in seen:
                raise reader.error("the unit above has no position of its own inside the map.")
            seen.add((row, column))
            mapped, far = unit.labels or [], unit.distances
            if far is None:
                # Old files give no distances. If earlier units had them, the file is cut short.
                far = [] if distances and not np.isnan(distances[0]) else [np.nan] * len(mapped)
            if not len(mapped) == len(far) == unit.size:
                raise reader.error(
                    "the unit above does not list as many documents and distances as "
                    "$NR_VEC_MAPPED says."
                )
            labels += mapped
            units += [row * width + column] * len(mapped)
            distances += far
        reader.check_count(len(seen), height * width, "units")
    found = {"units": np.array(units, np.int64), "distances": np.array(distances)}
    return Bunch(**grid, labels=labels, **found)


def unit_lines(
    shape: tuple[int, int], labels: list[str], units: Array, distances: Array
) -> Iterator[str]:
    """Word a unit file. A document whose unit is -1 is left out."""
    yield from header(TYPE="som", **GRID, FILE_FORMAT_VERSION=1.2)
    yield from header(XDIM=shape[1], YDIM=shape[0], ZDIM=1)
    order = units.argsort(kind="stable")
    offsets = units[order].searchsorted(np.arange(shape[0] * shape[1] + 1))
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
