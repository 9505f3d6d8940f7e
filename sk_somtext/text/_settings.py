"""The tokenizer's parameters, checked and resolved."""

import codecs
import dis
import hashlib
import re
from collections.abc import Callable, Iterable
from functools import lru_cache, partial
from types import CodeType, FunctionType
from typing import Any, NamedTuple

from .._utils.checks import (
    check_flag,
    check_integer,
    check_n_jobs,
    check_strings,
    import_extra,
    is_integer,
    lasting,
)
from .._utils.types import Array
from ..data.strings import StringIndex, StringTable
from ._languages import DOTLESS_I, language_name
from ._normal_forms import NormalForm
from ._stemmers import Algorithm, choose_algorithm
from ._words import split_by_function, split_by_rule

# The size of a text's n-grams grows with the square of this.
MAX_NGRAM = 16


class Settings(NamedTuple):
    """Everything that decides which terms a text gives."""

    language: str
    stemmer: Algorithm
    stop_words: str | frozenset[str] | None
    ngram_range: tuple[int, int]
    lowercase: bool
    strip_accents: bool
    min_length: int
    token_pattern: re.Pattern[str] | None
    tokenizer: Callable[[str], Iterable[str]] | None

    @property
    def form(self) -> NormalForm:
        """The rules for normal forms."""
        return NormalForm(self.lowercase, self.language in DOTLESS_I, self.strip_accents)

    @property
    def uses_word_rule(self) -> bool:
        """Whether the built-in rule splits the text."""
        return self.tokenizer is None and self.token_pattern is None

    def split(self, documents: list[str], index: StringIndex, breaks: bool) -> tuple[Array, Array]:
        """Split documents into words. Returns their ids, and the documents' offsets in them."""
        function = self.token_pattern if self.tokenizer is None else self.tokenizer
        if function is None:
            return split_by_rule(documents, index, breaks)
        return split_by_function(function, self.form, documents, index, breaks)

    def normalise(self, words: StringTable) -> StringTable:
        """Give the normal form of each word."""
        normal = self.form.normal
        if self.uses_word_rule:  # a few ligatures unfold into phrases, which would pass for n-grams
            return words.apply(lambda text: normal(text).replace(" ", ""))
        return words.apply(normal)

    def describe(self) -> dict[str, Any]:
        """Give the settings as plain data, which is equal wherever the terms are."""
        described = self._asdict()
        if isinstance(self.stop_words, frozenset):
            described["stop_words"] = _in_order(self.stop_words)
        if self.token_pattern is not None:
            flags = self.token_pattern.flags & ~re.UNICODE
            described["token_pattern"] = self.token_pattern.pattern + (f" {flags}" if flags else "")
        for name in ("stemmer", "tokenizer"):
            if callable(described[name]):
                described[name] = _describe_function(described[name])
        return described


def _describe_function(function: Any) -> str:
    """Name a function in a way that survives copying and pickling, and tells lambdas apart."""
    if isinstance(function, partial):
        plain = _plain([*function.args, *function.keywords.values()])
        return f"{_describe_function(function.func)} {plain}"
    name = getattr(function, "__qualname__", type(function).__qualname__)
    if isinstance(owner := getattr(function, "__self__", None), re.Pattern):
        return f"{name} {owner.pattern}"
    if "<" not in name or not isinstance(function, FunctionType):
        return name
    # Lambdas and local functions share names. What a function assigns to is state, not settings.
    code = function.__code__
    cells = zip(code.co_freevars, function.__closure__ or (), strict=True)
    fixed = [cell.cell_contents for variable, cell in cells if variable not in _assigned(code)]
    values = _plain([*code.co_consts, *fixed, *(function.__defaults__ or ())])
    body = code.co_code + ascii((code.co_names, values)).encode()
    return f"{name} {hashlib.sha256(body).hexdigest()[:8]}"


def _plain(values: list[Any]) -> list[Any]:
    return [value for value in values if isinstance(value, str | int | float | slice)]


@lru_cache(maxsize=16)
def _assigned(code: CodeType) -> set[str]:
    return {step.argval for step in dis.get_instructions(code) if step.opname == "STORE_DEREF"}


@lru_cache(maxsize=16)
def _in_order(words: frozenset[str]) -> tuple[str, ...]:
    return tuple(sorted(words))


def check_same(theirs: Any, ours: Any, whose: str, remedy: str) -> None:
    """Require two descriptions of settings to agree, if both are known."""
    if theirs and ours and theirs != ours:
        differences = "; ".join(
            f"{name}={theirs[name]!r:.80}, not {ours[name]!r:.80}"
            for name in theirs
            if theirs[name] != ours[name]
        )
        raise ValueError(f"{whose} with {differences}. {remedy}")


def _check_ngram_range(value: Any) -> tuple[int, int]:
    pair = isinstance(value, tuple | list) and len(value) == 2 and all(map(is_integer, value))
    if not (pair and 1 <= value[0] <= value[1] <= MAX_NGRAM):
        raise ValueError(
            f"ngram_range must be (low, high) with 1 <= low <= high <= {MAX_NGRAM}, such as "
            f"(1, 2); got {value!r}."
        )
    return int(value[0]), int(value[1])


def _check_pattern(value: Any) -> re.Pattern[str] | None:
    if value is None:
        return None
    try:
        pattern = re.compile(value)
        pattern.match("")
    except (re.error, TypeError) as error:
        raise ValueError(f"token_pattern={value!r} is no pattern for text: {error}.") from None
    if pattern.groups > 1:
        raise ValueError("token_pattern may have one capturing group. Write the others as (?:...).")
    return pattern


def check_settings(estimator: Any) -> Settings:
    """Check the parameters that `estimator` has in common with StemmingTokenizer."""
    language = language_name(estimator.language, "language")
    stop_words = lasting(estimator, "stop_words")
    if isinstance(stop_words, str):
        stop_words = language_name(stop_words, "stop_words")
    elif stop_words is not None:
        stop_words = frozenset(check_strings("stop_words", stop_words)) or None
    algorithm = choose_algorithm(estimator.stemmer, language)
    if algorithm == "lancaster":
        import_extra("nltk.stem", "lancaster")
    check_flag("lowercase", estimator.lowercase)
    check_flag("strip_accents", estimator.strip_accents)
    check_integer("min_length", estimator.min_length, 1)
    check_n_jobs(estimator.n_jobs)
    if not isinstance(estimator.verbose, int):
        check_flag("verbose", estimator.verbose)
    if estimator.tokenizer is not None:
        if not callable(estimator.tokenizer):
            raise ValueError(
                f"tokenizer must be a function from a text to its words; got "
                f"{estimator.tokenizer!r}. Give a regular expression as token_pattern."
            )
        if estimator.token_pattern is not None:
            raise ValueError("Give token_pattern or tokenizer, and leave the other as None.")
    try:
        codecs.lookup(estimator.encoding)
    except (LookupError, TypeError):
        raise ValueError(
            f"encoding must name a codec, such as 'utf-8' or 'cp1252'; got {estimator.encoding!r}."
        ) from None
    return Settings(
        language,
        algorithm,
        stop_words,
        _check_ngram_range(estimator.ngram_range),
        bool(estimator.lowercase),
        bool(estimator.strip_accents),
        int(estimator.min_length),
        _check_pattern(estimator.token_pattern),
        estimator.tokenizer,
    )
