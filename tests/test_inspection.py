import sys

import numpy as np
import pandas as pd
import pytest
from helpers import five_steps, may_empty, token_lists
from hypothesis import given
from hypothesis import strategies as st
from sklearn.cluster import KMeans
from sklearn.decomposition import TruncatedSVD
from sklearn.exceptions import NotFittedError
from sklearn.pipeline import make_pipeline

from sk_somtext import (
    DFPruner,
    DocumentMap,
    SomlibVectorizer,
    StemmingTokenizer,
    TemplateVectorizer,
)
from sk_somtext.inspection import pruning_table, term_report, top_terms, unit_labels

DOCUMENTS = [
    "The economy. Babies",
    "the economies, a baby",
    "the Economy babies owl",
    "the economy owl",
    "the",
]
OPTIONS = {"min_df": 2, "max_features": 2}


@may_empty
@pytest.mark.parametrize(
    "model",
    [
        SomlibVectorizer(**OPTIONS),
        make_pipeline(make_pipeline(SomlibVectorizer(**OPTIONS)), "passthrough", TruncatedSVD(1)),
        make_pipeline(SomlibVectorizer(min_df=1, max_df=1.0, idf=None), DFPruner(**OPTIONS)),
        make_pipeline(StemmingTokenizer(), DFPruner(**OPTIONS), TemplateVectorizer()),
        make_pipeline(StemmingTokenizer(), TemplateVectorizer(), DFPruner(**OPTIONS)),
    ],
)
def test_term_report(model):
    report = term_report(model.fit(DOCUMENTS), iter(DOCUMENTS))
    assert list(report) == ["term", "word", "df", "share", "rank", "score", "status"]
    assert report.to_numpy().tolist() == [
        ["the", "the", 5, 1.0, 1, 5, "too_common"],
        ["economi", "economy", 4, 0.8, 2, 4, "kept"],
        ["babi", "babies", 3, 0.6, 3, 3, "kept"],
        ["owl", "owl", 2, 0.4, 4, 2, "over_limit"],
        ["a", "a", 1, 0.2, 5, 1, "too_rare"],
    ]
    other = term_report(model, ["fox baby", "fox", "bee"]).set_index("term")
    assert other.status.to_dict() == {
        "fox": "unseen",
        "babi": "kept",
        "bee": "too_rare",
        "economi": "kept",
    }
    assert other.df["economi"] == 0


def test_words_are_as_written():
    documents = ["Die großen Straßen, z. B. 学习", "die großen Straßen"]
    model = SomlibVectorizer(
        "de", stop_words=["die", "z. B."], ngram_range=(1, 2), min_df=1, max_df=1.0, idf=None
    )
    words = term_report(model.fit(documents), documents).word
    assert sorted(words) == ["großen", "großen straßen", "straßen", "习", "学", "学习"]


def test_a_report_on_tokens(texts):
    tokens = StemmingTokenizer().transform(texts)
    expected = term_report(SomlibVectorizer().fit(texts), texts)
    for model, X in [
        (five_steps()[1:].fit(tokens), list(tokens)),
        (five_steps().fit(texts), tokens),
    ]:
        pd.testing.assert_frame_equal(term_report(model, X), expected.assign(word=expected.term))
    with pytest.raises(TypeError, match="no tokenizer"):
        term_report(five_steps()[1:].fit(tokens), texts)


def test_top_terms_are_the_largest_differences_of_means(texts, labels):
    model = make_pipeline(five_steps(), KMeans(2, random_state=0)).fit(texts)
    table = top_terms(model, iter(texts), pd.Series(labels, index=labels), n=4)
    X, terms = model[0].transform(texts).toarray(), model[0].get_feature_names_out()
    assert list(table) == ["label", "term", "word", "weight"]
    assert table.label.unique().tolist() == sorted(set(labels))
    for label, rows in table.groupby("label"):
        weights = X[labels == label].mean(axis=0) - X[labels != label].mean(axis=0)
        np.testing.assert_allclose(rows.weight, np.sort(weights)[:-5:-1])
        np.testing.assert_allclose(rows.weight, weights[terms.searchsorted(rows.term)])
    with pytest.raises(ValueError, match="3 labels for"):
        top_terms(model, texts, labels[:3])


def test_a_unit_is_named_by_what_its_documents_share():
    # "owls" has the higher mean in its unit, but only one document holds it.
    documents = ["owls owls owls owls hunting", "hunting mice", "hunting voles", *["stocks"] * 3]
    vectorizer = SomlibVectorizer(min_df=1, idf=None, norm=None)
    model = make_pipeline(vectorizer, DocumentMap((1, 2), random_state=0)).fit(documents)
    owls, *_, stocks = model.predict(documents)
    table = unit_labels(model, documents, n=1)
    assert dict(zip(table.unit, table.word, strict=True)) == {owls: "hunting", stocks: "stocks"}
    assert table.column.tolist() == [0, 1]
    pd.testing.assert_frame_equal(unit_labels(model, documents + [""] * 9, n=1), table)


shares = st.sampled_from([0.0, 0.3, 0.5, 1.0])


@given(
    token_lists,
    st.lists(st.integers(0, 5) | shares, min_size=1),
    st.lists(st.integers(2, 20) | shares, min_size=1),
)
def test_pruning_table(lists, lows, highs):
    def level(term, bound):
        return sum(term in tokens for tokens in lists) / (
            len(lists) if isinstance(bound, float) else 1
        )

    expected = []
    for low in lows:
        for high in highs:
            kept = [
                [t for t in tokens if level(t, low) >= low and level(t, high) <= high]
                for tokens in lists
            ]
            share = sum(map(len, kept)) / max(sum(map(len, lists)), 1)
            emptied = sum(map(bool, lists)) - sum(map(bool, kept))
            expected.append([low, high, len(set().union(*kept)), share, emptied])
    assert pruning_table(lists, lows, highs).to_numpy().tolist() == expected


def test_wrong_models(texts):
    with pytest.raises(NotFittedError):
        term_report(SomlibVectorizer(), texts)
    with pytest.raises(TypeError, match="must be a fitted SomlibVectorizer"):
        term_report(KMeans(), texts)
    with pytest.raises(TypeError, match="ends in a DocumentMap"):
        unit_labels(SomlibVectorizer().fit(texts), texts)


def test_pandas_is_an_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "pandas", None)
    with pytest.raises(ImportError, match=r"sk_somtext\[notebook\]"):
        pruning_table(["a"])


def test_a_pipeline_takes_only_tokens_like_its_own(texts, labels):
    model = five_steps().fit(texts)
    lists = list(StemmingTokenizer().transform(texts))
    assert top_terms(model, lists, labels).term.equals(top_terms(model, texts, labels).term)
    with pytest.raises(ValueError, match="made with stemmer=None"):
        top_terms(model, StemmingTokenizer(stemmer=None).transform(texts), labels)
