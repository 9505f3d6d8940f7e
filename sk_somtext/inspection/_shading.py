"""From the weights of terms to the weights of the words of a text."""

import copy
import re
from collections import Counter
from collections.abc import Callable, Mapping
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from .._models import Reading
from .._utils.types import Array
from ..steps.text_estimator import TextEstimator, analyzer_of
from ..steps.tokenize import StemmingTokenizer

Span = tuple[int, int, str]


class Located(NamedTuple):
    """A text, the spans of its terms, and the places at which it may be cut into words."""

    text: str
    spans: list[Span]
    cuts: set[int]


def locate(reading: Reading) -> Located:
    """Find the terms of the one document of `reading`."""
    step, settings = reading.tokenizer, reading.settings
    if reading.shown_texts is None:
        tokens = reading.tokens[0]
        starts = accumulate((len(token) + 1 for token in tokens), initial=0)
        spans = [(at, at + len(token), token) for at, token in zip(starts, tokens, strict=False)]
        return Located(" ".join(tokens), spans, _edges(spans))
    text = reading.shown_texts[0]
    if isinstance(step, TextEstimator):
        spans = analyzer_of(step).spans(text)
    else:
        spans = _spans_elsewhere(step, text)
    # Character n-grams are shown by whole words, which keeps ligatures and joined letters whole.
    words = StemmingTokenizer(settings.language if settings else "english", stemmer=None)
    cuts = _edges(words.token_spans(text))
    of_characters = getattr(step, "analyzer", None) in ("char", "char_wb")
    return Located(text, spans, cuts if of_characters else cuts | _edges(spans))


def _edges(spans: list[Span]) -> set[int]:
    return {edge for span in spans for edge in span[:2]}


def _spans_elsewhere(step: object, text: str) -> list[Span]:
    """Find the terms of a vectorizer like scikit-learn's, which does not tell where they stand."""
    if getattr(step, "preprocessor", None):  # the text has been through it
        vars(step := copy.copy(step))["preprocessor"] = str
    assert hasattr(step, "build_analyzer")
    kind, (low, high) = getattr(step, "analyzer", None), getattr(step, "ngram_range", (1, 1))
    prepare: Callable[[str], str] = getattr(step, "build_preprocessor", lambda: str)()
    if kind in ("char", "char_wb"):
        twin = StemmingTokenizer(analyzer=kind, ngram_range=(low, high), lowercase=False)
        return [(start, stop, prepare(term)) for start, stop, term in twin.token_spans(text)]
    pattern = re.compile(getattr(step, "token_pattern", None) or r"\w+", re.IGNORECASE)
    found = [
        (*match.span(pattern.groups), match[pattern.groups]) for match in pattern.finditer(text)
    ]
    if kind != "word" or low == 1:
        analyze = step.build_analyzer()  # which may stem, and drops stop words
        words = [(start, stop, term) for start, stop, word in found for term in analyze(word)[:1]]
    else:
        dropped = getattr(step, "get_stop_words", lambda: None)() or ()
        words = [(a, b, term) for a, b, word in found if (term := prepare(word)) not in dropped]
    return [
        (words[i][0], words[i + n - 1][1], " ".join(word[2] for word in words[i : i + n]))
        for n in (range(low, high + 1) if kind == "word" else [1])
        for i in range(len(words) - n + 1)
    ]


def shade(layers: list[tuple[Located, Mapping[str, float]]]) -> list[tuple[str, float]]:
    """Cut one text into pieces, and give each the weight that it has from all terms over it.

    A term's weight is shared equally by its occurrences, and then by the words that each touches.
    So the pieces add up to the terms, however those overlap.
    """
    text = layers[0][0].text
    spaces = {edge for match in re.finditer(r"\s+", text) for edge in match.span()}
    cuts: Array = np.array(sorted({0, len(text)}.union(spaces, *(at.cuts for at, _ in layers))))
    pieces = [text[start:stop] for start, stop in pairwise(cuts.tolist())]
    inked = np.array([not piece.isspace() for piece in pieces], bool).nonzero()[0]
    totals = np.zeros(len(pieces))
    for located, weights in layers:
        spans = [span for span in located.spans if span[0] < span[1] and span[2] in weights]
        counts = Counter(term for _, _, term in spans)
        shares = np.array([weights[term] / counts[term] for _, _, term in spans])
        starts, stops = np.array([span[:2] for span in spans], np.int64).reshape(-1, 2).T
        first = cuts[inked + 1].searchsorted(starts, "right")
        sizes = cuts[inked].searchsorted(stops) - first
        touched = np.repeat(first - sizes.cumsum() + sizes, sizes) + np.arange(sizes.sum())
        totals += np.bincount(inked[touched], np.repeat(shares / sizes.clip(1), sizes), len(pieces))
    return list(zip(pieces, totals.tolist(), strict=True))
