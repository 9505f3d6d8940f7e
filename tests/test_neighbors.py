import pickle
import tracemalloc
from unittest import mock

import numpy as np
import pytest
from helpers import MALFORMED, PLAIN_DISTANCES, assert_same, matrix_pairs
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.cluster import DBSCAN
from sklearn.exceptions import NotFittedError
from sklearn.manifold import TSNE
from sklearn.neighbors import KNeighborsClassifier, KNeighborsTransformer
from sklearn.pipeline import make_pipeline

from sk_somtext import SomlibVectorizer, SparseNeighbors, metrics
from sk_somtext._kernels import ceilings
from sk_somtext.metrics._rows import Rows

OWN = metrics.register_metric("own", metrics.cosine_distances)
METRICS = {name: getattr(metrics, f"{name}_distances") for name in PLAIN_DISTANCES}
METRICS[OWN] = metrics.cosine_distances


@pytest.fixture(scope="module")
def X(scipy_docs):
    return SomlibVectorizer(min_df=3).fit_transform(scipy_docs.data)


def check_against_brute_force(metric, X, queries, k, radius, n_jobs=None):
    search = SparseNeighbors(metric=metric, n_jobs=n_jobs).fit(X)
    distances = METRICS[metric](X.copy() if queries is None else queries, X)
    if queries is None:
        np.fill_diagonal(distances, np.inf)
    order = np.argsort(distances, axis=1, kind="stable")
    ranked = np.take_along_axis(distances, order, axis=1)
    if k := min(k, X.shape[0] - (queries is None)):
        found, rows = search.kneighbors(queries, k)
        np.testing.assert_array_equal(rows, order[:, :k])
        np.testing.assert_array_equal(found, ranked[:, :k], strict=True)
    graph = search.radius_neighbors_graph(queries, radius, "distance", sort_results=True)
    near = ranked <= radius
    np.testing.assert_array_equal(np.diff(graph.indptr), near.sum(axis=1))
    np.testing.assert_array_equal(graph.indices, order[near])
    np.testing.assert_array_equal(graph.data, ranked[near])
    unsorted = search.radius_neighbors(queries, radius, return_distance=False)
    np.testing.assert_array_equal(np.concatenate(unsorted), (distances <= radius).nonzero()[1])


radii = st.sampled_from([0, 0.25, 1 / 3, 0.5, 0.99, 1, 1.5, 2])


@pytest.mark.parametrize("metric", METRICS, ids=str)
@given(st.data(), st.integers(1, 9), radii, st.booleans())
def test_small_matrices(metric, data, k, radius, itself):
    X, queries = data.draw(matrix_pairs(signed=metric != "weighted_jaccard"))
    check_against_brute_force(metric, X, None if itself else queries, k, radius)


@pytest.mark.parametrize("metric", list(PLAIN_DISTANCES))
@given(
    st.integers(0, 10**6),
    st.sampled_from([np.float32, np.float64]),
    st.sampled_from([1, 3, 10, 300, 700]),
    radii,
    st.sampled_from([0.02, 1, 8]),
    st.booleans(),
)
def test_matrices_that_use_the_bounds(metric, seed, dtype, k, radius, density, signed):
    random = np.random.default_rng(seed)
    commonness = np.minimum(density / np.arange(1, 301), 0.8)
    X = (random.random((640, 300)) < commonness) * random.integers(1, 4, (640, 300)).astype(dtype)
    X[:, :40] /= 16  # common columns are light, as under idf
    X *= random.choice([1e-6, 1, 1, 1, 1e6], (640, 1))
    if signed and metric == "cosine":
        X *= random.choice([-1, 1], X.shape)
    copies = random.choice([99, 999])
    X[random.integers(640, size=copies)] = X[-random.integers(1, 9, size=copies)]
    if random.random() < 0.5:
        X[:600] = abs(X[:600])
    check_against_brute_force(metric, sparse.csr_array(X[:600]), X[-20:], k, radius)


@pytest.mark.parametrize("metric", list(PLAIN_DISTANCES))
@given(st.data(), st.integers(1, 9), radii, st.booleans())
def test_merged_copies_and_dropped_columns(metric, data, k, radius, itself):
    X, queries = data.draw(matrix_pairs(signed=metric != "weighted_jaccard"))
    X = X[data.draw(st.lists(st.integers(0, X.shape[0] - 1), min_size=1, max_size=30))]
    expected = METRICS[metric](queries, X)
    X, queries = (
        sparse.csr_array((M.data, M.indices << 28, M.indptr), (M.shape[0], 2**31 - 1))
        for M in (X, queries)
    )
    np.testing.assert_array_equal(METRICS[metric](queries, X), expected)
    with mock.patch("sk_somtext.search._engines._MANY_COPIES", 1):
        check_against_brute_force(metric, X, None if itself else queries, k, radius)


@pytest.mark.parametrize("metric", list(PLAIN_DISTANCES))
@given(st.integers(0, 10**6), st.integers(1, 9), radii)
def test_values_of_any_magnitude(metric, seed, k, radius):
    random = np.random.default_rng(seed)
    sizes = [5e-324, 1e-310, 1e-170, 1e-50, 1e-25, 1, 1e25, 1e50, 1e270]
    values = random.choice(random.choice(sizes, 2), (300, random.choice([1, 200])))
    X = (random.random((300, 200)) < 0.3) * random.integers(1, 4, (300, 200)) * values
    check_against_brute_force(metric, sparse.csr_array(X), X[:9], k, radius)
    distances, rows = SparseNeighbors(1, metric=metric).fit(X).kneighbors(X[:9])
    assert (rows.ravel() == np.arange(9)).all()
    assert not distances.any()


@pytest.fixture(scope="module")
def many_rows():
    """Enough rows for many tiles, with columns of each kind."""
    random = np.random.default_rng(0)
    commonness = np.minimum(25 / np.arange(1, 1501), 0.9)
    X = random.random((6000, 1500), np.float32) < commonness.astype(np.float32)
    X = sparse.csr_array(X, dtype=np.float32)
    X.data *= random.integers(1, 4, X.nnz) * np.log(1 / commonness[X.indices]) ** 2
    return X


@pytest.mark.parametrize("batch_size", [1, 7])
def test_ceilings_of_each_kind_of_column(many_rows, batch_size):
    search = SparseNeighbors().fit(many_rows)
    finder = search._state._finder
    finder._batch_size, kinds = batch_size, -finder._index.columns[:, 1].clip(max=0)
    assert set(kinds) == {ceilings.RARE, ceilings.COMMON, ceilings.HEAD}
    parts = [many_rows[:30].multiply(kinds == kind) for kind in set(kinds)]
    queries = sparse.vstack([many_rows[:30], *parts, -many_rows[:2]], format="csr")
    distances = metrics.cosine_distances(queries, many_rows)
    order = distances.argsort(kind="stable")
    for k in (1, 10, 100):
        np.testing.assert_array_equal(search.kneighbors(queries, k)[1], order[:, :k])
    for radius in (0.1, 0.7, 0.95):
        np.testing.assert_array_equal(
            search.radius_neighbors_graph(queries, radius).toarray(), 1.0 * (distances <= radius)
        )


@pytest.mark.parametrize("length", [1, 2, 225, 4000, 12_000, 30_000])
def test_no_ceiling_overflows_or_falls_short(length):
    # With 225 ones each weight is exactly 17 / 255, so rounding it up leaves nothing to spare.
    X = sparse.vstack([np.ones((2, length)), sparse.eye_array(300, length)], format="csr")
    X.data[0] = 2
    check_against_brute_force("cosine", X, X[:3], 3, 0)


@pytest.mark.parametrize("metric", list(PLAIN_DISTANCES))
def test_identical_rows_are_compared_once(metric):
    X = sparse.csr_array(np.tile([[1.0, 2, 0], [0, 1, 1]], (5000, 1)))
    assert Rows(X, metric).originals().tolist() == [0, 1] * 5000
    search = SparseNeighbors(2, metric=metric).fit(X)
    assert len(search._state._finder.rows) == 2
    assert search.kneighbors()[1][[0, 3, 9999]].tolist() == [[2, 4], [1, 5], [1, 3]]


def peak_bytes(job):
    tracemalloc.start()
    try:
        job()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("metric", list(PLAIN_DISTANCES))
def test_memory_follows_the_entries(metric):
    columns = np.random.default_rng(0).integers(2**24, size=2000, dtype=np.int32)
    X = sparse.csr_array((np.ones(2000), columns, np.arange(0, 2001, 20)), (100, 2**24))

    def job():
        SparseNeighbors(metric=metric).fit(X).kneighbors(X)
        METRICS[metric](X)
        METRICS[metric](X[:1], X)

    job()  # compiling takes memory too
    assert peak_bytes(job) < 2**21


@pytest.mark.parametrize("metric", METRICS, ids=str)
@pytest.mark.parametrize("radius", [0.6, 1])
def test_real_vectors_in_threads(X, metric, radius):
    check_against_brute_force(metric, X.astype(np.float32), None, 10, radius, n_jobs=2)


def test_it_transforms_as_scikit_learn_does(X):
    ours, theirs = SparseNeighbors(4), KNeighborsTransformer(n_neighbors=4, metric="cosine")
    np.testing.assert_allclose(ours.fit_transform(X).data, theirs.fit_transform(X).data, atol=1e-14)
    assert len(ours.get_feature_names_out()) == X.shape[0]
    assert ours.kneighbors_graph().sum() == 4 * X.shape[0]


def test_graphs_feed_precomputed_estimators(X, scipy_docs):
    graph = make_pipeline(SparseNeighbors(5), KNeighborsClassifier(metric="precomputed"))
    stock = KNeighborsClassifier(metric="cosine")
    train = X[::2], scipy_docs.target[::2]
    assert_same(graph.fit(*train).predict(X[1::2]), stock.fit(*train).predict(X[1::2]))
    graph = make_pipeline(SparseNeighbors(None, 0.4), DBSCAN(0.4, metric="precomputed"))
    assert_same(graph.fit_predict(X), DBSCAN(0.4, metric="cosine").fit_predict(X))
    embedding = TSNE(perplexity=5, metric="precomputed", init="random", max_iter=250)
    assert np.isfinite(make_pipeline(SparseNeighbors(16), embedding).fit_transform(X[::20])).all()


@pytest.mark.filterwarnings("ignore:Precomputed sparse")  # older DBSCANs unsort their own copy
@pytest.mark.parametrize("n_neighbors", [None, 1])
@pytest.mark.parametrize("metric", ["cosine", metrics.jaccard], ids=str)
def test_duplicates_cluster_and_empty_documents_do_not(n_neighbors, metric):
    clusterer = DBSCAN(0.1, min_samples=2, metric="precomputed")
    model = make_pipeline(SparseNeighbors(n_neighbors, metric=metric), clusterer)
    assert model.fit_predict([[1, 2], [1, 2], [0, 0], [0, 0]]).tolist() == [0, 0, -1, -1]


def test_it_keeps_its_own_copy_and_pickles(X):
    mine = X.copy()
    search = SparseNeighbors(metric=metrics.jaccard).fit(mine)
    expected, saved = search.transform(X[:9]), pickle.dumps(search)
    mine.indices[:] = 0
    assert b"sk_somtext._" not in saved
    for model in (search, pickle.loads(saved)):
        assert_same(model.transform(X[:9]), expected)
    assert search.kneighbors(X[:0])[1].shape == (0, 5)


@pytest.mark.parametrize("metric", ["cosine", OWN], ids=str)
def test_it_never_holds_all_distances(metric):
    X = sparse.random(8000, 500, density=0.01, random_state=0, format="csr")
    search = SparseNeighbors(metric=metric).fit(X)
    assert peak_bytes(search.kneighbors) < 8000**2 * 8 / 4


def test_another_metric_needs_another_fit():
    search = SparseNeighbors(1).fit([[1, 3], [1, 1], [0, 1]])
    assert search.set_params(n_neighbors=2, radius=1, n_jobs=2).kneighbors()[1].shape == (3, 2)
    search.set_params(metric="jaccard")
    for model in (search, pickle.loads(pickle.dumps(search))):
        for use in (model.kneighbors, model.radius_neighbors_graph):
            with pytest.raises(NotFittedError, match="metric from 'cosine' to 'jaccard'"):
                use()
        assert model.set_params(metric="cosine").kneighbors()[1][0].tolist() == [2, 1]


def test_format_1_searches_by_the_metric_of_its_fit():
    X = sparse.csr_array([[1.0, 3], [1, 1], [0, 1]])
    unfitted = {"n_neighbors": 2, "radius": 0.5, "metric": "jaccard", "_format_version": 1}
    fitted = {"effective_metric_": "cosine", "n_features_in_": 2, "n_samples_fit_": 3}
    private = {"_rows": [X.data, X.indices, X.indptr], "_n_features_out": 3}
    search = SparseNeighbors.__new__(SparseNeighbors)
    search.__setstate__(unfitted)
    with pytest.raises(NotFittedError):
        search.kneighbors()
    search.__setstate__(unfitted | fitted | private)
    assert search.metric == "cosine"
    assert search.kneighbors()[1][0].tolist() == [2, 1]


def test_wrong_input():
    search = SparseNeighbors(2, metric="weighted_jaccard").fit([[1, 0], [1, 1]])
    for queries, message in [
        (None, "Lower n_neighbors"),
        (sparse.csr_array([[1, 2, 3]]), "3 features"),
        ([[np.nan, 1]], "NaN"),
        ([[-1, 1]], "Negative values"),
        *((make(), "malformed") for make in MALFORMED),
    ]:
        with pytest.raises(ValueError, match=message):
            search.kneighbors(queries)
    with pytest.raises(ValueError, match="Did you mean 'jaccard'"):
        SparseNeighbors(metric="jacard").fit([[1]])


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_pair_exactly_at_the_radius(dtype):
    X = np.array([[1] * 10, [1] * 7 + [0] * 3], dtype)
    assert SparseNeighbors(radius=0.3, metric="jaccard").fit(X).radius_neighbors_graph().nnz == 2
