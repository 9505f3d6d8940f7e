"""Telling eli5 where the weighted terms stand in a text."""

from collections.abc import Callable, Iterable, Sequence
from typing import Protocol


class _Eli5Weight(Protocol):
    feature: str
    weight: float


class Eli5Weights(Protocol):
    """eli5's FeatureWeights: the features that speak for a decision, and those against."""

    pos: Sequence[_Eli5Weight]
    neg: Sequence[_Eli5Weight]


def spans_for_eli5(
    text: str,
    spans: Iterable[tuple[int, int, str]],
    weights: Eli5Weights,
    rename: Callable[[str], str | None] | None,
    *,
    are_letters: bool,
) -> tuple[dict[tuple[str, int], float], object]:
    """Give the weights that `spans` name, by their place in `weights`, and the shaded text."""
    from eli5.base import DocWeightedSpans

    listed = {
        (rename(entry.feature) if rename else entry.feature): ((side, i), entry.weight)
        for side, entries in (("pos", weights.pos), ("neg", weights.neg))
        for i, entry in enumerate(entries)
    }
    shaded = [(name, [(i, j)], listed[name][1]) for i, j, name in spans if name in listed]
    found = dict(listed[name] for name, _, _ in shaded)
    return found, DocWeightedSpans(text, shaded, preserve_density=are_letters)
