"""The entries of each language's stop list."""

import unicodedata
from functools import cache
from importlib.resources import files
from importlib.resources.abc import Traversable

from ._languages import CODES, language_name
from ._rules import EDITION

# The edition from which a list in `function_words/` takes the place of the borrowed one.
_OWN_LISTS_SINCE = 2

# The word rule keeps an apostrophe inside a word, so a list needs the forms that have one.
_ENGLISH_CONTRACTIONS = {
    "n't": "ai are ca could did do does had has have is might must need sha should was were wo "
    "would",
    "'s": "he here how it let she that there what when where who why",
    "'d": "he i it she that there they we who you",
    "'ll": "he i it she that there they we who you",
    "'ve": "could i might must should they we who would you",
    "'re": "they we what who you",
    "'m": "i",
}
_ELISIONS = {
    "ca": "d l m n s t",
    "fr": "c d j jusqu l lorsqu m n puisqu qu quelqu s t",
    "it": "all anch c d dall dell l nell quell quest sull un",
}


def _english() -> set[str]:
    # stopwordsiso's English list holds words such as "computer".
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    endings = _ENGLISH_CONTRACTIONS.items()
    return {w + ending for ending, words in endings for w in words.split()} | ENGLISH_STOP_WORDS


def _mend_greek(words: set[str]) -> set[str]:
    """Restore δ, for which the list has the increment sign, and the accents that it leaves out."""
    words = {word.replace("\u2206", "δ") for word in words}
    return words | {
        f"{word[: i + 1]}\u0301{word[i + 1 :]}"
        for word in words
        if unicodedata.is_normalized("NFD", word) and len(word) > 1
        for i, letter in enumerate(word)
        if letter in "αεηιουω"
    }


def _own_list(code: str) -> Traversable:
    return files(__package__) / "function_words" / f"{code}.txt"


def has_list(code: str) -> bool:
    """Tell whether there is a stop list for the language of this code."""
    import stopwordsiso

    return _own_list(code).is_file() or stopwordsiso.has_lang(code)


def _listed(language: str, edition: int) -> set[str]:
    code = CODES[language]
    if edition >= _OWN_LISTS_SINCE and _own_list(code).is_file():
        lines = _own_list(code).read_text("utf-8").splitlines()
        return {word for line in lines if not line.startswith("#") for word in line.split()}
    if code == "en":
        return _english()
    import stopwordsiso

    if not stopwordsiso.has_lang(code):
        raise ValueError(f"There is no stop list for {language}. Pass stop_words a list of words.")
    words = stopwordsiso.stopwords(code)
    return _mend_greek(words) if code == "el" else words


@cache
def entries_of(language: str, edition: int) -> frozenset[str]:
    """Give the stop list of a language, as it is in an edition of the text rules."""
    words, elided = _listed(language, edition), _ELISIONS.get(CODES[language], "").split()
    open_words = [word for word in words if unicodedata.normalize("NFD", word)[:1] in "aehiouy"]
    return frozenset(words | {f"{short}'{word}" for short in elided for word in open_words})


def stop_list(*languages: str) -> frozenset[str]:
    """Give the stop words of one or more languages, to read, extend or subtract from.

    Parameters
    ----------
    *languages : str
        Names in English, or ISO 639-1 codes.

    Returns
    -------
    frozenset of str
        What ``stop_words=language`` drops, for any of the languages.

    Examples
    --------
    >>> from sk_somtext import StemmingTokenizer
    >>> from sk_somtext.text import stop_list
    >>> words = (stop_list("en", "de") | {"film"}) - {"not"}
    >>> StemmingTokenizer(stop_words=words).transform(["The film is not gut, aber long"])[0]
    ['not', 'gut', 'long']
    """
    if not languages:
        raise ValueError("Name at least one language, as in stop_list('en', 'de').")
    names = [language_name(language, "language") for language in languages]
    return frozenset().union(*(entries_of(name, EDITION) for name in names))
