"""Lines of numbers that end in a label, as in vector and weight files."""

import re
from collections.abc import Iterator

import numpy as np

from .._kernels.numbers import read_rows
from .._utils.types import Array, Matrix
from ._files import Reader

NUMBER = r"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
MISSING = ("?", "null", "NaN", "nan")
# A label that could also be one number too many, followed by the real label.
DOUBTFUL_LABEL = re.compile(rf"^(?:{NUMBER}|\?)[ \t]", re.MULTILINE)

_IS_NUMBER = re.compile(NUMBER).fullmatch
_FIELD = re.compile(rb"[^\0- ]+")


def to_float(reader: Reader, field: str, line: int | None = None) -> float:
    """Read one number, the slow way."""
    if field in MISSING:
        return np.nan
    if not _IS_NUMBER(field) or np.isinf(value := float(field)):
        raise reader.error(
            f"{field[:40]!r} stands where a number should. Numbers must be finite and have a "
            "decimal point, not a comma; or the line has fewer of them than the header says.",
            line,
        )
    return value


def read_chunks(
    reader: Reader, width: int, needs_labels: bool, trust_labels: bool
) -> Iterator[tuple[Array, Array, Array, list[str]]]:
    """Yield the values that are not 0, their columns, their number in each row, and the labels."""
    for text in reader.chunks():
        data = text.encode()
        room = len(data) // 2 + 1
        values, columns, places = np.empty(room), np.empty(room, np.int32), np.empty(room, np.int64)
        rows, spelt = np.empty((room, 3), np.int64), np.empty(len(data), np.uint8)
        n_lines, n_rows, n_bytes = read_rows(
            np.frombuffer(data, np.uint8), width, values, columns, places, rows, spelt
        )
        first, reader.line = reader.line + 1, reader.line + n_lines
        lines, n_numbers, ends = rows[:n_rows].T
        n, joined = ends[-1] if n_rows else 0, spelt[:n_bytes].tobytes().decode()
        labels = joined.split("\n")
        labels.pop()

        faults = (n_numbers < width).nonzero()[0][:1].tolist()
        if needs_labels and not all(labels):
            faults.append(labels.index(""))
        if faults:
            expected = f"{width:,} numbers" + " and a label" * needs_labels
            raise reader.error(
                f"expected {expected}, but found only {n_numbers[min(faults)]:,} fields. The line "
                "is cut short, or $VEC_DIM is wrong.",
                first + lines[min(faults)],
            )
        if (
            not trust_labels
            and (" " in joined or "\t" in joined)
            and (doubt := DOUBTFUL_LABEL.search(joined))
        ):
            row = joined.count("\n", 0, doubt.start())
            remedy = " If that is its label, pass trust_labels=True." * needs_labels
            raise reader.error(
                f"the line has more than the {width:,} numbers that $VEC_DIM says: it goes on with "
                f"{labels[row][:40]!r}.{remedy}",
                first + lines[row],
            )
        for i in np.isnan(values[:n]).nonzero()[0].tolist():
            field = next(_FIELD.finditer(data, places[i]))[0].decode()
            values[i] = to_float(reader, field, first + lines[ends.searchsorted(i, "right")])
        yield values[:n].copy(), columns[:n].copy(), np.diff(ends, prepend=0), labels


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
        gaps = (np.diff(np.insert(X.indices[span], ends, width), prepend=-1) - 1) % (width + 1)
        fields, after_gap = np.insert(fields, ends, names), gaps.nonzero()[0]
        fields[after_gap] = np.array(["0 "], object) * gaps[after_gap] + fields[after_gap]
        yield "".join(fields.tolist())[:-1]


def vector_width(reader: Reader) -> int:
    """Give the number of values in a line."""
    width = reader.count("$VEC_DIM", 1)
    if width >= 1 << 31:
        raise reader.error("$VEC_DIM must be below 2**31.", reader.header["$VEC_DIM"][0])
    return width
