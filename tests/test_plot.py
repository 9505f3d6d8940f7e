import io
import re
import sys
from itertools import combinations
from xml.etree import ElementTree

import matplotlib
import matplotlib.pyplot as plt
import numpy as np
import pytest
from helpers import may_empty
from matplotlib import font_manager
from sklearn.experimental import enable_halving_search_cv  # noqa: F401
from sklearn.model_selection import GridSearchCV, HalvingGridSearchCV
from sklearn.naive_bayes import ComplementNB
from sklearn.pipeline import make_pipeline

from sk_somtext import DocumentMap, SomlibVectorizer
from sk_somtext.inspection import top_terms
from sk_somtext.metrics import cosine_distances
from sk_somtext.plot import (
    _lettering,
    plot_map,
    plot_pruning,
    plot_threshold_search,
    plot_top_terms,
)
from sk_somtext.plot._units import neighbour_distances


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


def words_on(ax):
    """Draw, require that no two texts overlap, and give them."""
    ax.figure.savefig(io.BytesIO(), format="raw")
    boxes = [text.get_window_extent().padded(-1) for text in ax.texts]
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))
    assert ax.get_title()
    assert ax.get_xlabel()
    return [text.get_text() for text in ax.texts]


def test_pruning(texts):
    _, given = plt.subplots()
    ax = plot_pruning(SomlibVectorizer(min_df=3, max_features=500).fit(texts), texts, ax=given)
    assert ax is given
    assert (ax.get_xscale(), ax.get_yscale()) == ("log", "log")
    assert "min_df: 3" in words_on(ax)
    assert len(ax.texts) > 8
    assert "kept (500)" in [text.get_text() for text in ax.get_legend().get_texts()]


def test_pruning_shows_the_bound_that_auto_chose(texts):
    model = SomlibVectorizer().fit(texts)
    assert model.min_df_ == 1
    assert "min_df: 1" in words_on(plot_pruning(model, texts))


def test_a_search_may_hold_auto(texts, labels):
    grid = {"somlibvectorizer__min_df": ["auto", 2]}
    search = GridSearchCV(make_pipeline(SomlibVectorizer(), ComplementNB()), grid, cv=2)
    ax = plot_threshold_search(search.fit(texts, labels))
    assert [label.get_text() for label in ax.get_yticklabels()] == ["2", "auto"]


@may_empty
@pytest.mark.parametrize("kind", [GridSearchCV, HalvingGridSearchCV])
def test_threshold_search(texts, labels, kind):
    grid = {
        "somlibvectorizer__min_df": [1, 2],
        "somlibvectorizer__max_df": [1.0, 0.3],
        "complementnb__alpha": [0.1, 1] if kind is GridSearchCV else [1],
    }
    seed = {} if kind is GridSearchCV else {"random_state": 0, "min_resources": 70}
    search = kind(make_pipeline(SomlibVectorizer(), ComplementNB()), grid, cv=2, **seed)
    ax = plot_threshold_search(search.fit(texts, labels))
    assert len(words_on(ax)) == 4
    assert ("out in round 1" in words_on(ax)) == (kind is HalvingGridSearchCV)
    low, high = (search.best_params_[f"somlibvectorizer__{name}_df"] for name in ("min", "max"))
    cell = ([0.3, 1.0].index(high), low - 1)
    assert tuple(ax.patches[0].get_center()) == cell
    assert {t.get_position(): t.get_text() for t in ax.texts}[cell] == f"{search.best_score_:.3f}"


@pytest.mark.filterwarnings("ignore")
def test_a_search_of_one_threshold_with_failed_fits(texts, labels):
    grid = {"somlibvectorizer__min_df": [1, 1.0]}
    search = GridSearchCV(make_pipeline(SomlibVectorizer(), ComplementNB()), grid, cv=2)
    ax = plot_threshold_search(search.fit(texts, labels))
    assert "failed" in words_on(ax)
    assert [label.get_text() for label in ax.get_yticklabels()] == ["1.0", "1"]


def test_top_terms(texts, labels):
    table = top_terms(SomlibVectorizer().fit(texts), texts, labels)
    assert len(words_on(plot_top_terms(table))) == len(table)


@pytest.mark.parametrize("by_class", [False, True])
def test_a_large_map_is_legible(scipy_docs, by_class):
    model = make_pipeline(SomlibVectorizer(), DocumentMap((10, 15), random_state=0))
    ax = plot_map(
        model.fit(scipy_docs.data), scipy_docs.data, scipy_docs.target if by_class else None
    )
    counts = [int(n[1]) for word in words_on(ax) if (n := re.search(r"(?:^\(|% of )(\d+)", word))]
    assert sum(counts) == len(scipy_docs.data)
    assert min(text.get_fontsize() for text in ax.texts) > 5


def test_a_mixed_unit_shows_its_mix():
    documents = ["owls hunt"] * 4 + ["stocks rise"] * 4 + [""]
    model = make_pipeline(SomlibVectorizer(min_df=1), DocumentMap((1, 2))).fit(documents[:-1])
    ax = plot_map(model, documents, [*"aaaa", *"abac", "b"])
    pure, mixed = model.predict(documents[3:5])
    captions = {text.get_position()[0]: text.get_text() for text in ax.texts}
    assert captions == {pure: "100% of 4", mixed: "50% of 4"}
    cells, bars = ax.collections
    strengths = 1 - cells.get_array().reshape(2, 3)
    np.testing.assert_allclose(strengths[mixed], strengths[pure] / 2)
    boxes = [path.get_extents() for path in bars.get_paths()]
    widths = [box.width for box in boxes if round(box.x0 + box.width / 2) == mixed]
    np.testing.assert_allclose(np.divide(widths, sum(widths)), [0.5, 0.25, 0.25])


def test_distances_to_neighbours():
    som = DocumentMap((2, 3), random_state=0).fit(np.random.default_rng(0).random((30, 5)))
    distances = cosine_distances(som.cluster_centers_)
    expected = [distances[0, [1, 3]].mean(), distances[1, [0, 2, 4]].mean()]
    np.testing.assert_allclose(neighbour_distances(som)[0, :2], expected)


def test_dollars_are_no_mathtext():
    documents, classes = [r"$\no$", r"$\no$", r"$\nor$", r"$\nor$"], [r"$\a$"] * 2 + ["_b"] * 2
    model = make_pipeline(SomlibVectorizer(tokenizer=str.split, min_df=1), DocumentMap((1, 2)))
    model.fit(documents)
    assert any("$" in word for word in words_on(plot_pruning(model, documents)))
    assert r"$\no$" in words_on(plot_top_terms(top_terms(model, documents, classes)))
    ax = plot_map(model, documents, classes)
    assert r"$\no$" in words_on(ax)
    assert [text.get_text() for text in ax.get_legend().get_texts()] == [r"$\a$", "_b"]


@pytest.mark.parametrize("odd", ["\0", "\x1b\x7f\x9f\uffff", "\udc80"], ids=ascii)
def test_unprintable_characters_give_valid_files(odd):
    documents = classes = [f"a{odd}"] * 2 + [f"b{odd}"] * 2
    model = make_pipeline(SomlibVectorizer(tokenizer=str.split, min_df=1), DocumentMap((1, 2)))
    model.fit(documents)
    search = GridSearchCV(
        make_pipeline(SomlibVectorizer(), ComplementNB()),
        {"somlibvectorizer__min_df": [1]},
        scoring={f"a{odd}": "accuracy"},
        refit=False,
        cv=2,
    ).fit(["owl", "fox"] * 4, [0, 1] * 4)
    pictures = (
        plot_map(model, documents, classes),
        plot_pruning(model, documents),
        plot_top_terms(top_terms(model, documents, classes)),
        plot_threshold_search(search),
    )
    of_classes = plot_map(
        make_pipeline(SomlibVectorizer(), DocumentMap((1, 2))).fit([*"xxyy"]), [*"xxyy"], classes
    )
    for ax in (*pictures, of_classes):
        with plt.rc_context({"svg.fonttype": "none"}):
            ax.figure.savefig(file := io.BytesIO(), format="svg")
        assert re.search("[ab]\ufffd", "".join(ElementTree.fromstring(file.getvalue()).itertext()))


@pytest.fixture
def own_fonts(monkeypatch):
    """Hide the machine's fonts, so that only matplotlib's own are found."""
    manager = font_manager.fontManager
    own = [font for font in manager.ttflist if font.fname.startswith(matplotlib.get_data_path())]
    monkeypatch.setattr(manager, "ttflist", own)
    _lettering._installed_family.cache_clear()
    yield
    _lettering._installed_family.cache_clear()


@pytest.mark.usefixtures("own_fonts")
@pytest.mark.parametrize("weight", ["normal", "bold"])
def test_signs_that_the_font_lacks_are_not_drawn_as_boxes(weight):
    # Only the regular face of STIX has the bullet, and no font has the emoji.
    documents = ["⦿", "⦿", "🦩", "🦩", "été", "été"]
    model = make_pipeline(SomlibVectorizer(tokenizer=str.split), DocumentMap((1, 3))).fit(documents)
    with matplotlib.rc_context({"font.weight": weight}):
        ax = plot_map(model, documents, documents)
        assert {"⦿", "U+1F9A9"} <= set(words_on(ax))  # a missing glyph would warn
    weights = {text.get_text(): text.get_fontweight() for text in ax.texts}
    assert (weights["⦿"], weights["été"]) == ("normal", "bold")


def test_matplotlib_is_an_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib.pyplot", None)
    with pytest.raises(ImportError, match=r"sk_somtext\[notebook\]"):
        plot_top_terms(None)
