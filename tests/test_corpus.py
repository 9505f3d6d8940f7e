import pickle

import joblib
import numpy as np
import pandas as pd
import polars as pl
import pytest
from helpers import token_lists
from hypothesis import given
from hypothesis import strategies as st
from sklearn.model_selection import train_test_split

from sk_somtext import StemmingTokenizer, TemplateVectorizer, TokenizedCorpus


@given(token_lists, st.data())
def test_it_indexes_as_a_list_does(lists, data):
    corpus, n = TokenizedCorpus(lists), len(lists)
    assert (list(corpus), corpus.shape) == (lists, (n,))
    rows = data.draw(st.lists(st.integers(-n, n - 1)))
    mask = data.draw(st.lists(st.booleans(), min_size=n, max_size=n))
    part = data.draw(st.slices(n))
    expected = [lists[row] for row in rows]
    assert [corpus[row] for row in rows] == expected
    assert list(corpus[rows]) == list(corpus[np.array(rows, int), ...]) == expected
    assert list(corpus[part]) == lists[part]
    assert list(corpus[mask]) == [row for row, chosen in zip(lists, mask, strict=True) if chosen]
    assert list(pickle.loads(pickle.dumps(corpus[rows]))) == expected


@pytest.mark.parametrize("key", [2, -3, [0, 2], [True], (0, 1), "a", [0.5], [[0]]])
def test_wrong_keys(key):
    with pytest.raises(IndexError):
        TokenizedCorpus([["a"], ["b"]])[key]


@pytest.mark.parametrize(
    "make", [list, iter, pd.Series, pl.Series, lambda x: pd.DataFrame({"a": x})]
)
def test_tokens_come_in_any_container(make):
    assert TokenizedCorpus(make([["a", "b"], None, ["c"]])) == [["a", "b"], [], ["c"]]


def test_a_token_that_is_no_string():
    with pytest.raises(TypeError, match="document 1 holds a token of type int"):
        TokenizedCorpus([["a"], ["b", 3]])


def test_splitters_keep_it_a_corpus():
    train, test = train_test_split(TokenizedCorpus([["a"], ["b"], ["c"]]), shuffle=False)
    assert isinstance(train, TokenizedCorpus)
    assert (train, test) == ([["a"], ["b"]], [["c"]])


def test_a_slice_gives_nothing_of_the_rest_away():
    part = StemmingTokenizer(stemmer=None).transform(["owl", "confidential"])[:1]
    assert b"confidential" not in pickle.dumps(part)
    assert TemplateVectorizer().fit(part).vocabulary_ == {"owl": 0}


def test_equal_corpora_hash_alike(texts):
    whole = StemmingTokenizer(n_jobs=2).transform(texts)
    alone = StemmingTokenizer().transform(texts[100:])
    assert joblib.hash(whole[100:]) == joblib.hash(alone) != joblib.hash(whole[99:])
    assert hash(whole[100:]) == hash(alone)


def test_it_remembers_its_settings():
    corpus = StemmingTokenizer("DE", stemmer=lambda word: word).transform(["a"])
    assert pickle.loads(pickle.dumps(corpus[:1])).settings["language"] == "german"


def test_a_damaged_pickle_is_refused():
    state = TokenizedCorpus([["a"]]).__getstate__()
    with pytest.raises(ValueError, match="damaged"):
        TokenizedCorpus([]).__setstate__({**state, "ids": np.array([7])})


def test_a_long_corpus_prints_briefly():
    assert len(repr(TokenizedCorpus([["x" * 999] * 99] * 99))) < 1500
