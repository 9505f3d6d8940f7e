import pickle
from itertools import combinations

import joblib
import numpy as np
import pandas as pd
import pytest
import skops.io
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import sparse
from sklearn import clone, config_context
from sklearn.cluster import KMeans
from sklearn.metrics.pairwise import cosine_distances
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import normalize
from sklearn.utils.estimator_checks import check_estimator

from sk_somtext import DocumentMap, SomlibVectorizer, SphericalKMeans
from sk_somtext._kernels.centres import Clusters, Scratch, visit
from sk_somtext._kernels.products import Sparse, multiply
from sk_somtext.cluster._hartigan import merge
from sk_somtext.inspection import top_terms
from sk_somtext.metrics import cluster_scorer

matrices = arrays(
    float, st.tuples(st.integers(1, 12), st.integers(1, 5)), elements=st.integers(-1, 3)
)
seeds = st.integers(0, 2**32 - 1)


@pytest.fixture(scope="module")
def X(scipy_docs):
    return SomlibVectorizer(min_df=3, dtype=np.float32).fit_transform(scipy_docs.data)


def arrays_of(X):
    X = sparse.csr_array(X)
    return Sparse(X.data, X.indices, X.indptr)


def sums_of(X, labels, n_clusters):
    return (labels == np.arange(n_clusters)[:, None]) @ X


def total_length(X, labels):
    return np.linalg.norm(sums_of(X, labels, labels.max() + 1), axis=1).sum()


@given(st.integers(1, 12) | st.integers(1, 140), st.sampled_from([np.float32, np.float64]), seeds)
def test_products_beside_numpy(width, dtype, seed):
    random = np.random.default_rng(seed)
    X = (random.integers(-9, 9, (6, 14)) * (random.random((6, 14)) < random.random())).astype(dtype)
    table, out = random.integers(-9, 9, (14, width)).astype(dtype), np.full((8, width), 0.5, dtype)
    multiply(arrays_of(X), table, out[1:-1])
    np.testing.assert_array_equal(out[1:-1], X @ table)
    assert (out[[0, -1]] == 0.5).all()


@given(st.integers(1, 4), seeds)
def test_a_round_beside_trying_every_move(n_clusters, seed):
    random = np.random.default_rng(seed)
    X, order = normalize(random.normal(size=(9, 4))), random.permutation(9)
    labels = random.permutation(9) % n_clusters
    sums, expected, n_moves = sums_of(X, labels, n_clusters), labels.copy(), 0
    for row in order:
        if np.sum(expected == expected[row]) > 1:
            options = [np.where(np.arange(9) == row, c, expected) for c in range(n_clusters)]
            best = max(options, key=lambda option: total_length(X, option))
            if total_length(X, best) > total_length(X, expected) + 1e-6:
                expected, n_moves = best, n_moves + 1
    clusters = Clusters(labels, sums.T.copy(), np.linalg.norm(sums, axis=1), np.bincount(labels))
    margins, scratch = np.empty(9), Scratch(np.empty((1, n_clusters)), np.empty(n_clusters))
    assert visit(arrays_of(X), order, clusters, margins, scratch, move=False) == sum(margins < 0)
    assert visit(arrays_of(X), order, clusters, margins, scratch, move=True) == n_moves
    sums = sums_of(X, expected, n_clusters)
    twins = expected, sums.T, np.linalg.norm(sums, axis=1), np.bincount(expected)
    for found, twin in zip(clusters, twins, strict=True):
        np.testing.assert_allclose(found, twin, atol=1e-9)


@given(st.integers(1, 6), seeds)
def test_merging_beside_trying_every_pair(n_clusters, seed):
    sums, groups = np.random.default_rng(seed).normal(size=(6, 3)), np.arange(6)
    while len(set(groups)) > n_clusters:
        options = (np.where(groups == b, a, groups) for a, b in combinations(set(groups), 2))
        groups = max(options, key=lambda option: total_length(sums, option))
    found = merge(sums @ sums.T, n_clusters)
    assert set(found) == set(range(n_clusters))
    np.testing.assert_array_equal(found[:, None] == found, groups[:, None] == groups)


@given(matrices, st.integers(1, 6), st.sampled_from([np.float32, np.float64]), st.integers(1, 3))
def test_any_small_input(X, n_clusters, dtype, max_iter):
    model = SphericalKMeans(n_clusters, max_iter=max_iter, random_state=0)
    filled = X.any(axis=1)
    if len({tuple(row) for row in normalize(X)[filled].round(9)}) < n_clusters:
        with pytest.raises(ValueError, match="Lower n_clusters"):
            model.fit(X.astype(dtype))
        return
    labels = model.fit_predict(X.astype(dtype))
    assert set(labels[filled]) == set(range(n_clusters))
    assert (labels[~filled] == -1).all()
    np.testing.assert_array_equal(model.predict(X.astype(dtype)), labels)
    np.testing.assert_allclose(np.linalg.norm(model.cluster_centers_, axis=1), 1, rtol=1e-6)
    distances = cosine_distances(X, model.cluster_centers_)
    np.testing.assert_allclose(model.transform(X), distances, atol=1e-6)
    assert model.inertia_ == pytest.approx(distances.min(axis=1)[filled].sum(), abs=1e-5)
    assert model.score(X) == pytest.approx(-distances.min(axis=1).sum(), abs=1e-5)


def test_copies_leave_no_cluster_empty():
    X = np.repeat(np.eye(5, dtype=np.float32) + 0.1, [3000, 1, 1, 40, 1], axis=0)
    assert sorted(np.bincount(SphericalKMeans(5, random_state=0).fit_predict(X))) == [
        1,
        1,
        1,
        40,
        3000,
    ]
    with pytest.raises(ValueError, match="copies or multiples"):
        SphericalKMeans(6).fit(X)


def test_with_no_tolerance_no_move_is_left(X):
    model = SphericalKMeans(12, random_state=0, tol=0).fit(X)
    assert model.n_iter_ < model.max_iter
    sums, own = sums_of(X, model.labels_, 12), (np.arange(X.shape[0]), model.labels_)
    np.testing.assert_allclose(model.cluster_centers_, normalize(sums), atol=1e-5)
    products, lengths = X @ sums.T, np.linalg.norm(sums, axis=1)
    gains = np.sqrt(lengths**2 + 2 * products + 1) - lengths
    losses = lengths[own[1]] - np.sqrt(abs(lengths[own[1]] ** 2 - 2 * products[own] + 1))
    gains[own] = -np.inf
    assert (gains.max(axis=1) < losses + 1e-4).all()


def test_more_runs_fit_better_and_one_beats_kmeans(X):
    random = np.random.RandomState(1)
    runs = [SphericalKMeans(12, random_state=random).fit(X) for _ in range(6)]
    one, many = runs[0], SphericalKMeans(12, 6, random_state=1).fit(X)
    assert many.inertia_ == min(run.inertia_ for run in runs) < one.inertia_
    peer = KMeans(12, random_state=0).fit(X)
    assert total_length(X, one.labels_) > total_length(X, peer.labels_)


def test_threads_density_and_scale_change_nothing(X, monkeypatch):
    one = SphericalKMeans(12, 2, random_state=1).fit(X)
    monkeypatch.setattr("sk_somtext.cluster._centres._ENTRIES", 5000)
    other = SphericalKMeans(12, 2, random_state=1, n_jobs=3).fit(X.toarray() * 4)
    np.testing.assert_array_equal(one.cluster_centers_, other.cluster_centers_)
    np.testing.assert_array_equal(one.labels_, other.labels_)
    assert [one.predict(X[[row]])[0] for row in range(50)] == one.labels_[:50].tolist()


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_scikit_learns_checks():
    results = check_estimator(SphericalKMeans(), on_fail=None)
    assert len(results) > 40
    assert {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"} == {}


def test_in_a_grid_search_and_named_by_top_terms():
    documents = ["owls hunt mice", "stocks rise today", "owls sleep", "stocks fall today"] * 4
    model = make_pipeline(SomlibVectorizer(), SphericalKMeans(random_state=0))
    grid = {"sphericalkmeans__n_clusters": [1, 2]}
    for scoring in (None, cluster_scorer):
        best = GridSearchCV(model, grid, scoring=scoring, cv=2).fit(documents).best_estimator_
        assert best[-1].n_clusters == 2
    named = str(top_terms(best, documents, best.predict(documents)))
    assert "owls" in named
    assert "stocks" in named


def test_saving(X, tmp_path):
    model = SphericalKMeans(random_state=0).fit(X)
    saved, for_skops = pickle.dumps(model), skops.io.dumps(model)
    trusted = skops.io.get_untrusted_types(data=for_skops)
    assert b"._" not in b"".join(name.encode() for name in trusted)
    assert b"cluster._" not in saved
    joblib.dump(model, tmp_path / "model")
    for loaded in [
        pickle.loads(saved),
        joblib.load(tmp_path / "model", mmap_mode="r"),
        skops.io.loads(for_skops, trusted=trusted),
    ]:
        np.testing.assert_array_equal(loaded.transform(X), model.transform(X))
        assert loaded.inertia_ == model.inertia_


@pytest.mark.parametrize("name", SphericalKMeans().get_params())
def test_a_wrong_parameter_is_named_and_costs_no_model(name):
    model = SphericalKMeans(2).fit(np.eye(3))
    before = model.get_params()
    with pytest.raises(ValueError, match="seed" if name == "random_state" else name):
        model.set_params(**{name: -2.5}).fit(np.eye(4))
    np.testing.assert_array_equal(model.set_params(**before).predict(np.eye(3)), model.labels_)


def test_too_few_documents_and_too_large_a_codebook():
    with pytest.raises(ValueError, match="not empty, but of n_samples=3 there are 1"):
        SphericalKMeans(2).fit([[0], [1], [0]])
    with pytest.raises(ValueError, match=r"needs a codebook of 7\.5 GiB.*fewer clusters"):
        SphericalKMeans(1000).fit(sparse.eye_array(1000, 10**6))


@pytest.mark.parametrize("last", [SphericalKMeans(4, random_state=0), DocumentMap((2, 2))])
def test_distances_can_be_a_frame(texts, last):
    model = make_pipeline(SomlibVectorizer(), clone(last)).fit(texts)
    plain, score = model.transform(texts), cluster_scorer(model, texts)
    with config_context(transform_output="pandas"):
        assert isinstance(model.transform(texts), pd.DataFrame)
        assert cluster_scorer(model, texts) == score
    frame = model[-1].set_output(transform="pandas").transform(model[0].transform(texts))
    assert list(frame.columns) == list(model[-1].get_feature_names_out())
    np.testing.assert_array_equal(frame, plain)
