"""Finding a query's words in a text, and the passage that has most of them."""

import re
from collections import Counter
from collections.abc import Mapping
from typing import TypeAlias

import numpy as np

from ..data.corpus import TokenizedCorpus
from ..data.strings import StringTable
from ._fields import STOPS, WORDS, Reader, cut_subwords
from ._searcher import Searcher
from .snippet import Snippet

Hit: TypeAlias = tuple[int, int, str]  # a start, a stop and the query's term

_SPACE = re.compile(r"\s+")
_LAST_WORD = re.compile(r"(?<!\s)\s+\S*\Z")


def find_hits(
    reader: Reader, searcher: Searcher, query: str, text: str
) -> tuple[list[Hit], dict[str, float]]:
    """Give the spans of a preprocessed text that match a query, and the weight of each term."""
    analyzer, field = reader.content, WORDS
    if not (terms := analyzer.terms(query)):
        analyzer, field = reader.everything, STOPS
        terms = analyzer.terms(query)
    idf = searcher.look_up(field, StringTable.from_list(terms))[1]
    # A term that the index lacks is as rare as can be.
    idf[idf == 0] = idf.max(initial=1)
    weights = dict(zip(terms, idf.tolist(), strict=True))
    hits = [span for span in analyzer.spans(text) if span[2] in weights]
    if reader.subwords:
        spans, starts = reader.unstemmed.spans(text), {start for start, _, _ in hits}
        like = _lookalikes(reader.unstemmed.terms(query), list({span[2] for span in spans}))
        hits += [(a, b, like[word]) for a, b, word in spans if word in like and a not in starts]
        weights = dict.fromkeys(like.values(), idf.min(initial=1) / 2) | weights
    return hits, weights


def _lookalikes(asked: list[str], words: list[str]) -> dict[str, str]:
    """Map each of `words` to one of `asked`, if it has at least two fifths of its subwords."""
    grams = cut_subwords(TokenizedCorpus([[word] for word in asked + words]))
    counts = grams.count_matrix(grams.table).sign()
    shared = (counts[len(asked) :] @ counts[: len(asked)].T).tocoo()
    alike = 5 * shared.data >= 2 * np.diff(counts.indptr)[shared.col]
    return {words[i]: asked[j] for i, j in zip(shared.row[alike], shared.col[alike], strict=True)}


def _best_span(hits: list[Hit], weights: Mapping[str, float], width: int) -> tuple[int, int]:
    """Find the first run of hits whose distinct terms weigh most, and of those the longest."""
    points = {term: round(weight * 2**20) for term, weight in weights.items()}  # add up exactly
    inside: Counter[str] = Counter()
    best, span, first, total = (-1, 0), (0, 0), 0, 0
    for last, (_, stop, term) in enumerate(hits):
        inside[term] += 1
        total += points[term] * (inside[term] == 1)
        while first < last and stop - hits[first][0] > width:
            inside[gone := hits[first][2]] -= 1
            total -= points[gone] * (inside[gone] == 0)
            first += 1
        if (total, last - first) > best:
            best, span = (total, last - first), (hits[first][0], stop)
    return span[0], min(span[1], span[0] + width)


def cut_snippet(text: str, hits: list[Hit], weights: Mapping[str, float], width: int) -> Snippet:
    """Cut at most `width` characters around the best `hits`, between words where it can."""
    hits = sorted(hit for hit in hits if hit[0] < hit[1])
    first, last = _best_span(hits, weights, width)
    start = max(0, min(first - (width - (last - first)) // 2, len(text) - width))
    stop = min(start + width, len(text))
    if start and (space := _SPACE.search(text, start - 1, first)):
        start = space.end()
    if stop < len(text) and (rest := _LAST_WORD.search(text, max(last, start + 1), stop + 1)):
        stop = rest.start()
    marks: list[tuple[int, int]] = []
    for left, right, _ in hits:
        if start <= left < stop:
            left, right = left - start, min(right, stop) - start
            if marks and left <= marks[-1][1]:  # n-grams overlap, and so do pairs of letters
                left, right = marks[-1][0], max(right, marks.pop()[1])
            marks.append((left, right))
    return Snippet(text[start:stop], start, tuple(marks))
