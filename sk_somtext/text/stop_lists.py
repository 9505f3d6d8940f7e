"""The entries of each language's stop list."""

import unicodedata

from ._languages import CODES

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


def entries_of(language: str) -> set[str]:
    """Give the stop list of a language."""
    code = CODES[language]
    if code == "en":
        return _english()
    import stopwordsiso

    if not stopwordsiso.has_lang(code):
        raise ValueError(f"There is no stop list for {language}. Pass stop_words a list of words.")
    words = stopwordsiso.stopwords(code)
    if code == "el":
        return _mend_greek(words)
    elided = _ELISIONS.get(code, "").split()
    open_words = [word for word in words if unicodedata.normalize("NFD", word)[:1] in "aehiouy"]
    return words | {f"{short}'{word}" for short in elided for word in open_words}
