"""The package as a whole: its examples, its docstrings and its data."""

import doctest
import importlib
import inspect
import pkgutil

import pytest

import sk_somtext

MODULES = [sk_somtext] + [
    importlib.import_module(f"sk_somtext.{module.name}")
    for module in pkgutil.iter_modules(sk_somtext.__path__)
    if not module.name.startswith("_")
]
PUBLIC = {
    name: getattr(module, name)
    for module in MODULES
    for name in getattr(module, "__all__", ())
    if hasattr(getattr(module, name), "__qualname__")
}


@pytest.mark.parametrize("name", PUBLIC)
def test_a_public_name_has_an_example_that_runs(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    example = doctest.DocTestParser().get_doctest(PUBLIC[name].__doc__, {}, name, None, 0)
    result = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE).run(example)
    assert result.attempted
    assert not result.failed


@pytest.mark.parametrize("name", PUBLIC)
def test_a_public_name_shows_its_source_and_has_a_public_path(name):
    assert name in inspect.getsource(PUBLIC[name])
    assert "._" not in PUBLIC[name].__module__


def test_scipy_docs(scipy_docs):
    assert 1000 < len(scipy_docs.data) == len(scipy_docs.names) == len(scipy_docs.target)
    for name, label in zip(scipy_docs.names, scipy_docs.target, strict=True):
        assert name.split(".")[1] == scipy_docs.target_names[label]
