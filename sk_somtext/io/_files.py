"""What all SOMLib files share: comments, a header of `$KEY value` lines, and then data lines."""

import gzip
import io
import os
import re
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import IO, Any

import numpy as np

from .._utils.checks import WrongKindError
from .._utils.columns import is_missing
from .._utils.writing import FilePath

BLANKS = re.compile(r"[ \t]+")
_CHUNK = 1 << 17
_WHOLE = re.compile(r"-?[0-9]{1,18}")


def fields_of(line: str) -> list[str]:
    """Split a stripped line as the Java reader does."""
    return BLANKS.split(line) if line else []


class Reader:
    """An open file whose header has been read, as far as the first data line or `stop` key."""

    def __init__(self, path: FilePath, file: IO[str]) -> None:
        self.path, self._file = os.fspath(path), file
        self.header: dict[str, tuple[int, str]] = {}
        self.line = 0  # the number of lines read
        self._ahead = ""

    def read_header(self, stop: str | None) -> None:
        """Read up to the data."""
        for raw in self._file:
            raw = raw.removeprefix("\ufeff")
            text = raw.strip(" \t\n")
            key, *rest = BLANKS.split(text, maxsplit=1)
            if text and (text[0] not in "#$" or key == stop):
                self._ahead = raw
                return
            self.line += 1
            if text.startswith("$"):
                self.header["$VEC_DIM" if key == "$VECDIM" else key] = (self.line, "".join(rest))

    def error(self, message: str, line: int | None = None) -> ValueError:
        """Word an error at a line, by default the last one read."""
        return ValueError(f"{self.path}, line {max(line or self.line, 1)}: {message}")

    def whole_number(self, text: str, what: str, lowest: int, line: int | None = None) -> int:
        """Read a field as an integer."""
        if not _WHOLE.fullmatch(text) or int(text) < lowest:
            raise self.error(
                f"{what} must be a whole number from {lowest} on, not {text[:40]!r}.", line
            )
        return int(text)

    def count(self, key: str, lowest: int = 0, default: int | None = None) -> int:
        """Give a number from the header."""
        if key not in self.header:
            if default is not None:
                return default
            raise self.error(
                f"the header has no {key}. Check that this is the right kind of SOMLib file, and "
                "that encoding is the one it was saved in."
            )
        line, text = self.header[key]
        return self.whole_number(text.partition("#")[0].strip(), key, lowest, line)

    def check_count(self, found: int, promised: int, what: str) -> None:
        """Require as many items as the header promised."""
        if found != promised:
            raise self.error(
                f"the file holds {found:,} {what}, but its header says {promised:,}. The file is "
                "cut short, or the header is wrong."
            )

    def lines(self) -> Iterator[str]:
        """Yield the data lines that are not blank, stripped."""
        for text in self.chunks():
            for raw in text.split("\n")[:-1]:
                self.line += 1
                if stripped := raw.strip(" \t"):
                    yield stripped

    def chunks(self) -> Iterator[str]:
        """Yield the data as whole lines, many at a time. The caller adds them to `line`."""
        while text := self._ahead + self._file.read(_CHUNK) + self._file.readline():
            self._ahead = ""
            yield text if text.endswith("\n") else text + "\n"


@contextmanager
def reading(path: FilePath, encoding: str, stop: str | None = None) -> Iterator[Reader]:
    """Open a plain or gzipped file, and read its header."""
    with open(path, "rb") as raw:
        binary: Any = gzip.GzipFile(fileobj=raw) if raw.peek(2)[:2] == b"\x1f\x8b" else raw
        with io.TextIOWrapper(binary, encoding) as file:
            reader = Reader(path, file)
            try:
                reader.read_header(stop)
                yield reader
            except UnicodeError as error:
                raise reader.error(
                    f"from here on the file is not all in encoding={encoding!r} ({error}). Set "
                    "encoding to the one that it was saved in, such as 'cp1252' or 'utf-16'."
                ) from error
            except (EOFError, zlib.error, gzip.BadGzipFile) as error:
                raise reader.error(
                    f"the gzip data after this is cut or damaged ({error})."
                ) from error


def header(**values: Any) -> list[str]:
    """Word the lines of a header."""
    return [f"${key} {value}" for key, value in values.items()]


_UNWRITABLE = re.compile(r"^[\s\ufeff]|\s$|^$|[\x00-\x1f\x85\u2028\u2029\ud800-\udfff]")


def as_texts(what: str, values: Any, n: int | None = None) -> list[str]:
    """Give labels or terms as text, and refuse those that would not read back as they are."""
    if isinstance(values, str | bytes | set | frozenset) or not isinstance(values, Iterable):
        raise WrongKindError(f"Give a list with one {what} for each row, not {values!r:.80}.")
    values = list(values)
    for value in values:
        if type(value) is not str and (
            is_missing(value) or isinstance(value, bytes | np.ndarray | list)
        ):
            raise WrongKindError(f"A {what} must be a text or a number, not {value!r:.80}.")
    texts = list(map(str, values))
    if n is not None and len(texts) != n:
        raise ValueError(f"There are {len(texts):,} {what}s for {n:,} rows. Give one each.")
    for text in filter(_UNWRITABLE.search, texts):
        raise ValueError(
            f"A SOMLib file cannot hold the {what} {text!r:.80}. It must not be empty, start or "
            "end with a space, or hold a tab, a line break or another control character."
        )
    return texts
