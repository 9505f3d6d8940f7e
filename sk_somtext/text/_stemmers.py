"""The stemmers, each as a function from distinct words to their stems."""

import importlib
import importlib.metadata
import importlib.util
import re
from collections.abc import Callable
from functools import cache
from typing import TypeAlias, TypeGuard

import numpy as np
import snowballstemmer

from .._kernels.stemming import drop_possessives
from .._kernels.strings import PADDING
from .._utils.checks import check_choice, import_extra
from ..data.strings import StringTable
from ._snowball import stem_in_place

STEMMERS = ("auto", "snowball", "porter", "lancaster", "somlib", None)
# In bytes. Some of Snowball's algorithms take quadratic time, and no real word is as long.
LONGEST_WORD = 1000
_ENGLISH = ("english", "earlymodernenglish", "porter", "lancaster", "somlib")
_COMPILED = frozenset(snowballstemmer.algorithms())
_SOMLIB_SUFFIX = re.compile(r"(?<=[^\0]{3})(?:ing|ed|s)(?=\0)")

Stemmer: TypeAlias = str | Callable[[str], str]
Algorithm: TypeAlias = Stemmer | None


def is_compiled(algorithm: Algorithm) -> TypeGuard[str]:
    """Tell whether PyStemmer has this algorithm."""
    return isinstance(algorithm, str) and algorithm in _COMPILED


@cache
def _has_snowball(language: str) -> bool:
    module = f"snowballstemmer.{language}_stemmer"
    return is_compiled(language) or importlib.util.find_spec(module) is not None


def choose_algorithm(stemmer: Algorithm, language: str) -> Algorithm:
    """Resolve the `stemmer` parameter. A Snowball algorithm goes by the name of its language."""
    if callable(stemmer):
        return stemmer
    check_choice("stemmer", stemmer, STEMMERS, "a function from a word to its stem")
    if stemmer not in ("auto", "snowball"):
        return stemmer
    if stemmer == "snowball" and not _has_snowball(language):
        raise ValueError(
            f"Snowball has no stemmer for {language}. Use stemmer='auto' or None to leave words "
            "whole, or pass a function from a word to its stem."
        )
    return language if _has_snowball(language) else None


def package_of(algorithm: Algorithm) -> str | None:
    """Name the package whose version decides the stems, if there is one."""
    if not isinstance(algorithm, str) or algorithm == "somlib":
        return None
    if algorithm == "lancaster":
        return "nltk"
    return "PyStemmer" if is_compiled(algorithm) else "snowballstemmer"


@cache
def installed_version(package: str) -> str:
    """Give the version of a stemmer's package."""
    try:
        return importlib.metadata.version(package)
    except importlib.metadata.PackageNotFoundError:
        return "(not installed)"


def _stem_list(algorithm: Stemmer, words: list[str]) -> list[str]:
    # Stemmer objects are not thread-safe, so each call makes its own.
    if algorithm == "lancaster":
        algorithm = import_extra("nltk.stem", "lancaster").LancasterStemmer().stem
    if callable(algorithm):
        stems = list(map(algorithm, words))
        for word, stem in zip(words, stems, strict=True):
            if not isinstance(stem, str):
                raise TypeError(f"stemmer must return a str, but gave {stem!r} for {word!r}.")
        return stems
    if is_compiled(algorithm):
        stemmer = snowballstemmer.stemmer(algorithm)
        stemmer.maxCacheSize = 0  # no word comes twice
    else:  # snowballstemmer offers only PyStemmer's algorithms once that is installed
        module = importlib.import_module(f"snowballstemmer.{algorithm}_stemmer")
        stemmer = getattr(module, f"{algorithm.capitalize()}Stemmer")()
    try:
        return stemmer.stemWords(words)
    except UnicodeEncodeError:  # a custom tokenizer let a lone surrogate through
        return [w if re.search("[\ud800-\udfff]", w) else stemmer.stemWord(w) for w in words]


def without_possessives(algorithm: Algorithm, words: StringTable) -> StringTable:
    """Take off the 's of English words, which not every English stemmer does."""
    if algorithm not in _ENGLISH:
        return words
    data = np.empty(words.n_bytes() + PADDING, np.uint8)
    offsets = np.zeros(len(words.offsets), np.int64)
    drop_possessives(words.data, words.offsets, data, offsets[1:])
    return StringTable(data, offsets)


def stem(algorithm: Stemmer, words: StringTable, *, is_valid: bool = False) -> StringTable:
    """Stem words. One that would vanish, or is absurdly long, stays whole.

    `is_valid` promises that no word holds a lone surrogate.
    """
    if words.n_bytes() > LONGEST_WORD and not callable(algorithm):
        too_long = (words.sizes() > LONGEST_WORD).nonzero()[0]
        if len(too_long):
            short = words.replace(too_long, StringTable.from_list([""] * len(too_long)))
            return stem(algorithm, short, is_valid=is_valid).fill_empty(words)
    bare = without_possessives(algorithm, words)
    if algorithm == "somlib":
        return bare.apply(lambda text: _SOMLIB_SUFFIX.sub("", text))
    stems = stem_in_place(algorithm, bare) if is_valid and is_compiled(algorithm) else None
    if stems is None:
        stems = StringTable.from_list(_stem_list(algorithm, bare.tolist()))
    return stems.fill_empty(bare)
