"""The map page, in a real browser, and the quick start that ends in one."""

import io
import os
import random
import runpy
import shutil
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import ROOT
from hypothesis import given
from hypothesis import strategies as st
from playwright.sync_api import expect, sync_playwright
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import FunctionTransformer

from sk_somtext import DocumentMap, SomlibVectorizer, StemmingTokenizer
from sk_somtext.inspection import explain, term_report
from sk_somtext.plot import map_page
from sk_somtext.plot._contents import gather
from sk_somtext.plot._links import checked_link
from sk_somtext.plot._packing import _common_limit, _most_that_fits
from sk_somtext.plot._units import neighbour_distances
from sk_somtext.plot._word_index import word_index
from sk_somtext.text import strip_urls

pytestmark = pytest.mark.filterwarnings("ignore:.*empt")

FOUR = ["owls hunt mice", "the owl sleeps", "stocks rise", "the stock falls"]
PHONE = {"viewport": {"width": 360, "height": 700}, "is_mobile": True, "has_touch": True}


def fitted(documents, shape=(1, 2), **settings):
    vectorizer = SomlibVectorizer(**{"min_df": 1, **settings})
    return make_pipeline(vectorizer, DocumentMap(shape, random_state=0)).fit(documents)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        names = "chromium", "chromium-browser", "google-chrome", playwright.chromium.executable_path
        path = next(filter(None, map(shutil.which, names)), None)
        if path is None:
            (pytest.fail if os.environ.get("REQUIRE_BROWSER") else pytest.skip)("needs Chromium")
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def visit(browser, tmp_path):
    """Open a page or a file. It must ask for nothing more, and report no error."""
    tabs, surprises = [], []

    def visit(page, **options):
        if not isinstance(path := page, Path):
            page.save(path := tmp_path / "map.html")
        tabs.append(tab := browser.new_page(offline=True, **options))
        tab.on("request", lambda r: r.url == path.as_uri() or surprises.append(r.url))
        tab.on("console", lambda message: surprises.append(message.text))
        tab.on("pageerror", lambda error: surprises.append(error))
        tab.goto(path.as_uri())
        for frame in tab.main_frame.child_frames or [tab]:
            frame.wait_for_selector("#query:enabled")
        return tab

    yield visit
    for tab in tabs:
        tab.close()
    assert surprises == []


def listed(tab):
    """Give the titles in the panel, to the end of the list."""
    return tab.evaluate("""() => {
        const more = document.querySelector("#documents + button");
        while (more && !more.hidden) more.click();
        return [...document.querySelectorAll("#documents .title")].map((e) => e.textContent);
    }""")


def found(tab, query):
    tab.fill("#query", query)
    return sorted(map(int, listed(tab)))


@pytest.fixture(scope="module")
def model(texts):
    return fitted(texts, (6, 8), min_df=2)


@pytest.fixture(scope="module")
def page(model, texts, labels):
    return map_page(model, texts, range(len(texts)), labels, max_megabytes=0.25)


def test_a_unit_lists_its_documents_most_typical_first(visit, page, model, texts, labels):
    tab, units = visit(page), model.predict(texts)
    unit = np.bincount(units).argmax()
    members = (units == unit).nonzero()[0]
    members = members[model.transform(texts)[members, unit].argsort(kind="stable")]
    tab.click(f"#unit-{unit}")
    assert listed(tab) == list(map(str, members))
    assert tab.inner_text(".words button") == tab.inner_text(f"#unit-{unit} b")
    n = max(Counter(labels[members]).values())
    share = f"{int(100 * n / len(members) + 0.5)}%"
    assert tab.text_content(f"#unit-{unit} small") == f"{share} of {len(members)}"
    assert tab.inner_text(".shares span").endswith(share)
    tab.click("#documents button")
    assert tab.text_content(".text").startswith(texts[members[0]][:100])
    tab.click("text=← Back")
    assert listed(tab) == list(map(str, members))


def test_any_form_finds_its_term_beyond_the_excerpt(visit, page, texts):
    assert len(page.html.encode()) < 250_000
    assert page.n_listed == len(texts)
    tab, tokenizer = visit(page), StemmingTokenizer()
    assert f"first {page.text_limit:,} characters" in tab.inner_text("#left-out")
    held = [set(terms) for terms in tokenizer.transform(texts)]
    words = sorted({word for text in texts for word in text.split() if word.isalpha()})
    for query in [*random.Random(0).sample(words, 10), "the", '"Matrices," (sparse)']:
        terms = set(tokenizer.transform([query])[0])
        assert found(tab, query) == [row for row, has in enumerate(held) if terms <= has], query
    late = [row for row in found(tab, "pyplot") if "pyplot" not in texts[row][: page.text_limit]]
    tab.locator("#documents").get_by_text(str(late[0]), exact=True).first.click()
    assert "Your words come later" in tab.inner_text("#panel")


def test_matches_show_on_the_map(visit, page, model, texts):
    tab = visit(page)
    counts = np.bincount(model.predict(texts)[found(tab, "filters")], minlength=48)
    captions = tab.locator(".unit small").all_text_contents()
    assert [int(caption.split()[0]) if caption else 0 for caption in captions] == counts.tolist()
    tab.click(f"#unit-{counts.argmax()}")
    assert len(listed(tab)) == counts.max()
    assert found(tab, "filters qqqq") == []
    assert "Not found: qqqq" in tab.inner_text("#panel")


@pytest.mark.parametrize(
    ("language", "documents", "queries"),
    [
        (
            "en",
            ["The U.K. babies 😍", "a baby's C++ café", "don’t e-mail 3.14", "C and co"],
            {"BABY": [0, 1], "bab": [0, 1], "bab ": [], "cafe": [1], "don't": [2], "e-mail": [2],
             "(3.14)": [2], "U.K.": [0], "uk": [0], "the": [0], "c++,": [1],
             "c": [3], "babies😍": [0], "(c++/café)": [1], "babies \ufe0f": [0, 1], "co's": [3]},
        ),
        (
            "de",
            ["Die Häuser der Straße", "Ein Haus", "Große Bäume", "Der Baum"],
            {"häuser": [0, 1], "STRASSE": [0], "Ba\u0308ume": [2, 3]},
        ),
        (
            "zh",
            ["北京大学招生", "北京的天气", "大学生买iPhone手机", "南京大桥"],
            {"北京": [0, 1], "北京大学": [0], "京": [0, 1, 3], "iphone手机": [2], "北京，天气": [1],
             "上海": []},
        ),
        (
            "ar",
            ["قرأت الكتاب", "كِتَابٌ جديد", "مطعم جميل", "المطعم قريب"],
            {"الكتاب": [0, 1], "كتاب": [0, 1], "مَطعم": [2, 3]},
        ),
        ("tr", ["IŞIK var", "ışık yok", "İzmir güzel", "deniz"], {"IŞIK": [0, 1], "İZMİR": [2]}),
    ],
    ids=["en", "de", "zh", "ar", "tr"],
)  # fmt: skip
def test_search_in_any_script(visit, language, documents, queries):
    model = fitted(documents, language=language, stop_words=language)
    tab = visit(map_page(model, documents, range(4)))
    assert {query: found(tab, query) for query in queries} == queries
    found(tab, next(iter(queries)))
    assert tab.locator("#documents mark").count() == 2
    direction = tab.locator(".snippet").first.evaluate("e => getComputedStyle(e).direction")
    assert direction == ("rtl" if language == "ar" else "ltr")


@pytest.mark.parametrize(
    ("language", "written", "typed"),
    [
        ("en", "John's dog", ["john dog", "JOHN’S"]),
        ("fr", "l'armée, qu'il voit", ["l'armée", "«D’armée»,", "qu'il", "armee", "l'arm"]),
        ("fr", "le chef-d'œuvre", ["chef-d'œuvre"]),
        ("en", "AT&T-owned 1.5-fold 1,000-fold", ["AT&T-owned", "1.5-fold", "(1,000-fold)"]),
        ("tr", "3,5'ten", ["3,5'ten"]),
        ("it", "dell'arte", ["dell'arte", "l'arte"]),
        ("ca", "l'aigua, porta'l", ["l'aigua", "porta'l"]),
        ("tr", "İstanbul'da 2023'te", ["İstanbul'da", "2023'te", "istanbul'dan"]),
        ("ga", "ár n-athair", ["n-athair", "nAthair", "d'athair"]),
        ("fa", "كتاب علي ۱۴۰۲", ["کتاب", "علی", "1402"]),
        ("ar", "الجامعة مستشفى ١٢٣", ["الجامعه", "مستشفي", "123"]),
        ("he", 'צה"ל', ["צה״ל", "צהל"]),
    ],
)
def test_a_query_is_read_as_the_documents_were(visit, language, written, typed):
    documents = [written, *FOUR[1:]]
    tab = visit(map_page(fitted(documents, language=language), documents, range(4)))
    assert {query: found(tab, query) for query in typed} == {query: [0] for query in typed}


def test_every_column_of_text_is_shown_once(visit):
    frame = pd.DataFrame({"title": ["Night", "Day", "Bulls", "Bears"], "text": FOUR})
    columns = make_column_transformer(
        (SomlibVectorizer(), "title"),
        (SomlibVectorizer(preprocessor=lambda text: text.replace("mice", "")), "text"),
        (SomlibVectorizer(analyzer="char"), "text"),
    )
    model = make_pipeline(columns, DocumentMap((1, 2))).fit(frame)
    assert gather(model, frame, None, None, None).texts[0] == "Night\n\nowls hunt"
    assert found(visit(map_page(model, frame, range(4))), "bulls stock") == [2]


def test_a_column_is_shown_as_its_first_branch_cleans_it():
    documents = pd.Series([f"{text} bob@example.org" for text in FOUR])
    clean = FunctionTransformer(lambda column: column.map(strip_urls))
    union = make_union(make_pipeline(clean, SomlibVectorizer()), SomlibVectorizer(analyzer="char"))
    model = make_pipeline(union, DocumentMap((1, 2))).fit(documents)
    assert gather(model, documents, None, None, None).texts == FOUR


def test_what_another_package_removes_is_not_in_the_page():
    documents = [f"{text} bob@example.org" for text in FOUR]
    model = make_pipeline(TfidfVectorizer(preprocessor=strip_urls), DocumentMap((1, 2)))
    assert gather(model.fit(documents), documents, None, None, None).texts == FOUR
    assert "example" not in explain(model[0], documents[0]).to_html()


@pytest.mark.parametrize("vectorizer", [SomlibVectorizer(), TfidfVectorizer(input="file")])
def test_files_that_close_as_the_next_opens(vectorizer):
    def files():
        for text in FOUR:
            with io.BytesIO(text.encode()) as file:
                yield file

    model = make_pipeline(vectorizer, DocumentMap((1, 2))).fit(files())
    assert gather(model, files(), None, None, None).texts == FOUR
    assert len(term_report(make_union(model[0], model[0]), files()))


def test_tags_are_no_classes():
    with pytest.raises(TypeError, match="one class, such as a str"):
        map_page(fitted(FOUR), FOUR, classes=[["a", "b"]] * 4)


def test_shadings(visit, page, model, texts, labels):
    tab, units = visit(page), model.predict(texts)

    def darkness():
        return tab.locator(".unit").evaluate_all("""(cells) => cells.map((cell) => {
            const rgb = getComputedStyle(cell).backgroundColor.match(/srgb (.+) (.+) ([^)]+)/);
            return rgb ? 3 - rgb[1] - rgb[2] - rgb[3] : 0;
        })""")

    sizes = np.bincount(units, minlength=48)
    tab.click("#class-3")
    shares = np.bincount(units, labels == 3, 48) / np.maximum(sizes, 1)
    assert np.corrcoef(darkness(), shares)[0, 1] > 0.999
    tab.select_option("#shade", "size")
    assert np.corrcoef(darkness(), np.sqrt(sizes))[0, 1] > 0.99
    tab.select_option("#shade", "distance")
    assert np.corrcoef(darkness(), neighbour_distances(model[-1]).ravel())[0, 1] > 0.999


def test_the_keyboard_alone(visit, page, model, texts):
    tab = visit(page)
    for key in ["Tab"] * 3 + ["ArrowRight"] * 9 + ["ArrowDown"] * 9 + ["Enter", "+", "+"]:
        tab.keyboard.press(key)
    assert tab.get_attribute("[aria-selected=true]", "id") == "unit-47"
    assert sorted(map(int, listed(tab))) == (model.predict(texts) == 47).nonzero()[0].tolist()
    expect(tab.locator("#unit-47")).to_be_in_viewport(ratio=0.95)
    expect(tab.locator("#unit-0")).not_to_be_in_viewport()
    tab.keyboard.press("0")
    expect(tab.locator("#unit-0")).to_be_in_viewport()
    tab.keyboard.type("/fourier\n")
    for key in ["Tab"] * 4 + ["Enter"]:  # past the three units with the most
        tab.keyboard.press(key)
    expect(tab.locator(".text")).to_be_visible()
    for _ in range(2):
        tab.keyboard.press("Escape")
    assert tab.input_value("#query") == ""


def test_the_wheel_zooms_and_a_drag_pans(visit, page):
    tab = visit(page)
    cell = tab.locator("#unit-19")
    before = cell.bounding_box()
    tab.mouse.move(round(before["x"]), round(before["y"]))
    tab.mouse.wheel(0, -150)
    expect(tab.locator("#view")).not_to_have_js_property("scrollLeft", 0)
    zoomed = cell.bounding_box()
    assert zoomed["width"] == pytest.approx(1.5 * before["width"], abs=2)
    assert zoomed["x"] == pytest.approx(before["x"], abs=2)
    tab.mouse.down()
    tab.mouse.move(round(before["x"]) + 60, round(before["y"]), steps=3)
    tab.mouse.up()
    assert cell.bounding_box()["x"] == pytest.approx(zoomed["x"] + 60, abs=2)
    assert tab.locator("[aria-selected=true]").count() == 0


def test_on_a_phone(visit, texts):
    tab = visit(map_page(fitted(texts, (15, 15), min_df=3), texts), **PHONE)
    assert tab.evaluate("document.documentElement.scrollWidth") == 360
    assert tab.locator(".region").count() > 10
    touch = tab.context.new_cdp_session(tab)
    for kind, spread in [
        ("touchStart", 20),
        ("touchMove", 50),
        ("touchMove", 100),
        ("touchEnd", 0),
    ]:
        points = [{"x": 180 + side * spread, "y": 250, "id": side + 1} for side in (-1, 1)]
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points * bool(spread)})
    expect(tab.locator(".region")).to_have_count(0)
    tab.tap("#panel li button")
    expect(tab.locator("[aria-selected=true] b").first).to_be_in_viewport()
    tab.tap("#documents button")
    assert tab.locator("#panel").bounding_box()["height"] > 500


def test_all_that_users_give_stays_text(visit):
    markup = "</script></title><!--<img src=x>$style&amp;\"'"
    documents = [f"{markup} {text} \0\udc80" for text in FOUR]
    link = 'notes/a"><img src=x>.txt'
    model = fitted(
        [f"{markup} {text}" for text in FOUR], tokenizer=str.split, max_df=1.0, idf="smooth"
    )
    tab = visit(map_page(model, documents, [markup] * 4, [markup] * 4, [link] * 4, heading=markup))
    assert tab.title() == tab.text_content("h1") == tab.text_content("#class-0") == markup
    tab.fill("#query", "(.*[ script")
    tab.click("#documents button")
    assert tab.text_content("#panel h2") == markup
    assert tab.text_content(".text").startswith(markup)
    assert tab.get_attribute("#panel a", "href") == link
    assert tab.locator("img").count() == 0


def test_two_pages_in_a_notebook_keep_apart(visit, tmp_path):
    pages = [map_page(fitted(FOUR), FOUR, range(start, start + 4)) for start in (0, 10)]
    notebook = tmp_path / "notebook.html"
    frames = "".join(page._repr_html_() for page in pages)
    notebook.write_text(f'<meta charset="utf-8"><h1>Notes</h1>{frames}', "utf-8")
    tab = visit(notebook)
    first, second = tab.main_frame.child_frames
    assert found(first, "owl") == [0, 1]
    assert found(second, "stock") == [12, 13]
    assert sorted(listed(first)) == ["0", "1"]
    expect(tab.locator("h1")).to_have_css("font-size", "32px")


def test_a_collection_too_large_keeps_the_most_typical(visit, model, texts):
    page = map_page(model, texts, range(len(texts)), max_megabytes=0.1)
    assert 90_000 < len(page.html.encode()) < 100_000
    tab, units = visit(page), model.predict(texts)
    assert f"{page.n_listed} of the {len(texts)} documents" in tab.inner_text("#left-out")
    unit = np.bincount(units).argmax()
    tab.click(f"#unit-{unit}")
    members = (units == unit).nonzero()[0]
    members = members[model.transform(texts)[members, unit].argsort(kind="stable")]
    assert 0 < len(shown := listed(tab)) < len(members)
    assert shown == list(map(str, members[: len(shown)]))
    tab.fill("#query", "array")
    assert f"Only the {page.n_listed} listed" in tab.inner_text("#panel")


def test_documents_off_the_map_can_be_read(visit):
    tab = visit(map_page(fitted(FOUR), [*FOUR, None, "zebras graze"], classes=[1] * 5 + [None]))
    assert tab.locator("#left-out").count() == 0
    assert tab.locator("#legend button").all_inner_texts() == ["1", "(no class)"]
    tab.click("text=2 documents not on the map")
    assert listed(tab) == ["Document 4", "zebras graze"]


class Pipe(io.BytesIO):
    def seekable(self):
        return False


@pytest.mark.parametrize(
    "kind", ["files", "pipes", "tokens", "frame", "scikit-learn", "characters", "preprocessed"]
)
def test_other_models_and_documents(visit, tmp_path, kind):
    documents, titles, model = FOUR, FOUR[2:], None
    if kind == "files":
        documents, titles = [tmp_path / f"{i}.txt" for i in range(4)], ["2.txt", "3.txt"]
        for path, text in zip(documents, FOUR, strict=True):
            path.write_text(text)
    elif kind == "pipes":
        model, documents = fitted(FOUR), [Pipe(text.encode()) for text in FOUR]
    elif kind == "frame":
        documents = pd.DataFrame({"size": 1, "text": FOUR}, index=[9, 8, 7, 6])
        columns = make_column_transformer((SomlibVectorizer(), "text"))
        model = make_pipeline(columns, DocumentMap((1, 2))).fit(documents)
    elif kind == "scikit-learn":
        model, titles = make_pipeline(TfidfVectorizer(), DocumentMap((1, 2))).fit(FOUR), FOUR[3:]
    elif kind == "tokens":
        documents, titles = StemmingTokenizer().transform(FOUR), ["stock rise", "the stock fall"]
    elif kind == "characters":
        model = fitted(FOUR, analyzer="char_wb", ngram_range=(3, 3))
    else:
        documents = [f"SECRET{text}" for text in FOUR]
        model = fitted(documents, preprocessor=lambda text: text.removeprefix("SECRET"))
    tab = visit(
        map_page(
            model or fitted(documents),
            iter(documents) if isinstance(documents, list) else documents,
        )
    )
    tab.fill("#query", "stock")
    assert sorted(listed(tab)) == titles


@pytest.mark.parametrize(
    "link", ["javascript:f()", " JavaScript:f()", "java\nscript:f()", "\1javascript:", "data:,a"]
)
def test_a_link_that_runs_is_refused(link):
    with pytest.raises(ValueError, match=r"position 2.*refused"):
        map_page(fitted(FOUR), FOUR, links=[None, "a.txt", link, ""])


def test_links_that_lead_somewhere_are_kept(tmp_path):
    for link in ["https://example.org/?a=javascript:", "../a b.txt", "#a", "mailto:a@example.org"]:
        assert checked_link(link, 0) == link
    assert checked_link(tmp_path / "a#b", 0) == f"{tmp_path.as_uri()}/a%23b"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"titles": ["a"]}, "1 titles for 4"),
        ({"classes": "abcd"}, "single string"),
        ({"links": [1, 2, 3, 4]}, "type int"),
        ({"max_megabytes": 0}, "max_megabytes"),
        ({"documents": [" ".join(map(hex, range(0, 10**9, 9973)))], "max_megabytes": 0.1}, "Raise"),
        ({"model": SomlibVectorizer()}, "DocumentMap"),
    ],
)
def test_bad_arguments(arguments, message):
    with pytest.raises(ValueError, match=message):
        map_page(**{"model": fitted(FOUR), "documents": FOUR, **arguments})


def test_too_many_units():
    with pytest.raises(ValueError, match="10,000 units"):
        map_page(fitted(FOUR, (100, 101)), FOUR)


@given(
    st.lists(st.tuples(st.sampled_from(["", "owl", "Owls fox", "fox"]), st.sampled_from([1, 127])))
)
def test_the_index_against_plain_sets(runs):
    texts = [""] + [text for text, n in runs[:6] for _ in range(n)]
    words, postings = word_index(StemmingTokenizer(), texts)
    lists, row, gap, shift = [[]], -1, 0, 0
    for byte in postings:
        gap, shift = gap | (byte & 127) << shift, shift + 7
        if byte == 0:
            lists.append([])
        elif byte < 128:
            lists[-1].append(row := (row if lists[-1] else -1) + gap)
        if byte < 128:
            gap = shift = 0
    expected = {
        term: [i for i, t in enumerate(texts) if term in t.lower()] for term in ("fox", "owl")
    }
    read = dict(zip([line[:3] for line in words.decode().splitlines()], lists[:-1], strict=True))
    assert read == {term: rows for term, rows in expected.items() if rows}


@given(st.lists(st.integers(0, 30), min_size=1), st.integers(0, 300))
def test_the_limit_on_texts_is_the_greatest_that_fits(sizes, total):
    sizes = np.sort(sizes)
    plain = max(n for n in range(sizes[-1] + 1) if np.minimum(sizes, n).sum() <= total)
    assert min(_common_limit(sizes, total), sizes[-1]) == plain


@given(st.lists(st.sampled_from([1, 5, 900]), max_size=99), st.integers(1, 99), st.integers(1, 999))
def test_what_is_packed_fits_and_is_nearly_the_most(sizes, start, room):
    n, _ = _most_that_fits(lambda n: {"": "x" * sum(sizes[:n])}, start, len(sizes), room)
    assert sum(sizes[:n]) <= room
    assert n == len(sizes) or sum(sizes[: n + 2]) > 0.97 * room


@pytest.fixture
def quickstart(tmp_path, monkeypatch, capsys):
    def run(*arguments):
        monkeypatch.chdir(tmp_path)
        monkeypatch.setattr(sys, "argv", ["quickstart.py", *arguments])
        runpy.run_path(str(ROOT / "examples" / "quickstart.py"), run_name="__main__")
        return capsys.readouterr().out

    return run


def test_quickstart_on_its_own_collection(quickstart, tmp_path):
    assert "terms before pruning" in quickstart()
    assert (tmp_path / "map.html").stat().st_size > 50_000


def test_quickstart_on_a_folder(quickstart, visit, tmp_path):
    for name, text in {
        "birds/a #1.txt": "owls hunt if a<b",
        "birds/deep/b.MD": "# Owls sleep",
        "money/c.html": "<style>p {color: red}</style><p>stocks&nbsp;rise",
        "d.txt": "stocks fall",
        ".hidden/e.txt": "owls",
        "f.csv": "owls",
    }.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    map_page(fitted(FOUR), FOUR).save(tmp_path / "map.html")  # as from an earlier run
    assert quickstart(".").startswith("4 documents, 11 words")
    tab = visit(tmp_path / "map.html")
    assert tab.locator("#legend button").all_inner_texts() == ["birds", "money", "(no class)"]
    tab.fill("#query", "hunt")
    tab.click("#documents button")
    with tab.expect_popup() as opened:
        tab.click("text=Open the original")
    assert opened.value.inner_text("body") == "owls hunt if a<b"


def test_quickstart_on_tiny_folders(quickstart, tmp_path):
    with pytest.raises(SystemExit, match=r"No \.txt"):
        quickstart(".")
    (tmp_path / "a.txt").write_text("owls hunt")
    assert "owl 0.71" in quickstart(".")
    (tmp_path / "map.html").write_text("mine")
    with pytest.raises(SystemExit, match="--page"):
        quickstart(".")
    assert (tmp_path / "map.html").read_text() == "mine"


def test_quickstart_follows_links_and_names_what_it_cannot_read(quickstart, tmp_path):
    with pytest.raises(SystemExit, match="notes is no folder"):
        quickstart("notes")
    for name in ("notes/a.txt", "notes/b.txt", "elsewhere/c.txt"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("café owls", "cp1252")
    (tmp_path / "notes/linked").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "notes/circle").symlink_to(tmp_path / "notes")
    with pytest.raises(SystemExit, match=r"a\.txt cannot be read as utf-8.*--encoding"):
        quickstart("notes")
    assert quickstart("notes", "--encoding", "cp1252").startswith("3 documents, 6 words")
    assert quickstart("notes", "--encoding", "cp1252", "--pattern", "linked/**/*").startswith("1 d")
