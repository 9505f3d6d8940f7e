import pickle
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import sparse
from sklearn.exceptions import NotFittedError
from sklearn.metrics.pairwise import cosine_distances
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import normalize
from threadpoolctl import threadpool_info

from sk_somtext import DocumentMap, SomlibVectorizer
from sk_somtext.cluster._batch_map import BatchMap
from sk_somtext.metrics import cluster_scorer
from sk_somtext.metrics._rows import Rows

matrices = arrays(
    float, st.tuples(st.integers(1, 9), st.integers(1, 7)), elements=st.integers(-1, 3)
)
shapes = st.tuples(st.integers(1, 4), st.integers(1, 4))


@pytest.fixture(scope="module")
def X(scipy_docs):
    return SomlibVectorizer(dtype=np.float32).fit_transform(scipy_docs.data)


def places(grid, shape):
    return (np.indices(grid).reshape(2, -1).T + 0.5) * shape / grid


@given(matrices, shapes, shapes, shapes, st.floats(0.7, 3), st.randoms())
def test_an_epoch_beside_its_formulas(X, shape, before, grid, radius, random):
    X = normalize(X)
    training = BatchMap(Rows(X, "cosine"), (4, 4), None)
    units = np.array([random.randrange(before[0] * before[1]) for _ in X])
    training.shape, training.grid, training.units = shape, before, units.copy()
    apart = ((places(grid, shape)[:, None] - places(before, shape)[units]) ** 2).sum(axis=2)
    weights = np.exp(-apart / (2 * radius**2)) * X.any(axis=1)
    weights /= np.maximum(weights.sum(axis=1, keepdims=True), 1e-300)
    epoch, means = training.average(grid, radius), weights @ X
    np.testing.assert_allclose(epoch.centres.codebook.T, means, atol=1e-9)

    training.move(epoch)
    assert training.grid == grid
    lengths = np.linalg.norm(means, axis=1)
    if lengths.min() > 1e-6:  # opposite rows can cancel
        for x, own, unit in zip(X, weights.T, training.units, strict=True):
            rest = means - 0.99 * np.outer(own, x)
            cosines = rest @ x / np.maximum(np.linalg.norm(rest, axis=1), 0.01 * lengths)
            assert cosines[unit] == pytest.approx(cosines.max(), abs=1e-6)


@given(matrices)
def test_leading_components_beside_a_full_decomposition(X):
    found = BatchMap(Rows(X, "cosine"), (1, 1), None).leading_components(np.random.RandomState(0))
    values = np.pad(np.linalg.svd(normalize(X), compute_uv=False), (0, 3))[:3]
    np.testing.assert_allclose(found.T @ found, np.diag(values**2), atol=1e-9)
    np.testing.assert_allclose(normalize(X) @ normalize(X).T @ found, found * values**2, atol=1e-6)


def test_documents_with_nothing_in_common_stay_apart():
    assert len(set(DocumentMap(random_state=0).fit_predict(np.eye(9)))) == 9
    assert len(set(DocumentMap((3, 3), random_state=0).fit_predict(np.eye(90)))) == 9


@given(matrices, shapes, st.integers(1, 3))
def test_any_small_input(X, shape, n_epochs):
    som = DocumentMap(shape, n_epochs, random_state=0).fit(sparse.csr_array(X))
    distances, filled = som.transform(X), X.any(axis=1)
    assert som.cluster_centers_.shape == (shape[0] * shape[1], X.shape[1])
    assert np.isfinite(som.cluster_centers_).all()
    clear = np.linalg.norm(som.cluster_centers_, axis=1) > 1e-9  # opposite rows can cancel
    expected = cosine_distances(X, som.cluster_centers_)
    np.testing.assert_allclose(distances[:, clear], expected[:, clear], atol=1e-9)
    np.testing.assert_array_equal(som.labels_, som.predict(X))
    np.testing.assert_array_equal(distances[np.arange(len(X)), som.labels_], distances.min(axis=1))
    np.testing.assert_array_equal(som.labels_ == -1, ~filled)
    assert som.quantization_error_ == pytest.approx(
        distances.min(axis=1)[filled].sum() / max(filled.sum(), 1)
    )


def test_a_real_map_is_ordered_and_pure(X, scipy_docs):
    som = DocumentMap((8, 12), random_state=0).fit(X)
    first, second = np.argsort(som.transform(X), axis=1, kind="stable")[:, :2].T
    apart = (abs(first // 12 - second // 12) > 1) | (abs(first % 12 - second % 12) > 1)
    assert som.topographic_error_ == pytest.approx(apart.mean(), abs=0.005)
    assert som.topographic_error_ < 0.15
    right = sum(np.bincount(scipy_docs.target[som.labels_ == u]).max() for u in set(som.labels_))
    assert right / X.shape[0] > 0.8
    saved = pickle.dumps(som)
    assert b"sk_somtext._" not in saved
    np.testing.assert_array_equal(pickle.loads(saved).predict(X), som.labels_)


def test_threads_and_density_change_nothing(X):
    one = DocumentMap(random_state=1).fit(X)
    other = DocumentMap(random_state=1, n_jobs=3).fit(X.toarray())
    np.testing.assert_array_equal(one.cluster_centers_, other.cluster_centers_)


def test_units_far_from_all_documents_stay_finite():
    som = DocumentMap((1, 300), initial_radius=0.7).fit(np.eye(2, dtype=np.float32))
    assert np.isfinite(som.transform([[1, 1]])).all()
    assert som.cluster_centers_.any(axis=1).all()


def test_in_a_grid_search(texts):
    model = make_pipeline(SomlibVectorizer(), DocumentMap(random_state=0))
    grid = {"documentmap__shape": [(1, 1), (2, 3)]}
    scores = GridSearchCV(model, grid, scoring=cluster_scorer, cv=2).fit(texts).cv_results_
    assert scores["mean_test_score"][0] == -1 < scores["mean_test_score"][1]


def test_too_large_a_codebook():
    with pytest.raises(ValueError, match=r"needs a codebook of 74\.5 GiB.*smaller shape"):
        DocumentMap((100, 100)).fit(sparse.csr_array((1, 10**6)))


@pytest.mark.parametrize("name", ["shape", "n_epochs", "n_jobs", "initial_radius", "final_radius"])
def test_wrong_parameters(name):
    with pytest.raises(ValueError, match=name):
        DocumentMap(**{name: 0}).fit([[1]])


def test_progress(capsys):
    DocumentMap(verbose=True).fit([[1]])
    assert "10/10" in capsys.readouterr().err


def test_assigned_centres_give_their_maps_predictions(X):
    som, other = (DocumentMap((3, 4), n, random_state=0).fit(X[: 200 * n]) for n in (1, 5))
    assert (som.predict(X) != other.predict(X)).any()
    given = other.cluster_centers_.copy()
    som.cluster_centers_ = given
    given[:] = 0
    for model in (som, pickle.loads(pickle.dumps(som))):
        with pytest.raises(ValueError, match="read-only"):
            model.cluster_centers_[0] = 1
        with pytest.raises(ValueError, match="must keep the shape"):
            model.cluster_centers_ = given[:, :5]
        with pytest.raises(ValueError, match="NaN"):
            model.cluster_centers_ = given + np.nan
        np.testing.assert_array_equal(model.transform(X), other.transform(X))


def test_use_needs_a_fit_with_these_parameters():
    som = DocumentMap((1, 2))
    assert not hasattr(pickle.loads(pickle.dumps(som)), "cluster_centers_")
    assert som.fit(np.eye(2)).set_params(n_jobs=2).predict([[0, 0]]).tolist() == [-1]
    with pytest.raises(NotFittedError, match="shape from"):
        som.set_params(shape=(2, 1)).predict([[0, 1]])


@pytest.mark.parametrize("leaving", [(0, 1), (1, 0)])
def test_overlapping_fits_leave_blas_its_threads(monkeypatch, leaving):
    def blas_threads():
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    spread, arrived, may_go = BatchMap._spread, Event(), [Event(), Event()]
    turns = iter(may_go)

    def paused(*arguments):
        turn = next(turns)
        arrived.set()
        assert turn.wait(60)
        return spread(*arguments)

    monkeypatch.setattr(BatchMap, "_spread", paused)
    # No limit of the test's own is held: threadpoolctl would then ignore the other threads.
    with ThreadPoolExecutor(2) as pool:
        before, fits = blas_threads(), []
        for _ in may_go:
            fits.append(pool.submit(DocumentMap((1, 2)).fit, np.eye(2)))
            assert arrived.wait(60)
            arrived.clear()
        during = blas_threads()
        for fit in leaving:
            may_go[fit].set()
            fits[fit].result()
    assert during <= {1}
    assert blas_threads() == before
