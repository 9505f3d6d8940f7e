"""Viewing a column of strings that lies in Arrow's memory, with no Python object for each."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from .types import Array

# Below this many rows, making strings is quicker than asking Arrow.
FEW_ROWS = 64
_SLICE = 1 << 14
_TEXT_TYPES = ("str", "string", "large_string", "string_view")


@dataclass(frozen=True)
class ArrowStrings:
    """Valid UTF-8. String i is `data[offsets[i]:offsets[i + 1]]`."""

    data: Array
    offsets: Array

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, rows: slice) -> "ArrowStrings":
        return ArrowStrings(self.data, self.offsets[rows.start : rows.stop + 1])


@cache
def _has_pyarrow() -> bool:
    try:
        import pyarrow  # noqa: F401
    except ImportError:
        return False
    return True


def arrow_strings(X: object) -> Iterator[ArrowStrings] | None:
    """View a polars, pandas or Arrow column in parts, or give None if it is not such strings."""
    column: Any = X  # none of the three libraries is a dependency
    if hasattr(X, "dtypes") and getattr(X, "shape", ())[1:] == (1,):
        column = column[column.columns[0]]
    library = type(column).__module__.partition(".")[0]
    kind = getattr(column, "type" if library == "pyarrow" else "dtype", None)
    in_arrow = library in ("polars", "pyarrow") or getattr(kind, "storage", "") == "pyarrow"
    is_text = str(kind).lower().removesuffix("[pyarrow]") in _TEXT_TYPES
    if not (in_arrow and is_text and len(column) >= FEW_ROWS and _has_pyarrow()):
        return None
    import pyarrow

    def parts() -> Iterator[ArrowStrings]:
        for start in range(0, len(column), _SLICE):
            rows = getattr(column, "array", column)[start : start + _SLICE]
            if library != "pyarrow":
                rows = rows.to_arrow() if library == "polars" else pyarrow.array(rows)
            for chunk in filter(len, getattr(rows, "chunks", [rows])):
                chunk = chunk.cast(pyarrow.large_string())
                chunk = chunk.fill_null("") if chunk.null_count else chunk
                if library != "polars":  # which holds no invalid string; the kernels trust that
                    chunk.validate(full=True)
                _, offsets, data = chunk.buffers()
                spans = np.frombuffer(offsets, np.int64, len(chunk) + 1, 8 * chunk.offset)
                views = np.frombuffer(data or b"", np.uint8), spans
                for view in views:
                    view.flags.writeable = False
                yield ArrowStrings(*views)

    return parts()
