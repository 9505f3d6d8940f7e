"""The passage of a document that answers a query best."""

import html
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

_SPACE = re.compile(r"\s+")
_LAST_WORD = re.compile(r"\s+\S*\Z")


@dataclass(frozen=True)
class Snippet:
    """A passage, as :meth:`TextIndex.snippet` gives it.

    ``str(snippet)`` is the plain text, and a notebook shows it with the query's words marked.

    Attributes
    ----------
    text : str
        The passage, exactly as the document has it.
    start : int
        Where it starts in the document, as the tokenizer's ``preprocessor`` leaves that.
    marks : tuple of (int, int)
        The start and stop in ``text`` of each word that matches.

    Examples
    --------
    >>> from sk_somtext.search.snippet import Snippet
    >>> Snippet("owls & bats", 0, ((0, 4),)).html
    '<mark>owls</mark> &amp; bats'
    """

    text: str
    start: int
    marks: tuple[tuple[int, int], ...]

    @property
    def html(self) -> str:
        """The passage, escaped, with each match in a ``<mark>``."""
        pieces, done = [], 0
        for start, stop in self.marks:
            before, word = html.escape(self.text[done:start]), html.escape(self.text[start:stop])
            pieces.append(f"{before}<mark>{word}</mark>")
            done = stop
        return "".join(pieces) + html.escape(self.text[done:])

    def __str__(self) -> str:
        return self.text

    def _repr_html_(self) -> str:
        # The classes keep MathJax from reading the text between two dollar signs as a formula.
        return f'<div class="tex2jax_ignore mathjax_ignore">{self.html}</div>'


def _best_span(
    hits: list[tuple[int, int, str]], weights: Mapping[str, float], width: int
) -> tuple[int, int]:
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


def cut_snippet(
    text: str, hits: list[tuple[int, int, str]], weights: Mapping[str, float], width: int
) -> Snippet:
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
