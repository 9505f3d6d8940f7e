"""Character n-grams, a user's functions, scikit-learn's hooks, and the way back to the text."""

import pickle
import unicodedata

import numpy as np
import pytest
import regex
from helpers import assert_same, terms
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.feature_extraction.text import TfidfVectorizer

from sk_somtext import SomlibVectorizer, StemmingTokenizer
from sk_somtext.text import join_hyphens, strip_html, strip_urls

ranges = st.tuples(st.integers(1, 5), st.integers(1, 5)).map(sorted).map(tuple)
characters = st.sampled_from(["char", "char_wb"])
ascii_texts = st.lists(st.text(st.sampled_from("abC. \n\t\x1f\0'"), max_size=20), max_size=6)
ALPHABET = "aB1 .,\n\xad\u200d\u0301\u00a0ßİΣﬁ´学习한\u11abकि😀"
texts_of_all_kinds = st.text(st.sampled_from(ALPHABET), max_size=20)


@pytest.mark.usefixtures("small_blocks")
@given(ascii_texts, characters, ranges, st.booleans(), st.sampled_from([1, 2]))
def test_character_ngrams_are_scikit_learns_on_ascii(documents, analyzer, span, lowercase, n_jobs):
    options = {"analyzer": analyzer, "ngram_range": span, "lowercase": lowercase}
    expected = list(map(TfidfVectorizer(**options).build_analyzer(), documents))
    assert StemmingTokenizer(n_jobs=n_jobs, **options).transform(documents) == expected


@given(texts_of_all_kinds, ranges)
def test_no_letter_is_parted_from_its_marks(text, span):
    tokenizer = StemmingTokenizer(analyzer="char", ngram_range=span)
    normal = regex.sub(r"\s\s+", " ", tokenizer._analyzer().settings.form.normal(text))
    letters = regex.findall(r"(?s).\p{M}*", normal)
    sizes = range(span[0], span[1] + 1)
    expected = ["".join(letters[i : i + n]) for n in sizes for i in range(len(letters) - n + 1)]
    assert tokenizer.transform([text])[0] == expected


def test_characters_take_the_normal_form_and_no_stems():
    assert terms("Ｄoßs कि", analyzer="char_wb", ngram_range=(6, 6)) == [" dosss", "dosss ", " कि "]


@pytest.mark.parametrize("analyzer", ["char", "char_wb", str.split])
@pytest.mark.parametrize(
    "option",
    [
        {"stop_words": "en"}, {"stemmer": "porter"}, {"min_length": 2}, {"numbers": False},
        {"tokenizer": str.split}, {"token_pattern": "a"}, {"unstemmed": ["a"]},
        {"synonyms": {"a": "b"}},
    ],
)  # fmt: skip
def test_an_option_for_words_is_an_error(analyzer, option):
    with pytest.raises(ValueError, match=f"{next(iter(option))} cannot apply"):
        terms("a", analyzer=analyzer, **option)


def test_a_functions_terms_are_taken_as_they_are():
    assert terms("Dogs,,ß a", analyzer=lambda text: text.split(",")) == ["Dogs", "", "ß a"]
    assert StemmingTokenizer(analyzer=list).transform([("A", "b"), None]) == [["A", "b"], []]
    with pytest.raises(ValueError, match="ngram_range cannot apply"):
        terms("a", analyzer=str.split, ngram_range=(1, 2))


def test_preprocessors_run_first_and_in_order():
    assert terms("<p>Dogs www.a.org</p>", preprocessor=[strip_html, strip_urls, str.upper]) == [
        "dog"
    ]
    assert terms({"body": "Cats"}, preprocessor=lambda row: row["body"]) == ["cat"]
    with pytest.raises(TypeError, match="preprocessor must return a str"):
        terms("a", preprocessor=len)


@pytest.mark.parametrize(
    ("function", "text", "expected"),
    [
        (strip_html, "<h1>A</h1><p>b<i>c</i><br>d&amp;e&nbsp;f", "A\n\nbc\nd&e\xa0f"),
        (strip_html, "<style>p{}</style><script>if (a<b) x('</p>')</script>y<!-- <b>z -->", "y"),
        (strip_html, '<a title="a > b">x</a> 1 < 2 & 3', "x 1 < 2 & 3"),
        (strip_html, '<?xml version="1.0"?><meta charset="cp1252"><td>é</td><td>猫', "é\n\n猫"),
        (strip_html, "<html><body>a</body></html><p>b", "a\n\nb"),
        (strip_html, "<div>" * 20_000 + "deep", "deep"),
        (strip_html, "<!-- only -->", ""),
        (strip_html, "<b>a\0b\ud800", "a b?"),
        (strip_urls, "(HTTP://a.b/c?d=1). www.x.org, awww.no Node.js", "( ).  , awww.no Node.js"),
        (strip_urls, "见https://a.cn/x和a.b+c@d-e.co.uk。@tom a@b", "见 和 。@tom a@b"),
        (strip_urls, "[a](http://x.org/A_(b)c)next (www.y.org/A_(b)).", "[a]( )next ( )."),
        (strip_urls, "иван@почта.рф пишет", "  пишет"),
        (strip_urls, "http://x.org/(S(a.))/b?c=(d:(e)) ok http://x.org/?q=(f g", "  ok   g"),
        (strip_urls, "www.a" + "()" * 200_000 + "(" + "." * 200_000, " " + "." * 200_000),
        (strip_urls, "www.a)" * 100_000, " )" * 100_000),
        (strip_urls, "a" * 200_000 + "@" * 200_000, "a" * 200_000 + "@" * 200_000),
        (
            join_hyphens,
            "in- \r\n form CA-\nPS Baden-\nWürt 3-\n4 a -\nb",
            "inform CAPS Baden-\nWürt 3-\n4 a -\nb",
        ),
        (join_hyphens, "-\na x-\n\ny", "-\na x-\n\ny"),
    ],
    ids=lambda value: ascii(getattr(value, "__name__", value))[:20],
)
def test_the_built_in_preprocessors(function, text, expected):
    assert function(text) == expected


@pytest.mark.parametrize("kind", [StemmingTokenizer, SomlibVectorizer])
def test_scikit_learns_hooks(kind):
    model = kind(stop_words=["the"], strip_accents=True, preprocessor=strip_html)
    for _ in range(2):
        hooks = model.build_analyzer(), model.build_preprocessor(), model.build_tokenizer()
        assert b"._" not in pickle.dumps(hooks)
        analyze, preprocess, tokenize = pickle.loads(pickle.dumps(hooks))
        assert analyze(b"<b>The</b> Cafes") == ["cafe"]
        assert preprocess("<b>The</b> Cafés") == "the cafes"
        assert tokenize("The Cafés, U.K.") == ["The", "Cafés", "U.K."]
        assert model.get_stop_words() == {"the"}
        model.fit(["a", "b", "c"])
    assert kind().get_stop_words() is None


SPLITTINGS = [
    {},
    {"ngram_range": (1, 3), "stop_words": ["b", "1 a"]},
    {"ngram_range": (2, 2), "min_length": 2},
    {"token_pattern": r"\w+", "ngram_range": (1, 2)},
    {"tokenizer": str.split},
    {"analyzer": str.split},
    {"analyzer": "char", "ngram_range": (1, 3)},
    {"analyzer": "char_wb", "ngram_range": (2, 4)},
]


@pytest.mark.parametrize("options", SPLITTINGS, ids=str)
@given(texts_of_all_kinds)
def test_each_span_holds_its_term(options, text):
    tokenizer = StemmingTokenizer(**options)
    analyze, spans = tokenizer.build_analyzer(), tokenizer.token_spans(text)
    assert [term for _, _, term in spans] == analyze(text)
    normal = tokenizer._analyzer().settings.form.normal
    for start, stop, term in spans:
        assert 0 <= start <= stop <= len(text)
        if options.get("analyzer") in ("char", "char_wb"):
            assert "".join(term.split()) in "".join(normal(text[start:stop]).split())
        else:
            assert term in analyze(text[start:stop])


@pytest.mark.parametrize(
    ("options", "text", "expected"),
    [
        ({}, "😀 Straße ﬁshes, 学习", ["😀", "Straße", "ﬁshes", "学", "习", "学习"]),
        ({"ngram_range": (2, 2)}, "Red  U.S. army. Go", ["Red  U.S.", "U.S. army"]),
        ({"token_pattern": r"#(\w+)"}, "İ #Mu\u0308ller #b\xadc", ["Mu\u0308ller", "b\xadc"]),
        ({"tokenizer": lambda text: ["b", "made up", "b"]}, "a B b", ["B", "", "b"]),
        ({"analyzer": "char", "ngram_range": (3, 3)}, "ß \n a", ["ß \n ", "ß \n a"]),
        ({"analyzer": "char_wb", "ngram_range": (3, 3)}, "é Abc", ["é", "Ab", "Abc", "bc"]),
    ],
)
def test_spans_by_hand(options, text, expected):
    spans = StemmingTokenizer(**options).token_spans(text)
    assert [text[start:stop] for start, stop, _ in spans] == expected


def test_spans_count_in_the_preprocessed_text():
    assert SomlibVectorizer(preprocessor=strip_html).token_spans("<b>Dogs</b>") == [(0, 4, "dog")]


FILMS = ["Movies, the movie", "L'école movies tonight", "Good movie; movies rule", "xyzzy night"]


@pytest.mark.parametrize("options", [{}, {"ngram_range": (1, 2)}, {"preprocessor": str.strip}])
def test_columns_named_by_words(options):
    model = SomlibVectorizer(feature_names="words", **options)
    X, names = model.fit_transform(FILMS), model.get_feature_names_out().tolist()
    assert names[model.vocabulary_["movi"]] == "movies"
    assert "movies" in model.inverse_transform(X[:1])[0]
    assert_same(X, SomlibVectorizer(**options).fit_transform(FILMS))
    streamed = clone(model)
    for text in FILMS:
        streamed = pickle.loads(pickle.dumps(streamed.partial_fit([text])))
    for other in (clone(model).fit(iter(FILMS)), streamed, pickle.loads(pickle.dumps(model))):
        assert other.get_feature_names_out().tolist() == names


def test_written_forms_are_kept_only_for_kept_terms_and_on_request():
    texts = [*FILMS, "movies", "nights"]
    assert b"movies" not in pickle.dumps(SomlibVectorizer(min_df=2).fit(texts))
    saved = pickle.dumps(SomlibVectorizer(min_df=2, feature_names="words").fit(texts))
    assert (b"movies" in saved, b"xyzzy" in saved) == (True, False)


def test_a_written_form_has_no_elision_or_line_end():
    texts = ["L'école", unicodedata.normalize("NFD", "l’éco\xad\nle"), "éco\xad\nle", "eau"]
    model = SomlibVectorizer("fr", feature_names="words").fit(texts)
    assert model.get_feature_names_out().tolist() == ["eau", "école"]


def test_idf_can_be_assigned_and_follows_dtype():
    model = SomlibVectorizer(dtype=np.float32, norm=None).fit(["a", "b", "b"])
    assert (model.idf_.dtype, model.fixed_vocabulary_) == (np.float32, False)
    model.idf_ = [2, 3]
    fresh = SomlibVectorizer(vocabulary=model.vocabulary_, norm=None)
    fresh.idf_ = model.idf_
    assert fresh.fixed_vocabulary_
    for each in (model, fresh, pickle.loads(pickle.dumps(fresh))):
        assert each.transform(["a b b"]).toarray().tolist() == [[2, 6]]
    for wrong in ([1], [1, np.nan]):
        with pytest.raises(ValueError, match="each of the 2 terms"):
            model.idf_ = wrong
    with pytest.raises(ValueError, match="finish"):
        SomlibVectorizer().partial_fit(["a"]).idf_ = [1]
