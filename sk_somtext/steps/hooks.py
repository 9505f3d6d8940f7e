"""The functions that `build_analyzer` and its like give."""

from typing import Generic, TypeVar

from .._utils.saving import read_state, write_state
from .._utils.types import Document, State
from ..text._analyzer import Analyzer
from ..text._documents import Decoding
from ..text._settings import Settings

R = TypeVar("R")


class Hook(Generic[R]):
    """One job of a tokenizer, as a function of a document that can be saved with other models."""

    def __init__(self, job: str, analyzer: Analyzer, decoding: Decoding) -> None:
        self._job, self._analyzer, self._decoding = job, analyzer, decoding

    def __call__(self, document: Document) -> R:
        """Do the job on one document."""
        return getattr(self._analyzer, self._job)(document, self._decoding)

    def __getstate__(self) -> State:
        settings, decoding = self._analyzer.settings._asdict(), self._decoding._asdict()
        return write_state({"job": self._job, "settings": settings, "decoding": decoding})

    def __setstate__(self, state: State) -> None:
        state, _ = read_state(state)
        self._job, self._decoding = state["job"], Decoding(**state["decoding"])
        self._analyzer = Analyzer(Settings(**state["settings"]))
