"""Reading documents, in whatever form they come, as chunks of text."""

import os
from collections.abc import Iterable, Iterator
from operator import length_hint
from typing import Any

from .._utils.checks import STEP_ORDER, WrongKindError
from .._utils.columns import is_missing, iterate_column
from .._utils.progress import progress_bar
from ..data.corpus import TokenizedCorpus

# A chunk of this many characters stays in the processor's cache while it is scanned.
CHUNK_SIZE = 1 << 18
# What a document costs besides its characters, so that empty ones fill a chunk too.
_OVERHEAD = 16


class Chunk(list[str]):
    """Some documents in a row, with their size in characters."""

    def __init__(self, documents: list[str], size: int) -> None:
        super().__init__(documents)
        self.size = size


def _as_text(document: Any, position: int, encoding: str) -> str:
    if isinstance(document, str):
        return document
    is_path = isinstance(document, os.PathLike)
    try:
        if is_path:
            with open(document, "rb", buffering=0) as file:  # twice as fast as text mode
                text = file.read().decode(encoding)
            return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
        if isinstance(document, bytes | bytearray):
            return document.decode(encoding)
    except UnicodeError as error:
        source = f"The file {os.fspath(document)!r}" if is_path else f"Document {position}"
        raise ValueError(
            f"{source} is not in encoding={encoding!r} ({error}). Set encoding to the one that "
            "it was saved in, such as 'cp1252' or 'utf-16'."
        ) from error
    if is_missing(document):
        return ""
    remedy = f" If these are tokens, leave this step out. {STEP_ORDER}"
    raise WrongKindError(
        f"The document at position {position} is of type {type(document).__name__}. Pass each "
        f"document as str, bytes or a path.{remedy if isinstance(document, Iterable) else ''}"
    )


def _chunks(documents: Iterable[Any], encoding: str) -> Iterator[Chunk]:
    chunk, size = [], 0
    for position, document in enumerate(documents):
        if type(document) is not str:
            document = _as_text(document, position, encoding)
        chunk.append(document)
        size += len(document) + _OVERHEAD
        if size >= CHUNK_SIZE:
            yield Chunk(chunk, size)
            chunk, size = [], 0
    if chunk:
        yield Chunk(chunk, size)


def _with_progress(chunks: Iterator[Chunk], total: int) -> Iterator[Chunk]:
    with progress_bar(total=total or None, desc="Tokenising", unit=" documents") as bar:
        for chunk in chunks:
            yield chunk
            bar.update(len(chunk))


def read_chunks(X: Any, encoding: str, verbose: bool) -> Iterator[Chunk]:
    """Check the container at once, and read the documents as they are asked for."""
    if isinstance(X, TokenizedCorpus):
        raise WrongKindError(f"These documents are tokenised already. {STEP_ORDER}")
    documents = iterate_column(X, "documents")
    chunks = _chunks(documents, encoding)
    return _with_progress(chunks, length_hint(X)) if verbose else chunks
