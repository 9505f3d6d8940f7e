import pickle
import tracemalloc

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

OWN = metrics.register_metric("own", metrics.cosine_distances)
METRICS = {name: getattr(metrics, f"{name}_distances") for name in PLAIN_DISTANCES}
METRICS[OWN] = metrics.cosine_distances


@pytest.fixture(scope="module")
def X(scipy_docs):
    return SomlibVectorizer().fit_transform(scipy_docs.data)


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
    X[random.integers(640, size=99)] = X[-random.integers(1, 9, size=99)]
    check_against_brute_force(metric, sparse.csr_array(X[:600]), X[-20:], k, radius)


@pytest.mark.parametrize("metric", METRICS, ids=str)
@pytest.mark.parametrize("radius", [0.6, 1])
def test_real_vectors_in_threads(X, metric, radius):
    check_against_brute_force(metric, X.astype(np.float32), None, 10, radius, n_jobs=2)


@pytest.mark.parametrize("metric", list(PLAIN_DISTANCES))
def test_real_vectors_are_held_partly_in_full(X, metric):
    assert (SparseNeighbors(metric=metric).fit(X)._state._index.slots >= 0).any()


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
    tracemalloc.start()
    search.kneighbors()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 8000**2 * 8 / 4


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
