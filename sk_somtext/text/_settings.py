"""The tokenizer's parameters, checked and resolved."""

import dis
import hashlib
import re
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache, partial
from types import CodeType, FunctionType
from typing import NamedTuple, TypeAlias

from .._utils.checks import (
    WrongKindError,
    check_choice,
    check_flag,
    check_integer,
    check_strings,
    import_extra,
    is_integer,
)
from .._utils.types import State
from ..data.corpus import Origin
from ._languages import code_of, language_name
from ._normal_forms import NormalForm, normal_form
from ._rules import EDITION, Rules, rules_of
from ._stemmers import STEMMERS, Algorithm, choose_algorithm
from .stop_lists import has_list

# The size of a text's n-grams grows with the square of this.
MAX_NGRAM = 16

Preprocessor: TypeAlias = Callable[[str], str]
Splitting: TypeAlias = Callable[[str], Iterable[str]]


class Settings(NamedTuple):
    """Everything that decides which terms a text gives.

    Saved tokens that lack a setting are taken to have its default here, so a default never changes.
    """

    language: str = "english"
    stemmer: Algorithm = None
    stop_words: str | frozenset[str] | None = None
    ngram_range: tuple[int, int] = (1, 1)
    lowercase: bool = True
    strip_accents: bool = False
    min_length: int = 1
    token_pattern: re.Pattern[str] | None = None
    tokenizer: Splitting | None = None
    analyzer: str | Splitting = "word"
    preprocessor: tuple[Preprocessor, ...] = ()
    numbers: bool = True
    unstemmed: tuple[str, ...] = ()
    synonyms: tuple[tuple[str, str], ...] = ()
    edition: int = 1

    @property
    def rules(self) -> Rules:
        """The rules of the language, less those that do not apply to this way of splitting."""
        rules = rules_of(self.language, self.edition)
        if self.stemmer == self.language:
            rules = rules._replace(kept=rules.kept + rules.kept_for_stemmer)
        else:
            rules = rules._replace(for_stemmer=())
        if self.analyzer != "word":
            rules = rules._replace(cased=(), affixes=())
        return rules if self.uses_word_rule else rules._replace(joiners=())

    @property
    def form(self) -> NormalForm:
        """The rules for normal forms."""
        return normal_form(self.rules, lowercase=self.lowercase, strip_accents=self.strip_accents)

    @property
    def uses_word_rule(self) -> bool:
        """Whether the built-in rule splits the text."""
        return self.analyzer == "word" and not self.splits_by

    @property
    def splits_by(self) -> str | None:
        """The parameter that gives a user's own way to split the text, if one does."""
        if callable(self.analyzer):
            return "analyzer"
        if self.tokenizer is not None:
            return "tokenizer"
        return None if self.token_pattern is None else "token_pattern"

    @property
    def functions(self) -> State:
        """The settings that are a user's functions."""
        return {
            name: value
            for name in _FUNCTIONS
            if callable(value := getattr(self, name)) or (name == "preprocessor" and value)
        }

    def describe(self) -> State:
        """Give the settings as plain data, which is equal wherever the terms are."""
        described = self._asdict()
        if isinstance(self.stop_words, frozenset):
            described["stop_words"] = _in_order(self.stop_words)
        if self.token_pattern is not None:
            flags = self.token_pattern.flags & ~re.UNICODE
            described["token_pattern"] = self.token_pattern.pattern + (f" {flags}" if flags else "")
        for name, value in self.functions.items():
            many = name == "preprocessor"
            described[name] = (
                tuple(map(_describe_function, value)) if many else _describe_function(value)
            )
        return described


PARAMETERS = Settings._fields[:-1]
_FUNCTIONS = ("stemmer", "tokenizer", "analyzer", "preprocessor")
_ANALYZERS = ("word", "char", "char_wb")
_DEFAULTS = Settings._field_defaults
# What cannot apply to characters, and what cannot apply to a function's terms either.
_FOR_WORDS = (
    "stemmer", "stop_words", "min_length", "token_pattern", "tokenizer", "numbers", "unstemmed",
    "synonyms",
)  # fmt: skip
_FOR_TEXT = ("ngram_range", "strip_accents")
# All that a step saved in format 1 tells of the tokens that it was fitted on, if they were ours.
UNRECORDED = {"edition": 1}
_SPELLING = (
    "language", "stemmer", "lowercase", "strip_accents", "analyzer", "unstemmed", "synonyms",
    "edition",
)  # fmt: skip


def settings_of(origin: Origin) -> Settings | None:
    """Undo `describe`, less the preprocessors. Gives None if a function is lost, or all is."""
    if origin.settings is None:
        return None
    given = {**_DEFAULTS, **origin.settings, **origin.functions, "preprocessor": ()}
    if isinstance(given["stop_words"], tuple | list):
        given["stop_words"] = frozenset(given["stop_words"])
    given["token_pattern"] = _check_pattern(given["token_pattern"])
    lost = (
        isinstance(given["tokenizer"], str)
        or not (callable(given["analyzer"]) or given["analyzer"] in _ANALYZERS)
        or not (callable(given["stemmer"]) or given["stemmer"] in (given["language"], *STEMMERS))
    )
    return None if lost else Settings(**given)


def _describe_function(function: object) -> str:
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


def _plain(values: list[object]) -> list[object]:
    return [value for value in values if isinstance(value, str | int | float | slice)]


@lru_cache(maxsize=16)
def _assigned(code: CodeType) -> set[str]:
    return {step.argval for step in dis.get_instructions(code) if step.opname == "STORE_DEREF"}


@lru_cache(maxsize=16)
def _in_order(words: frozenset[str]) -> tuple[str, ...]:
    return tuple(sorted(words))


def check_same(theirs: State | None, ours: State | None, whose: str, remedy: str) -> None:
    """Require two descriptions of settings to agree, if both are known."""
    if not theirs or not ours or theirs == ours:
        return
    theirs, ours = {**_DEFAULTS, **theirs}, {**_DEFAULTS, **ours}
    if names := [name for name in theirs if theirs[name] != ours[name]]:
        differences = "; ".join(f"{n}={theirs[n]!r:.80}, not {ours[n]!r:.80}" for n in names)
        if "edition" in names:
            remedy = (
                "The text rules differ between releases. Give the StemmingTokenizer and the "
                "estimator that takes its tokens the same edition."
            )
        raise ValueError(f"{whose} with {differences}. {remedy}")


def check_spelt_alike(fitted: State | None, tokens: Origin, owner: object) -> None:
    """Require tokens that spell their terms as the fitted ones did. They may drop other words."""
    given = tokens.settings
    if fitted == UNRECORDED and given:
        if given["edition"] != UNRECORDED["edition"]:
            warnings.warn(
                f"This {type(owner).__name__} was fitted by release 0.1, whose text rules gave "
                "other terms for some words. If it was fitted on a StemmingTokenizer's tokens, "
                "make these with edition=1.",
                stacklevel=3,
            )
    elif fitted and given and fitted is not given:
        (low, high), (lowest, highest) = fitted["ngram_range"], given["ngram_range"]
        # A user's function may be edited, or compiled otherwise, between saving and loading.
        names = [name for name in _SPELLING if name not in tokens.functions]
        names += ["ngram_range"] * (low < lowest or high > highest)
        theirs, ours = ({n: s[n] for n in names if n in s} for s in (given, fitted))
        remedy = (
            f"This {type(owner).__name__} would miss their terms. Tokenise as for fit, or fit "
            "again; to count them as they are, pass list(tokens)."
        )
        check_same(theirs, ours, "These tokens were made", remedy)


def _check_ngram_range(value: object) -> tuple[int, int]:
    pair = list(value) if isinstance(value, tuple | list) else []
    if not (len(pair) == 2 and all(map(is_integer, pair)) and 1 <= pair[0] <= pair[1] <= MAX_NGRAM):
        raise ValueError(
            f"ngram_range must be (low, high) with 1 <= low <= high <= {MAX_NGRAM}, such as "
            f"(1, 2); got {value!r}."
        )
    return int(pair[0]), int(pair[1])


def _check_pattern(value: str | re.Pattern[str] | None) -> re.Pattern[str] | None:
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


def _check_stop_words(value: object) -> str | frozenset[str] | None:
    if isinstance(value, str):
        return language_name(value, "stop_words")
    return None if value is None else frozenset(check_strings("stop_words", value)) or None


def _check_preprocessor(
    value: Preprocessor | Sequence[Preprocessor] | None,
) -> tuple[Preprocessor, ...]:
    functions = () if value is None else value if isinstance(value, Sequence) else (value,)
    if not all(map(callable, functions)):
        raise WrongKindError(
            f"preprocessor must be a function from text to text, or a list of them; got {value!r}."
        )
    return tuple(functions)


def _check_synonyms(value: object) -> tuple[tuple[str, str], ...]:
    if value is None:
        return ()
    if not isinstance(value, Mapping):
        raise WrongKindError(
            f"synonyms must map a word to a word, as a dict does; got {value!r:.80}."
        )
    check_strings("synonyms", [*value, *value.values()])
    return tuple(sorted(value.items()))


def check_settings(given: State, edition: int = EDITION) -> Settings:
    """Check the PARAMETERS among `given`. `edition` holds unless `given` names one."""
    if given["edition"] is not None:
        if not (is_integer(given["edition"]) and 1 <= given["edition"] <= EDITION):
            raise ValueError(
                f"edition must be None, or an int from 1 to {EDITION}; got {given['edition']!r}."
            )
        edition = int(given["edition"])
    language, analyzer = language_name(given["language"], "language"), given["analyzer"]
    if not callable(analyzer):
        check_choice("analyzer", analyzer, _ANALYZERS, "a function from a document to its terms")
    stems = analyzer == "word" or given["stemmer"] != "auto"
    algorithm = choose_algorithm(given["stemmer"], language) if stems else None
    if algorithm == "lancaster":
        import_extra("nltk.stem", "lancaster")
    for name in ("lowercase", "strip_accents", "numbers"):
        check_flag(name, given[name])
    check_integer("min_length", given["min_length"], 1)
    if (tokenizer := given["tokenizer"]) is not None:
        if not callable(tokenizer):
            raise ValueError(
                f"tokenizer must be a function from a text to its words; got {tokenizer!r}. Give "
                "a regular expression as token_pattern."
            )
        if given["token_pattern"] is not None:
            raise ValueError("Give token_pattern or tokenizer, and leave the other as None.")
    unstemmed = () if given["unstemmed"] is None else check_strings("unstemmed", given["unstemmed"])
    settings = Settings(
        language=language,
        stemmer=algorithm,
        stop_words=_check_stop_words(given["stop_words"]),
        ngram_range=_check_ngram_range(given["ngram_range"]),
        lowercase=bool(given["lowercase"]),
        strip_accents=bool(given["strip_accents"]),
        min_length=int(given["min_length"]),
        token_pattern=_check_pattern(given["token_pattern"]),
        tokenizer=tokenizer,
        analyzer=analyzer,
        preprocessor=_check_preprocessor(given["preprocessor"]),
        numbers=bool(given["numbers"]),
        unstemmed=tuple(sorted(set(unstemmed))),
        synonyms=_check_synonyms(given["synonyms"]),
        edition=edition,
    )
    for name in () if analyzer == "word" else _FOR_WORDS + _FOR_TEXT * callable(analyzer):
        if getattr(settings, name) != _DEFAULTS[name]:
            what = "a function as analyzer" if callable(analyzer) else f"analyzer={analyzer!r}"
            raise ValueError(
                f"{name} cannot apply to {what}. Leave {name} at its default, or use "
                "analyzer='word'."
            )
    return settings


def warn_of_languages(stop_words: str | frozenset[str] | None) -> None:
    """Warn of stop words that were probably meant as a list of languages."""
    if isinstance(stop_words, frozenset) and all(
        (code := code_of(word)) and has_list(code) for word in stop_words
    ):
        warnings.warn(
            f"stop_words={sorted(stop_words)} drops just these words, which all name languages. "
            "For the stop words of those languages, pass "
            f"sk_somtext.text.stop_list({', '.join(map(repr, sorted(stop_words)))}).",
            stacklevel=2,
        )
