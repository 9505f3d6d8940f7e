"""The scanner, stop lists and n-grams beside a slow tokenizer made of regular expressions."""

import sys
import unicodedata
from functools import cache
from itertools import groupby

import pytest
import regex
from helpers import terms
from hypothesis import given, settings
from hypothesis import strategies as st

from sk_somtext import StemmingTokenizer
from sk_somtext.text._characters import kinds_table
from sk_somtext.text._splitting import _rule_splitter

INVISIBLE = regex.compile(r"[[\p{Cf}\p{Default_Ignorable_Code_Point}]--[\u200b\p{Cn}]]", regex.V1)
SCRIPTS = r"\p{Han}\p{scx=Hiragana}\p{scx=Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\u3006"
MARK = r"[\p{M}\uff9e\uff9f]"
UNSPACED = (
    rf"[[[\p{{L}}\p{{Nl}}]&&[{SCRIPTS}]--{MARK}--[\u02bc\U00016fe3]]\u2e9f\u2ef3\u2f00-\u2fd5]"
)
LETTER = rf"[[\p{{L}}\p{{Nl}}]--{UNSPACED}--{MARK}--\u02bc]"
DIGIT = r"[\p{Nd}\p{No}]"
NEWLINE = r"(?>\r\n|[\n\r\x85\u2028])"
TOKEN = regex.compile(
    rf"""(?P<word>(?:{LETTER}{MARK}*(?:['‘’ʼ＇](?={LETTER}))?
                   |{DIGIT}{MARK}*(?:[.,․︐﹐﹒，．](?={DIGIT}))?)+)
        |(?P<letter>{UNSPACED}{MARK}*)
        |(?P<gap>[.,;:!?…—。、،।]|{NEWLINE}[ \t]*{NEWLINE})""",
    regex.V1 | regex.X,
)


# What the second edition of the rules adds.
UNSEEN = regex.compile(rf"{INVISIBLE.pattern}|[\p{{EMod}}\u0640՛՜՞՟]", regex.V1)
EMOJI = (
    r"[[\p{Emoji}\U0001f300-\U0001f64f\U0001f680-\U0001f6ff\U0001f7e0-\U0001f7ff\U0001f90c-\U0001f9ff"
    r"\U0001fa70-\U0001faff]--[\0-\u21ff\u24c2-\u25ff\u3000-\u33ff\U0001f200-\U0001f2ff\p{EMod}]]"
)
MARK2 = rf"[{MARK}[\p{{hst=V}}\p{{hst=T}}]]"
UNSPACED2 = rf"[{UNSPACED}[\p{{hst=L}}\p{{hst=LV}}\p{{hst=LVT}}\u3131-\u318e]]"
LETTER2 = rf"[{LETTER}--{UNSPACED2}--{MARK2}]"
CUT, JOINER = "\ue000", "\ue001"  # stand for a soft hyphen with its line end, and for a joiner
ONE, DONE = rf"(?:{LETTER2}{MARK2}*+)", rf"(?!{LETTER2}|{DIGIT})"
TIE = rf"(?:['‘’ʼ＇׳՚](?={LETTER2}))"
TOKEN2 = regex.compile(
    rf"""(?P<word>
            (?:(?:{ONE}[.．]{ONE}|(?i:ph\.d|b\.sc){MARK2}*+){DONE}(?:[.．]{ONE}{DONE})*[.．]?
              |{ONE}[#＃♯](?!{LETTER2})
            )(?:{TIE}(?&rest))?
           |(?:{ONE}{{1,2}}[&＆](?={ONE}{DONE})|{ONE}[&＆](?={ONE}[sS]{MARK2}*+{DONE}))?
            (?P<rest>
              (?:{ONE}(?:{TIE}|[״{CUT}](?={LETTER2})|(?<=[lL])[·\u0387](?=[lL]))?
                |{DIGIT}{MARK2}*(?:{TIE}|[.,․︐﹐﹒，．٫٬](?={DIGIT}))?)+
              (?:(?<={ONE})[+＋]{{2}}(?![+＋]|{LETTER2})(?:{TIE}(?&rest))?)?
            )
           |(?:\p{{RI}}{{2}}|{EMOJI})(?:{JOINER}{EMOJI})*
         )
        |(?P<letter>{UNSPACED2}{MARK2}*)
        |(?P<gap>[.,;:!?…—。、،।·]|{NEWLINE}[ \t]*{NEWLINE})""",
    regex.V1 | regex.X,
)
SPELLINGS = {
    r"\p{Nd}": lambda digit: str(unicodedata.digit(digit[0])),
    r"[\p{Hebrew}&&\p{Mn}--\ufb1e]|[\u0610-\u061a\u0640\u064b-\u0652\u0656-\u065f\u0670]": "",
    r"[\u06d6-\u06dc\u06df-\u06e4]|(?<=[Ѐ-ӿ])\u0301|[״\ue000]": "",
    **dict(
        zip(
            "׳՚װױײ٫٬ٱœæ♯\ue001",
            ["'", "'", "וו", "וי", "יי", ".", ",", "ا", "oe", "ae", "#", "\u200d"],
            strict=True,
        )
    ),
    r"(?<!\d)\.|\.(?!\d)": "",
}
RESPELLINGS = [(regex.compile(pattern, regex.V1), new) for pattern, new in SPELLINGS.items()]
UNSEENS, BLANKS = f"(?:{UNSEEN.pattern})*", rf"(?:{UNSEEN.pattern}|[ \t])*"
CUTS = regex.compile(
    rf"\xad(?<={LETTER2}(?:{MARK2}|{UNSEEN.pattern})*){BLANKS}{NEWLINE}{BLANKS}(?={LETTER2})",
    regex.V1,
)
JOINERS = regex.compile(rf"\u200d(?<={EMOJI}{UNSEENS})(?={EMOJI})", regex.V1)


@cache
def normal(word, edition):
    word = unicodedata.normalize("NFKC", word).casefold().replace("i\u0307", "i")
    word = regex.sub("[‘’ʼ＇]", "'", unicodedata.normalize("NFKC", word))
    for pattern, replacement in RESPELLINGS if edition > 1 else ():
        word = pattern.sub(replacement, word)
    return word.replace(" ", "")


def matches(text, edition):
    text = text.replace("\r\xad", "\r ")
    if edition == 1:
        return TOKEN.finditer(INVISIBLE.sub("", text))
    return TOKEN2.finditer(UNSEEN.sub("", JOINERS.sub(JOINER, CUTS.sub(CUT, text))))


def scan(text, edition):
    """Give (word, pair that ends with it) for each word, and ("", None) for each break."""
    found, previous = [], None
    for match in matches(text, edition):
        adjacent = previous and match["letter"] and previous.end() == match.start()
        pair = normal(previous[0] + match[0], edition) if adjacent else None
        found.append(("" if match["gap"] else normal(match[0], edition), pair))
        previous = match if match["letter"] else None
    return found


def reference(text, ngram_range=(1, 1), stop=(), phrases=(), min_length=1, stem=str, edition=2):
    def term(word):
        return stem(word) if word and word not in stop and len(word) >= min_length else None

    found = [x for key, run in groupby(scan(text, edition)) for x in (run if key[0] else [key])]
    words, pairs = [word for word, _ in found], [pair for _, pair in found]
    stems = list(map(term, words))
    for phrase in phrases:
        for i in range(len(words)):
            if words[i : i + len(phrase)] == phrase:
                stems[i : i + len(phrase)] = [None] * len(phrase)
    low, high = ngram_range
    result = [t for s, p in zip(stems, pairs, strict=True) for t in (low == 1 and s, term(p)) if t]
    for n in range(max(low, 2), high + 1):
        for last in range(n - 1, len(stems)):
            gram = stems[last - n + 1 : last + 1]
            if all(gram) and not (n == 2 and pairs[last]):
                result.append(" ".join(gram))
    return result


def agreed(character):
    """Leave out what the two libraries' versions of Unicode see differently."""
    category = unicodedata.category(character)
    return category not in ("Cn", "Co") and regex.match(rf"\p{{{category}}}", character)


TRICKY = (
    "aabBI1 2  .,'’-_;\n\r\t\0\xad\u200b\u200d\u0301\u0308\ufe0f\ud800éßİﬁж学习猫か\u3099กั。।कि𐐀😀"
)
tricky_texts = st.lists(st.text(st.sampled_from(TRICKY), max_size=25), max_size=6)
any_texts = st.lists(st.text(st.characters().filter(agreed) | st.sampled_from(TRICKY)), max_size=4)
ranges = st.tuples(st.integers(1, 4), st.integers(1, 4)).map(sorted).map(tuple)


@pytest.mark.parametrize("edition", [1, 2])
@given(any_texts)
def test_words_of_arbitrary_unicode(edition, documents):
    found = StemmingTokenizer(edition=edition, stemmer=None).transform(documents)
    assert list(found) == [reference(text, edition=edition) for text in documents]


JOINING = [*"aaBsl1...&&++#' \n·״\xad\u0301\u200d😀🏽🇩한\u11ab", "ab", "Ph.D", "++", "\xad\r\n"]


@settings(max_examples=5 * settings().max_examples)
@given(st.lists(st.lists(st.sampled_from(JOINING), max_size=12).map("".join), max_size=6), ranges)
def test_what_joins_letters(documents, ngram_range):
    found = StemmingTokenizer(stemmer=None, ngram_range=ngram_range).transform(documents)
    assert list(found) == [reference(text, ngram_range) for text in documents]


@given(st.sampled_from(["l'", "Lorsqu’"]), st.lists(st.sampled_from(JOINING), max_size=8))
def test_an_elided_word_changes_nothing_after_it(elided, rest):
    text = "".join(["a", *rest])
    assert terms(elided + text, language="fr") == terms(text, language="fr")


MOSTLY_ASCII = [
    *"aaB1  ....,,;!&+#'-_\n\n\r\té猫",
    "word",
    "Ph.D",
    "U.S.",
    "++",
    " " * 30,
    "x" * 31,
]


@given(
    st.lists(st.lists(st.sampled_from(MOSTLY_ASCII), min_size=40).map("".join), max_size=4), ranges
)
def test_texts_long_enough_to_skim(documents, ngram_range):
    for edition in (1, 2):
        found = StemmingTokenizer(edition=edition, stemmer=None, ngram_range=ngram_range).transform(
            documents
        )
        assert list(found) == [reference(text, ngram_range, edition=edition) for text in documents]


def test_a_character_of_a_new_block_may_stand_anywhere():
    for text in [
        "a.ж.ա.ბ x",
        "a&ж",
        "c++ж",
        "c#ж",
        "a\xad\nж",
        "😀\u200d🧡",
        "1'ж",
        "a.b.’s",
        "ж.b",
    ]:
        _rule_splitter.cache_clear()
        kinds_table.cache_clear()
        assert terms(text, stemmer=None) == reference(text)


@pytest.mark.parametrize("edition", [1, 2])
def test_every_character_between_letters_and_between_digits(edition):
    characters = [c for c in map(chr, range(sys.maxunicode + 1)) if unicodedata.category(c) != "Co"]
    characters = [
        c for c in characters if ord(c) < 0x3500 or 0xF900 <= ord(c) < 0x1F200 or ord(c) % 97 == 0
    ]
    documents = [f"a{c}b 1{c}2 {c}" for c in filter(agreed, characters)]
    pairs = zip(
        documents,
        StemmingTokenizer(edition=edition, stemmer=None).transform(documents),
        strict=True,
    )
    assert [text for text, ours in pairs if ours != reference(text, edition=edition)] == []


def test_every_decomposable_character_gives_the_same_terms_either_way():
    characters = [c for c in map(chr, range(0x30000)) if not unicodedata.is_normalized("NFD", c)]
    documents = [f"a{c}b x {c} 1{c}2 猫{c}猫" for c in characters]
    tokenizer = StemmingTokenizer(stemmer=None, ngram_range=(1, 2))
    for form in ("NFC", "NFD"):
        other = tokenizer.transform([unicodedata.normalize(form, text) for text in documents])
        assert other == tokenizer.transform(documents)


@pytest.mark.usefixtures("small_blocks")
@given(tricky_texts, ranges, st.integers(1, 2), st.sampled_from([1, 3]), st.booleans())
def test_ngrams_in_small_blocks(documents, ngram_range, min_length, n_jobs, stems):
    stem = (lambda word: word[:2]) if stems else None
    stop = ["b", "学", "习猫"]
    tokenizer = StemmingTokenizer(
        stemmer=stem, stop_words=stop, ngram_range=ngram_range, min_length=min_length, n_jobs=n_jobs
    )
    expected = [reference(d, ngram_range, stop, (), min_length, stem or str) for d in documents]
    assert list(tokenizer.transform(documents)) == expected


@pytest.mark.usefixtures("small_blocks")
@given(
    st.lists(st.lists(st.sampled_from(["a", "b", "A", "c", "."])).map(" ".join), max_size=6),
    st.lists(st.from_regex(r"[abc]( (\. )?[abc]){1,2}", fullmatch=True), max_size=4),
    ranges,
    st.sampled_from([1, 2]),
)
def test_entries_of_several_words(documents, entries, ngram_range, n_jobs):
    phrases = [[word.strip(".") for word in entry.split()] for entry in entries]
    tokenizer = StemmingTokenizer(stop_words=entries, ngram_range=ngram_range, n_jobs=n_jobs)
    expected = [reference(text, ngram_range, phrases=phrases) for text in documents]
    assert list(tokenizer.transform(documents)) == expected


@pytest.mark.parametrize(
    "mark", [*".,;:!?…—。、，；！？،؛؟۔।॥։።។။¿\u037e\u0387\u2029", "\n\n", "\r\n \r\n", "\r\r"]
)
def test_an_ngram_spans_no_clause_mark_or_blank_line(mark):
    assert terms(f"a bb{mark}c d", ngram_range=(2, 2)) == ["a bb", "c d"]


@pytest.mark.parametrize("mark", [*'-_/"“« \t\n\0\u200b', "\r\n", " \n "])
def test_an_ngram_spans_other_separators(mark):
    assert terms(f"b{mark}c", ngram_range=(2, 2)) == ["b c"]
