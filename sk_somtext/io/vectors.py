"""Input vector files."""

from itertools import chain

import numpy as np
from sklearn.utils import Bunch

from .._utils.spans import offsets_of
from .._utils.types import MatrixLike
from .._utils.writing import FilePath, write_files
from ..data.matrices import as_csr, make_csr
from ._files import Names, as_texts, header, reading
from ._rows import DOUBTFUL_LABEL, read_blocks, sparse_lines, vector_width

_OURS = "sk_somtext"


def read_vectors(path: FilePath, *, encoding: str = "utf-8", trust_labels: bool = False) -> Bunch:
    """Read an input vector file (``.vec``, ``.tfxidf``, ``.in``), without making it dense.

    Parameters
    ----------
    path : str or os.PathLike
        Plain or gzipped.
    encoding : str, default="utf-8"
        The encoding of the labels, unless a byte order mark names one.
    trust_labels : bool, default=False
        Whether to accept a label such as ``1984 report``, which looks just like a line with one
        number too many. Files from :func:`write_vectors` never need it.

    Returns
    -------
    Bunch
        ``data`` is a CSR matrix of float64, with NaN for a missing value. ``labels`` lists the
        names of its rows.

    Examples
    --------
    >>> from sk_somtext.io import read_vectors, write_vectors
    >>> write_vectors("pets.vec", [[0.5, 0], [0, 2]], ["cat", "old dog"])
    >>> pets = read_vectors("pets.vec")
    >>> pets.data.toarray().tolist(), pets.labels
    ([[0.5, 0.0], [0.0, 2.0]], ['cat', 'old dog'])
    """
    with reading(path, encoding) as reader:
        n_rows, width = reader.count("$XDIM") * reader.count("$YDIM", 0, 1), vector_width(reader)
        trust_labels |= reader.value("$EXTRACTOR") == _OURS
        parts = [(np.empty(0), np.empty(0, np.int32), np.empty(0, np.int64))]
        labels = []
        for rows, names in read_blocks(reader, width, needs_labels=True, trust_labels=trust_labels):
            filled = rows != 0
            columns = (np.flatnonzero(filled) % width).astype(np.int32)
            parts.append((rows[filled], columns, filled.sum(axis=1)))
            labels += names
        reader.check_count(len(labels), n_rows, "vectors")
    values, columns, sizes = map(np.concatenate, zip(*parts, strict=True))
    data = make_csr(values, columns, offsets_of(sizes), width)
    return Bunch(data=data, labels=labels)


def write_vectors(path: FilePath, X: MatrixLike, labels: Names) -> None:
    """Write an input vector file. The format has no sparse form, so a ``.gz`` name saves much.

    Parameters
    ----------
    path : str or os.PathLike
        Where to write.
    X : matrix of shape (n_documents, n_terms)
        Sparse or dense. Values read back exactly; NaN is written as missing.
    labels : iterable of shape (n_documents,)
        The name of each row. It may hold spaces, but no tab or line break.

    Examples
    --------
    >>> from pathlib import Path
    >>> from sk_somtext.io import write_vectors
    >>> write_vectors("pets.vec", [[0.5, 0]], ["cat"])
    >>> print(Path("pets.vec").read_text())
    $TYPE vec
    $XDIM 1
    $YDIM 1
    $VEC_DIM 2
    0.5 0 cat
    """
    rows = as_csr(X, "write_vectors", floats=False, allow_nan=True)
    rows = rows.astype(np.uint8) if rows.dtype == bool else rows
    labels = as_texts("label", labels, rows.shape[0])
    lines = header(TYPE="vec", XDIM=rows.shape[0], YDIM=1, VEC_DIM=rows.shape[1])
    # Only where it is needed, since the Java reader warns of the key.
    if any(map(DOUBTFUL_LABEL.match, labels)):
        lines[1:1] = header(EXTRACTOR=_OURS)
    write_files((path, chain(lines, sparse_lines(rows, labels))))
