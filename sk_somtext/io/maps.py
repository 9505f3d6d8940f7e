"""A map's two files: the weights, and the units with their documents."""

import os
import re
from contextlib import suppress
from itertools import chain

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import Bunch, _safe_indexing, gen_batches, indexable

from .._models import Map, apply_steps, map_of, steps_of
from .._utils.types import Array, Documents, MatrixLike, Tokens
from .._utils.writing import FilePath, write_files
from ._files import Names, as_texts, header, reading
from ._rows import read_blocks, spell_numbers, vector_width
from ._units import GRID, read_grid, read_units, unit_lines

_NAME = re.compile(r"(.*?)(\.wgt|\.unit)?(\.gz)?\Z", re.DOTALL | re.IGNORECASE)
_BLOCK = 1 << 22  # distances at a time


def _parts(path: FilePath) -> tuple[str, str, str]:
    stem, kind, gz = _NAME.findall(os.fspath(path))[0]
    return stem, kind.lower(), gz


def _files_of(path: FilePath) -> dict[str, str]:
    """Find the weight file and the unit file that `path` means, by their suffixes."""
    stem, given, gz = _parts(path)
    named = {kind: stem + kind + gz for kind in (".wgt", ".unit")}
    found = {
        kind: list(filter(os.path.exists, (stem + kind, stem + kind + (gz or ".gz"))))
        for kind in named
    }
    if given:
        named[given] = os.fspath(path)
    if (given or gz) and all(map(os.path.exists, named.values())):
        return named  # a pair, as write_map leaves it
    files = {kind: paths[0] for kind, paths in found.items() if paths}
    if given or not files:
        files[given or ".wgt"] = os.fspath(path)
    twins = [paths for paths in found.values() if len(paths) > 1]
    if twins and (len(files) > 1 or not given):
        raise ValueError(
            f"Both {twins[0][0]} and {twins[0][1]} exist, and may be of different maps. Give the "
            "full name of a file whose partner is compressed as it is, or move the older away."
        )
    return files


def _read_weights(path: FilePath, encoding: str) -> Bunch:
    with reading(path, encoding) as reader:
        grid, width = read_grid(reader), vector_width(reader)
        blocks, names = [], []
        for rows, labels in read_blocks(reader, width, needs_labels=False):
            blocks.append(rows)
            names += labels
        reader.check_count(len(names), grid.shape[0] * grid.shape[1], "units")
        if any(names) and not names[-1]:
            raise reader.error(
                "the last unit has no name, as the others do. The file is cut short."
            )
    return Bunch(**grid, codebook=np.concatenate(blocks))


def read_map(path: FilePath, *, encoding: str = "utf-8") -> Bunch:
    """Read a map from its weight file (``.wgt``) and the unit file (``.unit``) beside it.

    Parameters
    ----------
    path : str or os.PathLike
        Either file, or their common name without a suffix. Each may be gzipped, or absent.
    encoding : str, default="utf-8"
        The encoding of the labels, unless a byte order mark names one.

    Returns
    -------
    Bunch
        ``shape`` is the grid's rows and columns, and ``layout`` and ``topology`` are its kind, such
        as "hexagonal" and "toroid". ``codebook`` has a row for each unit, numbered row by row.
        ``labels`` names the documents, unit by unit, and ``units`` and ``distances`` give each
        one's unit and its distance to it (NaN if the file has none). What the files do not state
        is ``None``.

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
    files = _files_of(path)
    keys = "shape", "layout", "topology", "codebook", "labels", "units", "distances"
    found = Bunch(**dict.fromkeys(keys))
    if ".wgt" in files:
        found.update(_read_weights(files[".wgt"], encoding))
    if ".unit" in files:
        units = read_units(files[".unit"], encoding, found.shape)
        found.update({key: value for key, value in units.items() if value is not None})
    return found


def _place(som: Map, vectors: MatrixLike) -> tuple[Array, Array]:
    """Give each document's unit, and its distance to it."""
    (rows,) = indexable(vectors)
    units = som.predict(rows)
    distances = np.empty(len(units))
    step = _BLOCK // len(som.cluster_centers_) + 1
    for block in gen_batches(len(units), step) if len(units) else ():
        distances[block] = np.asarray(som.transform(_safe_indexing(rows, block))).min(axis=1)
    return units, distances


def _check_no_documents(path: str) -> None:
    """Refuse to put an empty unit file in place of one that may list documents."""
    with suppress(ValueError):
        if not os.path.isfile(path) or not read_units(path, "utf-8").labels:
            return
    raise FileExistsError(
        f"{path} lists the documents of an earlier map, which would be lost. Pass X to list this "
        "map's, write to another name, or delete that file first."
    )


def write_map(
    path: FilePath,
    model: BaseEstimator,
    X: MatrixLike | Documents | Tokens | None = None,
    labels: Names | None = None,
) -> None:
    """Write a map's weight file (``.wgt``) and its unit file (``.unit``).

    Parameters
    ----------
    path : str or os.PathLike
        Either file's name, or their common name without a suffix. ``.gz`` compresses both.
    model : DocumentMap, or a Pipeline that ends in one
        Fitted.
    X : matrix or documents, default=None
        What ``model`` takes. The unit file lists these, with their cosine distances; an empty one
        belongs to no unit. Without them the units are empty, and it is an error if an earlier unit
        file of that name lists documents.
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
    som, (stem, _, gz) = map_of(model), _parts(path)
    if not os.path.basename(stem):
        raise ValueError(f"path must name the map, as in 'folder/map.wgt'; got {path!r}.")
    if X is not None:
        units, distances = _place(som, apply_steps(list(steps_of(model))[:-1], X))
    elif labels is not None:
        raise ValueError("labels names the rows of X. Pass X too.")
    else:
        _check_no_documents(f"{stem}.unit{gz}")
        units, distances = np.empty(0, np.intp), np.empty(0)
    labels = as_texts("label", range(len(units)) if labels is None else labels, len(units))
    (height, width), codebook = som.shape_, som.cluster_centers_
    lines = header(TYPE="som", **GRID, XDIM=width, YDIM=height, ZDIM=1, VEC_DIM=codebook.shape[1])
    weights = (
        f"{' '.join(spell_numbers(values))} SOM_MAP_map_({unit % width}/{unit // width}/0)"
        for unit, values in enumerate(codebook)
    )
    write_files(
        (f"{stem}.wgt{gz}", chain(lines, weights)),
        (f"{stem}.unit{gz}", unit_lines(som.shape_, labels, units, distances)),
    )
