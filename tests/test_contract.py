"""What holds for every estimator."""

import copy
import pickle
from itertools import permutations

import numpy as np
import pandas as pd
import pytest
import sklearn
from helpers import assert_canonical, assert_same, five_steps, may_empty
from scipy import sparse
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.exceptions import NotFittedError
from sklearn.pipeline import make_pipeline, make_union
from sklearn.utils import estimator_html_repr, get_tags
from sklearn.utils.estimator_checks import check_estimator

from sk_somtext import (
    DFPruner,
    DocumentMap,
    SomlibTfidf,
    SomlibVectorizer,
    SparseNeighbors,
    StemmingTokenizer,
    TemplateVectorizer,
    UnitNormalizer,
)

STEPS = [
    (StemmingTokenizer(), "text"),
    (DFPruner(), "tokens"),
    (DFPruner(), "lists"),
    (DFPruner(), "counts"),
    (TemplateVectorizer(), "tokens"),
    (TemplateVectorizer(), "lists"),
    (SomlibTfidf(), "counts"),
    (UnitNormalizer(), "counts"),
    (SomlibVectorizer(), "text"),
    (SomlibVectorizer(), "tokens"),
]


@pytest.fixture(scope="module")
def inputs(texts):
    tokens = StemmingTokenizer().transform(texts[:60])
    counts = TemplateVectorizer().fit_transform(tokens)
    return {"text": texts[:60], "tokens": tokens, "lists": list(tokens), "counts": counts}


@pytest.fixture(params=STEPS, ids=lambda step: f"{type(step[0]).__name__}-{step[1]}")
def case(request, inputs):
    estimator, kind = request.param
    return clone(estimator), inputs[kind]


@may_empty
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize(
    "estimator",
    [DFPruner(1, 1.0), SomlibTfidf(), UnitNormalizer(), SparseNeighbors(2), DocumentMap((1, 3))],
    ids=repr,
)
def test_scikit_learns_checks(estimator):
    results = check_estimator(estimator, on_fail=None)
    assert len(results) > 40
    assert {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"} == {}


def test_fitting_changes_neither_input_nor_parameters(case):
    estimator, X = case
    original, parameters = copy.deepcopy(X), estimator.get_params()
    result = estimator.fit_transform(X)
    assert_same(clone(estimator).fit(X).transform(X), result)
    assert_same(estimator.set_params(**parameters).transform(X), result)
    assert estimator.get_params() == parameters
    if sparse.issparse(result):
        assert_canonical(result)
        assert len(estimator.get_feature_names_out()) == result.shape[1]
        result.data[:], result.indices[:] = 0, 0
    assert_same(X, original)
    assert estimator.get_feature_names_out().dtype == object


def test_pickles(case):
    estimator, X = case
    assert pickle.loads(pickle.dumps(estimator)).get_params() == estimator.get_params()
    saved = pickle.dumps(estimator.fit(X))
    assert_same(pickle.loads(saved).transform(X), estimator.transform(X))
    assert b"sk_somtext._" not in saved


def test_unfitted_use(case):
    estimator, X = case
    if not get_tags(estimator).requires_fit:
        assert_same(estimator.transform(X), clone(estimator).fit_transform(X))
        return
    for use in (lambda: estimator.transform(X), estimator.get_feature_names_out):
        with pytest.raises(NotFittedError):
            use()


def test_a_wrong_parameter_is_named_and_costs_no_model(case):
    estimator, X = case
    expected = estimator.fit_transform(X)
    for name, value in estimator.get_params().items():
        with pytest.raises(ValueError, match=name):
            estimator.set_params(**{name: -2.5}).fit(X[:20])
        assert_same(estimator.set_params(**{name: value}).transform(X), expected)


OTHER_VALUES = {
    "language": "de", "stemmer": None, "stop_words": ["array"], "ngram_range": (1, 2),
    "lowercase": False, "strip_accents": True, "min_length": 3, "token_pattern": r"\w+",
    "tokenizer": str.split, "analyzer": "char", "preprocessor": str.strip, "numbers": False,
    "unstemmed": ["arrays"], "synonyms": {"array": "matrix"}, "min_df": 2, "max_df": 0.5,
    "max_features": 9, "ranking": "frequency", "keep": [], "vocabulary": ["a"], "dtype": np.float32,
    "tf": "log", "idf": None, "k1": 2, "b": 0.5, "norm": "l1", "feature_names": "words",
    "edition": 1,
}  # fmt: skip
FREE_VALUES = {"n_jobs": 2, "verbose": 0, "encoding": "cp1252", "decode_error": "ignore"}


def test_a_parameter_changed_after_fit_is_named_unless_it_is_free(case):
    estimator, X = case
    expected = estimator.fit_transform(X)
    for name, value in estimator.get_params().items():
        setattr(estimator, name, (OTHER_VALUES | FREE_VALUES)[name])
        for model in (estimator, pickle.loads(pickle.dumps(estimator))):
            if name in OTHER_VALUES:
                with pytest.raises(ValueError, match=f"have changed: {name} from"):
                    model.transform(X)
                model.set_params(**{name: value})
            assert_same(model.transform(X), expected)


def test_no_documents(case):
    estimator, X = case
    expected = estimator.fit_transform(X)
    assert estimator.transform(X[:0]).shape[0] == 0
    if not isinstance(estimator, StemmingTokenizer):
        with pytest.raises(ValueError, match="no documents"):
            estimator.fit(X[:0])
    assert_same(estimator.transform(X), expected)


@pytest.mark.skipif("sparse_interface" not in sklearn.get_config(), reason="a newer setting")
@pytest.mark.parametrize(
    ("name", "kind"), [("sparray", sparse.csr_array), ("spmatrix", sparse.csr_matrix)]
)
def test_sparse_interface(texts, name, kind):
    with sklearn.config_context(sparse_interface=name):
        assert type(five_steps().fit_transform(texts)) is kind
        assert type(SomlibVectorizer().fit_transform(texts)) is kind


@pytest.mark.parametrize("make", [five_steps, SomlibVectorizer])
def test_inside_other_estimators(texts, make):
    alone = make().fit(texts)
    X, names = alone.transform(texts), alone.get_feature_names_out().tolist()
    frame = pd.DataFrame({"text": texts, "other": 1})
    for outer, data in [
        (make_column_transformer((make(), "text")), frame),
        (make_column_transformer((make(), ["text"])), frame),
        (make_union(make()), texts),
    ]:
        assert (sparse.csr_array(outer.fit_transform(data)) != X).nnz == 0
        assert [name.split("__", 1)[1] for name in outer.get_feature_names_out()] == names
    with sklearn.config_context(transform_output="pandas"):
        assert_same(make().fit_transform(texts), X)


@pytest.mark.parametrize(("first", "second"), list(permutations(range(5), 2)))
def test_an_impossible_order_gives_the_right_one(inputs, first, second):
    given = ["text", "tokens", "tokens", "counts", "counts"][first]
    possible = second in [(1, 2), (2,), (1, 3, 4), (1, 4), (1, 3)][first]
    steps = five_steps()
    pair = make_pipeline(steps[first], steps[second])
    if possible:
        assert pair.fit_transform(inputs[given]).shape[0] == 60
    else:
        with pytest.raises(ValueError, match="order of the steps is StemmingTokenizer, DFPruner"):
            pair.fit_transform(inputs[given])


@pytest.mark.parametrize("step", list(five_steps()[1:]))
def test_text_needs_the_tokenizer_first(texts, step):
    for X in (texts, pd.Series(texts), np.array(texts[:3]), pd.DataFrame({"text": texts})):
        with pytest.raises(ValueError, match="order of the steps"):
            step.fit(X)


def test_users_text_stays_text_in_html():
    model = SomlibVectorizer(min_df=1, tokenizer=str.split, stop_words=["<blink>"])
    html = estimator_html_repr(model.fit(["<marquee> a", "b"]))
    assert "<blink>" not in html
    assert "<marquee>" not in html
