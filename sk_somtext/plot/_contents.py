"""Gathering all that a map page could show."""

import os
from collections.abc import Iterator, Sequence
from typing import NamedTuple, cast

import numpy as np
from sklearn.base import BaseEstimator

from .._models import Reading, map_of, steps_of, tokenizer_input, trace
from .._utils.columns import is_missing, iterate_column
from .._utils.types import Array, Documents, Tokens
from ..inspection.terms import labels_and_units
from ..inspection.units import unit_documents
from ..steps.tokenize import StemmingTokenizer
from ..text._documents import copy_of_file
from ._lettering import one_line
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
    if isinstance(documents, Iterator | list | tuple):  # they are gone through several times
        documents = cast(Documents, list(map(copy_of_file, documents)))
    table, units = labels_and_units(model, documents, _N_WORDS)
    words: list[list[str]] = [[] for _ in som.cluster_centers_]
    for unit, word in zip(table.unit, table.word, strict=True):
        words[unit].append(word)
    n = len(units)
    placed, similarities = unit_documents(model, documents, n), np.zeros(n)
    similarities[placed.document] = placed.similarity
    readings = trace(steps_of(model), documents, spell=False).readings
    if titles is None and readings[0].texts:
        given = iterate_column(tokenizer_input(model, documents)[1], "documents")
        titles = [os.path.basename(d) if isinstance(d, os.PathLike) else None for d in given]
    return Contents(
        som.shape_,
        words,
        neighbour_distances(som).ravel(),
        units,
        similarities,
        _texts(readings),
        None if titles is None else [_title(title) for title in one_each(titles, "titles", n)],
        None if links is None else list(map(checked_link, one_each(links, "links", n), range(n))),
        None if classes is None else class_mix(classes, units, len(words)),
        _search_tokenizer(readings[0]),
    )


def _texts(readings: Sequence[Reading]) -> list[str]:
    """Give each document's text, or its texts if the model reads several columns."""
    firsts: dict[tuple[str, ...], Reading] = {}
    for reading in readings:
        firsts.setdefault(reading.columns, reading)
    columns = [first.shown_texts or list(map(" ".join, first.tokens)) for first in firsts.values()]
    return ["\n\n".join(filter(None, map(str.strip, row))) for row in zip(*columns, strict=True)]


def _search_tokenizer(reading: Reading) -> StemmingTokenizer:
    """Give a tokenizer that keeps every word, and stems it as the model does."""
    given = reading.tokenizer.get_params()
    if reading.settings is None or reading.texts is None:  # tokens, or another package's terms
        return StemmingTokenizer(given.get("language", "english"), stemmer=None)
    return StemmingTokenizer(**{name: given[name] for name in _CONFLATING})


def _title(title: object) -> str:
    return "" if is_missing(title) else one_line(title, _LONGEST_TITLE)
