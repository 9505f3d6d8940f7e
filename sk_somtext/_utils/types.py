"""Names for the kinds of value that the package takes and gives."""

import os
from collections.abc import Iterable
from typing import IO, Any, Protocol, TypeAlias

import numpy as np
import numpy.typing as npt
from scipy import sparse

from .._kernels.jit import Array

__all__ = [
    "Array",
    "Document",
    "Documents",
    "Matrix",
    "MatrixLike",
    "Seed",
    "State",
    "Table",
    "Tokens",
]


class Table(Protocol):
    """A column or a frame, as pandas, polars and NumPy have them."""

    @property
    def shape(self) -> tuple[int, ...]:
        """The number of rows, and of columns if there are any."""

    def __len__(self) -> int: ...


# None and NaN are empty documents.
Document: TypeAlias = str | bytes | os.PathLike[str] | IO[str] | IO[bytes] | float | None
Documents: TypeAlias = Iterable[Document] | Table
Tokens: TypeAlias = Iterable[Iterable[str] | None] | Table

Matrix: TypeAlias = sparse.csr_array | sparse.csr_matrix
MatrixLike: TypeAlias = npt.ArrayLike | sparse.sparray | sparse.spmatrix

Seed: TypeAlias = int | np.random.RandomState | None
# What an object saves: plain data and public objects, by name.
State: TypeAlias = dict[str, Any]
