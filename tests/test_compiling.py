"""The cache of compiled kernels, tried on a copy of the real one beside two small modules."""

import errno
import importlib
import os
import shutil
import sys
from collections import namedtuple
from pathlib import Path

import numba
import numpy as np
import pytest
from helpers import run_python
from numba.core import caching

from sk_somtext import _kernels

PARTS = """
from .jit import inlined

FACTOR = 2

@inlined
def shifted(x):
    return x + 1
"""
LOOPS = """
from .jit import kernel
from .parts import FACTOR, shifted

@kernel
def first(values):
    return shifted(values[0]) * FACTOR

@kernel
def left(pair):
    return pair.left
"""
DOUBLES, SINGLES = np.array([3.0]), np.array([4.0], np.float32)


class Package:
    def __init__(self, folder):
        self.folder = folder
        folder.mkdir()
        for name in ("__init__.py", "jit.py", "cache.py"):
            shutil.copy(Path(_kernels.__file__).with_name(name), folder)
        (folder / "parts.py").write_text(PARTS)
        (folder / "loops.py").write_text(LOOPS)

    def forget(self):
        for name in [name for name in sys.modules if name.partition(".")[0] == "toy"]:
            del sys.modules[name]

    def start(self):
        """Import it anew, as another process would."""
        self.forget()
        importlib.invalidate_caches()
        return importlib.import_module("toy.loops")

    def upgrade(self, old, new):
        (self.folder / "parts.py").write_text(PARTS.replace(old, new))

    def files(self):
        return sorted(self.folder.glob("__pycache__/*"))


@pytest.fixture
def toy(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")
    package = Package(tmp_path / "toy")
    yield package
    package.forget()


def outcome(loops, values=DOUBLES):
    return loops.first(values), "loaded" if loops.first.stats.cache_hits else "compiled"


def test_another_process_loads_what_was_compiled(toy):
    assert outcome(toy.start()) == (8, "compiled")
    code = """
        import numpy as np
        from toy.loops import first
        print(first(np.array([3.0])), len(first.stats.cache_hits))
    """
    assert run_python(code, cwd=toy.folder.parent, NUMBA_CACHE_DIR="") == "8.0 1"


@pytest.mark.parametrize(("old", "new", "right"), [("= 2", "= 3", 12), ("+ 1", "+ 2", 10)])
def test_a_change_in_another_file_runs_and_clears_the_old_code(toy, old, new, right):
    loops = toy.start()
    assert (loops.first(DOUBLES), loops.first(SINGLES)) == (8, 10)
    toy.upgrade(old, new)
    assert outcome(toy.start()) == (right, "compiled")
    assert outcome(toy.start()) == (right, "loaded")
    assert len(toy.files()) == 1


def test_a_process_that_outlives_an_upgrade_leaves_no_old_code(toy):
    running = toy.start()
    toy.upgrade("= 2", "= 3")
    assert running.first(DOUBLES) == 8
    assert outcome(toy.start()) == (12, "compiled")


def test_another_numba_compiles_again_into_the_same_file(toy, monkeypatch):
    outcome(toy.start())
    monkeypatch.setattr(numba, "__version__", "99.0")
    assert outcome(toy.start()) == (8, "compiled")
    assert len(toy.files()) == 1


def test_the_order_of_a_named_tuples_fields_counts(toy, monkeypatch):
    for fields in ("left right", "right left"):
        pair = namedtuple("Pair", fields)
        monkeypatch.setattr(sys.modules[__name__], "Pair", pair, raising=False)
        for n_loaded in (0, 1):
            left = toy.start().left
            assert (left(pair(left=1, right=2)), len(left.stats.cache_hits)) == (1, n_loaded)


@pytest.mark.parametrize(
    "damage",
    [
        lambda content: b"",
        lambda content: content[: len(content) // 2],
        lambda content: content[:500] + bytes(512) + content[1012:],
    ],
)
def test_a_damaged_file_is_compiled_again(toy, damage):
    outcome(toy.start())
    (path,) = toy.files()
    path.write_bytes(damage(path.read_bytes()))
    assert outcome(toy.start()) == (8, "compiled")
    assert outcome(toy.start()) == (8, "loaded")


def test_it_runs_on_a_full_disk(toy, monkeypatch):
    def write_some(path, content):
        with open(path, "wb") as file:
            file.write(content[:100])
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", write_some)
    assert outcome(toy.start()) == (8, "compiled")
    assert not toy.files()


def test_it_runs_where_no_folder_can_be_written_to(toy, monkeypatch):
    monkeypatch.setattr(caching.CacheImpl, "_locator_classes", [])
    assert outcome(toy.start()) == (8, "compiled")
    assert not toy.files()


def test_numbas_setting_chooses_the_folder(toy, tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path / "chosen"))
    outcome(toy.start())
    assert (len(list(tmp_path.glob("chosen/*/*"))), toy.files()) == (1, [])


@pytest.mark.parametrize("theirs", [SINGLES, DOUBLES])
@pytest.mark.parametrize(("owner", "step"), [(Path, "write_bytes"), (os, "replace")])
def test_another_process_compiles_in_the_middle_of_a_save(toy, monkeypatch, owner, step, theirs):
    ours, other, real = toy.start(), toy.start(), getattr(owner, step)
    results = []

    def interrupted(*arguments):
        monkeypatch.setattr(owner, step, real)
        results.append(outcome(other, theirs))
        real(*arguments)

    monkeypatch.setattr(owner, step, interrupted)
    assert outcome(ours) == (8, "compiled")
    right = (theirs[0] + 1) * 2
    assert results == [(right, "compiled")]
    assert outcome(toy.start()) == (8, "loaded")
    assert outcome(toy.start(), theirs) == (right, "loaded")


def test_without_the_compiler_it_imports_and_then_says_why_it_cannot_run():
    code = """
        from sk_somtext import StemmingTokenizer
        try:
            StemmingTokenizer().transform(["dogs"])
        except RuntimeError as error:
            print(error)
    """
    assert "Unset NUMBA_DISABLE_JIT" in run_python(code, NUMBA_DISABLE_JIT="1")
