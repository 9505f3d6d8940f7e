import numpy as np
import pytest
from helpers import assert_canonical, token_lists
from hypothesis import assume, given
from hypothesis import strategies as st

from sk_somtext import TemplateVectorizer, TermStatistics, TokenizedCorpus
from sk_somtext.data.corpus import Origin


@pytest.mark.usefixtures("small_blocks")
@given(
    token_lists,
    token_lists,
    st.none() | st.permutations(["b", "a", "猫", "absent"]),
    st.sampled_from([np.float64, np.float32, np.uint8]),
)
def test_counts(fitted, other, vocabulary, dtype):
    template = vocabulary or sorted({token for tokens in fitted for token in tokens})
    assume(template)
    vectorizer = TemplateVectorizer(vocabulary, dtype).fit(fitted)
    corpus = TokenizedCorpus(other)
    corpus.origin = Origin(n_jobs=2)
    X = vectorizer.transform(corpus)
    assert_canonical(X)
    assert X.dtype == dtype
    assert X.toarray().tolist() == [[tokens.count(t) for t in template] for tokens in other]
    assert vectorizer.get_feature_names_out().tolist() == template
    assert vectorizer.statistics_.df.tolist() == [sum(t in d for d in fitted) for t in template]
    found = [row.tolist() for row in vectorizer.inverse_transform(X)]
    assert found == [[t for t in template if t in tokens] for tokens in other]


def test_a_wide_template():
    rows = np.random.default_rng(0).integers(900_000, size=(8, 50_000))
    X = TemplateVectorizer().fit_transform([[f"{i:06}" for i in row] for row in rows])
    assert_canonical(X)
    used = np.unique(rows)
    np.testing.assert_array_equal(
        X.toarray(), [np.bincount(r, minlength=900_000)[used] for r in rows]
    )


@pytest.mark.parametrize(
    ("vocabulary", "order"),
    [({"a": 1, "b": 0}, "ba"), ({"b", "a"}, "ab"), (TermStatistics(["b", "a"]), "ba")],
)
def test_forms_of_vocabulary(vocabulary, order):
    assert list(TemplateVectorizer(vocabulary).fit([["a"]]).vocabulary_) == list(order)


@pytest.mark.parametrize(
    ("vocabulary", "message"),
    [(["a", "a"], "twice"), ([], "empty"), ({"a": 1}, "columns 0 to 0"), ("ab", "list of strings")],
)
def test_wrong_vocabularies(vocabulary, message):
    with pytest.raises(ValueError, match=message):
        TemplateVectorizer(vocabulary).fit([["a"]])


def test_a_count_never_wraps():
    assert TemplateVectorizer(dtype=np.uint8).fit_transform([["a"] * 255])[0, 0] == 255
    with pytest.raises(ValueError, match=r"300 times.*wider dtype"):
        TemplateVectorizer(dtype=np.uint8).fit_transform([["a"] * 300])


def test_an_empty_vocabulary():
    with pytest.raises(ValueError, match="vocabulary is empty"):
        TemplateVectorizer().fit([[], []])
