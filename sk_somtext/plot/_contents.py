"""Gathering all that a map page could show."""

import os
from collections.abc import Iterator
from typing import NamedTuple

from sklearn.base import BaseEstimator

from .._models import map_of, tokenizer_input, vectors_of
from .._utils.columns import is_missing
from .._utils.types import Array, Documents, Tokens
from ..inspection._words import Reading
from ..inspection.terms import labels_and_units
from ..steps.tokenize import StemmingTokenizer
from ._canvas import shortened
from ._links import checked_link
from ._units import ClassMix, Column, class_mix, neighbour_distances, one_each

_N_WORDS = 8
_LONGEST_TITLE = 300
# The settings that say which words are one term. The others only leave words out, or add n-grams.
_CONFLATING = ("language", "stemmer", "strip_accents", "unstemmed", "synonyms")


class Contents(NamedTuple):
    """A map's units, and its documents in the order given. Unit -1 is off the map."""

    shape: tuple[int, int]
    words: list[list[str]]
    distances: Array
    units: Array
    similarities: Array
    texts: list[str]
    titles: list[str] | None
    links: list[str] | None
    classes: ClassMix | None
    tokenizer: StemmingTokenizer


def gather(
    model: BaseEstimator,
    documents: Documents | Tokens,
    titles: Column | None,
    classes: Column | None,
    links: Column | None,
) -> Contents:
    """Place the documents on the model's map, and check what goes with them."""
    som = map_of(model)
    documents = list(documents) if isinstance(documents, Iterator) else documents
    table, units = labels_and_units(model, documents, _N_WORDS)
    words: list[list[str]] = [[] for _ in som.cluster_centers_]
    for unit, word in zip(table.unit, table.word, strict=True):
        words[unit].append(word)
    similarities = 1 - som.transform(vectors_of(model, documents)).min(axis=1)
    tokenizer, given = tokenizer_input(model, documents)
    reading = Reading(model, documents)
    texts = reading.texts or [" ".join(tokens) for tokens in reading.tokens]
    settings = {
        name: value for name, value in tokenizer.get_params().items() if name in _CONFLATING
    }
    if reading.texts is None:
        settings["stemmer"] = None
    if titles is None and isinstance(given, list):
        titles = [os.path.basename(d) if isinstance(d, os.PathLike) else None for d in given]
    n = len(units)
    return Contents(
        som.shape_,
        words,
        neighbour_distances(som).ravel(),
        units,
        similarities,
        [text.strip() for text in texts],
        None if titles is None else [_title(title) for title in one_each(titles, "titles", n)],
        None if links is None else list(map(checked_link, one_each(links, "links", n), range(n))),
        None if classes is None else class_mix(classes, units, len(words)),
        StemmingTokenizer(**settings),
    )


def _title(title: object) -> str:
    return "" if is_missing(title) else shortened(title, _LONGEST_TITLE)
