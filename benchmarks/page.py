"""The map page: its size, what it leaves out, and how soon it opens and answers.

python benchmarks/page.py CORPORA measures, and python benchmarks/page.py --picture draws
docs/images/page.png. Both need Chromium.
"""

import re
import shutil
import statistics
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from harness import corpora_folder, duration, heading, records, row
from playwright.sync_api import sync_playwright
from sklearn.pipeline import make_pipeline

from sk_somtext import DocumentMap, SomlibVectorizer
from sk_somtext.datasets import load_everyday_texts
from sk_somtext.plot import map_page

COLLECTIONS = {
    "20ng": ("en", "orbits"),
    "de_10kgnad_test": ("de", "Flüchtlingen"),
    "zh_thucnews_titles": ("zh", "北京大学"),
    "tweets100k": ("en", "pizza"),
    "imdb100k": ("en", "zombies"),
}
# The milliseconds from the start of loading until the search box works and all is painted.
WHEN_READY = """window.ready = new Promise((done) => {
    const look = () => document.querySelector("#query:enabled")
        ? requestAnimationFrame(() => setTimeout(() => done(performance.now())))
        : setTimeout(look, 5);
    look();
})"""
SEARCH = """(query) => new Promise((done) => {
    const [box, start] = [document.getElementById("query"), performance.now()];
    box.value = query;
    box.dispatchEvent(new Event("input"));
    requestAnimationFrame(() => setTimeout(() => done(performance.now() - start)));
})"""


@contextmanager
def opened(path, **options):
    with sync_playwright() as playwright:
        installed = shutil.which("chromium") or shutil.which("google-chrome")
        browser = playwright.chromium.launch(executable_path=installed)
        tab = browser.new_page(**{"viewport": {"width": 1440, "height": 860}, **options})
        tab.add_init_script(WHEN_READY)
        tab.goto(path.as_uri())
        tab.evaluate("ready")
        yield tab
        browser.close()


def fitted(texts, shape, language, **options):
    vectorizer = SomlibVectorizer(language, stop_words=language, dtype=np.float32, **options)
    return make_pipeline(vectorizer, DocumentMap(shape, random_state=0)).fit(texts)


def measure(folder, path):
    columns = "Listed", "Texts cut at", "MB", "Making", "Opening", "First search"
    heading("The map page, 20 x 20; in the browser, the median of five", "Collection", *columns)
    for name, (language, query) in COLLECTIONS.items():
        documents = records(folder, name)
        texts, classes = ([d.get(key) for d in documents] for key in ("text", "label"))
        subjects = [re.search("^Subject: (.*)", text, re.MULTILINE) for text in texts]
        titles = [subject and subject[1] for subject in subjects]
        model = fitted(texts, (20, 20), language)
        start = time.perf_counter()
        page = map_page(model, texts, titles, classes)
        page.save(path)
        making, times = time.perf_counter() - start, []
        for _ in range(5):
            with opened(path) as tab:
                times.append((tab.evaluate("ready") / 1000, tab.evaluate(SEARCH, query) / 1000))
        medians = map(statistics.median, zip(*times, strict=True))
        listed, size = f"{page.n_listed:,} of {len(texts):,}", f"{path.stat().st_size / 1e6:.2f}"
        row(name, listed, page.text_limit or "whole", size, *map(duration, (making, *medians)))


def draw(path):
    docs = load_everyday_texts()
    model = fitted(docs.data, (5, 7), "en")
    classes = [docs.target_names[label] for label in docs.target]
    map_page(model, docs.data, docs.names, classes, heading="Everyday texts").save(path)
    (unit,) = model.predict(["Knead the dough and bake the bread"])
    with opened(path, viewport={"width": 1280, "height": 680}) as tab:
        tab.click(f"#unit-{unit}")
        tab.mouse.move(0, 0)
        tab.screenshot(path=Path(__file__).parent.parent / "docs" / "images" / "page.png")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        if sys.argv[1:] == ["--picture"]:
            draw(Path(scratch, "map.html"))
        else:
            measure(corpora_folder(), Path(scratch, "map.html"))
