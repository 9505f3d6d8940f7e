"""The scanner, stop lists and n-grams beside a slow tokenizer made of regular expressions."""

import sys
import unicodedata
from itertools import groupby

import pytest
import regex
from helpers import terms
from hypothesis import given
from hypothesis import strategies as st

from sk_somtext import StemmingTokenizer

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


def normal(word):
    word = unicodedata.normalize("NFKC", word).casefold().replace("i\u0307", "i")
    return regex.sub("[‘’ʼ＇]", "'", unicodedata.normalize("NFKC", word)).replace(" ", "")


def scan(text):
    """Give (word, pair that ends with it) for each word, and ("", None) for each break."""
    found, previous = [], None
    for match in TOKEN.finditer(INVISIBLE.sub("", text.replace("\r\xad", "\r "))):
        adjacent = previous and match["letter"] and previous.end() == match.start()
        pair = normal(previous[0] + match[0]) if adjacent else None
        found.append(("" if match["gap"] else normal(match[0]), pair))
        previous = match if match["letter"] else None
    return found


def reference(text, ngram_range=(1, 1), stop=(), phrases=(), min_length=1, stem=str):
    def term(word):
        return stem(word) if word and word not in stop and len(word) >= min_length else None

    found = [x for key, run in groupby(scan(text)) for x in (run if key[0] else [key])]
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
    return category != "Cn" and regex.match(rf"\p{{{category}}}", character)


TRICKY = (
    "aabBI1 2  .,'’-_;\n\r\t\0\xad\u200b\u200d\u0301\u0308\ufe0f\ud800éßİﬁж学习猫か\u3099กั。।कि𐐀😀"
)
tricky_texts = st.lists(st.text(st.sampled_from(TRICKY), max_size=25), max_size=6)
any_texts = st.lists(st.text(st.characters().filter(agreed) | st.sampled_from(TRICKY)), max_size=4)
ranges = st.tuples(st.integers(1, 4), st.integers(1, 4)).map(sorted).map(tuple)


@given(any_texts)
def test_words_of_arbitrary_unicode(documents):
    found = StemmingTokenizer(stemmer=None).transform(documents)
    assert list(found) == [reference(text) for text in documents]


def test_every_character_between_letters_and_between_digits():
    characters = [c for c in map(chr, range(sys.maxunicode + 1)) if unicodedata.category(c) != "Co"]
    characters = [
        c for c in characters if ord(c) < 0x3500 or 0xF900 <= ord(c) < 0x1F200 or ord(c) % 97 == 0
    ]
    documents = [f"a{c}b 1{c}2 {c}" for c in filter(agreed, characters)]
    found = StemmingTokenizer(stemmer=None).transform(documents)
    wrong = [text for text, ours in zip(documents, found, strict=True) if ours != reference(text)]
    assert wrong == []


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
    assert terms(f"a b{mark}c d", ngram_range=(2, 2)) == ["a b", "c d"]


@pytest.mark.parametrize("mark", [*'-_/"“« \t\n\0\u200b', "\r\n", " \n "])
def test_an_ngram_spans_other_separators(mark):
    assert terms(f"b{mark}c", ngram_range=(2, 2)) == ["b c"]
