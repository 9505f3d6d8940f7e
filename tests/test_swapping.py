"""Code that was written for scikit-learn's vectorizers, and the tools that read them."""

import pickle

import numpy as np
import pytest
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline, make_union

from sk_somtext import SomlibVectorizer, StemmingTokenizer, TermStatistics

SAME = {"stemmer": None, "token_pattern": r"(?u)\b\w\w+\b", "min_df": 1, "max_df": 1.0}
COUNTS = {"idf": None, "norm": None}


@pytest.fixture(scope="module")
def plain(texts):
    return [text for text in texts if text.isascii()][:60]


@pytest.mark.parametrize(
    ("theirs", "ours"),
    [
        ({}, {}),
        ({"ngram_range": (1, 2)}, {"ngram_range": (1, 2)}),
        ({"sublinear_tf": True}, {"tf": "log"}),
        ({"binary": True, "use_idf": False}, {"tf": "binary", "idf": None}),
        ({"smooth_idf": False}, {"idf": lambda df, n: np.log(n / df) + 1}),
        ({"preprocessor": str.upper}, {"preprocessor": str.upper, "lowercase": False}),
        ({"analyzer": str.split}, {"analyzer": str.split, "token_pattern": None}),
    ],
)
def test_the_manuals_translations_give_the_same_matrix(plain, theirs, ours):
    peer, model = TfidfVectorizer(**theirs), SomlibVectorizer(**{**SAME, "idf": "smooth", **ours})
    assert abs(peer.fit_transform(plain) - model.fit_transform(plain)).max() < 1e-13
    assert model.vocabulary_ == peer.vocabulary_


@pytest.mark.parametrize("kind", [list, set, iter, lambda terms: {terms[1]: 0, terms[0]: 1}])
def test_a_vocabulary_counts_without_fit(plain, kind):
    terms = ["the", "of the", "array", "xyzzy"]
    peer = CountVectorizer(vocabulary=kind(terms), ngram_range=(1, 2))
    model = SomlibVectorizer(vocabulary=kind(terms), ngram_range=(1, 2), **SAME, **COUNTS)
    counts = model.transform(plain)
    assert counts.nnz
    assert (counts != peer.transform(plain)).nnz == 0
    assert model.vocabulary_ == peer.vocabulary_
    assert list(model.inverse_transform(counts)[0]) == list(peer.inverse_transform(counts)[0])


def test_use_without_fit_is_no_fit():
    model = SomlibVectorizer(vocabulary=["cat"], **COUNTS)
    saved = pickle.dumps(model)
    assert model.transform(["Cats, cats"]).toarray().tolist() == [[2]]
    assert model.vocabulary_ is model.vocabulary_
    assert pickle.dumps(model) == saved
    assert model.set_params(vocabulary=["dog", "cat"]).vocabulary_ == {"dog": 0, "cat": 1}
    assert model.partial_fit(["cat dog"]).statistics_.n_documents == 1


@pytest.mark.parametrize("weights", [{}, {"tf": "bm25", "idf": None}])
def test_weights_need_documents_and_names_do_not(weights):
    model = SomlibVectorizer(vocabulary=["dog", "cat"], **weights)
    assert model.get_feature_names_out().tolist() == ["dog", "cat"]
    assert (model.fixed_vocabulary_, SomlibVectorizer().fixed_vocabulary_) == (True, False)
    with pytest.raises(NotFittedError, match="needs documents"):
        model.transform(["cat"])


@pytest.mark.parametrize("entries", [["agre"], ["cat", "cats"], ["Cat"]])
def test_an_entry_that_may_be_a_word_needs_fit(entries):
    with pytest.raises(NotFittedError, match=f"'{entries[-1]}' in vocabulary may be a word"):
        SomlibVectorizer(vocabulary=entries, **COUNTS).transform(["agreed"])


def test_statistics_say_that_entries_are_terms():
    model = SomlibVectorizer(vocabulary=TermStatistics(["agre"]), **COUNTS)
    assert model.transform(["agreed"]).toarray().tolist() == [[1]]


def test_a_fitted_model_moves_over(plain):
    for source, settings in ((TfidfVectorizer(), SAME), (SomlibVectorizer(), {})):
        expected = source.fit_transform(plain)
        model = SomlibVectorizer(vocabulary=source.vocabulary_, **settings)
        model.idf_ = source.idf_
        assert abs(model.transform(plain) - expected).max() < 1e-13


@pytest.mark.filterwarnings("ignore:vocabulary has .*the tokenizer makes no term")
def test_weights_of_words_are_not_taken_for_those_of_stems(plain):
    source = TfidfVectorizer().fit(plain)
    with pytest.raises(ValueError, match="stemmer=None"):
        SomlibVectorizer(vocabulary=source.vocabulary_).idf_ = source.idf_


@pytest.mark.parametrize("base", [SomlibVectorizer, StemmingTokenizer])
@pytest.mark.parametrize(
    "hook", ["build_analyzer", "build_preprocessor", "build_tokenizer", "get_stop_words"]
)
def test_an_overridden_hook_is_not_ignored_in_silence(base, hook):
    subclass = type("Mine", (base,), {hook: lambda self: str.split})
    with pytest.warns(UserWarning, match=f"Mine overrides {hook}"):
        subclass().fit_transform(["a", "b", "c"])


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize(
    "vectorizer",
    [
        SomlibVectorizer(),
        SomlibVectorizer(feature_names="words"),
        make_union(SomlibVectorizer(), SomlibVectorizer(stemmer=None)),
    ],
)
def test_eli5_shades_the_words_that_decide(vectorizer):
    eli5 = pytest.importorskip("eli5")
    documents = ["good movies", "good acting", "dull movies", "dull plots", "dull"]
    model = make_pipeline(vectorizer, LogisticRegression()).fit(documents, [1, 1, 0, 0, 0])
    text = "Such GOOD movies!"
    target = eli5.explain_prediction(model[1], text, vec=model[0]).targets[0]
    parts = target.weighted_spans.docs_weighted_spans
    for part in parts:
        assert [part.document[i:j] for _, [(i, j)], _ in part.spans] == ["GOOD", "movies"]
    total = sum(weight for part in parts for *_, weight in part.spans)
    assert total + model[1].intercept_[0] == pytest.approx(model.decision_function([text])[0])
