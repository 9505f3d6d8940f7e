"""near_duplicates against the Jaccard similarity of every pair."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sk_somtext import StemmingTokenizer, near_duplicates
from sk_somtext.search import _shingles, duplicates


def brute_force(documents, threshold, width):
    sets = [
        {tuple(words[i : i + width]) for i in range(max(len(words) - width + 1, 1)) if words}
        for words in StemmingTokenizer(stemmer=None).transform(documents)
    ]
    pairs, similarities, groups = [], [], list(range(len(sets)))
    for (i, a), (j, b) in combinations(enumerate(sets), 2):
        if a and (similarity := len(a & b) / len(a | b)) >= threshold:
            pairs.append([i, j])
            similarities.append(similarity)
            low, high = sorted([groups[i], groups[j]])
            groups = [low if group == high else group for group in groups]
    return [pairs, similarities, groups]


def listed(*arguments, **options):
    return [array.tolist() for array in near_duplicates(*arguments, **options)]


@st.composite
def families(draw):
    """Draw edits of a few texts, so that similarities of all sizes come up."""
    words = st.lists(st.sampled_from("abcdefghijkl"), max_size=20)
    originals, documents = draw(st.lists(words, min_size=1, max_size=3)), []
    for _ in range(draw(st.integers(0, 14))):
        text, at = draw(st.sampled_from(originals)), draw(st.integers(0, 20))
        added, cut = draw(words)[: draw(st.integers(0, 3))], draw(st.integers(0, 2))
        documents.append(" ".join(text[:at] + added + text[at + cut :]))
    return documents


@pytest.mark.parametrize("all_collide", [False, True])
@given(
    documents=families(),
    threshold=st.sampled_from([1e-300, 0.1, 0.2, 1 / 3, 0.5, 0.6, 2 / 3, 0.7, 0.75, 0.8, 0.9, 1]),
    width=st.sampled_from([1, 2, 3, 5, 10**20]),
    n_jobs=st.sampled_from([1, 2]),
)
def test_equals_brute_force(
    small_blocks, monkeypatch, all_collide, documents, threshold, width, n_jobs
):
    monkeypatch.setattr(_shingles, "_BLOCK", 11)
    monkeypatch.setattr(duplicates, "_WORK", 9)
    if all_collide:
        monkeypatch.setattr(_shingles, "hash_shingles", lambda *arguments: arguments[-1].fill(0))
    assert listed(documents, threshold, width, n_jobs) == brute_force(documents, threshold, width)


@pytest.mark.parametrize("threshold", [0.3, 0.8])
def test_real_documents(scipy_docs, threshold):
    documents = scipy_docs.data[-220:]
    expected = brute_force(documents, threshold, 3)
    assert expected[0]
    assert listed(documents, threshold) == expected


def test_words_are_folded_and_not_stemmed():
    documents = pd.Series(["Owls hunt.", None, "OWLS, hunt", "owl hunts", "", "owls hunt mice"])
    assert listed(documents) == [[[0, 2]], [1.0], [0, 1, 0, 3, 4, 5]]


@pytest.mark.parametrize("documents", [[], [""], ["", "?"], ["owl"], ["owl", "fox"]])
def test_no_pairs(documents):
    pairs, similarities, groups = near_duplicates(iter(documents))
    assert (pairs.shape, similarities.shape) == ((0, 2), (0,))
    assert pairs.dtype == groups.dtype == np.int64
    assert groups.tolist() == list(range(len(documents)))


def test_too_many_pairs_are_refused(monkeypatch):
    with pytest.raises(ValueError, match="document 1 is there 7,072 times"):
        near_duplicates(["owl"] + ["the same words"] * 7072)
    monkeypatch.setattr(duplicates, "MAX_PAIRS", 45)
    alike = [f"a b c d e f g h i j k l {i}" for i in range(11)]
    assert len(near_duplicates(alike[:10])[0]) == 45
    with pytest.raises(ValueError, match="over 45 pairs"):
        near_duplicates(alike)


@pytest.mark.parametrize(
    "options", [{"threshold": 0}, {"threshold": 80}, {"shingle": 0}, {"n_jobs": 0}], ids=str
)
def test_bad_parameters(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        near_duplicates(["owl"], **options)
