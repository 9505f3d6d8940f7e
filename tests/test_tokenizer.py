import gzip
import sys
import unicodedata
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import polars as pl
import pytest
import snowballstemmer
from helpers import SHARED, assert_same, five_steps, needs_shared, terms
from hypothesis import given
from hypothesis import strategies as st

from sk_somtext import StemmingTokenizer, TokenizedCorpus
from sk_somtext.data.strings import StringTable
from sk_somtext.text import _stemmers
from sk_somtext.text._snowball import stem_in_place

BIGRAMS = {"ngram_range": (2, 2)}
WHOLE = {"stemmer": None}
SKLEARN = {"token_pattern": r"(?u)\b\w\w+\b", **WHOLE}

CASES = [
    # Stop words are matched as written, before stemming.
    ({"stop_words": ["because", "very", "many"]}, "because very many cats", ["cat"]),
    ({"stop_words": ["mine"]}, "coal mining", ["coal", "mine"]),
    ({"stop_words": ["The", "won't"]}, "the team won’t", ["team"]),
    ({"stop_words": ["won’t"]}, "won won't", ["won"]),
    ({"stop_words": ["DASS", "fu\u0308r"], "language": "de"}, "daß für Tee", ["tee"]),
    ({"stop_words": ["à"], "strip_accents": True}, "à a b", ["b"]),
    ({"stop_words": ["The"], "lowercase": False}, "The the", ["the"]),
    ({"stop_words": ["e.g.", "new york"]}, "e.g. New York, new. York e", ["new", "york", "e"]),
    ({"stop_words": ["上", "我们"]}, "上海 我们", ["海", "上海", "我", "们"]),
    ({"stop_words": ["", "?!"]}, "a", ["a"]),
    ({"stop_words": "english"}, "It's a computer, isn't it", ["comput"]),
    ({"stop_words": ["won't", "e.g."], **SKLEARN}, "we won", ["we", "won"]),
    ({"stop_words": ["new york"], **SKLEARN}, "New York is new", ["is", "new"]),
    ({"stop_words": "el", "stemmer": None}, "Δηλαδή είναι νερό", ["νερό"]),
    ({"stop_words": "fr", "language": "fr"}, "qu’il d'un l'arbre", ["arbre"]),
    ({"stop_words": "ar", "language": "ar"}, "فِي مِنْ في كَتَبَ", ["كتب"]),
    # N-grams.
    (BIGRAMS, "running dogs", ["run dog"]),
    ({"stop_words": {"of"}, **BIGRAMS}, "cup of tea. Rain fell", ["rain fell"]),
    ({"min_length": 2, **BIGRAMS}, "buy a red hat", ["red hat"]),
    (BIGRAMS, "pi 3.14 e-mail", ["pi 3.14", "3.14 e", "e mail"]),
    ({"ngram_range": (1, 2)}, "学习", ["学", "习", "学习"]),
    (BIGRAMS, "学习 猫", ["学习", "习 猫"]),
    ({**SKLEARN, **BIGRAMS}, "aa. bb c dd", ["aa bb", "bb dd"]),
    ({"stop_words": ["bb"], **SKLEARN, **BIGRAMS}, "aa bb cc dd", ["cc dd"]),
    # Words.
    ({}, "vitamin C", ["vitamin", "c"]),
    (WHOLE, "3.14 e-mail", ["3.14", "e", "mail"]),
    (WHOLE, "1,000. a_b 'tis dogs' ٣.١٤", ["1,000", "a", "b", "tis", "dogs", "3.14"]),
    (WHOLE, "Bundes\u00adregierung", ["bundesregierung"]),
    (WHOLE, "\ufeffa\u200fb می\u200cروم c\u200bd", ["ab", "میروم", "c", "d"]),
    (WHOLE, "a\ud800b\0c ❤\ufe0f", ["a", "b", "c", "❤"]),
    ({"language": "hindi", **WHOLE}, "हिन्दी भाषा किताबें", ["हिन्दी", "भाषा", "किताबें"]),
    ({"language": "tamil", **WHOLE}, "தமிழ் மொழி", ["தமிழ்", "மொழி"]),
    ({"language": "ko"}, unicodedata.normalize("NFD", "한국 공"), ["한", "국", "한국", "공"]),
    ({"language": "chinese"}, "学习。猫", ["学", "习", "学习", "猫"]),
    ({"language": "zh"}, "iPhone手机5", ["iphone", "手", "机", "手机", "5"]),
    ({"language": "zh"}, "⼈口", ["人", "口", "人口"]),
    ({"language": "ja"}, "ｶﾞｽ", ["ガ", "ス", "ガス"]),
    ({"language": "th"}, "น้ำ๑๒", ["น้", "ํา", "น้ํา", "12"]),
    # Normal forms.
    (WHOLE, "Mu\u0308ller", ["müller"]),
    (WHOLE, "ﬁsh fish ＦＩＳＨ", ["fish"] * 3),
    (WHOLE, "Straße STRASSE", ["strasse"] * 2),
    (WHOLE, "ΟΔΟΣ οδος", ["οδοσ"] * 2),
    (WHOLE, "İstanbul I", ["istanbul", "i"]),
    ({"language": "arabic"}, "كَتَبَ كتب", ["كتب"] * 2),
    ({"language": "turkish", **WHOLE}, "İstanbul DİYARBAKIR", ["istanbul", "diyarbakır"]),
    ({"language": "tr", **WHOLE}, "ISI", ["ısı"]),
    ({"language": "tr", **SKLEARN}, "I\u0307ZMİR ISI", ["izmir", "ısı"]),
    ({"strip_accents": True, **WHOLE}, "café мой мои", ["cafe", "мой", "мои"]),
    ({"strip_accents": True, **WHOLE}, "Việt ὕδωρ हिन्दी が", ["viet", "υδωρ", "हिन्दी", "が"]),
    ({"lowercase": False, **WHOLE}, "Ｏwl’s İ", ["Owl's", "İ"]),
    (SKLEARN, "Mu\u0308ller Bundes\u00adtag", ["müller", "bundestag"]),
    (WHOLE, "q" + "\u0301" * 99 + "b", ["q" + "\u0301" * 30 + "b"]),
    # Stemmers.
    *[
        ({"stemmer": name}, "the dog’s fish", ["the", "dog", "fish"])
        for name in ("auto", "snowball", "porter", "lancaster", "somlib")
    ],
    ({"stemmer": "porter"}, "the dog’s bone", ["the", "dog", "bone"]),
    ({"stemmer": "porter"}, "s", ["s"]),
    ({"stemmer": "lancaster"}, "fishing fished fish fisher", ["fish"] * 4),
    ({"stemmer": "somlib"}, "having forced sings sing bus", ["hav", "forc", "sing", "sing", "bus"]),
    ({"stemmer": lambda word: word[:-1]}, "a ab", ["a", "a"]),
    ({"language": "uk"}, "книга книги", ["книг"] * 2),
    ({"language": "PT-br"}, "meninas", ["menin"]),
    ({"language": "Brazilian"}, "meninas", ["menin"]),
    ({"language": "br"}, "meninas", ["meninas"]),
    ({"language": "bulgarian"}, "книгите", ["книгите"]),
    ({}, "dogs " + "a" * 997 + "dogs", ["dog", "a" * 997 + "dogs"]),
    # A user's own way to split.
    ({"tokenizer": str.split}, "C++ DOGS a\0B \ud800", ["c++", "dog", "a\0b", "\ud800"]),
    ({"tokenizer": lambda text: iter(text.split(",")), **BIGRAMS}, "a,,b", ["a b"]),
    ({"token_pattern": r"#(\w+)"}, "#Dogs bark", ["dog"]),
    ({"token_pattern": "[a-z]+", **WHOLE}, "OWL", ["owl"]),
]


@pytest.mark.parametrize(("settings", "text", "expected"), CASES, ids=range(len(CASES)))
def test_terms(settings, text, expected):
    assert terms(text, **settings) == expected


@pytest.mark.parametrize(
    ("language", "stop_word", "word"),
    [
        ("arabic", "في", "المكتبات"),
        ("brazilian", "não", "bibliotecas"),
        ("bulgarian", "защото", "библиотеки"),
        ("czech", "protože", "knihovnami"),
        ("chinese", "的", "猫"),
        ("dutch", "omdat", "bibliotheken"),
        ("english", "because", "libraries"),
        ("german", "Während", "Bibliotheken"),
        ("greek", "Όπως", "βιβλιοθήκες"),
        ("finnish", "että", "kirjastossa"),
        ("french", "très", "bibliothèques"),
        ("hindi", "लेकिन", "किताबें"),
    ],
)
def test_stop_lists_work_with_stems_and_ngrams(language, stop_word, word):
    (term,) = terms(word, language=language)
    assert (term == word.lower()) == (language in ("bulgarian", "chinese"))
    text = f"{word} {stop_word} {word} {word}"
    found = terms(text, language=language, stop_words=language, ngram_range=(1, 2))
    assert found == [term, term, term, f"{term} {term}"]


@pytest.mark.parametrize("language", sorted(set(snowballstemmer.algorithms()) - {"porter"}))
def test_every_snowball_language_has_its_stemmer(language):
    words = ["nationales", "kirjastossa", "книгами", "βιβλια", "किताबें", "المكتبات"]
    expected = snowballstemmer.stemmer(language).stemWords(words)
    assert terms(" ".join(words), language=language, stemmer="snowball") == expected


@given(
    st.sampled_from(sorted(snowballstemmer.algorithms())),
    st.lists(st.text(st.sampled_from("aeisngß'яџљαςيةकाー"), max_size=20), min_size=1),
)
def test_stemming_in_place_is_pystemmers(algorithm, words):
    table = StringTable.from_list(words)
    fast, slow = (_stemmers.stem(algorithm, table, is_valid=valid) for valid in (True, False))
    assert fast.tolist() == slow.tolist()


def test_a_build_of_pystemmer_that_hides_its_library(monkeypatch):
    if sys.platform == "linux":
        assert stem_in_place("english", StringTable.from_list(["dogs"])).tolist() == ["dog"]
    monkeypatch.setattr("sk_somtext.text._snowball._stemmers", lambda algorithm: None)
    assert terms("running dogs") == ["run", "dog"]


@needs_shared
@pytest.mark.parametrize("path", sorted(SHARED.glob("stems/*.gz")), ids=lambda path: path.name)
def test_snowballs_own_word_lists(path):
    name = path.name.split(".")[0]
    with gzip.open(path, "rt", encoding="utf-8") as file:
        rows = [line.rstrip("\n").split("\t") for line in file]
    # The lists also hold what is no single word here, and words that normalising changes.
    whole = StemmingTokenizer(stemmer=None).transform([word for word, _ in rows])
    usable = [
        (word, stem)
        for (word, stem), found in zip(rows, whole, strict=True)
        if found == [word.replace("ς", "σ")] and stem and not word.endswith("'s")
    ]
    assert len(usable) > 0.9 * len(rows)
    settings = {"stemmer" if name == "porter" else "language": name}
    words, stems = [word for word, _ in usable], [[stem] for _, stem in usable]
    assert StemmingTokenizer(edition=1, **settings).transform(words) == stems
    # The later rules of a language respell some words, but must leave the stemmer its endings.
    tokenizer, plain = StemmingTokenizer(**settings), StemmingTokenizer(**settings | WHOLE)
    respelt = plain.transform([stem for (stem,) in stems])
    agree = sum(
        ours in pair for ours, *pair in zip(tokenizer.transform(words), stems, respelt, strict=True)
    )
    assert agree > 0.99 * len(words)


WITH_GAP = ["aa bb", None, "cc"]


@pytest.mark.parametrize(
    "make",
    [
        lambda: WITH_GAP,
        lambda: ("aa bb", float("nan"), "cc"),
        lambda: (text for text in WITH_GAP),
        lambda: [b"aa bb", pd.NA, bytearray(b"cc")],
        lambda: np.array(["aa bb", "", "cc"]),
        lambda: np.array([b"aa bb", b"", b"cc"]),
        lambda: np.array(WITH_GAP, dtype=object)[:, None],
        lambda: pd.Series(WITH_GAP, index=[5, 5, 1]),
        lambda: pd.Series(WITH_GAP, dtype="string"),
        lambda: pd.Series(WITH_GAP, dtype="category"),
        lambda: pd.DataFrame({"text": WITH_GAP}),
        lambda: pl.Series(WITH_GAP),
        lambda: pl.DataFrame({"text": WITH_GAP}),
        lambda: dict(enumerate(WITH_GAP)).values(),
    ],
)
def test_every_container(make):
    tokens = StemmingTokenizer().fit_transform(make())
    assert isinstance(tokens, TokenizedCorpus)
    assert tokens == [["aa", "bb"], [], ["cc"]]


@pytest.mark.parametrize("settings", [{}, {"token_pattern": r"\S+"}])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("saved_as", "encoding"), [("utf-8-sig", "utf-8"), ("utf-16", "utf-16"), ("cp1252", "cp1252")]
)
def test_files_as_people_save_them(tmp_path, settings, newline, saved_as, encoding):
    path = tmp_path / "note.txt"
    path.write_text("Café\nau lait\n", encoding=saved_as, newline=newline)
    for document in (path, path.read_bytes()):
        assert terms(document, encoding=encoding, **BIGRAMS, **settings) == ["café au", "au lait"]


def test_a_wrong_encoding_names_the_file_and_the_parameter(tmp_path):
    path = tmp_path / "old.txt"
    path.write_bytes("café".encode("cp1252"))
    with pytest.raises(ValueError, match=r"old\.txt.*encoding='utf-8'"):
        terms(path)
    with pytest.raises(ValueError, match=r"Document 1 .*encoding='utf-8'"):
        StemmingTokenizer().transform([b"", path.read_bytes()])


@pytest.mark.parametrize(
    ("X", "message"),
    [
        ("one text", r"\[document\]"),
        (b"one text", r"\[document\]"),
        ({"id": "text"}, r"\.values\(\)"),
        (pd.DataFrame({"a": ["x"], "b": ["y"]}), r"frame\['text'\]"),
        (pl.DataFrame({"a": ["x"], "b": ["y"]}), r"frame\['text'\]"),
        (["aa", 42], "position 1 is of type int"),
        ([["aa"]], "leave this step out"),
        (None, "list of documents"),
    ],
)
def test_what_is_no_collection_of_documents(X, message):
    with pytest.raises(TypeError, match=message):
        StemmingTokenizer().transform(X)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"language": "germna"}, "Did you mean 'german'"),
        ({"stop_words": "englsh"}, "Did you mean 'english'"),
        ({"stop_words": "tamil"}, "no stop list for tamil"),
        ({"stop_words": [1]}, "only strings"),
        ({"stemmer": "portr"}, "Did you mean 'porter'"),
        ({"stemmer": "snowball", "language": "bg"}, "no stemmer for bulgarian"),
        ({"stemmer": len}, "must return a str"),
        ({"tokenizer": str.strip}, "list of str"),
        ({"tokenizer": lambda text: [1]}, "list of str"),
        ({"tokenizer": str.split, "token_pattern": "a"}, "leave the other"),
        ({"token_pattern": "("}, "no pattern"),
        ({"token_pattern": "(a)(b)"}, "one capturing group"),
        ({"ngram_range": (2, 1)}, "low <= high"),
        ({"ngram_range": (1, 10**9)}, "<= 16"),
    ],
)
def test_wrong_settings(settings, message):
    with pytest.raises((TypeError, ValueError), match=message):
        terms("some text", **settings)


def test_lancaster_names_its_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "nltk.stem", None)
    with pytest.raises(ImportError, match=r"sk_somtext\[lancaster\]"):
        terms("a", stemmer="lancaster")


def test_stop_words_from_a_generator_last():
    tokenizer = StemmingTokenizer(stop_words=(word for word in ["a"]))
    assert tokenizer.transform(["a b"]) == tokenizer.transform(["a b"]) == [["b"]]


def test_a_word_with_a_space_is_the_same_term_as_the_ngram():
    tokenizer = StemmingTokenizer(tokenizer=lambda text: text.split(","), ngram_range=(1, 2))
    assert tokenizer.transform(["a b", "a,b"]).table.tolist().count("a b") == 1


def test_one_pipeline_in_several_threads(texts):
    pipeline = five_steps(stop_words="english").fit(texts)
    parts = [texts[i::4] for i in range(4)] * 3
    with ThreadPoolExecutor(4) as pool:
        for part, X in zip(parts, pool.map(pipeline.transform, parts), strict=True):
            assert_same(X, pipeline.transform(part))


def test_progress_bar(capsys):
    StemmingTokenizer().transform(["a"] * 7)
    assert capsys.readouterr().err == ""
    StemmingTokenizer(verbose=True).transform(["a"] * 7)
    assert "7/7" in capsys.readouterr().err
