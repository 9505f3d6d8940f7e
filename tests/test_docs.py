"""The manual, the README and the notebooks run as written."""

import doctest
import re
import subprocess
import sys

import nbformat
import pytest
from helpers import ROOT, run_python
from nbclient import NotebookClient

SAMPLE = re.compile(r"^```(python|pycon)\n(.*?)^```", re.MULTILINE | re.DOTALL)
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
SAMPLES = {page.name: found for page in PAGES if (found := SAMPLE.findall(page.read_text("utf-8")))}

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


def outputs_of(notebook, folder):
    NotebookClient(notebook, timeout=300, resources={"metadata": {"path": folder}}).execute()
    return [output for cell in notebook.cells for output in cell.get("outputs", [])]


@in_jupyter
@pytest.mark.parametrize("path", sorted(ROOT.glob("examples/*.ipynb")), ids=lambda path: path.stem)
def test_notebooks(path, tmp_path, monkeypatch):
    monkeypatch.delenv("MPLBACKEND")
    outputs = outputs_of(nbformat.read(path, 4), tmp_path)
    assert any("image/png" in output.get("data", {}) for output in outputs)
    assert not any("Warning" in output.get("text", "") for output in outputs)


@in_jupyter
def test_progress_in_a_notebook(tmp_path):
    code = "import sk_somtext; sk_somtext.StemmingTokenizer(verbose=True).transform(['a']);"
    shown = str(
        outputs_of(nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(code)]), tmp_path)
    )
    assert "Tokenising" in shown
    assert "Warning" not in shown
