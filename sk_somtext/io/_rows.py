"""Lines of numbers that end in a label, as in vector and weight files."""

import math
import re
from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from .._utils.types import Array, Matrix
from ._files import Reader

NUMBER = r"[-+]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
MISSING = ("?", "null", "NaN", "nan")
# A label that could also be one number too many, followed by the real label.
DOUBTFUL_LABEL = re.compile(rf"(?:{NUMBER}|\?)[ \t]")

_IS_NUMBER = re.compile(NUMBER).fullmatch
_BLOCK = 1 << 17  # characters


def to_float(reader: Reader, field: str, line: int | None = None) -> float:
    """Read one number, the slow way."""
    if field in MISSING:
        return np.nan
    if not _IS_NUMBER(field) or math.isinf(value := float(field)):
        raise reader.error(
            f"{field[:40]!r} stands where a number should. Numbers must be finite and have a "
            "decimal point, not a comma; or the line has fewer of them than the header says.",
            line,
        )
    return value


def read_blocks(
    reader: Reader, width: int, *, needs_labels: bool, trust_labels: bool = False
) -> Iterator[tuple[Array, list[str]]]:
    """Yield a few dense rows at a time, with their labels."""
    texts: dict[int, str] = {}
    labels: list[str] = []
    size = 0
    for line in reader.lines():
        fields = line.encode().split(None, width)  # as bytes, so that only ASCII blanks part them
        if len(fields) < width + needs_labels:
            expected = f"{width:,} numbers" + " and a label" * needs_labels
            raise reader.error(
                f"expected {expected}, but found only {len(fields):,} fields. The line is cut "
                "short, its fields are not parted by spaces, or $VEC_DIM is wrong."
            )
        label = fields[width].decode() if len(fields) > width else ""
        if not trust_labels and DOUBTFUL_LABEL.match(label):
            remedy = " If that is its label, pass trust_labels=True." * needs_labels
            raise reader.error(
                f"the line has more than the {width:,} numbers that $VEC_DIM says: it goes on with "
                f"{label[:40]!r}.{remedy}"
            )
        texts[reader.line] = line.removesuffix(label)
        labels.append(label)
        size += len(line)
        if size >= _BLOCK:
            yield _to_floats(reader, texts, width), labels
            texts, labels, size = {}, [], 0
    if texts:
        yield _to_floats(reader, texts, width), labels


def _to_floats(reader: Reader, texts: dict[int, str], width: int) -> Array:
    """Read the `width` numbers of each line, given by its number in the file."""
    with suppress(ValueError):
        values = np.loadtxt(texts.values(), comments=None, ndmin=2)
        if values.shape == (len(texts), width) and np.isfinite(values).all():
            return values
    # There is a missing value, or a fault whose line must be named.
    return np.array(
        [
            [to_float(reader, field.decode(), line) for field in text.encode().split()]
            for line, text in texts.items()
        ]
    )


def spell_numbers(values: Array) -> list[str]:
    """Write numbers so that they read back exactly."""
    spelt = list(map(repr, values.tolist()))
    for i in np.isnan(values).nonzero()[0].tolist():
        spelt[i] = "?"
    return spelt


def sparse_lines(X: Matrix, labels: list[str]) -> Iterator[str]:
    """Write each row in full, with its label. Yields several lines at a time."""
    width = X.shape[1]
    step = (1 << 18) // width + 1
    for start in range(0, X.shape[0], step):
        indptr = X.indptr[start : start + step + 1]
        span, ends = slice(indptr[0], indptr[-1]), indptr[1:] - indptr[0]
        # A label is one more field, in the column after the last.
        fields = np.array([f"{number} " for number in spell_numbers(X.data[span])], object)
        names = np.array([f"{label}\n" for label in labels[start : start + step]], object)
        columns: Array = np.insert(X.indices[span], ends, width)
        gaps = (np.diff(columns, prepend=-1) - 1) % (width + 1)
        fields, after_gap = np.insert(fields, ends, names), gaps.nonzero()[0]
        fields[after_gap] = np.array(["0 "], object) * gaps[after_gap] + fields[after_gap]
        yield "".join(fields.tolist())[:-1]


def vector_width(reader: Reader) -> int:
    """Give the number of values in a line."""
    width = reader.count("$VEC_DIM", 1)
    if width >= 1 << 31:
        raise reader.error("$VEC_DIM must be below 2**31.", reader.header["$VEC_DIM"][0])
    return width
