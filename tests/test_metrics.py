import pickle

import joblib
import numpy as np
import pytest
import sklearn
import skops.io
from helpers import MALFORMED, PLAIN_DISTANCES, matrix_pairs, run_python
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.base import clone
from sklearn.cluster import DBSCAN, HDBSCAN, OPTICS, AgglomerativeClustering
from sklearn.manifold import TSNE
from sklearn.metrics import pairwise_distances, silhouette_score
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier, KNeighborsTransformer, NearestNeighbors

from sk_somtext import SomlibVectorizer, metrics
from sk_somtext.metrics import Metric, jaccard, jaccard_distances, register_metric, weighted_jaccard

FUNCTIONS = {name: getattr(metrics, f"{name}_distances") for name in PLAIN_DISTANCES}


@pytest.fixture(scope="module")
def X(texts):
    return SomlibVectorizer(min_df=3).fit_transform(texts)


@pytest.fixture
def no_pairs(monkeypatch):
    def fail(*arguments):
        pytest.fail("scikit-learn called the metric on a single pair")

    monkeypatch.setattr(Metric, "__call__", fail)


@pytest.mark.parametrize("name", FUNCTIONS)
@given(st.data())
def test_each_distance_against_its_formula(name, data):
    X, Y = data.draw(matrix_pairs(signed=name != "weighted_jaccard"))
    expected = [[PLAIN_DISTANCES[name](x, y) for y in Y.toarray()] for x in X.toarray()]
    found = FUNCTIONS[name](X, Y)
    assert found.dtype == X.dtype
    np.testing.assert_allclose(found, expected, atol=4 * np.finfo(X.dtype).eps)
    np.testing.assert_array_equal(FUNCTIONS[name](X.toarray(), sparse.csc_matrix(Y)), found)


@pytest.mark.parametrize("name", FUNCTIONS)
def test_real_vectors(X, name):
    found, dense = FUNCTIONS[name](X, X.copy()), X.toarray()
    assert not found.diagonal().any()
    np.testing.assert_array_equal(found, found.T)
    np.testing.assert_array_equal(FUNCTIONS[name](X[:2], X), found[:2])
    np.testing.assert_allclose(
        found[7], [PLAIN_DISTANCES[name](dense[7], y) for y in dense], atol=1e-14
    )


@pytest.mark.parametrize("function", FUNCTIONS.values())
def test_empty_rows_are_no_duplicates(function):
    empty = np.zeros((2, 3))
    assert function(empty).tolist() == function(empty, empty).tolist() == [[0, 1], [1, 0]]
    assert function(empty, empty.copy()).tolist() == [[1, 1], [1, 1]]


@pytest.mark.parametrize("metric", [jaccard, weighted_jaccard], ids=repr)
def test_an_empty_row_is_at_0_from_itself_in_blocks_too(X, labels, metric):
    X = sparse.csr_array(X.multiply(np.arange(X.shape[0])[:, None] % 7 > 0))
    whole = metric.pairwise(X)
    for rows in (X, X.toarray()):
        np.testing.assert_array_equal(pairwise_distances(rows, metric=metric, n_jobs=3), whole)
    with sklearn.config_context(working_memory=0.1):
        score = silhouette_score(X, labels, metric=metric)
    assert score == pytest.approx(silhouette_score(whole, labels, metric="precomputed"), abs=1e-12)


def test_an_empty_row_that_is_in_no_one_slice_matches_nothing():
    X = np.array([[1, 0], [0, 0], [1, 1], [0, 0], [1, 1], [0, 0]])
    for queries in ([[0, 0]], [[0, 1], [0, 0]], [[1, 1], [0, 0]]):
        assert jaccard.pairwise(queries, X)[-1].all()
    assert jaccard.pairwise([[1, 0], [0, 0]], X)[-1].tolist() == [1, 0, 1, 1, 1, 1]


def test_cosine_at_any_scale():
    found = metrics.cosine_distances([[3e200, 4e200], [1e-200, 0], [0, 0]])
    np.testing.assert_allclose(found[0], [0, 0.4, 1])


@pytest.mark.parametrize("function", FUNCTIONS.values())
def test_wrong_input(function):
    with pytest.raises(ValueError, match="X has 1 columns and Y has 2"):
        function([[1]], [[1, 2]])
    with pytest.raises(ValueError, match="NaN"):
        function([[np.nan]])
    for make in MALFORMED:
        with pytest.raises(ValueError, match="malformed"):
            function(make())


def test_weighted_jaccard_needs_weights():
    with pytest.raises(ValueError, match="Negative values"):
        metrics.weighted_jaccard_distances([[-1]])


ESTIMATORS = {
    "nearest": lambda X, y, m: NearestNeighbors(metric=m).fit(X).kneighbors()[0],
    "radius": lambda X, y, m: list(
        map(len, NearestNeighbors(radius=0.7, metric=m).fit(X).radius_neighbors()[0])
    ),
    "classifier": lambda X, y, m: KNeighborsClassifier(metric=m).fit(X, y).predict_proba(X),
    "transformer": lambda X, y, m: KNeighborsTransformer(metric=m).fit_transform(X).data,
    "dbscan": lambda X, y, m: DBSCAN(0.7, metric=m).fit_predict(X),
    "hdbscan": lambda X, y, m: HDBSCAN(metric=m, copy=True).fit_predict(X),
    "optics": lambda X, y, m: OPTICS(metric=m).fit(X).core_distances_,
    "tsne": lambda X, y, m: TSNE(
        metric=m, init="random", random_state=0, max_iter=250
    ).fit_transform(X),
    "silhouette": lambda X, y, m: silhouette_score(X, y, metric=m),
    "pairwise": lambda X, y, m: pairwise_distances(X, metric=m, n_jobs=2),
}


@pytest.mark.usefixtures("no_pairs")
@pytest.mark.parametrize("metric", [jaccard, weighted_jaccard], ids=repr)
@pytest.mark.parametrize("name", ESTIMATORS)
def test_scikit_learns_estimators_take_the_block_route(X, labels, metric, name):
    X, labels = X[::3], labels[::3]
    expected = ESTIMATORS[name](metric.pairwise(X), labels, "precomputed")
    np.testing.assert_allclose(ESTIMATORS[name](X, labels, metric), expected)


def test_agglomerative_clustering(X):
    def cluster(data, metric):
        return (
            AgglomerativeClustering(5, metric=metric, linkage="average").fit_predict(data).tolist()
        )

    assert cluster(X.toarray(), jaccard) == cluster(jaccard_distances(X), "precomputed")


def test_only_a_true_metric_goes_into_a_ball_tree():
    X = np.random.default_rng(0).random((40, 3))
    tree, brute = (
        NearestNeighbors(metric=weighted_jaccard, algorithm=a) for a in ("auto", "brute")
    )
    np.testing.assert_array_equal(tree.fit(X).kneighbors(), brute.fit(X).kneighbors())
    with pytest.raises(ValueError, match='algorithm="brute"'):
        NearestNeighbors(metric=register_metric("angle", metrics.cosine_distances)).fit(X)


def test_a_metric_is_a_value():
    assert pickle.loads(pickle.dumps(jaccard)) == jaccard != weighted_jaccard
    assert skops.io.loads(skops.io.dumps(jaccard), trusted=[Metric]) == jaccard
    assert b"sk_somtext._" not in pickle.dumps(jaccard)
    assert clone(NearestNeighbors(metric=jaccard)).metric == jaccard
    assert sorted([weighted_jaccard, "z", jaccard]) == ["z", jaccard, weighted_jaccard]
    assert jaccard(sparse.csr_array([[1, 1]]), [1, 0]) == 0.5


def test_a_name_defined_again_leaves_earlier_models(X):
    earlier = NearestNeighbors(metric=register_metric("mine", lambda X, Y: jaccard_distances(X, Y)))
    expected, _ = earlier.fit(X).kneighbors()
    later = register_metric("mine", lambda X, Y: 2 * jaccard_distances(X, Y))
    np.testing.assert_array_equal(earlier.kneighbors()[0], expected)
    np.testing.assert_array_equal(
        NearestNeighbors(metric=later).fit(X).kneighbors()[0], 2 * expected
    )


def test_a_function_that_gives_no_distances():
    with pytest.raises(ValueError, match=r"shape \(2, 2\)"):
        register_metric("flat", lambda X, Y: [0, 1])([[1], [2]])


def test_grid_search_in_workers(X, labels):
    # On a single pair, this one raises.
    own = register_metric("own", lambda X, Y: jaccard_distances(X, Y))
    search = GridSearchCV(
        KNeighborsClassifier(), {"metric": [jaccard, own]}, cv=2, n_jobs=2, error_score="raise"
    )
    first, second = search.fit(X, labels).cv_results_["mean_test_score"]
    assert first == second > 0.3


def test_a_notebooks_metric_loads_in_a_new_process(X, tmp_path):
    joblib.dump(X, tmp_path / "X")
    save = """
        import joblib, pickle
        from sklearn.neighbors import NearestNeighbors
        from sk_somtext.metrics import jaccard, jaccard_distances, register_metric
        def doubled(X, Y):
            return factor * jaccard_distances(X, Y)
        factor = 2
        metrics = [jaccard, register_metric("doubled", doubled)]
        factor = 3
        models = [NearestNeighbors(metric=metric).fit(joblib.load("X")) for metric in metrics]
        pickle.dump(models, open("models", "wb"))
    """
    load = """
        import pickle
        models = pickle.load(open("models", "rb"))
        type(models[0].metric).__call__ = None
        single, double = (model.kneighbors()[0] for model in models)
        print(single.any(), (2 * single == double).all())
    """
    run_python(save, cwd=tmp_path)
    assert run_python(load, cwd=tmp_path) == "True True"


def test_importing_changes_nothing_else_in_scikit_learn():
    code = """
        {}
        from sklearn import cluster, manifold, metrics, neighbors
        {}
        print(neighbors.VALID_METRICS["brute"], sorted(neighbors.VALID_METRICS_SPARSE["brute"]))
        print(metrics.pairwise_distances([[0, 0], [0, 0], [1, 2]], metric="cosine"))
        import numpy as np
        print(metrics.pairwise_distances(np.zeros((2, 2), bool), metric="jaccard"))
    """
    ours = "import sk_somtext.metrics"
    assert (
        len({run_python(code.format(*lines)) for lines in [("", ""), (ours, ""), ("", ours)]}) == 1
    )
