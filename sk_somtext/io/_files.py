"""What all SOMLib files share: comments, a header of `$KEY value` lines, and then data lines."""

import codecs
import gzip
import io
import os
import re
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from typing import IO, TypeAlias

import numpy as np
import webencodings

from .._utils.checks import WrongKindError
from .._utils.columns import is_missing
from .._utils.writing import FilePath

# Labels or class names: texts, or what `str` makes one of.
Names: TypeAlias = Iterable[object]

BLANKS = re.compile(r"[ \t]+")
_WIDE = ("utf-16", "utf-32")
_HOLDS_NUL = (
    "the text holds NUL characters. The file is UTF-16 without a byte order mark, or UTF-32, or "
    "it is damaged or no text. Set encoding to the one that it was saved in, such as 'utf-16-le', "
    "'utf-16-be' or 'utf-32'."
)
_WHOLE = re.compile(r"-?[0-9]{1,18}")


def fields_of(line: str) -> list[str]:
    """Split a stripped line as the Java reader does."""
    return BLANKS.split(line) if line else []


class Reader:
    """An open file: its header, and then its data lines."""

    def __init__(self, path: FilePath) -> None:
        self.path = os.fspath(path)
        self.header: dict[str, tuple[int, str]] = {}
        self.preamble: list[tuple[int, str]] = []  # the comments and keys, by line
        self.line = 0  # the number of lines read
        self._rest: Iterator[str] = iter(())

    def read_header(self, file: IO[str], stop: str | None) -> None:
        """Read up to the first data line, or the key `stop`."""
        self._rest = chain([file.readline().removeprefix("\ufeff")], file)
        for text in self.lines():
            key, *rest = BLANKS.split(text, maxsplit=1)
            if text[0] not in "#$" or key == stop:
                self._rest, self.line = chain([text], self._rest), self.line - 1
                return
            self.preamble.append((self.line, text))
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

    def value(self, key: str) -> str:
        """Give a text from the header, without its comment. It is empty if the key is absent."""
        return self.header.get(key, (0, ""))[1].partition("#")[0].strip()

    def count(self, key: str, lowest: int = 0, default: int | None = None) -> int:
        """Give a number from the header."""
        if key not in self.header:
            if default is not None:
                return default
            raise self.error(
                f"the header has no {key}. Check that this is the right kind of SOMLib file, and "
                "that encoding is the one it was saved in."
            )
        return self.whole_number(self.value(key), key, lowest, self.header[key][0])

    def check_count(self, found: int, promised: int, what: str) -> None:
        """Require as many items as the header promised."""
        if found != promised:
            raise self.error(
                f"the file holds {found:,} {what}, but its header says {promised:,}. The file is "
                "cut short, or the header is wrong."
            )

    def lines(self) -> Iterator[str]:
        """Yield the lines that are left and not blank, stripped."""
        for raw in self._rest:
            self.line += 1
            if "\0" in raw:
                raise self.error(_HOLDS_NUL)
            if stripped := raw.strip(" \t\n"):
                yield stripped


@contextmanager
def reading(path: FilePath, encoding: str, stop: str | None = None) -> Iterator[Reader]:
    """Open a plain or gzipped file, and read its header."""
    reader = Reader(path)
    with open(path, "rb") as raw:
        binary = gzip.GzipFile(fileobj=raw) if raw.peek(2)[:2] == b"\x1f\x8b" else raw
        try:
            encoding = _marked_encoding(binary.peek(4)[:4], encoding)
            with io.TextIOWrapper(binary, encoding) as file:
                reader.read_header(file, stop)
                yield reader
        except UnicodeError as error:
            if not encoding.startswith(_WIDE) and b"\0" in getattr(error, "object", b""):
                raise reader.error(_HOLDS_NUL) from error
            raise reader.error(
                f"from here on the file is not all in {encoding} ({error}). Set encoding to the "
                "one that it was saved in, such as 'cp1252' or 'utf-16-le'."
            ) from error
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise reader.error(f"the gzip data after this is cut or damaged ({error}).") from error


def _marked_encoding(start: bytes, encoding: str) -> str:
    """Give the encoding that a byte order mark names, or else `encoding`."""
    codec = codecs.lookup(encoding)
    if start == codecs.BOM_UTF32_LE:  # the web has no UTF-32, and takes this mark for UTF-16's
        return codec.name
    _, marked = webencodings.decode(start, webencodings.Encoding(codec.name, codec), "ignore")
    return marked.name


def header(**values: object) -> list[str]:
    """Word the lines of a header."""
    return [f"${key} {value}" for key, value in values.items()]


_UNWRITABLE = re.compile(r"^[\s\ufeff]|\s$|^$|[\x00-\x1f\x85\u2028\u2029\ud800-\udfff]")


def as_texts(what: str, values: Names, n: int | None = None) -> list[str]:
    """Give labels or names as text, and refuse those that would not read back as they are."""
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
