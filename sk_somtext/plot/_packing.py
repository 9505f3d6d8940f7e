"""Fitting a page's contents into its size: texts are cut first, and then documents left out."""

import base64
import gzip
import json
from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np

from .._utils.types import Array
from ..steps.text_estimator import analyzer_of
from ..text._languages import CODES
from ._contents import Contents
from ._word_index import typing_rules, word_index

# The page's data by name, each as gzip in base 64.
Parts: TypeAlias = dict[str, str]

# Rather than cut texts shorter than this, the page lists fewer documents.
SHORTEST_TEXT = 300
_FIRST_TRY = 20_000
# However well they compress, the browser must hold the texts.
_MOST_CHARACTERS = 200_000_000
# The "map" part is measured before the limit on texts is written into it.
_SPARE = 100


class Packed(NamedTuple):
    """A page's data, and what it holds of the collection."""

    parts: Parts
    n_listed: int
    text_limit: int | None


def pack(contents: Contents, room: int) -> Packed | None:
    """Pack as much as fits into `room` bytes, or give None if not one document does."""
    shelved, first_kept = _orders(contents)
    lengths = np.fromiter(map(len, contents.texts), np.int64)

    def first(n: int) -> Array:
        return shelved[np.sort(first_kept[:n])]

    def listing(n: int) -> Parts:
        rows = first(n)
        words, postings = word_index(contents.tokenizer, [contents.texts[row] for row in rows])
        return {
            "map": _map(contents, rows, None),
            "documents": _documents(contents, rows, lengths),
            "words": _squeezed(words),
            "postings": _squeezed(postings),
            "texts": _texts(contents, rows, SHORTEST_TEXT),
        }

    n_listed, parts = _most_that_fits(listing, _FIRST_TRY, len(shelved), room - _SPARE)
    if not n_listed:
        return None
    rows = first(n_listed)
    sizes = np.sort(lengths[rows])

    def limit_for(n_characters: int) -> int:
        return max(_common_limit(sizes, n_characters), SHORTEST_TEXT)

    def excerpts(n_characters: int) -> Parts:
        return {"texts": _texts(contents, rows, limit_for(n_characters))}

    left = room - _SPARE - _size(parts) + len(parts["texts"])
    most = min(int(sizes.sum()), _MOST_CHARACTERS)
    n_characters, texts = _most_that_fits(excerpts, 2 * left, most, left)
    limit = limit_for(n_characters) if limit_for(n_characters) < sizes[-1] else None
    return Packed(parts | texts | {"map": _map(contents, rows, limit)}, n_listed, limit)


def _orders(contents: Contents) -> tuple[Array, Array]:
    """Give the documents by unit, the most typical first, and the order in which those are kept.

    Every unit keeps the same share of its documents, and at least one.
    """
    shelves = _shelves(contents)
    shelved = np.lexsort((-contents.similarities, shelves))
    shelves = shelves[shelved]
    ranks = np.arange(len(shelves)) - shelves.searchsorted(shelves)
    return shelved, np.argsort(ranks / np.bincount(shelves)[shelves], kind="stable")


def _shelves(contents: Contents) -> Array:
    """Give each document's unit. On the page, those off the map follow the last unit."""
    return np.where(contents.units < 0, len(contents.words), contents.units)


def _most_that_fits(
    make: Callable[[int], Parts], start: int, most: int, room: int
) -> tuple[int, Parts]:
    """Find about the largest n up to `most` for which `make(n)` fits, in few tries."""
    fits, too_many, n, best = 0, most + 1, start, {}
    while fits < most and too_many - fits > 1 + fits // 50:
        n = min(n, most)
        n = n if fits < n < too_many else (fits + too_many) // 2
        size = _size(parts := make(n))
        if size > room:
            too_many = n
        else:
            fits, best = n, parts
            if size > 0.97 * room and n < 0.97 * most:
                break
        n = int(0.99 * n * room / size)
    return fits, best


def _common_limit(sizes: Array, total: int) -> int:
    """Give the greatest length that texts of these rising `sizes` may keep, within `total`."""
    shorter = np.cumsum(sizes) - sizes
    return int(((total - shorter) // np.arange(len(sizes), 0, -1)).max())


def _size(parts: Parts) -> int:
    return sum(map(len, parts.values()))


def _squeezed(data: bytes) -> str:
    return base64.b64encode(gzip.compress(data, 6, mtime=0)).decode()


def _as_json(value: object) -> str:
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"), allow_nan=False)
    return _squeezed(text.encode(errors="backslashreplace"))  # a lone surrogate, as JSON spells it


def _texts(contents: Contents, rows: Array, limit: int) -> str:
    return _as_json([contents.texts[row][:limit] for row in rows])


def _documents(contents: Contents, rows: Array, lengths: Array) -> str:
    fields = {
        "positions": rows.tolist(),
        "similarities": np.rint(100 * contents.similarities[rows]).astype(int).tolist(),
        "lengths": lengths[rows].tolist(),
        "classes": contents.classes and contents.classes.codes[rows].tolist(),
        "titles": contents.titles and [contents.titles[row] for row in rows],
        "links": contents.links and [contents.links[row] for row in rows],
    }
    return _as_json(fields)


def _map(contents: Contents, rows: Array, text_limit: int | None) -> str:
    shelves, n_units = _shelves(contents), len(contents.words)
    sizes, listed = (np.bincount(s, minlength=n_units + 1) for s in (shelves, shelves[rows]))
    mixes: list[list[list[int]]] = [[] for _ in sizes]
    classes = []
    if mix := contents.classes:
        counts = mix.counts.tocoo()
        for i in np.argsort(-counts.data, kind="stable"):
            mixes[counts.row[i]].append([int(counts.col[i]), int(counts.data[i])])
        colours = [f"#{bytes(rgb).hex()}" for rgb in np.rint(255 * mix.colours).astype(np.uint8)]
        classes = [{"name": n, "colour": c} for n, c in zip(mix.names, colours, strict=True)]
    columns = {
        "words": [*contents.words, []],
        "distance": [round(distance, 4) for distance in [*contents.distances.tolist(), 0]],
        "size": sizes.tolist(),
        "listed": listed.tolist(),
        "mix": mixes,
    }
    units = [dict(zip(columns, unit, strict=True)) for unit in zip(*columns.values(), strict=True)]
    settings = analyzer_of(contents.tokenizer).settings
    return _as_json(
        {
            "rows": contents.shape[0],
            "columns": contents.shape[1],
            "size": len(shelves),
            "textLimit": text_limit,
            "language": CODES[settings.language],
            "typing": typing_rules(settings.rules),
            "classes": classes,
            "units": units,
        }
    )
