import os
import subprocess
import sys
import textwrap
from pathlib import Path

import numpy as np
import pytest
from hypothesis import strategies as st
from scipy import sparse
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


def five_steps(min_df="auto", **tokenizer):
    return make_pipeline(
        StemmingTokenizer(**tokenizer),
        DFPruner(min_df),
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


def _one_minus(part, whole):
    return 1 - part / whole if whole else 1


PLAIN_DISTANCES = {
    "jaccard": lambda x, y: _one_minus(np.sum((x != 0) & (y != 0)), np.sum((x != 0) | (y != 0))),
    "weighted_jaccard": lambda x, y: _one_minus(np.minimum(x, y).sum(), np.maximum(x, y).sum()),
    "cosine": lambda x, y: _one_minus(x @ y, np.linalg.norm(x) * np.linalg.norm(y)),
}


@st.composite
def matrix_pairs(draw, signed):
    """Two CSR matrices as they come: unsorted, with repeats, stored zeros and empty rows."""
    dtype = draw(st.sampled_from([np.float64, np.float32]))
    values = st.sampled_from([0, 1, 1, 2, 0.125, 300] + [-1, -3] * signed)
    rows = st.lists(
        st.lists(st.tuples(values, st.integers(0, 4)), max_size=5), min_size=1, max_size=8
    )

    def matrix(rows):
        data, indices = np.reshape([entry for row in rows for entry in row], (-1, 2)).T
        parts = data.astype(dtype), indices.astype(int), np.cumsum([0, *map(len, rows)])
        return sparse.csr_array(parts, (len(rows), 5))

    return matrix(draw(rows)), matrix(draw(rows))


def _damaged(part, values, kind=sparse.csr_array, dtype=float):
    X = kind(np.array([[1, 0], [1, 1]], dtype))
    setattr(X, part, np.array(values))
    return X


MALFORMED = [
    lambda: _damaged("indices", [0, 0, 2]),
    lambda: _damaged("indices", [0, -1, 1], dtype=int),
    lambda: _damaged("indices", [0, 0, 2**32]),
    lambda: _damaged("indices", np.array([0, 0, 1 << 24], ">i4")),
    lambda: _damaged("indices", [0.0, 0.0, 1.0]),
    lambda: _damaged("indices", [0, 9, 1], sparse.csc_array),
    lambda: _damaged("indptr", [0, 9, 3]),
    lambda: _damaged("indptr", [0, 1, 4]),
    lambda: _damaged("indptr", [1, 1, 3]),
    lambda: _damaged("indptr", [0, 3]),
    lambda: _damaged("data", [1.0]),
    lambda: _damaged("row", [0, 1, 7], sparse.coo_array),
]
