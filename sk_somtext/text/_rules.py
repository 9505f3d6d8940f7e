"""All that is particular to a script or a language, as rows of one table.

A saved model names its edition, and gets the rows up to that one. So a row that has been released
never changes: a correction is a new row, in a new edition.
"""

import unicodedata
from collections.abc import Callable
from functools import cache
from re import Match
from typing import NamedTuple

from .._kernels import kinds as kind

EDITION = 2


class Rewrite(NamedTuple):
    """A substitution on words that each end in a NUL.

    If it looks at more than one character, every word that it can change holds one of `triggers`.
    The other words then need not be searched.
    """

    pattern: str
    replacement: str | Callable[[Match[str]], str] = ""
    triggers: str = ""


class Rules(NamedTuple):
    """What a row adds, in the order of use."""

    # Splitting. See `_kernels/kinds.py` for what each kind of character does.
    kinds: tuple[tuple[str, int], ...] = ()  # a class of characters, and their kind
    bridges: tuple[tuple[int, int, int], ...] = ()  # the middle kind joins the other two
    listed: tuple[str, ...] = ()  # what a link or a dot joins, in up to eight bytes
    # Stop words.
    spelt_out: tuple[
        str, ...
    ] = ()  # patterns for the long entries that drop their letters and pairs
    spared: tuple[str, ...] = ()  # patterns for the written words that no built-in list drops
    # Each distinct word.
    kept: tuple[str, ...] = ()  # patterns for those of JOINERS that stay
    kept_for_stemmer: tuple[str, ...] = ()
    cased: tuple[Rewrite, ...] = ()  # affixes that letter case shows
    capitals: tuple[tuple[str, str], ...] = ()  # what these become in lower case
    joiners: tuple[Rewrite, ...] = ()  # only for the words of the word rule
    spellings: tuple[Rewrite, ...] = ()  # for character n-grams too
    affixes: tuple[Rewrite, ...] = ()
    for_stemmer: tuple[Rewrite, ...] = ()  # what its stemmer expects; words start after a NUL too


# Unicode's Emoji property, less what is mostly typography: digits, ©, ™, arrows and bullets.
_EMOJI = (
    "⌚⌛⌨⏏⏩-⏳⏸-⏺☀-☄☎☑☔☕☘☝☠☢☣☦☪☮☯☸-☺♀♂♈-♓♟♠♣♥♦♨♻♾♿⚒-⚗⚙⚛⚜⚠⚡⚧⚪⚫⚰⚱⚽⚾⛄⛅⛈⛎⛏⛑⛓⛔⛩⛪⛰-⛵⛷-⛺⛽"
    "✂✅✈-✍✏✒✔✖✝✡✨✳✴❄❇❌❎❓-❕❗❣❤➕-➗➡➰➿⤴⤵⬅-⬇⬛⬜⭐⭕\U0001f004\U0001f0cf\U0001f170\U0001f171"
    "\U0001f17e\U0001f17f\U0001f18e\U0001f191-\U0001f19a\U0001f1e6-\U0001f1ff\U0001f300-\U0001f3fa"
    "\U0001f400-\U0001f64f\U0001f680-\U0001f6ff\U0001f7e0-\U0001f7ff\U0001f90c-\U0001f9ff"
    "\U0001fa70-\U0001faff"
)
# The invisible characters that a rule may keep.
JOINERS = "\u200c\u200d" + "".join(map(chr, range(0xE0020, 0xE0080)))
_SKIN_TONES = "\U0001f3fb-\U0001f3ff"
_TATWEEL = "\u0640"
_ARMENIAN_TONES = "\u055b\u055c\u055e\u055f"  # written inside the word that they stress
_HEBREW_POINTS = "\u0591-\u05bd\u05bf\u05c1\u05c2\u05c4\u05c5\u05c7"
_ARABIC_VOWELS = "\u0610-\u061a\u064b-\u0652\u0656-\u065f\u0670\u06d6-\u06dc\u06df-\u06e4"
_DEGREES = (
    "ph.d b.sc m.sc d.sc ll.b ll.m ll.d ed.d b.ed m.ed th.d psy.d pharm.d d.phil m.phil b.eng "
    "m.eng b.tech m.tech ee.uu"
)
LINE_SPACE = "\t\n\v\f\r\x1c\x1d\x1e\x1f\x85\u1680\u2028"
_START = r"(?<![^\0])"
_FINNISH_ENDINGS = (
    "n a ä ta tä na nä ssa ssä sta stä lla llä lta ltä lle ksi hun hyn hin iin aan ään t"
)


def _letters(old: str, new: str) -> tuple[Rewrite, ...]:
    return tuple(Rewrite(a, b) for a, b in zip(old.split(), new.split(), strict=True))


def _elisions(words: str) -> Rules:
    """Drop these words where an apostrophe ties them to the next word or number."""
    return Rules(
        bridges=((kind.LETTER, kind.APOSTROPHE, kind.DIGIT),),
        affixes=(Rewrite(rf"(?i){_START}(?:(?:{'|'.join(words.split())})')+(?=[^\0])", "", "'"),),
    )


def _endings_after_colon(endings: str) -> Rules:
    """Drop the endings that abbreviations take, as in "EU:n"."""
    return Rules(
        kinds=((":", kind.CLAUSE_LINK),),
        listed=tuple(f":{ending}" for ending in endings.split()),
        joiners=(Rewrite(r":[^\0]*", "", ":"),),
    )


def _without_tonos(match: Match[str]) -> str:
    parts = unicodedata.normalize("NFD", match[0])
    return unicodedata.normalize("NFC", parts.replace("\u0301", ""))


def _with_teh_marbuta(match: Match[str]) -> str:
    return match[0][:-1] + "ة"


_ALL = ""
_ROWS: list[tuple[int, str, Rules]] = [  # edition, languages, rules
    (1, _ALL, Rules(
        bridges=((kind.LETTER, kind.APOSTROPHE, kind.LETTER), (kind.DIGIT, kind.POINT, kind.DIGIT)),
        capitals=(("İ", "i"),),
        # A few ligatures unfold into phrases, which would pass for n-grams.
        joiners=(Rewrite(" "),),
    )),
    (1, "turkish azerbaijani", Rules(capitals=(("I", "ı"),))),

    # Abbreviations, names with signs, numbers with endings, and words cut at a line's end.
    (2, _ALL, Rules(
        kinds=(
            (".．", kind.DOT), ("&＆", kind.AMPERSAND), ("+＋", kind.PLUS), ("#＃♯", kind.SHARP),
            ("\xad", kind.SOFT_HYPHEN),
        ),
        bridges=((kind.DIGIT, kind.DOT, kind.DIGIT), (kind.DIGIT, kind.APOSTROPHE, kind.LETTER)),
        listed=tuple(_DEGREES.split()),
        spared=(r"[A-Z]\.[A-Z]",),  # "U.S." is no pronoun
        joiners=(
            Rewrite(r"\.(?:(?<!\d\.)|(?!\d))", "", "."), Rewrite(f"[{LINE_SPACE}]"),
            Rewrite("♯", "#"),
        ),
        spellings=(Rewrite(r"[^\D0-9]", lambda digit: str(int(digit[0]))),),
    )),
    (2, _ALL, Rules(
        kinds=((_EMOJI, kind.EMOJI), (_SKIN_TONES, kind.INVISIBLE)),
        kept=(
            f"\u200d(?<=[{_EMOJI}{_SKIN_TONES}\ufe0f].)(?=[{_EMOJI}])",
            "\U0001f3f4[\U000e0020-\U000e007f]+",  # the flag of a region
        ),
        spellings=(Rewrite(f"[{_SKIN_TONES}]"),),
    )),

    # Scripts, whatever the language. Hangul goes by syllables, of which NFD has the parts.
    (2, _ALL, Rules(kinds=(
        ("\u1100-\u115e\u3131-\u3163\u3165-\u318e\ua960-\ua97c\uac00-\ud7a3", kind.UNSPACED),
        ("\u1161-\u11ff\ud7b0-\ud7c6\ud7cb-\ud7fb", kind.MARK),
    ), spelt_out=("[\uac00-\ud7a3]",))),
    (2, _ALL, Rules(
        kinds=(("׳", kind.APOSTROPHE), ("״", kind.QUOTE)),
        bridges=((kind.LETTER, kind.QUOTE, kind.LETTER),),
        joiners=(Rewrite('[״"]'),),
        spellings=(Rewrite(f"[{_HEBREW_POINTS}]"), *_letters("׳ װ ױ ײ", "' וו וי יי")),
    )),
    (2, _ALL, Rules(
        kinds=((_TATWEEL, kind.INVISIBLE), ("٫٬", kind.POINT)),
        spellings=(Rewrite(f"[{_TATWEEL}{_ARABIC_VOWELS}]"), *_letters("٫ ٬ ٱ", ". , ا")),
    )),
    (2, _ALL, Rules(
        kinds=((_ARMENIAN_TONES, kind.INVISIBLE), ("՚", kind.APOSTROPHE)),
        spellings=(Rewrite(f"[{_ARMENIAN_TONES}]"), Rewrite("՚", "'")),
    )),
    (2, _ALL, Rules(spellings=(Rewrite("\u0301(?<=[Ѐ-ӿ].)", "", "\u0301"),))),  # Cyrillic stress
    (2, _ALL, Rules(kinds=(("·\u0387", kind.CLAUSE_LINK),), listed=("l·l", "l\u0387l"))),

    # Languages.
    (2, "arabic", Rules(
        spellings=_letters("[أإآ] [ىی] ة ک", "ا ي ه ك"),
        # After the article a last ه is no pronoun, and Snowball knows that ending only as ة.
        for_stemmer=(Rewrite(r"\0((?:[وفبك]?ال|لل)[^\0]+)ه(?=\0)", _with_teh_marbuta),),
    )),
    (2, "armenian", Rules(spellings=(Rewrite("ւ(?<=[եԵ].)", "վ", "ւ"),))),
    (2, "catalan", _elisions("d l m n s t")),
    (2, "catalan", Rules(affixes=(Rewrite(r"(?i)'(?:l|ls|m|n|ns|s|t|hi|ho)(?=\0)", "", "'"),))),
    (2, "english french latin", Rules(spellings=_letters("œ æ Œ Æ", "oe ae Oe Ae"))),
    (2, "finnish", _endings_after_colon(_FINNISH_ENDINGS)),
    (2, "french", _elisions("c d j l m n s t qu jusqu lorsqu puisqu quoiqu")),
    (2, "greek", Rules(spellings=(Rewrite("[ΆΈ-ΐά-ΰό-ώ]", _without_tonos),))),
    (2, "hebrew yiddish", Rules(kinds=(('"”', kind.QUOTE),), joiners=(Rewrite("”"),))),
    (2, "hindi", Rules(spellings=(Rewrite("\u093c"), *_letters("\u0901 ऩ ऱ ऴ", "\u0902 न र ळ")))),
    (2, "irish", _elisions("b d m")),
    (2, "irish", Rules(
        kinds=((r"\-\u2010\u2011", kind.LINK),),
        listed=tuple(letter + hyphen for letter in "nth" for hyphen in "-\u2010\u2011"),
        cased=(Rewrite(f"{_START}[nth](?=[AEIOUÁÉÍÓÚ])", "", "AEIOUÁÉÍÓÚ"),),
        affixes=(Rewrite(f"(?i){_START}[nth][-\u2010](?=[^\0])", "", "-\u2010"),),
    )),
    (2, "italian", _elisions(
        "c d l m n s t v all anch bell coll com cos dall degl dell dov gl mezz nell nessun quell "
        "quest senz sull tutt un"
    )),
    (2, "persian", Rules(
        kept_for_stemmer=("\u200c(?<=م[یيى].)",),  # it marks the prefix of a verb
        spellings=_letters("ك [يى] [ةۀ] [أإ]", "ک ی ه ا"),
    )),
    (2, "romanian", Rules(spellings=_letters("ş ţ Ş Ţ", "ș ț Ș Ț"))),
    (2, "russian", Rules(spellings=_letters("ё Ё", "е Е"))),
    (2, "swedish", _endings_after_colon("s n t r ar er en et na arna erna ns")),
    (2, "turkish azerbaijani", Rules(affixes=(Rewrite(r"'(?<=[^\0]{2}')[^\0]*", "", "'"),))),
    (2, "urdu", Rules(spellings=_letters("ك [يى] ه", "ک ی ہ"))),
]  # fmt: skip


@cache
def rules_of(language: str, edition: int) -> Rules:
    """Join the rows that hold for a language in an edition."""
    rows = [
        rules
        for since, languages, rules in _ROWS
        if since <= edition and (languages == _ALL or language in languages.split())
    ]
    return Rules._make(sum(column, ()) for column in zip(*rows, strict=True))
