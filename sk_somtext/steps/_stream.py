"""Adding up batches as they come, whole or not at all, under threads and Ctrl-C."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Generic, NamedTuple, TypeAlias, TypeVar

from sklearn.exceptions import NotFittedError

from .._utils.parameters import Snapshot

Total = TypeVar("Total")
Batch = TypeVar("Batch")
Model = TypeVar("Model")

CLOSED = (
    "partial_fit cannot follow fit or finish, which have dropped the counts of the pruned words. "
    "Start from sklearn.base.clone(model), and pass every batch to partial_fit."
)


class _Entry(NamedTuple, Generic[Batch]):
    batch: Batch
    size: int  # of all batches up to this one; it rises with each
    after: "_Link[Batch]"


# Empty at the end of the chain. It holds None there once the stream is closed.
_Link: TypeAlias = dict[str, _Entry[Batch] | None]


class Stream(Generic[Total, Batch, Model]):
    """A total, and a chain of the batches that wait to be added to it.

    There is no lock, which an interrupt could leave held. A batch joins the chain in one step,
    `dict.setdefault`. Nothing else is ever changed: `fold(total, batches)` makes a new total, which
    is stored together with the place in the chain that it has reached. Threads that fold at once
    repeat some work, and whichever result is stored last is right.

    Batches wait until their sizes pass `room(total)`, since each fold costs as much as the total.
    """

    def __init__(
        self,
        total: Total,
        fold: Callable[[Total, list[Batch]], Total],
        room: Callable[[Total], int],
    ) -> None:
        self._fold, self._room = fold, room
        start: _Link[Batch] = {}
        self._folded = total, start, 0
        self._end = start, 0  # or near the end, if threads overtook each other
        # With the size that it was learnt at. A link would keep all later batches alive.
        self._derived: tuple[int, Snapshot, Model] | None = None

    def add(self, batch: Batch, size: int) -> None:
        """Take in a batch, which must not change afterwards."""
        (total, _, folded), (link, reached) = self._folded, self._end
        if reached - folded > self._room(total):
            self.total()
        while True:
            entry = _Entry(batch, reached + size + 1, {})
            winner = link.setdefault("next", entry)
            if winner is None:
                raise ValueError(CLOSED)
            link, reached = winner.after, winner.size
            if winner is entry:
                self._end = link, reached
                return

    def _catch_up(self) -> tuple[Total, "_Link[Batch]", int]:
        total, link, size = self._folded
        batches = []
        while entry := link.get("next"):
            batch, size, link = entry
            batches.append(batch)
        if batches:
            total = self._fold(total, batches)
            self._folded = total, link, size
        return total, link, size

    def total(self) -> Total:
        """Give the total of all batches so far."""
        return self._catch_up()[0]

    def model(self, estimator: object, learn: Callable[[Total], Model]) -> Model:
        """Give `learn(total)`, which is kept until a batch comes or a parameter changes."""
        (total, _, size), derived = self._catch_up(), self._derived
        if derived and derived[0] == size and derived[1].holds(estimator):
            return derived[2]
        parameters, model = Snapshot(estimator), learn(total)
        self._derived = size, parameters, model
        return model

    def close(self, learn: Callable[[Total], Model]) -> Model:
        """Give `learn(total)` for all batches, and refuse any more. If it fails, stay open."""
        while True:
            total, link, _ = self._catch_up()
            model = learn(total)
            if link.setdefault("next", None) is None:
                return model


@contextmanager
def too_early() -> Iterator[None]:
    """Report a stream that leaves no terms yet as unfitted, which `hasattr` and reprs accept."""
    try:
        yield
    except ValueError as error:
        raise NotFittedError(str(error)) from None
