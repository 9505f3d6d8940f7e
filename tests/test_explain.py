import io
from html.parser import HTMLParser

import numpy as np
import pandas as pd
import pytest
from helpers import five_steps, may_empty
from hypothesis import given
from hypothesis import strategies as st
from sklearn.cluster import KMeans
from sklearn.compose import ColumnTransformer
from sklearn.decomposition import TruncatedSVD
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import CountVectorizer, HashingVectorizer, TfidfVectorizer
from sklearn.feature_selection import RFE, SelectKBest, chi2
from sklearn.frozen import FrozenEstimator
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge, RidgeClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.multiclass import OneVsOneClassifier, OneVsRestClassifier
from sklearn.naive_bayes import BernoulliNB, ComplementNB, MultinomialNB
from sklearn.pipeline import FeatureUnion, make_pipeline, make_union
from sklearn.preprocessing import FunctionTransformer, MaxAbsScaler, StandardScaler
from sklearn.svm import SVC, LinearSVC
from sklearn.tree import DecisionTreeClassifier

from sk_somtext import DFPruner, SomlibVectorizer, StemmingTokenizer
from sk_somtext.inspection import explain
from sk_somtext.text import strip_html

DOCUMENTS = [
    "Owls hunt mice at night",
    "the owls sleep by day",
    "hawks are hunting voles",
    "Stocks rise at night",
    "the stocks are falling",
    "bonds fall by day",
    "rain is falling at night",
    "the snow falls by day",
    "snow and rain",
]
THREE = np.repeat(["birds", "money", "weather"], 3)
TWO = np.where(THREE == "birds", "birds", "other")
TEXT = "The owls are hunting stocks, and Owls hunt at night; unheard."


def characters(**options):
    return SomlibVectorizer(analyzer="char_wb", ngram_range=(2, 4), **options)


class Shown(HTMLParser):
    """What a browser would find in an explanation."""

    def __init__(self, explanation):
        super().__init__()
        self.tags, self.texts, self.marks = set(), [], []
        self._inside, self._weight = False, None
        self.feed(explanation.to_html())

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        attributes = dict(attributes)
        if tag == "div":
            self._inside = attributes.get("dir") == "auto"
            self.texts += [""] * self._inside
        elif self._inside:
            self._weight = float(attributes["title"])

    def handle_endtag(self, tag):
        self._inside, self._weight = self._inside and tag != "div", None

    def handle_data(self, data):
        if self._inside:
            self.texts[-1] += data
            self.marks += [(data, self._weight)] * (self._weight is not None)


FEATURES = {
    "one": lambda: [SomlibVectorizer(feature_names="words", dtype=np.float32)],
    "five": lambda: [five_steps(ngram_range=(1, 2), stop_words=["the"])],
    "selected": lambda: [SomlibVectorizer(), MaxAbsScaler(), SelectKBest(chi2, k=9)],
    "function": lambda: [SomlibVectorizer(), FunctionTransformer(np.sqrt)],
    "chars": lambda: [SomlibVectorizer(analyzer="char", ngram_range=(2, 3))],
    "split": lambda: [SomlibVectorizer(analyzer=str.split)],
    "counts": lambda: [CountVectorizer(ngram_range=(1, 2), stop_words=["are"]), DFPruner()],
    "bigrams": lambda: [TfidfVectorizer(ngram_range=(2, 2), stop_words=["are"])],
    "their_chars": lambda: [TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 3))],
    "frozen": lambda: [FrozenEstimator(five_steps().fit(DOCUMENTS))],
    "both": lambda: [
        FeatureUnion(
            [("w", SomlibVectorizer()), ("no", "drop"), ("c", characters())],
            transformer_weights={"c": 0.5},
        ),
        SelectKBest(chi2, k=60),
    ],
    "forked": lambda: [SomlibVectorizer(), make_union(SelectKBest(chi2, k=5), MaxAbsScaler())],
}


@may_empty
@pytest.mark.parametrize("name", FEATURES)
def test_weights_add_up_to_the_decision(name):
    model = make_pipeline(*FEATURES[name](), RidgeClassifier()).fit(DOCUMENTS, THREE)
    decisions = model.decision_function([TEXT])[0] - model[-1].intercept_
    for label, decision in zip(model.classes_, decisions, strict=True):
        explanation = explain(model, TEXT, label)
        assert explanation.table.weight.sum() == pytest.approx(decision, abs=1e-6)
        shown = Shown(explanation)
        assert shown.texts == [TEXT]
        assert shown.marks
        assert sum(weight for _, weight in shown.marks) == pytest.approx(decision, abs=0.01)
    assert explain(model, TEXT).label == model.predict([TEXT])[0]
    vector = model[:-1].transform([TEXT])
    assert sorted(explain(model[:-1], TEXT).table.weight) == pytest.approx(sorted(vector.data))


def test_each_term_has_its_own_share():
    model = make_pipeline(SomlibVectorizer(), LogisticRegression()).fit(DOCUMENTS, TWO)
    products = model[0].transform([TEXT]).toarray()[0] * model[1].coef_[0]
    expected = {t: w for t, w in zip(model[0].get_feature_names_out(), products, strict=True) if w}
    explanation = explain(model, TEXT)
    table = explanation.table
    assert list(table) == ["term", "word", "weight"]
    assert dict(zip(table.term, table.weight, strict=True)) == pytest.approx(expected)
    assert table.weight.abs().is_monotonic_decreasing
    assert table.set_index("term").word[["owl", "stock"]].tolist() == ["owls", "stocks"]
    assert (explanation.label, explanation.intercept) == ("other", model[1].intercept_[0])
    assert explain(model, TEXT, "birds").table.weight.tolist() == (-table.weight).tolist()
    model[1].sparsify()
    pd.testing.assert_frame_equal(explain(model, io.StringIO(TEXT)).table, table)
    assert "'other'" in repr(explanation)


@pytest.mark.parametrize(
    ("last", "y"),
    [
        (LinearSVC(), TWO),
        (LinearSVC(fit_intercept=False), TWO),
        (SVC(kernel="linear"), TWO),
        (OneVsRestClassifier(LogisticRegression()), THREE),
        (OneVsRestClassifier(LogisticRegression()), np.c_[THREE == "birds", THREE != "money"]),
        (RFE(RidgeClassifier(), step=5), THREE),
        (GridSearchCV(RidgeClassifier(), {"alpha": [1, 2]}, cv=2), THREE),
        (Ridge(), np.arange(9.0)),
    ],
)
def test_linear_models(last, y):
    model = make_pipeline(SomlibVectorizer(), last).fit(DOCUMENTS, y)
    decide = getattr(model, "decision_function", model.predict)
    explanation = explain(model, TEXT)
    total = explanation.table.weight.sum() + explanation.intercept
    assert total == pytest.approx(decide([TEXT]).max())
    assert explanation.intercept == pytest.approx(decide([""]).ravel()[decide([TEXT]).argmax()])


@pytest.mark.parametrize("y", [TWO, THREE])
@pytest.mark.parametrize("bayes", [MultinomialNB, ComplementNB])
def test_naive_bayes_is_explained_against_the_other_classes(bayes, y):
    model = make_pipeline(SomlibVectorizer(), bayes()).fit(DOCUMENTS, y)
    own, *others = model.predict_log_proba([TEXT])[0]
    explanation = explain(model, TEXT, "birds")
    total = explanation.table.weight.sum() + explanation.intercept
    assert total == pytest.approx(own - np.mean(others))
    weights = explanation.table.set_index("term").weight
    assert weights["owl"] > 0 > weights["stock"]


def test_a_frame_with_two_texts_and_a_number():
    frame = pd.DataFrame({"title": DOCUMENTS[::-1], "body": DOCUMENTS, "year": np.arange(9.0)})
    columns = ColumnTransformer(
        [
            ("title", SomlibVectorizer(), "title"),
            ("body", five_steps(), 1),
            ("none", StandardScaler(), []),
            ("numbers", make_pipeline(SimpleImputer(), MaxAbsScaler()), ["year"]),
        ],
        sparse_threshold=0,
    )
    model = make_pipeline(columns, StandardScaler(), LogisticRegression()).fit(frame, TWO)
    decision = model.decision_function(frame.iloc[[1]])[0] - model[-1].intercept_[0]
    for row in (frame.iloc[[1]], frame.iloc[1], dict(frame.iloc[1, ::-1])):
        explanation = explain(model, row)
        assert explanation.table.weight.sum() == pytest.approx(decision)
        assert explanation.table.query("source == 'numbers'").term.tolist() == ["year"]
        assert Shown(explanation).texts == [DOCUMENTS[-2], DOCUMENTS[1]]
    with pytest.raises(ValueError, match="takes one document, and got 9"):
        explain(model, frame)
    with pytest.raises(TypeError, match="takes a frame"):
        explain(model, TEXT)


@pytest.mark.parametrize(
    "last",
    [
        DecisionTreeClassifier(),
        SVC(),
        SVC(kernel="linear"),  # whose three rows are for pairs of classes
        OneVsOneClassifier(LinearSVC()),
        BernoulliNB(),
    ],
)
def test_what_is_not_linear_is_refused(last):
    model = make_pipeline(SomlibVectorizer(), last).fit(DOCUMENTS, THREE)
    with pytest.raises(TypeError, match=r"no sum of a weight for each term.*model\[:-1\]"):
        explain(model, TEXT)


def test_other_errors():
    model = make_pipeline(SomlibVectorizer(), TruncatedSVD(2), LinearSVC())
    with pytest.raises(NotFittedError):
        explain(model, TEXT)
    with pytest.raises(TypeError, match="After TruncatedSVD"):
        explain(model.fit(DOCUMENTS, TWO), TEXT)
    with pytest.raises(TypeError, match=r"got a list\. Pass the text itself"):
        explain(model[:-1], [TEXT])
    with pytest.raises(ValueError, match="ends in no classifier"):
        explain(model[:-1], TEXT, "birds")
    with pytest.raises(ValueError, match=r"one of \['birds', 'other'\]; got 'owls'"):
        explain(make_pipeline(SomlibVectorizer(), LinearSVC()).fit(DOCUMENTS, TWO), TEXT, "owls")
    with pytest.raises(TypeError, match="can name its terms"):
        explain(make_pipeline(HashingVectorizer(), LinearSVC()).fit(DOCUMENTS, TWO), TEXT)


def test_a_clusterer_shows_the_vector():
    model = make_pipeline(SomlibVectorizer(), KMeans(2, random_state=0)).fit(DOCUMENTS)
    explanation = explain(model, TEXT)
    assert (explanation.label, explanation.intercept) == (None, None)
    assert (explanation.table.weight**2).sum() == pytest.approx(1)


def marks(text, **settings):
    plain = {"min_df": 1, "max_df": 1.0, "idf": None, "norm": None}
    return Shown(explain(SomlibVectorizer(**plain, **settings).fit([text]), text)).marks


def test_overlapping_terms_share_their_weight_among_words():
    assert marks("red foxes run", ngram_range=(1, 2)) == [("red", 1.5), ("foxes", 2), ("run", 1.5)]
    assert marks("图书馆") == [("图", 1.5), ("书", 2), ("馆", 1.5)]
    assert marks("كتاب في", analyzer="char_wb", ngram_range=(3, 3)) == [("كتاب", 4), ("في", 2)]
    assert marks("<b>Owls</b> owl", preprocessor=strip_html) == [("Owls", 1), ("owl", 1)]


def test_tokens_and_empty_documents():
    tokens = StemmingTokenizer().transform(DOCUMENTS)
    model = make_pipeline(five_steps()[1:], LinearSVC()).fit(tokens, TWO)
    assert Shown(explain(model, ["owl", "unheard"])).texts == ["owl unheard"]
    assert explain(model, tokens[:1]).table.equals(explain(model, tokens[0]).table)
    model = make_pipeline(SomlibVectorizer(), LinearSVC()).fit(DOCUMENTS, TWO)
    for nothing in ("", None, " ", "unheard"):
        explanation = explain(model, nothing)
        assert list(explanation.table) == ["term", "word", "weight"]
        assert explanation.table.empty
        assert not Shown(explanation).marks


MARKUP = ["<script>", "</div>", '"', "&amp;", "<!--", "$", "owls", "e\u0301", "學", " ", "\n", "ß"]


@pytest.fixture(scope="module")
def model_of_markup():
    union = FeatureUnion([("<i>", SomlibVectorizer(analyzer=str.split)), ("c", characters())])
    labels = ["<img src=x>", "</bdi><b>"] * 5
    documents = [piece for piece in MARKUP if piece.strip()]
    return make_pipeline(union, RidgeClassifier()).fit(documents, labels)


@given(st.lists(st.sampled_from(MARKUP), max_size=8).map("".join))
def test_text_stays_text(model_of_markup, text):
    explanation = explain(model_of_markup, text)
    shown = Shown(explanation)
    assert shown.texts == [text]
    assert shown.tags == {"div", "span", "bdi"}
    total = sum(weight for _, weight in shown.marks)
    assert total == pytest.approx(explanation.table.weight.sum(), abs=0.02)


def test_the_html_can_be_written():
    html = explain(SomlibVectorizer().fit(DOCUMENTS), "owls \0 \ud800").to_html()
    assert "\ufffd \ufffd".encode() in html.encode()
