"""What the engines for words and for characters have in common."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import NamedTuple

from .._utils.types import Array
from ..data.corpus import Origin, TokenizedCorpus
from ._documents import Chunk


class Analysis(NamedTuple):
    """Tokenised documents."""

    tokens: TokenizedCorpus
    # The number of documents that had text and have no token, by the parameter that did it.
    losses: dict[str, int]
    # The same tokens, each as it was written. Only on request, and only for words.
    written: TokenizedCorpus | None = None


class Engine(ABC):
    """Turns text into tokens, and remembers the distinct words from call to call.

    It serves one caller at a time, and after an error it is in no state to be used again.
    """

    @abstractmethod
    def __len__(self) -> int:
        """Give the number of words remembered."""

    @abstractmethod
    def analyse(self, chunks: Iterable[Chunk], origin: Origin, *, spell: bool) -> Analysis:
        """Tokenise the documents of all `chunks`."""

    def tokenize(self, chunk: Chunk, origin: Origin) -> TokenizedCorpus:
        """Give just the tokens of one chunk, at the lowest fixed cost."""
        return self.analyse([chunk], origin, spell=False).tokens

    @abstractmethod
    def locate(self, text: str) -> tuple[list[str], Array]:
        """Give the terms of one text, and a row with the start and stop of each."""
