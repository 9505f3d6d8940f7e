from math import log

import bm25s
import numpy as np
import pytest
from helpers import assert_canonical, may_empty
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import sparse

from sk_somtext import SomlibTfidf, SomlibVectorizer, StemmingTokenizer

pytestmark = may_empty

TF = {
    "raw": lambda n, row, mean: n,
    "binary": lambda n, row, mean: 1,
    "relative": lambda n, row, mean: n / sum(row),
    "log": lambda n, row, mean: 1 + log(n),
    "augmented": lambda n, row, mean: 0.5 + 0.5 * n / max(row),
    "bm25": lambda n, row, mean: n * 2.5 / (n + 1.5 * (0.6 + 0.4 * sum(row) / mean)),
}
IDF = {
    "log": lambda df, n: log(n / df),
    "inverse": lambda df, n: 1 / df,
    "smooth": lambda df, n: log((1 + n) / (1 + df)) + 1,
    "bm25": lambda df, n: log(1 + (n - df + 0.5) / (df + 0.5)),
    None: lambda df, n: 1,
    (lambda df, n: np.log(n // df)): lambda df, n: log(n // df),
}
counts = arrays(np.int64, st.tuples(st.integers(1, 7), st.just(4)), elements=st.integers(0, 5))


@pytest.mark.parametrize("tf", TF)
@given(counts, counts, st.sampled_from(list(IDF)), st.sampled_from([np.float64, np.float32]))
def test_every_formula(tf, fitted, other, idf, dtype):
    X = SomlibTfidf(tf, idf, k1=1.5, b=0.4).fit(fitted).transform(other.astype(dtype))
    df, mean = (fitted > 0).sum(axis=0), fitted.sum() / len(fitted)
    expected = [
        [
            TF[tf](n, row, mean) * IDF[idf](d, len(fitted)) if n and d else 0
            for n, d in zip(row, df, strict=True)
        ]
        for row in other
    ]
    assert_canonical(X)
    assert X.dtype == dtype
    np.testing.assert_allclose(X.toarray(), expected, rtol=8 * np.finfo(dtype).eps)


@pytest.mark.parametrize(
    ("tf", "idf", "first_row"),
    [
        ("raw", "log", [4.1589, 0.6931]),
        ("binary", "inverse", [1, 0.5]),
        ("relative", "smooth", [1.4372, 0.3777]),
        ("log", None, [2.0986, 1]),
        ("augmented", None, [1, 0.6667]),
        ("bm25", "bm25", [1.5581, 0.4919]),
    ],
)
def test_a_worked_example(tf, idf, first_row):
    # N is 4, the first two terms have df 1 and 2, and the mean length is 2.
    X = SomlibTfidf(tf, idf).fit_transform([[3, 1, 0], [0, 2, 0], [0, 0, 2], [0, 0, 0]])
    np.testing.assert_allclose(X.toarray()[0, :2], first_row, atol=1e-4)


@pytest.mark.parametrize("tf", TF)
def test_blocks_of_rows_weigh_as_the_whole(tf):
    X = sparse.csr_array(np.random.default_rng(0).poisson(0.7, (2000, 300)))
    weighting = SomlibTfidf(tf).fit(X)
    parts = sparse.vstack([weighting.transform(X[i : i + 100]) for i in range(0, 2000, 100)])
    np.testing.assert_array_equal(weighting.transform(X).toarray(), parts.toarray())


def test_bm25_is_lucenes(texts):
    vectorizer = SomlibVectorizer(tf="bm25", idf="bm25", norm=None, min_df=1, max_df=1.0)
    X = vectorizer.fit_transform(texts)
    peer = bm25s.BM25(method="lucene", k1=1.2, b=0.75, dtype="float64")
    peer.index(list(StemmingTokenizer().transform(texts)), show_progress=False)
    for term in list(vectorizer.vocabulary_)[::50]:
        ours = X[:, [vectorizer.vocabulary_[term]]].toarray().ravel()
        np.testing.assert_allclose(ours, peer.get_scores([term]) * 2.2, rtol=1e-6)


def test_stored_zeros_and_repeats_are_read_as_scipy_reads_them():
    X = sparse.csr_array(([0.0, 1, 1, 1], [0, 1, 1, 0], [0, 3, 4]))
    np.testing.assert_allclose(SomlibTfidf().fit_transform(X).toarray() / log(2), [[0, 2], [1, 0]])
    assert X.nnz == 4


@pytest.mark.parametrize(("value", "message"), [(-1, "Negative"), (np.nan, "NaN"), (np.inf, "inf")])
def test_what_is_no_count(value, message):
    with pytest.raises(ValueError, match=message):
        SomlibTfidf().fit(sparse.csr_array([[1.0, value]]))


@pytest.mark.parametrize("idf", [lambda df, n: df * np.inf, lambda df, n: [1, 2, 3]])
def test_a_wrong_idf_function(idf):
    with pytest.raises(ValueError, match="one finite number"):
        SomlibTfidf(idf=idf).fit([[1, 1]])
