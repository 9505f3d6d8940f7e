"""TextIndex against a plain BM25, and as a user meets it."""

import math
import pickle
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import joblib
import numpy as np
import pandas as pd
import pytest
import skops.io
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

from sk_somtext import StemmingTokenizer, TextIndex
from sk_somtext.search._segments import Segment
from sk_somtext.text import strip_html

WORDS = ["owl", "owls", "fox", "bee", "beehive", "the", "can", "cans", "will", "willing", "a", "ox"]
WORDS += ["us", "U.S."]  # only one of them is a stop word
phrases = st.lists(st.sampled_from(WORDS), max_size=7).map(" ".join)
collections = st.lists(phrases, min_size=1, max_size=40)
ANIMALS = ["Owls hunt at night", "The fox hunted an owl", "Bees dance", "", "To be or not to be"]


@pytest.fixture
def small_index(monkeypatch, small_blocks):
    """Make a few documents span windows and segments, and have strips."""
    for name, size in {
        "_searcher._WINDOW": 16,
        "_searcher._WORK": 64,
        "_searcher._idle": {True: [], False: []},
        "_segments._BLOCK": 16,
        "_segments._SMALL": 0,
        "_segments._COMMON": 3,
        "_segments._SHORTEST_STRIP": 0,
        "_collection._FEEDBACK_BLOCK": 2,
    }.items():
        monkeypatch.setattr(f"sk_somtext.search.{name}", size)


class Plain:
    """BM25 as the manual states it."""

    def __init__(self, documents, analyse, k1=1.2, b=0.75):
        self.analyse, self.counts = analyse, [Counter(analyse(text)) for text in documents]
        n, df = len(documents), Counter(term for counts in self.counts for term in counts)
        mean = sum(counts.total() for counts in self.counts) / n
        self.weights = [
            {
                term: math.log(1 + (n - df[term] + 0.5) / (df[term] + 0.5))
                * (count * (k1 + 1) / (count + k1 * (1 - b + b * counts.total() / mean)))
                for term, count in counts.items()
            }
            for counts in self.counts
        ]

    def scores(self, query):
        return self.weighted(Counter(self.analyse(query)))

    def weighted(self, query):
        return np.array([sum(row.get(t, 0) * w for t, w in query.items()) for row in self.weights])


def analyser(**options):
    return StemmingTokenizer(**options).build_analyzer()


CONTENT, EVERYTHING = analyser(stop_words="en"), analyser()
UNSTEMMED = analyser(stop_words="en", stemmer=None)


def grams(text):
    return [f" {w} "[i : i + 4] for w in UNSTEMMED(text) for i in range(max(len(w) - 1, 1))]


def plain_scores(documents, query, subwords=False, **formula):
    if not CONTENT(query):
        return Plain(documents, EVERYTHING, **formula).scores(query)
    scores = Plain(documents, CONTENT, **formula).scores(query)
    if subwords:
        ratio = len(UNSTEMMED(query)) / len(grams(query))
        scores = scores + ratio * Plain(documents, grams, **formula).scores(query)
    return scores


def best(scores, k, among=None):
    rows = [i for i in np.flatnonzero(scores) if among is None or i in among]
    return sorted(rows, key=lambda row: -round(scores[row], 10))[:k]


def assert_best(found, scores, k, among=None):
    assert found[1].tolist() == best(scores, k, among)
    np.testing.assert_allclose(found[0], scores[found[1]], rtol=1e-9)


def listed(found):
    return [[part.tolist() for part in column] for column in found]


def in_batches(index, documents, cuts):
    """Search after each batch, which leaves several segments."""
    for part in np.split(np.array(documents, object), sorted(cuts)):
        index.partial_fit(part).search("owl")
    return index


@given(
    documents=collections,
    queries=st.lists(phrases, min_size=1, max_size=3),
    k=st.integers(1, 12),
    among=st.none() | st.sets(st.integers(0, 39)),
    cuts=st.lists(st.integers(0, 40), max_size=4),
    options=st.fixed_dictionaries(
        {
            "k1": st.sampled_from([1.2, 0, 3]),
            "b": st.sampled_from([0.75, 0, 1]),
            "subwords": st.booleans(),
        }
    ),
)
def test_equals_plain_bm25(small_index, documents, queries, k, among, cuts, options):
    among = among and {row for row in among if row < len(documents)}
    found = TextIndex(**options).fit(documents).search(queries, k, among)
    pieced = in_batches(TextIndex(**options, n_jobs=2), documents, cuts)
    assert listed(pieced.search(queries, k, among)) == listed(found)
    for query, *result in zip(queries, *found, strict=True):
        assert_best(result, plain_scores(documents, query, **options), k, among)
        assert listed([pieced.search(query, k, among)]) == listed([result])


def with_feedback(plain, query):
    first = plain.scores(query)
    terms = Counter()
    for row in best(first, 10):
        vote = math.exp((first[row] - first.max()) / 3)
        terms.update({term: vote * weight for term, weight in plain.weights[row].items()})
    heaviest = dict(sorted(terms.items(), key=lambda item: (-item[1], item[0]))[:20])
    scale = len(CONTENT(query)) / (sum(heaviest.values()) or 1)
    return (first + scale * plain.weighted(heaviest)) / 2


def test_real_documents_and_feedback(texts):
    queries = [text[40:100] for text in texts[::25]] + [" ".join(texts[:9]), "zzzz"]
    plain, index = Plain(texts, CONTENT), TextIndex().fit(texts)
    pieced = in_batches(TextIndex(n_jobs=2), texts, [len(texts) - 40, len(texts) - 3])
    assert len(pieced._state.segments()) > 1
    for feedback in True, False:
        found = index.search(queries, 7, feedback=feedback)
        assert listed(pieced.search(queries, 7, feedback=feedback)) == listed(found)
        for query, *result in zip(queries, *found, strict=True):
            assert_best(result, with_feedback(plain, query) if feedback else plain.scores(query), 7)
            assert listed([index.search(query, 7, feedback=feedback)]) == listed([result])


@settings(max_examples=30)
@given(collections, st.lists(phrases, max_size=5), st.lists(st.integers(0, 40), max_size=3))
def test_feedback_does_not_depend_on_batches(small_index, documents, queries, cuts):
    whole, pieced = TextIndex(subwords=True).fit(documents), TextIndex(subwords=True)
    among = range(0, len(documents), 2)
    found = in_batches(pieced, documents, cuts).search(queries, 5, among, feedback=True)
    assert listed(found) == listed(whole.search(queries, 5, among, feedback=True))
    assert all(row in among for rows in found[1] for row in rows)


def test_feedback_finds_a_synonym():
    index = TextIndex().fit(["car automobile", "automobile repair", "bee"])
    assert index.search("car")[1].tolist() == [0]
    assert index.search("car", feedback=True)[1].tolist() == [0, 1]


def test_stop_words_alone_get_no_feedback():
    index = TextIndex().fit(["the car", "car repair"])
    found = index.search(["the", "repair"], feedback=True)
    assert listed([[column[0] for column in found]]) == listed([index.search("the")])


@pytest.mark.parametrize(
    "options",
    [
        {"ngram_range": (1, 2)},
        {"stop_words": ["of the", "array"]},
        {"stop_words": [], "stemmer": "porter"},
        {"min_length": 3, "numbers": False, "stemmer": None},
        {"synonyms": {"matrix": "array"}, "unstemmed": ["values"], "lowercase": False},
        {"token_pattern": r"\w+", "preprocessor": strip_html},
        {"analyzer": "char_wb", "ngram_range": (3, 3), "stop_words": None},
        {"analyzer": str.split, "stop_words": None},
    ],
    ids=str,
)
def test_tokenizer_settings(texts, options):
    documents, query = texts[:40], "Values of the array or matrix in 2 dimensions"
    index = TextIndex(tokenizer=StemmingTokenizer(**options)).fit(documents)
    plain = Plain(documents, analyser(**{"stop_words": "en", **options}))
    assert len(best(plain.scores(query), 10)) == 10
    assert_best(index.search(query), plain.scores(query), 10)
    if "stop_words" not in options and "ngram_range" not in options:
        plain = Plain(documents, analyser(**options))
        assert_best(index.search("with"), plain.scores("with"), 10)


@pytest.mark.parametrize(
    ("language", "document", "query"),
    [
        ("de", "Die roten Häuser", "das Haus"),
        ("fr", "L'école des chevaux", "un cheval"),
        ("zh", "我们在北京大学学习", "北京"),
        ("fa", "من می‌روم خانه", "می‌روم"),
        ("am", "ሰላም ዓለም", "ዓለም"),  # it has no stop list
    ],
)
@pytest.mark.parametrize("subwords", [False, True])
def test_languages(language, document, query, subwords):
    index = TextIndex(language, subwords=subwords).fit(["other", document])
    assert index.search(query)[1].tolist() == [1]
    assert index.snippet(query, document).marks


def test_stop_words():
    index = TextIndex().fit(["willing coal", "it will", "tin cans", "we can", "the coal"])
    rows = index.search(["willing", "cans", "the tin", "will", "the", "the zebra"])[1]
    assert [found.tolist() for found in rows] == [[0], [2], [2], [0, 1], [4], []]
    index = TextIndex(tokenizer=StemmingTokenizer(stop_words=["mine"])).fit(["mine", "the mining"])
    assert listed(index.search(["mining", "the"]))[1] == [[1], [1]]


def test_subwords_find_compounds_and_misspellings():
    documents = ["Die Donaudampfschifffahrt", "Ein Fahrrad", "Der Rhythmus"]
    index = TextIndex("de", subwords=True).fit(documents)
    assert [rows[0] for rows in index.search(["Dampfschiff", "Rythmus"])[1]] == [0, 2]
    assert index.snippet("Rythmus", documents[2]).html == "Der <mark>Rhythmus</mark>"


def test_nothing_to_find():
    empty = TextIndex().partial_fit([])
    assert empty.n_documents_ == 0
    for index in empty, TextIndex(subwords=True).fit(["", None]), TextIndex().fit(ANIMALS):
        for feedback in False, True:
            assert index.search([], feedback=feedback) == ([], [])
            assert listed(index.search(["", None, "?"], feedback=feedback)) == [[[], [], []]] * 2
            assert listed([index.search("owl", among=[], feedback=feedback)]) == [[[], []]]
        assert pickle.loads(pickle.dumps(index)).n_documents_ == index.n_documents_
    assert index.search("owl", k=10**30)[1].tolist() == [0, 1]


def test_counts_past_16_bits():
    documents = ["owl " * 70_000, "owl " * 69_999 + "fox", "owl fox"]
    index = in_batches(TextIndex(), documents[::-1], [1])
    assert_best(index.search("owl"), plain_scores(documents[::-1], "owl"), 10)


def test_among():
    index = TextIndex().fit(ANIMALS)
    mask = np.arange(5) == 1
    for among in (
        mask,
        mask.tolist(),
        pd.Series(mask),
        pd.Series(mask, dtype="boolean"),
        [1, 1],
        {1},
    ):
        assert listed([index.search("owl", among=among)]) == [[[index.search("owl")[0][1]], [1]]]
    with pytest.raises(ValueError, match="To give a mask"):
        index.search("owl", among=np.arange(index.n_documents_) % 2)
    for among, message in ([True], "mask of 1"), ([5], "5 doc"), ([-1], "-1"), ([0.5], "ints"):
        with pytest.raises(ValueError, match=message):
            index.search("owl", among=among)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"language": "de", "tokenizer": StemmingTokenizer()}, "conflicts"),
        ({"language": "en", "tokenizer": StemmingTokenizer("de")}, "conflicts"),
        ({"language": "germn"}, "german"),
        ({"tokenizer": str.split}, "StemmingTokenizer"),
        ({"tokenizer": StemmingTokenizer(analyzer="char"), "subwords": True}, "needs words"),
        ({"k1": -1}, "k1"),
        ({"b": 2}, "b must"),
        ({"subwords": "yes"}, "subwords"),
        ({"n_jobs": 0}, "n_jobs"),
    ],
)
def test_bad_parameters(options, message):
    with pytest.raises(ValueError, match=message):
        TextIndex(**options).fit(ANIMALS)


def test_the_tokenizers_language_holds():
    for language in "english", "german":
        index = TextIndex(language, tokenizer=StemmingTokenizer("de")).fit(["die Häuser", "die"])
        assert index.search("die Haus")[1].tolist() == [0]


def test_an_error_loses_nothing():
    with pytest.raises(NotFittedError):
        TextIndex().search("owl")
    assert not hasattr(TextIndex(), "n_documents_")
    index = TextIndex().fit(ANIMALS)
    for call, message in [
        (lambda: index.fit([]), "no documents"),
        (lambda: index.fit("owl"), "single str"),
        (lambda: index.partial_fit(["owl", 3]), "position 1"),
        (lambda: index.search("owl", k=0), "k must"),
        (lambda: index.snippet("owl", np.int64(1)), "not its row"),
    ]:
        with pytest.raises(ValueError, match=message):
            call()
    assert index.n_documents_ == 5
    assert index.partial_fit(["owl"]).search("owl")[1].tolist() == [5, 0, 1]


@pytest.mark.parametrize(("name", "value"), [("k1", 2), ("tokenizer__stemmer", None)])
def test_a_changed_parameter_is_noticed_also_after_saving(name, value):
    index = TextIndex(tokenizer=StemmingTokenizer()).fit(ANIMALS)
    before = index.get_params()[name]
    index.set_params(**{name: value}, n_jobs=2)
    for model in index, pickle.loads(pickle.dumps(index)):
        for use in model.search, model.partial_fit:
            with pytest.raises(NotFittedError, match=name.removeprefix("tokenizer__")):
                use(["owl"])
        assert model.set_params(**{name: before}).search("hunting")[1].tolist() == [0, 1]
    assert not hasattr(clone(index), "n_documents_")


@pytest.mark.parametrize("tokenizer", [None, StemmingTokenizer(stop_words={"of"})])
def test_saving(texts, tmp_path, tokenizer):
    index = in_batches(TextIndex(tokenizer=tokenizer, subwords=True), texts[:50], [45])
    index.search("unheardof")
    saved = pickle.dumps(index)
    assert b"unheardof" not in saved
    assert texts[0][:30].encode() not in saved
    assert b"sk_somtext.search._" not in saved
    joblib.dump(index, tmp_path / "index")
    archive = skops.io.dumps(index)
    models = [
        index,
        pickle.loads(saved),
        joblib.load(tmp_path / "index", mmap_mode="r"),
        skops.io.loads(archive, trusted=skops.io.get_untrusted_types(data=archive)),
    ]
    for batch in [], texts[50:70]:
        found = [
            listed(model.partial_fit(batch).search(["linear system", "of"], feedback=True))
            for model in models
        ]
        assert all(found[0][1])
        assert found == found[:1] * 4


def test_saved_state_is_checked():
    state = TextIndex().fit(ANIMALS).__getstate__()
    fields = state["fitted"]
    assert fields["edition"] == StemmingTokenizer().transform([]).settings["edition"]
    with pytest.warns(UserWarning, match="TextIndex was saved with the stemmer"):
        TextIndex().__setstate__({**state, "fitted": {**fields, "stemmer_version": "0.1"}})
    for rows in fields["postings"]["rows"] + 1, fields["postings"]["rows"] * 0:
        damaged = {**fields, "postings": {**fields["postings"], "rows": rows}}
        with pytest.raises(ValueError, match="damaged"):
            TextIndex().__setstate__({**state, "fitted": damaged})


def test_adding_one_at_a_time_copies_little(monkeypatch):
    copied, merge = [], Segment.merge

    def counting(segments):
        copied.append(sum(segment.size for segment in segments))
        return merge(segments)

    monkeypatch.setattr(Segment, "merge", counting)
    index, n = TextIndex(), 400
    for i in range(n):
        index.partial_fit([" ".join(f"w{i + j}" for j in range(300))])
        assert index.search(f"w{i + 299}")[1].tolist() == [i]
    assert sum(copied) < 30 * n * 300  # merging all each time would copy each posting 200 times
    for _ in range(200):
        index.search("w1")
    assert len(index._state.searcher(1).segments) == 1


def test_threads_search_while_others_add():
    index = TextIndex()

    def work(thread):
        for i in range(25):
            index.partial_fit([f"owl t{thread}x{i}"] * 2)
            scores, rows = index.search(f"t{thread}x{i}")
            assert rows[0] + 1 == rows[1]
            scores, rows = index.search("owl", k=1000)
            assert rows.tolist() == list(range(len(rows)))
            assert scores == pytest.approx(math.log1p(0.5 / (len(rows) + 0.5)))

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(4)))
    assert index.n_documents_ == 200


def test_snippet():
    index = TextIndex().fit(ANIMALS)
    document = (
        "Owls, owls and owls. " + "Filler text. " * 20 + "A <fox> & an owl met. " + "End. " * 9
    )
    snippet = index.snippet("the foxes and owls", document, width=30)
    assert str(snippet) == "A <fox> & an owl met."
    assert snippet.html == "A &lt;<mark>fox</mark>&gt; &amp; an <mark>owl</mark> met."
    assert snippet.html in snippet._repr_html_()
    assert str(index.snippet("zebra", document, width=12)) == "Owls, owls"
    assert index.snippet("to be", b"Not to be").html == "Not <mark>to</mark> <mark>be</mark>"
    assert index.snippet("北京大学", "在北京大学学习").html == "在<mark>北京大学学</mark>习"
    assert str(index.snippet("", None)) == ""


@given(
    phrases, st.lists(st.sampled_from([*WORDS, " ", "\n", ", "])).map("".join), st.integers(1, 30)
)
def test_a_snippet_is_a_piece_of_the_document(query, document, width):
    index = TextIndex().fit([document])
    snippet = index.snippet(query, document, width)
    assert len(snippet.text) <= width
    assert document.startswith(snippet.text, snippet.start)
    assert bool(snippet.marks) == bool(len(index.search(query)[1]))
