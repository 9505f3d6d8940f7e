import numpy as np
import pytest
from helpers import five_steps, may_empty
from hypothesis import assume, given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from sklearn.cluster import DBSCAN, KMeans
from sklearn.experimental import enable_halving_search_cv  # noqa: F401
from sklearn.feature_extraction.text import HashingVectorizer, TfidfVectorizer
from sklearn.metrics import silhouette_samples, silhouette_score
from sklearn.model_selection import GridSearchCV, HalvingGridSearchCV, RandomizedSearchCV
from sklearn.naive_bayes import ComplementNB
from sklearn.pipeline import Pipeline, make_pipeline, make_union

from sk_somtext import (
    DocumentMap,
    SomlibVectorizer,
    SparseNeighbors,
    StemmingTokenizer,
    UnitNormalizer,
)
from sk_somtext.metrics import cluster_scorer, cosine_distances
from sk_somtext.metrics.scorer import silhouettes

GRID = {"dfpruner__min_df": [1, 5], "dfpruner__max_df": [0.3, 1.0]}
SEARCHES = {
    "grid": lambda model, **options: GridSearchCV(model, GRID, **options),
    "random": lambda model, **options: RandomizedSearchCV(
        model, GRID, n_iter=3, random_state=0, **options
    ),
    "halving": lambda model, **options: HalvingGridSearchCV(
        model, GRID, random_state=0, min_resources=70, **options
    ),
}


@may_empty
@pytest.mark.parametrize("name", SEARCHES)
def test_text_and_tokens_score_alike(texts, labels, name, tmp_path):
    def scores(steps, X, memory=None, **options):
        model = Pipeline([*steps, ("classifier", ComplementNB())], memory=memory)
        search = SEARCHES[name](model, cv=2, error_score="raise", **options)
        return search.fit(X, labels).cv_results_["mean_test_score"].tolist()

    steps, tokens = five_steps().steps, StemmingTokenizer().transform(texts)
    expected = scores(steps, texts)
    assert len(set(expected)) > 1
    assert scores(steps[1:], tokens) == expected
    if name == "grid":
        assert scores(steps[1:], list(tokens)) == expected
        assert scores(steps, texts, str(tmp_path), n_jobs=2) == expected
        assert scores(steps[1:], tokens, str(tmp_path), n_jobs=2) == expected


def test_no_fold_learns_from_another(texts):
    tokens = StemmingTokenizer().transform(texts)
    steps = five_steps()[1:].fit(tokens[::2])
    assert steps[1].statistics_ == five_steps().fit(texts[::2])[2].statistics_


@given(
    arrays(float, (9, 4), elements=st.integers(0, 3)), arrays(int, 9, elements=st.integers(-1, 3))
)
def test_the_silhouette_is_scikit_learns_and_noise_costs(X, labels):
    inside = labels >= 0
    assume(1 < len(set(labels[inside])) < inside.sum())
    each = silhouette_samples(cosine_distances(X[inside]), labels[inside], metric="precomputed")
    scores = silhouettes(UnitNormalizer().transform(X), labels)
    np.testing.assert_allclose(scores[inside], each, atol=1e-9)
    assert (scores[~inside] == -1).all()


@may_empty
def test_thresholds_are_rated_in_one_space(texts):
    model = make_pipeline(SomlibVectorizer(), KMeans(8, random_state=0))
    everything = [(np.arange(len(texts)),) * 2]
    grid = {"somlibvectorizer__max_features": [3, None]}
    ours = GridSearchCV(model, grid, scoring=cluster_scorer, cv=everything).fit(texts)
    assert ours.best_index_ == 1
    assert GridSearchCV(model, grid, cv=everything).fit(texts).best_index_ == 0
    space = SomlibVectorizer(min_df=1, max_df=1.0).fit_transform(texts)
    assert ours.best_score_ == pytest.approx(
        silhouette_score(space, ours.predict(texts), metric="cosine")
    )


def test_clusterers_that_have_only_fit_predict(texts):
    def score(*steps, X=texts):
        model = make_pipeline(*steps).fit(X[::2])
        fitted = model[-1].labels_.copy()
        result = cluster_scorer(model, X[1::2])
        np.testing.assert_array_equal(model[-1].labels_, fitted)
        return result

    direct = score(SomlibVectorizer(), DBSCAN(0.6, min_samples=2, metric="cosine"))
    graph = SparseNeighbors(None, 0.6), DBSCAN(0.6, min_samples=2, metric="precomputed")
    tokens = StemmingTokenizer().transform(texts)
    assert -1 < direct == score(five_steps(), *graph) == score(five_steps()[1:], *graph, X=tokens)
    for one_cluster_or_all_noise in (1.5, 1e-9):
        assert score(SomlibVectorizer(), DBSCAN(one_cluster_or_all_noise, metric="cosine")) == -1


def test_the_space_ignores_what_the_tokenizer_drops_or_adds(texts):
    class Halves(KMeans):
        def predict(self, X):
            return np.arange(X.shape[0]) * 2 // X.shape[0]

    def score(vectorizer, X=texts):
        return cluster_scorer(make_pipeline(vectorizer, Halves(2)).fit(X), X)

    expected = pytest.approx(score(SomlibVectorizer()))
    assert score(SomlibVectorizer(stop_words="en", min_length=4)) == expected
    assert score(TfidfVectorizer()) == expected
    bigrams = StemmingTokenizer(ngram_range=(1, 2)).transform(texts)
    assert score(SomlibVectorizer(ngram_range=(1, 2)), bigrams) == expected
    characters = SomlibVectorizer(analyzer="char", max_df=1.0, idf=None)
    assert score(characters) == expected
    assert score(make_union(characters, SomlibVectorizer(numbers=False))) == expected
    assert score(HashingVectorizer(n_features=64)) == expected


@may_empty
def test_emptied_documents_score_as_the_worst_and_blank_ones_do_not_count():
    documents = ["owls hunt", "owls sleep", "stocks rise", "stocks fall", "rain", "cold snow"]
    model = make_pipeline(SomlibVectorizer(min_df=2), DocumentMap((1, 2))).fit(documents)
    documents.insert(0, "owls owls rise fall rise fall")
    units = model.predict(documents)
    assert units[-2:].tolist() == [-1, -1]
    space = SomlibVectorizer(min_df=1, max_df=1.0).fit_transform(documents)
    each = silhouette_samples(space[:-2], units[:-2], metric="cosine")
    assert each.min() < 0
    expected = pytest.approx((each.sum() + 2 * each.min()) / 7)
    assert cluster_scorer(model, documents) == expected
    assert cluster_scorer(model, iter(["", *documents, None, "?"])) == expected
    assert cluster_scorer(model, ["owls", "owls hunt", "rain", "snow"]) == -1
    assert cluster_scorer(model, ["", ""]) == -1
