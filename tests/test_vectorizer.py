import pickle
import re
import tracemalloc
from functools import partial

import numpy as np
import pandas as pd
import pytest
from helpers import assert_same, five_steps, may_empty
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.utils import estimator_html_repr

from sk_somtext import SomlibVectorizer, StemmingTokenizer

OPTIONS = [
    {},
    {"ngram_range": (1, 3), "stop_words": ["the", "of a"], "n_jobs": 2},
    {"max_features": 40, "ranking": "df_rank", "keep": ["the"], "tf": "bm25", "idf": "bm25"},
    {"max_features": 40, "ranking": "frequency", "dtype": np.float32, "tf": "log", "norm": "l1"},
    {"stemmer": str.title, "min_df": 0.1, "max_df": 20, "idf": None, "norm": None},
    {"vocabulary": ["the", "absent", "arrays"], "tf": "bm25"},
    {"analyzer": "char_wb", "ngram_range": (2, 3), "n_jobs": 2},
    {"analyzer": "char", "ngram_range": (3, 3), "preprocessor": [str.strip], "n_jobs": 2},
    {"analyzer": str.split},
    {"numbers": False, "unstemmed": ["returns"], "synonyms": {"array": "matrix"}},
]


@may_empty
@pytest.mark.parametrize("options", OPTIONS)
def test_it_is_the_five_steps(texts, options):
    pipeline = five_steps()
    for _, step in pipeline.steps:
        step.set_params(**{k: v for k, v in options.items() if k in step.get_params()})
    if "vocabulary" in options:
        pipeline.set_params(dfpruner="passthrough")
    vectorizer = SomlibVectorizer(**options)
    assert_same(vectorizer.fit_transform(texts[:150]), pipeline.fit_transform(texts[:150]))
    assert_same(vectorizer.transform(texts[150:]), pipeline.transform(texts[150:]))
    assert vectorizer.vocabulary_ == pipeline[2].vocabulary_
    assert vectorizer.statistics_ == pipeline[2].statistics_
    assert_same(vectorizer.idf_, pipeline[3].idf_.astype(vectorizer.dtype))


def test_its_parameters_are_those_of_the_steps():
    steps = {k: v for _, step in five_steps().steps for k, v in step.get_params().items()}
    assert SomlibVectorizer().get_params() == {**steps, "feature_names": "terms"}


@pytest.mark.parametrize("ngram_range", [(1, 1), (1, 2), (2, 3)])
def test_it_can_equal_tfidf_vectorizer(texts, ngram_range):
    texts = [text for text in texts if text.isascii()]
    theirs = TfidfVectorizer(ngram_range=ngram_range)
    ours = SomlibVectorizer(
        stemmer=None,
        token_pattern=r"(?u)\b\w\w+\b",
        idf="smooth",
        min_df=1,
        max_df=1.0,
        ngram_range=ngram_range,
    )
    assert abs(ours.fit_transform(texts) - theirs.fit_transform(texts)).max() < 1e-13
    assert ours.vocabulary_ == theirs.vocabulary_


def test_threads_change_nothing(scipy_docs):
    one, three = (five_steps(n_jobs=n, ngram_range=(1, 2)) for n in (1, 3))
    assert_same(one.fit_transform(scipy_docs.data), three.fit_transform(scipy_docs.data))


def test_an_unseen_term_of_a_fixed_vocabulary_weighs_nothing():
    vectorizer = SomlibVectorizer(vocabulary=["owl", "bee"]).fit(["owl", "fox"])
    assert vectorizer.transform(["owl bee"]).toarray().tolist() == [[1, 0]]


def test_it_takes_tokens_made_with_its_own_settings(texts):
    tokens = StemmingTokenizer("en", "snowball", stop_words=("a", "the"), n_jobs=2).transform(texts)
    vectorizer = SomlibVectorizer(stop_words=["the", "a"])
    expected = vectorizer.fit_transform(texts)
    assert_same(vectorizer.fit_transform(tokens), expected)
    assert_same(clone(vectorizer).partial_fit(tokens).transform(tokens), expected)
    with pytest.raises(ValueError, match="made with stemmer='english', not None"):
        vectorizer.set_params(stemmer=None).fit(tokens)


def cut(word, n, unused=None):
    return word[:n]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (lambda word: word[:4], lambda word: word[:5]),
        (lambda word: word[:4], lambda word: word[4:]),
        (partial(cut, n=4, unused=object()), partial(cut, n=5)),
    ],
)
def test_tokens_of_another_function_are_refused(one, other):
    tokens = StemmingTokenizer(stemmer=one, stop_words=[]).transform(["house", "mouse"])
    clone(SomlibVectorizer(stemmer=one, min_df=1)).fit(tokens)
    with pytest.raises(ValueError, match="made with stemmer"):
        SomlibVectorizer(stemmer=other).fit(tokens)


def test_a_stemmer_may_keep_state_and_sees_each_word_once():
    calls = 0

    def counting(word):
        nonlocal calls
        calls += 1
        return word

    SomlibVectorizer(stemmer=counting).partial_fit(["a b a"]).partial_fit(["b c"])
    assert calls == 3


@pytest.fixture(scope="module")
def openings(texts):
    return [text[:70] for text in texts[:30]]


@may_empty
@pytest.mark.usefixtures("small_blocks")
@given(
    st.sampled_from(OPTIONS), st.lists(st.integers(0, 30), max_size=8).map(sorted), st.booleans()
)
def test_batches_give_what_one_fit_gives(openings, options, cuts, save):
    texts = openings
    whole, streamed = SomlibVectorizer(**options), SomlibVectorizer(**options)
    expected = whole.fit_transform(texts)
    for start, stop in zip([0, *cuts], [*cuts, 30], strict=True):
        streamed.partial_fit(iter(texts[start:stop]))
        streamed = pickle.loads(pickle.dumps(streamed)) if save else streamed
    for model in (streamed, clone(whole).fit(iter(texts))):
        assert model.statistics_ == whole.statistics_
        assert_same(model.transform(texts), expected)


def test_an_early_batch_may_leave_no_terms():
    model = SomlibVectorizer(min_df=2).partial_fit(["owl fox", "fox"])
    with pytest.raises(ValueError, match="left no terms"):
        model.transform(["owl"])
    assert "SomlibVectorizer" in estimator_html_repr(model)
    assert list(model.partial_fit(["owl bee", "bee"]).vocabulary_) == ["bee", "fox", "owl"]


def fussy(word):
    if word == "bad":
        raise KeyError(word)
    return word


@pytest.mark.usefixtures("small_blocks")
@pytest.mark.parametrize("n_good", [1, 50])
@pytest.mark.parametrize(("stemmer", "bad"), [("auto", 42), ("auto", b"\xff"), (fussy, "bad")])
def test_a_batch_that_fails_changes_nothing(stemmer, bad, n_good):
    model = SomlibVectorizer(stemmer=stemmer, min_df=1, max_df=1.0).partial_fit(["owl"])
    with pytest.raises((ValueError, KeyError)):
        model.partial_fit(["fox"] * n_good + [bad])
    assert model.partial_fit(["bee"]).statistics_ == clone(model).fit(["owl", "bee"]).statistics_


def test_a_stream_keeps_its_settings_and_cannot_follow_fit(texts):
    with pytest.raises(ValueError, match="cannot follow fit"):
        SomlibVectorizer().fit(texts).partial_fit(texts)
    with pytest.raises(ValueError, match="earlier batches were tokenised with min_length=1"):
        SomlibVectorizer().partial_fit(texts).set_params(min_length=2).partial_fit(texts)


@pytest.mark.parametrize("method", ["fit", "fit_transform"])
def test_it_warns_of_emptied_documents(method):
    with pytest.warns(UserWarning, match="emptied 2 of 5 documents"):
        getattr(SomlibVectorizer(min_df=3), method)(["a", "a", "a", "b", "c"])


def test_the_warning_of_a_stream_judges_by_all_of_it(monkeypatch):
    monkeypatch.setattr("sk_somtext.steps._counted.BATCH_SIZE", 1)
    monkeypatch.setattr("sk_somtext.steps._counted._SAMPLE_SIZE", 5000)
    shared, rare = ["a b " * 50] * 4000, [f"w{i}" for i in range(4000)]
    with pytest.warns(UserWarning, match=r"emptied about [\d,]+ of 8,000") as caught:
        SomlibVectorizer(min_df=3).fit(shared + rare)
    emptied, size = map(int, re.findall(r"\d+", str(caught[0].message).replace(",", ""))[:2])
    assert emptied / size == pytest.approx(0.5, abs=0.05)
    SomlibVectorizer(min_df=3, max_df=1.0).fit(rare[:100] + shared)


@may_empty
def test_looking_at_a_stream_changes_nothing():
    model = SomlibVectorizer(min_df=1).partial_fit(["owl fox", "owl", "bee"])
    assert len(model.vocabulary_) == 3
    assert list(model.set_params(min_df=2).vocabulary_) == ["owl"]


@pytest.mark.parametrize("container", [iter, pd.Series])
def test_memory_follows_the_vocabulary(scipy_docs, container):
    def peak(repeats):
        documents = container(
            [line for text in scipy_docs.data for line in text.split("\n\n")] * repeats
        )
        tracemalloc.start()
        SomlibVectorizer(min_df=1).fit(documents)
        _, highest = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return highest

    peak(1)
    assert peak(20) <= 1.3 * peak(2)
