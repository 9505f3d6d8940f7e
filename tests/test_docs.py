"""The manual, the README and the notebooks run as written."""

import doctest
import importlib
import pkgutil
import re
import subprocess
import sys

import nbformat
import pandas as pd
import pytest
from helpers import ROOT, may_empty, run_python
from matplotlib import pyplot as plt
from nbclient import NotebookClient

import sk_somtext
from sk_somtext.datasets import load_everyday_texts

SAMPLE = re.compile(r"^```(python|pycon)\n(.*?)^```", re.MULTILINE | re.DOTALL)
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
SAMPLES = {page.name: found for page in PAGES if (found := SAMPLE.findall(page.read_text("utf-8")))}
NOTEBOOKS = sorted(ROOT.glob("examples/*.ipynb"))

each_notebook = pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
# Jupyter's client leaves sockets and event loops to the garbage collector.
in_jupyter = pytest.mark.filterwarnings("ignore")


@pytest.mark.parametrize("page", SAMPLES)
def test_samples(page, tmp_path):
    scripts, sessions = (
        "\n".join(code for kind, code in SAMPLES[page] if kind == wanted)
        for wanted in ("python", "pycon")
    )
    if scripts:
        run_python(scripts, cwd=tmp_path)
    session = doctest.DocTestParser().get_doctest(sessions, {}, page, None, 0)
    assert not doctest.DocTestRunner().run(session).failed


def test_the_site_builds_without_warnings(tmp_path):
    command = [sys.executable, "-m", "sphinx", "-W", "-q", ROOT / "docs", tmp_path]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    assert "jaccard_distances" in (tmp_path / "api.html").read_text("utf-8")


def test_the_reference_has_a_line_and_a_directive_for_each_public_name():
    page, listed = (ROOT / "docs/api.md").read_text("utf-8"), set()
    for section in page.split("\n## ")[1:]:
        whole = re.search(r"automodule:: (\S+)", section)
        for name in re.findall(r"^\| `(\w+)` \| \w", section, re.MULTILINE):
            assert whole or f":: sk_somtext.{name}\n" in section
            listed.add((whole[1] if whole else "sk_somtext", name))

    modules = [sk_somtext] + [
        importlib.import_module(f"sk_somtext.{module.name}")
        for module in pkgutil.iter_modules(sk_somtext.__path__)
        if not module.name.startswith("_")
    ]
    assert listed == {(m.__name__, name) for m in modules for name in getattr(m, "__all__", ())}


@pytest.mark.parametrize(("language", "topics", "each"), [("english", 10, 20), ("german", 6, 10)])
def test_everyday_texts(language, topics, each):
    docs = load_everyday_texts(language)
    assert len(set(docs.data)) == len(set(docs.names)) == topics * each
    assert len(docs.target_names) == topics
    assert docs.target.tolist() == sorted([*range(topics)] * each)
    assert all(45 <= len(text.split()) <= 70 for text in docs.data)


def test_everyday_texts_name_their_languages():
    with pytest.raises(ValueError, match=r"'french'.*'english', 'german'"):
        load_everyday_texts("french")


def outputs_of(notebook, folder):
    NotebookClient(notebook, timeout=300, resources={"metadata": {"path": folder}}).execute()
    return [output for cell in notebook.cells for output in cell.get("outputs", [])]


@in_jupyter
@each_notebook
def test_notebooks(path, tmp_path, monkeypatch):
    monkeypatch.delenv("MPLBACKEND")
    outputs = outputs_of(nbformat.read(path, 4), tmp_path)
    assert any("image/png" in output.get("data", {}) for output in outputs)
    assert not any("Warning" in output.get("text", "") for output in outputs)


def code_of(path):
    return [cell for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]


def run_cells(cells, source, language="english"):
    """Run cells with the reader's settings, in this process, which is quicker than a kernel."""
    code = "\n".join(cell.source for cell in cells)
    code = code.replace("SOURCE = None", f"SOURCE = {str(source)!r}")
    names = {}
    with pd.option_context("display.max_colwidth", 50):  # which a notebook changes
        exec(code.replace('LANGUAGE = "english"', f"LANGUAGE = {language!r}"), names)
    plt.close("all")
    return names


@each_notebook
def test_notebooks_start_alike_and_store_no_output(path):
    cells = code_of(path)
    assert cells[0].source == code_of(NOTEBOOKS[0])[0].source
    assert not any(cell.outputs for cell in cells)


@each_notebook
@may_empty
@pytest.mark.parametrize("kind", ["folder", "csv"])
@pytest.mark.parametrize("labelled", [True, False], ids=["labelled", "tiny_and_unlabelled"])
def test_notebooks_take_the_readers_documents(path, kind, labelled, tmp_path):
    docs = load_everyday_texts("german")
    topics = [docs.target_names[i] for i in docs.target]
    own = pd.DataFrame({"title": docs.names, "topic": topics, "text": docs.data})
    own = own[:30] if labelled else own[:3][["text"]]
    source = tmp_path / "own"
    if kind == "csv":  # as a spreadsheet saves it, with a mark and a row that has no text
        own.assign(year=2000).reindex([-1, *own.index]).to_csv(source, encoding="utf-8-sig")
    else:
        files = {f"{row.get('topic', '.')}/{i:02}.txt": row.text for i, row in own.iterrows()}
        for name, text in {**files, "empty.txt": "\n", ".hidden/a.txt": "versteckt"}.items():
            (source / name).parent.mkdir(parents=True, exist_ok=True)
            (source / name).write_text(text, "utf-8")

    names = run_cells(code_of(path), source, "german")
    assert names["frame"].text.tolist() == own.text.tolist()
    assert names["frame"].title.notna().all()
    assert names.get("labelled", labelled) == labelled
    if labelled:
        assert names["frame"].topic.tolist() == own.topic.tolist()


@pytest.mark.parametrize("name", [".", "own.csv"])
def test_notebooks_say_what_a_source_lacks(name, tmp_path):
    (tmp_path / "own.csv").write_text("title;text\nOwls;Owls hunt at night\n")
    with pytest.raises(ValueError, match=r"needs \.txt files, or .* column 'text'"):
        run_cells(code_of(NOTEBOOKS[0])[:1], tmp_path / name)


@in_jupyter
def test_progress_in_a_notebook(tmp_path):
    code = "import sk_somtext; sk_somtext.StemmingTokenizer(verbose=True).transform(['a']);"
    shown = str(
        outputs_of(nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(code)]), tmp_path)
    )
    assert "Tokenising" in shown
    assert "Warning" not in shown
