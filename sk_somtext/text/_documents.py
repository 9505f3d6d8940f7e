"""Reading documents, in whatever form they come, as chunks of text."""

import codecs
import os
import warnings
from collections.abc import Iterable, Iterator, Sized
from functools import lru_cache
from io import BytesIO, IOBase, StringIO
from itertools import chain, islice, pairwise
from operator import length_hint
from typing import IO, NamedTuple, cast
from weakref import WeakSet

import numpy as np
import webencodings

from .._kernels.strings import PADDING
from .._kernels.utf8 import END_BYTE, terminate
from .._utils.arrow import ArrowStrings, arrow_strings
from .._utils.checks import STEP_ORDER, WrongKindError, check_choice
from .._utils.columns import is_missing, iterate_column
from .._utils.progress import progress_bar
from .._utils.spans import offsets_of
from .._utils.types import Array, Documents
from ..data.corpus import TokenizedCorpus
from ..data.strings import StringTable, encode, padded

# A chunk of this many characters stays in the processor's cache while it is scanned.
CHUNK_SIZE = 1 << 18
# What a document costs besides its characters, so that empty ones fill a chunk too.
_OVERHEAD = 16
_SLICE = 1 << 12
_BYTES = (bytes, bytearray)
_END = bytes([END_BYTE])
_USED_UP: WeakSet[IOBase] = WeakSet()


class Chunk:
    """Some documents in a row, with their `size` in characters."""

    __slots__ = ("_documents", "size")

    def __init__(self, documents: list[str] | ArrowStrings, size: int = 0) -> None:
        self._documents, self.size = documents, size

    def __len__(self) -> int:
        return len(self._documents)

    def texts(self) -> list[str]:
        """Give the documents as strings."""
        return self._documents if isinstance(self._documents, list) else self.table().tolist()

    def table(self) -> StringTable:
        """Give the documents in one buffer."""
        if isinstance(self._documents, list):
            pieces = self._encoded(self._documents)
            sizes = np.fromiter(map(len, pieces), np.int64, len(pieces))
            return StringTable(padded(pieces, b"\0"), offsets_of(sizes + 1))
        offsets = offsets_of(np.diff(self._documents.offsets) + 1)
        return StringTable(self._copied(self._documents, 0), offsets)

    def for_scanner(self) -> Array:
        """Give the documents as UTF-8, with END_BYTE after each."""
        if isinstance(self._documents, list):
            return padded(self._encoded(self._documents), _END)
        return self._copied(self._documents, END_BYTE)

    @staticmethod
    def _encoded(documents: list[str]) -> list[bytes]:
        try:
            return list(map(str.encode, documents))
        except UnicodeEncodeError:
            return list(map(encode, documents))

    @staticmethod
    def _copied(strings: ArrowStrings, terminator: int) -> Array:
        size = strings.offsets[-1] - strings.offsets[0] + len(strings)
        text = np.empty(size + PADDING, np.uint8)
        terminate(strings.data, strings.offsets, terminator, text)
        return text


class Decoding(NamedTuple):
    """How bytes become text."""

    encoding: str = "utf-8"
    decode_error: str = "strict"

    def check(self) -> None:
        """Require a codec and a way to handle its errors."""
        check_choice("decode_error", self.decode_error, ("strict", "replace", "ignore"))
        try:
            if self.encoding != "auto":
                codecs.lookup(self.encoding)
        except (LookupError, TypeError):
            raise ValueError(
                "encoding must name a codec, such as 'utf-8' or 'cp1252', or be 'auto'; got "
                f"{self.encoding!r}."
            ) from None

    def decode(self, data: bytes) -> str:
        """Decode one document."""
        if self.encoding == "auto":
            from charset_normalizer import from_bytes

            if (best := from_bytes(data).best()) is None:
                raise UnicodeError("no encoding fits")
            return str(best)
        given = _codec(self.encoding)
        if given.name.startswith("utf-32"):  # its mark starts as that of UTF-16 does
            return data.decode(given.name, self.decode_error)
        return webencodings.decode(data, given, self.decode_error)[0]


@lru_cache(maxsize=16)
def _codec(encoding: str) -> webencodings.Encoding:
    """Name Python's codec to webencodings, which would read the name by the web's rules."""
    codec = codecs.lookup(encoding)
    return webencodings.Encoding(codec.name, codec)


_UTF8 = Decoding()
_NULS = (
    "{} holds NUL bytes, as UTF-16 without a byte order mark and UTF-32 do. Set encoding to the "
    "one that it was saved in, such as 'utf-16-le' or 'utf-32', or leave it out if it is no text."
)
_WHERE = " Where there is no such parameter, read the documents with text.read_texts first."


def _decoded(content: str | bytes, source: str, decoding: Decoding) -> str:
    try:
        text = content if isinstance(content, str) else decoding.decode(content)
    except UnicodeError as error:
        was_wide = getattr(error, "encoding", "").startswith(("utf-16", "utf-32"))
        if isinstance(content, bytes) and b"\0" in content and not was_wide:
            raise ValueError(_NULS.format(source) + _WHERE) from error
        advice = (
            f"{source} is not in encoding={decoding.encoding!r}. Set encoding to the one that it "
            f"was saved in, such as 'cp1252', or to 'auto'; or set decode_error.{_WHERE}"
        )
        if not isinstance(error, UnicodeDecodeError):
            raise ValueError(advice) from error
        error.reason += f". {advice}"
        raise
    if "\0" in text:
        raise ValueError(_NULS.format(source) + _WHERE)
    return text


def _as_text(document: object, position: int, decoding: Decoding) -> str | None:
    """Give the text of a document, or None if it is of no kind that has one."""
    if isinstance(document, str):
        return document
    if isinstance(document, _BYTES):
        return _decoded(bytes(document), f"Document {position}", decoding)
    if isinstance(document, os.PathLike):
        with open(document, "rb", buffering=0) as file:  # twice as fast as text mode
            text = _decoded(file.read(), f"The file {os.fspath(document)!r}", decoding)
    elif hasattr(document, "read"):
        text = _decoded(
            _read_in_place(cast(IO[bytes], document)),
            f"The open file at position {position}",
            decoding,
        )
    else:
        return "" if is_missing(document) else None
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def _read_in_place(file: IO[str] | IO[bytes]) -> str | bytes:
    """Read an open file, and leave it where it was, so that `transform` can follow `fit`."""
    try:
        start = file.tell() if isinstance(file, IOBase) and file.seekable() else None
    except OSError:  # a text file cannot tell once it has been iterated over
        start = None
    content = file.read()
    if start is not None:
        file.seek(start)
    elif content and isinstance(file, IOBase):
        _USED_UP.add(file)
    elif isinstance(file, IOBase) and file in _USED_UP:
        raise ValueError(
            f"{file!r:.200} has been read already, and could not be put back, as a pipe or a file "
            "that was iterated over cannot. Read such files once, with text.read_texts."
        )
    return content


def copy_of_file(document: object) -> object:
    """Put a copy in memory in the place of an open file, which may not last or be read twice."""
    if not isinstance(document, IOBase):
        return document
    content = _read_in_place(cast(IO[bytes], document))
    return StringIO(content, newline="") if isinstance(content, str) else BytesIO(content)


def _one_by_one(
    documents: Iterable[object], first: int, decoding: Decoding, *, any_kind: bool
) -> Iterator[Chunk]:
    chunk, size = [], 0
    for position, document in enumerate(documents, first):
        text = document if type(document) is str else _as_text(document, position, decoding)
        if text is not None:
            size += len(text) + _OVERHEAD
        elif any_kind:
            text = cast(str, document)  # for a user's function to make sense of
            size += _OVERHEAD * (1 + (len(document) if isinstance(document, Sized) else 0))
        else:
            remedy = (
                " If these are tokens, join them with spaces or, in a Pipeline, leave this step "
                f"out. {STEP_ORDER}"
            )
            raise WrongKindError(
                f"The document at position {position} is of type {type(document).__name__}. Pass "
                "each document as str, bytes, a path or an open file."
                f"{remedy if isinstance(document, Iterable) else ''}"
            )
        chunk.append(text)
        if size >= CHUNK_SIZE:
            yield Chunk(chunk, size)
            chunk, size = [], 0
    if chunk:
        yield Chunk(chunk, size)


def _cut(documents: list[str] | ArrowStrings, lengths: Array) -> Iterator[Chunk]:
    ends = offsets_of(lengths + _OVERHEAD)
    n_chunks = max(round(ends[-1] / CHUNK_SIZE), 1)
    cuts = ends.searchsorted(np.arange(1, n_chunks) * (ends[-1] // n_chunks))
    for start, stop in pairwise(sorted({0, *cuts.tolist(), len(documents)})):
        yield Chunk(documents[start:stop], int(ends[stop] - ends[start]))


def _in_slices(documents: list[str], decoding: Decoding, *, any_kind: bool) -> Iterator[Chunk]:
    """Cut a list without a step of Python for each document, as far as it holds only `str`."""
    for start in range(0, len(documents), _SLICE):
        part = documents[start : start + _SLICE]
        try:
            chunks = _cut(part, np.fromiter(map(str.__len__, part), np.int64, len(part)))
        except TypeError:
            chunks = _one_by_one(part, start, decoding, any_kind=any_kind)
        yield from chunks


def _with_progress(chunks: Iterator[Chunk], total: int) -> Iterator[Chunk]:
    with progress_bar(total=total or None, desc="Tokenising", unit=" documents") as bar:
        for chunk in chunks:
            yield chunk
            bar.update(len(chunk))


def read_chunks(
    X: Documents, decoding: Decoding = _UTF8, *, verbose: bool = False, any_kind: bool = False
) -> Iterator[Chunk]:
    """Check the container at once, and read the documents as they are asked for.

    With `any_kind`, what is no text, file or bytes is passed on as it is.
    """
    if type(X) is list and len(X) > 64:
        chunks = _in_slices(X, decoding, any_kind=any_kind)
    elif type(X) is list:
        chunks = _one_by_one(X, 0, decoding, any_kind=any_kind)
    elif isinstance(X, TokenizedCorpus):
        raise WrongKindError(f"These documents are tokenised already. {STEP_ORDER}")
    elif (parts := arrow_strings(X)) is not None:
        chunks = chain.from_iterable(_cut(part, np.diff(part.offsets)) for part in parts)
    else:
        chunks = _one_by_one(iterate_column(X, "documents"), 0, decoding, any_kind=any_kind)
    return _with_progress(chunks, length_hint(X)) if verbose else chunks


def name_files(documents: Iterable[object]) -> bool:
    """Tell whether the first few documents are all strings that name existing files."""
    first = list(islice((d for d in documents if not (isinstance(d, str) and not d)), 3))
    return bool(first) and all(
        isinstance(name, str)
        and len(name) < 4096
        and ("." in name or os.sep in name)
        and os.path.isfile(name)
        for name in first
    )


def warning_of_file_names(chunks: Iterator[Chunk]) -> Iterator[Chunk]:
    """Pass chunks on, with a warning if they hold the names of files and not their text."""
    for chunk in islice(chunks, 1):
        if name_files(chunk.texts()):
            warnings.warn(
                f"These strings name files, such as {next(filter(None, chunk.texts()))!r}, but a "
                "str is always taken as text. To read the files, pass map(pathlib.Path, names).",
                stacklevel=2,
            )
        yield chunk
    yield from chunks
