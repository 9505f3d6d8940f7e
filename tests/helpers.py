import os
import subprocess
import sys
import textwrap
from pathlib import Path

import numpy as np
import pytest
from hypothesis import strategies as st
from sklearn.pipeline import make_pipeline

from sk_somtext import DFPruner, SomlibTfidf, StemmingTokenizer, TemplateVectorizer, UnitNormalizer

ROOT = Path(__file__).parent.parent
SHARED = ROOT.parent / "shared"
needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="the reference data is not here")
may_empty = pytest.mark.filterwarnings("ignore:Pruning emptied")

token_lists = st.lists(
    st.lists(st.sampled_from(["a", "b", "c", "d", "é", "a b", "猫", "", "\0"]), max_size=8),
    min_size=1,
    max_size=12,
)


def five_steps(**tokenizer):
    return make_pipeline(
        StemmingTokenizer(**tokenizer),
        DFPruner(),
        TemplateVectorizer(),
        SomlibTfidf(),
        UnitNormalizer(),
    )


def terms(text, **settings):
    return StemmingTokenizer(**settings).transform([text])[0]


def assert_same(a, b):
    if not hasattr(a, "indptr"):
        assert list(a) == list(b)
        return
    assert (a.shape, a.dtype) == (b.shape, b.dtype)
    for part in ("indptr", "indices", "data"):
        np.testing.assert_array_equal(getattr(a, part), getattr(b, part))


def assert_canonical(X):
    assert (X.format, X.indices.dtype, X.indptr.dtype) == ("csr", np.int32, np.int32)
    X.check_format(full_check=True)
    assert type(X)((X.data, X.indices, X.indptr), X.shape).has_canonical_format
    assert X.data.all()


def run_python(code, *arguments, cwd=None, **environment):
    result = subprocess.run(
        [sys.executable, "-c", textwrap.dedent(code), *map(str, arguments)],
        capture_output=True,
        text=True,
        cwd=cwd,
        env={**os.environ, **environment},
    )
    assert result.returncode == 0, result.stderr
    return result.stdout.strip()
